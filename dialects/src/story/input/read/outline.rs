//! From a flat run of paragraphs to the IR: lists are nested, and neighbouring special paragraphs merged.

use irloom::builtin::Comment;
use irloom::limits::NESTING;
use irloom::prelude::*;
use irloom::{Color, Style};

use super::Reading;
use crate::story::common::language::Mistake;
use crate::story::common::text::{MEDIA_MARK, excerpt, trim};
use crate::story::input::ops::{Document, Documents, Heading, List, ListItem, Paragraph, Row, SpecialBlock, Table};

/// The content of a paragraph up to a line break.
#[derive(Clone, Default)]
pub(super) struct Line {
    pub(super) text: Text,
    media: Vec<Asset>,
    mistakes: Vec<Mistake>,
}

pub(super) enum Shape {
    Paragraph(Line),
    Heading(Line),
    /// One line of a special block.
    Special(Line),
    /// A whole special block.
    Code(Vec<String>),
    Table(Vec<Vec<Line>>),
    Comment(String),
}

/// Where a paragraph stands in a list.
#[derive(Clone, Copy)]
pub(super) struct ItemPlace {
    pub(super) depth: usize,
    /// The left margin, in any unit.
    pub(super) margin: i64,
    /// Whether it has the bullet, and does not continue an earlier item.
    pub(super) is_first: bool,
}

pub(super) struct Piece {
    /// The number of the paragraph, or in a text file of the line.
    pub(super) number: u32,
    pub(super) item: Option<ItemPlace>,
    pub(super) shape: Shape,
}

impl Line {
    pub(super) fn push(&mut self, text: &str, style: Style) {
        text.split(MEDIA_MARK).for_each(|part| self.text.push(part, style));
    }

    pub(super) fn push_media(&mut self, media: Result<Asset, Mistake>) {
        match media {
            Ok(asset) => {
                self.text.push(MEDIA_MARK.encode_utf8(&mut [0; 4]), Style::PLAIN);
                self.media.push(asset);
            }
            Err(mistake) => self.report(mistake),
        }
    }

    pub(super) fn report(&mut self, mistake: Mistake) {
        self.mistakes.push(mistake);
    }

    /// Roughly the memory that a copy takes, in bytes.
    pub(super) fn size(&self) -> usize {
        const PART: usize = 256;
        let texts = self.text.spans().iter().map(|span| &span.text);
        let texts = texts.chain(self.mistakes.iter().map(|mistake| &mistake.text));
        texts.map(|text| text.len() + PART).sum::<usize>() + PART
    }

    /// All that a table's cell holds, as one line.
    pub(super) fn cell(pieces: Vec<Piece>) -> Line {
        let lines = pieces.into_iter().flat_map(|piece| match piece.shape {
            Shape::Paragraph(line) | Shape::Heading(line) | Shape::Special(line) => vec![line],
            Shape::Table(rows) => rows.concat(),
            Shape::Code(_) | Shape::Comment(_) => Vec::new(),
        });
        let mut whole = Line::default();
        for line in lines.filter(|line| !line.is_blank()) {
            whole.text.push(if whole.text.is_empty() { "" } else { "\n" }, Style::PLAIN);
            whole.text.append(&line.text);
            whole.media.extend(line.media);
            whole.mistakes.extend(line.mistakes);
        }
        whole
    }

    pub(super) fn is_blank(&self) -> bool {
        self.mistakes.is_empty() && self.text.spans().iter().all(|span| trim(&span.text).is_empty())
    }
}

impl Piece {
    /// The pieces of a word processor's paragraph: a soft line break ends a paragraph as a hard one does.
    pub(super) fn split(
        number: u32,
        item: Option<ItemPlace>,
        lines: Vec<Line>,
        shape: fn(Line) -> Shape,
    ) -> impl Iterator<Item = Piece> {
        let has_text = lines.iter().any(|line| !line.is_blank());
        let is_special = matches!(shape(Line::default()), Shape::Special(_));
        let kept = lines.into_iter().filter(move |line| !line.is_blank() || !has_text || is_special);
        kept.enumerate().map(move |(index, line)| Piece {
            number,
            item: item.map(|item| ItemPlace { is_first: item.is_first && index == 0, ..item }),
            shape: shape(line),
        })
    }

    fn excerpt(&self) -> String {
        let of = |line: &Line| excerpt(line.text.spans().iter().flat_map(|span| span.text.chars()));
        match &self.shape {
            Shape::Paragraph(line) | Shape::Heading(line) | Shape::Special(line) => of(line),
            Shape::Code(lines) => excerpt(lines.iter().flat_map(|line| line.chars())),
            Shape::Table(rows) => rows.iter().flatten().next().map(of).unwrap_or_default(),
            Shape::Comment(text) => excerpt(text.chars()),
        }
    }
}

/// A text colour. Black is what a page's text is anyway, and could not be read on a dialogue box.
pub(super) fn ink(color: Option<Color>) -> Option<Color> {
    color.filter(|color| color.0 != [0, 0, 0, 255])
}

/// A background colour. White is the page itself.
pub(super) fn shade(color: Option<Color>) -> Option<Color> {
    color.filter(|color| color.0 != [255; 4])
}

struct OpenList {
    level: i64,
    items: Block,
    item: Block,
}

struct Outline<'a> {
    reading: &'a Reading<'a>,
    body: Block,
    lists: Vec<OpenList>,
    special: Option<SpecialBlock>,
    follows_gap: bool,
}

