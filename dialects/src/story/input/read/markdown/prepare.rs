//! Small changes to the source, so that Markdown does not take a writer's words for its own marks. Lines keep their
//! numbers.

use std::borrow::Cow;

use crate::story::common::names::{DECLARE_COMMAND, ELSE_IF_COMMAND, IF_COMMAND, SET_COMMAND};
use crate::story::common::prose::{CLOSING_BRACKETS, COLONS, OPENING_BRACKETS, ends_in_stop};
use crate::story::input::read::arrange::is_rule;

/// A character that no text holds. Markdown takes it for a letter, and the reader drops it.
const LETTER: char = '\u{fdd0}';

/// The signs of a formula that Markdown would take for its own, each with the character that stands in for it.
const DISGUISES: [(char, char); 2] = [('*', '\u{fdd1}'), ('<', '\u{fdd2}')];

/// Text as it was before [`prepare`].
pub(super) fn restored(text: &str) -> Cow<'_, str> {
    if !text.contains([LETTER, DISGUISES[0].1, DISGUISES[1].1]) {
        return text.into();
    }
    let original = |c: char| DISGUISES.iter().find(|pair| pair.1 == c).map_or(c, |pair| pair.0);
    text.chars().filter(|&c| c != LETTER).map(original).collect()
}

/// Without this, `[Set: x = 2*3*4]` would have a 3 in italics.
fn with_disguised_formulas(line: &str) -> String {
    let mut out = String::with_capacity(line.len());
    for piece in line.split_inclusive(OPENING_BRACKETS) {
        let name = piece.trim_start().split([':', '：', ' ']).next().unwrap_or_default();
        let mut known =
            [DECLARE_COMMAND, SET_COMMAND, IF_COMMAND, ELSE_IF_COMMAND].iter().flat_map(|word| word.split(['/', ',']));
        let is_formula = !out.is_empty() && known.any(|known| known.eq_ignore_ascii_case(name));
        let (formula, rest) = piece.split_at(if is_formula { piece.find(CLOSING_BRACKETS).unwrap_or(0) } else { 0 });
        for c in formula.chars() {
            let disguise = DISGUISES.iter().find(|pair| pair.0 == c && !out.ends_with('\\'));
            out.push(disguise.map_or(c, |pair| pair.1));
        }
        out.push_str(rest);
    }
    out
}

/// The settings between two `---` at the top, such as the title, and the rest.
pub(super) fn split_front_matter(text: &str) -> (&str, &str) {
    let is_setting = |line: &str| {
        let has_key = line
            .split_once(':')
            .is_some_and(|(key, _)| key.chars().all(|c| c.is_ascii_lowercase() || "-_".contains(c)));
        has_key || line.is_empty() || line.starts_with([' ', '-', '#'])
    };
    match text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n")) {
        Some((settings, rest)) if settings.contains(':') && settings.lines().all(is_setting) => {
            text.split_at(text.len() - rest.len())
        }
        _ => ("", text),
    }
}

/// Whether what a link leads to is an address, and not the state in `[Mara](glad)`.
pub(super) fn is_address(target: &str) -> bool {
    let has_extension = target.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty()
            && extension.len() >= 2
            && extension.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    });
    let is_path = target.contains('/') && !ends_in_stop(target) && target.is_ascii();
    has_extension || is_path || target.contains("://") || target.starts_with('#') || target.starts_with("mailto:")
}

pub(super) fn prepare(text: &str) -> String {
    let mut prepared = String::with_capacity(text.len());
    let mut previous = "";
    let mut is_fenced = false;
    for line in text.lines() {
        let content = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t*+-.)>".contains(c));
        let (marks, content) = line.split_at(line.len() - content.len());
        let is_story = ends_in_stop(previous)
            || previous.contains(COLONS) && !has_title_form(previous)
            || previous.ends_with([']', '】']);
        is_fenced ^= content.starts_with("```") || content.starts_with("~~~");
        if is_story && !is_fenced && line.starts_with('-') && is_rule(line) && !line.contains(['*', '_', '=']) {
            // Under a line of the story, dashes part two scenes and make no heading.
            prepared.extend(line.chars().map(|c| if c == '-' { '*' } else { c }));
        } else {
            // At the start of a line, `[Ann]: hi` would define a link, and a tag would switch Markdown off.
            let is_tag = content.starts_with('<') && !content.starts_with("<!--");
            let mut line = marks.to_owned();
            if is_tag || is_speaker(content) {
                line.push(LETTER);
            }
            push_with_firm_emphasis(&mut prepared, &(line + &with_disguised_formulas(content)));
        }
        prepared.push('\n');
        previous = line.trim_end();
    }
    prepared
}

/// Whether a line with a colon is like `Chapter 1: The Pier`.
fn has_title_form(line: &str) -> bool {
    line.split(COLONS).next().is_some_and(|head| head.contains(|c: char| c.is_ascii_digit() || c == '第'))
}

fn is_speaker(content: &str) -> bool {
    let Some((label, rest)) = content.strip_prefix('[').and_then(|content| content.split_once("]:")) else {
        return false;
    };
    let target = rest.split_whitespace().next().unwrap_or_default();
    let is_address =
        target.starts_with('<') || is_address(target) && (target.contains('.') || target.starts_with(['/', '#']));
    !label.starts_with('^') && !is_address
}

/// Markdown refuses a `**` between punctuation and a letter, as in `**小雨：**我们`. A letter on both sides does.
fn push_with_firm_emphasis(out: &mut String, line: &str) {
    let mut rest = line;
    while let Some(start) = rest.find(['*', '~']) {
        let (before, from_marks) = rest.split_at(start);
        let after = from_marks.trim_start_matches(['*', '~']);
        let is_punctuation = |c: char| !c.is_alphanumeric() && !c.is_whitespace() && c != '\\';
        out.push_str(before);
        if before.ends_with(is_punctuation) && after.starts_with(char::is_alphanumeric) {
            out.push(LETTER);
        }
        out.push_str(&from_marks[..from_marks.len() - after.len()]);
        if before.ends_with(char::is_alphanumeric) && after.starts_with(is_punctuation) {
            out.push(LETTER);
        }
        rest = after;
    }
    out.push_str(rest);
}
