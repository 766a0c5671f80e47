//! Word's lists: the level of each item, and the number that it shows.

use std::collections::HashMap;

use super::styles::{Properties, by_attribute, margin};
use crate::story::input::read::content::ItemPlace;
use crate::story::input::read::numbers::{LONGEST_NUMBER, Numerals};
use crate::story::input::read::xml::Element;

/// Word's lists have no more.
const LEVELS: usize = 9;

#[derive(Clone, Copy, Default)]
struct List<'x> {
    /// Lists of one definition count on together.
    definition: &'x str,
    levels: [Element<'x>; LEVELS],
    /// The numbers that it starts again from, until it has.
    restarts: [Option<u32>; LEVELS],
}

pub(super) struct Numbering<'x> {
    lists: HashMap<&'x str, List<'x>>,
    /// For each definition, the last number on each level.
    counts: HashMap<&'x str, [Option<u32>; LEVELS]>,
}

fn level_of(element: Element<'_>) -> Option<usize> {
    element.attribute("ilvl")?.parse().ok().filter(|&level| level < LEVELS)
}

fn start_of(level: Element<'_>) -> u32 {
    level.value("start").and_then(|start| start.parse().ok()).unwrap_or(1)
}

fn numerals(level: Element<'_>) -> Option<Numerals> {
    Some(match level.value("numFmt")? {
        "bullet" | "none" => return None,
        format @ ("lowerLetter" | "upperLetter") => Numerals::Letters { is_upper: format == "upperLetter" },
        format @ ("lowerRoman" | "upperRoman") => Numerals::Roman { is_upper: format == "upperRoman" },
        format if format.contains("Counting") => Numerals::Chinese,
        _ => Numerals::Decimal,
    })
}

impl<'x> Numbering<'x> {
    pub(super) fn new(part: Element<'x>) -> Self {
        let mut definitions = HashMap::new();
        for (id, definition) in by_attribute(part, "abstractNum", "abstractNumId") {
            let list = definitions.entry(id).or_insert(List { definition: id, ..List::default() });
            for (index, level) in definition.children().filter_map(|level| Some((level_of(level)?, level))) {
                list.levels[index] = level;
            }
        }
        let mut lists = HashMap::new();
        for (id, instance) in by_attribute(part, "num", "numId") {
            let Some(mut list) = instance.value("abstractNumId").and_then(|id| definitions.get(id).copied()) else {
                continue;
            };
            for (index, change) in instance.children().filter_map(|change| Some((level_of(change)?, change))) {
                list.levels[index] = change.child("lvl").unwrap_or(list.levels[index]);
                list.restarts[index] = change.value("startOverride").and_then(|start| start.parse().ok());
            }
            lists.insert(id, list);
        }
        Self { lists, counts: HashMap::new() }
    }

    /// Counts a paragraph, if it is an item.
    pub(super) fn place(&mut self, properties: &Properties<'x>) -> Option<ItemPlace> {
        let setting = |name| properties.0.iter().find_map(|properties| properties.child("numPr")?.value(name));
        let id = setting("numId").filter(|&id| id != "0")?;
        let depth = usize::from(setting("ilvl").and_then(|level| level.parse::<u16>().ok()).unwrap_or(0));
        let of_level = || margin(self.lists.get(id)?.levels.get(depth)?.child("pPr")?);
        let margin = (properties.0.first().and_then(|&own| margin(own)))
            .or_else(of_level)
            .or_else(|| properties.0.iter().find_map(|&properties| margin(properties)));
        // An invisible bullet is how converters write the further paragraphs of an item.
        let bullet = self.lists.get(id).and_then(|list| list.levels.get(depth)?.value("lvlText"));
        let is_first = bullet.is_none_or(|bullet| !bullet.trim().is_empty());
        Some(ItemPlace { depth, margin: margin.unwrap_or(0), is_first, number: self.count(id, depth) })
    }

    fn count(&mut self, id: &str, depth: usize) -> Option<String> {
        let list = self.lists.get_mut(id).filter(|_| depth < LEVELS)?;
        let counts = self.counts.entry(list.definition).or_default();
        let level = list.levels[depth];
        let next = counts[depth].map_or(start_of(level), |last| last.saturating_add(1));
        counts[depth] = Some(list.restarts[depth].take().unwrap_or(next));
        counts[depth + 1..].fill(None);

        numerals(level)?;
        let mut text: String = level.value("lvlText")?.chars().take(LONGEST_NUMBER).collect();
        for (index, &outer) in list.levels.iter().enumerate().take(depth + 1) {
            let number = numerals(outer).map(|numerals| numerals.write(counts[index].unwrap_or(start_of(outer))));
            text = text.replace(&format!("%{}", index + 1), &number.unwrap_or_default());
        }
        Some(text).filter(|text| !text.is_empty())
    }
}
