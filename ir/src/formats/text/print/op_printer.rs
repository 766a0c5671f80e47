//! What hand-written syntax prints with.

use super::printer::Printer;
use crate::core::definition::Role;
use crate::core::{AttrValue, Attribute, Block, Ir, Item, Name, Op, Region, Type, Value};

/// An op's [`CustomSyntax::print`](crate::syntax::CustomSyntax::print) and `can_print`, as the derive puts them into its definition.
#[derive(Debug)]
pub struct PrintOp(pub fn(Op, &mut OpPrinter<'_, '_>), pub fn(Op, &Ir) -> bool);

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
        self.printer.optional_dictionary(before, entries)
    }

    /// Writes `before` and a dictionary of the op's attributes, unless it would be empty. The fields named in `spelled`
    /// are left out. Nothing is then added after the op.
    pub fn attributes(&mut self, before: &str, op: Op, spelled: &[&str]) -> &mut Self {
        let ir = self.ir();
        let fields =
            op.definition(ir).map_or(&[][..], |definition| definition.fields(Role::Attribute)).iter().enumerate();
        let unspelled = fields
            .filter(|(_, field)| !spelled.contains(&field.name()))
            .filter_map(|(index, _)| op.field_entry(ir, index));
        self.place_attributes(before, unspelled.chain(op.extra_attributes(ir)));
        self
    }

    /// Writes any constant, with its `: type` if it needs one.
    pub fn attribute(&mut self, attribute: Attribute) -> &mut Self {
        self.printer.constants.attribute(attribute);
        self
    }

    /// Writes types as after the arrow of a function type: one alone, or any number in parentheses.
    pub fn type_list(&mut self, types: impl ExactSizeIterator<Item = Type> + Clone) -> &mut Self {
        self.printer.constants.type_list(types);
        self
    }

    /// Writes `%name` for an argument of a region's entry block, which the region then leaves out.
    pub fn argument_name(&mut self, argument: Value) -> &mut Self {
        self.introduced = argument.block(self.printer.ir);
        self.printer.unlabelled = self.introduced;
        self.printer.argument_name(argument);
        self
    }

    /// Writes ` loc(...)` for such an argument, if locations are printed.
    pub fn argument_location(&mut self, argument: Value) -> &mut Self {
        self.printer.location(|ir| argument.location(ir));
        self
    }

    /// Writes `(%argument = %item, ...)`.
    pub fn bindings(&mut self, bindings: impl IntoIterator<Item = (Value, Item)>) -> &mut Self {
        self.text("(")
            .list(bindings, |printer, (argument, item)| printer.argument_name(argument).text(" = ").item(item))
            .text(")")
    }

    /// Writes `{ ... }`.
    pub fn region(&mut self, region: Region) -> &mut Self {
        self.printer
            .custom_region(region, self.introduced.is_some() && self.introduced == region.entry(self.printer.ir));
        self
    }
}

impl std::fmt::Debug for OpPrinter<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpPrinter").finish_non_exhaustive()
    }
}
