//! Pieces of text that JSON holds. Reading them keeps out what would not be one piece when printed.

use super::lexer::Rule;
use super::reader::{ParseOptions, Parsed, Reader};
use crate::{Attribute, Context, Location, Source, Type};

pub(crate) struct Fragment<'t> {
    pub(crate) context: &'t Context,
    pub(crate) text: &'t str,
    pub(crate) source: Source,
    pub(crate) options: &'t ParseOptions,
}

impl<'t> Fragment<'t> {
    fn read<T>(&self, read: impl FnOnce(&mut Reader<'t>) -> Parsed<T>) -> Result<T, String> {
        let mut reader = Reader::new(self.context, self.text, self.source, None, self.options);
        reader.within(0..self.text.len(), read).map_err(|fault| fault.message)
    }

    pub(crate) fn ty(&self) -> Result<Type, String> {
        self.read(Reader::ty)
    }

    pub(crate) fn constant(&self) -> Result<Attribute, String> {
        self.read(Reader::attribute)
    }

    pub(crate) fn location(&self) -> Result<Location, String> {
        self.read(Reader::trailing_location).map(Option::unwrap_or_default)
    }

    /// Checks that the text is exactly one number.
    pub(crate) fn number(&self) -> Result<(), String> {
        let is_whole = |token: &super::lexer::Token| token.range().len() == self.text.len();
        self.read(|reader| {
            reader.lexer.take(Rule::number).filter(is_whole).map(drop).ok_or_else(|| reader.expected("a number"))
        })
    }
}
