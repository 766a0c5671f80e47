//! Text as the editor counts it: in lines, and in the units of an encoding.

use std::ops::Range;

use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    pub(super) fn named(name: &str) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|encoding| encoding.name() == name)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

pub(super) struct Text {
    pub(super) content: String,
    /// A line ends in `\n`, `\r\n` or `\r`.
    line_starts: Vec<usize>,
    pub(super) encoding: Encoding,
}

impl Text {
    pub(super) fn new(content: String, encoding: Encoding) -> Self {
        let ends =
            content.match_indices(['\n', '\r']).map(|(at, _)| at).filter(|&at| !content[at..].starts_with("\r\n"));
        Self { line_starts: [0].into_iter().chain(ends.map(|at| at + 1)).collect(), content, encoding }
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub(super) fn offset(&self, position: &Value) -> Option<usize> {
        let (line, mut left) = (position["line"].as_u64()? as usize, position["character"].as_u64()? as usize);
        let Some(&start) = self.line_starts.get(line) else { return Some(self.content.len()) };
        let stop = self.content[start..].char_indices().find(|&(_, character)| {
            let rest = left.checked_sub(self.encoding.width(character));
            left = rest.unwrap_or(0);
            rest.is_none() || matches!(character, '\n' | '\r')
        });
        Some(stop.map_or(self.content.len(), |(at, _)| start + at))
    }

    fn position(&self, offset: usize) -> Value {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.content[self.line_starts[line]..offset];
        let widths = || before.chars().map(|character| self.encoding.width(character)).sum();
        json!({"line": line, "character": if before.is_ascii() { before.len() } else { widths() }})
    }

    /// The range, widened to whole characters.
    pub(super) fn range(&self, range: Range<usize>) -> Value {
        let (start, end) = (self.content.floor_char_boundary(range.start), self.content.ceil_char_boundary(range.end));
        json!({"start": self.position(start), "end": self.position(end)})
    }
}
