//! Telling the start of a statement from the rest of an op, by the tokens that follow.

use super::groups::group_end;
use super::lexer::Lexer;
use super::tokens::{Kind, Token};

impl Lexer<'_> {
    /// Whether `token`, which is next and outside brackets, cannot belong to the statement before it.
    #[inline]
    pub(super) fn ends_statement(&mut self, token: Token) -> bool {
        if token.starts_line {
            return self.starts_statement(0);
        }
        match token.kind {
            Kind::Close => self.is(token, "}"),
            // Within a line the op goes on if it can, since a format may have `$value = ...` in it.
            Kind::Value => self.is_followed_by(token, " = ") && self.starts_op(2),
            _ => false,
        }
    }

    #[inline]
    fn is_followed_by(&self, token: Token, text: &str) -> bool {
        self.text.as_bytes()[token.end as usize..].starts_with(text.as_bytes())
    }

    fn is_ahead(&mut self, distance: usize, literal: &str) -> bool {
        let token = self.ahead(distance);
        self.is(token, literal)
    }

    /// Whether an op, a block's label, an alias or a region's end begins `distance` tokens from here.
    pub(in super::super) fn starts_statement(&mut self, distance: usize) -> bool {
        let token = self.ahead(distance);
        match token.kind {
            Kind::Value => self.is_followed_by(token, " = ") || self.starts_results(distance),
            Kind::Word | Kind::String => self.starts_op(distance),
            Kind::Block => self.starts_label(distance),
            Kind::Hash | Kind::Bang => self.is_ahead(distance + 1, "="),
            Kind::Close => self.is(token, "}"),
            Kind::Resources => true,
            _ => false,
        }
    }

    fn starts_op(&mut self, distance: usize) -> bool {
        let token = self.ahead(distance);
        match token.kind {
            Kind::Word => self.slice(token).contains('.') || self.is_registered_op(token),
            Kind::String => self.is_followed_by(token, "(") || self.is_ahead(distance + 1, "("),
            _ => false,
        }
    }

    fn is_registered_op(&self, word: Token) -> bool {
        self.context.registry().op_written_as(self.slice(word), self.default_dialect).is_some()
    }

    /// `%a, %b:2 =`
    fn starts_results(&mut self, mut distance: usize) -> bool {
        // Otherwise a list with a line for each value would be looked through once for each.
        if self.ahead(distance).start < self.no_results_before {
            return false;
        }
        while self.ahead(distance).kind == Kind::Value {
            let has_count = self.is_ahead(distance + 1, ":") && self.ahead(distance + 2).kind == Kind::Number;
            distance += if has_count { 3 } else { 1 };
            if self.is_ahead(distance, "=") {
                return true;
            }
            if !self.is_ahead(distance, ",") {
                break;
            }
            distance += 1;
        }
        self.no_results_before = self.ahead(distance).start;
        false
    }

    /// `^name:` or `^name(...):`
    fn starts_label(&mut self, distance: usize) -> bool {
        let after = self.ahead(distance + 1);
        if !self.is(after, "(") {
            return self.is(after, ":");
        }
        // Arguments that are never closed are reported as a label's.
        group_end(self.text.as_bytes(), after.start as usize)
            .map_or(true, |end| self.text[end..].trim_start().starts_with(':'))
    }

    /// Whether the next token is a `{` that opens a region, and not a dictionary.
    pub(in super::super) fn opens_region(&mut self) -> bool {
        if !self.is(self.peek(), "{") {
            return false;
        }
        let first = self.ahead(1);
        match first.kind {
            Kind::Close => first.starts_line,
            Kind::Word | Kind::String => {
                let second = self.ahead(2);
                let is_op = first.kind == Kind::Word && self.is_registered_op(first);
                if self.is(second, "=") || self.is(second, ",") {
                    is_op && first.starts_line
                } else {
                    is_op || !self.is(second, "}") || first.kind == Kind::Word && first.starts_line
                }
            }
            _ => true,
        }
    }
}
