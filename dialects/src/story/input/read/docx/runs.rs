//! What a Word paragraph holds: styled text, fields, formulas and pictures.

use irloom::Style;

use super::reader::{Field, Reader};
use super::styles::{Properties, hex};
use crate::story::common::language::Mistake;
use crate::story::input::messages::{EMBEDDED_OBJECT, FONT_SYMBOL};
use crate::story::input::ops::NoteKind;
use crate::story::input::read::content::{Line, Lines};
use crate::story::input::read::formula;
use crate::story::input::read::look::ink;
use crate::story::input::read::symbols::{Height, as_shown};
use crate::story::input::read::xml::Element;

/// How the text of a run is shown.
#[derive(Clone, Copy, Default)]
struct Look<'x> {
    style: Style,
    font: Option<&'x str>,
    height: Height,
    /// It is not shown at all.
    note: Option<NoteKind>,
}

impl Field {
    fn is(&self, kind: &str) -> bool {
        self.instruction.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case(kind))
    }
}

impl<'x> Reader<'_, 'x> {
    /// `outer` are the paragraph style's properties, which can hide text but do not style it.
    pub(super) fn runs(
        &mut self,
        parent: Element<'x>,
        outer: &Properties<'x>,
        lines: &mut Lines,
    ) -> Result<(), Mistake> {
        for child in parent.children() {
            match child.name {
                _ if self.passes_over(child) => {}
                "r" => self.run(child, outer, lines)?,
                "oMath" => self.show(&formula::of_word(child), Look::default(), &mut lines.last),
                "hyperlink" => {
                    self.open_links += 1;
                    self.runs(child, outer, lines)?;
                    self.open_links -= 1;
                }
                "pPr" | "sdtPr" | "rt" | "Fallback" => {}
                _ => self.runs(child, outer, lines)?,
            }
        }
        Ok(())
    }

    fn look(&self, run: Element<'x>, outer: &Properties<'x>) -> Look<'x> {
        let own = run.child("rPr");
        let is_link =
            |id: &&'x str| ["Hyperlink", "Internet Link"].iter().any(|end| self.styles.name(id).ends_with(end));
        let named = own.and_then(|own| own.value("rStyle")).filter(|id| !is_link(id));
        let properties = self.styles.properties(own, named, "rPr");
        let is_on = |name| properties.switch(name).or(outer.switch(name)) == Some(true);
        // Google Docs and WPS give a link its blue and its underline directly.
        let is_in_link = self.open_links > 0 || self.fields.last().is_some_and(|field| field.is("HYPERLINK"));
        let has_link_look = is_in_link && properties.value("u").is_some_and(|line| line != "none");
        Look {
            style: Style::PLAIN
                .with_bold(properties.switch("b") == Some(true))
                .with_italic(properties.switch("i") == Some(true))
                .with_color(ink(hex(properties.value("color"))).filter(|_| !has_link_look))
                .with_highlight(properties.highlight()),
            font: properties.get("rFonts").and_then(|fonts| fonts.attribute("ascii")),
            height: match properties.value("vertAlign") {
                Some("superscript") => Height::Raised,
                Some("subscript") => Height::Lowered,
                _ => Height::Level,
            },
            note: if is_on("strike") || is_on("dstrike") {
                Some(NoteKind::Struck)
            } else {
                is_on("vanish").then_some(NoteKind::Hidden)
            },
        }
    }

    fn run(&mut self, run: Element<'x>, outer: &Properties<'x>, lines: &mut Lines) -> Result<(), Mistake> {
        let look = self.look(run, outer);
        for child in run.children() {
            let line = &mut lines.last;
            match child.name {
                "t" => self.show(&child.text(), look, line),
                "tab" | "ptab" => self.show("\t", look, line),
                "noBreakHyphen" => self.show("-", look, line),
                "sym" => {
                    let code = child.attribute("char").and_then(|code| u32::from_str_radix(code, 16).ok());
                    let symbol = String::from_iter(code.and_then(char::from_u32));
                    self.show(&symbol, Look { font: child.attribute("font"), ..look }, line);
                }
                "instrText" => {
                    if let Some(field) = self.fields.last_mut() {
                        field.instruction.push_str(&child.text());
                    }
                }
                "fldChar" => self.field_mark(child, look, line),
                "footnoteReference" | "endnoteReference" | "commentReference" => self.remark(child),
                "rPr" => {}
                _ if look.note.is_some() => self.show(&child.text(), look, line),
                "br" | "cr" => lines.break_line(),
                // Word keeps an emoji as a symbol of its font, and as text for older readers.
                "AlternateContent" if child.find("symEx").is_some() => {
                    self.show(&child.child("Fallback").unwrap_or_default().text(), look, line);
                }
                "ruby" => self.runs(child, outer, lines)?,
                _ => self.drawing(child, lines)?,
            }
        }
        Ok(())
    }

    fn show(&mut self, text: &str, look: Look<'_>, line: &mut Line) {
        match (self.fields.last(), look.note) {
            (Some(field), _) if field.is_operand => {}
            (Some(field), _) if field.is_contents => self.note(NoteKind::Contents, text),
            (_, Some(kind)) => self.note(kind, text),
            _ => {
                let (shown, lacks_symbol) = as_shown(text, look.font, look.height);
                line.push(&shown, look.style);
                if lacks_symbol {
                    line.mistakes.push(FONT_SYMBOL.with(self.reading.language, &[&look.font.unwrap_or_default()]));
                }
            }
        }
    }

    fn remark(&mut self, reference: Element<'x>) {
        let kind = if reference.name == "commentReference" { NoteKind::Margin } else { NoteKind::Footnote };
        if let Some(remark) = reference.attribute("id").and_then(|id| self.remarks.remove(&(reference.name, id))) {
            self.note(kind, &remark.text());
        }
    }

    fn field_mark(&mut self, mark: Element<'x>, look: Look<'x>, line: &mut Line) {
        match (mark.attribute("fldCharType"), self.fields.last_mut()) {
            (Some("begin"), outer) => {
                let mut field = Field::default();
                if let Some(outer) = outer {
                    field.is_operand = outer.is_operand || !outer.has_result;
                    field.is_contents = outer.is_contents;
                }
                self.fields.push(field);
                // A drop-down list of a form keeps its choice here.
                if let Some(list) = mark.find("ddList") {
                    let chosen = list.value("result").and_then(|index| index.parse().ok()).unwrap_or(0);
                    let entry = list.children().filter(|entry| entry.name == "listEntry").nth(chosen);
                    self.show(entry.and_then(|entry| entry.attribute("val")).unwrap_or_default(), look, line);
                }
            }
            (Some("separate"), Some(field)) => {
                field.has_result = true;
                field.is_contents |= field.is("TOC") || field.is("INDEX");
            }
            (Some("end"), Some(field)) => {
                // The editor draws these from their instructions.
                let instruction = std::mem::take(&mut field.instruction);
                let mut words = instruction.split_whitespace();
                match words.next().map(str::to_ascii_uppercase).as_deref().filter(|_| !field.has_result) {
                    Some("EQ") => self.show(&formula::of_field(&instruction), look, line),
                    Some("MACROBUTTON" | "GOTOBUTTON") => {
                        self.show(&words.skip(1).collect::<Vec<_>>().join(" "), look, line)
                    }
                    Some("SYMBOL") => {
                        let symbol =
                            String::from_iter(words.next().and_then(|code| char::from_u32(code.parse().ok()?)));
                        self.show(&symbol, Look { font: instruction.split('"').nth(1), ..look }, line);
                    }
                    _ => {}
                }
                self.fields.pop();
            }
            _ => {}
        }
    }

    fn drawing(&mut self, element: Element<'x>, lines: &mut Lines) -> Result<(), Mistake> {
        let mut ids = ["embed", "link", "id", "dm"].into_iter().filter_map(|key| element.attribute(key));
        match (element.name, ids.find_map(|id| self.relationships.get(id).copied())) {
            ("Fallback", _) => {}
            ("txbxContent", _) => self.boxes.push(element),
            // WordArt.
            ("textpath", _) => lines.last.push(element.attribute("string").unwrap_or_default(), Style::PLAIN),
            ("chart", _) => lines.last.mistakes.push(EMBEDDED_OBJECT.with(self.reading.language, &[])),
            // SmartArt.
            ("relIds", Some(link)) => {
                let points = self.archive.xml(&self.part(link))?.and_then(|data| data.child("ptLst"));
                for point in points.unwrap_or_default().children() {
                    lines.break_line();
                    lines.last.push(&point.text(), Style::PLAIN);
                }
                lines.break_line();
            }
            ("blip" | "imagedata", Some(link)) if link.attribute("TargetMode") == Some("External") => {
                lines.last.push_media(self.reading.linked(link.attribute("Target").unwrap_or_default()));
            }
            ("blip" | "imagedata", Some(link)) => {
                let part = self.part(link);
                let asset = self.archive.asset(&part)?;
                lines.last.push_media(asset.ok_or_else(|| self.archive.damaged(&format!("{part} is missing"))));
            }
            _ => element.children().try_for_each(|child| self.drawing(child, lines))?,
        }
        Ok(())
    }
}
