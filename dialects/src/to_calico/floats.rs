//! Arithmetic on floats. One of 16 bits is widened to `f32` for each op, and the result is rounded again.

use irloom::prelude::*;

use super::emitter::Emitter;
use super::types::number_type;
use crate::calico::BinaryKind::{Add, And, FAdd, FDiv, FMul, FRem, FSub, LShr, Or, Shl, Sub, Xor};
use crate::calico::CastKind::{Bitcast, FpExt, FpToSi, FpToUi, FpTrunc, SiToFp, Trunc, UiToFp, ZExt};
use crate::calico::FloatPredicate::{
    self, False, Oeq, Oge, Ogt, Ole, Olt, One, Ord, True, Ueq, Uge, Ugt, Ule, Ult, Une, Uno,
};
use crate::calico::{FCmp, FNeg, IntPredicate, MathFunction};
use crate::standard::scalar::{Cast, FloatClass, FloatOp, Format, Function, Meaning, Rounding};

/// The fraction bits that `f32` has beyond `f16`'s.
const HALF_SHIFT: i64 = 13;
/// How much greater the bias of `f32`'s exponent is than `f16`'s.
const HALF_BIAS: i64 = 112;
const HALF_INFINITY: i64 = 0x7c00;
const SINGLE_INFINITY: i64 = 0x7f80_0000;

impl Emitter {
    /// `None` if the meaning is not one of floats.
    pub(super) fn compute_with_floats(
        &self,
        meaning: Meaning,
        operands: &[Item],
        from: Format,
        to: Format,
    ) -> Option<Item> {
        let (first, at) = (operands[0], |index: usize| self.widen(operands[index], from));
        // By way of `f64`, a large integer would be rounded twice.
        let from_int = if to == Format::F32 { Type::F32 } else { Type::F64 };
        let float = match meaning {
            Meaning::Negate if from.width() == 16 => return Some(self.with(Xor, first, 0x8000)),
            Meaning::Narrow(rounding) => return Some(self.narrow(at(0), rounding, to)),
            Meaning::Classify(class) => return Some(self.classify(class, at(0), from)),
            Meaning::CompareFloats(predicate) => {
                let all = [False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Ueq, Ugt, Uge, Ult, Ule, Une, Uno, True];
                return Some(self.compare_floats(all[predicate as usize], at(0), at(1)));
            }
            Meaning::Cast(Cast::FloatToSigned) => return Some(self.cast(FpToSi, at(0), number_type(to))),
            Meaning::Cast(Cast::FloatToUnsigned) => return Some(self.cast(FpToUi, at(0), number_type(to))),
            Meaning::Cast(Cast::SignedToFloat) => self.cast(SiToFp, first, from_int),
            Meaning::Cast(Cast::UnsignedToFloat) => self.cast(UiToFp, first, from_int),
            Meaning::Cast(Cast::Float) => at(0),
            Meaning::Negate => self.value(|b| *FNeg::build(b, first)),
            Meaning::Float(op) => self.float_op(op, at(0), at(1)),
            Meaning::Clamp => self.float_op(FloatOp::Maximum, self.float_op(FloatOp::Minimum, at(0), at(2)), at(1)),
            Meaning::Function(function) => self.function(function, &Vec::from_iter((0..operands.len()).map(at))),
            Meaning::PowerOfInt => {
                let multiply = |a, b| self.widen(self.round(self.binary(FMul, a, b), to), to);
                let power = self.power(at(0), self.math(MathFunction::Abs, &operands[1..]), multiply);
                self.select(self.is(operands[1], IntPredicate::Slt, 0), self.reciprocal(power), power)
            }
            _ => return None,
        };
        Some(self.round(float, to))
    }

    fn compare_floats(&self, predicate: FloatPredicate, a: Item, b: Item) -> Item {
        self.value(|builder| *FCmp::build(builder, predicate, a, b))
    }

    fn float(&self, value: f64, ty: Type) -> Item {
        Attribute::float(&self.context, value, ty).into()
    }

    fn bits(&self, float: Item) -> Item {
        self.cast(Bitcast, float, if self.ty(float) == Type::F32 { Type::I32 } else { Type::I64 })
    }

    fn reciprocal(&self, float: Item) -> Item {
        self.binary(FDiv, self.like(float, 1), float)
    }

    fn c_name(&self, for_double: &str, float: Item) -> String {
        format!("{for_double}{}", if self.ty(float) == Type::F32 { "f" } else { "" })
    }

