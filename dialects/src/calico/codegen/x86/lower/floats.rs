//! Floats, and conversions between them and integers.

use irloom::Type;
use smallvec::smallvec;

use super::super::encoder::{Alu, Condition, Precision, Shift, Size, Sse, X87};
use super::super::machine::{Class, Comparison, Inst, Test, Val};
use super::forms::Form;
use super::integers::low_mask;
use super::lowering::{Lowered, Lowering, Parts};
use super::other_floats::SignChange;
use super::wide::{greatest, least, number};
use crate::calico::ir::{BinaryKind, FCmp, FloatPredicate, IntPredicate, MathFunction, Select, suffixed};

const Q: Size = Size::Qword;

/// The size of an `f32` or an `f64`.
pub(super) fn size_of(bits: u32) -> Size {
    if bits == 32 { Size::Dword } else { Q }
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

    /// An `f16` as the `f32` in which it is computed. Any other float stays as it is.
    fn promoted(&mut self, bits: u32, parts: &[Val]) -> Parts {
        self.convert_float(bits, bits.max(32), parts)
    }

    pub(super) fn float_arithmetic(&mut self, kind: BinaryKind, bits: u32, lhs: &[Val], rhs: &[Val]) -> Parts {
        let (single, double) = match kind {
            _ if bits == 16 => {
                let [lhs, rhs] = [lhs, rhs].map(|side| self.promoted(bits, side));
                let single = self.float_arithmetic(kind, 32, &lhs, &rhs);
                return self.convert_float(32, bits, &single);
            }
            BinaryKind::FRem => {
                let form = Form::float(bits);
                return self.call_library(&suffixed("fmod", bits), &[(form, lhs), (form, rhs)], Some(form));
            }
            _ if bits > 64 => return self.other_arithmetic(kind, bits, lhs, rhs),
            BinaryKind::FAdd => (Sse::Addss, Sse::Addsd),
            BinaryKind::FSub => (Sse::Subss, Sse::Subsd),
            BinaryKind::FMul => (Sse::Mulss, Sse::Mulsd),
            _ => (Sse::Divss, Sse::Divsd),
        };
        smallvec![self.float(by_size(size_of(bits), single, double), size_of(bits), lhs[0], rhs[0])]
    }

    /// `a < b ? a : b` or `a > b ? a : b` as one instruction, which also gives `b` for NaN and for two zeros.
    pub(super) fn float_end(&mut self, select: Select) -> Lowered<Option<Val>> {
        let (ir, size) = (self.ir, if select.result.ty(self.ir) == Type::F32 { Size::Dword } else { Size::Qword });
        let (first, second) = (select.if_true.get(ir), select.if_false.get(ir));
        let compare = select.condition.defined_by::<FCmp>(ir);
        let Some(takes_lesser) = compare.and_then(|own| own.picks_lesser(ir, first, second)) else { return Ok(None) };
        let op =
            if takes_lesser { by_size(size, Sse::Minss, Sse::Minsd) } else { by_size(size, Sse::Maxss, Sse::Maxsd) };
        let (first, second) = (self.scalar(first)?, self.scalar(second)?);
        Ok(Some(self.float(op, size, first, second)))
    }

    pub(super) fn negate_float(&mut self, bits: u32, input: &[Val]) -> Parts {
        if bits > 64 {
            return self.change_sign(bits, input, SignChange::Flip);
        }
        smallvec![self.float(Sse::Xorps, size_of(bits), input[0], Val::Imm(1 << (bits - 1)))]
    }

    pub(super) fn change_precision(&mut self, to: Size, src: Val) -> Val {
        self.float_result(|dst| Inst::FloatUnary { op: by_size(to, Sse::Cvtsd2ss, Sse::Cvtss2sd), dst, src })
    }

    pub(super) fn float_math(&mut self, function: MathFunction, bits: u32, inputs: &[Parts]) -> Parts {
        let (size, first, second) = (size_of(bits), &inputs[0], &inputs[inputs.len().min(2) - 1]);
        let magnitude = Val::Imm(low_mask(bits.min(64) - 1));
        match (function, bits) {
            (MathFunction::Fabs, ..=64) => smallvec![self.float(Sse::Andps, size, first[0], magnitude)],
            (MathFunction::Fabs, _) => self.change_sign(bits, first, SignChange::Clear),
            (MathFunction::Copysign, ..=64) => {
                let absolute = self.float(Sse::Andps, size, first[0], magnitude);
                let sign = self.float(Sse::Andnps, size, magnitude, second[0]);
                smallvec![self.float(Sse::Orps, size, absolute, sign)]
            }
            (MathFunction::Copysign, _) => self.change_sign(bits, first, SignChange::CopyFrom(second)),
            (MathFunction::Sqrt, 32 | 64) => {
                let op = by_size(size, Sse::Sqrtss, Sse::Sqrtsd);
                smallvec![self.float_result(|dst| Inst::FloatUnary { op, dst, src: first[0] })]
            }
            (MathFunction::Sqrt, 80) => self.x87(X87::Fsqrt, &[first]),
            (MathFunction::Minnum | MathFunction::Maxnum, _) => {
                let beyond = if function == MathFunction::Minnum { FloatPredicate::Olt } else { FloatPredicate::Ogt };
                let is_beyond = self.compare_floats(beyond, bits, first, second);
                let is_alone = self.compare_floats(FloatPredicate::Uno, bits, second, second);
                let is_first = self.alu(Alu::Or, Size::Dword, is_beyond, is_alone);
                first
                    .iter()
                    .zip(second)
                    .map(|(&first, &second)| self.choose_in(Form::float(bits).class(), is_first, first, second))
                    .collect()
            }
            (MathFunction::Fmuladd, _) => {
                let product = self.float_arithmetic(BinaryKind::FMul, bits, first, second);
                self.float_arithmetic(BinaryKind::FAdd, bits, &product, &inputs[2])
            }
            _ => self.call_math(function, bits, inputs),
        }
    }

    fn call_math(&mut self, function: MathFunction, bits: u32, inputs: &[Parts]) -> Parts {
        let float = Form::float(bits.max(32));
        let members: &[Form] = match function {
            MathFunction::Lround | MathFunction::Lrint => &[Form::WORD],
            MathFunction::Frexp => &[float, Form::int(32)],
            MathFunction::Modf | MathFunction::Sincos => &[float, float],
            _ => &[float],
        };
        let (returned, written) = members.split_at(members.len() - function.pointer_results());
        let mut arguments = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            arguments.push(if index == 1 && function.takes_exponent() {
                (Form::int(32), input.clone())
            } else {
                (float, self.promoted(bits, input))
            });
        }
        let places = Vec::from_iter(written.iter().map(|_| self.local(16, 16)));
        arguments.extend(places.iter().map(|&place| (Form::WORD, smallvec![place])));
        let arguments = Vec::from_iter(arguments.iter().map(|(form, parts)| (*form, &parts[..])));
        let value = self.call_library(&function.library_name(float.bits), &arguments, returned.first().copied());
        let mut values = Vec::from_iter(returned.iter().map(|_| value.clone()));
        values.extend(written.iter().zip(places).map(|(&form, place)| self.load_form(form, place, 0, false)));
        members
            .iter()
            .zip(values)
            .flat_map(|(form, parts)| if form.is_float { self.convert_float(float.bits, bits, &parts) } else { parts })
            .collect()
    }

    pub(super) fn compare_floats(&mut self, predicate: FloatPredicate, bits: u32, lhs: &[Val], rhs: &[Val]) -> Val {
        match bits {
            80 => self.compare_extended(predicate, lhs, rhs),
            128 => self.compare_quads(predicate, lhs, rhs),
            _ => {
                let [lhs, rhs] = [lhs, rhs].map(|side| self.promoted(bits, side)[0]);
                self.compare_in_sse(predicate, size_of(bits.max(32)), lhs, rhs)
            }
        }
    }

    fn compare_in_sse(&mut self, predicate: FloatPredicate, size: Size, lhs: Val, rhs: Val) -> Val {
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
    pub(super) fn float_to_int(&mut self, is_signed: bool, from: u32, bits: u32, input: &[Val]) -> Parts {
        if from > 64 {
            return self.long_float_to_int(is_signed, from, bits, input);
        }
        let (size, input) = (size_of(from.max(32)), self.promoted(from, input)[0]);
        let float = |value: f64| Val::Imm(by_size(size, (value as f32).to_bits().into(), value.to_bits() as i64));
        let end = 2f64.powi(bits as i32 - i32::from(is_signed));
        let mut result = self.float_in_range_to_int(is_signed, size, bits, input);
        let greatest = if is_signed { greatest(bits) } else { number(bits, -1) };
        // Below its range, the processor gives the least `i64` by itself.
        if is_signed && bits != 64 {
            let is_below = self.compare_in_sse(FloatPredicate::Ole, size, input, float(-end));
            result = self.choose_words(is_below, &least(bits), &result);
        }
        let is_above = self.compare_in_sse(FloatPredicate::Oge, size, input, float(end));
        result = self.choose_words(is_above, &greatest, &result);
        let is_zero = match is_signed {
            true => self.compare_in_sse(FloatPredicate::Uno, size, input, input),
            false => self.compare_in_sse(FloatPredicate::Ule, size, input, float(0.0)),
        };
        self.choose_words(is_zero, &number(bits, 0), &result)
    }

    fn float_in_range_to_int(&mut self, is_signed: bool, size: Size, bits: u32, input: Val) -> Parts {
        if bits < 64 || bits == 64 && is_signed {
            return smallvec![self.truncate_float(size, input)];
        }
        let double = if size == Q { input } else { self.change_precision(Q, input) };
        let small = self.truncate_float(Q, double);
        if bits == 64 {
            // From 2^63 on, the first conversion gives only the top bit.
            let reduced = self.float(Sse::Subsd, Q, double, Val::Imm(((1u64 << 63) as f64).to_bits() as i64));
            let large = self.truncate_float(Q, reduced);
            let is_large = self.shift(Shift::Sar, Q, small, Val::Imm(63));
            let rest = self.alu(Alu::And, Q, large, is_large);
            return smallvec![self.alu(Alu::Or, Q, small, rest)];
        }
        let pattern = self.in_class(Class::Int, double);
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

    pub(super) fn int_to_float(&mut self, is_signed: bool, bits: u32, to: u32, input: &[Val]) -> Lowered<Parts> {
        if to > 64 {
            return self.int_to_long_float(is_signed, bits, to, input);
        }
        // An integer that an `f32` must round is too large for an `f16` anyway.
        let float = self.int_to_sse(is_signed, bits, size_of(to.max(32)), input);
        Ok(self.convert_float(to.max(32), to, &[float]))
    }

    fn int_to_sse(&mut self, is_signed: bool, bits: u32, to: Size, input: &[Val]) -> Val {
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
            return self.in_class(Class::Float, chosen);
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
        let rounded = self.int_to_sse(false, 64, to, &[top]);
        let rounded = if to == Q { rounded } else { self.change_precision(Q, rounded) };
        let exponent = self.alu(Alu::Sub, Q, Val::Imm(1023 + i64::from(whole) - 64), zeros);
        let scale = self.shift(Shift::Shl, Q, exponent, Val::Imm(52));
        let sign = self.shift(Shift::Shl, Q, is_negative, Val::Imm(63));
        let scale = self.alu(Alu::Or, Q, scale, sign);
        let scale = self.in_class(Class::Float, scale);
        let scaled = self.float(Sse::Mulsd, Q, rounded, scale);
        if to == Q { scaled } else { self.change_precision(to, scaled) }
    }
}
