//! From a flat run of paragraphs to the IR: lists are nested, and neighbouring special paragraphs merged.

use irloom::Source;
use irloom::limits::NESTING;
use irloom::prelude::*;

use super::content::{ItemPlace, Line, Piece, Remark, Shape};
use super::reading::Reading;
use crate::story::common::language::Mistake;
use crate::story::common::text::{MEDIA_MARK, clean_name, excerpt, map_characters, trim};
use crate::story::input::ops::{
    Document, Documents, Heading, List, ListItem, Note, Paragraph, Row, SpecialBlock, Table,
};

struct OpenList {
    level: i64,
    items: Block,
    item: Block,
}

struct Outline<'a> {
    reading: &'a Reading<'a>,
    source: Source,
    body: Block,
    lists: Vec<OpenList>,
    special: Option<SpecialBlock>,
    follows_gap: bool,
}

pub(super) fn build(reading: &Reading<'_>, pieces: Vec<Piece>, notes: Vec<Remark>) -> Result<Ir, Mistake> {
    let mut ir = Ir::new(reading.step);
    let source = ir.source(reading.input.name());
    let root = Documents::build(&mut Builder::detached(&mut ir));
    ir.set_root(*root);
    let documents = root.body.block(&ir);
    let title = reading.title();
    let start = Location::paragraph(&ir, source, 1, &pieces.first().map(Piece::excerpt).unwrap_or_default());
    let folder = reading.input.folder().map(|folder| folder.to_string_lossy().into_owned());
    let mut builder = Builder::at_end(&mut ir, documents);
    let document = Document::builder(builder.set_location(start), title)
        .maybe_folder(folder.map(|folder| if folder.is_empty() { ".".to_owned() } else { folder }))
        .build();

    let body = document.body.block(&builder);
    let mut outline = Outline { reading, source, body, lists: Vec::new(), special: None, follows_gap: false };
    for piece in pieces {
        outline.add(&mut builder, piece)?;
    }
    // At the end, they part no command from its list.
    for Remark { number, kind, text } in notes {
        let location = Location::paragraph(&builder, source, number, &excerpt(text.chars()));
        Note::build(builder.set_point(InsertPoint::End(body)).set_location(location), kind, clean_name(&text));
    }
    Ok(ir)
}

impl Outline<'_> {
    fn add(&mut self, builder: &mut Builder<'_>, piece: Piece) -> Result<(), Mistake> {
        let is_in_block = matches!(piece.shape, Shape::Special(_)) && self.special.is_some();
        if matches!(piece.shape, Shape::Rule) || piece.is_blank() && !is_in_block {
            self.special = None;
            self.follows_gap = true;
            self.lists.clear();
            return Ok(());
        }
        let location = Location::paragraph(builder, self.source, piece.number, &piece.excerpt());
        builder.set_location(location);
        // An empty paragraph matters only in front of what could belong to a command or a picture.
        let is_attachable =
            piece.item.is_some() || matches!(piece.shape, Shape::Special(_) | Shape::Centred(_) | Shape::Table(_));
        if std::mem::take(&mut self.follows_gap) && is_attachable {
            Paragraph::build(&mut builder.inside(self.body), "");
        }
        let block = self.block_for(builder, piece.item)?;
        self.write(builder.set_point(InsertPoint::End(block)), piece.shape);
        Ok(())
    }

    fn block_for(&mut self, builder: &mut Builder<'_>, place: Option<ItemPlace>) -> Result<Block, Mistake> {
        let Some(ItemPlace { margin: level, is_first, number, .. }) = place else {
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
                list.item =
                    ListItem::builder(&mut builder.inside(list.items)).maybe_number(number).build().body.block(builder);
            }
            return Ok(list.item);
        }
        if self.lists.len() == NESTING {
            return Err(self.reading.too_deep());
        }
        let parent = self.lists.last().map_or(self.body, |list| list.item);
        let items = List::build(&mut builder.inside(parent)).items.block(builder);
        let item = ListItem::builder(&mut builder.inside(items)).maybe_number(number).build().body.block(builder);
        self.lists.push(OpenList { level, items, item });
        Ok(item)
    }

    fn write(&mut self, builder: &mut Builder<'_>, shape: Shape) {
        let open_block = self.special.take();
        let is_centred = matches!(shape, Shape::Centred(_));
        let is_quoted = matches!(shape, Shape::Quoted(_));
        match shape {
            Shape::Paragraph(line) | Shape::Centred(line) | Shape::Quoted(line) => {
                self.record(builder, &line);
                Paragraph::builder(builder, line.text).media(line.media).centred(is_centred).quoted(is_quoted).build();
            }
            Shape::Heading(line) => {
                let words = self.without_media(builder, &line);
                Heading::build(builder, words);
            }
            Shape::Special(line) => {
                let text = self.without_media(builder, &line).plain();
                if let Some(block) = open_block.filter(|_| line.media.is_empty()) {
                    block.lines.push(builder, text);
                    self.special = Some(block);
                } else if !trim(&text).is_empty() {
                    self.special = Some(SpecialBlock::build(builder, [text]));
                }
            }
            Shape::Code(lines) if !lines.is_empty() => _ = SpecialBlock::build(builder, lines),
            Shape::Code(_) | Shape::Rule => {}
            Shape::Table(rows) => {
                let table = Table::build(builder).rows.block(builder);
                rows.iter().flatten().for_each(|cell| self.record(builder, cell));
                for cells in rows {
                    let row = Row::build(&mut builder.inside(table)).cells.block(builder);
                    for cell in cells {
                        Paragraph::builder(&mut builder.inside(row), cell.text).media(cell.media).build();
                    }
                }
            }
        }
    }

    fn record(&self, builder: &mut Builder<'_>, line: &Line) {
        line.mistakes.iter().for_each(|mistake| mistake.record(builder, self.reading.step));
    }

    /// Gives the line's pictures and sounds a paragraph of their own, and returns its words.
    fn without_media(&self, builder: &mut Builder<'_>, line: &Line) -> Text {
        self.record(builder, line);
        if !line.media.is_empty() {
            let marks = MEDIA_MARK.to_string().repeat(line.media.len());
            Paragraph::builder(builder, marks.as_str()).media(line.media.iter().copied()).build();
        }
        map_characters(&line.text, |c| (c != MEDIA_MARK).then_some(c))
    }
}
