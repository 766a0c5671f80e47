//! Groups in square brackets: which are commands or notes, and which are words of the story.

use std::ops::Range;

use super::names::{Likeness, likeness};
use crate::story::common::prose::*;
use crate::story::common::text::{is_space, range_in, trim};
use crate::story::input::command_syntax::{first_group, split_command, without_ends};
use crate::story::vnast::likeness::near_miss;
use crate::story::vnast::vocabulary::{self, Arity, COMMANDS, Signature, Verb};

/// Writers mean a comment by these. They are no commands, but must not reach the player unnoticed.
const NOTE_WORDS: &str = "note todo fixme 备注 備註 批注 批註 待办 待辦";

/// For each group that is left open, or has a quote that is, the rest of the line is searched. Past this many in one
/// line they are text, which keeps the time linear.
const MOST_ATTEMPTS: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Group {
    Command(&'static Signature<Verb>),
    /// `[# …]`.
    Note,
    /// With the command that is meant.
    Misspelt(&'static str),
    /// It has the form of a command, so alone in a paragraph it is taken for one.
    Unknown,
    Prose,
}

impl Group {
    pub(super) fn verb(self) -> Option<Verb> {
        if let Self::Command(signature) = self { Some(signature.kind) } else { None }
    }

    pub(super) fn is_comment(self) -> bool {
        matches!(self, Self::Note) || self.verb() == Some(Verb::Comment)
    }
}

/// Whether a command's name is also a word that a sentence may start with, such as `Return`.
fn is_ordinary_word(name: &str) -> bool {
    vocabulary::names(COMMANDS)
        .any(|known| known.eq_ignore_ascii_case(name) && known.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()))
}

fn needs_value(name: &str) -> bool {
    vocabulary::find(COMMANDS, name)
        .is_some_and(|command| command.parameters.iter().any(|&(_, arity)| arity != Arity::Optional))
}

/// What stands before the first colon, if that is short enough for a name.
pub(super) fn head(source: &str) -> Option<&str> {
    without_ends(source).split_once(COLONS).map(|(head, _)| trim(head)).filter(|head| head.len() < 60)
}

pub(super) fn classify(source: &str) -> Group {
    let inside = trim(without_ends(source));
    if inside.starts_with(['#', '＃']) {
        return Group::Note;
    }
    let (name, rest) = split_command(source);
    let has_colon = inside[..inside.len() - rest.len()].trim_end_matches(is_space).ends_with(COLONS);
    let has_keys = rest.contains(['=', '＝']);
    let has_formula = has_keys || rest.contains(['<', '>', '＜', '＞', '≤', '≥', '≠']);
    // `[Switch Scene: pier]`, `[End If]`
    let spaced = head(source).or(is_among(rest, "if").then_some(inside));
    if let Some(joined) = spaced.filter(|_| !has_colon).map(|head| head.replace(is_space, ""))
        && let Some(meant) = vocabulary::names(COMMANDS).find(|known| known.eq_ignore_ascii_case(&joined))
    {
        return Group::Misspelt(meant);
    }
    let is_title = !ends_in_stop(rest)
        && (!rest.contains(is_space) || !rest.split(is_space).any(|word| word.starts_with(char::is_lowercase)));
    let has_values = has_keys || rest.starts_with(['"', '“', '\'', '‘']) || is_title;
    if let Some(command) = vocabulary::find(COMMANDS, name) {
        let is_question = command.kind == Verb::Select && rest.ends_with(['?', '？']);
        let takes_rest = command.kind == Verb::Comment || !command.parameters.is_empty() && has_values || is_question;
        let is_command = if command.kind.is_common_word() {
            has_colon || has_formula || command.kind == Verb::Pause && rest.starts_with(char::is_numeric)
        } else {
            has_colon || rest.is_empty() || !is_ordinary_word(name) || takes_rest
        };
        return if is_command { Group::Command(command) } else { Group::Prose };
    }
    if name.starts_with("如果") && inside.contains(['=', '＝', '<', '>', '＜', '＞']) {
        return Group::Misspelt("如果");
    }
    // `[Witch]` is no slip for a command that is not even supported, nor `[Elsa]` for `Else`.
    let supported = COMMANDS.iter().filter(|command| command.kind.is_supported() && !command.kind.is_common_word());
    let supported = supported.filter(|command| command.kind != Verb::Else || is_among(name, "esle eles els"));
    match near_miss(name, supported.flat_map(|command| command.name.spellings())) {
        Some(meant) if has_colon || has_keys => Group::Misspelt(meant),
        // A name or a word may well be near a short command: `[Sam]`, `【注视】`.
        Some(meant) if meant.chars().count() >= 4 && !is_ordinary_word(meant) && has_values => Group::Misspelt(meant),
        Some(meant) if is_ordinary_word(meant) && rest.is_empty() && !needs_value(meant) => Group::Misspelt(meant),
        _ if has_colon && is_among(name, NOTE_WORDS) => {
            Group::Misspelt(if name.is_ascii() { "Comment" } else { "注" })
        }
        _ if ends_in_stop(rest) || likeness(name) == Likeness::Phrase && !has_keys => Group::Prose,
        _ if has_colon || has_keys && !name.is_empty() => Group::Unknown,
        _ => Group::Prose,
    }
}

/// Whether a lone word in brackets is built like the name of a command: `[EndGame]`, but not `[Silence]`.
pub(super) fn is_like_command(word: &str) -> bool {
    let has_hump = word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let is_chinese = word.chars().filter(|&c| is_han(c)).count() >= 4
        || word.starts_with(is_han) && word.ends_with(|c: char| c.is_ascii_digit());
    word.chars().all(|c| c.is_alphanumeric() || c == '_')
        && (has_hump || word.contains('_') || is_chinese && likeness(word) == Likeness::Name)
}

/// A group of a line, and what it is.
pub(super) struct Found {
    pub(super) range: Range<usize>,
    pub(super) group: Group,
    pub(super) is_closed: bool,
}

/// The outermost groups of a line. One that is never closed counts only if it starts like a command.
fn groups(line: &str) -> Vec<Found> {
    let mut open = Vec::new();
    let mut closers = std::collections::HashMap::new();
    for (at, c) in line.char_indices() {
        if OPENING_BRACKETS.contains(&c) {
            open.push(at);
        } else if CLOSING_BRACKETS.contains(&c) {
            closers.extend(open.pop().map(|start| (start, at + c.len_utf8())));
        }
    }
    let mut found = Vec::new();
    let mut done = 0;
    let mut attempts = 0;
    for (start, _) in line.match_indices(OPENING_BRACKETS) {
        if start < done {
            continue;
        }
        let plain_end = closers.get(&start).copied();
        let has_open_quote = |end: usize| line[start..end].matches(['"', '“', '”']).count() % 2 == 1;
        let mut end = plain_end;
        if plain_end.is_none_or(has_open_quote) {
            if attempts == MOST_ATTEMPTS {
                continue;
            }
            attempts += 1;
            // A bracket inside quotes closes nothing.
            end = first_group(&line[start..]).map(|group| start + group.len()).or(plain_end);
        }
        let group = match end {
            Some(end) => classify(&line[start..end]),
            None => classify(&format!("{}]", &line[start..])),
        };
        let is_marked = group.is_comment() || matches!(group, Group::Command(_)) && line[start..].contains(COLONS);
        if end.is_some() || is_marked {
            done = end.unwrap_or(line.len());
            found.push(Found { range: start..done, group, is_closed: end.is_some() });
        }
    }
    found
}

/// A line taken apart.
#[derive(Default)]
pub(super) struct Layout {
    pub(super) before: Vec<Found>,
    /// The pieces of its text.
    pub(super) text: Vec<Range<usize>>,
    /// The comments inside the text, and what follows it.
    pub(super) after: Vec<Found>,
}

/// Finds the commands at the start and the end of a line, and the comments anywhere in it.
pub(super) fn layout(line: &str) -> Layout {
    let mut found = std::collections::VecDeque::from(groups(line));
    let is_gap = |range: Range<usize>| trim(&line[range]).is_empty();
    let edges = std::iter::once(0)
        .chain(found.iter().flat_map(|group| [group.range.start, group.range.end]))
        .chain([line.len()]);
    let is_only_groups = edges.collect::<Vec<_>>().chunks(2).all(|gap| is_gap(gap[0]..gap[1]));
    // `Press [Return]` names a key.
    let is_word = |group: &Found| is_ordinary_word(trim(without_ends(&line[group.range.clone()])));
    let runs = |group: &Found, is_in_sentence: bool| match group.group {
        Group::Prose => is_only_groups && trim(without_ends(&line[group.range.clone()])).is_empty(),
        Group::Unknown => is_only_groups,
        _ => !(is_in_sentence && is_word(group)),
    };
    let mut layout = Layout::default();
    let mut start = 0;
    let mut end = line.len();
    let goes_on = |at: usize| line[at..].trim_start_matches(is_space).starts_with(char::is_lowercase);
    while let Some(group) =
        found.pop_front_if(|group| is_gap(start..group.range.start) && runs(group, goes_on(group.range.end)))
    {
        start = group.range.end;
        layout.before.push(group);
    }
    let is_open = |at: usize| line[..at].trim_end_matches(is_space).ends_with(|c: char| c.is_ascii_alphabetic());
    let mut trailing = Vec::new();
    while let Some(group) =
        found.pop_back_if(|group| is_gap(group.range.end..end) && runs(group, is_open(group.range.start)))
    {
        end = group.range.start;
        trailing.push(group);
    }
    for group in found
        .into_iter()
        .filter(|group| group.group.is_comment() || matches!(group.group, Group::Misspelt("Comment" | "注")))
    {
        if !is_word(&group) {
            let text = &line[start..group.range.start];
            // The space before a comment goes with it, unless the next word needs it.
            let needs_space = line[group.range.end..].starts_with(char::is_alphanumeric);
            layout.text.push(range_in(line, if needs_space { text } else { text.trim_end_matches(is_space) }));
            start = group.range.end;
            layout.after.push(group);
        }
    }
    layout.text.push(start..end.max(start));
    layout.after.extend(trailing.into_iter().rev());
    layout
}
