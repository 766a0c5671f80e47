//! Pieces of text that JSON holds. Reading them keeps out what would not be one piece when printed.

use super::super::lex::{Kind, Token};
use super::reader::{ParseOptions, Parsed, Reader};
use crate::core::graph::Preamble;
use crate::core::{Attribute, Context, Location, Source, Type};

pub(in crate::formats) struct Fragment<'t> {
    pub(in crate::formats) context: &'t Context,
    pub(in crate::formats) text: &'t str,
    pub(in crate::formats) source: Source,
    /// The aliases that the text may name. Format 1 kept types and attributes as text with such names in it.
    pub(in crate::formats) aliases: &'t Preamble,
    pub(in crate::formats) options: &'t ParseOptions,
}

impl<'t> Fragment<'t> {
    fn read<T>(&self, read: impl FnOnce(&mut Reader<'t>) -> Parsed<T>) -> Result<T, String> {
        let mut reader = Reader::new(self.context, self.text, self.source, None, self.options);
        for name in self.text.match_indices(['#', '!']).map(|(at, _)| &self.text[at..]) {
            let name = &name[..name[1..]
                .find(|c: char| !c.is_alphanumeric() && !"_$.".contains(c))
                .map_or(name.len(), |end| end + 1)];
            if let Some(aliased) = self.aliases.get(name) {
                reader.ir.preamble.define(name, aliased);
            }
        }
        let read = read(&mut reader).map_err(|fault| fault.message)?;
        if reader.lexer.go_on().kind == Kind::EndOfFile {
            Ok(read)
        } else {
            Err(reader.expected("nothing more").message)
        }
    }

    pub(in crate::formats) fn ty(&self) -> Result<Type, String> {
        self.read(Reader::ty)
    }

    pub(in crate::formats) fn constant(&self) -> Result<Attribute, String> {
        self.read(Reader::attribute)
    }

    pub(in crate::formats) fn location(&self) -> Result<Location, String> {
        self.read(Reader::trailing_location).map(Option::unwrap_or_default)
    }

    /// Checks that the text is exactly one number.
    pub(in crate::formats) fn number(&self) -> Result<(), String> {
        let is_whole = |token: &Token| token.range().len() == self.text.len();
        self.read(|reader| {
            reader.lexer.take(Kind::Number).filter(is_whole).map(drop).ok_or_else(|| reader.expected("a number"))
        })
    }
}

/// One attribute, by itself.
pub(crate) fn read_constant(context: &Context, text: &str) -> Result<Attribute, String> {
    let (source, aliases, options) = (context.source("<attribute>"), &Preamble::default(), &ParseOptions::new());
    Fragment { context, text, source, aliases, options }.constant()
}
