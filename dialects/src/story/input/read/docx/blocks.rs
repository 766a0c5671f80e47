//! Word's paragraphs and tables.

use super::reader::Reader;
use super::styles::{Purpose, margin};
use crate::story::common::language::Mistake;
use crate::story::input::messages::UNMERGED;
use crate::story::input::ops::NoteKind;
use crate::story::input::read::content::{Line, Piece, Shape};
use crate::story::input::read::xml::Element;

impl<'x> Reader<'_, 'x> {
    pub(super) fn blocks(&mut self, parent: Element<'x>) -> Result<(), Mistake> {
        for child in parent.children() {
            match child.name {
                _ if self.passes_over(child) => {}
                "p" => self.paragraph(child)?,
                "altChunk" => return Err(self.reading.fault(&UNMERGED, &[])),
                "tbl" => {
                    self.end_carried();
                    let number = self.number + 1;
                    let rows = self.table(child)?;
                    self.content.push(Piece::new(number, Shape::Table(rows)));
                }
                // Its fallback says the same.
                "Choice" if parent.child("Fallback").is_some() => {}
                _ => self.blocks(child)?,
            }
        }
        Ok(())
    }

    /// A paragraph cannot run on into a table or out of a cell.
    pub(super) fn end_carried(&mut self) {
        for line in std::mem::take(&mut self.carried).finish().into_iter().filter(|line| !line.is_blank()) {
            self.content.push(Piece::new(self.number + 1, Shape::Paragraph(line)));
        }
    }

    /// The children with this name, also those inside content controls and tracked insertions.
    fn members(&mut self, parent: Element<'x>, name: &str) -> Vec<Element<'x>> {
        let mut members = Vec::new();
        for child in parent.children() {
            match child.name {
                _ if self.passes_over(child) => {}
                "sdt" | "sdtContent" | "customXml" | "ins" | "moveTo" => members.extend(self.members(child, name)),
                own if own == name => members.push(child),
                _ => {}
            }
        }
        members
    }

    fn table(&mut self, table: Element<'x>) -> Result<Vec<Vec<Line>>, Mistake> {
        let mut rows = Vec::new();
        for row in self.members(table, "tr") {
            let mut cells = Vec::new();
            for cell in self.members(row, "tc") {
                let start = self.content.pieces.len();
                self.blocks(cell)?;
                self.end_carried();
                cells.push(self.content.take_cell(start));
                let span = cell.child("tcPr").and_then(|properties| properties.value("gridSpan")?.parse::<u8>().ok());
                let covered = usize::from(span.unwrap_or(1).saturating_sub(1));
                self.archive.allow_repeats(covered, Line::default().size())?;
                cells.extend(std::iter::repeat_n(Line::default(), covered));
            }
            rows.push(cells);
        }
        Ok(rows)
    }

    fn paragraph(&mut self, paragraph: Element<'x>) -> Result<(), Mistake> {
        let own = paragraph.child("pPr");
        let style = own.and_then(|own| own.value("pStyle"));
        let properties = self.styles.properties(own, style, "pPr");
        let mut lines = std::mem::take(&mut self.carried);
        self.runs(paragraph, &self.styles.properties(None, style, "rPr"), &mut lines)?;

        let mark = own.and_then(|own| own.child("rPr")).unwrap_or_default();
        let is_drop_cap =
            properties.get("framePr").and_then(|frame| frame.attribute("dropCap")).is_some_and(|kind| kind != "none");
        if is_drop_cap || mark.child("del").or(mark.child("moveFrom")).is_some() {
            self.carried = lines;
            if self.boxes.is_empty() {
                return Ok(());
            }
            self.end_carried();
            return self.text_boxes();
        }
        self.number += 1;
        let purpose = match (self.styles.purpose(style), properties.value("outlineLvl")) {
            (Some(Purpose::Heading), Some("9")) => None,
            (None, Some(level)) if level != "9" => Some(Purpose::Heading),
            (purpose, _) => purpose,
        };
        if let Some(Purpose::Title | Purpose::Contents) = purpose {
            let kind = if purpose == Some(Purpose::Title) { NoteKind::Title } else { NoteKind::Contents };
            for line in lines.finish() {
                let pictures = self.content.set_aside(self.number, kind, line);
                self.content.push(Piece::new(self.number, Shape::Paragraph(pictures)));
            }
            return self.text_boxes();
        }
        // Numbered headings have list properties too.
        let item = self.numbering.place(&properties).filter(|_| purpose != Some(Purpose::Heading));
        let is_centred = properties.value("jc") == Some("center") || purpose == Some(Purpose::Caption);
        let shape = match purpose {
            Some(Purpose::Heading) => Shape::Heading,
            _ if properties.shading().is_some() => Shape::Special,
            _ if is_centred && item.is_none() => Shape::Centred,
            Some(Purpose::Quote) => Shape::Quoted,
            _ => Shape::Paragraph,
        };
        let indent = properties.0.iter().find_map(|&properties| margin(properties)).unwrap_or(0);
        self.content.push_lines(self.number, indent, item, lines, shape);
        self.text_boxes()
    }

    /// Their text comes after the paragraph that they are anchored in.
    fn text_boxes(&mut self) -> Result<(), Mistake> {
        self.archive.allow_paragraphs(self.number, &self.content)?;
        std::mem::take(&mut self.boxes).into_iter().try_for_each(|text_box| self.blocks(text_box))
    }
}
