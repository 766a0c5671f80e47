//! Markdown, GitHub flavour. Every line break ends a paragraph.

use std::borrow::Cow;
use std::ops::Range;

use irloom::Style;
use irloom::limits::NESTING;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::outline::{ItemPlace, Line, Piece, Shape};
use super::{Reading, encoding};
use crate::story::common::language::Mistake;
use crate::story::common::text::trim;

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    line_starts: Vec<usize>,
    pieces: Vec<Piece>,
    line: Line,
    /// Where the text of `line` starts.
    start: Option<usize>,
    list_depth: usize,
    item_is_new: bool,
    /// The line stands at the left edge, so it has left the list or quote that Markdown counts it to.
    is_lazy: bool,
    bold: usize,
    italic: usize,
    /// Inside struck text or a picture's description.
    hidden: usize,
    /// Inside a heading or a quote.
    remark: usize,
    /// The text of a code block or of HTML.
    verbatim: Option<String>,
    table: Option<Vec<Vec<Line>>>,
}

pub(super) fn read(reading: &Reading<'_>) -> Result<Vec<Piece>, Mistake> {
    let text = encoding::decode(reading)?;
    let source = &*keep_speakers(&text);
    let line_starts = std::iter::once(0).chain(source.match_indices('\n').map(|(end, _)| end + 1)).collect();
    let mut reader = Reader { source, line_starts, ..Reader::default() };
    for (event, range) in
        Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter()
    {
        match event {
            Event::Start(Tag::Image { dest_url, .. }) => {
                if reader.hidden == 0 {
                    reader.start.get_or_insert(range.start);
                    reader.line.push_media(reading.linked(&dest_url));
                }
                reader.hidden += 1;
            }
            event => reader.event(event, range),
        }
        if reader.remark.max(reader.list_depth) > NESTING {
            return Err(reading.too_deep());
        }
    }
    Ok(reader.pieces)
}

/// Escapes the colon of `[Ann]: hi`, which Markdown would swallow as the definition of a link.
fn keep_speakers(text: &str) -> Cow<'_, str> {
    if !text.contains("]:") {
        return text.into();
    }
    let (mut kept, mut is_fenced) = (String::new(), false);
    for line in text.split_inclusive('\n') {
        let content = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t*+-.)".contains(c));
        is_fenced ^= content.starts_with("```") || content.starts_with("~~~");
        let is_target = |rest: &str| {
            let target = rest.split_whitespace().next().unwrap_or_default();
            target.contains('/')
                || [".png", ".jpg", ".jpeg", ".webp", ".gif", ".md"].iter().any(|end| target.ends_with(end))
        };
        match line.split_once("]:").filter(|(_, rest)| content.starts_with('[') && !is_fenced && !is_target(rest)) {
            Some((name, rest)) => kept.extend([name, "]\\:", rest]),
            None => kept.push_str(line),
        }
    }
    kept.into()
}

