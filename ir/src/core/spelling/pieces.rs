//! The pieces of a format that hold constants: the parameters of types and attributes, and the attributes of ops.

use irloom_format::Piece;

use super::constants::{ConstantPrinter, LastPiece};
use super::parameter_printer::ParameterPrinter;
use super::words::dialect_of_parameters;
use crate::core::Attribute;
use crate::core::definition::{FieldDef, ParamDef, Spelling, ValueKind};
use crate::core::graph::is_name_byte;

/// Whether any field spelled in `pieces` passes `is_present`.
pub(crate) fn any_present(pieces: &[Piece], is_present: &dyn Fn(usize) -> bool) -> bool {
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

/// Whether the last token of `before` would run on into `new`.
fn would_join(before: &[u8], new: &[u8]) -> bool {
    let is_word_byte = |byte: u8| byte != b'-' && is_name_byte(byte);
    let run_of = |is_part: &dyn Fn(u8) -> bool| {
        before.split_at(before.iter().rposition(|&byte| !is_part(byte)).map_or(0, |at| at + 1))
    };
    if is_name_byte(new[0]) && matches!(run_of(&is_name_byte).0.last(), Some(b'%' | b'^')) {
        return true;
    }
    let (earlier, word) = run_of(&is_word_byte);
    let starts_as_number = word.first().is_some_and(u8::is_ascii_digit) && !earlier.ends_with(b"@");
    let is_number = starts_as_number && word.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.');
    match (before.last(), new) {
        (Some(b'-'), [b'0'..=b'9' | b'>', ..]) | (Some(b':'), [b':', ..]) | (Some(b'/'), [b'/', ..]) => true,
        (Some(b'e' | b'E'), [b'+' | b'-', ..]) => starts_as_number,
        // A unit may follow a number, as in `4px`.
        (_, [b'e' | b'E', b'0'..=b'9', ..]) | (Some(b'0'), [b'x', _, ..]) if is_number => true,
        (_, [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..]) if is_number => false,
        // In `4x8` the number is a token of its own.
        (Some(b'0'..=b'9'), b"x")
            if starts_as_number && word.iter().all(|&byte| byte.is_ascii_digit() || byte == b'x') =>
        {
            false
        }
        _ => !word.is_empty() && is_word_byte(new[0]),
    }
}

impl ConstantPrinter<'_> {
    /// Absent fields leave no doubled spaces behind, nor any just inside brackets.
    #[inline]
    pub(crate) fn space(&mut self) {
        if !self.out.ends_with([' ', '(', '[', '<']) {
            self.out.push(' ');
        }
    }

    #[inline]
    pub(crate) fn literal(&mut self, literal: &str) {
        if matches!(literal, "," | ")" | "]" | ">") {
            self.trim_space();
        }
        let start = self.out.len();
        self.out.push_str(literal);
        let is_dimension = literal == "x" && self.last_piece == LastPiece::Integer;
        self.end_piece(start, if is_dimension { LastPiece::DimensionMark } else { LastPiece::Other });
    }

    /// Puts a space before the piece that was written from `start` on, if it would otherwise be read as one token with
    /// the text before it. The reader takes `4x8` apart, so that stays.
    #[inline]
    pub(crate) fn end_piece(&mut self, start: usize, piece: LastPiece) {
        let (before, new) = self.out.as_bytes().split_at(start);
        if new.is_empty() {
            return;
        }
        let is_split =
            std::mem::replace(&mut self.last_piece, piece) == LastPiece::DimensionMark && before.ends_with(b"x");
        let stands_apart = before.ends_with(b" ") || matches!(new[0], b',' | b'(' | b')' | b'[' | b']' | b'%' | b' ');
        if !stands_apart && !is_split && would_join(before, new) {
            self.out.insert(start, ' ');
        }
    }

    #[inline]
    pub(crate) fn trim_space(&mut self) {
        if self.out.ends_with(' ') {
            self.out.pop();
        }
    }

    pub(crate) fn attribute_field(&mut self, field: &FieldDef, value: Attribute, rest: &[Piece]) {
        let start = self.out.len();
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
        let is_integer = field.value_kind().is_some_and(ValueKind::holds_integers);
        self.end_piece(start, if is_integer { LastPiece::Integer } else { LastPiece::Other });
    }

    /// Writes `<...>`, if there are parameters.
    pub(crate) fn parameters(&mut self, definition: &'static ParamDef, parameters: &[Attribute]) {
        if parameters.is_empty() {
            return;
        }
        let outer = std::mem::replace(&mut self.dialect, dialect_of_parameters(definition));
        self.out.push('<');
        match definition.spelling {
            Spelling::Format => self.parameter_pieces(definition, &definition.format().pieces, parameters),
            Spelling::Custom(_, print) => print(&mut ParameterPrinter(self), parameters),
            Spelling::Flags(_) if !parameters.contains(&Attribute::TRUE) => self.out.push_str("none"),
            Spelling::Flags(all) if !all.is_empty() && !parameters.contains(&Attribute::FALSE) => {
                self.out.push_str(all)
            }
            Spelling::Flags(_) => {
                let set =
                    definition.parameters().iter().zip(parameters).filter(|&(_, &value)| value == Attribute::TRUE);
                self.list(set, |printer, (field, _)| printer.out.push_str(field.name()));
            }
        }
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
