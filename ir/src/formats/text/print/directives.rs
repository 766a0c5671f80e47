//! What an author's directive prints from.

use irloom_format::Piece;

use super::op_printer::OpPrinter;
use crate::core::definition::{Format, Role};
use crate::core::{Attribute, Ir, Item, Op, Type};

type Print = fn(&mut OpPrinter<'_, '_>, &DirectiveFields<'_>);

/// The [`Directive::print`](crate::syntax::Directive::print) of each directive in an op's format, as the derive puts
/// them into its definition.
#[derive(Debug)]
pub struct PrintDirectives(pub &'static [Print]);

/// The fields that a directive prints. `slot` is a place in the directive's list of fields.
///
/// Each method panics if the directive lists no such slot.
pub struct DirectiveFields<'a> {
    pub(super) ir: &'a Ir,
    pub(super) op: Op,
    pub(super) format: &'a Format,
    pub(super) pieces: &'a [Piece],
}

impl DirectiveFields<'_> {
    #[track_caller]
    fn place(&self, slot: usize) -> (Role, usize) {
        let number = self.pieces.get(slot).and_then(Piece::field).expect("the directive lists a field at this place");
        (self.format.fields[number].role, self.format.fields[number].index)
    }

    /// The items of a group of operands or results.
    #[track_caller]
    pub fn items(&self, slot: usize) -> impl ExactSizeIterator<Item = Item> + Clone + '_ {
        let (ir, op, (role, group)) = (self.ir, self.op, self.place(slot));
        let item = move |index| if role == Role::Result { op.result(ir, index).into() } else { op.operand(ir, index) };
        op.group(ir, role, group).map(item)
    }

    /// Their types.
    #[track_caller]
    pub fn types(&self, slot: usize) -> impl ExactSizeIterator<Item = Type> + Clone + '_ {
        self.items(slot).map(|item| item.ty(self.ir))
    }

    /// An attribute, or its default.
    #[track_caller]
    pub fn attribute(&self, slot: usize) -> Attribute {
        self.op.field_attribute(self.ir, self.place(slot).1)
    }
}

impl std::fmt::Debug for DirectiveFields<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DirectiveFields").finish_non_exhaustive()
    }
}
