//! Text as the editor counts it: in lines, and in the units of an encoding.

use gen_lsp_types::{Position, Range};
use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};

/// What a column counts: bytes if it is `None`.
pub(super) type Encoding = Option<WideEncoding>;

pub(super) struct Text {
    pub(super) content: String,
    index: LineIndex,
    pub(super) encoding: Encoding,
}

/// The text with `\n` for each `\r` that ends a line by itself. No offset moves.
pub(super) fn with_plain_line_ends(text: &str) -> String {
    Vec::from_iter(text.split("\r\n").map(|part| part.replace('\r', "\n"))).join("\r\n")
}

impl Text {
    pub(super) fn new(content: String, encoding: Encoding) -> Self {
        Self { index: LineIndex::new(&with_plain_line_ends(&content)), content, encoding }
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub(super) fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(whole_line) = self.index.line(line) else { return self.content.len() };
        let column = match self.encoding {
            Some(wide) => self.index.to_utf8(wide, WideLineCol { line, col: character }).map_or(u32::MAX, |at| at.col),
            None => character,
        };
        let visible = self.content[whole_line].trim_end_matches(['\r', '\n']);
        usize::from(whole_line.start()) + visible.floor_char_boundary(column as usize)
    }

    fn position(&self, offset: usize) -> Position {
        let at @ LineCol { line, col } = self.index.line_col(TextSize::new(offset as u32));
        let wide = self.encoding.and_then(|wide| self.index.to_wide(wide, at));
        Position { line, character: wide.map_or(col, |at| at.col) }
    }

    /// The range, widened to whole characters.
    pub(super) fn range(&self, range: std::ops::Range<usize>) -> Range {
        Range {
            start: self.position(self.content.floor_char_boundary(range.start)),
            end: self.position(self.content.ceil_char_boundary(range.end)),
        }
    }
}
