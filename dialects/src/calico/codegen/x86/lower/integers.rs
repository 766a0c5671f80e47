//! Integers of up to 64 bits.

use super::super::encoder::{Alu, Condition, Scale, Shift, Size};
use super::super::machine::{Addr, Base, Class, Comparison, Inst, IntOp, Test, Val};
use super::lowering::Lowering;
use crate::calico::ir::{BinaryKind, IntPredicate};

/// The size in which integers of this width are computed.
pub(super) fn working_size(bits: u32) -> Size {
    if bits <= 32 { Size::Dword } else { Size::Qword }
}

pub(super) fn exact_size(bits: u32) -> Option<Size> {
    [Size::Qword, Size::Dword, Size::Byte, Size::Word].into_iter().find(|size| size.bits() == bits)
}

pub(super) fn low_mask(bits: u32) -> i64 {
    (u64::MAX >> (64 - bits)) as i64
}

fn with_sign(bits: u32, number: i64) -> i64 {
    number << (64 - bits) >> (64 - bits)
}

fn fit(size: Size, value: Val) -> Val {
    if let Val::Imm(number) = value { Val::Imm(with_sign(size.bits(), number)) } else { value }
}

impl Lowering<'_> {
    pub(super) fn int(&mut self, op: IntOp, size: Size, lhs: Val, rhs: Val) -> Val {
        let (lhs, rhs) = if op.is_commutative() && matches!(lhs, Val::Imm(_)) { (rhs, lhs) } else { (lhs, rhs) };
        let (lhs, rhs) = (fit(size, lhs), fit(size, rhs));
        if self.selects
            && op == IntOp::Alu(Alu::Or)
            && let Some((value, count)) = self.rotation(size, lhs, rhs)
        {
            return self.shift(Shift::Rol, size, value, Val::Imm(count));
        }
        let left_bits = self.set_bits(lhs).min(size.bits());
        let right_bits = self.set_bits(rhs);
        let set_bits = match (op, rhs) {
            (IntOp::Alu(Alu::Add | Alu::Sub | Alu::Or | Alu::Xor) | IntOp::Shift(_), Val::Imm(0)) => return lhs,
            (IntOp::Alu(Alu::And) | IntOp::Mul, Val::Imm(0)) => return rhs,
            (IntOp::Alu(Alu::And), _) => left_bits.min(right_bits),
            (IntOp::Alu(Alu::Or | Alu::Xor), _) => left_bits.max(right_bits),
            (IntOp::Shift(Shift::Shr), Val::Imm(count)) => left_bits.saturating_sub(count as u32 % size.bits()),
            _ => 64,
        };
        self.int_result(set_bits.min(size.bits()), |dst| Inst::Int { op, size, dst, lhs, rhs })
    }

    /// The value and the count, if these are `value << count` and `value >> (width - count)` in either order.
    fn rotation(&self, size: Size, first: Val, second: Val) -> Option<(Val, i64)> {
        let shifted = |side: Val, wanted: Shift| match self.origin(side)? {
            Inst::Int { op, size: own, lhs, rhs: Val::Imm(count), .. } if op == IntOp::Shift(wanted) && own == size => {
                Some((lhs, count & i64::from(size.bits() - 1)))
            }
            _ => None,
        };
        let pair = |left, right| shifted(left, Shift::Shl).zip(shifted(right, Shift::Shr));
        let (left, right) = pair(first, second).or_else(|| pair(second, first))?;
        (left.0 == right.0 && left.1 + right.1 == i64::from(size.bits())).then_some(left)
    }

    pub(super) fn alu(&mut self, op: Alu, size: Size, lhs: Val, rhs: Val) -> Val {
        self.int(IntOp::Alu(op), size, lhs, rhs)
    }

    pub(super) fn shift(&mut self, op: Shift, size: Size, value: Val, count: Val) -> Val {
        self.int(IntOp::Shift(op), size, value, count)
    }

    pub(super) fn multiply(&mut self, size: Size, lhs: Val, rhs: Val) -> Val {
        match (lhs, rhs) {
            (_, Val::Imm(factor)) if factor > 0 && factor.count_ones() == 1 && factor.ilog2() < size.bits() => {
                self.shift(Shift::Shl, size, lhs, Val::Imm(factor.ilog2().into()))
            }
            (Val::Reg(register), Val::Imm(factor @ (3 | 5 | 9))) => {
                let index = Scale::from_factor(factor - 1).map(|scale| (register, scale));
                let src = Val::Addr(Addr { base: Base::Reg(register), index, offset: 0 });
                self.int_result(64, |dst| Inst::Move { dst, src })
            }
            _ => self.int(IntOp::Mul, size, lhs, rhs),
        }
    }

    pub(super) fn multiply_high(&mut self, is_signed: bool, lhs: Val, rhs: Val) -> Val {
        if lhs == Val::Imm(0) || rhs == Val::Imm(0) {
            return Val::Imm(0);
        }
        self.int_result(64, |dst| Inst::MulHigh { is_signed, dst, lhs, rhs })
    }

    /// Clears all but the lowest `bits`.
    pub(super) fn zero_extend(&mut self, bits: u32, src: Val) -> Val {
        match (src, exact_size(bits)) {
            (Val::Imm(number), _) => Val::Imm(number & low_mask(bits)),
            _ if self.set_bits(src) <= bits => src,
            (_, Some(from)) => self.int_result(bits, |dst| Inst::ZeroExtend { dst, from, src }),
            (_, None) => self.alu(Alu::And, working_size(bits), src, Val::Imm(low_mask(bits))),
        }
    }

    /// Copies the sign of the lowest `bits` up to the size `to`.
    pub(super) fn sign_extend(&mut self, bits: u32, to: Size, src: Val) -> Val {
        match (src, exact_size(bits)) {
            (Val::Imm(number), _) => Val::Imm(with_sign(bits, number)),
            _ if bits >= to.bits() || self.set_bits(src) < bits => src,
            (_, Some(from)) => self.int_result(to.bits(), |dst| Inst::SignExtend { dst, from, to, src }),
            (_, None) => {
                let spare = Val::Imm((to.bits() - bits).into());
                let raised = self.shift(Shift::Shl, to, src, spare);
                self.shift(Shift::Sar, to, raised, spare)
            }
        }
    }

    pub(super) fn extend(&mut self, is_signed: bool, bits: u32, to: Size, src: Val) -> Val {
        match is_signed {
            _ if bits >= to.bits() => src,
            true => self.sign_extend(bits, to, src),
            false => self.zero_extend(bits, src),
        }
    }

    pub(super) fn narrow_arithmetic(&mut self, kind: BinaryKind, bits: u32, lhs: Val, rhs: Val) -> Val {
        let size = working_size(bits);
        match kind {
            BinaryKind::Add => self.alu(Alu::Add, size, lhs, rhs),
            BinaryKind::Sub => self.alu(Alu::Sub, size, lhs, rhs),
            BinaryKind::And => self.alu(Alu::And, size, lhs, rhs),
            BinaryKind::Or => self.alu(Alu::Or, size, lhs, rhs),
            BinaryKind::Xor => self.alu(Alu::Xor, size, lhs, rhs),
            BinaryKind::Mul => self.multiply(size, lhs, rhs),
            BinaryKind::Shl | BinaryKind::LShr | BinaryKind::AShr => {
                let count = if bits < 8 { self.zero_extend(bits, rhs) } else { rhs };
                let (op, value) = match kind {
                    BinaryKind::Shl => (Shift::Shl, lhs),
                    BinaryKind::LShr => (Shift::Shr, self.extend(false, bits, size, lhs)),
                    _ => (Shift::Sar, self.extend(true, bits, size, lhs)),
                };
                self.shift(op, size, value, count)
            }
            _ => {
                let is_signed = matches!(kind, BinaryKind::SDiv | BinaryKind::SRem);
                self.divide(is_signed, matches!(kind, BinaryKind::SRem | BinaryKind::URem), bits, lhs, rhs)
            }
        }
    }

    fn divide(&mut self, is_signed: bool, is_remainder: bool, bits: u32, lhs: Val, rhs: Val) -> Val {
        let size = working_size(bits);
        if let (true, Val::Imm(divisor @ 2..)) = (self.selects, rhs)
            && let Val::Imm(divisor @ 2..) = self.extend(is_signed, bits, Size::Qword, Val::Imm(divisor))
        {
            let dividend = self.extend(is_signed, bits, Size::Qword, lhs);
            let quotient = self.divide_by_constant(is_signed, bits, dividend, divisor as u64);
            if !is_remainder {
                return quotient;
            }
            let product = self.multiply(size, quotient, Val::Imm(divisor));
            return self.alu(Alu::Sub, size, dividend, product);
        }
        let lhs = self.extend(is_signed, bits, size, lhs);
        let rhs = self.extend(is_signed, bits, size, rhs);
        self.int_result(size.bits(), |dst| Inst::Divide { size, is_remainder, dst, high: None, is_signed, lhs, rhs })
    }

    /// Granlund and Montgomery, "Division by invariant integers using multiplication", in 64 bits.
    fn divide_by_constant(&mut self, is_signed: bool, bits: u32, dividend: Val, divisor: u64) -> Val {
        const Q: Size = Size::Qword;
        let log = i64::from((divisor - 1).ilog2() + 1);
        let wide_divisor = u128::from(divisor);
        let reciprocal = |numerator: u128| Val::Imm((numerator / wide_divisor + 1) as i64);
        if !is_signed {
            if divisor.is_power_of_two() {
                return self.shift(Shift::Shr, Q, dividend, Val::Imm(log));
            }
            if bits <= 32 {
                return self.multiply_high(false, dividend, reciprocal(1 << 64));
            }
            // A reciprocal of 64 bits will do if it is close enough, or if the dividend is shifted first.
            let is_close = wide_divisor - (1 << (63 + log)) % wide_divisor <= 1 << (log - 1);
            let zeros = if is_close { 0 } else { i64::from(divisor.trailing_zeros()) };
            if is_close || zeros > 0 {
                let shifted = if is_close { dividend } else { self.shift(Shift::Shr, Q, dividend, Val::Imm(zeros)) };
                let high = self.multiply_high(false, shifted, reciprocal(1 << (63 + log)));
                return self.shift(Shift::Shr, Q, high, Val::Imm(log - zeros - 1));
            }
            let high = self.multiply_high(false, dividend, reciprocal(((1 << log) - wide_divisor) << 64));
            let rest = self.alu(Alu::Sub, Q, dividend, high);
            let half = self.shift(Shift::Shr, Q, rest, Val::Imm(1));
            let sum = self.alu(Alu::Add, Q, half, high);
            return self.shift(Shift::Shr, Q, sum, Val::Imm(log - 1));
        }
        let sign = self.shift(Shift::Sar, Q, dividend, Val::Imm(63));
        if divisor.is_power_of_two() {
            let has_sign_bits = bits <= 32 || log == 1;
            let bias = self.shift(Shift::Shr, Q, if has_sign_bits { dividend } else { sign }, Val::Imm(64 - log));
            let sum = self.alu(Alu::Add, Q, dividend, bias);
            return self.shift(Shift::Sar, Q, sum, Val::Imm(log));
        }
        let floor = if bits <= 32 {
            self.multiply_high(true, dividend, reciprocal(1 << 64))
        } else {
            let high = self.multiply_high(true, dividend, reciprocal(1 << (63 + log)));
            let sum = self.alu(Alu::Add, Q, high, dividend);
            self.shift(Shift::Sar, Q, sum, Val::Imm(log - 1))
        };
        self.alu(Alu::Sub, Q, floor, sign)
    }

    pub(super) fn narrow_test(&mut self, predicate: IntPredicate, bits: u32, lhs: Val, rhs: Val) -> Test {
        use Condition::*;
        if matches!(lhs, Val::Imm(_)) && !matches!(rhs, Val::Imm(_)) {
            return self.narrow_test(predicate.swapped(), bits, rhs, lhs);
        }
        let condition = match predicate {
            IntPredicate::Eq => Equal,
            IntPredicate::Ne => NotEqual,
            IntPredicate::Ult => Below,
            IntPredicate::Ule => BelowOrEqual,
            IntPredicate::Ugt => Above,
            IntPredicate::Uge => AboveOrEqual,
            IntPredicate::Slt => Less,
            IntPredicate::Sle => LessOrEqual,
            IntPredicate::Sgt => Greater,
            IntPredicate::Sge => GreaterOrEqual,
        };
        let size = exact_size(bits).unwrap_or(working_size(bits));
        let [lhs, rhs] = [lhs, rhs].map(|side| fit(size, self.extend(predicate.is_signed(), bits, size, side)));
        if let (Equal | NotEqual, Val::Imm(0)) = (condition, rhs) {
            match self.origin(lhs) {
                Some(Inst::Set { test, .. }) if condition == NotEqual => return test,
                Some(Inst::Set { test, .. }) => return Test { condition: test.condition.negated(), ..test },
                Some(Inst::Int { op: IntOp::Alu(Alu::And), size: own, lhs, rhs: mask @ Val::Imm(bits), .. }) => {
                    let size = if (0..256).contains(&bits) { Size::Byte } else { size.min(own) };
                    return Test { comparison: Comparison::Bits, size, condition, lhs, rhs: fit(size, mask) };
                }
                _ => {}
            }
        }
        Test { comparison: Comparison::Int, size, condition, lhs, rhs }
    }

    pub(super) fn set(&mut self, test: Test) -> Val {
        self.int_result(1, |dst| Inst::Set { dst, test })
    }

    /// Compares whole words, and gives 0 or 1.
    pub(super) fn compare_words(&mut self, predicate: IntPredicate, lhs: Val, rhs: Val) -> Val {
        let test = self.narrow_test(predicate, 64, lhs, rhs);
        self.set(test)
    }

    /// The test that holds when an `i1` is true.
    pub(super) fn truth(&self, value: Val) -> Test {
        let (inner, is_negated) = match self.origin(value) {
            Some(Inst::Int { op: IntOp::Alu(Alu::Xor), lhs, rhs: Val::Imm(flip), .. }) => (lhs, flip & 1 == 1),
            _ => (value, false),
        };
        let test = match self.origin(inner) {
            Some(Inst::Set { test, .. }) => test,
            _ => lowest_bit(inner),
        };
        if is_negated { Test { condition: test.condition.negated(), ..test } } else { test }
    }

    /// Selects by an `i1`, in general registers.
    pub(super) fn choose(&mut self, condition: Val, if_true: Val, if_false: Val) -> Val {
        let test = Some(self.truth(condition)).filter(|test| test.comparison != Comparison::FloatEquality);
        let test = test.unwrap_or(lowest_bit(condition));
        let set_bits = self.set_bits(if_true).max(self.set_bits(if_false));
        let if_true = self.in_register(Class::Int, if_true);
        let if_false = self.in_register(Class::Int, if_false);
        self.int_result(set_bits, |dst| Inst::Select { dst, test, if_true, if_false })
    }
}

fn lowest_bit(lhs: Val) -> Test {
    Test { comparison: Comparison::Bits, size: Size::Byte, condition: Condition::NotEqual, lhs, rhs: Val::Imm(1) }
}
