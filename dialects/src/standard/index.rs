//! Arithmetic on `index`, whose width is the target's.

#![allow(missing_docs, reason = "the fields of an op are named as in its syntax, which the reference shows")]

use irloom::definition::{CustomKind, ValueKind};
use irloom::interfaces::Effects;
use irloom::prelude::*;
use irloom::syntax::{Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter};

use super::scalar::Meaning::Int;
use super::scalar::{Arithmetic, Cast, IntOp, IntPredicate, Meaning, computes, divisions, same_typed};

same_typed! {
    (lhs, rhs: Index, "$lhs, $rhs attr-dict")
    /// The sum, which wraps.
    Add "index.add" [is(Pure, Commutative)] => Int(IntOp::Add);
    /// The difference, which wraps.
    Sub "index.sub" [is(Pure)] => Int(IntOp::Sub);
    /// The product, which wraps.
    Mul "index.mul" [is(Pure, Commutative)] => Int(IntOp::Mul);
    /// The signed quotient, rounded toward zero.
    DivS "index.divs" [implements(Effects)] => Int(IntOp::DivS);
    /// The unsigned quotient, rounded down.
    DivU "index.divu" [implements(Effects)] => Int(IntOp::DivU);
    /// The signed quotient, rounded up.
    CeilDivS "index.ceildivs" [implements(Effects)] => Int(IntOp::CeilDivS);
    /// The unsigned quotient, rounded up.
    CeilDivU "index.ceildivu" [implements(Effects)] => Int(IntOp::CeilDivU);
    /// The signed quotient, rounded down.
    FloorDivS "index.floordivs" [implements(Effects)] => Int(IntOp::FloorDivS);
    /// The signed remainder, which has the sign of `lhs`.
    RemS "index.rems" [implements(Effects)] => Int(IntOp::RemS);
    /// The unsigned remainder.
    RemU "index.remu" [implements(Effects)] => Int(IntOp::RemU);
    /// The lesser, as signed integers.
    MinS "index.mins" [is(Pure, Commutative)] => Int(IntOp::MinS);
    /// The lesser, as unsigned integers.
    MinU "index.minu" [is(Pure, Commutative)] => Int(IntOp::MinU);
    /// The greater, as signed integers.
    MaxS "index.maxs" [is(Pure, Commutative)] => Int(IntOp::MaxS);
    /// The greater, as unsigned integers.
    MaxU "index.maxu" [is(Pure, Commutative)] => Int(IntOp::MaxU);
    /// A shift to the left, by less than the width.
    Shl "index.shl" [is(Pure)] => Int(IntOp::Shl);
    /// A shift to the right that repeats the sign.
    ShrS "index.shrs" [is(Pure)] => Int(IntOp::ShrS);
    /// A shift to the right that fills with zeros.
    ShrU "index.shru" [is(Pure)] => Int(IntOp::ShrU);
    /// The bits that both have.
    And "index.and" [is(Pure, Commutative)] => Int(IntOp::And);
    /// The bits that either has.
    Or "index.or" [is(Pure, Commutative)] => Int(IntOp::Or);
    /// The bits that just one has.
    XOr "index.xor" [is(Pure, Commutative)] => Int(IntOp::Xor);
}

divisions!(DivS, DivU, CeilDivS, CeilDivU, FloorDivS, RemS, RemU);

macro_rules! casts {
    ($(#[doc = $doc:literal] $name:ident $text:literal $cast:ident;)*) => {$(
        #[doc = $doc]
        #[derive(Operation, Clone, Copy, Debug)]
        #[op(name = $text, is(Pure), implements(Arithmetic, Fold, irloom::rules::Meaning), verify = |op, ir| check_cast(ir, *op))]
        #[syntax("$input attr-dict : type($input) to type($result)")]
        pub struct $name {
            pub input: Operand<AnyInt>,
            pub result: Output<AnyInt>,
        }

        computes!($name, |_, _| Some(Meaning::Cast(Cast::$cast)));
    )*};
}

casts! {
    /// To or from `index`, cutting or extending with the sign.
    CastS "index.casts" Signed;
    /// To or from `index`, cutting or extending with zeros.
    CastU "index.castu" Unsigned;
}

fn check_cast(ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    ensure!((from == Type::INDEX) != (to == Type::INDEX), "it casts between `index` and another integer");
    Ok(())
}

