//! The structure that a writer types rather than formats: bullets, indents under an item, rules, and code.

use std::collections::BTreeMap;

use super::content::{ItemPlace, Line, Piece, Shape};
use crate::story::common::names::CODE_COMMAND;
use crate::story::common::prose::{CLOSING_BRACKETS, OPENING_BRACKETS, is_han};
use crate::story::common::text::{is_space, range_in, trim};

/// Afterwards each item's `margin` is its level.
pub(super) fn arrange(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.iter_mut().for_each(measure_indent);
    find_code(&mut pieces);
    pieces.iter_mut().for_each(find_typed_marks);
    extend_items(&mut pieces);
    let mut pieces = without_gaps_in_lists(pieces);
    choose_levels(&mut pieces);
    pieces
}

/// The width of the white space that the text starts with.
pub(super) fn typed_indent(characters: impl Iterator<Item = char>) -> i64 {
    characters.take_while(|&c| is_space(c)).fold(0, |width, c| match c {
        '\t' => width / 4 * 4 + 4,
        '\u{3000}' => width + 2,
        _ => width + 1,
    })
}

fn measure_indent(piece: &mut Piece) {
    if let Some(line) = piece.line() {
        let typed = typed_indent(line.text.spans().iter().flat_map(|span| span.text.chars()));
        piece.indent = piece.indent.saturating_add(typed);
    }
}

/// Whether the text ends in the command that takes code, and that holds none of its own.
pub(super) fn introduces_code(text: &str) -> bool {
    let last_group = trim(text).strip_suffix(CLOSING_BRACKETS).and_then(|text| text.rsplit_once(OPENING_BRACKETS));
    last_group.is_some_and(|(_, inside)| {
        let mut words = inside.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let is_named = |name: &str| CODE_COMMAND.split('/').any(|known| known.eq_ignore_ascii_case(name));
        // What is left is the name of the backend's parameter, and the backend.
        words.next().is_some_and(is_named) && words.count() <= 2
    })
}

/// After the command that takes code, centred or further indented paragraphs are that code.
fn find_code(pieces: &mut [Piece]) {
    // The indent of that command, while its code may go on.
    let mut introduction = None;
    let mut is_in_block = false;
    let mut follows_code = false;
    for piece in pieces {
        if piece.is_blank() {
            // An empty line in the code does not end it.
            if follows_code && !is_in_block {
                piece.shape = Shape::Special(Line::default());
            }
            continue;
        }
        let is_code = introduction.is_some_and(|indent| match piece.shape {
            Shape::Special(_) => true,
            Shape::Centred(_) => !is_in_block,
            Shape::Paragraph(_) => !is_in_block && piece.indent > indent && piece.item.is_none(),
            _ => false,
        });
        follows_code = is_code;
        is_in_block = is_code && matches!(piece.shape, Shape::Special(_));
        match &mut piece.shape {
            Shape::Paragraph(line) | Shape::Centred(line) if is_code => {
                piece.shape = Shape::Special(std::mem::take(line))
            }
            Shape::Paragraph(line) => introduction = introduces_code(&line.text.plain()).then_some(piece.indent),
            _ if is_code => {}
            _ => introduction = None,
        }
    }
}

/// Whether it is nothing but three or more stars or dashes, as writers part two scenes.
pub(super) fn is_rule(text: &str) -> bool {
    text.chars().all(|c| is_space(c) || "*-_=".contains(c)) && text.chars().filter(|&c| !is_space(c)).count() >= 3
}

/// The number of a typed item, if it has one, and its text.
fn typed_item(text: &str) -> Option<(Option<&str>, &str)> {
    let text = text.trim_start_matches(is_space);
    let spaced = text.strip_prefix(['*', '-', '+', '＊', '·']).filter(|rest| rest.starts_with(is_space));
    if let Some(rest) = spaced.or_else(|| text.strip_prefix(['•', '◦', '‣', '▪'])) {
        return Some((None, rest));
    }
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let rest = text[digits..].strip_prefix(['.', ')', '、', '）']).filter(|_| (1..=3).contains(&digits))?;
    let is_item = rest.starts_with(|c| is_space(c) || is_han(c));
    is_item.then(|| (Some(&text[..text.len() - rest.len()]), rest))
}

fn find_typed_marks(piece: &mut Piece) {
    let is_centred = matches!(piece.shape, Shape::Centred(_));
    let (Shape::Paragraph(line) | Shape::Centred(line)) = &mut piece.shape else { return };
    let plain = line.text.plain();
    if is_rule(&plain) && piece.item.is_none() {
        piece.shape = Shape::Rule;
        return;
    }
    let Some((number, rest)) = typed_item(&plain).filter(|(_, rest)| !is_centred && !trim(rest).is_empty()) else {
        return;
    };
    let depth = match &piece.item {
        Some(item) if item.is_first => return,
        // A bullet typed on a further line of an item.
        Some(item) => item.depth + 1,
        None => 0,
    };
    line.text = line.text.slice(range_in(&plain, trim(rest)));
    let margin = piece.indent.saturating_add(1);
    let number = number.map(str::to_owned);
    piece.item = Some(ItemPlace { depth, margin, is_first: true, number });
}

