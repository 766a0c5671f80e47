//! An op's or type's format, compiled for the reader and the printer.

use irloom_format::{self as language, Piece, Start};

use super::{Arity, Content, FieldDef, OpDef, Role, ValueKind};

pub(crate) struct Format {
    pub(crate) pieces: Vec<Piece>,
    /// What the numbers in the pieces stand for.
    pub(crate) fields: Vec<FormatField>,
    /// An `x` directly follows something, as in `4x8`.
    pub(crate) has_dimensions: bool,
    pub(crate) has_dictionary: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct FormatField {
    pub(crate) role: Role,
    pub(crate) index: usize,
    pub(crate) definition: &'static FieldDef,
    /// The text settles this field's types without looking at any operand.
    pub(crate) is_type_spelled: bool,
    /// The format has `type($field)` for it.
    pub(crate) has_type_piece: bool,
}

impl Format {
    pub(crate) fn of_op(op: &OpDef, text: &str) -> Result<Format, language::Error> {
        let mut format = Self::compile(op.all_fields(), op.is_phi(), text)?;
        let stated: Vec<_> = format
            .fields
            .iter()
            .filter(|field| field.is_type_spelled && field.definition.arity() == Arity::One)
            .copied()
            .collect();
        for field in &mut format.fields {
            let shares_with = |other: &FormatField| {
                op.same_types
                    .iter()
                    .any(|set| set.contains(&(field.role, field.index)) && set.contains(&(other.role, other.index)))
            };
            field.is_type_spelled |= stated.iter().any(shares_with);
        }
        Ok(format)
    }

    pub(crate) fn of_parameters(parameters: &'static [FieldDef], text: &str) -> Result<Format, language::Error> {
        Self::compile(parameters.iter().enumerate().map(|(index, field)| (Role::Attribute, index, field)), false, text)
    }

    /// The keyword form of an op that is defined at run time.
    pub(crate) fn default_for_op(fields: [&[FieldDef]; 5], same_types: &[&[(Role, usize)]], is_phi: bool) -> String {
        let places =
            Role::ALL.into_iter().flat_map(|role| (0..fields[role as usize].len()).map(move |index| (role, index)));
        let places: Vec<_> = places.collect();
        let described: Vec<_> = places
            .iter()
            .map(|&(role, index)| describe_for_default(role, &fields[role as usize][index], is_phi))
            .collect();
        language::keyword_form(&described, |position| is_implied(fields, same_types, places[position].1, |_| false))
    }

    pub(crate) fn default_for_parameters(parameters: &[FieldDef]) -> String {
        let described = parameters.iter().map(|field| describe_for_default(Role::Attribute, field, false));
        language::parameter_form(&described.collect::<Vec<_>>())
    }

    /// Checks that the text and the op's table, without any Rust code, give the type of every result.
    pub(crate) fn check_results(&self, op: &OpDef) -> Result<(), language::Error> {
        let results = || self.fields.iter().enumerate().filter(|(_, field)| field.role == Role::Result);
        let is_spelled = |index: usize| results().any(|(_, field)| field.index == index && field.has_type_piece);
        let fields = Role::ALL.map(|role| op.fields(role));
        match results()
            .find(|(_, field)| !field.has_type_piece && !is_implied(fields, op.same_types, field.index, is_spelled))
        {
            Some((position, field)) => Err(language::Error {
                message: language::uninferable(field.definition.name()),
                place: language::Place::Field(position),
            }),
            None => Ok(()),
        }
    }

