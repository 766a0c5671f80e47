//! LibreOffice's styles, and the look that they give to text and lists.

use std::collections::HashMap;

use irloom::limits::NESTING;

use crate::story::input::ops::NoteKind;
use crate::story::input::read::look::{eighths, ink, shade};
use crate::story::input::read::numbers::{LONGEST_NUMBER, Numerals};
use crate::story::input::read::symbols::Height;
use crate::story::input::read::xml::Element;

#[derive(Clone, Copy)]
pub(super) struct Style<'x> {
    pub(super) name: &'x str,
    pub(super) element: Element<'x>,
    /// It stands for direct formatting.
    pub(super) is_direct: bool,
}

/// By family and name.
pub(super) struct Styles<'x>(HashMap<(&'x str, &'x str), Style<'x>>);

#[derive(Clone, Copy, Default)]
pub(super) struct Look<'x> {
    pub(super) style: irloom::Style,
    pub(super) font: Option<&'x str>,
    pub(super) height: Height,
    /// It is not shown at all.
    pub(super) note: Option<NoteKind>,
    pub(super) is_link: bool,
}

/// How one level of a list is set.
#[derive(Clone, Copy, Default)]
pub(super) struct Level<'x>(Element<'x>);

impl<'x> Styles<'x> {
    pub(super) fn new(common: Element<'x>, content: Element<'x>) -> Self {
        let mut styles = HashMap::new();
        for (group, is_direct) in [(common.child("styles"), false), (content.child("automatic-styles"), true)] {
            for element in group.unwrap_or_default().children() {
                let name = element.attribute("name").unwrap_or_default();
                styles.insert(
                    (element.attribute("family").unwrap_or(element.name), name),
                    Style { name, element, is_direct },
                );
            }
        }
        Self(styles)
    }

    /// An element's style and those that it inherits from, the nearest first.
    pub(super) fn lineage(&self, family: &'x str, element: Element<'x>) -> Vec<Style<'x>> {
        let find = |name: Option<&'x str>| {
            let unknown = Style { name: name?, element: Element::default(), is_direct: false };
            Some(self.0.get(&(family, unknown.name)).copied().unwrap_or(unknown))
        };
        let parent = |style: &Style<'x>| find(style.element.attribute("parent-style-name"));
        std::iter::successors(find(element.attribute("style-name")), parent).take(NESTING).collect()
    }

    pub(super) fn level(&self, list_style: Option<&'x str>, depth: usize) -> Level<'x> {
        let style = list_style.and_then(|name| self.0.get(&("list-style", name)));
        Level(style.and_then(|style| style.element.children().nth(depth)).unwrap_or_default())
    }
}

impl Level<'_> {
    pub(super) fn margin(self) -> Option<i64> {
        eighths(self.0.child("list-level-properties")?.child("list-level-label-alignment")?.attribute("margin-left")?)
    }

    pub(super) fn start(self) -> u32 {
        self.0.attribute("start-value").and_then(|start| start.parse().ok()).unwrap_or(1)
    }

    /// What the item with this number shows, unless that is a bullet.
    pub(super) fn number(self, number: u32) -> Option<String> {
        let numerals = match self.0.attribute("num-format").filter(|_| self.0.name == "list-level-style-number")? {
            "" => return None,
            format @ ("a" | "A") => Numerals::Letters { is_upper: format == "A" },
            format @ ("i" | "I") => Numerals::Roman { is_upper: format == "I" },
            format if format.starts_with('一') => Numerals::Chinese,
            _ => Numerals::Decimal,
        };
        let affix = |name| self.0.attribute(name).unwrap_or_default().chars().take(LONGEST_NUMBER).collect::<String>();
        Some(affix("num-prefix") + &numerals.write(number) + &affix("num-suffix"))
    }
}

impl<'x> Look<'x> {
    /// With the text properties of these styles, of which the first counts most.
    pub(super) fn restyled<'s>(mut self, styles: impl DoubleEndedIterator<Item = &'s Style<'x>>) -> Self
    where
        'x: 's,
    {
        for properties in styles.rev().filter_map(|style| style.element.child("text-properties")) {
            self.restyle(properties);
        }
        self
    }

    fn restyle(&mut self, properties: Element<'x>) {
        // Chinese text has properties of its own.
        let either = |name: &str, is_on: fn(&str) -> bool| {
            let values = [properties.attribute(name), properties.attribute(&format!("{name}-asian"))];
            values.into_iter().flatten().map(is_on).reduce(|western, asian| western || asian)
        };
        let style = &mut self.style;
        let is_heavy = |weight: &str| weight == "bold" || weight.parse().is_ok_and(|weight: u16| weight >= 600);
        style.bold = either("font-weight", is_heavy).unwrap_or(style.bold);
        style.italic = either("font-style", |slant| slant != "normal").unwrap_or(style.italic);
        // Google Docs gives a link its blue and its underline directly.
        let is_link_look =
            self.is_link && properties.attribute("text-underline-style").is_some_and(|line| line != "none");
        if let Some(color) = properties.attribute("color").filter(|_| !is_link_look) {
            style.color = ink(color.parse().ok());
        }
        if properties.attribute("use-window-font-color") == Some("true") {
            style.color = None;
        }
        if let Some(color) = properties.attribute("background-color") {
            style.highlight = shade(color.parse().ok());
        }
        // A font that is declared twice gets a number.
        let font = properties.attribute("font-name").or(properties.attribute("font-family"));
        self.font = font.map(|font| font.trim_end_matches(|c: char| c.is_ascii_digit())).or(self.font);
        self.height = match properties.attribute("text-position") {
            Some(position) if position.starts_with("sub") || position.starts_with('-') => Height::Lowered,
            Some(position) if position.starts_with('0') => Height::Level,
            Some(_) => Height::Raised,
            None => self.height,
        };
        match properties.attribute("text-line-through-style") {
            _ if properties.attribute("display") == Some("none") => self.note = Some(NoteKind::Hidden),
            Some("none") => self.note = self.note.filter(|&kind| kind != NoteKind::Struck),
            Some(_) => self.note = Some(NoteKind::Struck),
            None => {}
        }
    }
}
