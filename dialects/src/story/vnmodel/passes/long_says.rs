//! `--vn-longsaysplitting`.

use std::ops::Range;

use irloom::prelude::*;
use unicode_width::UnicodeWidthChar;

use crate::story::common::text::{Cutter, SharedText, is_space};
use crate::story::vnmodel::Say;

pub(super) const SPLIT_OPTION: &str = "longsaysplitting-length-split";
pub(super) const TARGET_OPTION: &str = "longsaysplitting-length-target";

const ABBREVIATIONS: &str = "Mr Mrs Ms Dr Prof St Sr Jr Mt Lt Capt Sgt Gen Col Rev vs etc e.g i.e a.m p.m";

/// Letters and accents whose East Asian Width is A. `unicode-width` counts only the other ambiguous characters as 2.
const AMBIGUOUS_LETTERS: &str = "¨ª¯´¸ºÆÐØÞßàáæèéêìíðòóøùúüþāđēěĦħīıĲĳĸĿŀŁłńňŉŊŋōŒœŦŧūǎǐǒǔǖǘǚǜɑɡˇˉˊˋˍЁё";

pub(super) fn run(ir: &mut Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let (limit, target) = (step.option(SPLIT_OPTION).unwrap_or(180), step.option(TARGET_OPTION).unwrap_or(60));
    for say in ir.root().walk_as::<Say>(ir).filter(|say| say.voice.get(ir).is_none()).collect::<Vec<_>>() {
        if SharedText::of(say.text, ir).characters().map(width).sum::<usize>() <= limit {
            continue;
        }
        let text = say.text.get(ir);
        let (speaker, portrait) = (say.speaker.get(ir), say.portrait.get(ir));
        let mut cutter = Cutter::new(&text);
        for piece in pieces(&text, target) {
            let mut builder = Builder::before(ir, *say);
            Say::builder(&mut builder, cutter.cut(piece)).maybe_speaker(speaker).maybe_portrait(portrait).build();
        }
        say.erase(ir);
    }
    Ok(())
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
    let pairs = [('"', '"'), ('“', '”'), ('(', ')'), ('（', '）'), ('[', ']'), ('【', '】')];
    pairs.into_iter().find(|&(opener, _)| opener == c).map(|(_, closer)| closer)
}

fn ends_sentence(before: &str, stop: char, after: &str) -> bool {
    match stop {
        '。' | '？' | '！' | '；' | '…' => true,
        '?' | '!' | ';' => after.starts_with(is_space),
        '.' if after.starts_with(is_space) => {
            let word = before.rsplit(|c: char| !c.is_ascii_alphabetic() && c != '.').next().unwrap_or_default();
            let is_initial = word.len() == 1 && word != "I" && word.starts_with(|c: char| c.is_ascii_uppercase());
            !is_initial && !ABBREVIATIONS.split(' ').any(|known| known == word)
        }
        _ => false,
    }
}

/// The byte ranges of the pieces.
fn pieces(text: &Text, target: usize) -> Vec<Range<usize>> {
    let plain = text.plain();
    let (mut pieces, mut start, mut count, mut run_start) = (Vec::new(), 0, 0, 0);
    let (mut closers, mut mark) = (Vec::new(), None::<usize>);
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
                    (start, count) = (plain.len() - rest.len(), width(c));
                }
            }
        }
        run_start += span.text.len();
    }
    pieces.push(start..plain.len());
    pieces
}
