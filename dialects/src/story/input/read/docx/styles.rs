//! Word's styles, and the settings that a paragraph or run gets from them.

use std::collections::HashMap;

use irloom::Color;
use irloom::limits::NESTING;

use crate::story::input::read::look::{blend, eighths, shade};
use crate::story::input::read::xml::Element;

pub(super) fn by_attribute<'x>(parent: Element<'x>, name: &str, key: &str) -> HashMap<&'x str, Element<'x>> {
    let children = parent.children().filter(|child| child.name == name);
    children.filter_map(|child| Some((child.attribute(key)?, child))).collect()
}

pub(super) struct Styles<'x>(HashMap<&'x str, Element<'x>>);

/// What a paragraph is for, by its style.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Heading,
    Title,
    Contents,
    Caption,
    Quote,
}

/// The groups of settings that apply to a paragraph or run, from the nearest to the farthest.
pub(super) struct Properties<'x>(pub(super) Vec<Element<'x>>);

impl<'x> Styles<'x> {
    pub(super) fn new(part: Element<'x>) -> Self {
        Self(by_attribute(part, "style", "styleId"))
    }

    /// A style's id, and the ids of those that it is based on.
    fn lineage(&self, id: Option<&'x str>) -> impl Iterator<Item = &'x str> {
        std::iter::successors(id, |id| self.0.get(id)?.value("basedOn")).take(NESTING)
    }

    /// Word translates the ids of its own styles, but not their names.
    pub(super) fn name(&self, id: &'x str) -> &'x str {
        self.0.get(id).and_then(|style| style.value("name")).unwrap_or(id)
    }

    /// The settings of this kind in `own`, and then in the style.
    pub(super) fn properties(&self, own: Option<Element<'x>>, style: Option<&'x str>, kind: &str) -> Properties<'x> {
        let inherited = self.lineage(style).filter_map(|id| self.0.get(id)?.child(kind));
        Properties(own.into_iter().chain(inherited).collect())
    }

    pub(super) fn purpose(&self, style: Option<&'x str>) -> Option<Purpose> {
        self.lineage(style).find_map(|id| {
            let name = self.name(id).to_ascii_lowercase().replace(' ', "");
            match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
                "heading" => Some(Purpose::Heading),
                "title" | "subtitle" => Some(Purpose::Title),
                "toc" | "tocheading" | "tableoffigures" => Some(Purpose::Contents),
                "caption" => Some(Purpose::Caption),
                "quote" | "intensequote" | "blocktext" | "quotations" => Some(Purpose::Quote),
                _ => None,
            }
        })
    }
}

impl<'x> Properties<'x> {
    pub(super) fn get(&self, name: &str) -> Option<Element<'x>> {
        self.0.iter().find_map(|properties| properties.child(name))
    }

    pub(super) fn value(&self, name: &str) -> Option<&'x str> {
        self.get(name)?.attribute("val")
    }

    /// Whether a switch is on, if it is set at all.
    pub(super) fn switch(&self, name: &str) -> Option<bool> {
        Some(!matches!(self.get(name)?.attribute("val"), Some("0" | "false" | "off")))
    }

    /// The background as the eye sees it: the pattern's colour on the fill.
    pub(super) fn shading(&self) -> Option<Color> {
        let shading = self.get("shd")?;
        let percent = match shading.attribute("val").unwrap_or("clear") {
            "nil" => return None,
            "clear" => 0,
            "solid" => 100,
            // Stripes and crosses cover about a quarter.
            pattern => pattern.strip_prefix("pct").and_then(|digits| digits.parse().ok()).unwrap_or(25).min(100),
        };
        let paper = hex(shading.attribute("fill")).unwrap_or(Color([255; 4]));
        shade(Some(blend(paper, hex(shading.attribute("color")).unwrap_or(Color([0, 0, 0, 255])), percent)))
    }

    pub(super) fn highlight(&self) -> Option<Color> {
        self.value("highlight").and_then(highlighter).or_else(|| self.shading())
    }
}

pub(super) fn hex(digits: Option<&str>) -> Option<Color> {
    format!("#{}", digits?).parse().ok()
}

fn highlighter(name: &str) -> Option<Color> {
    hex(Some(match name {
        "yellow" => "ffff00",
        "green" => "00ff00",
        "cyan" => "00ffff",
        "magenta" => "ff00ff",
        "blue" => "0000ff",
        "red" => "ff0000",
        "darkBlue" => "000080",
        "darkCyan" => "008080",
        "darkGreen" => "008000",
        "darkMagenta" => "800080",
        "darkRed" => "800000",
        "darkYellow" => "808000",
        "darkGray" => "808080",
        "lightGray" => "c0c0c0",
        "black" => "000000",
        _ => return None,
    }))
}

/// The left margin that a group of paragraph settings gives, in eighths of an inch.
pub(super) fn margin(properties: Element<'_>) -> Option<i64> {
    let indent = properties.child("ind")?;
    let length = indent.attribute("left").or(indent.attribute("start"))?;
    // Without a unit it counts twentieths of a point.
    length.parse().map(|twips: i64| twips.saturating_add(90) / 180).ok().or_else(|| eighths(length))
}
