//! What a speaker says of a text with quotes in it, and what is left to the narrator.

use crate::story::common::prose::*;
use crate::story::common::text::{is_space, range_in, trim};

const SPEECH_VERBS: &str = "said says asked asks replied replies answered answers whispered whispers shouted shouts \
    cried cries called calls added adds continued continues muttered mutters murmured murmurs yelled yells snapped \
    snaps exclaimed exclaims repeated repeats began begins insisted explained demanded hissed stammered mumbled \
    screamed say ask reply";
const PRONOUNS: &str = "he she they i we it you";
const CHINESE_SPEECH_VERBS: [char; 10] = ['说', '說', '道', '问', '問', '喊', '叫', '答', '嚷', '吼'];
const DASHES: [char; 3] = ['—', '–', '-'];

/// A stretch of a line.
pub(super) enum Stretch<'l> {
    /// The pieces that the speaker says as one line.
    Said(Vec<&'l str>),
    Narrated(&'l str),
}

/// The inside of the quote that the text starts with, and what follows it.
pub(super) fn leading(text: &str) -> Option<(&str, &str)> {
    let opener = text.chars().next()?;
    let inside = &text[opener.len_utf8()..];
    let nested = |closer: char| {
        let mut depth = 0_usize;
        inside.char_indices().find(|&(_, c)| {
            let ends = c == closer && depth == 0;
            depth = (depth + usize::from(c == opener)).saturating_sub(usize::from(c == closer));
            ends
        })
    };
    let first_of = |closers: &[char]| inside.char_indices().find(|(_, c)| closers.contains(c));
    let (at, closer) = match opener {
        '"' | '”' => first_of(&['"', '“', '”']),
        // Some editors turn both quotes the same way.
        '“' => nested('”').or_else(|| first_of(&['"', '“', '”'])),
        '「' => nested('」'),
        '『' => nested('』'),
        // An apostrophe has a letter after it, or one before it and more words to come.
        '\'' | '‘' => {
            let mut marks = inside.char_indices().filter(|&(at, c)| {
                matches!(c, '\'' | '’') && !inside[at + c.len_utf8()..].starts_with(|c: char| c.is_ascii_alphanumeric())
            });
            let is_sure = |&(at, c): &(usize, char)| {
                !inside[..at].ends_with(char::is_alphanumeric) || at + c.len_utf8() == inside.len()
            };
            marks.clone().find(is_sure).or_else(|| marks.next())
        }
        _ => None,
    }?;
    Some((&inside[..at], &inside[at + closer.len_utf8()..]))
}

/// The inside, if the text is one quote and no more.
pub(super) fn whole(text: &str) -> Option<&str> {
    leading(text).filter(|(inside, rest)| rest.is_empty() && !trim(inside).is_empty()).map(|(inside, _)| inside)
}

fn ends_in_mark(text: &str) -> bool {
    trim(text).ends_with(|c| STOPS.contains(&c) || COMMAS.contains(&c) || DASHES.contains(&c) || "~～".contains(c))
}

/// Whether the text starts with words that are spoken, and not with a title or a term in quotes.
pub(super) fn is_speech(text: &str) -> bool {
    whole(text).is_some() || leading(text).is_some_and(|(inside, rest)| ends_in_mark(inside) && !is_predicate(rest))
}

/// Whether the words go on with a sentence of which the quote before them is the subject.
fn is_predicate(rest: &str) -> bool {
    let first_word = trim(rest).split(' ').next().unwrap_or_default();
    is_among(first_word, "is was means meant") || rest.starts_with('是')
}

/// The tag at the start, such as `she said.`, and the rest. Words that tell more than who spoke are no tag.
fn speech_tag(gap: &str) -> Option<(&str, &str)> {
    let text = gap.trim_start_matches(|c| is_space(c) || COMMAS.contains(&c));
    let is_end = |&(at, mark): &(usize, &str)| mark != "." || !ends_in_abbreviation(&text[..at]);
    let (end, mark) = text
        .match_indices(['.', ',', ':', '!', '?', '。', '，', '：', '！', '？'])
        .find(is_end)
        .unwrap_or((text.len(), ""));
    let clause = trim(&text[..end]);
    let rest = &text[end + mark.len()..];
    let is_tag = if clause.contains(is_han) {
        clause.chars().count() <= 7
            && clause.ends_with(CHINESE_SPEECH_VERBS)
            && !clause.contains(['了', '把', '着', '著', '知', '不', '没', '沒'])
    } else {
        let words: Vec<&str> = clause.split_whitespace().collect();
        let is_subject = |(position, word): (usize, &&str)| {
            is_among(word, PRONOUNS)
                || word.starts_with(char::is_uppercase)
                || *word == "the"
                || position > 0 && words[position - 1] == "the"
        };
        let others = words
            .iter()
            .enumerate()
            .filter(|&word| !is_subject(word))
            .map(|(_, word)| *word)
            .filter(|word| !word.ends_with("ly"));
        // After a comma the sentence goes on, and would make no sense without its start.
        let is_whole = mark != "," || trim(rest).is_empty();
        matches!(others.collect::<Vec<_>>()[..], [verb] if is_among(verb, SPEECH_VERBS))
            && (2..=5).contains(&words.len())
            && is_whole
    };
    is_tag.then(|| (&text[..end + mark.len()], rest))
}

/// Whether the words after a quote tell of someone, and so are the narrator's.
fn is_narration(rest: &str, speaker: &str) -> bool {
    let rest = trim(rest);
    is_among(rest.split(' ').next().unwrap_or_default(), "he she his her")
        || rest.starts_with(['他', '她'])
        || rest.starts_with(speaker)
}

/// What is said and what is narrated, unless the speaker says the text just as it stands.
pub(super) fn stretches<'l>(text: &'l str, speaker: &str) -> Option<Vec<Stretch<'l>>> {
    let (mut inside, mut rest) = leading(text).filter(|(inside, _)| !trim(inside).is_empty())?;
    let mut stretches = Vec::new();
    let mut said = Vec::new();
    loop {
        let is_first = stretches.is_empty() && said.is_empty();
        let opens = |&(at, mark): &(usize, &str)| mark != "'" || rest[..at].ends_with(' ');
        let next_start = rest.match_indices(['"', '“', '「', '『', '‘', '\'']).find(opens);
        let (gap, next) = rest.split_at(next_start.map_or(rest.len(), |(at, _)| at));
        let next_quote = leading(next).filter(|(inside, _)| !trim(inside).is_empty());
        let breaks_off = trim(inside).ends_with(COMMAS) || trim(inside).ends_with(DASHES);
        // After a finished sentence, `He answered,` belongs to the next quote, which may be another's.
        let leads_on =
            |tag: &str| tag.ends_with(COLONS) || tag.ends_with(COMMAS) && tag.starts_with(char::is_uppercase);
        let tag = speech_tag(gap).filter(|(tag, _)| breaks_off || !leads_on(tag));
        let untagged = tag.map_or(gap, |(_, untagged)| untagged);
        let is_bare = !untagged.contains(char::is_alphanumeric);
        let is_spoken =
            ends_in_mark(inside) && (is_bare || breaks_off || is_narration(rest, speaker)) && !is_predicate(rest);
        if is_first && tag.is_none() && !is_spoken && !(is_bare && next.is_empty()) {
            return None;
        }
        match tag.filter(|(tag, _)| tag.ends_with(STOPS) && inside.ends_with(COMMAS)) {
            // The comma led into the tag, so the tag's stop takes its place.
            Some((tag, _)) => said.extend([inside.trim_end_matches(COMMAS), &tag[tag.trim_end_matches(STOPS).len()..]]),
            None => said.push(inside),
        }
        let goes_on = next_quote.is_some() && (is_bare || breaks_off && is_interruption(untagged));
        if !goes_on {
            let narrated = trim(&text[range_in(text, untagged).start..]);
            let has_words = narrated.contains(char::is_alphanumeric);
            if tag.is_none() && !has_words {
                said.push(narrated);
            }
            stretches.push(Stretch::Said(said));
            stretches.extend(
                has_words
                    .then(|| Stretch::Narrated(narrated.trim_start_matches(|c| is_space(c) || COMMAS.contains(&c)))),
            );
            return Some(stretches);
        }
        if is_bare {
            said.extend(untagged.find(' ').map(|at| &untagged[at..=at]));
        } else {
            stretches.extend([Stretch::Said(std::mem::take(&mut said)), Stretch::Narrated(trim(untagged))]);
        }
        (inside, rest) = next_quote?;
    }
}

/// Whether the words break into a sentence that the next quote goes on with.
fn is_interruption(gap: &str) -> bool {
    !gap.contains(STOPS) && ends_in_mark(gap)
}
