//! The ops that give a number another type.

use std::cmp::Ordering;

use irloom::builtin::Tensor;
use irloom::prelude::*;

use super::super::common::{BitsLike, FixedIntLike, FloatLike, IntContainer, shapes_agree};
use super::super::scalar::{Arithmetic, Cast, Meaning, Rounding, computes};
use super::super::scalar::{FastMath, Overflow, RoundingMode};

/// What a cast does to the number of bits.
#[derive(Clone, Copy)]
enum Width {
    Grows,
    Shrinks,
    Stays,
    Free,
    /// One side is `index`, and the other is not.
    OfIndex,
}

fn check_cast(ir: &Ir, op: Op, rule: Width) -> Result<(), Diagnostic> {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    let outline = |ty: Type| {
        let encoding = ty.get::<Tensor>(ir).and_then(|tensor| tensor.encoding);
        ty.shaped(ir).map(|shaped| (shaped.kind, shaped.scalable, encoding))
    };
    let shape = |ty: Type| ty.shaped(ir).and_then(|shaped| shaped.shape);
    let has_shapes_equal =
        if from.is::<Tensor>(ir) { shape(from) == shape(to) } else { shapes_agree(shape(from), shape(to)) };
    let width = |ty: Type| ty.element(ir).int_width().or_else(|| ty.element(ir).float_width(ir));
    let order = width(to).cmp(&width(from));
    let fault = match rule {
        _ if outline(from) != outline(to) || !has_shapes_equal => "keeps the shape",
        Width::Grows if order != Ordering::Greater => "makes a number wider",
        Width::Shrinks if order != Ordering::Less => "makes a number narrower",
        Width::Stays if order != Ordering::Equal => "keeps the number of bits",
        Width::OfIndex if (from.element(ir) == Type::INDEX) == (to.element(ir) == Type::INDEX) => {
            "casts between `index` and another integer"
        }
        _ => return Ok(()),
    };
    Err(format!("it {fault}, so it cannot go from `{}` to `{}`", from.display(ir), to.display(ir)).into())
}