    fn float_op(&self, op: FloatOp, a: Item, b: Item) -> Item {
        // Of two equal floats, only zeros differ, and only in their sign.
        let extreme = |wins, signs| {
            let of_equals = self.cast(Bitcast, self.binary(signs, self.bits(a), self.bits(b)), self.ty(a));
            self.select(self.compare_floats(Oeq, a, b), of_equals, self.select(self.compare_floats(wins, a, b), a, b))
        };
        let or_nan = |ordered| self.select(self.compare_floats(Uno, a, b), self.binary(FAdd, a, b), ordered);
        // If `a` is NaN, it does not win.
        let or_other = |ordered| self.select(self.compare_floats(Uno, b, b), a, ordered);
        match op {
            FloatOp::Add => self.binary(FAdd, a, b),
            FloatOp::Sub => self.binary(FSub, a, b),
            FloatOp::Mul => self.binary(FMul, a, b),
            FloatOp::Div => self.binary(FDiv, a, b),
            FloatOp::Rem => {
                self.relies_on(&self.c_name("fmod", a));
                self.binary(FRem, a, b)
            }
            FloatOp::Minimum => or_nan(extreme(Olt, Or)),
            FloatOp::Maximum => or_nan(extreme(Ogt, And)),
            FloatOp::MinNum => or_other(extreme(Olt, Or)),
            FloatOp::MaxNum => or_other(extreme(Ogt, And)),
        }
    }

    fn function(&self, function: Function, operands: &[Item]) -> Item {
        let Some(name) = function.c_name() else { return self.reciprocal(self.function(Function::Sqrt, operands)) };
        let c_name = self.c_name(name, operands[0]);
        match OWN_FUNCTIONS.iter().find(|own| own.name() == name) {
            Some(&own) => {
                self.relies_on(&c_name);
                self.math(own, operands)
            }
            None => self.call_c(&c_name, operands, None, Some(self.ty(operands[0])))[0],
        }
    }

    fn classify(&self, class: FloatClass, float: Item, format: Format) -> Item {
        let magnitude = self.math(MathFunction::Fabs, &[float]);
        let is = |predicate, bound| self.compare_floats(predicate, magnitude, self.float(bound, self.ty(float)));
        let least_normal = match format {
            Format::F16 => 2_f64.powi(-14),
            Format::F64 => f64::MIN_POSITIVE,
            _ => f32::MIN_POSITIVE.into(),
        };
        match class {
            FloatClass::Finite => is(Olt, f64::INFINITY),
            FloatClass::Infinite => is(Oeq, f64::INFINITY),
            FloatClass::NaN => is(Uno, 0.0),
            FloatClass::Normal => self.binary(And, is(Olt, f64::INFINITY), is(Oge, least_normal)),
        }
    }

    /// The `f32` or `f64` with the value of a float of this format.
    pub(super) fn widen(&self, float: Item, format: Format) -> Item {
        if !matches!(format, Format::F16 | Format::BF16) {
            return float;
        }
        let bits = self.cast(ZExt, float, Type::I32);
        if format == Format::BF16 {
            return self.cast(Bitcast, self.with(Shl, bits, 16), Type::F32);
        }
        let magnitude = self.with(And, bits, 0x7fff);
        let shifted = self.with(Shl, magnitude, HALF_SHIFT);
        // A product corrects the exponent, of a subnormal number too.
        let scale = self.float(2_f64.powi(HALF_BIAS as i32), Type::F32);
        let finite = self.bits(self.binary(FMul, self.cast(Bitcast, shifted, Type::F32), scale));
        let is_finite = self.is(magnitude, IntPredicate::Ult, HALF_INFINITY);
        let unsigned = self.select(is_finite, finite, self.with(Or, shifted, SINGLE_INFINITY));
        self.cast(Bitcast, self.binary(Or, unsigned, self.with(Shl, self.with(And, bits, 0x8000), 16)), Type::F32)
    }

    /// The float of this format that is nearest to an `f32` or `f64`.
    fn round(&self, float: Item, format: Format) -> Item {
        match format {
            Format::F64 | Format::Int(_) => self.cast(FpExt, float, Type::F64),
            Format::F32 => self.cast(FpTrunc, float, Type::F32),
            Format::F16 => self.cast(Trunc, self.to_half(self.single_bits(float)), Type::I16),
            Format::BF16 => {
                let bits = self.single_bits(float);
                let quiet = self.with(Or, self.with(LShr, bits, 16), 0x40);
                self.cast(Trunc, self.select(self.is_nan(bits), quiet, self.shift_to_even(bits, 16)), Type::I16)
            }
        }
    }

