//! What each of the parser's events means for a script.

use std::ops::Range;

use irloom::limits::{NESTING, with_stack};
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::prepare::{is_address, prepare, restored};
use super::reader::{Emphasis, Place, Reader};
use crate::story::common::language::Mistake;
use crate::story::input::ops::NoteKind;
use crate::story::input::read::arrange::{introduces_code, typed_indent};
use crate::story::input::read::content::{Line, Shape};

/// Indented text is read again without its indent. Past this many times, all of the indent goes at once.
const MOST_REREADINGS: usize = 4;

/// Markdown being parsed: the file, or an indented part of it.
struct Source<'s> {
    text: &'s str,
    /// Where each line starts, and its indent.
    lines: Vec<(usize, i64)>,
    lines_before: u32,
    rereadings: usize,
    /// Where the last cell of a table ended.
    cell_end: usize,
}

type Events<'e, 's> = &'e mut dyn Iterator<Item = (Event<'s>, Range<usize>)>;

impl Source<'_> {
    fn place(&self, at: usize) -> Place {
        let index = self.lines.partition_point(|&(start, _)| start <= at).saturating_sub(1);
        let indent = self.lines.get(index).map_or(0, |&(_, indent)| indent);
        Place { number: self.lines_before + index as u32 + 1, indent: indent + 4 * self.rereadings as i64 }
    }

    /// The stars of `800*600` and `1920*1080` on one line are no emphasis.
    fn is_between_digits(&self, star: usize) -> bool {
        let is_digit = |c: char| c.is_ascii_digit();
        self.text[..star].ends_with(is_digit) && self.text[star + 1..].starts_with(is_digit)
    }
}

/// The text up to the end of the element that has just started.
fn inner_text(events: Events<'_, '_>) -> String {
    let mut text = String::new();
    let mut depth = 0;
    for (event, _) in events {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 0 => break,
            Event::End(end) => {
                depth -= 1;
                text.push_str(if end == TagEnd::Paragraph { " " } else { "" });
            }
            Event::Text(part) | Event::Code(part) | Event::Html(part) | Event::InlineHtml(part) => text.push_str(&part),
            _ => text.push(' '),
        }
    }
    restored(&text).into_owned()
}