/// How many paragraphs of prose have each indent. In a manuscript most have one.
fn prose_indents(pieces: &[&mut Piece]) -> BTreeMap<i64, usize> {
    let mut counts = BTreeMap::new();
    let mut is_under_item = false;
    for piece in pieces {
        is_under_item = piece.item.is_some() || is_under_item && piece.indent > 0;
        if let (Shape::Paragraph(line), false) = (&piece.shape, is_under_item)
            && !line.excerpt().starts_with(OPENING_BRACKETS)
        {
            *counts.entry(piece.indent).or_insert(0) += 1;
        }
    }
    counts
}

/// A paragraph that is indented under an item goes on with that item.
fn extend_items(pieces: &mut [Piece]) {
    let mut pieces: Vec<&mut Piece> = pieces.iter_mut().filter(|piece| !piece.is_blank()).collect();
    let prose = prose_indents(&pieces);
    let usual = prose.iter().rev().max_by_key(|&(_, count)| count).map_or(0, |(&indent, _)| indent);
    let mut leads_to_item = vec![false; pieces.len() + 1];
    for (index, piece) in pieces.iter().enumerate().rev() {
        leads_to_item[index] = piece.item.is_some() || piece.indent > usual && leads_to_item[index + 1];
    }
    let mut open: Vec<ItemPlace> = Vec::new();
    let mut least = usual;
    let mut has_extended = false;
    for (piece, leads_to_item) in pieces.iter_mut().zip(leads_to_item) {
        // After the last item, the indent that prose has elsewhere may be the prose going on.
        let is_sure = leads_to_item || has_extended || !prose.contains_key(&piece.indent);
        if let Some(item) = &piece.item {
            let kept = open.partition_point(|outer| (outer.depth, outer.margin) < (item.depth, item.margin));
            open.truncate(kept);
            open.push(ItemPlace { is_first: false, number: None, ..item.clone() });
        } else if !open.is_empty() && matches!(piece.shape, Shape::Special(_) | Shape::Code(_)) {
            // This is a note between two options, or the code of the last one.
            piece.item = open.last().cloned();
        } else if !open.is_empty()
            && piece.indent > least
            && is_sure
            && !is_first_line_indent(piece, &prose, leads_to_item)
        {
            let owner = open.iter().rposition(|item| item.margin <= piece.indent).unwrap_or(0);
            open.truncate(owner + 1);
            piece.item = open.last().cloned();
            has_extended = true;
        } else {
            open.clear();
            least = usual.max(piece.indent);
            has_extended = false;
        }
    }
}

/// Whether it starts with the two wide spaces that open a paragraph of Chinese prose, in a script that has such.
fn is_first_line_indent(piece: &Piece, prose: &BTreeMap<i64, usize>, leads_to_item: bool) -> bool {
    let start = piece.line().and_then(|line| line.text.spans().first());
    !leads_to_item && prose.contains_key(&piece.indent) && start.is_some_and(|span| span.text.starts_with('\u{3000}'))
}

/// Empty paragraphs do not end a list, unless bullets turn into numbers there, or numbers into bullets.
fn without_gaps_in_lists(pieces: Vec<Piece>) -> Vec<Piece> {
    let mut kept: Vec<Piece> = Vec::with_capacity(pieces.len());
    let mut gap: Option<Piece> = None;
    // The first item of the list in hand.
    let mut first: Option<ItemPlace> = None;
    for piece in pieces {
        if piece.is_blank() {
            gap = gap.or(Some(piece).filter(|piece| piece.item.is_none()));
            continue;
        }
        let is_other_kind = |first: &ItemPlace, item: &ItemPlace| {
            let is_outermost = item.is_first && (item.depth, item.margin) <= (first.depth, first.margin);
            is_outermost && item.number.is_some() != first.number.is_some()
        };
        let goes_on = first
            .as_ref()
            .zip(piece.item.as_ref())
            .is_some_and(|(first, item)| gap.is_none() || !is_other_kind(first, item));
        if !goes_on {
            first = piece.item.clone();
        }
        kept.extend(gap.take().filter(|_| !goes_on));
        kept.push(piece);
    }
    kept
}

/// Leaves each item's level in its `margin`: its depth, unless all of its list is at one depth.
fn choose_levels(pieces: &mut [Piece]) {
    let depth = |piece: &Piece| piece.item.as_ref().map(|item| item.depth);
    for run in pieces.split_mut(|piece| piece.item.is_none()) {
        if run.windows(2).any(|pair| depth(&pair[0]) != depth(&pair[1])) {
            run.iter_mut().filter_map(|piece| piece.item.as_mut()).for_each(|item| item.margin = item.depth as i64);
        }
    }
}