    /// The neighbour in this format of an `f32` or `f64`, which is the nearest or one step from it.
    fn narrow(&self, float: Item, rounding: Rounding, to: Format) -> Item {
        let (int, exact) = (Type::int(to.width()), self.math(MathFunction::Fabs, &[float]));
        let magnitude = |bits| {
            let narrow = self.widen(self.cast(Bitcast, bits, number_type(to)), to);
            self.math(MathFunction::Fabs, &[self.cast(FpExt, narrow, self.ty(float))])
        };
        let step_if = |bits, predicate| self.cast(ZExt, self.compare_floats(predicate, magnitude(bits), exact), int);
        let nearest = self.cast(Bitcast, self.round(float, to), int);
        let inner = self.binary(Sub, nearest, step_if(nearest, Ogt));
        let outer = self.binary(Add, inner, step_if(inner, Olt));
        let bits = match rounding {
            Rounding::Down => self.select(self.compare_floats(Olt, float, self.like(float, 0)), outer, inner),
            Rounding::Up => self.select(self.compare_floats(Ogt, float, self.like(float, 0)), outer, inner),
            Rounding::TowardZero => inner,
            Rounding::TiesAway => {
                let (below, above) =
                    (self.binary(FSub, exact, magnitude(inner)), self.binary(FSub, magnitude(outer), exact));
                self.select(self.compare_floats(Oeq, below, above), outer, nearest)
            }
        };
        self.cast(Bitcast, bits, number_type(to))
    }

    /// The bits of an `f32`. An `f64` becomes its odd neighbour, so that rounding again is like rounding once.
    fn single_bits(&self, float: Item) -> Item {
        if self.ty(float) == Type::F32 {
            return self.bits(float);
        }
        let nearest = self.cast(FpTrunc, float, Type::F32);
        let (bits, back) = (self.bits(nearest), self.cast(FpExt, nearest, Type::F64));
        let [rounded, exact] = [back, float].map(|float| self.math(MathFunction::Fabs, &[float]));
        let cut = self.binary(Sub, bits, self.cast(ZExt, self.compare_floats(Ogt, rounded, exact), Type::I32));
        self.select(self.compare_floats(One, back, float), self.with(Or, cut, 1), bits)
    }

    fn is_nan(&self, bits: Item) -> Item {
        self.is(self.with(And, bits, 0x7fff_ffff), IntPredicate::Ugt, SINGLE_INFINITY)
    }

    /// Drops the lowest bits, rounding a tie to the even number.
    fn shift_to_even(&self, bits: Item, count: i64) -> Item {
        let is_odd = self.with(And, self.with(LShr, bits, count), 1);
        self.with(LShr, self.binary(Add, self.with(Add, bits, (1 << (count - 1)) - 1), is_odd), count)
    }

    fn to_half(&self, bits: Item) -> Item {
        let magnitude = self.with(And, bits, 0x7fff_ffff);
        let is_below = |exponent: i64| self.is(magnitude, IntPredicate::Ult, (HALF_BIAS + exponent) << 23);
        // Next to 0.5, an `f32` has the steps of a subnormal `f16`, so the sum does the rounding.
        let half = self.float(0.5, Type::F32);
        let sum = self.bits(self.binary(FAdd, self.cast(Bitcast, magnitude, Type::F32), half));
        let subnormal = self.with(Sub, sum, 0.5_f32.to_bits().into());
        let normal = self.shift_to_even(self.with(Sub, magnitude, HALF_BIAS << 23), HALF_SHIFT);
        let quiet = self.with(Or, self.with(And, self.with(LShr, magnitude, HALF_SHIFT), 0x3ff), 0x7e00);
        let beyond = self.select(self.is_nan(bits), quiet, self.like(bits, HALF_INFINITY));
        let unsigned = self.select(is_below(1), subnormal, self.select(is_below(31), normal, beyond));
        self.binary(Or, unsigned, self.with(And, self.with(LShr, bits, 16), 0x8000))
    }
}

/// The functions of the C library that calico has an op for, which its optimiser knows.
const OWN_FUNCTIONS: [MathFunction; 25] = {
    use MathFunction::*;
    [
        Fabs, Sqrt, Floor, Ceil, Trunc, Round, Roundeven, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Exp, Exp2,
        Log, Log2, Log10, Copysign, Pow, Atan2, Fma,
    ]
};
