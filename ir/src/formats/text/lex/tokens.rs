//! The tokens. Literals, which have a grammar, are pest's rules. Names and punctuation are runs of bytes of one class.
//!
//! The rules are written with pest's combinators and not in a grammar file. That way one parser state lasts for the whole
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

const WORD_PART: u8 = 1;
const NAME_PART: u8 = 2;
/// A value's name may have a `#` and a result's number after it.
const VALUE_PART: u8 = 4;

const CLASSES: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < table.len() {
        table[byte] = match byte as u8 {
            b'-' => NAME_PART | VALUE_PART,
            b'#' => VALUE_PART,
            part if is_name_byte(part) => WORD_PART | NAME_PART | VALUE_PART,
            _ => 0,
        };
        byte += 1;
    }
    table
};

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// The end of the bytes of this class that begin at `start`.
#[inline]
fn run_end(text: &[u8], mut start: usize, class: u8) -> usize {
    while text.get(start).is_some_and(|&byte| is(byte, class)) {
        start += 1;
    }
    start
}

/// The length of the `%name` that `text` begins with, if a name follows the `%`.
#[inline]
pub(in super::super) fn value_length(text: &[u8]) -> Option<usize> {
    is(*text.get(1)?, NAME_PART).then(|| run_end(text, 2, VALUE_PART))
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

/// Gives the tokens of a text one by one, comments among them.
pub(in super::super) struct Scanner<'t> {
    text: &'t str,
    offset: usize,
    /// pest's state after the last literal, and where the text that it sees begins.
    literals: Option<(State<'t>, usize)>,
}

impl<'t> Scanner<'t> {
    pub(in super::super) fn at(text: &'t str, offset: usize) -> Self {
        Self { text, offset, literals: None }
    }

    /// Goes on at `offset`. Text that is passed over is never lexed.
    #[inline]
    pub(in super::super) fn move_to(&mut self, offset: usize) {
        self.offset = offset;
    }

    /// Runs one of pest's rules at `start`, and returns the token's kind and end. One that fails has still taken a character.
    #[inline(never)]
    fn literal(&mut self, kind: Kind, start: usize, rule: fn(State<'t>, &[u8]) -> Match<'t>) -> (Kind, usize) {
        let caught_up = self.literals.take().and_then(|(state, base)| {
            let passed = self.text.get(base + state.position().pos()..start)?;
            Some((state.match_string(passed).ok()?, base))
        });
        let (state, base) = caught_up.unwrap_or_else(|| (ParserState::new(&self.text[start..]), start));
        let (kind, state) = match rule(state, &self.text.as_bytes()[start..]) {
            Ok(state) => (kind, state),
            Err(state) => (Kind::Stray, state),
        };
        let end = base + state.position().pos();
        self.literals = Some((state, base));
        (kind, end)
    }

    /// The kind and the end of the token that begins at `start`.
    #[inline(always)]
    fn token(&mut self, start: usize) -> (Kind, usize) {
        let (text, next) = (self.text.as_bytes(), start + 1);
        match text[start..] {
            [b'%', first, ..] if is(first, NAME_PART) => (Kind::Value, run_end(text, next, VALUE_PART)),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => (Kind::Word, run_end(text, next, WORD_PART)),
            [b'{', b'-', b'#', ..] => self.literal(Kind::Resources, start, |state, _| resources(state)),
            [b'(' | b'[' | b'{' | b'<', ..] => (Kind::Open, next),
            [b')' | b']' | b'}' | b'>', ..] => (Kind::Close, next),
            // An op's name in the generic form is a word in quotes.
            [b'"', ..] => match run_end(text, next, WORD_PART) {
                end if text.get(end) == Some(&b'"') => (Kind::String, end + 1),
                _ => self.literal(Kind::String, start, |state, _| string(state)),
            },
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => self.literal(Kind::Number, start, number),
            [b'/', b'/', ..] => {
                (Kind::Comment, memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length))
            }
            [b'-', b'>', ..] | [b':', b':', ..] => (Kind::Punctuation, start + 2),
            [b'.', b'.', b'.', ..] => (Kind::Punctuation, start + 3),
            [b',' | b'=' | b':' | b';' | b'*' | b'+' | b'-' | b'/' | b'?' | b'|' | b'&' | b'~', ..] => {
                (Kind::Punctuation, next)
            }
            [b'^', first, ..] if is(first, NAME_PART) => (Kind::Block, run_end(text, next, NAME_PART)),
            [b'@', first, ..] if is(first, WORD_PART) => (Kind::Symbol, run_end(text, next, WORD_PART)),
            [b'@', ..] => self.literal(Kind::Symbol, start, |state, _| string(any_character(state)?)),
            [sigil @ (b'#' | b'!'), b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => {
                (if sigil == b'#' { Kind::Hash } else { Kind::Bang }, run_end(text, next, WORD_PART))
            }
            [_, ..] => (Kind::Stray, next),
            [] => (Kind::EndOfFile, start),
        }
    }

    #[inline(always)]
    pub(in super::super) fn next(&mut self) -> Token {
        let (mut start, mut starts_line) = (self.offset, false);
        while let Some(&space @ (b' ' | b'\n' | b'\t' | b'\r')) = self.text.as_bytes().get(start) {
            starts_line |= space == b'\n';
            start += 1;
        }
        let (kind, end) = self.token(start);
        self.offset = end;
        Token { kind, starts_line, start: start as u32, end: end as u32 }
    }
}
