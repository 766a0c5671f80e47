//! The tokens, as pest's rules.
//!
//! They are written with pest's combinators and not in a grammar file. That way one parser state lasts for the whole
//! text and gives a token at a time, which is several times as fast as filling and emptying pest's queue of pairs.

use std::ops::Range;

use pest::{ParseResult, ParserState};

use crate::core::graph::is_name_byte;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in super::super) enum Kind {
    /// `%name` or `%name#1`.
    Value,
    /// `^name`.
    Block,
    /// `@name` or `@"name"`.
    Symbol,
    /// `#name`.
    Hash,
    /// `!name`.
    Bang,
    Word,
    Number,
    String,
    /// One of `( [ { <`.
    Open,
    /// One of `) ] } >`.
    Close,
    Punctuation,
    /// From `//` to the end of the line.
    Comment,
    /// `{-# ... #-}`.
    Resources,
    /// A character that begins no token, or a string that is never closed.
    Stray,
    /// No text: it stands in for the first token of the next statement.
    EndOfStatement,
    EndOfFile,
}

#[derive(Clone, Copy, Debug)]
pub(in super::super) struct Token {
    pub(in super::super) kind: Kind,
    pub(in super::super) starts_line: bool,
    pub(in super::super) start: u32,
    pub(in super::super) end: u32,
}

