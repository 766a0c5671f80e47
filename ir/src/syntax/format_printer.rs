//! Prints the custom form of an op, type or attribute from its format.

use irloom_format::{Piece, contains};

use super::constant_printer::ConstantPrinter;
use super::printer::Printer;
use crate::definition::{FieldDef, Format, ParamDef, RegionKind, Role, ValueKind};
use crate::{Attribute, Block, Item, Op};

/// Whether any field spelled in `pieces` passes `is_present`.
fn any_present(pieces: &[Piece], is_present: &dyn Fn(usize) -> bool) -> bool {
    pieces.iter().any(|piece| match piece {
        Piece::Optional(inner) => any_present(inner, is_present),
        other => other.field().is_some_and(is_present),
    })
}

/// Whether the reader, having read an untyped constant, could take the next piece for its type.
fn colon_follows(rest: &[Piece]) -> bool {
    match rest.iter().find(|piece| **piece != Piece::Space) {
        Some(Piece::Optional(inner)) => colon_follows(inner),
        next => matches!(next, Some(Piece::Literal(literal)) if literal == ":"),
    }
}

impl ConstantPrinter<'_> {
    /// Absent fields leave no doubled spaces behind, nor any just inside brackets.
    #[inline]
    fn space(&mut self) {
        if !self.out.ends_with([' ', '(', '[', '<']) {
            self.out.push(' ');
        }
    }

    #[inline]
    fn literal(&mut self, literal: &str) {
        if matches!(literal, "," | ")" | "]" | ">") {
            self.trim_space();
        }
        self.out.push_str(literal);
    }

    #[inline]
    pub(super) fn trim_space(&mut self) {
        if self.out.ends_with(' ') {
            self.out.pop();
        }
    }

    fn attribute_field(&mut self, field: &FieldDef, value: Attribute, rest: &[Piece]) {
        match field.value_kind() {
            Some(ValueKind::Flag) => self.out.push_str(if value == Attribute::TRUE { field.name() } else { "" }),
            Some(ValueKind::Optional(_)) if value == Attribute::UNIT => {}
            Some(ValueKind::List(element)) => {
                self.list(value.children(self.context), |printer, item| printer.value_of(element, item))
            }
            Some(kind) if matches!(kind.without_option(), ValueKind::Any) && colon_follows(rest) => {
                self.untyped_constant(value);
                self.out.push_str(" : ");
                self.ty(value.ty(self.context));
            }
            kind => self.value_of(kind.unwrap_or(&ValueKind::Any), value),
        }
    }

    /// Writes `<...>`, if there are parameters.
    pub(super) fn parameters(&mut self, definition: &'static ParamDef, parameters: &[Attribute]) {
        if parameters.is_empty() {
            return;
        }
        let outer = std::mem::replace(&mut self.dialect, definition.name().split('.').next().unwrap_or_default());
        self.out.push('<');
        self.parameter_pieces(definition, &definition.format().pieces, parameters);
        self.literal(">");
        self.dialect = outer;
    }

    fn parameter_pieces(&mut self, definition: &'static ParamDef, pieces: &[Piece], parameters: &[Attribute]) {
        let context = self.context;
        let is_present =
            |number: usize| definition.parameters()[number].default_value(context) != Some(parameters[number]);
        for (position, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Space => self.space(),
                Piece::Literal(literal) => self.literal(literal),
                Piece::Optional(inner) if any_present(inner, &is_present) => {
                    self.parameter_pieces(definition, inner, parameters)
                }
                &Piece::Field(number) => {
                    self.attribute_field(&definition.parameters()[number], parameters[number], &pieces[position + 1..])
                }
                _ => {}
            }
        }
    }
}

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
            Role::Region => {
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
                &Piece::TypeOf(number) => {
                    let field = format.fields[number];
                    let ty = |index| {
                        if field.role == Role::Result {
                            op.result(ir, index).ty(ir)
                        } else {
                            op.operand(ir, index).ty(ir)
                        }
                    };
                    self.constants.list(op.group(ir, field.role, field.index).map(ty), ConstantPrinter::ty);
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
        match field.role {
            Role::Attribute => {
                self.constants.attribute_field(field.definition, op.field_attribute(ir, field.index), rest)
            }
            Role::Region => {
                self.region(op.region(ir, field.index), contains(&format.pieces, &Piece::ArgumentsOf(number)))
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
    }
}
