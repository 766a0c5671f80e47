//! The tokens of rules.

use super::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The name of an op, function, constant, type or keyword, or `$name`.
    Word,
    /// `%name`.
    Value,
    Number,
    /// An attribute as `.ir` text writes it, if it begins with one of `"#[@`.
    Attribute,
    /// An operator or punctuation; or any other character.
    Mark,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
    pub(super) span: Span,
    /// How far it is indented, if it is the first of its line.
    pub(super) indent: Option<usize>,
}

const LONG_MARKS: [&str; 8] = ["=>", "->", "==", "!=", "&&", "||", "<<", ">>"];
/// These follow `u` or `s`.
const SIGNED_MARKS: [&str; 7] = ["<=", ">=", ">>", "<", ">", "/", "%"];

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

fn word_length(text: &str) -> usize {
    text.find(|c| !is_word_char(c)).unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let length = word_length(text);
    let has_signed_exponent = text[..length].ends_with(['e', 'E']) && text[length..].starts_with(['+', '-']);
    if has_signed_exponent && !text.starts_with("0x") { length + 1 + word_length(&text[length + 1..]) } else { length }
}

/// Up to the comma or bracket that ends it, or the end of the line.
fn attribute_length(text: &str) -> usize {
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    for (at, c) in text.char_indices() {
        match c {
            '\n' => return at,
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '<' | '[' | '(' => depth += 1,
            ',' | '>' | ']' | ')' if depth == 0 => return at,
            '>' | ']' | ')' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

fn kind_and_length(text: &str, follows_space: bool) -> (Kind, usize) {
    let Some(first) = text.chars().next() else { return (Kind::End, 0) };
    let rest = &text[first.len_utf8()..];
    let mark = |marks: &[&str], text: &str| marks.iter().find(|mark| text.starts_with(**mark)).map(|mark| mark.len());
    match first {
        'u' | 's' if follows_space && let Some(length) = mark(&SIGNED_MARKS, rest) => (Kind::Mark, 1 + length),
        '%' if word_length(rest) > 0 => (Kind::Value, 1 + word_length(rest)),
        '$' if word_length(rest) > 0 => (Kind::Word, 1 + word_length(rest)),
        '0'..='9' => (Kind::Number, number_length(text)),
        '"' | '#' | '[' | '@' => (Kind::Attribute, attribute_length(text)),
        _ if is_word_char(first) => (Kind::Word, word_length(text)),
        _ => (Kind::Mark, mark(&LONG_MARKS, text).unwrap_or(first.len_utf8())),
    }
}

/// The last is [`Kind::End`].
pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut end) = (Vec::new(), 0);
    loop {
        let mut rest = text[end..].trim_start();
        while rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, after)| after.trim_start());
        }
        let start = text.len() - rest.len();
        let gap = &text[end..start];
        let indent = gap.rsplit_once('\n').map(|(_, spaces)| spaces).or((end == 0).then_some(gap)).map(str::len);
        let (kind, length) = kind_and_length(rest, !gap.is_empty());
        let span = Span { start: start as u32, end: (start + length) as u32 };
        // An error at the end of the text points just after the last token.
        let span = if kind == Kind::End { Span { start: end as u32, end: end as u32 } } else { span };
        tokens.push(Token { kind, text: &rest[..length], span, indent });
        if kind == Kind::End {
            return tokens;
        }
        end = start + length;
    }
}
