//! The state of the reading of Markdown, and how its text becomes lines.

use irloom::Style;

use super::prepare::restored;
use super::wrapping::Wrapping;
use crate::story::common::prose::is_unspaced;
use crate::story::input::ops::NoteKind;
use crate::story::input::read::content::{Content, ItemPlace, Line, Piece, Shape};
use crate::story::input::read::reading::Reading;

/// A place in the source.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) number: u32,
    pub(super) indent: i64,
}

/// How many marks of each kind are open.
#[derive(Default)]
pub(super) struct Emphasis {
    pub(super) bold: usize,
    pub(super) italic: usize,
    pub(super) struck: usize,
}

pub(super) struct Reader<'a> {
    pub(super) reading: &'a Reading<'a>,
    pub(super) content: Content,
    /// Of the event in hand.
    pub(super) place: Place,
    pub(super) line: Line,
    /// Where the text of `line` starts.
    pub(super) start: Option<Place>,
    /// The last line of the source, if the next may go on with the piece that it ended.
    pub(super) wrapped: Option<String>,
    pub(super) wrapping: Wrapping,
    pub(super) list_depth: usize,
    pub(super) quote_depth: usize,
    /// An item has begun and has no line yet; with its number, if it has one.
    pub(super) new_item: Option<Option<String>>,
    /// The line stands at the left edge, so it has left the list or quote that Markdown counts it to.
    pub(super) is_lazy: bool,
    pub(super) is_heading: bool,
    pub(super) emphasis: Emphasis,
    pub(super) table: Option<Vec<Vec<Line>>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(reading: &'a Reading<'a>) -> Self {
        Self {
            reading,
            content: Content::default(),
            place: Place::default(),
            line: Line::default(),
            start: None,
            wrapped: None,
            wrapping: Wrapping::default(),
            list_depth: 0,
            quote_depth: 0,
            new_item: None,
            is_lazy: false,
            is_heading: false,
            emphasis: Emphasis::default(),
            table: None,
        }
    }

    pub(super) fn note(&mut self, kind: NoteKind, text: &str) {
        self.content.note(self.place.number, kind, &restored(text));
    }

    pub(super) fn text(&mut self, text: &str) {
        if self.emphasis.struck > 0 {
            return self.note(NoteKind::Struck, text);
        }
        self.start.get_or_insert(self.place);
        let style = Style::PLAIN.with_bold(self.emphasis.bold > 0).with_italic(self.emphasis.italic > 0);
        self.line.push(&restored(text), style);
    }

    /// Ends a line of the source, which the next may go on with.
    pub(super) fn wrap_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let Some(start) = self.start.take().filter(|_| !line.is_blank()) else { return };
        let text = line.text.plain();
        let joined = self.wrapped.take().filter(|last| self.wrapping.joins(last, &text));
        match (joined, self.content.pieces.last_mut().map(|piece| &mut piece.shape)) {
            (Some(last), Some(Shape::Paragraph(earlier) | Shape::Quoted(earlier) | Shape::Heading(earlier))) => {
                if !last.ends_with(is_unspaced) && !text.starts_with(is_unspaced) {
                    let style = earlier.text.spans().last().map(|span| span.style);
                    let is_shared = style == line.text.spans().first().map(|span| span.style);
                    earlier.push(" ", style.filter(|_| is_shared).unwrap_or_default());
                }
                earlier.append(line);
            }
            _ if self.is_heading => self.add(Shape::Heading(line), start),
            _ if self.quote_depth > 0 && !self.is_lazy => self.add(Shape::Quoted(line), start),
            _ => self.add(Shape::Paragraph(line), start),
        }
        self.wrapped = Some(text);
    }

    /// Ends a line for good.
    pub(super) fn end_line(&mut self) {
        self.wrap_line();
        self.wrapped = None;
        self.wrapping = Wrapping::default();
    }

    pub(super) fn add(&mut self, shape: Shape, place: Place) {
        let mut item = None;
        if self.list_depth > 0 && !self.is_lazy {
            let new = self.new_item.take();
            item =
                Some(ItemPlace { depth: self.list_depth, margin: 0, is_first: new.is_some(), number: new.flatten() });
        }
        self.content.push(Piece { number: place.number, indent: place.indent, item, shape });
    }
}
