//! The floats that SSE has no arithmetic for. `f80` goes through the x87, `f128` through the compiler's library, and
//! `f16` is computed as `f32`.

use smallvec::smallvec;

use super::super::encoder::{Alu, Shift, Size, X87, X87Memory};
use super::super::machine::{Inst, Val};
use super::floats::size_of;
use super::forms::Form;
use super::integers::low_mask;
use super::lowering::{Lowered, Lowering, Parts};
use super::wide::{greatest, least, number};
use crate::calico::ir::{BinaryKind, FloatPredicate, IntPredicate, machine_mode};

const Q: Size = Size::Qword;

/// That of `f80` and `f128` has 15 bits.
const EXPONENT_BIAS: i64 = 16383;

impl Lowering<'_> {
    pub(super) fn x87_access(&mut self, op: X87Memory) {
        let scratch = self.scratch();
        let address = self.address(scratch, 0);
        self.push(Inst::X87Memory { op, address });
    }

    /// Puts a float on the x87's stack.
    pub(super) fn x87_push(&mut self, bits: u32, parts: &[Val]) {
        let scratch = self.scratch();
        self.store_form(Form::float(bits), scratch, 0, parts);
        self.x87_access(match bits {
            32 => X87Memory::Fld32,
            64 => X87Memory::Fld64,
            _ => X87Memory::Fld80,
        });
    }

    pub(super) fn x87_pop(&mut self, bits: u32) -> Parts {
        self.x87_access(match bits {
            32 => X87Memory::Fstp32,
            64 => X87Memory::Fstp64,
            _ => X87Memory::Fstp80,
        });
        let scratch = self.scratch();
        self.load_form(Form::float(bits), scratch, 0, false)
    }

    pub(super) fn x87(&mut self, op: X87, inputs: &[&[Val]]) -> Parts {
        inputs.iter().for_each(|input| self.x87_push(80, input));
        self.push(Inst::X87(op));
        self.x87_pop(80)
    }

    /// Any but `frem`.
    pub(super) fn other_arithmetic(&mut self, kind: BinaryKind, bits: u32, lhs: &[Val], rhs: &[Val]) -> Parts {
        let (op, name) = match kind {
            BinaryKind::FAdd => (X87::Faddp, "__addtf3"),
            BinaryKind::FSub => (X87::Fsubp, "__subtf3"),
            BinaryKind::FMul => (X87::Fmulp, "__multf3"),
            _ => (X87::Fdivp, "__divtf3"),
        };
        let form = Form::float(bits);
        if bits == 80 {
            self.x87(op, &[lhs, rhs])
        } else {
            self.call_library(name, &[(form, lhs), (form, rhs)], Some(form))
        }
    }

    pub(super) fn convert_float(&mut self, from: u32, to: u32, parts: &[Val]) -> Parts {
        match (from, to) {
            _ if from == to => Parts::from_slice(parts),
            (32 | 64, 32 | 64) => smallvec![self.change_precision(size_of(to), parts[0])],
            (32 | 64 | 80, 32 | 64 | 80) => {
                self.x87_push(from, parts);
                self.x87_pop(to)
            }
            _ => {
                let name = format!(
                    "__{}{}{}2",
                    if from < to { "extend" } else { "trunc" },
                    machine_mode(from),
                    machine_mode(to)
                );
                self.call_library(&name, &[(Form::float(from), parts)], Some(Form::float(to)))
            }
        }
    }

    pub(super) fn change_sign(&mut self, bits: u32, value: &[Val], change: SignChange<'_>) -> Parts {
        let (form, sign) = (Form::float(bits), 1 << ((bits - 1) % 64));
        let mut words = self.words_of(form, value);
        let last = words.len() - 1;
        words[last] = match change {
            SignChange::Flip => self.alu(Alu::Xor, Q, words[last], Val::Imm(sign)),
            _ => self.alu(Alu::And, Q, words[last], Val::Imm(!sign)),
        };
        if let SignChange::CopyFrom(other) = change {
            let other = self.words_of(form, other)[last];
            let sign = self.alu(Alu::And, Q, other, Val::Imm(sign));
            words[last] = self.alu(Alu::Or, Q, words[last], sign);
        }
        self.parts_of(form, &words)
    }

    pub(super) fn compare_extended(&mut self, predicate: FloatPredicate, lhs: &[Val], rhs: &[Val]) -> Val {
        self.x87_push(80, rhs);
        self.x87_push(80, lhs);
        let status = self.int_result(64, |dst| Inst::X87Compare { dst });
        // Bit 8 says "less", bit 14 "equal", and both "unordered". Those two number the predicate's bits anew.
        let [less, equal] = [(8, 1), (13, 2)].map(|(count, mask)| {
            let moved = self.shift(Shift::Shr, Size::Dword, status, Val::Imm(count));
            self.alu(Alu::And, Size::Dword, moved, Val::Imm(mask))
        });
        let outcome = self.alu(Alu::Or, Size::Dword, less, equal);
        let accepted = predicate as i64;
        let moved = self.shift(
            Shift::Shr,
            Size::Dword,
            Val::Imm(accepted >> 1 & 3 | (accepted & 1) << 2 | accepted & 8),
            outcome,
        );
        self.zero_extend(1, moved)
    }

    pub(super) fn compare_quads(&mut self, predicate: FloatPredicate, lhs: &[Val], rhs: &[Val]) -> Val {
        use {FloatPredicate as F, IntPredicate::*};
        // Each gives a number that compares with 0 as its name says, unless an operand is NaN.
        let (name, test) = match predicate {
            F::False => return Val::Imm(0),
            F::True => return Val::Imm(-1),
            F::One | F::Ueq => {
                let sides = if predicate == F::One { [F::Olt, F::Ogt] } else { [F::Oeq, F::Uno] };
                let [first, second] = sides.map(|side| self.compare_quads(side, lhs, rhs));
                return self.alu(Alu::Or, Size::Dword, first, second);
            }
            F::Oeq => ("__eqtf2", Eq),
            F::Une => ("__eqtf2", Ne),
            F::Olt => ("__lttf2", Slt),
            F::Uge => ("__lttf2", Sge),
            F::Ole => ("__letf2", Sle),
            F::Ugt => ("__letf2", Sgt),
            F::Ogt => ("__gttf2", Sgt),
            F::Ule => ("__gttf2", Sle),
            F::Oge => ("__getf2", Sge),
            F::Ult => ("__getf2", Slt),
            F::Ord => ("__unordtf2", Eq),
            F::Uno => ("__unordtf2", Ne),
        };
        let order = self.call_library(name, &[(Form::float(128), lhs), (Form::float(128), rhs)], Some(Form::int(32)));
        self.compare(test, 32, &order, &[Val::Imm(0)])
    }

    /// From an `f80` or an `f128`, by shifting its digits. Out of range it gives the nearest integer that fits, and for NaN, 0.
    pub(super) fn long_float_to_int(&mut self, is_signed: bool, from: u32, bits: u32, parts: &[Val]) -> Parts {
        let words = self.words_of(Form::float(from), parts);
        let is_negative = self.is_negative(from, &words);
        let exponent = self.shift(Shift::Shr, Q, words[1], Val::Imm((from - 80).into()));
        let exponent = self.zero_extend(15, exponent);
        let power = self.alu(Alu::Sub, Q, exponent, Val::Imm(EXPONENT_BIAS));
        let (fraction_bits, stored) = if from == 80 { (63, &words[..1]) } else { (112, &words[..]) };
        let mut digits = self.resize(false, fraction_bits, fraction_bits + bits + 1, stored);
        let any_fraction = self.alu(Alu::Or, Q, digits[0], digits[1]);
        let leading = fraction_bits as usize / 64;
        digits[leading] = self.alu(Alu::Or, Q, digits[leading], Val::Imm(1 << (fraction_bits % 64)));
        let raised = self.shift_words(Shift::Shl, &digits, power);
        let magnitude = self.shift_words(Shift::Shr, &raised, Val::Imm(fraction_bits.into()));
        let mut result = Parts::from_slice(&magnitude[..bits.div_ceil(64) as usize]);
        let mut extreme = number(bits, -1);
        let mut is_zero = self.is_negative(64, &[power]);
        if is_signed {
            result = self.negate_if(is_negative, bits, &result);
            extreme = self.choose_words(is_negative, &least(bits), &greatest(bits));
        } else {
            is_zero = self.alu(Alu::Or, Size::Dword, is_zero, is_negative);
        }
        let is_beyond = self.compare_words(IntPredicate::Sge, power, Val::Imm(i64::from(bits) - i64::from(is_signed)));
        result = self.choose_words(is_beyond, &extreme, &result);
        let is_special = self.compare_words(IntPredicate::Eq, exponent, Val::Imm(low_mask(15)));
        let has_fraction = self.compare_words(IntPredicate::Ne, any_fraction, Val::Imm(0));
        let is_nan = self.alu(Alu::And, Size::Dword, is_special, has_fraction);
        is_zero = self.alu(Alu::Or, Size::Dword, is_zero, is_nan);
        self.choose_words(is_zero, &number(bits, 0), &result)
    }

    /// To an `f80` or an `f128`.
    pub(super) fn int_to_long_float(&mut self, is_signed: bool, bits: u32, to: u32, input: &[Val]) -> Lowered<Parts> {
        irloom::ensure!(bits <= 128, "cannot generate code that makes an `f{to}` of an integer of over 128 bits");
        if to == 128 || bits > 64 {
            let name = format!("__float{}ti{}", if is_signed { "" } else { "un" }, machine_mode(to));
            let wide = self.resize(is_signed, bits, 128, input);
            return Ok(self.call_library(&name, &[(Form::int(128), &wide)], Some(Form::float(to))));
        }
        let (word, scratch) = (self.extend(is_signed, bits, Q, input[0]), self.scratch());
        self.store(Q, scratch, 0, word);
        self.x87_access(X87Memory::Fild64);
        if bits == 64 && !is_signed {
            let is_large = self.is_negative(64, &[word]);
            let excess = self.choose(is_large, Val::Imm(2f32.powi(64).to_bits().into()), Val::Imm(0));
            self.x87_push(32, &[excess]);
            self.push(Inst::X87(X87::Faddp));
        }
        Ok(self.x87_pop(80))
    }
}

#[derive(Clone, Copy)]
pub(super) enum SignChange<'a> {
    Flip,
    Clear,
    CopyFrom(&'a [Val]),
}
