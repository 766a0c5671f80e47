//! Facts about written English and Chinese: where a sentence ends, and what is only an abbreviation.

use super::text::is_space;

pub(crate) const COLONS: [char; 2] = [':', '：'];
pub(crate) const COMMAS: [char; 2] = [',', '，'];
pub(crate) const STOPS: [char; 7] = ['.', '?', '!', '…', '。', '？', '！'];
pub(crate) const OPENING_BRACKETS: [char; 2] = ['[', '【'];
pub(crate) const CLOSING_BRACKETS: [char; 2] = [']', '】'];
pub(crate) const OPENING_PARENTHESES: [char; 2] = ['(', '（'];
pub(crate) const CLOSING_PARENTHESES: [char; 2] = [')', '）'];
/// What may stand after the stop of a sentence.
pub(crate) const CLOSERS: [char; 10] = ['"', '\'', '”', '’', '」', '』', ')', '）', ']', '】'];

/// Those with a vowel. A word without one needs no list.
const ABBREVIATIONS: &str = "prof capt gen col rev etc jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues \
    thu thur thurs fri ave inc co corp bros dept approx est fig vol adm maj gov sen rep hon pres supt insp det esq mme \
    mlle messrs univ assn ed ibid al oz";

/// Whether a word of a list that has spaces between its words is this one, in any letter case.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

pub(crate) fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether it belongs to a script that puts no spaces between words.
pub(crate) fn is_unspaced(c: char) -> bool {
    is_han(c) || matches!(c, '\u{3000}'..='\u{30ff}' | '\u{ff00}'..='\u{ffef}')
}

/// Whether a full stop after this text would only shorten its last word.
pub(crate) fn ends_in_abbreviation(before: &str) -> bool {
    let word = before.rsplit(|c: char| !c.is_ascii_alphabetic() && c != '.').next().unwrap_or_default();
    let follows_apostrophe = before[..before.len() - word.len()].ends_with(['\'', '’']);
    if word.is_empty() || word.ends_with('.') || follows_apostrophe {
        return false;
    }
    let is_initial = word.len() == 1 && word != "I";
    let has_vowel = word.contains(|c: char| "aeiouy".contains(c.to_ascii_lowercase()));
    let is_dotted = word.contains('.') && word.split('.').all(|part| part.len() <= 2);
    is_initial || !has_vowel || is_dotted || is_among(word, ABBREVIATIONS)
}

/// Whether the text ends in a stop, perhaps inside quotes or brackets.
pub(crate) fn ends_in_stop(text: &str) -> bool {
    text.trim_end_matches(is_space).trim_end_matches(CLOSERS).ends_with(STOPS)
}

/// Whether this mark, between these texts, ends a sentence or a clause that can stand alone.
pub(crate) fn ends_sentence(before: &str, mark: char, after: &str) -> bool {
    match mark {
        '。' | '？' | '！' | '；' | '…' => true,
        '?' | '!' | ';' => after.starts_with(is_space),
        '.' if after.starts_with(is_space) => {
            let goes_on = after.trim_start_matches(is_space).starts_with(|c: char| c.is_lowercase() || c.is_numeric());
            let is_list_number = before.len() < 10 && before.bytes().all(|byte| byte.is_ascii_digit());
            !goes_on && !is_list_number && !ends_in_abbreviation(before)
        }
        _ => false,
    }
}