impl Reader<'_> {
    fn event(&mut self, event: Event<'_>, range: Range<usize>) {
        let at = range.start;
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) => match &mut self.verbatim {
                Some(verbatim) => verbatim.push_str(&text),
                None => self.text(&text, at),
            },
            Event::InlineHtml(html) if ["<br>", "<br/>", "<br />"].contains(&&*html) => match self.table {
                Some(_) => self.text("\n", at),
                None => self.end_line(),
            },
            Event::InlineHtml(html) => self.html(&html, at),
            Event::SoftBreak | Event::HardBreak => {
                self.end_line();
                self.is_lazy =
                    !self.source[range.end..].starts_with([' ', '\t', '>']) && self.source[..range.end].ends_with('\n');
            }
            Event::Start(Tag::Strong) => self.bold += 1,
            Event::End(TagEnd::Strong) => self.bold -= 1,
            // The stars of `800*600` and `1920*1080` on one line are no emphasis.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if self.is_between_digits(at) => {
                self.text("*", at)
            }
            Event::Start(Tag::Emphasis) => self.italic += 1,
            Event::End(TagEnd::Emphasis) => self.italic -= 1,
            // In dialogue a single tilde draws out a sound.
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough)
                if !self.source[at..].starts_with("~~") =>
            {
                self.text("~", at);
            }
            Event::Start(Tag::Strikethrough) => self.hidden += 1,
            Event::End(TagEnd::Strikethrough | TagEnd::Image) => self.hidden -= 1,
            Event::Start(Tag::Link { .. } | Tag::TableCell) | Event::End(TagEnd::Link) => {}
            Event::End(TagEnd::TableCell) => {
                let cell = std::mem::take(&mut self.line);
                self.start = None;
                self.table.iter_mut().filter_map(|rows| rows.last_mut()).for_each(|row| row.push(cell.clone()));
            }
            block => {
                self.end_line();
                self.is_lazy = false;
                self.block(block, at);
            }
        }
    }

    fn block(&mut self, event: Event<'_>, at: usize) {
        match event {
            Event::Start(Tag::List(_)) => self.list_depth += 1,
            Event::End(TagEnd::List(_)) => self.list_depth -= 1,
            Event::Start(Tag::Item) => self.item_is_new = true,
            Event::End(TagEnd::Item) => self.item_is_new = false,
            Event::Start(Tag::Heading { .. } | Tag::BlockQuote(_)) => self.remark += 1,
            Event::End(TagEnd::Heading(_) | TagEnd::BlockQuote(_)) => self.remark -= 1,
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => self.verbatim = Some(String::new()),
            Event::End(TagEnd::CodeBlock) => {
                let code = self.verbatim.take().unwrap_or_default();
                self.add(Shape::Code(code.lines().map(str::to_owned).collect()), at);
            }
            Event::End(TagEnd::HtmlBlock) => {
                let html = self.verbatim.take().unwrap_or_default();
                self.html(&html, at);
                self.end_line();
            }
            Event::Start(Tag::Table(_)) => self.table = Some(Vec::new()),
            Event::Start(Tag::TableHead | Tag::TableRow) => {
                self.table.iter_mut().for_each(|rows| rows.push(Vec::new()))
            }
            Event::End(TagEnd::Table) => {
                let rows = self.table.take().unwrap_or_default();
                self.add(Shape::Table(rows), at);
            }
            _ => {}
        }
    }

    fn is_between_digits(&self, star: usize) -> bool {
        let is_digit = |c: char| c.is_ascii_digit();
        self.source[..star].ends_with(is_digit) && self.source[star + 1..].starts_with(is_digit)
    }

    fn text(&mut self, text: &str, at: usize) {
        if self.hidden == 0 {
            self.start.get_or_insert(at);
            self.line.push(text, Style::PLAIN.with_bold(self.bold > 0).with_italic(self.italic > 0));
        }
    }

    /// Comments become comments. Anything else in angle brackets is what the writer typed.
    fn html(&mut self, mut html: &str, mut at: usize) {
        while !html.is_empty() {
            let (text, rest) = html.split_once("<!--").unwrap_or((html, ""));
            for line in text.split_inclusive('\n') {
                self.text(line.trim_end_matches('\n'), at);
                at += line.len();
                if line.ends_with('\n') {
                    self.end_line();
                }
            }
            let (comment, rest) = rest.split_once("-->").unwrap_or((rest, ""));
            if !trim(comment).is_empty() {
                self.add(Shape::Comment(trim(comment).to_owned()), at);
            }
            (html, at) = (rest, at + html.len() - text.len() - rest.len());
        }
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        if let Some(start) = self.start.take().filter(|_| !line.is_blank()) {
            let is_remark = self.remark > 0 && !self.is_lazy;
            self.add(if is_remark { Shape::Comment(line.text.plain()) } else { Shape::Paragraph(line) }, start);
        }
    }

    fn add(&mut self, shape: Shape, at: usize) {
        let number = self.line_starts.partition_point(|&start| start <= at) as u32;
        let item = (self.list_depth > 0 && !self.is_lazy).then(|| ItemPlace {
            depth: self.list_depth,
            margin: 0,
            is_first: std::mem::take(&mut self.item_is_new),
        });
        self.pieces.push(Piece { number, item, shape });
    }
}
