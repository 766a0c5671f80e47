//! What a LibreOffice paragraph holds: styled text, fields, formulas and pictures.

use irloom::Style;

use super::reader::{Reader, is_hidden, repeats};
use super::styles::Look;
use crate::story::common::language::Mistake;
use crate::story::common::paths::stem_and_extension;
use crate::story::input::messages::{EMBEDDED_OBJECT, FONT_SYMBOL};
use crate::story::input::ops::NoteKind;
use crate::story::input::read::content::Lines;
use crate::story::input::read::formula;
use crate::story::input::read::symbols::as_shown;
use crate::story::input::read::xml::{Element, Node};

/// What a repeated space comes to on its way into a game, in bytes.
const SPACE_SIZE: usize = 16;

/// In this format a run of XML white space is one space.
fn collapsed(text: &str) -> String {
    let mut follows_space = false;
    let spaced = text.chars().map(|c| if c.is_ascii_whitespace() { ' ' } else { c });
    spaced.filter(|&c| !(std::mem::replace(&mut follows_space, c == ' ') && c == ' ')).collect()
}

impl<'x> Reader<'_, 'x> {
    pub(super) fn inline(&mut self, parent: Element<'x>, look: Look<'x>, lines: &mut Lines) -> Result<(), Mistake> {
        for node in parent.nodes {
            match *node {
                Node::Text(text) => self.show(&collapsed(text), look, lines),
                Node::Element(child) => self.inline_element(child, look, lines)?,
            }
        }
        Ok(())
    }

    fn inline_element(&mut self, element: Element<'x>, look: Look<'x>, lines: &mut Lines) -> Result<(), Mistake> {
        // A picture beside a title is shown, but a struck one is not.
        let is_shown = !self.is_deleting && look.note.is_none_or(|kind| kind == NoteKind::Title);
        let is_shape = element.child("p").or(element.child("list")).is_some();
        match element.name {
            "s" => {
                let count = repeats(element, "c");
                self.archive.allow_repeats(count - 1, SPACE_SIZE)?;
                self.show(&" ".repeat(count), look, lines);
            }
            "tab" => self.show("\t", look, lines),
            "line-break" => lines.break_line(),
            "change" | "change-start" | "change-end" => self.change(element),
            "span" => {
                let lineage = self.styles.lineage("text", element);
                let styles = lineage.iter().filter(|style| !style.name.contains("Internet_20_"));
                self.inline(element, look.restyled(styles), lines)?;
            }
            "a" => self.inline(element, Look { is_link: true, ..look }, lines)?,
            "annotation" => self.note(NoteKind::Margin, &element.text()),
            "note" => self.note(NoteKind::Footnote, &element.text()),
            "placeholder" => self.note(NoteKind::Placeholder, &element.text()),
            _ if element.attribute("showing-place-holder") == Some("true") => {
                self.note(NoteKind::Placeholder, &element.text())
            }
            _ if is_hidden(element) => self.note(NoteKind::Hidden, &element.text()),
            "frame" if is_shown => self.frame(element, lines)?,
            _ if is_shape && is_shown => self.boxes.push(element),
            _ if is_shape || element.name == "frame" => self.show(&element.text(), look, lines),
            "ruby-text" | "number" | "script" => {}
            // In a paragraph a title is a field; in a drawing it is a description that the page does not show.
            "g" | "custom-shape" | "rect" | "line" | "ellipse" => {
                for part in element.children().filter(|part| !matches!(part.name, "title" | "desc")) {
                    self.inline_element(part, look, lines)?;
                }
            }
            _ => self.inline(element, look, lines)?,
        }
        Ok(())
    }

    fn show(&mut self, text: &str, look: Look<'x>, lines: &mut Lines) {
        if let Some(kind) = if self.is_deleting { Some(NoteKind::Deleted) } else { look.note } {
            return self.note(kind, text);
        }
        let (shown, lacks_symbol) = as_shown(text, look.font, look.height);
        lines.last.push(&shown, look.style);
        if lacks_symbol {
            lines.last.mistakes.push(FONT_SYMBOL.with(self.reading.language, &[&look.font.unwrap_or_default()]));
        }
    }

    pub(super) fn frame(&mut self, frame: Element<'x>, lines: &mut Lines) -> Result<(), Mistake> {
        let line = &mut lines.last;
        if let Some(text_box) = frame.child("text-box") {
            self.boxes.push(text_box);
        } else if let Some(object) = frame.child("object").or(frame.child("object-ole")) {
            let folder = object.attribute("href").unwrap_or_default().trim_start_matches("./").trim_end_matches('/');
            let part = self.archive.xml(&format!("{folder}/content.xml"))?.filter(|_| !folder.is_empty());
            match part.unwrap_or(object).find("math") {
                Some(math) => line.push(&formula::of_math_ml(math), Style::PLAIN),
                None => line.mistakes.push(EMBEDDED_OBJECT.with(self.reading.language, &[])),
            }
        } else if let Some(link) = media_link(frame) {
            line.push_media(match self.archive.asset(link.trim_start_matches("./"))? {
                Some(embedded) => Ok(embedded),
                // Links start from inside the document, as if it were a folder.
                None => self.reading.linked(link.strip_prefix("../").unwrap_or(link)),
            });
        }
        Ok(())
    }
}

/// A frame's sound or picture. A drawing comes with a bitmap of itself, which a game can show.
fn media_link(frame: Element<'_>) -> Option<&str> {
    let media = frame.children().filter(|child| matches!(child.name, "plugin" | "image"));
    let is_drawing = |link: &&str| matches!(stem_and_extension(link).1, "svg" | "svm" | "emf" | "wmf" | "pdf" | "eps");
    media.filter_map(|media| media.attribute("href")).min_by_key(is_drawing)
}
