//! Cutting a line into its speaker, states and content.

use std::ops::Range;

use irloom::{Style, Text};

use crate::story::common::text::{Cutter, clean_name, is_space, trim};

#[derive(Default)]
pub(super) struct SayLine {
    pub(super) speaker: Option<String>,
    pub(super) states: Vec<String>,
    pub(super) text: Text,
    /// The whole line, if it has a speaker or states.
    pub(super) raw: Option<Text>,
    pub(super) is_quoted: bool,
    pub(super) is_tentative: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Quoted,
    Run,
    Colon,
    Open,
    Close,
    Comma,
    Stop,
}

struct Token {
    kind: Kind,
    range: Range<usize>,
    /// Without the quotes.
    inside: Range<usize>,
}

/// The parts of a line, unless it is blank. A line that fits no form is narration as written.
pub(super) fn split(line: &Text) -> Option<SayLine> {
    let plain = line.plain();
    let (start, end) = (plain.len() - plain.trim_start_matches(is_space).len(), plain.trim_end_matches(is_space).len());
    let source = plain.get(start..end).filter(|source| !source.is_empty())?;
    let line = line.slice(start..end);
    let tokens = tokenize(source).unwrap_or_default();
    let Some((name, states, content)) = first_form(&tokens) else {
        return Some(SayLine { text: line, ..SayLine::default() });
    };
    let is_quoted = content[0].kind == Kind::Quoted;
    let text =
        if is_quoted { quoted_parts(&line, source, content) } else { line.slice(content[0].range.start..source.len()) };
    let states: Vec<String> = states
        .iter()
        .filter(|token| token.kind == Kind::Run)
        .map(|token| clean_name(&source[token.range.clone()]))
        .collect();
    let speaker = name.map(|name| clean_name(&source[name.inside.clone()]));
    if text.is_empty() || speaker.as_ref().is_some_and(String::is_empty) {
        return Some(SayLine { text: line, ..SayLine::default() });
    }
    Some(SayLine {
        is_tentative: name.is_some_and(|name| name.kind == Kind::Quoted && !source.starts_with(['[', '【'])),
        raw: (speaker.is_some() || !states.is_empty()).then_some(line),
        speaker,
        states,
        text,
        is_quoted,
    })
}

/// The name, the tokens of the states, and those of the content.
fn first_form(tokens: &[Token]) -> Option<(Option<&Token>, &[Token], &[Token])> {
    let is = |tokens: &[Token], kinds: &[Kind]| tokens.first().is_some_and(|token| kinds.contains(&token.kind));
    let is_content = |tokens: &[Token]| is(tokens, &[Kind::Quoted, Kind::Run, Kind::Stop]);
    let name = tokens.first().filter(|_| is(tokens, &[Kind::Quoted, Kind::Run]));
    let after_name = &tokens[usize::from(name.is_some())..];
    if is(after_name, &[Kind::Colon]) {
        let (states, content) = take_states(&after_name[1..]);
        if is_content(content) {
            return Some((name, states, content));
        }
    }
    let (states, rest) = take_states(after_name);
    if is(rest, &[Kind::Colon]) && is_content(&rest[1..]) {
        return Some((name, states, &rest[1..]));
    }
    let is_one_quote = rest.len() == 1 && is(rest, &[Kind::Quoted]);
    if name.is_some() && is_one_quote || !is(tokens, &[Kind::Run]) && is_content(rest) {
        return Some((name, states, rest));
    }
    is_content(tokens).then_some((None, &[], tokens))
}

/// Splits off a leading `(a, b)`.
fn take_states(tokens: &[Token]) -> (&[Token], &[Token]) {
    let mut length = 0;
    while let [before, state, after, ..] = &tokens[length..] {
        if before.kind != (if length == 0 { Kind::Open } else { Kind::Comma }) || state.kind != Kind::Run {
            break;
        }
        length += 2;
        if after.kind == Kind::Close {
            return tokens.split_at(length + 1);
        }
    }
    (&[], tokens)
}

fn quoted_parts(line: &Text, source: &str, content: &[Token]) -> Text {
    let (mut text, mut needs_space, mut line) = (Text::new(), false, Cutter::new(line));
    for quote in content.iter().filter(|token| token.kind == Kind::Quoted) {
        text.push(if needs_space { " " } else { "" }, Style::PLAIN);
        text.append(&line.cut(quote.inside.clone()));
        needs_space = source[quote.range.end..].trim_start_matches(',').starts_with(is_space);
    }
    text
}

/// The tokens, unless a quote is never closed.
fn tokenize(source: &str) -> Option<Vec<Token>> {
    let (mut tokens, mut run_start, mut at) = (Vec::new(), 0, 0);
    let mut has_single_partner = true;
    let end_run = |tokens: &mut Vec<Token>, range: Range<usize>| {
        if !trim(&source[range.clone()]).is_empty() {
            let range = range.end - source[range.clone()].trim_start_matches(is_space).len()..range.end;
            tokens.push(Token { kind: Kind::Run, inside: range.clone(), range });
        }
    };
    while let Some(c) = source[at..].chars().next() {
        let (before, next) = (&source[..at], at + c.len_utf8());
        let after = &source[next..];
        let is_digit = |c: char| c.is_ascii_digit();
        let (kind, closer) = match c {
            '"' => (Some(Kind::Quoted), Some(after.find('"')?)),
            '“' | '”' => (Some(Kind::Quoted), Some(after.find(['“', '”'])?)),
            '[' | '【' => (Some(Kind::Quoted), Some(after.find([']', '】'])?)),
            '\'' if has_single_partner && !before.ends_with(|c: char| c.is_ascii_alphanumeric()) => {
                let ends_word = |&index: &usize| !after[index + 1..].starts_with(|c: char| c.is_ascii_alphanumeric());
                let partner = after.match_indices('\'').map(|(index, _)| index).find(ends_word);
                has_single_partner = partner.is_some();
                (partner.map(|_| Kind::Quoted), partner)
            }
            ':' | '：' if before.ends_with(is_digit) && after.starts_with(is_digit) || after.starts_with("//") => {
                (None, None)
            }
            ':' | '：' => (Some(Kind::Colon), None),
            '(' | '（' => (Some(Kind::Open), None),
            ')' | '）' => (Some(Kind::Close), None),
            ',' | '，' => (Some(Kind::Comma), None),
            '.' | '。' | '?' | '？' | '!' | '！' | '…' => (Some(Kind::Stop), None),
            _ => (None, None),
        };
        let inside = next..next + closer.unwrap_or(0);
        let end = closer.map_or(next, |_| source.ceil_char_boundary(inside.end + 1));
        if let Some(kind) = kind {
            end_run(&mut tokens, run_start..at);
            tokens.push(Token { kind, range: at..end, inside });
            run_start = end;
        }
        at = end;
    }
    end_run(&mut tokens, run_start..source.len());
    Some(tokens)
}
