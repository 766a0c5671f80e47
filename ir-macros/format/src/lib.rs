//! The language of `#[syntax("...")]` strings. Internal to `irloom`: depend on that crate instead.
//!
//! The derives compile a string to report its faults at compile time. The engine compiles the same
//! string again when it first needs it, so definitions loaded at run time get the same checks.

#![forbid(unsafe_code)]

mod ambiguity;
mod parse;

use std::ops::Range;

/// What a field is to its op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A group of values or constants.
    Operand,
    /// The pairs of a phi.
    Incoming,
    /// A group of results.
    Result,
    /// A constant held by name, or a parameter of a type or attribute.
    Attribute,
    /// A boolean attribute, spelled as its own name when set.
    Flag,
    /// A region.
    Region,
    /// A group of successors.
    Successor,
}

/// The token that a field's text begins with, as far as it can be known from the definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    /// A value or any constant.
    Item,
    /// A number.
    Number,
    /// A quoted string.
    String,
    /// `@name`.
    Symbol,
    /// `^name`.
    Block,
    /// A type.
    Type,
    /// The dictionary of `attr-dict`.
    Dictionary,
    /// Whatever an author's directive reads, of which nothing is known.
    Directive,
    /// This exact word or punctuation.
    Literal(String),
    /// A constant of the Rust type with this name.
    Other(String),
}

/// What the format needs to know about a field.
#[derive(Clone, Debug)]
pub struct Field {
    /// The name after `$`.
    pub name: String,
    /// What the field is.
    pub role: Role,
    /// Whether it may be absent, empty, or at its default.
    pub optional: bool,
    /// Whether it is a comma-separated list.
    pub list: bool,
    /// How its text begins.
    pub start: Start,
}

/// One element of a compiled format. Numbers index the fields given to [`compile`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// A word or punctuation.
    Literal(String),
    /// Printed as one space; ignored when reading.
    Space,
    /// `$field`.
    Field(usize),
    /// `type($field)`.
    TypeOf(usize),
    /// `args($region)`: the arguments of the region's entry block, in parentheses.
    ArgumentsOf(usize),
    /// `type-list($field)`: types as after the arrow of a function type, so one alone needs no parentheses.
    TypeList(usize),
    /// `attr-dict`, or with the keyword `attributes`: a dictionary of all that has no other place.
    Dictionary {
        /// It is written after `attributes`.
        has_keyword: bool,
    },
    /// `custom<Name>($a, type($b))`: the author's Rust type `Name` reads and prints these pieces.
    Directive {
        /// That type.
        name: String,
        /// The place of this directive among those of the format.
        number: usize,
        /// Each a [`Piece::Field`] or [`Piece::TypeOf`].
        pieces: Vec<Piece>,
    },
    /// `[...]`: present when one of the optional fields in it is.
    Optional(Vec<Piece>),
}

impl Piece {
    /// The field that this piece spells.
    pub fn field(&self) -> Option<usize> {
        match *self {
            Piece::Field(field) | Piece::TypeOf(field) | Piece::TypeList(field) | Piece::ArgumentsOf(field) => {
                Some(field)
            }
            _ => None,
        }
    }
}

/// A fault in a format.
#[derive(Clone, Debug)]
pub struct Error {
    /// What is wrong, and how to mend it.
    pub message: String,
    /// Where.
    pub place: Place,
}

impl Error {
    /// The message, followed by `format` with the fault underlined if it lies there.
    pub fn with_excerpt(&self, format: &str) -> String {
        let Place::Text(range) = &self.place else { return self.message.clone() };
        let (indent, width) = (format[..range.start].chars().count(), format[range.clone()].chars().count().max(1));
        format!("{}\n  {format}\n  {}{}", self.message, " ".repeat(indent), "^".repeat(width))
    }
}

/// What an [`Error`] points at.
#[derive(Clone, Debug)]
pub enum Place {
    /// These bytes of the format.
    Text(Range<usize>),
    /// The field with this index.
    Field(usize),
}

/// Compiles `text`, checking that it spells every field and can be read in one way only.
pub fn compile(text: &str, fields: &[Field]) -> Result<Vec<Piece>, Error> {
    let pieces = parse::parse(text, fields)?;
    for (index, field) in fields.iter().enumerate() {
        let is_in_dictionary = matches!(field.role, Role::Attribute | Role::Flag) && has_dictionary(&pieces);
        if field.role != Role::Result && !is_in_dictionary && !contains(&pieces, &Piece::Field(index)) {
            let name = &field.name;
            let spelling = if field.optional { format!("[{name} ${name}]") } else { format!("${name}") };
            return Err(Error {
                message: format!("the syntax leaves out `{name}`, so printing would lose it; add `{spelling}`"),
                place: Place::Field(index),
            });
        }
    }
    ambiguity::check(&pieces, fields)?;
    Ok(pieces)
}

/// Stands for nothing. It parts two pieces that have no space between them, or at the start the op's name from the rest.
pub const GLUE: &str = "``";

/// Whether `wanted` occurs in `pieces`, at any depth.
pub fn contains(pieces: &[Piece], wanted: &Piece) -> bool {
    pieces.iter().any(|piece| match (piece, wanted) {
        (Piece::Optional(inner) | Piece::Directive { pieces: inner, .. }, _) => contains(inner, wanted),
        (Piece::TypeList(field), Piece::TypeOf(wanted)) => field == wanted,
        _ => piece == wanted,
    })
}

/// Whether the format has a place for the attribute dictionary.
pub fn has_dictionary(pieces: &[Piece]) -> bool {
    pieces.iter().any(|piece| matches!(piece, Piece::Dictionary { .. }))
}

/// The names of the format's directives, in the order of their numbers.
pub fn directives(pieces: &[Piece]) -> impl Iterator<Item = &str> {
    pieces.iter().filter_map(|piece| if let Piece::Directive { name, .. } = piece { Some(&**name) } else { None })
}

/// The format of an op that states none: each field as `name(...)`, then result types, then regions.
pub fn keyword_form(fields: &[Field], is_inferred: impl Fn(usize) -> bool) -> String {
    let mut words = Vec::new();
    let mut regions = Vec::new();
    for (index, Field { name, role, optional, .. }) in fields.iter().enumerate() {
        let wrap = |text: String| if *optional { format!("[{text}]") } else { text };
        match role {
            Role::Flag => words.push(format!("${name}")),
            Role::Region => regions.push(format!("[{name} ${name}]")),
            Role::Result if is_inferred(index) => {}
            Role::Result => words.push(wrap(format!("{name}(type(${name}))"))),
            _ if name == "type" || name == "args" => words.push(wrap(format!("`{name}`(${name})"))),
            _ => words.push(wrap(format!("{name}(${name})"))),
        }
    }
    words.extend(regions);
    words.join(" ")
}

/// The format of a type or attribute that states none.
pub fn parameter_form(parameters: &[Field]) -> String {
    match parameters {
        [only] => format!("${}", only.name),
        _ => keyword_form(parameters, |_| false),
    }
}

/// The message for a result whose type no part of the definition gives.
pub fn uninferable(name: &str) -> String {
    format!(
        "the type of `{name}` cannot be inferred; add `type(${name})` to the syntax, or tie it to an operand with `same_type`"
    )
}

/// Whether `text` can be one part of a name.
pub fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_') && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// The candidate nearest to `word`, if one is near enough to be what was meant.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = word.chars().count().div_ceil(3).min(4);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= tolerance * 4)
        .map(|candidate| (strsim::osa_distance(word, candidate), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}
