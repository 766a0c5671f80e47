//! Going on after an error, so that one run reports many.

use super::super::lex::{Kind, Token};
use super::reader::Reader;
use crate::core::Diagnostic;

/// After this many syntax errors the rest of a file is not read.
const MAX_ERRORS: usize = 200;

/// A no-break or full-width space in the first line, outside its strings and its comment. Names can hold those.
fn odd_space(text: &str) -> Option<u32> {
    let code = text.lines().next()?.split("//").next()?.split('"').step_by(2).flat_map(str::chars);
    code.filter(|&c| !c.is_ascii()).find(|&c| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')).map(u32::from)
}

impl Reader<'_> {
    fn record(&mut self, error: Diagnostic) {
        // When the file ends early every open region fails, and the innermost says it all.
        if self.values.is_cut_short {
            return;
        }
        self.errors.push(match odd_space(&self.lexer.text[self.line.start..]) {
            Some(code) => error.with_help(format!("this line has U+{code:04X}, which only looks like a space")),
            None => error,
        });
        if self.errors.len() >= MAX_ERRORS {
            let error = self.error(self.lexer.peek().range(), format!("stopping here, after {MAX_ERRORS} errors"));
            self.errors.push(error);
            self.give_up();
        }
    }

    /// Leaves the rest of the file unread.
    pub(super) fn give_up(&mut self) {
        self.values.is_cut_short = true;
        self.lexer.stop();
    }

    /// How far the line that holds `token` is indented.
    fn indentation(&mut self, token: Token) -> usize {
        self.locate(token.range());
        self.lexer.text.as_bytes()[self.line.start..].iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count()
    }

    /// Whether the next token comes after the faulty statement, whose line has this indentation.
    fn is_past_statement(&mut self, indentation: usize) -> bool {
        let token = self.lexer.go_on();
        let bracket = self.lexer.open_bracket().map(|offset| self.lexer.text.as_bytes()[offset]);
        if self.lexer.is(token, "}") {
            return bracket != Some(b'{') || token.starts_line && self.indentation(token) < indentation;
        }
        let is_new_line = |reader: &mut Self| token.kind != Kind::Close && reader.indentation(token) <= indentation;
        token.kind == Kind::EndOfFile
            || token.starts_line && bracket != Some(b'{') && (self.lexer.starts_statement(0) || is_new_line(self))
            || token.starts_line && token.kind == Kind::Value && self.lexer.starts_statement(0)
    }

    /// Skips the rest of the faulty statement that begins with `first`. Regions that it opens are still read, for their
    /// own faults.
    pub(super) fn recover(&mut self, first: Token, error: Diagnostic) {
        self.record(error);
        let indentation = self.indentation(first);
        if self.lexer.go_on().start == first.start {
            self.lexer.advance();
        }
        while !self.is_past_statement(indentation) {
            let start = self.lexer.peek().start;
            if !self.lexer.opens_region() {
                self.lexer.advance();
                continue;
            }
            let region = self.ir.detached_region();
            let result = self.region(region, None);
            // The faulty line may have declared the region's arguments.
            self.values.excused.push(start..self.lexer.last_end() as u32);
            if let Err(error) = result {
                self.record(error);
            }
        }
    }
}