impl Reader<'_> {
    pub(super) fn read(&mut self, text: &str, lines_before: u32, rereadings: usize) -> Result<(), Mistake> {
        let text = prepare(text);
        let mut lines = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            lines.push((start, typed_indent(line.chars())));
            start += line.len();
        }
        let mut source = Source { text: &text, lines, lines_before, rereadings, cell_end: 0 };
        let parser =
            Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_FOOTNOTES);
        // `[//]: # (like this)` is how some hide a comment.
        let definitions =
            parser.reference_definitions().iter().filter(|(_, link)| &*link.dest == "#" || link.dest.is_empty());
        let mut comments: Vec<_> =
            definitions.filter_map(|(_, link)| Some((link.span.start, link.title.clone()?))).collect();
        comments.sort_by_key(|&(at, _)| at);
        for (at, comment) in comments {
            self.place = source.place(at);
            self.note(NoteKind::Comment, &comment);
        }
        let mut events = parser.into_offset_iter();
        while let Some((event, range)) = events.next() {
            self.place = source.place(range.start);
            self.event(&mut source, event, range, &mut events)?;
            if self.quote_depth.max(self.list_depth) > NESTING {
                return Err(self.reading.too_deep());
            }
        }
        Ok(())
    }

    fn event(
        &mut self,
        source: &mut Source<'_>,
        event: Event<'_>,
        range: Range<usize>,
        rest: Events<'_, '_>,
    ) -> Result<(), Mistake> {
        let written = &source.text[range.clone()];
        match event {
            Event::Text(text) | Event::Code(text) => self.text(&text),
            Event::InlineHtml(tag) => self.tag(&tag),
            Event::SoftBreak | Event::HardBreak => {
                // Some writers end every line so, and others leave spaces there by chance.
                if event == Event::SoftBreak
                    || !written.starts_with('\\') && source.text[range.end..].starts_with(char::is_lowercase)
                {
                    self.wrap_line();
                } else {
                    self.end_line();
                }
                let (before, after) = source.text.split_at(range.end);
                self.is_lazy = before.ends_with('\n') && !after.starts_with([' ', '\t', '>']);
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if source.is_between_digits(range.start) => {
                self.text("*")
            }
            // In dialogue a single tilde draws out a sound.
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) if !written.starts_with("~~") => {
                self.text("~")
            }
            Event::Start(Tag::Strong) => self.emphasis.bold += 1,
            Event::Start(Tag::Emphasis) => self.emphasis.italic += 1,
            Event::Start(Tag::Strikethrough) => self.emphasis.struck += 1,
            Event::End(TagEnd::Strong) => self.emphasis.bold = self.emphasis.bold.saturating_sub(1),
            Event::End(TagEnd::Emphasis) => self.emphasis.italic = self.emphasis.italic.saturating_sub(1),
            Event::End(TagEnd::Strikethrough) => self.emphasis.struck = self.emphasis.struck.saturating_sub(1),
            Event::Start(Tag::Image { dest_url, .. }) => {
                self.picture(&dest_url);
                self.note(NoteKind::Caption, &inner_text(rest));
            }
            Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, .. }) if !is_address(&dest_url) => {
                inner_text(rest);
                self.text(&written.replace('\n', " "));
            }
            Event::Start(Tag::Link { .. } | Tag::TableCell)
            | Event::End(TagEnd::Link)
            | Event::FootnoteReference(_) => {}
            Event::End(TagEnd::TableCell) => {
                source.cell_end = source.cell_end.max(range.end);
                self.end_cell();
            }
            Event::End(TagEnd::TableRow) => {
                // Markdown drops the cells that the first row has no column for.
                for cell in source
                    .text
                    .get(source.cell_end..range.end)
                    .unwrap_or_default()
                    .split('|')
                    .filter(|cell| !cell.trim().is_empty())
                {
                    self.text(cell.trim());
                    self.end_cell();
                }
            }
            block => {
                self.end_line();
                self.is_lazy = false;
                self.is_heading = false;
                self.emphasis = Emphasis::default();
                self.block(source, block, written, rest)?;
            }
        }
        Ok(())
    }

    fn end_cell(&mut self) {
        let cell = std::mem::take(&mut self.line);
        self.start = None;
        if let Some(row) = self.table.as_mut().and_then(|rows| rows.last_mut()) {
            row.push(cell);
        }
    }

    fn block(
        &mut self,
        source: &Source<'_>,
        event: Event<'_>,
        written: &str,
        rest: Events<'_, '_>,
    ) -> Result<(), Mistake> {
        match event {
            Event::Start(Tag::List(_)) => {
                if self.list_depth == 0 && self.content.pieces.last().is_some_and(|last| last.item.is_some()) {
                    self.add(Shape::Paragraph(Line::default()), self.place);
                }
                self.list_depth += 1;
            }
            Event::End(TagEnd::List(_)) => self.list_depth -= 1,
            Event::Start(Tag::BlockQuote(_)) => self.quote_depth += 1,
            Event::End(TagEnd::BlockQuote(_)) => self.quote_depth -= 1,
            Event::Start(Tag::Item) => {
                let marker =
                    written.split_whitespace().next().filter(|marker| marker.starts_with(|c: char| c.is_ascii_digit()));
                self.new_item = Some(marker.map(str::to_owned));
            }
            Event::End(TagEnd::Item) => {
                // A number alone on its line, such as a year.
                if let Some(Some(number)) = self.new_item.take() {
                    self.new_item = Some(None);
                    self.text(&number);
                    self.end_line();
                }
            }
            Event::Start(Tag::Heading { .. }) => self.is_heading = true,
            Event::Rule => self.add(Shape::Rule, self.place),
            Event::Start(Tag::FootnoteDefinition(_)) => self.note(NoteKind::Footnote, &inner_text(rest)),
            Event::Start(Tag::HtmlBlock) => self.html_block(&inner_text(rest)),
            Event::Start(Tag::CodeBlock(kind)) => {
                let text = inner_text(rest);
                let last = self.content.pieces.last().and_then(|piece| piece.line());
                if kind == CodeBlockKind::Indented && !last.is_some_and(|line| introduces_code(&line.text.plain())) {
                    let is_last_time = source.rereadings >= MOST_REREADINGS;
                    let lines = text.lines().map(|line| if is_last_time { line.trim_start() } else { line });
                    let text = lines.collect::<Vec<_>>().join("\n");
                    with_stack(|| self.read(&text, self.place.number - 1, source.rereadings + 1))?;
                } else {
                    self.add(Shape::Code(text.lines().map(str::to_owned).collect()), self.place);
                }
            }
            Event::Start(Tag::Table(_)) => self.table = Some(Vec::new()),
            Event::Start(Tag::TableHead | Tag::TableRow) => self.table.get_or_insert_default().push(Vec::new()),
            Event::End(TagEnd::Table) => {
                let rows = self.table.take().unwrap_or_default();
                self.add(Shape::Table(rows), self.place);
            }
            _ => {}
        }
        Ok(())
    }
}
