//! The functions of a C library, on numbers and element by element on vectors and tensors of them.

#![allow(missing_docs, reason = "the fields of an op are named as in its syntax, which the reference shows")]

use irloom::prelude::*;

use super::arith::FastMath;
use super::common::{BoolLike, FloatLike, IntLike};
use super::scalar::Meaning::{Count, Function as Of};
use super::scalar::{Arithmetic, BitCount, FloatClass, Function, IntOp, Meaning, computes, same_typed};

same_typed! {
    (input: FloatLike, "$input [$fastmath] attr-dict : type($result)",
        #[default(FastMath::default())] pub fastmath: Attr<FastMath>)
    /// The magnitude of a float.
    AbsF "math.absf" [is(Pure)] => Of(Function::Abs);
    /// The inverse cosine.
    Acos "math.acos" [is(Pure)] => Of(Function::Acos);
    /// The inverse hyperbolic cosine.
    Acosh "math.acosh" [is(Pure)] => Of(Function::Acosh);
    /// The inverse sine.
    Asin "math.asin" [is(Pure)] => Of(Function::Asin);
    /// The inverse hyperbolic sine.
    Asinh "math.asinh" [is(Pure)] => Of(Function::Asinh);
    /// The inverse tangent.
    Atan "math.atan" [is(Pure)] => Of(Function::Atan);
    /// The inverse hyperbolic tangent.
    Atanh "math.atanh" [is(Pure)] => Of(Function::Atanh);
    /// The cube root.
    Cbrt "math.cbrt" [is(Pure)] => Of(Function::Cbrt);
    /// Rounds up to a whole number.
    Ceil "math.ceil" [is(Pure)] => Of(Function::Ceil);
    /// The cosine.
    Cos "math.cos" [is(Pure)] => Of(Function::Cos);
    /// The hyperbolic cosine.
    Cosh "math.cosh" [is(Pure)] => Of(Function::Cosh);
    /// The error function.
    Erf "math.erf" [is(Pure)] => Of(Function::Erf);
    /// One less the error function.
    Erfc "math.erfc" [is(Pure)] => Of(Function::Erfc);
    /// The power of e.
    Exp "math.exp" [is(Pure)] => Of(Function::Exp);
    /// The power of two.
    Exp2 "math.exp2" [is(Pure)] => Of(Function::Exp2);
    /// The power of e, less one.
    ExpM1 "math.expm1" [is(Pure)] => Of(Function::ExpM1);
    /// Rounds down to a whole number.
    Floor "math.floor" [is(Pure)] => Of(Function::Floor);
    /// The natural logarithm.
    Log "math.log" [is(Pure)] => Of(Function::Log);
    /// The logarithm to the base ten.
    Log10 "math.log10" [is(Pure)] => Of(Function::Log10);
    /// The natural logarithm of one more than the operand.
    Log1p "math.log1p" [is(Pure)] => Of(Function::Log1p);
    /// The logarithm to the base two.
    Log2 "math.log2" [is(Pure)] => Of(Function::Log2);
    /// Rounds to the nearest whole number, and a half away from zero.
    Round "math.round" [is(Pure)] => Of(Function::Round);
    /// Rounds to the nearest whole number, and a half to the even one.
    RoundEven "math.roundeven" [is(Pure)] => Of(Function::RoundEven);
    /// One divided by the square root.
    Rsqrt "math.rsqrt" [is(Pure)] => Of(Function::Rsqrt);
    /// The sine.
    Sin "math.sin" [is(Pure)] => Of(Function::Sin);
    /// The hyperbolic sine.
    Sinh "math.sinh" [is(Pure)] => Of(Function::Sinh);
    /// The square root.
    Sqrt "math.sqrt" [is(Pure)] => Of(Function::Sqrt);
    /// The tangent.
    Tan "math.tan" [is(Pure)] => Of(Function::Tan);
    /// The hyperbolic tangent.
    Tanh "math.tanh" [is(Pure)] => Of(Function::Tanh);
    /// Rounds toward zero to a whole number.
    Trunc "math.trunc" [is(Pure)] => Of(Function::Trunc);
}

same_typed! {
    (lhs, rhs: FloatLike, "$lhs, $rhs [$fastmath] attr-dict : type($result)",
        #[default(FastMath::default())] pub fastmath: Attr<FastMath>)
    /// The angle of the point whose y is `lhs` and whose x is `rhs`.
    Atan2 "math.atan2" [is(Pure)] => Of(Function::Atan2);
    /// `lhs` with the sign of `rhs`.
    CopySign "math.copysign" [is(Pure)] => Of(Function::CopySign);
    /// `lhs` to the power of `rhs`.
    PowF "math.powf" [is(Pure)] => Of(Function::Pow);
}

same_typed! {
    (lhs, rhs, addend: FloatLike, "$lhs, $rhs, $addend [$fastmath] attr-dict : type($result)",
        #[default(FastMath::default())] pub fastmath: Attr<FastMath>)
    /// A product and a sum, rounded once.
    Fma "math.fma" [is(Pure)] => Of(Function::Fma);
}

same_typed! {
    (input, min, max: FloatLike, "$input to `[`$min, $max`]` [$fastmath] attr-dict : type($result)",
        #[default(FastMath::default())] pub fastmath: Attr<FastMath>)
    /// The nearest float within two bounds.
    ClampF "math.clampf" [is(Pure)] => Meaning::Clamp;
}

same_typed! {
    (input: IntLike, "$input attr-dict : type($result)")
    /// The magnitude of a signed integer.
    AbsI "math.absi" [is(Pure)] => Meaning::IntAbs;
    /// The number of zeros above the highest one.
    CountLeadingZeros "math.ctlz" [is(Pure)] => Count(BitCount::LeadingZeros);
    /// The number of zeros below the lowest one.
    CountTrailingZeros "math.cttz" [is(Pure)] => Count(BitCount::TrailingZeros);
    /// The number of ones.
    CountOnes "math.ctpop" [is(Pure)] => Count(BitCount::Ones);
}

same_typed! {
    (lhs, rhs: IntLike, "$lhs, $rhs attr-dict : type($result)")
    /// `lhs` to the power of `rhs`, as signed integers.
    IPowI "math.ipowi" [is(Pure)] => Meaning::Int(IntOp::PowerS);
}

/// A float to the power of a signed integer.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "math.fpowi", is(Pure), implements(Arithmetic, Fold, irloom::rules::Meaning), same_type(lhs, result), verify = Self::check)]
#[syntax("$lhs, $rhs [$fastmath] attr-dict : type($lhs), type($rhs)")]
pub struct FPowI {
    pub lhs: Operand<FloatLike>,
    pub rhs: Operand<IntLike>,
    #[default(FastMath::default())]
    pub fastmath: Attr<FastMath>,
    pub result: Output<FloatLike>,
}

computes!(FPowI, |_, _| Some(Meaning::PowerOfInt));

impl FPowI {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let [lhs, rhs] = [self.lhs.ty(ir), self.rhs.ty(ir)].map(|ty| ty.with_element(ir, Type::I1));
        ensure!(lhs == rhs, "`lhs` and `rhs` must have the same shape");
        Ok(())
    }
}

/// The sine and the cosine.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "math.sincos", is(Pure), implements(Arithmetic), same_type(input, sin, cos))]
#[syntax("$input [$fastmath] attr-dict : type($input)")]
pub struct SinCos {
    pub input: Operand<FloatLike>,
    #[default(FastMath::default())]
    pub fastmath: Attr<FastMath>,
    pub sin: Output<FloatLike>,
    pub cos: Output<FloatLike>,
}

impl Arithmetic for SinCos {
    fn meaning(&self, _: &Ir, result: usize) -> Option<Meaning> {
        Some(Of([Function::Sin, Function::Cos][result]))
    }
}

macro_rules! classifications {
    ($(#[doc = $doc:literal] $name:ident $text:literal $class:ident;)*) => {$(
        #[doc = $doc]
        #[derive(Operation, Clone, Copy, Debug)]
        #[op(name = $text, is(Pure), implements(Arithmetic, Fold, irloom::rules::Meaning))]
        #[op(infer = |op, ir| Some(op.input.ty(ir).with_element(ir, Type::I1)))]
        #[syntax("$input [$fastmath] attr-dict : type($input)")]
        pub struct $name {
            pub input: Operand<FloatLike>,
            #[default(FastMath::default())]
            pub fastmath: Attr<FastMath>,
            pub result: Output<BoolLike>,
        }

        computes!($name, |_, _| Some(Meaning::Classify(FloatClass::$class)));
    )*};
}

classifications! {
    /// Whether a float is neither infinite nor NaN.
    IsFinite "math.isfinite" Finite;
    /// Whether a float is infinite.
    IsInf "math.isinf" Infinite;
    /// Whether a float is NaN.
    IsNaN "math.isnan" NaN;
    /// Whether a float is finite, and far enough from zero to have its full precision.
    IsNormal "math.isnormal" Normal;
}

pub(super) fn dialect() -> Dialect {
    irloom::dialect!(
        "math",
        "The functions of a C library, on numbers and element by element on vectors and tensors of them.",
        ops: [
            AbsF, AbsI, Acos, Acosh, Asin, Asinh, Atan, Atan2, Atanh, Cbrt, Ceil, ClampF, CopySign, Cos, Cosh,
            CountLeadingZeros, CountOnes, CountTrailingZeros, Erf, Erfc, Exp, Exp2, ExpM1, Floor, Fma, FPowI, IPowI,
            IsFinite, IsInf, IsNaN, IsNormal, Log, Log10, Log1p, Log2, PowF, Round, RoundEven, Rsqrt, Sin, SinCos, Sinh,
            Sqrt, Tan, Tanh, Trunc,
        ],
    )
}
