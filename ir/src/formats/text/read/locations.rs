//! `loc(...)`.

use super::super::lex::Kind;
use super::reader::{Parsed, Reader};
use crate::core::{Location, LocationKind};

impl Reader<'_> {
    /// Reads `loc(...)`, if that comes next.
    #[inline]
    pub(super) fn trailing_location(&mut self) -> Parsed<Option<Location>> {
        if !self.is_next("loc") {
            return Ok(None);
        }
        let location = self.location()?;
        Ok(if self.events.is_some() { None } else { Some(location) })
    }

    /// A location that is not modelled is kept as its text.
    fn location(&mut self) -> Parsed<Location> {
        self.lexer.advance();
        let (start, open) = (self.lexer.mark(), self.lexer.peek());
        self.expect("(")?;
        if let Some(location) = self.modelled_location()
            && self.eat(")")
        {
            return Ok(location);
        }
        self.lexer.reset(start);
        self.skip_brackets()?;
        let text = self.ir.name(&self.lexer.text[open.end as usize..self.lexer.last_end() - 1]);
        Ok(Location::plain(&self.ir, LocationKind::Opaque(text)))
    }

    /// Passes over a `(`, and all up to its partner.
    fn skip_brackets(&mut self) -> Parsed<()> {
        let mut depth = 0_usize;
        loop {
            match self.lexer.slice(self.lexer.peek()) {
                "<" => {
                    self.skip_group()?;
                    continue;
                }
                "(" | "[" => depth += 1,
                "]" if depth > 1 => depth -= 1,
                ")" => depth -= 1,
                "]" | "" => return Err(self.expected("`)`")),
                _ => {}
            }
            self.lexer.advance();
            if depth == 0 {
                return Ok(());
            }
        }
    }

    fn modelled_location(&mut self) -> Option<Location> {
        if self.eat("unknown") {
            return Some(Location::UNKNOWN);
        }
        if self.eat("fused") {
            let mut parts = Vec::new();
            let part = |reader: &mut Self| Ok(reader.modelled_location().ok_or("")?);
            self.list("[", "]", |reader| reader.nested(part).map(|part| parts.push(part))).ok()?;
            return if parts.is_empty() { None } else { Some(Location::fused(&self.ir, parts)) };
        }
        let is_paragraph = self.eat("paragraph") && self.eat("(");
        let name = self.string_if_next()?;
        let source = self.ir.source(&name);
        if is_paragraph {
            let number = self.number_after(",")?;
            self.skip(",")?;
            let excerpt = self.string_if_next()?;
            self.skip(")")?;
            return Some(Location::paragraph(&self.ir, source, number, &excerpt));
        }
        let line = self.number_after(":")?;
        let column = self.number_after(":")?;
        let length = if self.eat("to") { self.number_after(":")?.checked_sub(column)? } else { 0 };
        Some(Location::span(&self.ir, source, line, column, length))
    }

    fn skip(&mut self, literal: &str) -> Option<()> {
        if self.eat(literal) { Some(()) } else { None }
    }

    fn number_after(&mut self, literal: &str) -> Option<u32> {
        self.skip(literal)?;
        let token = self.lexer.take(Kind::Number)?;
        self.lexer.slice(token).parse().ok()
    }

    fn string_if_next(&mut self) -> Option<String> {
        if self.lexer.peek().kind == Kind::String { self.string().ok() } else { None }
    }
}
