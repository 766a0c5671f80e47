//! What hand-written syntax prints with.

use super::printer::Printer;
use crate::core::{AttrValue, Attribute, Block, Ir, Item, Name, Op, Region, Type, Value};

/// An op's [`CustomSyntax::print`](crate::syntax::CustomSyntax::print), as the derive puts it into its definition.
#[derive(Debug)]
pub struct PrintOp(pub fn(Op, &mut OpPrinter<'_, '_>));

/// The output of one op, for [`CustomSyntax::print`](crate::syntax::CustomSyntax::print). The op's name and a space are already written.
pub struct OpPrinter<'p, 'i> {
    pub(super) printer: &'p mut Printer<'i>,
    /// The entry block whose arguments were printed before its region.
    pub(super) introduced: Option<Block>,
    pub(super) has_attributes_placed: bool,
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

    /// Starts a new line, indented by `extra` more levels than the op.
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

    /// Writes `before` and a dictionary, if there are entries, in place of the op's trailing `attributes {...}`.
    pub(in super::super) fn place_attributes(
        &mut self,
        before: &str,
        entries: impl Iterator<Item = (Name, Attribute)>,
    ) -> bool {
        self.has_attributes_placed = true;
        let mut entries = entries.peekable();
        let has_entries = entries.peek().is_some();
        if has_entries {
            self.text(before).printer.constants.dictionary(entries);
        }
        has_entries
    }

    /// Writes `{ ... }`.
    pub fn region(&mut self, region: Region) -> &mut Self {
        self.printer.region(region, self.introduced.is_some() && self.introduced == region.entry(self.printer.ir));
        self
    }
}

impl std::fmt::Debug for OpPrinter<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpPrinter").finish_non_exhaustive()
    }
}