impl Token {
    #[inline]
    pub(in super::super) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

type State<'t> = Box<ParserState<'t, Kind>>;
type Match<'t> = ParseResult<State<'t>>;

#[inline]
fn is_word_start(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_' || !c.is_ascii()
}

#[inline]
fn is_word_part(c: char) -> bool {
    c != '-' && is_name_part(c)
}

#[inline]
fn is_name_part(c: char) -> bool {
    !c.is_ascii() || is_name_byte(c as u8)
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

#[inline]
fn any_number_of(state: State<'_>, is_wanted: impl Fn(char) -> bool + Copy) -> Match<'_> {
    state.repeat(|state| state.match_char_by(is_wanted))
}

#[inline]
fn one_or_more(state: State<'_>, is_wanted: impl Fn(char) -> bool + Copy) -> Match<'_> {
    any_number_of(state.match_char_by(is_wanted)?, is_wanted)
}

#[inline]
fn any_character(state: State<'_>) -> Match<'_> {
    state.match_char_by(|_| true)
}

#[inline]
fn value(state: State<'_>) -> Match<'_> {
    any_number_of(any_character(state)?.match_char_by(is_name_part)?, |c| is_name_part(c) || c == '#')
}

#[inline]
fn word(state: State<'_>) -> Match<'_> {
    any_number_of(state.match_char_by(is_word_start)?, is_word_part)
}

fn symbol(state: State<'_>) -> Match<'_> {
    one_or_more(any_character(state)?, is_word_part).or_else(string)
}

/// One that is never closed fails at the end of its line.
#[inline]
fn string(state: State<'_>) -> Match<'_> {
    let mut state = state.match_char_by(|c| c == '"')?;
    loop {
        match state.skip_until(&["\"", "\\", "\n"])?.match_char_by(|c| c == '"') {
            Ok(closed) => return Ok(closed),
            Err(open) => state = open.match_char_by(|c| c == '\\')?.match_char_by(|c| c != '\n')?,
        }
    }
}

/// `rest` is the text from here on. Looking at it spares pest a snapshot for each part that is not there.
fn number<'t>(state: State<'t>, rest: &[u8]) -> Match<'t> {
    let start = state.position().pos();
    let ahead = |state: &State<'_>| &rest[state.position().pos() - start..];
    let mut state = state.match_char_by(|c| c == '-').unwrap_or_else(|unsigned| unsigned);
    if matches!(ahead(&state), [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit()) {
        return one_or_more(state.skip(2)?, |c| c.is_ascii_hexdigit());
    }
    state = one_or_more(state, is_digit)?;
    if ahead(&state).starts_with(b".") {
        state = any_number_of(any_character(state)?, is_digit)?;
    }
    match ahead(&state) {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            any_number_of(state.skip(2)?, is_digit)
        }
        _ => Ok(state),
    }
}

fn resources(state: State<'_>) -> Match<'_> {
    state.skip(3)?.skip_until(&["#-}"])?.match_string("#-}")
}

/// The token that `rest` begins with. One that fails has still taken a character.
#[inline(always)]
fn token<'t>(state: State<'t>, rest: &[u8]) -> (Kind, Match<'t>) {
    match rest {
        [b'%', ..] => (Kind::Value, value(state)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => (Kind::Word, word(state)),
        [b'{', b'-', b'#', ..] => (Kind::Resources, resources(state)),
        [b'(' | b'[' | b'{' | b'<', ..] => (Kind::Open, any_character(state)),
        [b')' | b']' | b'}' | b'>', ..] => (Kind::Close, any_character(state)),
        [b'"', ..] => (Kind::String, string(state)),
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => (Kind::Number, number(state, rest)),
        [b'/', b'/', ..] => (Kind::Comment, state.skip_until(&["\n"])),
        [b'-', b'>', ..] | [b':', b':', ..] => (Kind::Punctuation, any_character(state).and_then(any_character)),
        [b'.', b'.', b'.', ..] => (Kind::Punctuation, state.skip(3)),
        [b',' | b'=' | b':' | b';' | b'*' | b'+' | b'-' | b'/' | b'?' | b'|' | b'&' | b'~', ..] => {
            (Kind::Punctuation, any_character(state))
        }
        [b'^', ..] => (Kind::Block, any_character(state).and_then(|state| one_or_more(state, is_name_part))),
        [b'@', ..] => (Kind::Symbol, symbol(state)),
        [b'#', ..] => (Kind::Hash, any_character(state).and_then(word)),
        [b'!', ..] => (Kind::Bang, any_character(state).and_then(word)),
        [_, ..] => (Kind::Stray, any_character(state)),
        [] => (Kind::EndOfFile, Ok(state)),
    }
}

/// Gives the tokens of a text one by one, comments among them.
pub(in super::super) struct Scanner<'t> {
    text: &'t str,
    /// Where the text that pest sees begins.
    base: usize,
    /// Taken only while a rule runs.
    state: Option<State<'t>>,
}

impl<'t> Scanner<'t> {
    pub(in super::super) fn at(text: &'t str, offset: usize) -> Self {
        Self { text, base: offset, state: Some(ParserState::new(&text[offset..])) }
    }

    #[inline]
    fn take_state(&mut self) -> State<'t> {
        self.state.take().expect("each rule puts the state back")
    }

    /// Goes on at `offset`. Text that is passed over is never lexed.
    #[inline]
    pub(in super::super) fn move_to(&mut self, offset: usize) {
        let state = self.take_state();
        match self.text.get(self.base + state.position().pos()..offset) {
            Some(passed) => self.state = Some(state.match_string(passed).unwrap_or_else(|state| state)),
            None => *self = Self::at(self.text, offset),
        }
    }

    #[inline(always)]
    pub(in super::super) fn next(&mut self) -> Token {
        let mut state = self.take_state();
        let (bytes, mut starts_line) = (self.text.as_bytes(), false);
        let mut start = self.base + state.position().pos();
        while let Some(&space @ (b' ' | b'\n' | b'\t' | b'\r')) = bytes.get(start) {
            starts_line |= space == b'\n';
            state = any_character(state).unwrap_or_else(|state| state);
            start += 1;
        }
        let (kind, state) = match token(state, &bytes[start..]) {
            (kind, Ok(state)) => (kind, state),
            (_, Err(state)) => (Kind::Stray, state),
        };
        let end = self.base + state.position().pos();
        self.state = Some(state);
        Token { kind, starts_line, start: start as u32, end: end as u32 }
    }
}
