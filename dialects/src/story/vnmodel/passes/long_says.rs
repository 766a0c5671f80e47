//! `--vn-longsaysplitting`.

use std::ops::Range;

use irloom::prelude::*;
use unicode_width::UnicodeWidthChar;

use crate::story::common::prose::{ends_sentence, is_unspaced};
use crate::story::common::text::{Cutter, SharedText, is_space};
use crate::story::vnmodel::Say;

#[derive(StepOptions)]
pub(super) struct Options {
    /// Cut lines wider than this; a Chinese character is 2
    #[option(value = "WIDTH", default = 180)]
    longsaysplitting_length_split: usize,
    /// Cut once a piece is this wide
    #[option(value = "WIDTH", default = 60)]
    longsaysplitting_length_target: usize,
}

/// A dialogue box could not show much more.
const WIDEST_PIECE: usize = 1000;

/// Letters and accents whose East Asian Width is A. `unicode-width` counts only the other ambiguous characters as 2.
const AMBIGUOUS_LETTERS: &str = "¨ª¯´¸ºÆÐØÞßàáæèéêìíðòóøùúüþāđēěĦħīıĲĳĸĿŀŁłńňŉŊŋōŒœŦŧūǎǐǒǔǖǘǚǜɑɡˇˉˊˋˍЁё";

pub(super) fn run(ir: &mut Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let Options { longsaysplitting_length_split: limit, longsaysplitting_length_target: target } = step.options();
    for say in ir
        .root()
        .walk_as::<Say>(ir)
        .filter(|say| say.voice.get(ir).is_none() && !say.closing.get(ir))
        .collect::<Vec<_>>()
    {
        if SharedText::of(say.text, ir).characters().map(width).sum::<usize>() <= limit {
            continue;
        }
        let text = say.text.get(ir);
        let speaker = say.speaker.get(ir);
        let portrait = say.portrait.get(ir);
        let mut cutter = Cutter::new(&text);
        let fills = say.fills.get(ir);
        let mut pieces = pieces(&text, target);
        if !fills.is_empty() {
            keep_braces_whole(&mut pieces, &text.plain());
        }
        for piece in pieces {
            let mut builder = Builder::before(ir, *say);
            Say::builder(&mut builder, cutter.cut(piece))
                .maybe_speaker(speaker)
                .maybe_portrait(portrait)
                .fills(fills.clone())
                .build();
        }
        say.erase(ir);
    }
    Ok(())
}

/// Joins the pieces that were cut inside a variable's name.
fn keep_braces_whole(pieces: &mut Vec<Range<usize>>, plain: &str) {
    pieces.dedup_by(|next, piece| {
        let is_open = plain[piece.clone()].rmatches(['{', '}']).next() == Some("{");
        let is_inside = is_open && plain[next.clone()].matches(['{', '}']).next() == Some("}");
        if is_inside {
            piece.end = next.end;
        }
        is_inside
    });
}

fn width(c: char) -> usize {
    let is_letter = || matches!(c, 'Α'..='Ω' | 'α'..='ρ' | 'σ'..='ω' | 'А'..='я') || AMBIGUOUS_LETTERS.contains(c);
    if matches!(c, '\u{4e00}'..='\u{9fff}') || !c.is_ascii() && (c.width_cjk() == Some(2) || is_letter()) {
        2
    } else {
        1
    }
}

fn closer(c: char) -> Option<char> {
    let pairs = [
        ('"', '"'),
        ('“', '”'),
        ('(', ')'),
        ('（', '）'),
        ('[', ']'),
        ('【', '】'),
        ('「', '」'),
        ('『', '』'),
        ('《', '》'),
    ];
    pairs.into_iter().find(|&(opener, _)| opener == c).map(|(_, closer)| closer)
}

/// The byte ranges of the pieces.
fn pieces(text: &Text, target: usize) -> Vec<Range<usize>> {
    let plain = text.plain();
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut count = 0;
    let mut run_start = 0;
    let mut closers = Vec::new();
    let mut mark = None::<usize>;
    for span in text.spans() {
        for (at, c) in span.text.char_indices().map(|(offset, c)| (run_start + offset, c)) {
            let end = at + c.len_utf8();
            count += width(c);
            if closers.last() == Some(&c) {
                closers.pop();
            } else if let Some(closer) = closer(c) {
                closers.push(closer);
            } else if !closers.is_empty() {
            } else if ends_sentence(&plain[..at], c, &plain[end..]) {
                mark = Some(end);
            } else if let Some(cut) = mark.filter(|&cut| count >= target && (cut > run_start || cut == at)) {
                let rest = plain[cut..].trim_start_matches(is_space);
                mark = None;
                if !rest.is_empty() {
                    pieces.push(start..cut);
                    start = plain.len() - rest.len();
                    count = width(c);
                }
            }
        }
        run_start += span.text.len();
    }
    pieces.push(start..plain.len());
    pieces.into_iter().flat_map(|piece| fitting_the_box(&plain, piece)).collect()
}

/// Cuts what is still too wide, as a long quotation can be: at the end of a sentence, or else between words.
fn fitting_the_box(plain: &str, whole: Range<usize>) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = whole.start;
    loop {
        let text = &plain[start..whole.end];
        let mut count = 0;
        let mut sentence = None;
        let mut word = None;
        let mut overflow = None;
        for (at, c) in text.char_indices() {
            count += width(c);
            if count > WIDEST_PIECE {
                overflow = Some(at);
                break;
            }
            let end = at + c.len_utf8();
            if ends_sentence(&text[..at], c, &text[end..]) {
                sentence = Some(end);
            } else if is_space(c) || is_unspaced(c) {
                word = Some(end);
            }
        }
        let Some(overflow) = overflow else {
            pieces.extend(Some(start..whole.end).filter(|piece| !piece.is_empty()));
            return pieces;
        };
        let cut = sentence.or(word).unwrap_or(overflow);
        pieces.push(start..start + cut);
        start = whole.end - text[cut..].trim_start_matches(is_space).len();
    }
}