pub(super) fn build(reading: &Reading<'_>, mut pieces: Vec<Piece>) -> Result<Ir, Mistake> {
    let mut ir = Ir::new(reading.step);
    let source = ir.source(reading.input.name());
    let root = Documents::build(&mut Builder::detached(&mut ir));
    ir.set_root(*root);
    let (documents, title) = (root.body.block(&ir), reading.title());
    let start = Location::paragraph(&ir, source, 1, &pieces.first().map(Piece::excerpt).unwrap_or_default());
    let folder = reading.input.folder().map(|folder| folder.to_string_lossy().into_owned());
    let mut builder = Builder::at_end(&mut ir, documents);
    let document = Document::builder(builder.set_location(start), title)
        .maybe_folder(folder.map(|folder| if folder.is_empty() { ".".to_owned() } else { folder }))
        .build();

    choose_levels(&mut pieces);
    let body = document.body.block(&builder);
    let mut outline = Outline { reading, body, lists: Vec::new(), special: None, follows_gap: false };
    for piece in pieces {
        outline.add(&mut builder, source, piece)?;
    }
    Ok(ir)
}

/// Leaves each item's level in its `margin`: its depth, unless all of its list is at one depth.
fn choose_levels(pieces: &mut [Piece]) {
    for run in pieces.split_mut(|piece| piece.item.is_none()) {
        if run.windows(2).any(|pair| pair[0].item.map(|item| item.depth) != pair[1].item.map(|item| item.depth)) {
            run.iter_mut().filter_map(|piece| piece.item.as_mut()).for_each(|item| item.margin = item.depth as i64);
        }
    }
}

impl Outline<'_> {
    fn add(&mut self, builder: &mut Builder<'_>, source: irloom::Source, piece: Piece) -> Result<(), Mistake> {
        let is_blank = match &piece.shape {
            Shape::Paragraph(line) | Shape::Heading(line) => line.is_blank(),
            Shape::Special(line) => line.is_blank() && self.special.is_none(),
            _ => false,
        };
        if is_blank {
            if piece.item.is_none() {
                (self.special, self.follows_gap) = (None, true);
                self.lists.clear();
            }
            return Ok(());
        }
        let location = Location::paragraph(builder, source, piece.number, &piece.excerpt());
        builder.set_location(location);
        // An empty paragraph matters only in front of what could belong to a command or a picture.
        let is_attachable = piece.item.is_some() || matches!(piece.shape, Shape::Special(_) | Shape::Table(_));
        if std::mem::take(&mut self.follows_gap) && is_attachable {
            Paragraph::build(&mut builder.inside(self.body), "");
        }
        let block = self.block_for(builder, piece.item)?;
        self.write(builder.set_point(InsertPoint::End(block)), piece.shape);
        Ok(())
    }

    fn block_for(&mut self, builder: &mut Builder<'_>, place: Option<ItemPlace>) -> Result<Block, Mistake> {
        let Some(ItemPlace { margin: level, is_first, .. }) = place else {
            self.lists.clear();
            return Ok(self.body);
        };
        // A list stays open if no outer one is at or past this level: the item then joins it.
        while self.lists.len() > 1 && self.lists[self.lists.len() - 2].level >= level {
            self.lists.pop();
        }
        if let Some(list) = self.lists.last_mut().filter(|list| list.level >= level) {
            list.level = level;
            if is_first {
                list.item = ListItem::build(&mut builder.inside(list.items)).body.block(builder);
            }
            return Ok(list.item);
        }
        if self.lists.len() == NESTING {
            return Err(self.reading.too_deep());
        }
        let parent = self.lists.last().map_or(self.body, |list| list.item);
        let items = List::build(&mut builder.inside(parent)).items.block(builder);
        let item = ListItem::build(&mut builder.inside(items)).body.block(builder);
        self.lists.push(OpenList { level, items, item });
        Ok(item)
    }

    fn write(&mut self, builder: &mut Builder<'_>, shape: Shape) {
        let open_block = self.special.take();
        let record = |builder: &mut Builder<'_>, line: &Line| {
            line.mistakes.iter().for_each(|mistake| mistake.record(builder, self.reading.step));
        };
        match shape {
            Shape::Paragraph(line) => {
                record(builder, &line);
                Paragraph::builder(builder, line.text).media(line.media).build();
            }
            Shape::Heading(line) => {
                record(builder, &line);
                Heading::build(builder, line.text);
            }
            Shape::Special(line) => {
                record(builder, &line);
                let text = line.text.plain().replace(MEDIA_MARK, "");
                if !line.media.is_empty() {
                    let marks = MEDIA_MARK.to_string().repeat(line.media.len());
                    Paragraph::builder(builder, marks.as_str()).media(line.media.iter().copied()).build();
                }
                self.special = match open_block.filter(|_| line.media.is_empty()) {
                    Some(block) => {
                        block.lines.push(builder, text);
                        Some(block)
                    }
                    None => (!trim(&text).is_empty()).then(|| SpecialBlock::build(builder, [text])),
                };
            }
            Shape::Code(lines) if lines.is_empty() => {}
            Shape::Code(lines) => _ = SpecialBlock::build(builder, lines),
            Shape::Comment(text) => _ = Comment::build(builder, text),
            Shape::Table(rows) => {
                let table = Table::build(builder).rows.block(builder);
                rows.iter().flatten().for_each(|cell| record(builder, cell));
                for cells in rows {
                    let row = Row::build(&mut builder.inside(table)).cells.block(builder);
                    for cell in cells {
                        Paragraph::builder(&mut builder.inside(row), cell.text).media(cell.media).build();
                    }
                }
            }
        }
    }
}
