//! Prints the custom form of an op from its format.

use irloom_format::{Piece, contains};

use super::directives::{DirectiveFields, PrintDirectives};
use super::op_printer::OpPrinter;
use super::printer::Printer;
use crate::core::definition::{Format, RegionKind, Role};
use crate::core::spelling::{ConstantPrinter, LastPiece, any_present};
use crate::core::{Block, Item, Op};

impl Printer<'_> {
    /// Whether the reader could infer each result's type from this op's text and the text above it.
    pub(super) fn can_infer_types(&self, op: Op, format: &Format) -> bool {
        let is_known = |item: Item| item.as_value().is_none_or(|value| self.names.is_printed(value));
        let is_open = |role| {
            format
                .fields
                .iter()
                .any(|field| field.role == role && !field.is_type_spelled && field.definition.type_rule().is_some())
        };
        !is_open(Role::Result) || !is_open(Role::Operand) || op.operands(self.ir).all(is_known)
    }

    fn is_present(&self, op: Op, format: &Format, number: usize) -> bool {
        let (ir, field) = (self.ir, format.fields[number]);
        match field.role {
            Role::Attribute => op.stored_field_attribute(ir, field.index).is_some(),
            Role::Region if !field.definition.arity().is_list() => {
                let region = op.region(ir, field.index);
                let is_blank = |block: Block| block.first_op(ir).is_none() && block.arguments(ir).len() == 0;
                region.entry(ir).is_some_and(|entry| region.kind(ir) == RegionKind::ControlFlow || !is_blank(entry))
            }
            role => !op.group(ir, role, field.index).is_empty(),
        }
    }

    pub(super) fn pieces(&mut self, op: Op, format: &Format, pieces: &[Piece]) {
        let ir = self.ir;
        for (position, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Space => self.constants.space(),
                Piece::Literal(literal) => self.constants.literal(literal),
                Piece::Optional(inner) if any_present(inner, &|number| self.is_present(op, format, number)) => {
                    self.pieces(op, format, inner)
                }
                Piece::Optional(_) => {}
                &Piece::Field(number) => self.field(op, format, number, &pieces[position + 1..]),
                &Piece::Dictionary { has_keyword } => {
                    let unspelled = format.fields.iter().enumerate().filter(|&(number, field)| {
                        field.role == Role::Attribute
                            && op.stored_field_attribute(ir, field.index).is_some()
                            && !contains(pieces, &Piece::Field(number))
                    });
                    let entries = unspelled
                        .filter_map(|(_, field)| op.field_entry(ir, field.index))
                        .chain(op.extra_attributes(ir));
                    self.optional_dictionary(if has_keyword { "attributes " } else { "" }, entries);
                }
                Piece::Directive { number, pieces, .. } => {
                    let printers = op.definition(ir).and_then(|op| op.directives?[1].downcast_ref());
                    let PrintDirectives(printers) = printers.expect("the derive lists each directive of a format");
                    let printer = &mut OpPrinter { printer: self, introduced: None, has_attributes_placed: false };
                    printers[*number](printer, &DirectiveFields { ir, op, format, pieces });
                }
                &Piece::TypeOf(number) | &Piece::TypeList(number) => {
                    let field = format.fields[number];
                    let ty = |index| {
                        if field.role == Role::Result {
                            op.result(ir, index).ty(ir)
                        } else {
                            op.operand(ir, index).ty(ir)
                        }
                    };
                    let start = self.constants.out.len();
                    let types = op.group(ir, field.role, field.index).map(ty);
                    if let Piece::TypeList(_) = piece {
                        self.constants.type_list(types);
                    } else {
                        self.constants.list(types, ConstantPrinter::ty);
                    }
                    self.constants.end_piece(start, LastPiece::Other);
                }
                &Piece::ArgumentsOf(number) => {
                    let entry = op.region(ir, format.fields[number].index).entry(ir);
                    self.constants.out.push('(');
                    self.list(entry.into_iter().flat_map(|entry| entry.arguments(ir)), Self::argument);
                    self.constants.out.push(')');
                }
            }
        }
    }

    fn field(&mut self, op: Op, format: &Format, number: usize, rest: &[Piece]) {
        let (ir, field) = (self.ir, format.fields[number]);
        let (group, is_phi) = (op.group(ir, field.role, field.index), op.is_phi(ir));
        let start = self.constants.out.len();
        match field.role {
            Role::Attribute => {
                return self.constants.attribute_field(field.definition, op.field_attribute(ir, field.index), rest);
            }
            Role::Region if field.definition.arity().is_list() => {
                return self.list(group.map(|index| op.region(ir, index)), |printer, region| {
                    printer.custom_region(region, false)
                });
            }
            Role::Region => {
                return self
                    .custom_region(op.region(ir, field.index), contains(&format.pieces, &Piece::ArgumentsOf(number)));
            }
            Role::Successor => self.list(group.map(|index| op.successor(ir, index)), Self::label),
            _ => self.list(group, |printer, index| {
                if is_phi {
                    printer.constants.out.push('[');
                }
                match (op.operand(ir, index), field.definition.value_kind()) {
                    (Item::Constant(constant), Some(kind)) => printer.constants.value_of(kind, constant),
                    (item, _) if field.is_type_spelled => printer.item(item),
                    (item, _) => printer.self_typed_item(item),
                }
                if is_phi {
                    printer.constants.out.push_str(", ");
                    printer.label(op.incoming_block(ir, index));
                    printer.constants.out.push(']');
                }
            }),
        }
        self.constants.end_piece(start, LastPiece::Other);
    }
}
