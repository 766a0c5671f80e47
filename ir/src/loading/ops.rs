//! The `builtin` ops in which a dialect is defined.

use crate::core::definition::{Arity, RegionKind, ValueKind};
use crate::core::fields::*;
use crate::core::*;

/// Defines a dialect, for `--load-dialect`.
#[derive(Operation, Clone, Copy)]
#[op(name = "builtin.define_dialect")]
#[syntax("$name [doc $doc] $members")]
pub(super) struct DefineDialect {
    /// The prefix of its members' names.
    pub(super) name: SymbolName,
    /// What it is for.
    #[default("")]
    pub(super) doc: Attr<String>,
    /// Its ops, types and attributes, each named without the prefix.
    pub(super) members: Sequence,
}

/// Defines an op.
#[derive(Operation, Clone, Copy)]
#[op(name = "builtin.define_op", inside(DefineDialect))]
#[syntax("$name [is $traits] [inside $parents] [syntax $syntax] [doc $doc] $fields")]
pub(super) struct DefineOp {
    pub(super) name: SymbolName,
    pub(super) traits: Attr<Vec<Trait>>,
    /// The full names of the ops that may hold it; any may, if there are none.
    pub(super) parents: Attr<Vec<String>>,
    /// Its format; without one, each field is written `name(...)`.
    pub(super) syntax: Attr<Option<String>>,
    #[default("")]
    pub(super) doc: Attr<String>,
    pub(super) fields: SymbolTable,
}

/// Defines a type.
#[derive(Operation, Clone, Copy)]
#[op(name = "builtin.define_type", inside(DefineDialect))]
#[syntax("$name [syntax $syntax] [doc $doc] [$parameters]")]
pub(super) struct DefineType {
    pub(super) name: SymbolName,
    /// The format of the text between `<` and `>`.
    pub(super) syntax: Attr<Option<String>>,
    #[default("")]
    pub(super) doc: Attr<String>,
    /// An `attribute` for each.
    pub(super) parameters: SymbolTable,
}

/// Defines an attribute: one with parameters, or an enum of keywords.
#[derive(Operation, Clone, Copy)]
#[op(name = "builtin.define_attribute", inside(DefineDialect))]
#[syntax("$name [cases $cases] [syntax $syntax] [doc $doc] [$parameters]")]
pub(super) struct DefineAttribute {
    pub(super) name: SymbolName,
    /// An enum's keywords.
    pub(super) cases: Attr<Vec<String>>,
    /// The format of the text between `<` and `>`.
    pub(super) syntax: Attr<Option<String>>,
    #[default("")]
    pub(super) doc: Attr<String>,
    /// An `attribute` for each.
    pub(super) parameters: SymbolTable,
}

/// Gives an op a group of values or constants. With neither `types` nor `families`, any type will do.
#[derive(Operation, Clone, Copy)]
#[op(name = "builtin.operand", inside(DefineOp))]
#[syntax("$name $incoming [$arity] [: $types] [any $families] [doc $doc]")]
pub(super) struct OperandField {
    pub(super) name: SymbolName,
    /// It is a phi's pairs, of any number.
    pub(super) incoming: Flag,
    #[default(Arity::One)]
    pub(super) arity: Attr<Arity>,
    pub(super) types: Attr<Vec<Type>>,
    /// Each is `integer`, `float`, or the full name of a dialect's type.
    pub(super) families: Attr<Vec<String>>,
    #[default("")]
    pub(super) doc: Attr<String>,
}

/// Gives an op a group of operands that are constants of one kind.
#[derive(Operation, Clone, Copy)]
#[op(name = "builtin.constant_operand", inside(DefineOp))]
#[syntax("$name [$arity] : $kind [$target] [doc $doc]")]
pub(super) struct ConstantField {
    pub(super) name: SymbolName,
    #[default(Arity::One)]
    pub(super) arity: Attr<Arity>,
    pub(super) kind: Attr<Kind>,
    /// The full name of the attribute for `dialect`, or of the op that a `symbol` must find.
    pub(super) target: Attr<Option<String>>,
    #[default("")]
    pub(super) doc: Attr<String>,
}

/// Gives an op a group of results, whose types are stated as an operand's are.
#[derive(Operation, Clone, Copy)]
#[op(name = "builtin.result", inside(DefineOp))]
#[syntax("$name [$arity] [: $types] [any $families] [doc $doc]")]
pub(super) struct ResultField {
    pub(super) name: SymbolName,
    #[default(Arity::One)]
    pub(super) arity: Attr<Arity>,
    pub(super) types: Attr<Vec<Type>>,
    pub(super) families: Attr<Vec<String>>,
    #[default("")]
    pub(super) doc: Attr<String>,
}

