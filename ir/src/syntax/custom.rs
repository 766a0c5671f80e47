//! The way out of formats: syntax written by hand.

use std::ops::Deref;

use super::lexer::{Rule, Token};
use super::printer::Printer;
use super::reader::Reader;
use crate::{
    AttrValue, Attribute, Block, Builder, Diagnostic, Ir, Item, Location, Name, Operation, Region, Type, Value,
};

/// Hand-written syntax, for an op that has `#[syntax(custom)]`.
///
/// It covers the text after the op's name. Results, `attributes {...}` and locations are handled around it.
///
/// ```
/// # use irloom::prelude::*;
/// use irloom::syntax::{CustomSyntax, OpParser, OpPrinter};
///
/// #[derive(Operation, Clone, Copy)]
/// #[op(name = "toy.sleep")]
/// #[syntax(custom)]
/// struct Sleep {
///     seconds: Attr<u64>,
/// }
///
/// impl CustomSyntax for Sleep {
///     fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
///         let (count, unit) = (parser.constant::<u64>()?, if parser.eat("minutes") { 60 } else { 1 });
///         Ok(Self::build(&mut parser.builder(), count.saturating_mul(unit)))
///     }
///
///     fn print(self, printer: &mut OpPrinter<'_, '_>) {
///         let seconds = self.seconds.get(printer.ir());
///         printer.constant(&seconds);
///     }
/// }
///
/// let context = Context::new(Registry::new().with_dialect(irloom::dialect!("toy", "", ops: [Sleep])));
/// assert!(Ir::parse(&context, "toy.sleep 2 minutes")?.to_string().contains("toy.sleep 120"));
/// # Ok::<(), Diagnostics>(())
/// ```
pub trait CustomSyntax: Operation {
    /// Reads the op, and builds it with [`OpParser::builder`].
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic>;

    /// Prints the op, which is valid. Its name and a space have been printed.
    fn print(self, printer: &mut OpPrinter<'_, '_>);
}

/// A value's name or a constant, read before its type is known; see [`OpParser::resolve`].
#[derive(Clone, Copy, Debug)]
pub struct UnresolvedItem {
    pub(super) token: Token,
    /// `None` for a value, and for a number, whose meaning depends on its type.
    pub(super) constant: Option<Attribute>,
}

/// The arguments of a region's entry block, read before the region.
#[derive(Clone, Debug, Default)]
pub struct Arguments(pub(super) Vec<(Token, Type, Location)>);

impl Arguments {
    /// Their types.
    pub fn types(&self) -> Vec<Type> {
        self.0.iter().map(|&(_, ty, _)| ty).collect()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The tokens of one op, for [`CustomSyntax::parse`]. It dereferences to the IR being read.
pub struct OpParser<'p, 't> {
    pub(super) reader: &'p mut Reader<'t>,
    pub(super) location: Location,
}

impl OpParser<'_, '_> {
    /// A builder for the op, with its location.
    pub fn builder(&mut self) -> Builder<'_> {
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
        let (mut items, location) = (Vec::new(), self.location);
        self.reader
            .list(open, close, |reader| item(&mut OpParser { reader, location }).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Reads a type.
    pub fn ty(&mut self) -> Result<Type, Diagnostic> {
        self.reader.ty()
    }

    /// Reads a constant of the kind of `T`, as [`OpPrinter::constant`] prints it.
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
        (self.reader.lexer.peek().rule == Rule::value).then(|| self.reader.argument(arguments)).transpose()
    }

    /// Whether a region comes next.
    pub fn starts_region(&self) -> bool {
        matches!(self.reader.lexer.peek().rule, Rule::region_start | Rule::open_curly)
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

/// The output of one op, for [`CustomSyntax::print`]. The op's name and a space are already written.
pub struct OpPrinter<'p, 'i> {
    pub(super) printer: &'p mut Printer<'i>,
    /// The entry block whose arguments were printed before its region.
    pub(super) introduced: Option<Block>,
}

impl<'i> OpPrinter<'_, 'i> {
    /// The IR being printed.
    pub fn ir(&self) -> &'i Ir {
        self.printer.ir
    }

    /// Writes words, punctuation and spaces.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.printer.constants.out.push_str(text);
        self
    }

    /// Starts a new line inside brackets, indented by `extra` more levels than the op.
    pub fn new_line(&mut self, extra: usize) -> &mut Self {
        self.printer.constants.trim_space();
        self.text("\n").printer.indent(extra);
        self
    }

    /// Writes each item with `write`, with `, ` between them.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            write(self.text(if position == 0 { "" } else { ", " }), item);
        }
        self
    }

    /// Writes a type.
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        self.printer.constants.ty(ty);
        self
    }

    /// Writes a constant of a known kind, without a type.
    pub fn constant<T: AttrValue>(&mut self, value: &T) -> &mut Self {
        self.printer.constants.value_of(T::KIND, value.to_attribute(self.printer.ir));
        self
    }

    /// Writes `@name`.
    pub fn symbol(&mut self, name: Name) -> &mut Self {
        self.printer.constants.symbol(name);
        self
    }

    /// Writes a value's name, or a constant without its type.
    pub fn item(&mut self, item: impl Into<Item>) -> &mut Self {
        self.printer.item(item.into());
        self
    }

    /// Writes a value's name, or a constant with its `: type`.
    pub fn self_typed_item(&mut self, item: impl Into<Item>) -> &mut Self {
        self.printer.self_typed_item(item.into());
        self
    }

    /// Writes `^label`.
    pub fn block(&mut self, block: Block) -> &mut Self {
        self.printer.label(block);
        self
    }

    /// Writes `%name: type` for an argument of a region's entry block, which the region then leaves out.
    pub fn argument(&mut self, argument: Value) -> &mut Self {
        self.introduced = argument.block(self.printer.ir);
        self.printer.argument(argument);
        self
    }

    /// Writes `{ ... }`.
    pub fn region(&mut self, region: Region) -> &mut Self {
        self.printer.region(region, self.introduced.is_some() && self.introduced == region.entry(self.printer.ir));
        self
    }
}

impl std::fmt::Debug for OpParser<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpParser").finish_non_exhaustive()
    }
}

impl std::fmt::Debug for OpPrinter<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpPrinter").finish_non_exhaustive()
    }
}
