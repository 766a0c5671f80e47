//! A document's content as a flat run of parts, with the commands taken out of the lines that they stand in.

use std::collections::VecDeque;

use irloom::Style;
use irloom::prelude::*;

use super::brackets::{Found, Group, classify, layout};
use crate::story::common::prose::{COLONS, OPENING_BRACKETS};
use crate::story::common::text::{Cutter, MEDIA_MARK, SharedText, map_characters, range_in, trim};
use crate::story::input::command_syntax::{parse_arguments, split_command};
use crate::story::input::ops::Content;
use crate::story::input::{Argument, List, ListItem, Paragraph, Row, SpecialBlock, Table};
use crate::story::vnast::vocabulary::{Follows, Verb};

/// Text, with the pictures and sounds that are marked in it.
#[derive(Default)]
pub(super) struct Line {
    pub(super) text: Text,
    pub(super) media: Vec<Asset>,
    pub(super) is_centred: bool,
    pub(super) is_quoted: bool,
    pub(super) is_heading: bool,
}

/// A command or a note in brackets.
pub(super) struct Written {
    pub(super) group: Group,
    pub(super) name: String,
    /// With its brackets.
    pub(super) source: String,
    /// Absent if they cannot be read.
    pub(super) arguments: Option<Vec<Argument>>,
    pub(super) is_closed: bool,
}

pub(super) enum Part {
    Line(Line),
    Command(Written),
    /// An `If` that rules only the parts of its own paragraph, up to [`Part::EndOfGuard`].
    Guard(Written),
    EndOfGuard,
    List(List),
    Table(Table),
    Block(SpecialBlock),
    /// An empty paragraph.
    Gap,
    /// A note, a comment or an error.
    Metadata(Op),
}

impl Written {
    /// All that follows its name.
    pub(super) fn text(&self) -> &str {
        split_command(&self.source).1
    }
}

impl Part {
    pub(super) fn verb(&self) -> Option<Verb> {
        if let Self::Command(command) = self { command.group.verb() } else { None }
    }

    /// Whether it is a note, a comment or an error.
    pub(super) fn is_aside(&self) -> bool {
        matches!(self, Self::Metadata(_)) || matches!(self, Self::Command(command) if command.group.is_comment())
    }
}

pub(super) type Parts = VecDeque<(Location, Part)>;

pub(super) fn of(ir: &Ir, ops: impl Iterator<Item = Op>) -> Parts {
    let mut parts = Parts::new();
    ops.for_each(|op| add(ir, op, &mut parts));
    parts
}

pub(super) fn items(ir: &Ir, list: Option<List>) -> Vec<ListItem> {
    list.into_iter().flat_map(|list| list.items.ops(ir)).filter_map(|op| op.cast(ir)).collect()
}

fn add(ir: &Ir, op: Op, parts: &mut Parts) {
    let location = op.location(ir);
    let part = match op.cast(ir) {
        Some(Content::Paragraph(paragraph)) if SharedText::of(paragraph.text, ir).is_empty() => Part::Gap,
        Some(Content::Paragraph(paragraph)) => return add_line(line_of(ir, paragraph), location, parts),
        Some(Content::Heading(heading)) => {
            let text = map_characters(&heading.text.get(ir), |c| (c != MEDIA_MARK).then_some(c));
            return add_line(Line { text, is_heading: true, ..Line::default() }, location, parts);
        }
        Some(Content::Command(command)) => {
            let source = command.source.get(ir);
            let arguments = Some(command.arguments.get(ir)).filter(|_| !command.malformed.get(ir));
            let part = match classify(&source) {
                Group::Prose => {
                    let mut media = Vec::new();
                    gather_media(&arguments.unwrap_or_default(), &mut media);
                    Part::Line(Line { text: source.as_str().into(), media, ..Line::default() })
                }
                group => {
                    Part::Command(Written { group, name: command.command.get(ir), source, arguments, is_closed: true })
                }
            };
            parts.push_back((location, part));
            parts.extend(command.apart.get(ir).then_some((location, Part::Gap)));
            return command.attachment.ops(ir).for_each(|op| add(ir, op, parts));
        }
        Some(Content::List(list)) => Part::List(list),
        Some(Content::Table(table)) => Part::Table(table),
        Some(Content::SpecialBlock(block)) => Part::Block(block),
        _ => Part::Metadata(op),
    };
    parts.push_back((location, part));
}

fn gather_media(arguments: &[Argument], media: &mut Vec<Asset>) {
    for argument in arguments {
        media.extend(argument.media);
        gather_media(&argument.call, media);
    }
}

