//! What hand-written syntax reads with.

use std::ops::Deref;

use super::super::lex::Kind;
use super::reader::Reader;
use super::unresolved::{ArgumentName, Arguments, Dictionary, UnresolvedItem};
use crate::core::builtin::DYNAMIC;
use crate::core::{AttrValue, Attribute, Block, Builder, Diagnostic, Ir, Item, Location, Name, Op, Region, Type};

/// An op's [`CustomSyntax::parse`](crate::syntax::CustomSyntax::parse), as the derive puts it into its definition.
#[derive(Debug)]
pub struct ParseOp(pub fn(&mut OpParser<'_, '_>) -> Result<Op, Diagnostic>);

/// The [`CustomParameters::parse`](crate::syntax::CustomParameters::parse) of a type or attribute, as the derives put it
/// into its definition.
#[derive(Debug)]
pub struct ParseParameters(pub(in super::super) fn(&mut OpParser<'_, '_>) -> Result<Vec<Attribute>, Diagnostic>);

/// The tokens of one op, directive, type or attribute, for [`CustomSyntax::parse`](crate::syntax::CustomSyntax::parse). It dereferences to the IR being read.
pub struct OpParser<'p, 't> {
    pub(in super::super) reader: &'p mut Reader<'t>,
    pub(super) location: Location,
    /// Where the op will go.
    pub(super) block: Option<Block>,
}

impl OpParser<'_, '_> {
    /// A builder for the op, with its location.
    pub fn builder(&mut self) -> Builder<'_> {
        if let Some(block) = self.block {
            self.reader.ir.enter_block(block);
        }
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

    /// Whether this word or punctuation comes next.
    pub fn is_next(&self, literal: &str) -> bool {
        self.reader.is_next(literal)
    }

    /// Takes one of these words, and returns its index.
    pub fn one_of(&mut self, words: &[&str]) -> Result<usize, Diagnostic> {
        words
            .iter()
            .position(|word| self.eat(word))
            .ok_or_else(|| self.expected(&format!("`{}`", words.join("` or `"))))
    }

    /// Takes any word.
    pub fn word(&mut self) -> Result<String, Diagnostic> {
        let token = self.reader.lexer.take(Kind::Word).ok_or_else(|| self.expected("a name"))?;
        Ok(self.reader.lexer.slice(token).to_owned())
    }

    /// Reads a size, a stride or an offset: a number, or `?` for [`DYNAMIC`].
    pub fn size(&mut self) -> Result<i64, Diagnostic> {
        if self.eat("?") { Ok(DYNAMIC) } else { self.constant() }
    }

    /// Reads any number of sizes, each with its `x`, as in `4x?x`; or `*x`, which gives `None`.
    pub fn dimensions(&mut self) -> Result<Option<Vec<i64>>, Diagnostic> {
        self.reader.dimensions()
    }

    /// Reads any constant, with its `: type` if it has one.
    pub fn attribute(&mut self) -> Result<Attribute, Diagnostic> {
        self.reader.attribute()
    }

    /// Reads a constant of type `ty`, which is written without it.
    pub fn literal(&mut self, ty: Type) -> Result<Attribute, Diagnostic> {
        if self.starts_value() {
            return Err(self.expected("a constant"));
        }
        let item = self.reader.item()?;
        self.reader.resolve_constant(item, Some(ty))
    }

    /// Reads `{...}` into the attributes of the op that was built, if a dictionary comes next. It may hold fields that
    /// are not set yet.
    pub fn attributes(&mut self, op: Op) -> Result<(), Diagnostic> {
        if self.reader.starts_dictionary(false) { self.reader.add_attributes(op, true) } else { Ok(()) }
    }

    /// Reads such a dictionary, or an empty one, where it comes before something that the op is built from.
    pub fn dictionary(&mut self) -> Result<Dictionary, Diagnostic> {
        let start = self.reader.lexer.peek();
        let entries = if self.is_next("{") { self.reader.dictionary()?.into_iter().collect() } else { Vec::new() };
        Ok(Dictionary { start, entries })
    }

    /// Gives the op that was built a dictionary that was read before.
    pub fn add_attributes(&mut self, op: Op, dictionary: Dictionary) -> Result<(), Diagnostic> {
        self.reader.give_attributes(op, dictionary, true)
    }

    /// Passes over `loc(...)`, if it comes next.
    pub fn skip_location(&mut self) -> Result<(), Diagnostic> {
        self.reader.trailing_location().map(drop)
    }

    /// Reads `attributes {...}` into the attributes of the op that was built, if it comes next.
    pub fn keyword_attributes(&mut self, op: Op) -> Result<(), Diagnostic> {
        if self.reader.starts_dictionary(true) { self.reader.add_attributes(op, true) } else { Ok(()) }
    }

    /// Whether a value's name comes next.
    pub fn starts_value(&self) -> bool {
        self.reader.lexer.peek().kind == Kind::Value
    }

    /// Reads `%name`, for an argument of a region whose type is known later; see [`Arguments::push`].
    pub fn argument_name(&mut self) -> Result<ArgumentName, Diagnostic> {
        self.reader.argument_name()
    }

    /// Reads `loc(...)` as the location of that argument, if it comes next.
    pub fn argument_location(&mut self, name: &mut ArgumentName) -> Result<(), Diagnostic> {
        name.location = self.reader.trailing_location()?.unwrap_or(name.location);
        Ok(())
    }

    /// Reads `(%argument = %item, ...)`: arguments of a region, each with the item that it starts as.
    pub fn bindings(&mut self) -> Result<Vec<(ArgumentName, UnresolvedItem)>, Diagnostic> {
        self.list("(", ")", |parser| {
            let name = parser.argument_name()?;
            parser.expect("=")?;
            Ok((name, parser.item()?))
        })
    }

    /// Reads types as after the arrow of a function type: one, or any number in parentheses.
    pub fn type_list(&mut self) -> Result<Vec<Type>, Diagnostic> {
        let mut types = Vec::new();
        self.reader.type_list(|ty| types.push(ty))?;
        Ok(types)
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
        let owner = region.parent(self);
        let index = owner.and_then(|owner| owner.regions(self).position(|own| own == region));
        let definition = owner.and_then(|owner| owner.definition(self));
        self.reader.custom_region(region, Some(arguments), definition, index.unwrap_or_default())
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