    fn compile(
        fields: impl Iterator<Item = (Role, usize, &'static FieldDef)>,
        is_phi: bool,
        text: &str,
    ) -> Result<Format, language::Error> {
        let fields: Vec<_> = fields.collect();
        let described: Vec<_> =
            fields.iter().map(|&(role, _, field)| describe(role, field, is_phi, start_of)).collect();
        let pieces = language::compile(text, &described)?;
        let resolve = |(position, (role, index, definition)): (usize, (Role, usize, &'static FieldDef))| {
            let is_fixed = definition.type_rule().is_some_and(|rule| rule.is_fixed());
            let has_type_piece = language::contains(&pieces, &Piece::TypeOf(position));
            FormatField { role, index, definition, is_type_spelled: is_fixed || has_type_piece, has_type_piece }
        };
        Ok(Format {
            fields: fields.into_iter().enumerate().map(resolve).collect(),
            has_dimensions: has_tight_x(&pieces),
            has_dictionary: language::has_dictionary(&pieces),
            pieces,
        })
    }
}

fn has_tight_x(pieces: &[Piece]) -> bool {
    pieces.iter().enumerate().any(|(position, piece)| match piece {
        Piece::Literal(literal) => literal == "x" && (position == 0 || pieces[position - 1] != Piece::Space),
        Piece::Optional(inner) => has_tight_x(inner),
        _ => false,
    })
}

/// Whether a result's type is fixed, or shared with an operand, an earlier result or one whose type is spelled.
fn is_implied(
    fields: [&[FieldDef]; 5],
    same_types: &[&[(Role, usize)]],
    result: usize,
    is_spelled: impl Fn(usize) -> bool,
) -> bool {
    let own = &fields[Role::Result as usize][result];
    let settles = |&(role, index): &(Role, usize)| {
        !fields[role as usize][index].arity().allows(0)
            && (role == Role::Operand || index < result || is_spelled(index))
    };
    let is_shared = same_types.iter().any(|set| set.contains(&(Role::Result, result)) && set.iter().any(settles));
    own.arity() == Arity::One && (is_shared || own.type_rule().is_some_and(|rule| rule.is_fixed()))
}

/// A keyword form does not depend on how fields start, so this follows no link: its target may not exist yet.
fn describe_for_default(role: Role, field: &FieldDef, is_phi: bool) -> language::Field {
    describe(role, field, is_phi, |_| Start::Item)
}

fn describe(role: Role, field: &FieldDef, is_phi: bool, start_of: fn(&ValueKind) -> Start) -> language::Field {
    let name = field.name().to_owned();
    let literal = |text: &str| Start::Literal(text.to_owned());
    let kind = field.value_kind().map(ValueKind::without_option);
    let is_bare_list = role == Role::Attribute && matches!(field.value_kind(), Some(ValueKind::List(_)));
    let (role, start) = match (role, kind, field.content()) {
        (Role::Operand, ..) if is_phi => (language::Role::Incoming, literal("[")),
        (Role::Operand, None, _) => (language::Role::Operand, Start::Item),
        (Role::Operand, Some(kind), _) => (language::Role::Operand, start_of(kind)),
        (_, Some(ValueKind::Flag), _) => (language::Role::Flag, literal(&name)),
        (_, Some(ValueKind::List(element)), _) if is_bare_list => (language::Role::Attribute, start_of(element)),
        (_, Some(kind), _) => (language::Role::Attribute, start_of(kind)),
        (_, _, Content::Region(_)) => (language::Role::Region, literal("{")),
        (_, _, Content::Block { .. }) => (language::Role::Successor, Start::Block),
        _ => (language::Role::Result, Start::Type),
    };
    let optional = field.arity().allows(0) || is_bare_list || role == language::Role::Region;
    language::Field { name, role, optional, list: field.arity().is_list() || is_bare_list, start }
}

/// The derives judge the same thing from a field's Rust type. This must find no more ambiguity than they do.
fn start_of(kind: &ValueKind) -> Start {
    match kind {
        ValueKind::Dialect(definition) | ValueKind::Numbered(definition, _) => {
            Start::Other(definition.get().name().to_owned())
        }
        ValueKind::Int { .. } | ValueKind::Float | ValueKind::Decimal => Start::Number,
        ValueKind::String | ValueKind::Bytes | ValueKind::Text => Start::String,
        ValueKind::Symbol(_) | ValueKind::SymbolName => Start::Symbol,
        ValueKind::Type => Start::Type,
        ValueKind::Any => Start::Item,
        ValueKind::List(_) => Start::Literal("[".to_owned()),
        other => Start::Other(other.to_string()),
    }
}