/// Gives an op an attribute, or a type or attribute a parameter.
#[derive(Operation, Clone, Copy)]
#[op(name = "builtin.attribute", inside(DefineOp, DefineType, DefineAttribute))]
#[syntax("$name [$wrappers] : $kind [$target] [default $default] [doc $doc]")]
pub(super) struct AttributeField {
    pub(super) name: SymbolName,
    /// From the outside in: `optional, list` is a list that may be absent.
    pub(super) wrappers: Attr<Vec<Wrapper>>,
    pub(super) kind: Attr<Kind>,
    /// The full name of the attribute for `dialect`, or of the op that a `symbol` must find.
    pub(super) target: Attr<Option<String>>,
    /// What it is when it is left out. An enum's case is given as a string.
    pub(super) default: Attr<Option<Attribute>>,
    #[default("")]
    pub(super) doc: Attr<String>,
}

/// Gives an op a region; or, as its last, any number with control flow.
#[derive(Operation, Clone, Copy)]
#[op(name = "builtin.region", inside(DefineOp))]
#[syntax("$name [$kind] $variadic [doc $doc]")]
pub(super) struct RegionField {
    pub(super) name: SymbolName,
    pub(super) variadic: Flag,
    #[default(RegionKind::ControlFlow)]
    pub(super) kind: Attr<RegionKind>,
    #[default("")]
    pub(super) doc: Attr<String>,
}

/// Gives an op a block to branch to, or any number.
#[derive(Operation, Clone, Copy)]
#[op(name = "builtin.successor", inside(DefineOp))]
#[syntax("$name $variadic [passes $arguments] [doc $doc]")]
pub(super) struct SuccessorField {
    pub(super) name: SymbolName,
    pub(super) variadic: Flag,
    /// The operands that become the block's arguments.
    pub(super) arguments: Attr<Option<SymbolRef<OperandField>>>,
    #[default("")]
    pub(super) doc: Attr<String>,
}

/// Says that operands and results of an op share a type.
#[derive(Operation, Clone, Copy)]
#[op(name = "builtin.same_type", inside(DefineOp))]
#[syntax("$fields")]
pub(super) struct SameType {
    pub(super) fields: Attr<Vec<SymbolRef>>,
}

crate::op_set! {
    pub(super) enum Member { DefineOp, DefineType, DefineAttribute }
}

crate::op_set! {
    pub(super) enum Field { OperandField, ConstantField, ResultField, AttributeField, RegionField, SuccessorField }
}

/// What an attribute holds around its kind.
#[derive(Attribute, Clone, Copy)]
#[attribute(name = "builtin.wrapper")]
pub(super) enum Wrapper {
    Optional,
    List,
}

/// A kind of constant. A `flag` is written as its field's name, and a `symbol_name` names its op.
#[derive(Attribute, Clone, Copy, PartialEq, Eq)]
#[attribute(name = "builtin.kind")]
pub(super) enum Kind {
    Any,
    Bool,
    Flag,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    Float,
    Decimal,
    String,
    Bytes,
    SymbolName,
    Text,
    Asset,
    Type,
    Symbol,
    Dialect,
}

/// The kinds that name no other definition. Narrower integers come first.
pub(super) const PLAIN_KINDS: [(Kind, &ValueKind); 20] = [
    (Kind::Any, Attribute::KIND),
    (Kind::Bool, bool::KIND),
    (Kind::Flag, &ValueKind::Flag),
    (Kind::U8, u8::KIND),
    (Kind::I8, i8::KIND),
    (Kind::U16, u16::KIND),
    (Kind::I16, i16::KIND),
    (Kind::U32, u32::KIND),
    (Kind::I32, i32::KIND),
    (Kind::U64, u64::KIND),
    (Kind::I64, i64::KIND),
    (Kind::Float, f64::KIND),
    (Kind::Decimal, Decimal::KIND),
    (Kind::String, String::KIND),
    (Kind::Bytes, Name::KIND),
    (Kind::SymbolName, &ValueKind::SymbolName),
    (Kind::Text, Text::KIND),
    (Kind::Asset, Asset::KIND),
    (Kind::Type, Type::KIND),
    (Kind::Symbol, &ValueKind::Symbol(None)),
];

pub(super) const INTEGERS: &str = "integer";
pub(super) const FLOATS: &str = "float";

pub(super) fn with_defining_ops(builtin: Dialect) -> Dialect {
    let ops = builtin.with_ops::<DefineDialect>().with_ops::<Member>().with_ops::<Field>().with_ops::<SameType>();
    let enums = ops.with_attribute::<Trait>().with_attribute::<Arity>().with_attribute::<RegionKind>();
    enums.with_attribute::<Wrapper>().with_attribute::<Kind>()
}
