//! The stream of tokens that the reader pulls from.
//!
//! An op may span lines, and nothing marks its end. So a token outside brackets that starts a line, and
//! [looks like the start of a statement](super::statements), is hidden behind [`Kind::EndOfStatement`] until the reader
//! asks for the next statement.

use super::tokens::{Kind, Scanner, Token};
use crate::core::Context;

pub(in super::super) struct Lexer<'t> {
    pub(in super::super) text: &'t str,
    /// Says which words are the names of ops.
    pub(super) context: Context,
    /// Its ops need no prefix.
    pub(in super::super) default_dialect: &'static str,
    scanner: Scanner<'t>,
    /// The tokens of this statement so far, and any that were looked ahead to.
    tokens: Vec<Token>,
    position: usize,
    /// The token at `position`, or the end of the statement in its place.
    next: Token,
    last_end: u32,
    /// The offsets of the open brackets.
    brackets: Vec<u32>,
    /// How many of those stand outside the innermost region.
    outer_brackets: usize,
    /// How often `tokens` has been emptied.
    generation: u32,
    /// No list of results begins before this offset.
    pub(super) no_results_before: u32,
}

/// A place to which the lexer can go back, within one statement and not across a region.
#[derive(Clone, Copy)]
pub(in super::super) struct Mark {
    position: usize,
    generation: u32,
    last_end: u32,
    brackets: usize,
}

impl<'t> Lexer<'t> {
    pub(in super::super) fn new(context: &Context, text: &'t str) -> Self {
        let mut lexer = Self {
            text,
            context: context.clone(),
            default_dialect: "",
            scanner: Scanner::at(text, 0),
            tokens: Vec::new(),
            position: 0,
            next: Token { kind: Kind::EndOfFile, starts_line: true, start: 0, end: 0 },
            last_end: 0,
            brackets: Vec::new(),
            outer_brackets: 0,
            generation: 0,
            no_results_before: 0,
        };
        lexer.next = lexer.ahead(0);
        lexer
    }

    /// The token `distance` places after the next one, whatever statement it is in.
    pub(in super::super) fn ahead(&mut self, distance: usize) -> Token {
        while self.tokens.len() <= self.position + distance {
            self.scan();
        }
        self.tokens[self.position + distance]
    }

    #[inline(always)]
    fn scan(&mut self) -> Token {
        loop {
            let token = self.scanner.next();
            if token.kind != Kind::Comment {
                self.tokens.push(token);
                return token;
            }
        }
    }

    fn load(&mut self) {
        let token = match self.tokens.get(self.position) {
            Some(&known) => known,
            None => self.scan(),
        };
        self.next = token;
        if self.brackets.len() <= self.outer_brackets && self.ends_statement(token) {
            self.next = Token { kind: Kind::EndOfStatement, start: self.last_end, end: self.last_end, ..token };
        }
    }

    #[inline]
    pub(in super::super) fn peek(&self) -> Token {
        self.next
    }

    #[inline]
    pub(in super::super) fn at_end(&self) -> bool {
        matches!(self.next.kind, Kind::EndOfStatement | Kind::EndOfFile)
    }

    /// Takes the next token. The end of a statement stays.
    #[inline]
    pub(in super::super) fn advance(&mut self) -> Token {
        let token = self.next;
        match token.kind {
            Kind::EndOfStatement | Kind::EndOfFile => return token,
            Kind::Open => self.brackets.push(token.start),
            Kind::Close if self.brackets.len() > self.outer_brackets => _ = self.brackets.pop(),
            _ => {}
        }
        self.last_end = token.end;
        self.position += 1;
        self.load();
        token
    }

    #[inline]
    pub(in super::super) fn take(&mut self, kind: Kind) -> Option<Token> {
        if self.next.kind == kind { Some(self.advance()) } else { None }
    }

    #[inline]
    pub(in super::super) fn is(&self, token: Token, literal: &str) -> bool {
        self.text.as_bytes().get(token.range()) == Some(literal.as_bytes())
    }

    /// Says that the statement cannot end here, and returns the next token.
    #[inline]
    pub(in super::super) fn go_on(&mut self) -> Token {
        self.next = self.tokens[self.position];
        self.next
    }

    /// The first token of the next statement.
    #[inline]
    pub(in super::super) fn begin_statement(&mut self) -> Token {
        if self.position > 0 {
            self.tokens.drain(..self.position);
        }
        self.position = 0;
        self.generation = self.generation.wrapping_add(1);
        self.brackets.truncate(self.outer_brackets);
        self.go_on()
    }

    /// Takes a region's `{`, and returns what [`Lexer::close_region`] needs.
    pub(in super::super) fn open_region(&mut self) -> usize {
        self.advance();
        std::mem::replace(&mut self.outer_brackets, self.brackets.len())
    }

    /// Takes a region's `}`, unless the file ends first.
    pub(in super::super) fn close_region(&mut self, outer_brackets: usize) -> Option<Token> {
        self.outer_brackets = outer_brackets;
        self.take(Kind::Close)
    }

    /// The offset of the statement's innermost open bracket.
    pub(in super::super) fn open_bracket(&self) -> Option<usize> {
        self.brackets[self.outer_brackets.min(self.brackets.len())..].last().map(|&offset| offset as usize)
    }

    /// Where the last token that was taken ends.
    #[inline]
    pub(in super::super) fn last_end(&self) -> usize {
        self.last_end as usize
    }

    #[inline]
    pub(in super::super) fn slice(&self, token: Token) -> &'t str {
        &self.text[token.range()]
    }

    /// Takes all the text up to `offset`, which must be balanced, and goes on from there.
    pub(in super::super) fn jump_to(&mut self, offset: usize) {
        self.scanner.move_to(offset);
        self.tokens.clear();
        self.position = 0;
        self.generation = self.generation.wrapping_add(1);
        self.last_end = offset as u32;
        self.load();
    }

    /// Gives up on the rest of the file.
    pub(in super::super) fn stop(&mut self) {
        self.jump_to(self.text.len());
    }

    #[inline]
    pub(in super::super) fn mark(&self) -> Mark {
        Mark {
            position: self.position,
            generation: self.generation,
            last_end: self.last_end,
            brackets: self.brackets.len(),
        }
    }

    pub(in super::super) fn reset(&mut self, mark: Mark) {
        self.brackets.truncate(mark.brackets);
        if mark.generation == self.generation {
            self.position = mark.position;
            self.last_end = mark.last_end;
            self.load();
        } else {
            self.jump_to(mark.last_end as usize);
        }
    }
}