macro_rules! casts {
    ($(
        #[doc = $doc:literal] $name:ident $text:literal: $from:ident -> $to:ident, $rule:ident, $cast:ident
        $(, $pattern:ident)?;
    )*) => {$(
        #[doc = $doc]
        #[derive(Operation, Clone, Copy, Debug)]
        #[op(name = $text, is(Pure, Elementwise), implements(Arithmetic, Fold, irloom::rules::Meaning), verify = |op, ir| check_cast(ir, *op, Width::$rule))]
        $(#[op(patterns($pattern))])?
        #[syntax("$input attr-dict : type($input) to type($result)")]
        pub struct $name {
            pub input: Operand<$from>,
            pub result: Output<$to>,
        }

        computes!($name, |_, _| Some(Meaning::Cast(Cast::$cast)));
    )*};
}

casts! {
    /// A wider integer with the same signed value.
    ExtSI "arith.extsi": FixedIntLike -> FixedIntLike, Grows, Signed;
    /// A wider integer with the same unsigned value.
    ExtUI "arith.extui": FixedIntLike -> FixedIntLike, Grows, Unsigned;
    /// The float nearest to a signed integer.
    SIToFP "arith.sitofp": FixedIntLike -> FloatLike, Free, SignedToFloat;
    /// The float nearest to an unsigned integer.
    UIToFP "arith.uitofp": FixedIntLike -> FloatLike, Free, UnsignedToFloat;
    /// A float's whole part, as a signed integer.
    FPToSI "arith.fptosi": FloatLike -> FixedIntLike, Free, FloatToSigned;
    /// A float's whole part, as an unsigned integer.
    FPToUI "arith.fptoui": FloatLike -> FixedIntLike, Free, FloatToUnsigned;
    /// To or from `index`, cutting or extending with the sign.
    IndexCast "arith.index_cast": IntContainer -> IntContainer, OfIndex, Signed;
    /// To or from `index`, cutting or extending with zeros.
    IndexCastUI "arith.index_castui": IntContainer -> IntContainer, OfIndex, Unsigned;
    /// The same bits with another type.
    Bitcast "arith.bitcast": BitsLike -> BitsLike, Stays, Bits, cast_once;
}

/// Two bitcasts in a row are one. This is no rule, since terms do not tell one NaN's bits from another's.
fn cast_once<T>(_: T, rw: &mut Rewriter<'_>) -> Option<()> {
    let op = rw.root();
    let inner = op.operand(rw, 0).as_value()?.defining_op(rw).filter(|&inner| inner != op)?;
    let source = (inner.definition(rw) == op.definition(rw)).then(|| inner.operand(rw, 0))?;
    op.set_operand(rw, 0, source);
    Some(())
}

/// The lowest bits of an integer.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "arith.trunci", is(Pure, Elementwise), implements(Arithmetic, Fold, irloom::rules::Meaning))]
#[op(verify = |op, ir| check_cast(ir, *op, Width::Shrinks))]
#[syntax("$input [$overflow] attr-dict : type($input) to type($result)")]
pub struct TruncI {
    pub input: Operand<FixedIntLike>,
    #[key("overflowFlags")]
    #[default(Overflow::default())]
    pub overflow: Attr<Overflow>,
    pub result: Output<FixedIntLike>,
}

computes!(TruncI, |_, _| Some(Meaning::Cast(Cast::Unsigned)));

/// A wider float with the same value.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "arith.extf", is(Pure, Elementwise), implements(Arithmetic, Fold, irloom::rules::Meaning), verify = |op, ir| check_cast(ir, *op, Width::Grows))]
#[syntax("$input [$fastmath] attr-dict : type($input) to type($result)")]
pub struct ExtF {
    pub input: Operand<FloatLike>,
    pub fastmath: Attr<Option<FastMath>>,
    pub result: Output<FloatLike>,
}

computes!(ExtF, |_, _| Some(Meaning::Cast(Cast::Float)));

/// A narrower float: the nearest, unless a rounding mode is given.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "arith.truncf", is(Pure, Elementwise), implements(Arithmetic, Fold, irloom::rules::Meaning))]
#[op(verify = |op, ir| check_cast(ir, *op, Width::Shrinks))]
#[syntax("$input [$roundingmode] [$fastmath] attr-dict : type($input) to type($result)")]
pub struct TruncF {
    pub input: Operand<FloatLike>,
    pub roundingmode: Attr<Option<RoundingMode>>,
    pub fastmath: Attr<Option<FastMath>>,
    pub result: Output<FloatLike>,
}

computes!(TruncF, |op, ir| {
    Some(match op.roundingmode.get(ir) {
        None | Some(RoundingMode::ToNearestEven) => Meaning::Cast(Cast::Float),
        Some(RoundingMode::Downward) => Meaning::Narrow(Rounding::Down),
        Some(RoundingMode::Upward) => Meaning::Narrow(Rounding::Up),
        Some(RoundingMode::TowardZero) => Meaning::Narrow(Rounding::TowardZero),
        Some(RoundingMode::ToNearestAway) => Meaning::Narrow(Rounding::TiesAway),
    })
});

/// A wider float, multiplied by the power of two that `scale` holds.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "arith.scaling_extf", is(Pure), verify = |op, ir| check_cast(ir, *op, Width::Grows))]
#[syntax("$input, $scale [$fastmath] attr-dict : type($input), type($scale) to type($result)")]
pub struct ScalingExtF {
    pub input: Operand<FloatLike>,
    pub scale: Operand<FloatLike>,
    pub fastmath: Attr<Option<FastMath>>,
    pub result: Output<FloatLike>,
}

/// A narrower float, divided by the power of two that `scale` holds.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "arith.scaling_truncf", is(Pure), verify = |op, ir| check_cast(ir, *op, Width::Shrinks))]
#[syntax("$input, $scale [$roundingmode] [$fastmath] attr-dict : type($input), type($scale) to type($result)")]
pub struct ScalingTruncF {
    pub input: Operand<FloatLike>,
    pub scale: Operand<FloatLike>,
    pub roundingmode: Attr<Option<RoundingMode>>,
    pub fastmath: Attr<Option<FastMath>>,
    pub result: Output<FloatLike>,
}
