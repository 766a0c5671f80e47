//! The integer functions of `calico.math`, at any width, with baseline x86-64 only.

use smallvec::smallvec;

use super::super::encoder::{Alu, Shift, Size};
use super::super::machine::{BitOp, Inst, Val};
use super::integers::{exact_size, working_size};
use super::lowering::{Lowering, Parts};
use super::wide::number;
use crate::calico::ir::{BinaryKind, IntPredicate, MathFunction};

const Q: Size = Size::Qword;

/// For each power of two, the mask of the lower halves of groups of twice that many bits.
const HALVES: [(i64, i64); 3] = [(1, 0x5555_5555_5555_5555), (2, 0x3333_3333_3333_3333), (4, 0x0f0f_0f0f_0f0f_0f0f)];

impl Lowering<'_> {
    pub(super) fn int_math(&mut self, function: MathFunction, bits: u32, result_bits: u32, inputs: &[Parts]) -> Parts {
        use {BinaryKind as B, IntPredicate::*, MathFunction::*};
        let lhs = &inputs[0][..];
        let rhs = &inputs[inputs.len().min(2) - 1][..];
        let (is_signed, kind) = match function {
            SaddSat | SaddWithOverflow => (true, B::Add),
            UaddSat | UaddWithOverflow => (false, B::Add),
            SsubSat | SsubWithOverflow => (true, B::Sub),
            UsubSat | UsubWithOverflow => (false, B::Sub),
            SshlSat | UshlSat => (function == SshlSat, B::Shl),
            _ => (function == SmulWithOverflow, B::Mul),
        };
        match function {
            Abs => {
                let is_negative = self.is_negative(bits, lhs);
                self.negate_if(is_negative, bits, lhs)
            }
            Ctlz | Cttz | Ctpop => {
                let count = match function {
                    Ctpop => self.count_ones(bits, lhs),
                    _ => self.count_zeros(function == Ctlz, bits, lhs),
                };
                self.resize(false, 64, bits, &[count])
            }
            Bswap | Bitreverse => self.reverse(function == Bitreverse, bits, lhs),
            Smax | Smin | Umax | Umin => {
                let predicate = [Sgt, Slt, Ugt, Ult][function as usize - Smax as usize];
                let is_left = self.compare(predicate, bits, lhs, rhs);
                self.choose_words(is_left, lhs, rhs)
            }
            Fshl | Fshr => self.funnel(function == Fshl, bits, lhs, rhs, &inputs[2]),
            Scmp | Ucmp => {
                let greater = if function == Scmp { Sgt } else { Ugt };
                let above = self.compare(greater, bits, lhs, rhs);
                let below = self.compare(greater, bits, rhs, lhs);
                let order = self.alu(Alu::Sub, Q, above, below);
                self.resize(true, 64, result_bits, &[order])
            }
            _ if function.reports_overflow() => {
                let (mut result, overflows) = self.checked(kind, is_signed, bits, lhs, rhs);
                result.push(overflows);
                result
            }
            _ => {
                let rhs = if kind == B::Shl { self.shift_count(bits, rhs) } else { Parts::from_slice(rhs) };
                let (result, overflows) = self.checked(kind, is_signed, bits, lhs, &rhs);
                let mut limit = number(bits, if function == UsubSat { 0 } else { -1 });
                if is_signed {
                    let greatest = self.arithmetic(B::LShr, bits, &limit, &number(bits, 1));
                    let least = self.arithmetic(B::Xor, bits, &greatest, &limit);
                    let is_negative = self.is_negative(bits, lhs);
                    limit = self.choose_words(is_negative, &least, &greatest);
                }
                self.choose_words(overflows, &limit, &result)
            }
        }
    }

    /// The wrapped result, and whether it differs from the true one.
    fn checked(&mut self, kind: BinaryKind, is_signed: bool, bits: u32, lhs: &[Val], rhs: &[Val]) -> (Parts, Val) {
        use {BinaryKind as B, IntPredicate::*};
        if kind == B::Mul {
            let double = 2 * bits;
            let lhs = self.resize(is_signed, bits, double, lhs);
            let rhs = self.resize(is_signed, bits, double, rhs);
            let exact = self.arithmetic(kind, double, &lhs, &rhs);
            let result = self.resize(false, double, bits, &exact);
            let restored = self.resize(is_signed, bits, double, &result);
            return (result, self.compare(Ne, double, &exact, &restored));
        }
        let result = self.arithmetic(kind, bits, lhs, rhs);
        let overflows = if kind == B::Shl {
            let restored = self.arithmetic(if is_signed { B::AShr } else { B::LShr }, bits, &result, rhs);
            self.compare(Ne, bits, &restored, lhs)
        } else {
            let less = if is_signed { Slt } else { Ult };
            let went_back = self.compare(if kind == B::Add { less } else { less.swapped() }, bits, &result, lhs);
            let should_go_back = if is_signed { self.is_negative(bits, rhs) } else { Val::Imm(0) };
            self.alu(Alu::Xor, Size::Dword, went_back, should_go_back)
        };
        (result, overflows)
    }

    fn bit(&mut self, op: BitOp, src: Val) -> Val {
        self.int_result(64, |dst| Inst::Bit { op, size: Q, dst, src })
    }

    pub(super) fn count_zeros(&mut self, is_leading: bool, bits: u32, value: &[Val]) -> Val {
        let mut words: Vec<(i64, Val)> = (0..).step_by(64).zip(self.fill_words(false, bits, value)).collect();
        if !is_leading {
            words.reverse();
        }
        words.into_iter().fold(Val::Imm(bits.into()), |count, (start, word)| {
            let position = self.bit(if is_leading { BitOp::HighestSet } else { BitOp::LowestSet }, word);
            let own = match is_leading {
                true => self.alu(Alu::Sub, Q, Val::Imm(i64::from(bits) - 1 - start), position),
                false => self.alu(Alu::Add, Q, position, Val::Imm(start)),
            };
            let is_empty = self.compare_words(IntPredicate::Eq, word, Val::Imm(0));
            self.choose(is_empty, count, own)
        })
    }

    fn halves(&mut self, word: Val, (width, mask): (i64, i64)) -> (Val, Val) {
        let lowered = self.shift(Shift::Shr, Q, word, Val::Imm(width));
        (self.alu(Alu::And, Q, word, Val::Imm(mask)), self.alu(Alu::And, Q, lowered, Val::Imm(mask)))
    }

    fn count_ones(&mut self, bits: u32, value: &[Val]) -> Val {
        self.fill_words(false, bits, value).into_iter().fold(Val::Imm(0), |total, word| {
            let per_byte = HALVES.into_iter().fold(word, |word, step| {
                let (low, high) = self.halves(word, step);
                self.alu(Alu::Add, Q, low, high)
            });
            let sums = self.multiply(Q, per_byte, Val::Imm(0x0101_0101_0101_0101));
            let count = self.shift(Shift::Shr, Q, sums, Val::Imm(56));
            self.alu(Alu::Add, Q, total, count)
        })
    }

    fn reverse(&mut self, each_bit: bool, bits: u32, value: &[Val]) -> Parts {
        let mut words = Parts::new();
        for &word in value.iter().rev() {
            let mut word = self.bit(BitOp::SwapBytes, word);
            for step in HALVES.into_iter().filter(|_| each_bit) {
                let (low, high) = self.halves(word, step);
                let raised = self.shift(Shift::Shl, Q, low, Val::Imm(step.0));
                word = self.alu(Alu::Or, Q, raised, high);
            }
            words.push(word);
        }
        self.shift_words(Shift::Shr, &words, Val::Imm((bits.next_multiple_of(64) - bits).into()))
    }

    fn funnel(&mut self, is_left: bool, bits: u32, high: &[Val], low: &[Val], count: &[Val]) -> Parts {
        use BinaryKind as B;
        if high == low && exact_size(bits) == Some(working_size(bits)) {
            let op = if is_left { Shift::Rol } else { Shift::Ror };
            return smallvec![self.shift(op, working_size(bits), high[0], count[0])];
        }
        let one = number(bits, 1);
        let last = number(bits, i64::from(bits) - 1);
        let count = match bits.is_power_of_two() {
            true => self.arithmetic(B::And, bits, count, &last),
            false => self.arithmetic(B::URem, bits, count, &number(bits, bits.into())),
        };
        let rest = self.arithmetic(B::Sub, bits, &last, &count);
        let ((kept, towards), (other, away)) =
            if is_left { ((high, B::Shl), (low, B::LShr)) } else { ((low, B::LShr), (high, B::Shl)) };
        // Two steps, so that a count of zero never shifts by the whole width.
        let kept = self.arithmetic(towards, bits, kept, &count);
        let carried = self.arithmetic(away, bits, other, &one);
        let carried = self.arithmetic(away, bits, &carried, &rest);
        self.arithmetic(B::Or, bits, &kept, &carried)
    }
}
