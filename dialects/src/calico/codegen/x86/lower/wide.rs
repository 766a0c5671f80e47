//! Integers of any width, as words with the least significant first.

use smallvec::smallvec;

use super::super::encoder::{Alu, Shift, Size};
use super::super::machine::{Class, Inst, Reg, Val};
use super::integers::{low_mask, working_size};
use super::lowering::{Lowering, Parts};
use crate::calico::ir::{BinaryKind, IntPredicate};

const Q: Size = Size::Qword;

/// A small constant of the given width.
pub(super) fn number(bits: u32, value: i64) -> Parts {
    (0..bits.div_ceil(64)).map(|word| Val::Imm(if word == 0 { value } else { value >> 63 })).collect()
}

/// The least signed integer of the given width.
pub(super) fn least(bits: u32) -> Parts {
    let mut words = number(bits, 0);
    words[(bits as usize - 1) / 64] = Val::Imm(-1 << ((bits - 1) % 64));
    words
}

/// The greatest signed integer of the given width.
pub(super) fn greatest(bits: u32) -> Parts {
    least(bits).iter().map(|&word| if let Val::Imm(word) = word { Val::Imm(!word) } else { word }).collect()
}

impl Lowering<'_> {
    /// Cuts or extends.
    pub(super) fn resize(&mut self, is_signed: bool, from: u32, to: u32, value: &[Val]) -> Parts {
        let count = to.div_ceil(64) as usize;
        if to <= from {
            return Parts::from_slice(&value[..count]);
        }
        let mut words = Parts::from_slice(value);
        let last = value.len() - 1;
        words[last] = self.extend(is_signed, from - 64 * last as u32, working_size(to), value[last]);
        if count > words.len() {
            let fill = if is_signed { self.shift(Shift::Sar, Q, words[last], Val::Imm(63)) } else { Val::Imm(0) };
            words.resize(count, fill);
        }
        words
    }

    /// Defines the bits above the width.
    pub(super) fn fill_words(&mut self, is_signed: bool, bits: u32, value: &[Val]) -> Parts {
        self.resize(is_signed, bits, bits.next_multiple_of(64), value)
    }

    pub(super) fn choose_words(&mut self, condition: Val, if_true: &[Val], if_false: &[Val]) -> Parts {
        if_true.iter().zip(if_false).map(|(&first, &second)| self.choose(condition, first, second)).collect()
    }

    /// A count modulo the width. At 32 and 64 bits the processor does that itself.
    pub(super) fn shift_count(&mut self, bits: u32, count: &[Val]) -> Parts {
        match count {
            _ if bits == 32 || bits == 64 => Parts::from_slice(count),
            [Val::Imm(low), high @ ..]
                if (0..i64::from(bits)).contains(low) && high.iter().all(|&word| word == Val::Imm(0)) =>
            {
                Parts::from_slice(count)
            }
            _ if bits.is_power_of_two() => {
                self.arithmetic(BinaryKind::And, bits, count, &number(bits, i64::from(bits) - 1))
            }
            _ => self.arithmetic(BinaryKind::URem, bits, count, &number(bits, bits.into())),
        }
    }

    /// The divisor, or zero if the least integer is divided by -1. At 32 and 64 bits the processor traps by itself.
    pub(super) fn trapping_divisor(&mut self, bits: u32, dividend: &[Val], divisor: &[Val]) -> Parts {
        let low_bits = low_mask(bits.min(64));
        if bits == 32 || bits == 64 || matches!(divisor[0], Val::Imm(low) if low & low_bits != low_bits) {
            return Parts::from_slice(divisor);
        }
        let is_least = self.compare(IntPredicate::Eq, bits, dividend, &least(bits));
        let is_minus_one = self.compare(IntPredicate::Eq, bits, divisor, &number(bits, -1));
        let overflows = self.alu(Alu::And, Size::Dword, is_least, is_minus_one);
        self.choose_words(overflows, &number(bits, 0), divisor)
    }

    /// A shift's count must be less than the width.
    pub(super) fn arithmetic(&mut self, kind: BinaryKind, bits: u32, lhs: &[Val], rhs: &[Val]) -> Parts {
        if bits <= 64 {
            return smallvec![self.narrow_arithmetic(kind, bits, lhs[0], rhs[0])];
        }
        match kind {
            BinaryKind::Add => self.carry_chain(Alu::Add, lhs, rhs),
            BinaryKind::Sub => self.carry_chain(Alu::Sub, lhs, rhs),
            BinaryKind::And | BinaryKind::Or | BinaryKind::Xor => {
                lhs.iter().zip(rhs).map(|(&left, &right)| self.narrow_arithmetic(kind, 64, left, right)).collect()
            }
            BinaryKind::Mul => self.multiply_words(lhs, rhs),
            BinaryKind::Shl => self.shift_words(Shift::Shl, lhs, rhs[0]),
            BinaryKind::LShr | BinaryKind::AShr => {
                let value = self.fill_words(kind == BinaryKind::AShr, bits, lhs);
                self.shift_words(if kind == BinaryKind::AShr { Shift::Sar } else { Shift::Shr }, &value, rhs[0])
            }
            BinaryKind::UDiv | BinaryKind::URem => {
                let (quotient, remainder) = self.divide_words(bits, lhs, rhs);
                if kind == BinaryKind::UDiv { quotient } else { remainder }
            }
            _ => {
                let left_sign = self.is_negative(bits, lhs);
                let right_sign = self.is_negative(bits, rhs);
                let lhs = self.negate_if(left_sign, bits, lhs);
                let rhs = self.negate_if(right_sign, bits, rhs);
                let (quotient, remainder) = self.divide_words(bits, &lhs, &rhs);
                if kind == BinaryKind::SRem {
                    return self.negate_if(left_sign, bits, &remainder);
                }
                let signs_differ = self.alu(Alu::Xor, Size::Dword, left_sign, right_sign);
                self.negate_if(signs_differ, bits, &quotient)
            }
        }
    }

    pub(super) fn is_negative(&mut self, bits: u32, value: &[Val]) -> Val {
        let last = value.len() - 1;
        self.compare(IntPredicate::Slt, bits - 64 * last as u32, &value[last..], &[Val::Imm(0)])
    }

    pub(super) fn negate_if(&mut self, condition: Val, bits: u32, value: &[Val]) -> Parts {
        let negated = self.arithmetic(BinaryKind::Sub, bits, &number(bits, 0), value);
        self.choose_words(condition, &negated, value)
    }

    fn carry_chain(&mut self, op: Alu, lhs: &[Val], rhs: &[Val]) -> Parts {
        let wrapped = if op == Alu::Add { IntPredicate::Ult } else { IntPredicate::Ugt };
        let mut words = Parts::new();
        let mut carry = Val::Imm(0);
        for (&left, &right) in lhs.iter().zip(rhs) {
            let partial = self.alu(op, Q, left, right);
            let word = self.alu(op, Q, partial, carry);
            words.push(word);
            if words.len() < lhs.len() {
                let cannot_wrap = right == Val::Imm(0) || op == Alu::Add && left == Val::Imm(0);
                let first = if cannot_wrap { Val::Imm(0) } else { self.compare_words(wrapped, partial, left) };
                let second = if word == partial { Val::Imm(0) } else { self.compare_words(wrapped, word, partial) };
                carry = self.alu(Alu::Or, Q, first, second);
            }
        }
        words
    }

    fn multiply_words(&mut self, lhs: &[Val], rhs: &[Val]) -> Parts {
        let count = lhs.len();
        let mut product: Parts = smallvec![Val::Imm(0); count];
        for (row, &left) in lhs.iter().enumerate() {
            let lows: Parts = rhs[..count - row].iter().map(|&right| self.multiply(Q, left, right)).collect();
            let highs: Parts =
                rhs[..count - row - 1].iter().map(|&right| self.multiply_high(false, left, right)).collect();
            for (start, words) in [(row, lows), (row + 1, highs)] {
                let sum = self.carry_chain(Alu::Add, &product[start..], &words);
                product[start..].copy_from_slice(&sum);
            }
        }
        product
    }

    /// A variable count moves whole words by selects, and then the bits within them.
    pub(super) fn shift_words(&mut self, op: Shift, value: &[Val], count: Val) -> Parts {
        let mut words = Parts::from_slice(value);
        let length = value.len();
        let fill = if op == Shift::Sar { self.shift(op, Q, value[length - 1], Val::Imm(63)) } else { Val::Imm(0) };
        let (towards, away) = if op == Shift::Shl { (Shift::Shl, Shift::Shr) } else { (Shift::Shr, Shift::Shl) };
        // From here on, bits move towards index 0.
        if op == Shift::Shl {
            words.reverse();
        }
        let skip = |words: &[Val], step: usize| -> Parts {
            (0..length).map(|index| words.get(index + step).copied().unwrap_or(fill)).collect()
        };
        let (within, rest) = if let Val::Imm(count) = count {
            words = skip(&words, (count as usize / 64).min(length));
            (Val::Imm(count & 63), Val::Imm(!count & 63))
        } else {
            for step in (0..).map(|power| 1 << power).take_while(|&step| step < length) {
                let is_wanted = self.shift(Shift::Shr, Size::Dword, count, Val::Imm((64 * step).ilog2().into()));
                words = self.choose_words(is_wanted, &skip(&words, step), &words);
            }
            (count, self.alu(Alu::Xor, Size::Dword, count, Val::Imm(63)))
        };
        if within != Val::Imm(0) {
            for index in 0..length - 1 {
                let kept = self.shift(towards, Q, words[index], within);
                let carried = self.shift(away, Q, words[index + 1], Val::Imm(1));
                let carried = self.shift(away, Q, carried, rest);
                words[index] = self.alu(Alu::Or, Q, kept, carried);
            }
            words[length - 1] = self.shift(op, Q, words[length - 1], within);
        }
        if op == Shift::Shl {
            words.reverse();
        }
        words
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, bits: u32, lhs: &[Val], rhs: &[Val]) -> Val {
        use IntPredicate::*;
        if bits <= 64 {
            let test = self.narrow_test(predicate, bits, lhs[0], rhs[0]);
            return self.set(test);
        }
        let unsigned = match predicate {
            Slt => Ult,
            Sle => Ule,
            Sgt => Ugt,
            Sge => Uge,
            other => other,
        };
        let low = self.compare_words(unsigned, lhs[0], rhs[0]);
        let (top, top_bits) = (lhs.len() - 1, (bits - 1) % 64 + 1);
        (1..=top).fold(low, |lower, index| {
            let (predicate, bits) = if index == top { (predicate, top_bits) } else { (unsigned, 64) };
            let (left, right) = (&lhs[index..=index], &rhs[index..=index]);
            let own = self.compare(predicate, bits, left, right);
            let is_tied = self.compare(Eq, bits, left, right);
            self.choose(is_tied, lower, own)
        })
    }

    /// Unsigned. A divisor of one word, zero included, uses the hardware; any other takes a bit at a time.
    fn divide_words(&mut self, bits: u32, lhs: &[Val], rhs: &[Val]) -> (Parts, Parts) {
        let lhs = self.fill_words(false, bits, lhs);
        let rhs = self.fill_words(false, bits, rhs);
        let (length, whole) = (lhs.len(), bits.next_multiple_of(64));
        let [short, long, step, again, done] = [(); 5].map(|()| self.new_block());
        // The quotient takes the dividend's place in the low half, and the remainder grows in the high half.
        let state: Vec<Reg> = (0..2 * length).map(|_| self.register(Class::Int)).collect();
        let (words, counter): (Parts, Reg) =
            (state.iter().map(|&word| Val::Reg(word)).collect(), self.register(Class::Int));
        let upper = rhs[1..].iter().fold(Val::Imm(0), |any, &word| self.alu(Alu::Or, Q, any, word));
        let is_short = self.narrow_test(IntPredicate::Eq, 64, upper, Val::Imm(0));
        self.end(Inst::Branch(is_short), &[short, long]);

        self.begin(short);
        let mut results = number(2 * whole, 0);
        let mut high = None;
        for index in (0..length).rev() {
            let (lhs, rhs) = (lhs[index], rhs[0]);
            let divide =
                |is_remainder| move |dst| Inst::Divide { size: Q, is_remainder, dst, high, is_signed: false, lhs, rhs };
            results[index] = self.int_result(64, divide(false));
            let remainder = self.result(Class::Int, 64, divide(true));
            results[length] = Val::Reg(remainder);
            high = Some(remainder);
        }
        self.copy_all(state.iter().copied().zip(results));
        self.end(Inst::Jump, &[done]);

        self.begin(long);
        let start = lhs.iter().copied().chain(number(whole, 0));
        self.copy_all(state.iter().copied().zip(start).chain([(counter, Val::Imm(whole.into()))]));
        self.end(Inst::Jump, &[step]);

        self.begin(step);
        let mut next = self.shift_words(Shift::Shl, &words, Val::Imm(1));
        let fits = self.compare(IntPredicate::Uge, whole, &next[length..], &rhs);
        let reduced = self.carry_chain(Alu::Sub, &next[length..], &rhs);
        let remainder = self.choose_words(fits, &reduced, &next[length..]);
        next[length..].copy_from_slice(&remainder);
        next[0] = self.alu(Alu::Or, Q, next[0], fits);
        let left = self.alu(Alu::Sub, Q, Val::Reg(counter), Val::Imm(1));
        self.copy_all(state.iter().copied().zip(next).chain([(counter, left)]));
        self.end(Inst::Jump, &[again]);

        self.begin(again);
        let goes_on = self.narrow_test(IntPredicate::Ne, 64, Val::Reg(counter), Val::Imm(0));
        self.end(Inst::Branch(goes_on), &[step, done]);
        self.begin(done);
        (Parts::from_slice(&words[..length]), Parts::from_slice(&words[length..]))
    }
}
