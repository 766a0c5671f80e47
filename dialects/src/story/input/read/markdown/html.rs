//! HTML in Markdown. Comments are notes, and tags of formatting do their job. Anything else in angle brackets is what
//! the writer typed.

use super::reader::Reader;
use crate::story::common::prose::is_among;
use crate::story::input::ops::NoteKind;

/// Tags that change nothing in a game.
const IDLE_TAGS: &str = "a u ins span font small big sub sup mark code kbd abbr cite q ruby rb nobr wbr";
const LINE_TAGS: &str = "br hr p div center blockquote details summary ul ol li table thead tbody tr pre";

/// The value of an attribute of a tag.
fn attribute<'t>(tag: &'t str, name: &str) -> Option<&'t str> {
    let rest = tag.split_once(&format!(" {name}="))?.1;
    match rest.strip_prefix(['"', '\'']) {
        Some(quoted) => quoted.split(['"', '\'']).next(),
        None => rest.split([' ', '>']).next(),
    }
}

impl Reader<'_> {
    /// One tag or comment in a line.
    pub(super) fn tag(&mut self, tag: &str) {
        if let Some(comment) = tag.strip_prefix("<!--") {
            return self.note(NoteKind::Comment, comment.trim_end_matches("-->"));
        }
        let inside = tag.trim_matches(['<', '>', '/', ' ']);
        let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
        // `<a long pause>` is no link.
        let name =
            if attributes.is_empty() || attributes.contains('=') { name.to_ascii_lowercase() } else { String::new() };
        let count = |open: &mut usize| *open = if tag.starts_with("</") { open.saturating_sub(1) } else { *open + 1 };
        match (name.as_str(), attribute(tag, "src")) {
            ("b" | "strong", _) => count(&mut self.emphasis.bold),
            ("i" | "em", _) => count(&mut self.emphasis.italic),
            ("s" | "del" | "strike" | "rt" | "rp", _) => count(&mut self.emphasis.struck),
            ("img", Some(link)) => self.picture(link),
            ("td" | "th", _) => self.text(" "),
            ("h1" | "h2" | "h3" | "h4" | "h5" | "h6", _) if self.table.is_none() => {
                self.end_line();
                self.is_heading = !tag.starts_with("</");
            }
            (name, _) if is_among(name, LINE_TAGS) && self.table.is_some() => self.text("\n"),
            (name, _) if is_among(name, LINE_TAGS) => self.end_line(),
            (name, _) if is_among(name, IDLE_TAGS) => {}
            _ => self.text(&tag.replace('\n', " ")),
        }
    }

    /// Lines that start with a comment.
    pub(super) fn html_block(&mut self, mut html: &str) {
        while !html.is_empty() {
            let (text, rest) = html.split_once("<!--").unwrap_or((html, ""));
            for line in text.split_inclusive('\n') {
                self.text(line.trim_matches(['\n', ' ']));
                if line.ends_with('\n') {
                    self.end_line();
                    self.place.number += 1;
                }
            }
            let (comment, rest) = rest.split_once("-->").unwrap_or((rest, ""));
            self.note(NoteKind::Comment, comment);
            self.place.number += comment.matches('\n').count() as u32;
            html = rest;
        }
        self.end_line();
    }

    pub(super) fn picture(&mut self, link: &str) {
        if self.emphasis.struck == 0 {
            self.start.get_or_insert(self.place);
            self.line.push_media(self.reading.linked(&super::prepare::restored(link)));
        }
    }
}