fn line_of(ir: &Ir, paragraph: Paragraph) -> Line {
    Line {
        text: paragraph.text.get(ir),
        media: paragraph.media.iter(ir).collect(),
        is_centred: paragraph.centred.get(ir),
        is_quoted: paragraph.quoted.get(ir),
        is_heading: false,
    }
}

/// Adds a line, between the commands at its start and those at its end.
fn add_line(line: Line, location: Location, parts: &mut Parts) {
    if !line.text.spans().iter().any(|span| span.text.contains(OPENING_BRACKETS)) {
        return parts.push_back((location, Part::Line(line)));
    }
    let plain = line.text.plain();
    let marks: Vec<usize> = plain.match_indices(MEDIA_MARK).map(|(at, _)| at).collect();
    let media_in = |range: &std::ops::Range<usize>| {
        let [first, last] = [range.start, range.end].map(|edge| marks.partition_point(|&at| at < edge));
        line.media.get(first..last).unwrap_or_default()
    };
    let written = |Found { range, group, is_closed }: Found| {
        let source = format!("{}{}", &plain[range.clone()], if is_closed { "" } else { "]" });
        let (name, rest) = split_command(&source);
        let name = name.to_owned();
        let arguments = parse_arguments(rest, media_in(&range));
        (location, Part::Command(Written { group, name, source, arguments, is_closed }))
    };
    let layout = layout(&plain);
    let mut text = Text::new();
    let mut media = Vec::new();
    let mut cutter = Cutter::new(&line.text);
    for range in &layout.text {
        text.append(&cutter.cut(range.clone()));
        media.extend(media_in(range));
    }
    // In `[Select] What now?` the options come after the line.
    let takes_next =
        |found: &Found| matches!(found.group, Group::Command(command) if command.follows != Follows::Nothing);
    let mut before = layout.before;
    let has_text = !trim(&text.plain()).is_empty();
    let delayed = before.pop_if(|last| has_text && takes_next(last));
    let is_said = |found: &Found| !matches!(found.group, Group::Prose);
    parts.extend(before.into_iter().filter(is_said).map(&written));
    if has_text {
        parts.push_back((location, Part::Line(Line { text, media, ..line })));
    }
    parts.extend(delayed.into_iter().chain(layout.after).filter(is_said).map(&written));
}

/// A table that belongs to no command: a line for each row. A row with one cell is only a box around its paragraphs.
pub(super) fn of_table(ir: &Ir, table: Table) -> Parts {
    let mut parts = Parts::new();
    for row in table.rows.ops(ir).filter_map(|op| op.cast::<Row>(ir)) {
        let cells = row.cells.ops(ir).filter_map(|op| op.cast::<Paragraph>(ir)).map(|cell| line_of(ir, cell));
        let cells: Vec<Line> = cells.filter(|cell| !trim(&cell.text.plain()).is_empty()).collect();
        if let [cell] = cells.as_slice() {
            let plain = cell.text.plain();
            let mut cutter = Cutter::new(&cell.text);
            let mut media = cell.media.iter().copied();
            for paragraph in plain.split('\n') {
                let text = cutter.cut(range_in(&plain, paragraph));
                let media = media.by_ref().take(paragraph.matches(MEDIA_MARK).count()).collect();
                add_line(Line { text, media, ..Line::default() }, row.location(ir), &mut parts);
            }
            continue;
        }
        let mut whole = Line::default();
        let mut separator = "";
        for cell in cells {
            let words = cell.text.plain().replace(MEDIA_MARK, "");
            let is_worded = !trim(&words).is_empty()
                && layout(&words).text.iter().any(|text| !trim(&words[text.clone()]).is_empty());
            whole.text.push(if is_worded { separator } else { "" }, Style::PLAIN);
            whole.text.append(&map_characters(&cell.text, |c| Some(if c == '\n' { ' ' } else { c })));
            whole.media.extend(cell.media);
            if is_worded {
                separator = if trim(&words).ends_with(COLONS) { " " } else { " | " };
            }
        }
        add_line(whole, row.location(ir), &mut parts);
    }
    parts
}

/// All the words in an op, to quote or to list.
pub(super) fn words_in(ir: &Ir, op: Op) -> Vec<(Location, String)> {
    let words = |op: Op| match op.cast(ir)? {
        Content::Paragraph(paragraph) => Some(paragraph.text.get(ir).plain().replace(MEDIA_MARK, "")),
        Content::Heading(heading) => Some(heading.text.get(ir).plain()),
        Content::Command(command) => Some(command.source.get(ir)),
        Content::SpecialBlock(block) => Some(block.lines.iter(ir).collect::<Vec<_>>().join(" ")),
        _ => None,
    };
    op.walk(ir).filter_map(|op| Some((op.location(ir), words(op).filter(|words| !words.is_empty())?))).collect()
}
