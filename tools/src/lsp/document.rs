//! An open file, and what is known about it.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Position, TextEdit};
use irloom::io::Input;
use irloom::syntax::outline::{LexemeKind, Outline};
use irloom::{Diagnostics, Registry};

use super::text::{Encoding, Text, with_plain_line_ends};
use crate::common::reading::Reading;

/// What every document is read with.
pub(super) struct Setup<'r> {
    pub(super) registry: Registry,
    pub(super) reading: &'r Reading,
}

pub(super) struct Document {
    pub(super) uri: String,
    pub(super) version: Option<i32>,
    pub(super) text: Text,
    /// Each piece's offset and outline, once they have been asked for.
    pieces: OnceCell<Vec<(usize, Outline)>>,
}

/// A whole document, or a part that `--split-input-file` would read alone.
#[derive(Clone, Copy)]
pub(super) struct Piece<'d> {
    pub(super) document: &'d Document,
    pub(super) start: usize,
    pub(super) outline: &'d Outline,
}

/// An offset in a piece.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'d> {
    pub(super) piece: Piece<'d>,
    pub(super) offset: usize,
}

impl Document {
    pub(super) fn new(uri: &str, content: &str, encoding: Encoding) -> Self {
        let text = Text::new(content.to_owned(), encoding);
        Self { uri: uri.to_owned(), version: None, text, pieces: OnceCell::new() }
    }

    /// Puts `new` in the place of a range, or of the whole text.
    pub(super) fn change(&mut self, range: Option<gen_lsp_types::Range>, new: &str) {
        let (start, end) = match range {
            Some(range) => (self.text.offset(range.start), self.text.offset(range.end)),
            None => (0, self.text.content.len()),
        };
        let mut content = std::mem::take(&mut self.text.content);
        content.replace_range(start.min(end)..end.max(start), new);
        self.text = Text::new(content, self.text.encoding);
        self.pieces = OnceCell::new();
    }

    /// Where the files that it names are looked up.
    fn folder(&self) -> Option<PathBuf> {
        let path = percent_encoding::percent_decode_str(self.uri.strip_prefix("file://")?).decode_utf8().ok()?;
        let path = if cfg!(windows) { path.trim_start_matches('/') } else { &path };
        Path::new(path).parent().map(Path::to_owned)
    }

    /// Reads text as a part of this document. A context only grows, so each reading gets a new one.
    pub(super) fn outline(&self, setup: &Setup<'_>, text: String) -> Outline {
        let context = setup.reading.context(setup.registry.clone());
        let mut source = Input::from_bytes(&self.uri, "").into_text(&context).expect("nothing is valid text");
        source.text = text;
        source.folder = self.folder();
        Outline::new(&context, source, &setup.reading.options)
    }

    pub(super) fn pieces(&self, setup: &Setup<'_>) -> impl Iterator<Item = Piece<'_>> + use<'_> {
        let read = || {
            let content = &self.text.content;
            let body = content.strip_prefix('\u{feff}').unwrap_or(content);
            let plain = with_plain_line_ends(body);
            let skipped = content.len() - body.len();
            split(&plain).map(|range| (skipped + range.start, self.outline(setup, plain[range].to_owned()))).collect()
        };
        self.pieces.get_or_init(read).iter().map(|(start, outline)| Piece { document: self, start: *start, outline })
    }

    pub(super) fn cursor(&self, setup: &Setup<'_>, position: Position) -> Option<Cursor<'_>> {
        let offset = self.text.offset(position);
        let mut pieces = self.pieces(setup);
        let first = pieces.next()?;
        let piece = pieces.take_while(|piece| piece.start <= offset).last().unwrap_or(first);
        Some(Cursor { piece, offset: offset.saturating_sub(piece.start) })
    }
}

/// The pieces of a file test that is run with `--split-input-file`; of any other text, the whole.
fn split(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_split = text.lines().any(|line| line.starts_with("// RUN:") && line.contains("--split-input-file"));
    let mut starts = vec![0];
    let mut offset = 0;
    for line in text.split_inclusive('\n').filter(|_| is_split) {
        if line.trim() == crate::common::reading::SPLIT_MARKER {
            starts.push(offset);
        }
        offset += line.len();
    }
    starts.clone().into_iter().zip(starts.into_iter().skip(1).chain([text.len()])).map(|(start, end)| start..end)
}

/// The syntax errors, or else what the verifier finds.
pub(super) fn faults(outline: &Outline) -> Diagnostics {
    if outline.errors.is_empty() { outline.ir.verify().err().unwrap_or_default() } else { outline.errors.clone() }
}

impl Piece<'_> {
    /// Bytes of the piece, as the editor counts them.
    pub(super) fn range(&self, range: Range<usize>) -> gen_lsp_types::Range {
        self.document.text.range(self.start + range.start..self.start + range.end)
    }

    pub(super) fn location(&self, range: Range<usize>) -> Location {
        Location { uri: self.document.uri.as_str().into(), range: self.range(range) }
    }

    pub(super) fn edit(&self, range: Range<usize>, text: &str) -> TextEdit {
        TextEdit { range: self.range(range), new_text: text.to_owned() }
    }
}

impl Cursor<'_> {
    /// The name or word under the cursor, or just before it.
    pub(super) fn word(&self) -> Option<usize> {
        let lexemes = &self.piece.outline.lexemes;
        let last = self.piece.outline.lexeme_from(self.offset)?;
        [last, last.saturating_sub(1)].into_iter().find(|&index| {
            !matches!(lexemes[index].kind, LexemeKind::Punctuation | LexemeKind::Angle | LexemeKind::Stray)
                && self.offset <= lexemes[index].range.end
        })
    }

    /// The lexeme that defines that name.
    pub(super) fn definition(&self) -> Option<usize> {
        self.piece.outline.lexemes[self.word()?].definition
    }
}
