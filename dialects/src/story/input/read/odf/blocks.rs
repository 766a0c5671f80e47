//! LibreOffice's paragraphs, lists and tables.

use super::reader::{Reader, is_hidden, repeats};
use super::styles::Look;
use crate::story::common::language::Mistake;
use crate::story::input::ops::NoteKind;
use crate::story::input::read::content::{ItemPlace, Line, Lines, Piece, Shape};
use crate::story::input::read::look::{eighths, shade};
use crate::story::input::read::xml::Element;

/// The list item around a paragraph.
#[derive(Clone, Copy)]
pub(super) struct Listing<'x> {
    depth: usize,
    style: Option<&'x str>,
    /// Absent in a list's header.
    number: Option<u32>,
}

impl<'x> Reader<'_, 'x> {
    pub(super) fn blocks(&mut self, parent: Element<'x>, list: Option<Listing<'x>>) -> Result<(), Mistake> {
        let mut is_first = true;
        for child in parent.children() {
            match child.name {
                "p" | "h" => self.paragraph(child, list, std::mem::take(&mut is_first))?,
                "list" => self.list(child, list)?,
                "table" => {
                    let number = self.number + 1;
                    let mut rows = Vec::new();
                    self.rows(child, &mut rows)?;
                    self.content.push(Piece::new(number, Shape::Table(rows)));
                }
                "frame" => {
                    let mut lines = Lines::default();
                    self.frame(child, &mut lines)?;
                    self.content.push_lines(self.number + 1, 0, None, lines, Shape::Paragraph);
                    self.text_boxes()?;
                }
                "change" | "change-start" | "change-end" => self.change(child),
                "section" if is_hidden(child) => self.content.note(self.number + 1, NoteKind::Hidden, &child.text()),
                name if name == "table-of-content" || name.ends_with("-index") => {
                    let entries = child.child("index-body").unwrap_or_default();
                    self.content.note(self.number + 1, NoteKind::Contents, &entries.text());
                }
                "tracked-changes" | "forms" => {}
                _ => self.blocks(child, list)?,
            }
        }
        Ok(())
    }

    fn list(&mut self, list: Element<'x>, outer: Option<Listing<'x>>) -> Result<(), Mistake> {
        let style = list.attribute("style-name").or(outer.and_then(|outer| outer.style));
        let depth = outer.map_or(0, |outer| outer.depth + 1);
        if list.attribute("continue-numbering") != Some("true") && list.attribute("continue-list").is_none() {
            self.counts.remove(&(style, depth));
        }
        for item in list.children() {
            let mut number = None;
            if item.name == "list-item" && item.child("p").is_some() {
                let own = item.attribute("start-value").and_then(|start| start.parse().ok());
                let next = self.counts.get(&(style, depth)).map(|last| last.saturating_add(1));
                number = Some(own.or(next).unwrap_or(self.styles.level(style, depth).start()));
                self.counts.extend(number.map(|number| ((style, depth), number)));
            }
            self.blocks(item, Some(Listing { depth, style, number }))?;
        }
        Ok(())
    }

    fn rows(&mut self, parent: Element<'x>, rows: &mut Vec<Vec<Line>>) -> Result<(), Mistake> {
        for row in parent.children() {
            if row.name != "table-row" {
                self.rows(row, rows)?;
                continue;
            }
            let mut cells = Vec::new();
            let mut own = row.children().filter(|cell| cell.name.ends_with("table-cell")).peekable();
            while let Some(cell) = own.next() {
                let start = self.content.pieces.len();
                self.blocks(cell, None)?;
                // A table pasted from a spreadsheet may end in a million empty cells or rows, which say nothing.
                let line = self.content.take_cell(start);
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

    fn paragraph(&mut self, paragraph: Element<'x>, list: Option<Listing<'x>>, is_first: bool) -> Result<(), Mistake> {
        self.number += 1;
        let lineage = self.styles.lineage("paragraph", paragraph);
        let has_style = |names: &[&str]| {
            lineage.iter().any(|style| names.contains(&style.name.trim_end_matches(|c: char| c.is_ascii_digit())))
        };
        let note = if paragraph.find("hidden-paragraph").is_some_and(is_hidden) {
            Some(NoteKind::Hidden)
        } else if has_style(&["Title", "Subtitle"]) {
            Some(NoteKind::Title)
        } else if has_style(&["Contents_20_", "Contents_20_Heading"]) {
            Some(NoteKind::Contents)
        } else {
            // A named paragraph style can hide text, but its bold or colour is the look of the page.
            Look::default().restyled(lineage.iter()).note
        };
        let look = Look { note, ..Look::default().restyled(lineage.iter().filter(|style| style.is_direct)) };
        let mut lines = Lines::default();
        self.inline(paragraph, look, &mut lines)?;

        let property = |group, name| lineage.iter().find_map(|style| style.element.child(group)?.attribute(name));
        let setting = |name| property("paragraph-properties", name);
        let is_shaded = match property("graphic-properties", "fill") {
            Some("hatch" | "gradient" | "bitmap") => true,
            fill => {
                let solid = property("graphic-properties", "fill-color").filter(|_| fill == Some("solid"));
                shade(setting("background-color").or(solid).and_then(|color| color.parse().ok())).is_some()
            }
        };
        let is_heading = paragraph.name == "h" || has_style(&["Heading_20_"]);
        let indent = setting("margin-left").and_then(eighths);
        let item = list.filter(|_| !is_heading).map(|list| {
            let level = self.styles.level(list.style, list.depth);
            ItemPlace {
                depth: list.depth,
                margin: indent.or_else(|| level.margin()).unwrap_or(0),
                is_first,
                number: list.number.filter(|_| is_first).and_then(|number| level.number(number)),
            }
        });
        let shape = match item {
            _ if is_heading => Shape::Heading,
            _ if is_shaded => Shape::Special,
            None if setting("text-align") == Some("center") || has_style(&["Caption"]) => Shape::Centred,
            _ if has_style(&["Quotations"]) => Shape::Quoted,
            _ => Shape::Paragraph,
        };
        self.content.push_lines(self.number, indent.unwrap_or(0), item, lines, shape);
        self.text_boxes()
    }

    /// Their text comes after the paragraph that they are anchored in.
    fn text_boxes(&mut self) -> Result<(), Mistake> {
        self.archive.allow_paragraphs(self.number, &self.content)?;
        for text_box in std::mem::take(&mut self.boxes) {
            let start = self.content.pieces.len();
            self.blocks(text_box, None)?;
            // A frame around a picture and its words is how LibreOffice gives a caption.
            for piece in &mut self.content.pieces[start..] {
                if let Shape::Paragraph(line) = &mut piece.shape
                    && !line.media.is_empty()
                {
                    piece.shape = Shape::Centred(std::mem::take(line));
                }
            }
        }
        Ok(())
    }
}