/// Compares two indices.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "index.cmp", is(Pure), implements(Arithmetic, Fold, irloom::rules::Meaning))]
#[syntax("custom<Predicate>($pred)($lhs, $rhs) attr-dict")]
pub struct Cmp {
    pub pred: Attr<Predicate>,
    pub lhs: Operand<Index>,
    pub rhs: Operand<Index>,
    pub result: Output<I1>,
}

computes!(Cmp, |op, ir| Some(Meaning::CompareInts(op.pred.get(ir).0)));

/// A predicate, stored as MLIR spells this dialect's: `#index<cmp_predicate eq>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predicate(pub IntPredicate);

const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

impl AttrValue for Predicate {
    const KIND: &'static ValueKind = &ValueKind::Custom(&CustomKind {
        description: "a predicate like `#index<cmp_predicate eq>`",
        accepts: |context, attribute| Self::from_attribute(context, attribute).is_some(),
    });

    fn to_attribute(&self, context: &Context) -> Attribute {
        let text = format!("#index<cmp_predicate {}>", PREDICATES[self.0 as usize]);
        Attribute::untyped(context, AttributeKind::Opaque(&text))
    }

    fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
        let AttributeKind::Opaque(text) = attribute.kind(context) else { return None };
        let word = text.strip_prefix("#index<cmp_predicate")?.strip_suffix('>')?.trim();
        let number = PREDICATES.iter().position(|known| *known == word)?;
        Attribute::int(context, number as i64, Type::I64).get(context).map(Self)
    }
}

impl Directive for Predicate {
    fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
        slots.attribute(0, Self(parser.constant()?).to_attribute(parser));
        Ok(())
    }

    fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
        printer
            .list(fields.attribute(0).get::<Self>(printer.ir()), |printer, predicate| printer.constant(&predicate.0));
    }
}

/// A number that is stored with the type `index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexValue(pub i64);

impl AttrValue for IndexValue {
    const KIND: &'static ValueKind = &ValueKind::IntOf(Type::INDEX);

    fn to_attribute(&self, context: &Context) -> Attribute {
        Attribute::int(context, self.0, Type::INDEX)
    }

    fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
        attribute.get(context).map(Self)
    }
}

/// A known index.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "index.constant", is(Constant))]
#[syntax("attr-dict $value")]
pub struct Constant {
    pub value: Attr<IndexValue>,
    pub result: Output<Index>,
}

/// `true` or `false`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "index.bool.constant", is(Constant))]
#[syntax("attr-dict $value")]
pub struct BoolConstant {
    pub value: Attr<bool>,
    pub result: Output<I1>,
}

/// The number of bits in an `index`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "index.sizeof", is(Pure))]
#[syntax("attr-dict")]
pub struct SizeOf {
    pub result: Output<Index>,
}

/// They are proved at 64 bits. Each holds for a narrower `index` too: it only swaps, or computes no bit from a higher one.
const RULES: irloom::rules::RuleText = irloom::rules!(
    "
constant_last: $op(C, %x) => $op(%x, C) if !is_constant(%x) for $op in add, mul, and, or, xor, mins, minu, maxs, maxu
merge_constants: $op($op(%x, A), B) => $op(%x, $both)
    for $op, $both in (add, A + B), (mul, A * B), (and, A & B), (or, A | B), (xor, A ^ B)
add_to_difference: add(sub(%x, A), B) => add(%x, B - A)
add_to_constant_difference: add(sub(A, %x), B) => sub(A + B, %x)
subtract_from_sum: sub(add(%x, A), B) => sub(%x, B - A)
subtract_twice: sub(sub(%x, A), B) => sub(%x, A + B)
subtract_from_constant_difference: sub(sub(A, %x), B) => sub(A - B, %x)
subtract_sum_from_constant: sub(A, add(%x, B)) => sub(A - B, %x)
subtract_difference_from_constant: sub(A, sub(%x, B)) => sub(A + B, %x)
subtract_constant_difference: sub(A, sub(B, %x)) => add(%x, A - B)
"
);

pub(super) fn dialect() -> Dialect {
    irloom::dialect!(
        "index",
        "Arithmetic on `index`, whose width is the target's.",
        ops: [
            Constant, BoolConstant, SizeOf, Add, Sub, Mul, DivS, DivU, CeilDivS, CeilDivU, FloorDivS, RemS, RemU, MinS,
            MinU, MaxS, MaxU, Shl, ShrS, ShrU, And, Or, XOr, CastS, CastU, Cmp,
        ],
        rules: [RULES],
    )
}
