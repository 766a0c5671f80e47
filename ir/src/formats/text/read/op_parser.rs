//! What hand-written syntax reads with.

use std::ops::Deref;

use super::super::lex::Kind;
use super::reader::Reader;
use super::unresolved::{Arguments, UnresolvedItem};
use crate::core::{AttrValue, Block, Builder, Diagnostic, Ir, Item, Location, Name, Op, Region, Type};

/// An op's [`CustomSyntax::parse`](crate::syntax::CustomSyntax::parse), as the derive puts it into its definition.
#[derive(Debug)]
pub struct ParseOp(pub fn(&mut OpParser<'_, '_>) -> Result<Op, Diagnostic>);

/// The tokens of one op, for [`CustomSyntax::parse`](crate::syntax::CustomSyntax::parse). It dereferences to the IR being read.
pub struct OpParser<'p, 't> {
    pub(in super::super) reader: &'p mut Reader<'t>,
    pub(super) location: Location,
    /// Where the op will go.
    pub(super) block: Block,
}

impl OpParser<'_, '_> {
    /// A builder for the op, with its location.
    pub fn builder(&mut self) -> Builder<'_> {
        self.reader.ir.enter_block(self.block);
        let mut builder = Builder::detached(&mut self.reader.ir);
        builder.set_location(self.location);
        builder
    }

    /// An error at the next token, saying what was wanted there.
    pub fn expected(&mut self, wanted: &str) -> Diagnostic {
        self.reader.expected(wanted)
    }

    /// Takes this word or punctuation, if it comes next.
    pub fn eat(&mut self, literal: &str) -> bool {
        self.reader.eat(literal)
    }

    /// Takes this word or punctuation.
    pub fn expect(&mut self, literal: &str) -> Result<(), Diagnostic> {
        self.reader.expect(literal)
    }

    /// Reads `open item, item close`, with any number of items.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut OpParser<'_, '_>) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let (location, block) = (self.location, self.block);
        let mut items = Vec::new();
        self.reader
            .list(open, close, |reader| item(&mut OpParser { reader, location, block }).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Reads `item, item`, with at least one item.
    pub fn separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads a type.
    pub fn ty(&mut self) -> Result<Type, Diagnostic> {
        self.reader.ty()
    }

    /// Reads a constant of the kind of `T`, as [`OpPrinter::constant`](crate::syntax::OpPrinter::constant) prints it.
    pub fn constant<T: AttrValue>(&mut self) -> Result<T, Diagnostic> {
        let constant = self.reader.value_of(T::KIND)?;
        constant.get(&self.reader.ir).ok_or_else(|| format!("expected {}", T::KIND).into())
    }

    /// Reads a constant of the kind of `T`, if one comes next.
    pub fn optional_constant<T: AttrValue>(&mut self) -> Result<Option<T>, Diagnostic> {
        self.reader.starts_value_of(T::KIND).then(|| self.constant()).transpose()
    }

    /// Reads `@name`.
    pub fn symbol(&mut self) -> Result<Name, Diagnostic> {
        self.reader.symbol()
    }

    /// Reads a value or a constant, whose type is known from elsewhere.
    pub fn item(&mut self) -> Result<UnresolvedItem, Diagnostic> {
        self.reader.item()
    }

    /// The item, which must have the type `ty`.
    pub fn resolve(&mut self, item: UnresolvedItem, ty: Type) -> Result<Item, Diagnostic> {
        self.reader.resolve(item, Some(ty))
    }

    /// Reads a value, or a constant with its `: type`.
    ///
    /// A value that is defined further down has no type yet, so do not ask for it.
    pub fn self_typed_item(&mut self) -> Result<Item, Diagnostic> {
        let (item, ty) = self.reader.self_typed_item()?;
        self.reader.resolve(item, ty)
    }

    /// Reads `^label`.
    pub fn block(&mut self) -> Result<Block, Diagnostic> {
        self.reader.label().map(|label| self.reader.use_block(label))
    }

    /// Reads `%name: type` into `arguments`, if a name comes next, and returns the type.
    pub fn optional_argument(&mut self, arguments: &mut Arguments) -> Result<Option<Type>, Diagnostic> {
        (self.reader.lexer.peek().kind == Kind::Value).then(|| self.reader.argument(arguments)).transpose()
    }

    /// Whether a region comes next.
    pub fn starts_region(&self) -> bool {
        self.reader.is_next("{")
    }

    /// Reads `{ ... }` into a region of the op that was built. `arguments` become its entry block's.
    pub fn region(&mut self, region: Region, arguments: Arguments) -> Result<(), Diagnostic> {
        self.reader.region(region, Some(arguments))
    }
}

impl Deref for OpParser<'_, '_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        &self.reader.ir
    }
}

impl std::fmt::Debug for OpParser<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpParser").finish_non_exhaustive()
    }
}
