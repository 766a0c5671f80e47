//! The front of a line: its speaker, and the states or directions in parentheses.

use super::quotes;
use crate::story::common::prose::*;
use crate::story::common::text::{clean_name, is_space, trim};

/// In bytes. No undeclared name is looked for further into a line.
const LONGEST_NAME: usize = 80;
/// For the spaces with which a writer lines up the colons.
const ROOM_AFTER_NAME: usize = 24;

/// A remark that starts with one of these is a thought, however short.
const SUBJECTS: &str =
    "i i'm i’m i'll i’ll i've i’ve he he's he’s she she's she’s it it's it’s we they you that's that’s why what";

/// What the story knows, for reading one line.
pub(super) trait Known {
    fn is_speaker(&self, name: &str) -> bool;
    fn is_state(&self, words: &str) -> bool;
    /// In bytes.
    fn longest_name(&self) -> usize;
}

pub(super) struct Head<'l> {
    pub(super) speaker: String,
    pub(super) states: Vec<String>,
    /// A sentence in parentheses before the colon, which is said.
    pub(super) aside: Option<&'l str>,
    /// Empty if the name stands alone.
    pub(super) content: &'l str,
}

fn skip_space(text: &str) -> &str {
    text.trim_start_matches(is_space)
}

/// The text after a colon at its start, unless that is one of a time, an address or a smiley.
fn after_colon<'l>(before: &str, text: &'l str) -> Option<&'l str> {
    let after = skip_space(text).strip_prefix(COLONS)?;
    let is_digit = |c: char| c.is_ascii_digit();
    let is_time = before.ends_with(is_digit) && text.starts_with(COLONS) && after.starts_with(is_digit);
    let is_smiley =
        text.starts_with(is_space) && after.starts_with([')', '(', '-', 'D', 'P']) && !after.contains(is_space);
    (!is_time && !is_smiley && !after.starts_with("//")).then(|| skip_space(after))
}

/// The group in parentheses at the start, with them, and what follows it.
fn parenthesis(text: &str) -> Option<(&str, &str)> {
    let (at, closer) = text.strip_prefix(OPENING_PARENTHESES).and(text.match_indices(CLOSING_PARENTHESES).next())?;
    Some(text.split_at(at + closer.len()))
}

/// The states or words of direction in a group in parentheses, unless it is a sentence.
fn directions(group: &str, known: &impl Known) -> Option<Vec<String>> {
    let inside = group.trim_start_matches(OPENING_PARENTHESES).trim_end_matches(CLOSING_PARENTHESES);
    let parts: Vec<String> = inside.split([',', '，', '、']).map(clean_name).collect();
    let mut words = 0;
    for part in parts.iter().filter(|part| !known.is_state(part)) {
        let is_abbreviation =
            part.strip_suffix('.').is_some_and(|short| short.contains('.') || is_among(short, "cont cont'd cont’d"));
        let has_mark = part.contains(|c| STOPS.contains(&c) || "\"“”：:;；—(（".contains(c)) && !is_abbreviation;
        let first_word = part.split(' ').next().unwrap_or_default();
        let is_thought = is_among(first_word, SUBJECTS)
            || part.starts_with(['我', '你', '他', '她', '这', '這'])
            || part.ends_with(['吗', '嗎', '呢', '吧', '啊', '了']);
        if part.is_empty() || has_mark || is_thought || !part.contains(char::is_alphabetic) {
            return None;
        }
        words += part.split(' ').count().max(part.chars().filter(|&c| is_han(c)).count().div_ceil(2));
    }
    (words <= 2).then_some(parts)
}

/// Takes the groups of states or directions from the start of a text.
pub(super) fn take_directions<'l>(mut text: &'l str, states: &mut Vec<String>, known: &impl Known) -> &'l str {
    while let Some((group, rest)) = parenthesis(skip_space(text))
        && let Some(more) = directions(group, known)
    {
        states.extend(more);
        text = rest;
    }
    text
}

