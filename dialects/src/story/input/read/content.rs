//! What a reader finds in a document: a flat run of paragraphs, and the notes beside them.

use irloom::Style;
use irloom::prelude::*;

use crate::story::common::language::Mistake;
use crate::story::common::text::{MEDIA_MARK, excerpt, trim};
use crate::story::input::ops::NoteKind;

/// The content of a paragraph up to a line break.
#[derive(Clone, Default)]
pub(super) struct Line {
    pub(super) text: Text,
    pub(super) media: Vec<Asset>,
    pub(super) mistakes: Vec<Mistake>,
}

pub(super) enum Shape {
    Paragraph(Line),
    Centred(Line),
    Quoted(Line),
    Heading(Line),
    /// One line of a special block.
    Special(Line),
    /// A whole special block.
    Code(Vec<String>),
    Table(Vec<Vec<Line>>),
    /// A line across the page, which ends a list.
    Rule,
}

/// Where a paragraph stands in a list.
#[derive(Clone)]
pub(super) struct ItemPlace {
    pub(super) depth: usize,
    /// The left margin, in the unit of [`Piece::indent`].
    pub(super) margin: i64,
    /// Whether it has the bullet, and does not continue an earlier item.
    pub(super) is_first: bool,
    /// What the editor shows in place of a bullet.
    pub(super) number: Option<String>,
}

pub(super) struct Piece {
    /// The number of the paragraph, or in a text file of the line.
    pub(super) number: u32,
    /// The left margin, in eighths of an inch, so that a nudged paragraph stays on its level. A typed space is one.
    pub(super) indent: i64,
    pub(super) item: Option<ItemPlace>,
    pub(super) shape: Shape,
}

/// Text that is no part of the story, and the paragraph that it belongs to.
pub(super) struct Remark {
    pub(super) number: u32,
    pub(super) kind: NoteKind,
    pub(super) text: String,
}

#[derive(Default)]
pub(super) struct Content {
    pub(super) pieces: Vec<Piece>,
    pub(super) notes: Vec<Remark>,
}

impl Line {
    pub(super) fn of(text: &str, style: Style) -> Self {
        let mut line = Self::default();
        line.push(text, style);
        line
    }

    pub(super) fn push(&mut self, text: &str, style: Style) {
        // A soft hyphen shows only where the editor breaks the line. Pasting brings no-break spaces that nobody meant.
        self.text.push(&text.replace([MEDIA_MARK, '\u{ad}'], "").replace('\u{a0}', " "), style);
    }

    pub(super) fn push_media(&mut self, media: Result<Asset, Mistake>) {
        match media {
            Ok(asset) => {
                self.text.push(MEDIA_MARK.encode_utf8(&mut [0; 4]), Style::PLAIN);
                self.media.push(asset);
            }
            Err(mistake) => self.mistakes.push(mistake),
        }
    }

    pub(super) fn append(&mut self, other: Line) {
        self.text.append(&other.text);
        self.media.extend(other.media);
        self.mistakes.extend(other.mistakes);
    }

    /// Roughly the memory that a copy takes, in bytes.
    pub(super) fn size(&self) -> usize {
        const PART: usize = 128;
        let texts = self.text.spans().iter().map(|span| &span.text);
        let texts = texts.chain(self.mistakes.iter().map(|mistake| &mistake.text));
        texts.map(|text| text.len() + PART).sum::<usize>() + PART
    }

    pub(super) fn excerpt(&self) -> String {
        excerpt(self.text.spans().iter().flat_map(|span| span.text.chars()))
    }

    pub(super) fn is_blank(&self) -> bool {
        self.mistakes.is_empty() && self.text.spans().iter().all(|span| trim(&span.text).is_empty())
    }
}

/// A word processor's paragraph: a soft line break ends a line of the story as a hard one does.
#[derive(Default)]
pub(super) struct Lines {
    ended: Vec<Line>,
    pub(super) last: Line,
}

impl Lines {
    pub(super) fn break_line(&mut self) {
        let line = std::mem::take(&mut self.last);
        if !line.is_blank() {
            self.ended.push(line);
        }
    }

