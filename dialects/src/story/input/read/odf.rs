//! LibreOffice documents. Tracked changes are read as accepted.

use std::collections::HashMap;

use irloom::Style;
use irloom::limits::NESTING;

use super::Reading;
use super::archive::Archive;
use super::outline::{ItemPlace, Line, Piece, Shape, ink, shade};
use super::xml::{Element, Node};
use crate::story::common::language::Mistake;
use crate::story::input::messages::ENCRYPTED;

struct Reader<'a> {
    reading: &'a Reading<'a>,
    archive: Archive<'a>,
    /// By family and name, each with whether it stands for direct formatting.
    styles: HashMap<(&'a str, &'a str), (&'a Element, bool)>,
    number: u32,
    /// Inside a tracked deletion that was left in the text.
    is_deleting: bool,
    deletions: Vec<&'a str>,
}

#[derive(Clone, Copy, Default)]
struct Look {
    style: Style,
    is_hidden: bool,
    is_link: bool,
}

/// The list around a paragraph.
#[derive(Clone, Copy)]
struct Listing<'a> {
    depth: usize,
    style: Option<&'a str>,
}

pub(super) fn read(reading: &Reading<'_>) -> Result<Vec<Piece>, Mistake> {
    let mut archive = Archive::open(reading, ".odt")?;
    if archive.xml("META-INF/manifest.xml")?.is_some_and(|manifest| manifest.contains("encryption-data")) {
        return Err(reading.fault(&ENCRYPTED, &[]));
    }
    let (content, common) = (archive.required_xml("content.xml")?, archive.xml("styles.xml")?.unwrap_or_default());
    let body = content.child("body").and_then(|body| body.child("text"));
    let body = body.ok_or_else(|| archive.damaged(&"it has no text body"))?;
    let mut styles = HashMap::new();
    for (group, is_direct) in [(common.child("styles"), false), (content.child("automatic-styles"), true)] {
        for style in group.into_iter().flat_map(Element::children) {
            let family = style.attribute("family").unwrap_or(&style.name);
            styles.insert((family, style.attribute("name").unwrap_or_default()), (style, is_direct));
        }
    }
    let changes = body.child("tracked-changes").into_iter().flat_map(Element::children);
    let mut deletions: Vec<&str> = changes
        .filter(|change| change.child("deletion").is_some())
        .filter_map(|change| change.attribute("id"))
        .collect();
    deletions.sort_unstable();
    let mut pieces = Vec::new();
    Reader { reading, archive, styles, number: 0, is_deleting: false, deletions }.blocks(body, None, &mut pieces)?;
    Ok(pieces)
}

fn repeats(element: &Element, attribute: &str) -> usize {
    element.attribute(attribute).and_then(|count| count.parse().ok()).unwrap_or(1).max(1)
}

/// A length in eighths of an inch, so that a nudged item stays on its level.
fn eighths(length: &str) -> Option<i64> {
    let (number, unit) = length.split_at(length.find(|c: char| c.is_ascii_alphabetic())?);
    let per_inch = [("in", 1.0), ("cm", 2.54), ("mm", 25.4), ("pt", 72.0), ("pc", 6.0), ("px", 96.0)];
    let (_, per_inch) = per_inch.into_iter().find(|known| known.0 == unit)?;
    Some((number.parse::<f64>().ok()? / per_inch * 8.0).round() as i64)
}

