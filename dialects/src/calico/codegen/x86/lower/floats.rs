//! Floats, and conversions between them and integers.

use irloom::Type;
use smallvec::smallvec;

use super::super::encoder::{Alu, Condition, Precision, Shift, Size, Sse};
use super::super::machine::{Comparison, Inst, Test, Val};
use super::integers::low_mask;
use super::lowering::{Lowered, Lowering, Parts};
use super::wide::{least, number};
use crate::calico::ir::{BinaryKind, FloatPredicate, IntPredicate, MathFunction};

const Q: Size = Size::Qword;

/// The size of a float or `float2`.
pub(super) fn size_of(ty: Type) -> Size {
    if ty == Type::F32 { Size::Dword } else { Q }
}

fn by_size<T>(size: Size, single: T, double: T) -> T {
    if size == Size::Dword { single } else { double }
}

fn precision(size: Size) -> Precision {
    by_size(size, Precision::Single, Precision::Double)
}

impl Lowering<'_> {
    fn float(&mut self, op: Sse, size: Size, lhs: Val, rhs: Val) -> Val {
        self.float_result(|dst| Inst::Float { op, size, dst, lhs, rhs })
    }

    pub(super) fn float_arithmetic(&mut self, kind: BinaryKind, ty: Type, lhs: Val, rhs: Val) -> Lowered<Val> {
        let (single, double) = match kind {
            BinaryKind::FAdd => (Sse::Addss, Sse::Addsd),
            BinaryKind::FSub => (Sse::Subss, Sse::Subsd),
            BinaryKind::FMul => (Sse::Mulss, Sse::Mulsd),
            BinaryKind::FDiv => (Sse::Divss, Sse::Divsd),
            _ => return self.call_math("fmod", ty, &[(true, lhs), (true, rhs)], true),
        };
        Ok(self.float(by_size(size_of(ty), single, double), size_of(ty), lhs, rhs))
    }

    fn call_math(&mut self, name: &str, ty: Type, arguments: &[(bool, Val)], gives_float: bool) -> Lowered<Val> {
        let symbol = self.symbols.library(&format!("{name}{}", by_size(size_of(ty), "f", "")))?;
        Ok(self.call_library(symbol, arguments, gives_float))
    }

    pub(super) fn negate_float(&mut self, size: Size, input: Val) -> Val {
        self.float(Sse::Xorps, size, input, Val::Imm(1 << (size.bits() - 1)))
    }

    pub(super) fn convert_float(&mut self, to: Size, src: Val) -> Val {
        self.float_result(|dst| Inst::FloatUnary { op: by_size(to, Sse::Cvtsd2ss, Sse::Cvtss2sd), dst, src })
    }

    pub(super) fn float_math(&mut self, function: MathFunction, ty: Type, inputs: &[Val]) -> Lowered<Val> {
        let size = size_of(ty);
        let magnitude = Val::Imm(low_mask(size.bits() - 1));
        Ok(match function {
            MathFunction::Fabs => self.float(Sse::Andps, size, inputs[0], magnitude),
            MathFunction::Sqrt => {
                let op = by_size(size, Sse::Sqrtss, Sse::Sqrtsd);
                self.float_result(|dst| Inst::FloatUnary { op, dst, src: inputs[0] })
            }
            MathFunction::Copysign => {
                let absolute = self.float(Sse::Andps, size, inputs[0], magnitude);
                let sign = self.float(Sse::Andnps, size, magnitude, inputs[1]);
                self.float(Sse::Orps, size, absolute, sign)
            }
            MathFunction::Minnum | MathFunction::Maxnum => {
                let beyond = if function == MathFunction::Minnum { FloatPredicate::Olt } else { FloatPredicate::Ogt };
                let is_beyond = self.compare_floats(beyond, size, inputs[0], inputs[1]);
                let is_alone = self.compare_floats(FloatPredicate::Uno, size, inputs[1], inputs[1]);
                let is_first = self.alu(Alu::Or, Size::Dword, is_beyond, is_alone);
                let chosen = self.choose(is_first, inputs[0], inputs[1]);
                self.in_class(true, chosen)
            }
            MathFunction::Fmuladd => {
                let product = self.float_arithmetic(BinaryKind::FMul, ty, inputs[0], inputs[1])?;
                self.float_arithmetic(BinaryKind::FAdd, ty, product, inputs[2])?
            }
            _ => {
                let name = function.library_name().ok_or("the C library has no such function")?;
                let is_float = |index: usize| index == 0 || function != MathFunction::Ldexp;
                let arguments: Vec<_> = inputs.iter().enumerate().map(|(at, &input)| (is_float(at), input)).collect();
                self.call_math(name, ty, &arguments, !matches!(function, MathFunction::Lround | MathFunction::Lrint))?
            }
        })
    }

    pub(super) fn compare_floats(&mut self, predicate: FloatPredicate, size: Size, lhs: Val, rhs: Val) -> Val {
        use {Comparison::*, Condition::*, FloatPredicate::*};

        // A NaN sets the flags as "below and equal" would, and the parity flag too.
        let (comparison, condition, lhs, rhs) = match predicate {
            False => return Val::Imm(0),
            True => return Val::Imm(-1),
            Oeq => (FloatEquality, Equal, lhs, rhs),
            Une => (FloatEquality, NotEqual, lhs, rhs),
            Ueq => (Float, Equal, lhs, rhs),
            One => (Float, NotEqual, lhs, rhs),
            Ord => (Float, NoParity, lhs, rhs),
            Uno => (Float, Parity, lhs, rhs),
            Ogt => (Float, Above, lhs, rhs),
            Oge => (Float, AboveOrEqual, lhs, rhs),
            Olt => (Float, Above, rhs, lhs),
            Ole => (Float, AboveOrEqual, rhs, lhs),
            Ult => (Float, Below, lhs, rhs),
            Ule => (Float, BelowOrEqual, lhs, rhs),
            Ugt => (Float, Below, rhs, lhs),
            Uge => (Float, BelowOrEqual, rhs, lhs),
        };
        self.set(Test { comparison, size, condition, lhs, rhs })
    }

    fn truncate_float(&mut self, size: Size, src: Val) -> Val {
        self.int_result(64, |dst| Inst::FloatToInt { precision: precision(size), dst, src })
    }

    /// Out of range it gives the nearest integer that fits, and for NaN, 0.
    pub(super) fn float_to_int(&mut self, is_signed: bool, size: Size, bits: u32, input: Val) -> Parts {
        let float = |value: f64| Val::Imm(by_size(size, (value as f32).to_bits().into(), value.to_bits() as i64));
        let end = 2f64.powi(bits as i32 - i32::from(is_signed));
        let mut result = self.float_in_range_to_int(is_signed, size, bits, input);
        let mut greatest = number(bits, -1);
        if is_signed {
            greatest = least(bits)
                .iter()
                .map(|&word| if let Val::Imm(word) = word { Val::Imm(!word) } else { word })
                .collect();
        }
        // Below its range, the processor gives the least `i64` by itself.
        if is_signed && bits != 64 {
            let is_below = self.compare_floats(FloatPredicate::Ole, size, input, float(-end));
            result = self.choose_words(is_below, &least(bits), &result);
        }
        let is_above = self.compare_floats(FloatPredicate::Oge, size, input, float(end));
        result = self.choose_words(is_above, &greatest, &result);
        let is_zero = match is_signed {
            true => self.compare_floats(FloatPredicate::Uno, size, input, input),
            false => self.compare_floats(FloatPredicate::Ule, size, input, float(0.0)),
        };
        self.choose_words(is_zero, &number(bits, 0), &result)
    }

    fn float_in_range_to_int(&mut self, is_signed: bool, size: Size, bits: u32, input: Val) -> Parts {
        if bits < 64 || bits == 64 && is_signed {
            return smallvec![self.truncate_float(size, input)];
        }
        let double = if size == Q { input } else { self.convert_float(Q, input) };
        let small = self.truncate_float(Q, double);
        if bits == 64 {
            // From 2^63 on, the first conversion gives only the top bit.
            let reduced = self.float(Sse::Subsd, Q, double, Val::Imm(((1u64 << 63) as f64).to_bits() as i64));
            let large = self.truncate_float(Q, reduced);
            let is_large = self.shift(Shift::Sar, Q, small, Val::Imm(63));
            let rest = self.alu(Alu::And, Q, large, is_large);
            return smallvec![self.alu(Alu::Or, Q, small, rest)];
        }
        let pattern = self.in_class(false, double);
        let exponent = self.shift(Shift::Shr, Q, pattern, Val::Imm(52));
        let exponent = self.zero_extend(11, exponent);
        let count = self.alu(Alu::Sub, Q, exponent, Val::Imm(1023 + 52));
        let fraction = self.zero_extend(52, pattern);
        let mut mantissa = number(bits, 0);
        mantissa[0] = self.alu(Alu::Or, Q, fraction, Val::Imm(1 << 52));
        let magnitude = self.shift_words(Shift::Shl, &mantissa, count);
        let is_negative = self.is_negative(64, &[pattern]);
        let large = self.negate_if(is_negative, bits, &magnitude);
        let small = self.resize(true, 64, bits, &[small]);
        let is_small = self.is_negative(64, &[count]);
        self.choose_words(is_small, &small, &large)
    }

    fn signed_to_float(&mut self, size: Size, to: Size, src: Val) -> Val {
        self.float_result(|dst| Inst::IntToFloat { precision: precision(to), size, dst, src })
    }

    pub(super) fn int_to_float(&mut self, is_signed: bool, bits: u32, to: Size, input: &[Val]) -> Val {
        if bits < 64 || bits == 64 && is_signed {
            let size = if bits < 32 || bits == 32 && is_signed { Size::Dword } else { Q };
            let src = self.extend(is_signed, bits, size, input[0]);
            return self.signed_to_float(size, to, src);
        }
        if bits == 64 {
            // Halves it, keeping the lowest bit so that it rounds the same way.
            let half = self.shift(Shift::Shr, Q, input[0], Val::Imm(1));
            let odd = self.zero_extend(1, input[0]);
            let half = self.alu(Alu::Or, Q, half, odd);
            let small = self.signed_to_float(Q, to, input[0]);
            let half = self.signed_to_float(Q, to, half);
            let large = self.float(by_size(to, Sse::Addss, Sse::Addsd), to, half, half);
            let is_large = self.is_negative(64, input);
            let chosen = self.choose(is_large, large, small);
            return self.in_class(true, chosen);
        }
        let is_negative = if is_signed { self.is_negative(bits, input) } else { Val::Imm(0) };
        let magnitude = self.negate_if(is_negative, bits, input);
        let whole = bits.next_multiple_of(64);
        let magnitude = self.fill_words(false, bits, &magnitude);
        let zeros = self.count_zeros(true, whole, &magnitude);
        let mut raised = self.shift_words(Shift::Shl, &magnitude, zeros);
        let top = raised.pop().unwrap_or(Val::Imm(0));
        let lost = raised.iter().fold(Val::Imm(0), |any, &word| self.alu(Alu::Or, Q, any, word));
        let sticky = self.compare_words(IntPredicate::Ne, lost, Val::Imm(0));
        let top = self.alu(Alu::Or, Q, top, sticky);
        // It is rounded once, here. Scaling by a power of two is exact in a double.
        let rounded = self.int_to_float(false, 64, to, &[top]);
        let rounded = if to == Q { rounded } else { self.convert_float(Q, rounded) };
        let exponent = self.alu(Alu::Sub, Q, Val::Imm(1023 + i64::from(whole) - 64), zeros);
        let scale = self.shift(Shift::Shl, Q, exponent, Val::Imm(52));
        let sign = self.shift(Shift::Shl, Q, is_negative, Val::Imm(63));
        let scale = self.alu(Alu::Or, Q, scale, sign);
        let scale = self.in_class(true, scale);
        let scaled = self.float(Sse::Mulsd, Q, rounded, scale);
        if to == Q { scaled } else { self.convert_float(to, scaled) }
    }
}
