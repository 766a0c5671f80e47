//! Drives the pest grammar, and hands its tokens out one at a time.

use std::ops::Range;

use pest::Parser as _;
use pest::error::{ErrorVariant, InputLocation};

pub(super) use self::grammar::{Grammar, Rule};
use crate::limits;

#[allow(unreachable_pub, reason = "pest makes its enum public")]
mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "syntax/grammar.pest"]
    pub(in crate::syntax) struct Grammar;
}

/// A stretch of the file. [`Rule::statement`] marks the end of a statement and [`Rule::batch`] of the file.
/// [`Rule::broken_line`] stands for text whose fault is in [`Lexer::fault`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) rule: Rule,
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Token {
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An offset and a message.
pub(super) type Fault = (usize, String);

pub(super) struct Lexer<'t> {
    pub(super) text: &'t str,
    tokens: Vec<Token>,
    /// The index of the next token. Within a statement it may be saved and restored.
    pub(super) position: usize,
    /// Where the text that has no tokens yet begins.
    unread: usize,
    /// Why the grammar refused the current line.
    pub(super) fault: Option<Fault>,
}

/// What [`Lexer::leave`] needs to go back to the outer tokens.
pub(super) struct Outer {
    position: usize,
    token_count: usize,
}

impl<'t> Lexer<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self { text, tokens: Vec::new(), position: 0, unread: 0, fault: None }
    }

    /// The first token of the next statement. Call this after the end of one, before anything else.
    #[inline]
    pub(super) fn begin_statement(&mut self) -> Token {
        if self.position == self.tokens.len() {
            self.read_batch();
        }
        self.peek()
    }

    #[inline]
    pub(super) fn peek(&self) -> Token {
        self.tokens[self.position]
    }

    /// The token after the next, within the statement.
    #[inline]
    pub(super) fn peek_second(&self) -> Token {
        if self.at_end() { self.peek() } else { self.tokens[self.position + 1] }
    }

    #[inline]
    pub(super) fn at_end(&self) -> bool {
        matches!(self.peek().rule, Rule::statement | Rule::batch)
    }

    /// Takes the next token. The end of a statement stays, until [`Lexer::end_statement`].
    #[inline]
    pub(super) fn advance(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(!self.at_end());
        token
    }

    #[inline]
    pub(super) fn take(&mut self, rule: Rule) -> Option<Token> {
        (self.peek().rule == rule).then(|| self.advance())
    }

    #[inline]
    pub(super) fn end_statement(&mut self) {
        self.position += usize::from(self.peek().rule == Rule::statement);
    }

    /// Where the last token that was taken ends.
    pub(super) fn last_end(&self) -> usize {
        self.tokens[self.position - 1].end as usize
    }

    #[inline]
    pub(super) fn slice(&self, token: Token) -> &'t str {
        &self.text[token.range()]
    }

    /// Gives up on the rest of the file.
    pub(super) fn stop(&mut self) {
        self.unread = self.text.len();
        self.tokens.truncate(self.position);
        self.push(Rule::batch, self.unread..self.unread);
    }

    fn push(&mut self, rule: Rule, range: Range<usize>) {
        self.tokens.push(Token { rule, start: range.start as u32, end: range.end as u32 });
    }

    /// Appends the tokens that `rule` finds in `range`, and returns where the last ends.
    fn run(&mut self, rule: Rule, range: Range<usize>) -> Result<usize, Fault> {
        let text = &self.text[range.clone()];
        let pairs = Grammar::parse(rule, text).map_err(|error| {
            let (offset, message) = explain(text, &error);
            (range.start + offset, message)
        })?;
        let (mut start, mut end) = (range.start, range.start);
        for token in pairs.tokens() {
            match token {
                pest::Token::Start { pos, .. } => start = range.start + pos.pos(),
                pest::Token::End { rule, pos } => {
                    let last_end = std::mem::replace(&mut end, range.start + pos.pos());
                    match rule {
                        Rule::statement => self.push(rule, last_end..last_end),
                        Rule::rest_of_line | Rule::tokens => {}
                        Rule::token | Rule::leaf => self.push(kind_of(&self.text.as_bytes()[start..end]), start..end),
                        _ => self.push(rule, start..end),
                    }
                }
            }
        }
        Ok(end)
    }

    fn read_batch(&mut self) {
        self.tokens.clear();
        self.position = 0;
        match self.run(Rule::batch, self.unread..self.text.len()) {
            Ok(_) if self.tokens.is_empty() => self.stop(),
            Ok(end) => self.unread = end,
            Err(fault) => self.skip_broken_line(fault),
        }
    }

    /// Keeps the line's results and its opening or closing of a region, so that one fault gives one error.
    fn skip_broken_line(&mut self, fault: Fault) {
        let start = self.unread;
        self.unread = self.run(Rule::broken_line, start..self.text.len()).unwrap_or(self.text.len());
        self.push(Rule::broken_line, fault.0..fault.0);
        self.fault = Some(fault);
        if self.text[start..self.unread].trim_end().ends_with('{') {
            self.push(Rule::region_start, self.unread..self.unread);
        }
        self.push(Rule::statement, self.unread..self.unread);
    }

    /// Switches to the tokens of `range`, which was passed over whole. They end like a statement.
    pub(super) fn enter(&mut self, range: Range<usize>) -> Result<Outer, Fault> {
        let outer = Outer { position: self.position, token_count: self.tokens.len() };
        self.run(Rule::tokens, range.clone())?;
        if let Some(&Token { rule: Rule::stray, start, .. }) = self.tokens[outer.token_count..].last() {
            self.tokens.truncate(outer.token_count);
            let (offset, message) = explain_text(&self.text[start as usize..range.end], 0, None);
            return Err((start as usize + offset, message));
        }
        self.push(Rule::statement, range.end..range.end);
        self.position = outer.token_count;
        Ok(outer)
    }

    pub(super) fn leave(&mut self, outer: Outer) {
        self.tokens.truncate(outer.token_count);
        self.position = outer.position;
    }
}