impl<'a> Reader<'a> {
    /// An element's style and those that it inherits from, the nearest first.
    fn lineage(&self, family: &'a str, element: &'a Element) -> Vec<(&'a Element, bool)> {
        let find = |name: Option<&'a str>| self.styles.get(&(family, name?)).copied();
        let parent = |(style, _): &(&'a Element, bool)| find(style.attribute("parent-style-name"));
        std::iter::successors(find(element.attribute("style-name")), parent).take(NESTING).collect()
    }

    fn blocks(&mut self, parent: &'a Element, list: Option<Listing<'a>>, out: &mut Vec<Piece>) -> Result<(), Mistake> {
        let mut is_first = true;
        for child in parent.children() {
            match &*child.name {
                "p" | "h" => self.paragraph(child, list, std::mem::take(&mut is_first), out)?,
                "list" => {
                    let style = child.attribute("style-name").or(list.and_then(|list| list.style));
                    self.blocks(child, Some(Listing { depth: list.map_or(0, |list| list.depth + 1), style }), out)?;
                }
                "section" if child.attribute("display") == Some("none") => {}
                "list-item" | "list-header" | "section" | "numbered-paragraph" | "a" => {
                    self.blocks(child, list, out)?
                }
                "table" => {
                    let (number, mut rows) = (self.number + 1, Vec::new());
                    self.rows(child, &mut rows)?;
                    out.push(Piece { number, item: None, shape: Shape::Table(rows) });
                }
                "frame" => {
                    let mut lines = vec![Line::default()];
                    self.inline(child, Look::default(), &mut lines)?;
                    out.extend(Piece::split(self.number + 1, None, lines, Shape::Paragraph));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn rows(&mut self, parent: &'a Element, rows: &mut Vec<Vec<Line>>) -> Result<(), Mistake> {
        for row in parent.children() {
            if &*row.name != "table-row" {
                self.rows(row, rows)?;
                continue;
            }
            let mut cells = Vec::new();
            let mut own = row.children().filter(|cell| cell.name.ends_with("table-cell")).peekable();
            while let Some(cell) = own.next() {
                let mut pieces = Vec::new();
                self.blocks(cell, None, &mut pieces)?;
                // A table pasted from a spreadsheet may end in a million empty cells or rows, which say nothing.
                let line = Line::cell(pieces);
                let count =
                    if line.is_blank() && own.peek().is_none() { 1 } else { repeats(cell, "number-columns-repeated") };
                self.archive.allow_repeats(count - 1, line.size())?;
                cells.extend(std::iter::repeat_n(line, count));
            }
            let count = if cells.iter().all(Line::is_blank) { 1 } else { repeats(row, "number-rows-repeated") };
            self.archive.allow_repeats(count - 1, cells.iter().map(Line::size).sum())?;
            rows.extend(std::iter::repeat_n(cells, count));
        }
        Ok(())
    }

    fn paragraph(
        &mut self,
        paragraph: &'a Element,
        list: Option<Listing<'a>>,
        is_first: bool,
        pieces: &mut Vec<Piece>,
    ) -> Result<(), Mistake> {
        self.number += 1;
        let lineage = self.lineage("paragraph", paragraph);
        let setting = |name| lineage.iter().find_map(|(style, _)| style.child("paragraph-properties")?.attribute(name));
        // A named paragraph style can hide text, but its bold or colour is the look of the page.
        let is_hidden = restyled(Look::default(), lineage.iter()).is_hidden;
        let look = Look { is_hidden, ..restyled(Look::default(), lineage.iter().filter(|style| style.1)) };
        let mut lines = vec![Line::default()];
        self.inline(paragraph, look, &mut lines)?;

        let fill = |name| lineage.iter().find_map(|(style, _)| style.child("graphic-properties")?.attribute(name));
        let background = setting("background-color").or(fill("fill-color").filter(|_| fill("fill") == Some("solid")));
        let is_shaded = shade(background.and_then(|color| color.parse().ok())).is_some();
        let margin = |list| setting("margin-left").and_then(eighths).or_else(|| self.list_margin(list)).unwrap_or(0);
        let item = list.map(|list| ItemPlace { depth: list.depth, margin: margin(list), is_first });
        let (item, shape): (_, fn(Line) -> Shape) = match item {
            _ if &*paragraph.name == "h" => (None, Shape::Heading),
            None if is_shaded || setting("text-align") == Some("center") => (None, Shape::Special),
            item => (item, Shape::Paragraph),
        };
        pieces.extend(Piece::split(self.number, item, lines, shape));
        Ok(())
    }

    fn list_margin(&self, list: Listing<'a>) -> Option<i64> {
        let level = self.styles.get(&("list-style", list.style?))?.0.children().nth(list.depth)?;
        eighths(level.child("list-level-properties")?.child("list-level-label-alignment")?.attribute("margin-left")?)
    }

    fn inline(&mut self, parent: &'a Element, look: Look, lines: &mut Vec<Line>) -> Result<(), Mistake> {
        if &*parent.name == "frame" {
            return self.frame(parent, lines);
        }
        for node in &parent.nodes {
            let is_shown = !look.is_hidden && !self.is_deleting;
            let mut push = |text: &str| lines.last_mut().filter(|_| is_shown).map(|line| line.push(text, look.style));
            let child = match node {
                Node::Element(child) => child,
                Node::Text(text) => {
                    push(&collapsed(text));
                    continue;
                }
            };
            match &*child.name {
                "s" => {
                    let count = repeats(child, "c");
                    self.archive.allow_repeats(count, 1)?;
                    push(&" ".repeat(count));
                }
                "tab" => _ = push("\t"),
                "line-break" => lines.push(Line::default()),
                "change-start" | "change-end" => {
                    if self.deletions.binary_search(&child.attribute("change-id").unwrap_or_default()).is_ok() {
                        self.is_deleting = &*child.name == "change-start";
                    }
                }
                "span" => {
                    let is_link =
                        |style: &Element| style.attribute("name").is_some_and(|name| name.contains("Internet_20_"));
                    let lineage = self.lineage("text", child);
                    self.inline(child, restyled(look, lineage.iter().filter(|style| !is_link(style.0))), lines)?;
                }
                "a" => self.inline(child, Look { is_link: true, ..look }, lines)?,
                "frame" if !is_shown => {}
                // Margin comments, footnotes, and drawn shapes with the text in them.
                "annotation" | "note" | "ruby-text" | "p" | "h" | "list" | "title" | "desc" | "number" => {}
                _ => self.inline(child, look, lines)?,
            }
        }
        Ok(())
    }

    fn frame(&mut self, frame: &'a Element, lines: &mut [Line]) -> Result<(), Mistake> {
        let link = frame.child("plugin").or(frame.child("image")).and_then(|media| media.attribute("href"));
        let (Some(link), Some(line)) = (link, lines.last_mut()) else { return Ok(()) };
        line.push_media(match self.archive.asset(link.trim_start_matches("./"))? {
            Some(embedded) => Ok(embedded),
            // Links start from inside the document, as if it were a folder.
            None => self.reading.linked(link.strip_prefix("../").unwrap_or(link)),
        });
        Ok(())
    }
}

/// In this format a run of XML white space is one space.
fn collapsed(text: &str) -> String {
    let mut follows_space = false;
    let spaced = text.chars().map(|c| if c.is_ascii_whitespace() { ' ' } else { c });
    spaced.filter(|&c| !(std::mem::replace(&mut follows_space, c == ' ') && c == ' ')).collect()
}

/// `look` with the text properties of these styles, of which the first counts most.
fn restyled<'e>(mut look: Look, styles: impl DoubleEndedIterator<Item = &'e (&'e Element, bool)>) -> Look {
    for properties in styles.rev().filter_map(|(style, _)| style.child("text-properties")) {
        // Chinese text has properties of its own.
        let either = |name: &str, is_on: fn(&str) -> bool| {
            let values = [properties.attribute(name), properties.attribute(&format!("{name}-asian"))];
            values.into_iter().flatten().map(is_on).reduce(|western, asian| western || asian)
        };
        let style = &mut look.style;
        let is_heavy = |weight: &str| weight == "bold" || weight.parse().is_ok_and(|weight: u16| weight >= 600);
        style.bold = either("font-weight", is_heavy).unwrap_or(style.bold);
        style.italic = either("font-style", |slant| slant != "normal").unwrap_or(style.italic);
        // Google Docs gives a link its blue and its underline directly.
        let is_link_look =
            look.is_link && properties.attribute("text-underline-style").is_some_and(|line| line != "none");
        let color = properties.attribute("color").filter(|_| !is_link_look);
        style.color = color.map_or(style.color, |color| ink(color.parse().ok()));
        if properties.attribute("use-window-font-color") == Some("true") {
            style.color = None;
        }
        let background = properties.attribute("background-color");
        style.highlight = background.map_or(style.highlight, |color| shade(color.parse().ok()));
        let struck = properties.attribute("text-line-through-style").map(|line| line != "none");
        look.is_hidden = struck.unwrap_or(look.is_hidden) || properties.attribute("display") == Some("none");
    }
    look
}