/// A name in brackets or quotes at the start, and what follows it.
fn enclosed_name(line: &str) -> Option<(&str, &str)> {
    match line.strip_prefix(OPENING_BRACKETS) {
        Some(inside) => inside.split_once(CLOSING_BRACKETS),
        None => quotes::leading(line),
    }
}

/// The words that stand where a speaker would, before a colon and with something after it.
pub(super) fn before_colon(line: &str) -> Option<String> {
    let (name, mut rest) = enclosed_name(line).or_else(|| {
        let front = &line[..line.floor_char_boundary(LONGEST_NAME)];
        Some(line.split_at(front.find([':', '：', '(', '（'])?))
    })?;
    while let Some((_, after)) = parenthesis(skip_space(rest)) {
        rest = after;
    }
    after_colon(name, rest).filter(|content| !content.is_empty()).map(|_| clean_name(name))
}

/// The front of a line that names a speaker.
pub(super) fn read<'l>(line: &'l str, known: &impl Known) -> Option<Head<'l>> {
    if let Some((name, rest)) = enclosed_name(line).filter(|(name, _)| known.is_speaker(&clean_name(name))) {
        // `"Mara" was written on the door.`
        let is_mention = rest.starts_with(['\'', '’'])
            || !line.starts_with(OPENING_BRACKETS)
                && (trim(rest).is_empty()
                    || skip_space(rest).starts_with(|c: char| {
                        c.is_lowercase() || STOPS.contains(&c) || ",，—是的两兩二三".contains(c)
                    })
                    || ["这个", "這個", "这两", "這兩"].iter().any(|start| rest.starts_with(start)));
        return after_name(name, rest, !is_mention, known).filter(|head| !is_mention || !head.content.is_empty());
    }
    // A name may itself hold these marks, so the longest that is known counts.
    let front = &line[..line.floor_char_boundary(known.longest_name() + ROOM_AFTER_NAME)];
    let ends =
        front.rmatch_indices([':', '：', '(', '（', '"', '“', '”', '‘', '\'', '「', '『', '[', '【']).map(|(at, _)| at);
    let mut splits =
        (front.len() == line.len()).then_some(line.len()).into_iter().chain(ends).map(|at| line.split_at(at));
    splits.find_map(|(name, _)| {
        let (name, rest) = line.split_at(name.trim_end_matches(is_space).len());
        known.is_speaker(&clean_name(name)).then(|| after_name(name, rest, false, known))?
    })
}

/// `is_marked` says that the name needs neither a colon nor a quote after it.
fn after_name<'l>(name: &str, rest: &'l str, is_marked: bool, known: &impl Known) -> Option<Head<'l>> {
    let mut head = Head { speaker: clean_name(name), states: Vec::new(), aside: None, content: "" };
    let mut rest = take_directions(rest, &mut head.states, known);
    if let Some((aside, after)) = parenthesis(skip_space(rest))
        && after_colon("", after).is_some_and(|content| !content.is_empty())
    {
        head.aside = Some(aside);
        rest = after;
    }
    head.content = match after_colon(name, rest) {
        Some(content) => content,
        None if is_marked || trim(rest).is_empty() => skip_space(rest),
        None if quotes::is_speech(skip_space(rest)) && !rest.starts_with(['\'', '’']) => skip_space(rest),
        None => {
            let (inside, after) = skip_space(rest).strip_prefix(OPENING_BRACKETS)?.split_once(CLOSING_BRACKETS)?;
            head.content = trim(inside);
            return (after.is_empty() && !head.content.is_empty()).then_some(head);
        }
    };
    // With nothing after them, the parentheses are all that there is to say.
    let mut more = Vec::new();
    let after_directions = skip_space(take_directions(head.content, &mut more, known));
    if !after_directions.is_empty() {
        head.states.extend(more);
        head.content = after_directions;
    }
    Some(head)
}
