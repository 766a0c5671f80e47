//! Each [`Meaning`], and in particular those of integers.

use irloom::prelude::*;

use super::emitter::Emitter;
use super::lowering::{Lowering, unknown_op};
use super::types::number_type;
use crate::calico::BinaryKind::{self, AShr, Add, And, LShr, Mul, Or, SDiv, SRem, Shl, Sub, UDiv, URem, Xor};
use crate::calico::CastKind::{self, SExt, ZExt};
use crate::calico::IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use crate::calico::{Math, MathFunction};
use crate::standard::scalar::{BitCount, Cast, Format, IntOp, Meaning};

impl Lowering<'_> {
    pub(super) fn arithmetic(&self, op: Op) -> Result<Vec<Item>, Diagnostic> {
        let (ir, operands) = (self.ir, self.parts(op.operands(self.ir)));
        if Meaning::of(ir, op, 0) == Some(Meaning::Select) {
            let (if_true, if_false) = operands[1..].split_at(operands.len() / 2);
            return Ok(if_true.iter().zip(if_false).map(|(&a, &b)| self.emit.select(operands[0], a, b)).collect());
        }
        let from = self.format(op.operand(ir, 0).ty(ir))?;
        let result = |(index, result): (usize, Value)| {
            let meaning = Meaning::of(ir, op, index).ok_or_else(unknown_op)?;
            self.emit.compute(meaning, &operands, from, self.format(result.ty(ir))?)
        };
        op.results(ir).enumerate().map(result).collect()
    }
}

impl Emitter {
    /// `from` is the format of the first operand, and `to` that of the result.
    pub(super) fn compute(
        &self,
        meaning: Meaning,
        operands: &[Item],
        from: Format,
        to: Format,
    ) -> Result<Item, Diagnostic> {
        let (first, ty) = (operands[0], number_type(to));
        Ok(match meaning {
            Meaning::Int(op) => self.int_op(op, first, operands[1], from.width()),
            Meaning::IntAbs => self.math(MathFunction::Abs, operands),
            Meaning::Count(BitCount::LeadingZeros) => self.math(MathFunction::Ctlz, operands),
            Meaning::Count(BitCount::TrailingZeros) => self.math(MathFunction::Cttz, operands),
            Meaning::Count(BitCount::Ones) => self.math(MathFunction::Ctpop, operands),
            Meaning::CompareInts(predicate) => {
                self.compare([Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge][predicate as usize], first, operands[1])
            }
            Meaning::Cast(Cast::Signed) => self.resize(SExt, first, ty),
            Meaning::Cast(Cast::Unsigned) => self.resize(ZExt, first, ty),
            Meaning::Cast(Cast::Bits) => self.cast(CastKind::Bitcast, first, ty),
            _ => self.compute_with_floats(meaning, operands, from, to).ok_or_else(unknown_op)?,
        })
    }

    pub(super) fn math(&self, function: MathFunction, operands: &[Item]) -> Item {
        let ty = self.ty(operands[0]);
        self.value(|b| *Math::build(b, function, operands.iter().copied(), ty))
    }

    fn int_op(&self, op: IntOp, a: Item, b: Item, width: u32) -> Item {
        let plain = |kind: BinaryKind| self.binary(kind, a, b);
        let as_number = |condition: Item| self.cast(ZExt, condition, self.ty(a));
        // Whether a signed division leaves a remainder, and its true quotient compares so with zero.
        let is_inexact = |sign| self.binary(And, self.is(plain(SRem), Ne, 0), self.is(plain(Xor), sign, 0));
        let high_half = |extension: CastKind| {
            let [a, b] = [a, b].map(|factor| self.cast(extension, factor, Type::int(2 * width)));
            self.cast(CastKind::Trunc, self.with(LShr, self.binary(Mul, a, b), width.into()), Type::int(width))
        };
        match op {
            IntOp::Add => plain(Add),
            IntOp::Sub => plain(Sub),
            IntOp::Mul => plain(Mul),
            IntOp::DivS => plain(SDiv),
            IntOp::DivU => plain(UDiv),
            IntOp::RemS => plain(SRem),
            IntOp::RemU => plain(URem),
            IntOp::And => plain(And),
            IntOp::Or => plain(Or),
            IntOp::Xor => plain(Xor),
            IntOp::Shl => plain(Shl),
            IntOp::ShrS => plain(AShr),
            IntOp::ShrU => plain(LShr),
            IntOp::CeilDivS => self.binary(Add, plain(SDiv), as_number(is_inexact(Sge))),
            IntOp::FloorDivS => self.binary(Sub, plain(SDiv), as_number(is_inexact(Slt))),
            IntOp::CeilDivU => self.binary(Add, plain(UDiv), as_number(self.is(plain(URem), Ne, 0))),
            IntOp::MinS => self.math(MathFunction::Smin, &[a, b]),
            IntOp::MinU => self.math(MathFunction::Umin, &[a, b]),
            IntOp::MaxS => self.math(MathFunction::Smax, &[a, b]),
            IntOp::MaxU => self.math(MathFunction::Umax, &[a, b]),
            IntOp::Carry => self.compare(Ult, plain(Add), a),
            IntOp::MulHighS => high_half(SExt),
            IntOp::MulHighU => high_half(ZExt),
            IntOp::PowerS => {
                // Only 1 and -1 have a whole reciprocal, and each is its own.
                let is_unit = self.is(self.math(MathFunction::Abs, &[a]), Eq, 1);
                let base = self.select(self.is(b, Slt, 0), self.select(is_unit, a, self.like(a, 0)), a);
                self.power(base, self.math(MathFunction::Abs, &[b]), |a, b| self.binary(Mul, a, b))
            }
        }
    }

    /// `base` to an unsigned power, by squaring.
    pub(super) fn power(&self, base: Item, exponent: Item, multiply: impl Fn(Item, Item) -> Item) -> Item {
        let exponent = if self.ty(exponent) == Type::I1 { self.cast(ZExt, exponent, Type::I8) } else { exponent };
        let (header, carried) = self.pass_on(&[self.like(base, 1), base, exponent]);
        let (power, base, exponent) = (carried[0], carried[1], carried[2]);
        let (body, exit) = (self.block(&[]), self.block(&[]));
        self.branch(self.is(exponent, Ne, 0), body, exit);
        self.enter(body);
        let next = self.select(self.cast(CastKind::Trunc, exponent, Type::I1), multiply(power, base), power);
        self.jump(header, &[next, multiply(base, base), self.with(LShr, exponent, 1)]);
        self.enter(exit);
        power
    }
}
