//! Lists of sizes such as `4x?x`. Their `x` would be lexed as the start of a word, so they are read from the text.

use super::reader::{Parsed, Reader};
use crate::core::builtin::DYNAMIC;

impl Reader<'_> {
    /// Reads any number of sizes, each with its `x`; or `*x`, which gives `None`.
    pub(super) fn dimensions(&mut self) -> Parsed<Option<Vec<i64>>> {
        if self.eat("*") {
            self.dimension_mark()?;
            return Ok(None);
        }
        let (text, start) = (self.lexer.text, self.lexer.peek().start as usize);
        let (mut rest, mut shape) = (&text[start..], Vec::new());
        loop {
            let at = text.len() - rest.len();
            let length = if rest.starts_with('?') { 1 } else { rest.bytes().take_while(u8::is_ascii_digit).count() };
            if length == 0 || self.lexer.at_end() {
                break;
            }
            shape.push(match &rest[..length] {
                "?" => DYNAMIC,
                digits => digits.parse().map_err(|_| self.error(at..at + length, "this size is too large"))?,
            });
            let after = rest[length..].trim_start().strip_prefix('x');
            rest = after.ok_or_else(|| self.error(at + length..at + length, "expected `x` after a size"))?.trim_start();
        }
        if !shape.is_empty() {
            self.lexer.jump_to(text.len() - rest.len());
        }
        Ok(Some(shape))
    }

    pub(in super::super) fn dimension_mark(&mut self) -> Parsed<()> {
        let token = self.lexer.peek();
        if !self.lexer.slice(token).starts_with('x') {
            return Err(self.expected("`x`"));
        }
        self.lexer.jump_to(token.start as usize + 1);
        Ok(())
    }
}