/// Which alternative of the grammar's `token` this is.
#[inline]
pub(super) fn kind_of(token: &[u8]) -> Rule {
    match token {
        [b'%', ..] => Rule::value,
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => Rule::word,
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => Rule::number,
        [b'"', ..] => Rule::string,
        [b'@', ..] => Rule::symbol,
        [b'^', ..] => Rule::block,
        [b'<', ..] => Rule::angle,
        [b'#', ..] => Rule::hash,
        [b'!', ..] => Rule::bang,
        b"(" => Rule::open_paren,
        b")" => Rule::close_paren,
        b"[" => Rule::open_square,
        b"]" => Rule::close_square,
        b"{" => Rule::open_curly,
        b"}" => Rule::close_curly,
        _ => Rule::punctuation,
    }
}

fn explain(text: &str, error: &pest::error::Error<Rule>) -> Fault {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
        return (offset, limits::too_deep("brackets"));
    };
    let hints = [
        (Rule::signature, "a signature such as `(i32) -> i32`"),
        (Rule::dictionary, "`:` and a signature such as `(i32) -> i32`"),
        (Rule::mixed_operands, "operands in parentheses"),
        (Rule::statement, "an op, a block label or `}`"),
        (Rule::quoted_name, "an op's name"),
        (Rule::arguments, "`:` after a block's label"),
    ];
    explain_text(text, offset, hints.iter().find(|(rule, _)| positives.contains(rule)).map(|&(_, hint)| hint))
}

/// Words the grammar's refusal of `text`. Brackets and quotes are the usual cause, and pest cannot name them.
fn explain_text(text: &str, offset: usize, expected: Option<&str>) -> Fault {
    bracket_fault(text, offset).unwrap_or_else(|| {
        let found = match text[offset..].chars().next() {
            Some(found @ ('"' | '\'' | '\\')) => format!("`{found}`"),
            Some('\n' | '\r') => "the end of the line".to_owned(),
            Some(found) => format!("`{}`", found.escape_debug()),
            None => "the end of the file".to_owned(),
        };
        (
            offset,
            expected.map_or_else(
                || format!("unexpected {found}"),
                |expected| format!("expected {expected}, but found {found}"),
            ),
        )
    })
}

/// The first bracket or quote of the statement that has no partner.
fn bracket_fault(text: &str, offset: usize) -> Option<Fault> {
    let mut open: Vec<(usize, u8)> = Vec::new();
    let mut bytes = text.bytes().enumerate().peekable();
    while let Some((at, byte)) = bytes.next() {
        let innermost = open.last().map(|&(_, opener)| opener);
        match byte {
            b'"' => loop {
                match bytes.next() {
                    Some((_, b'"')) => break,
                    Some((_, b'\\')) => drop(bytes.next_if(|&(_, next)| next != b'\n')),
                    None | Some((_, b'\n')) => return Some((at, "this string is never closed".into())),
                    Some(_) => {}
                }
            },
            b'/' if text[at..].starts_with("//") => while bytes.next_if(|&(_, next)| next != b'\n').is_some() {},
            b'{' if at >= offset
                && open.len() <= 1
                && text[at + 1..].trim_start_matches([' ', '\t', '\r']).starts_with('\n') =>
            {
                return None;
            }
            b'(' | b'[' | b'{' | b'<' if open.len() > limits::NESTING => {
                return Some((at, limits::too_deep("brackets")));
            }
            b'(' | b'[' | b'{' | b'<' => open.push((at, byte)),
            b'>' if innermost == Some(b'<') && !text[..at].ends_with('-') => drop(open.pop()),
            b')' | b']' | b'}' => match (innermost, byte) {
                (Some(b'('), b')') | (Some(b'['), b']') | (Some(b'{'), b'}') => drop(open.pop()),
                (Some(_), _) => break,
                (None, _) if at == offset && at > 0 => {
                    return Some((at, format!("this `{}` closes no bracket", byte as char)));
                }
                (None, _) => {}
            },
            b'\n' if open.is_empty() && at >= offset => break,
            _ => {}
        }
    }
    open.first().map(|&(at, opener)| (at, format!("this `{}` is never closed", opener as char)))
}