    /// The lines that are not blank, or else one that is.
    pub(super) fn finish(mut self) -> Vec<Line> {
        if self.ended.is_empty() || !self.last.is_blank() {
            self.ended.push(self.last);
        }
        self.ended
    }
}

impl Piece {
    pub(super) fn new(number: u32, shape: Shape) -> Self {
        Self { number, indent: 0, item: None, shape }
    }

    pub(super) fn line(&self) -> Option<&Line> {
        match &self.shape {
            Shape::Paragraph(line)
            | Shape::Centred(line)
            | Shape::Quoted(line)
            | Shape::Heading(line)
            | Shape::Special(line) => Some(line),
            Shape::Code(_) | Shape::Table(_) | Shape::Rule => None,
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.line().is_some_and(Line::is_blank)
    }

    pub(super) fn excerpt(&self) -> String {
        match &self.shape {
            Shape::Code(lines) => excerpt(lines.iter().flat_map(|line| line.chars())),
            Shape::Table(rows) => rows.iter().flatten().next().map(Line::excerpt).unwrap_or_default(),
            _ => self.line().map(Line::excerpt).unwrap_or_default(),
        }
    }
}

impl Content {
    /// Of several empty paragraphs, one is kept.
    pub(super) fn push(&mut self, piece: Piece) {
        if !piece.is_blank() || !self.pieces.last().is_some_and(Piece::is_blank) {
            self.pieces.push(piece);
        }
    }

    /// Adds the lines of one paragraph. Only the first has the bullet.
    pub(super) fn push_lines(
        &mut self,
        number: u32,
        indent: i64,
        mut item: Option<ItemPlace>,
        lines: Lines,
        shape: fn(Line) -> Shape,
    ) {
        for line in lines.finish() {
            self.push(Piece { number, indent, item: item.clone(), shape: shape(line) });
            item = item.map(|item| ItemPlace { is_first: false, number: None, ..item });
        }
    }

    pub(super) fn note(&mut self, number: u32, kind: NoteKind, text: &str) {
        // These come run by run.
        let is_piecemeal = matches!(
            kind,
            NoteKind::Struck | NoteKind::Hidden | NoteKind::Deleted | NoteKind::Contents | NoteKind::Placeholder
        );
        match self.notes.last_mut() {
            Some(last) if is_piecemeal && last.number == number && last.kind == kind => last.text.push_str(text),
            _ if trim(text).is_empty() => {}
            _ => self.notes.push(Remark { number, kind, text: text.to_owned() }),
        }
    }

    /// Takes the pieces from `start` on, as the one line of a table's cell.
    pub(super) fn take_cell(&mut self, start: usize) -> Line {
        let mut cell = Line::default();
        for piece in self.pieces.split_off(start) {
            let mut lines = match piece.shape {
                Shape::Paragraph(line) | Shape::Centred(line) | Shape::Quoted(line) => vec![line],
                Shape::Table(rows) => rows.concat(),
                Shape::Heading(line) => vec![self.set_aside(piece.number, NoteKind::Heading, line)],
                Shape::Special(line) => vec![self.set_aside(piece.number, NoteKind::Block, line)],
                Shape::Code(_) | Shape::Rule => Vec::new(),
            };
            lines.retain(|line| !line.is_blank());
            let mut number = piece.item.and_then(|item| item.number);
            for line in lines {
                cell.text.push(if cell.text.is_empty() { "" } else { "\n" }, Style::PLAIN);
                if let Some(number) = number.take() {
                    cell.push(&format!("{number} "), Style::PLAIN);
                }
                cell.append(line);
            }
        }
        cell
    }

    /// Makes a note of a line's words, and gives what is left: its pictures and sounds.
    pub(super) fn set_aside(&mut self, number: u32, kind: NoteKind, line: Line) -> Line {
        self.note(number, kind, &line.text.plain().replace(MEDIA_MARK, ""));
        Line { text: MEDIA_MARK.to_string().repeat(line.media.len()).as_str().into(), ..line }
    }
}
