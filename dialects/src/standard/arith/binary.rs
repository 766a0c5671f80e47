//! The ops whose operands and results have one type.

use irloom::interfaces::Effects;
use irloom::prelude::*;

use super::super::common::{BoolLike, FloatLike, IntLike};
use super::super::scalar::Meaning::{Float, Int};
use super::super::scalar::{Arithmetic, FloatOp, IntOp, Meaning, computes, divisions, fold_each_result, same_typed};
use super::super::scalar::{FastMath, Overflow};

same_typed! {
    (lhs, rhs: IntLike, "$lhs, $rhs [$overflow] attr-dict : type($result)",
        #[key("overflowFlags")] #[default(Overflow::default())] pub overflow: Attr<Overflow>)
    /// The sum, which wraps.
    AddI "arith.addi" [is(Pure, Commutative)] => Int(IntOp::Add);
    /// The difference, which wraps.
    SubI "arith.subi" [is(Pure)] => Int(IntOp::Sub);
    /// The product, which wraps.
    MulI "arith.muli" [is(Pure, Commutative)] => Int(IntOp::Mul);
    /// A shift to the left, by less than the width.
    ShLI "arith.shli" [is(Pure)] => Int(IntOp::Shl);
}

same_typed! {
    (lhs, rhs: IntLike, "$lhs, $rhs $exact attr-dict : type($result)", #[key("isExact")] #[unit] pub exact: Flag)
    /// The signed quotient, rounded toward zero. `exact` promises that nothing remains.
    DivSI "arith.divsi" [implements(Effects)] => Int(IntOp::DivS);
    /// The unsigned quotient, rounded down. `exact` promises that nothing remains.
    DivUI "arith.divui" [implements(Effects)] => Int(IntOp::DivU);
    /// A shift to the right that repeats the sign. `exact` promises that only zeros are lost.
    ShRSI "arith.shrsi" [is(Pure)] => Int(IntOp::ShrS);
    /// A shift to the right that fills with zeros. `exact` promises that only zeros are lost.
    ShRUI "arith.shrui" [is(Pure)] => Int(IntOp::ShrU);
}

same_typed! {
    (lhs, rhs: IntLike, "$lhs, $rhs attr-dict : type($result)")
    /// The signed quotient, rounded up.
    CeilDivSI "arith.ceildivsi" [implements(Effects)] => Int(IntOp::CeilDivS);
    /// The unsigned quotient, rounded up.
    CeilDivUI "arith.ceildivui" [implements(Effects)] => Int(IntOp::CeilDivU);
    /// The signed quotient, rounded down.
    FloorDivSI "arith.floordivsi" [implements(Effects)] => Int(IntOp::FloorDivS);
    /// The signed remainder, which has the sign of `lhs`.
    RemSI "arith.remsi" [implements(Effects)] => Int(IntOp::RemS);
    /// The unsigned remainder.
    RemUI "arith.remui" [implements(Effects)] => Int(IntOp::RemU);
    /// The bits that both have.
    AndI "arith.andi" [is(Pure, Commutative)] => Int(IntOp::And);
    /// The bits that either has.
    OrI "arith.ori" [is(Pure, Commutative)] => Int(IntOp::Or);
    /// The bits that just one has.
    XOrI "arith.xori" [is(Pure, Commutative)] => Int(IntOp::Xor);
    /// The lesser, as signed integers.
    MinSI "arith.minsi" [is(Pure, Commutative)] => Int(IntOp::MinS);
    /// The lesser, as unsigned integers.
    MinUI "arith.minui" [is(Pure, Commutative)] => Int(IntOp::MinU);
    /// The greater, as signed integers.
    MaxSI "arith.maxsi" [is(Pure, Commutative)] => Int(IntOp::MaxS);
    /// The greater, as unsigned integers.
    MaxUI "arith.maxui" [is(Pure, Commutative)] => Int(IntOp::MaxU);
}

divisions!(DivSI, DivUI, CeilDivSI, CeilDivUI, FloorDivSI, RemSI, RemUI);

same_typed! {
    (lhs, rhs: FloatLike, "$lhs, $rhs [$fastmath] attr-dict : type($result)",
        #[default(FastMath::default())] pub fastmath: Attr<FastMath>)
    /// The sum.
    AddF "arith.addf" [is(Pure, Commutative), patterns(constant_last)] => Float(FloatOp::Add);
    /// The difference.
    SubF "arith.subf" [is(Pure)] => Float(FloatOp::Sub);
    /// The product.
    MulF "arith.mulf" [is(Pure, Commutative), patterns(constant_last)] => Float(FloatOp::Mul);
    /// The quotient.
    DivF "arith.divf" [is(Pure)] => Float(FloatOp::Div);
    /// The remainder, which has the sign of `lhs`.
    RemF "arith.remf" [is(Pure)] => Float(FloatOp::Rem);
    /// The lesser, or NaN if either is.
    MinimumF "arith.minimumf" [is(Pure, Commutative), patterns(constant_last)] => Float(FloatOp::Minimum);
    /// The greater, or NaN if either is.
    MaximumF "arith.maximumf" [is(Pure, Commutative), patterns(constant_last)] => Float(FloatOp::Maximum);
    /// The lesser; if one is NaN, the other.
    MinNumF "arith.minnumf" [is(Pure, Commutative), patterns(constant_last)] => Float(FloatOp::MinNum);
    /// The greater; if one is NaN, the other.
    MaxNumF "arith.maxnumf" [is(Pure, Commutative), patterns(constant_last)] => Float(FloatOp::MaxNum);
}

same_typed! {
    (input: FloatLike, "$input [$fastmath] attr-dict : type($result)",
        #[default(FastMath::default())] pub fastmath: Attr<FastMath>)
    /// The float with the other sign.
    NegF "arith.negf" [is(Pure)] => Meaning::Negate;
}

/// The sum, and whether it wrapped as an unsigned integer.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "arith.addui_extended", is(Pure, Commutative), implements(Arithmetic), same_type(lhs, rhs, sum))]
#[op(verify = Self::check, patterns(fold_results))]
#[syntax("$lhs, $rhs attr-dict : type($sum), type($overflow)")]
pub struct AddUIExtended {
    pub lhs: Operand<IntLike>,
    pub rhs: Operand<IntLike>,
    pub sum: Output<IntLike>,
    pub overflow: Output<BoolLike>,
}

impl AddUIExtended {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let wanted = self.sum.ty(ir).with_element(ir, Type::I1);
        ensure!(self.overflow.ty(ir) == wanted, "`overflow` must have the shape of `sum`: `{}`", wanted.display(ir));
        Ok(())
    }
}

impl Arithmetic for AddUIExtended {
    fn meaning(&self, _: &Ir, result: usize) -> Option<Meaning> {
        Some(Int([IntOp::Add, IntOp::Carry][result]))
    }
}

macro_rules! whole_products {
    ($(#[doc = $doc:literal] $name:ident $text:literal $high:ident;)*) => {$(
        #[doc = $doc]
        #[derive(Operation, Clone, Copy, Debug)]
        #[op(name = $text, is(Pure, Commutative), implements(Arithmetic), same_type(lhs, rhs, low, high))]
        #[op(patterns(fold_results))]
        #[syntax("$lhs, $rhs attr-dict : type($low)")]
        pub struct $name {
            pub lhs: Operand<IntLike>,
            pub rhs: Operand<IntLike>,
            pub low: Output<IntLike>,
            pub high: Output<IntLike>,
        }

        impl Arithmetic for $name {
            fn meaning(&self, _: &Ir, result: usize) -> Option<Meaning> {
                Some(Int([IntOp::Mul, IntOp::$high][result]))
            }
        }
    )*};
}

whole_products! {
    /// Both halves of the signed product.
    MulSIExtended "arith.mulsi_extended" MulHighS;
    /// Both halves of the unsigned product.
    MulUIExtended "arith.mului_extended" MulHighU;
}

fn fold_results<T>(_: T, rw: &mut Rewriter<'_>) -> Option<()> {
    fold_each_result(rw)
}

/// This is no rule, since one cannot be proved to keep the liberties of fast maths.
fn constant_last<T>(_: T, rw: &mut Rewriter<'_>) -> Option<()> {
    let op = rw.root();
    let (lhs, rhs) = (op.operand(rw, 0), op.operand(rw, 1));
    if lhs.folded(rw).as_constant().is_none() || rhs.folded(rw).as_constant().is_some() {
        return None;
    }
    op.set_operand(rw, 0, rhs);
    op.set_operand(rw, 1, lhs);
    Some(())
}
