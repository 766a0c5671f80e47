//! The source lines that messages quote.

use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Origin, Snippet};
use hashbrown::HashMap;

use crate::core::{Context, Location, LocationKind, Source};

/// A long line is quoted up to this many bytes on each side of the caret, so that many faults on it stay cheap.
const REACH: usize = 400;

/// Reads and indexes each file once.
pub(super) struct Quotes<'a> {
    context: &'a Context,
    files: HashMap<Source, Option<Lines>>,
}

struct Lines {
    text: Arc<String>,
    starts: Vec<usize>,
    /// How many characters stand before each multiple of `REACH` bytes.
    characters: Vec<usize>,
}

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

impl Lines {
    fn new(text: Arc<String>) -> Self {
        let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)).collect();
        let mut characters = vec![0];
        for chunk in text.as_bytes().chunks(REACH) {
            characters.push(characters[characters.len() - 1] + count_characters(chunk));
        }
        Self { text, starts, characters }
    }

    /// A line's offset and its text.
    fn get(&self, line: usize) -> Option<(usize, &str)> {
        let start = *self.starts.get(line.checked_sub(1)?)?;
        let end = self.starts.get(line).copied().unwrap_or(self.text.len());
        Some((start, self.text[start..end].trim_end_matches(['\r', '\n'])))
    }

    fn characters_before(&self, offset: usize) -> usize {
        self.characters[offset / REACH] + count_characters(&self.text.as_bytes()[offset - offset % REACH..offset])
    }
}

impl<'a> Quotes<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        Self { context, files: HashMap::new() }
    }

    /// Adds the place to a message.
    pub(super) fn place<'g>(&mut self, group: Group<'g>, location: Location) -> Group<'g> {
        let context = self.context;
        match location.primary(context) {
            LocationKind::Span { source, line, column, length } => {
                self.span(group, source, line as usize, column as usize, length as usize)
            }
            LocationKind::Paragraph { source, number, excerpt } => {
                group.element(Origin::path(format!("{}, ¶{number} “{}”", source.name(context), excerpt.text(context))))
            }
            LocationKind::Opaque(text) => group.element(Origin::path(format!("loc({})", text.text(context)))),
            LocationKind::Unknown | LocationKind::Fused(_) => group,
        }
    }

    fn span<'g>(&mut self, group: Group<'g>, source: Source, line: usize, column: usize, length: usize) -> Group<'g> {
        let path = source.name(self.context).to_owned();
        let file = self.files.entry(source).or_insert_with(|| source.text(self.context).map(Lines::new)).as_ref();
        let Some((file, (offset, text))) = file.and_then(|file| Some((file, file.get(line)?))) else {
            return group.element(Origin::path(path).line(line).char_column(column));
        };
        let caret = text.floor_char_boundary(column.saturating_sub(1));
        let from = text.floor_char_boundary(caret.saturating_sub(REACH));
        let shown = &text[from..text.floor_char_boundary(caret + REACH)];
        let marked = caret - from..shown.ceil_char_boundary(caret - from + length.max(1));
        let snippet =
            Snippet::source(shown.to_owned()).line_start(line).annotation(AnnotationKind::Primary.span(marked));
        if from == 0 {
            return group.element(snippet.path(path));
        }
        // The snippet would count its column from the cut.
        let column = file.characters_before(offset + caret) - file.characters_before(offset) + 1;
        group.element(Origin::path(path).line(line).char_column(column)).element(snippet)
    }
}
