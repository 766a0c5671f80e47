//! Canonical patterns that many binary ops share. They go by an op's [`Meaning`], so those of `index` share them too.

use irloom::prelude::*;
use irloom::{OpState, definition::OpDef};

use super::super::scalar::{IntOp, Meaning, int_constant, splat};
use super::choice::{CmpI, negated};

pub(in super::super) fn constant_to_the_right<T>(_: T, rw: &mut Rewriter<'_>) -> Option<()> {
    let op = rw.root();
    let (lhs, rhs) = (op.operand(rw, 0), op.operand(rw, 1));
    (lhs.folded(rw).as_constant().is_some() && rhs.folded(rw).as_constant().is_none()).then(|| {
        op.set_operand(rw, 0, rhs);
        op.set_operand(rw, 1, lhs);
    })
}

/// An op of which one operand is a known integer.
#[derive(Clone, Copy)]
struct WithConstant {
    op: IntOp,
    other: Item,
    constant: i128,
    is_constant_first: bool,
}

impl WithConstant {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let known = |index| Some((index, int_constant(ir, op.operands(ir).nth(index)?)?));
        let (index, constant) = known(1).or_else(|| known(0))?;
        let Meaning::Int(int) = Meaning::of(ir, op, 0).filter(|_| op.results(ir).len() == 1)? else { return None };
        Some(Self { op: int, other: op.operand(ir, 1 - index), constant, is_constant_first: index == 0 })
    }

    /// A sum or difference as the sign of the other operand, and what is added.
    fn as_sum(self) -> Option<(i128, i128)> {
        match self.op {
            IntOp::Add => Some((1, self.constant)),
            IntOp::Sub if self.is_constant_first => Some((-1, self.constant)),
            IntOp::Sub => Some((1, self.constant.wrapping_neg())),
            _ => None,
        }
    }
}

/// `(x + 1) + 2` is `x + 3`, and likewise for `-`, `*` and the bitwise ops.
pub(in super::super) fn combine_constants<T>(_: T, rw: &mut Rewriter<'_>) -> Option<()> {
    let root = rw.root();
    let outer = WithConstant::of(rw, root)?;
    let inner_op = outer.other.as_value()?.defining_op(rw).filter(|&inner| inner != root)?;
    let inner = WithConstant::of(rw, inner_op)?;
    let (mut definition, mut is_constant_first) = (root.definition(rw)?, false);
    let constant = match (outer.as_sum().zip(inner.as_sum()), outer.op) {
        (Some(((outer_sign, outer_term), (inner_sign, inner_term))), _) => {
            let term = inner_term.wrapping_mul(outer_sign).wrapping_add(outer_term);
            is_constant_first = outer_sign != inner_sign;
            // A negated operand comes from a difference, so one of the two ops is one.
            if is_constant_first && outer.op == IntOp::Add {
                definition = inner_op.definition(rw)?;
            }
            if !is_constant_first && outer.op == IntOp::Sub { term.wrapping_neg() } else { term }
        }
        _ if outer.op != inner.op => return None,
        (_, IntOp::Mul) => inner.constant.wrapping_mul(outer.constant),
        (_, IntOp::And) => inner.constant & outer.constant,
        (_, IntOp::Or) => inner.constant | outer.constant,
        (_, IntOp::Xor) => inner.constant ^ outer.constant,
        _ => return None,
    };
    let ty = root.result(rw, 0).ty(rw);
    let constant = splat(rw, constant, ty)?;
    let operands = if is_constant_first { [constant, inner.other] } else { [inner.other, constant] };
    let combined = build_binary(rw, definition, operands, ty);
    rw.replace_root_with_op(combined);
    Some(())
}

/// The new op promises nothing about overflow.
fn build_binary(builder: &mut Builder<'_>, definition: &'static OpDef, operands: [Item; 2], ty: Type) -> Op {
    let mut state: Box<OpState> = builder.begin(definition);
    state.add_operand(0, operands[0]);
    state.add_operand(1, operands[1]);
    state.add_result(0, ty);
    builder.finish(state)
}

pub(super) fn negate_comparison<T>(_: T, rw: &mut Rewriter<'_>) -> Option<()> {
    let CmpI { predicate, lhs, rhs, .. } = negated(rw, rw.root().result(rw, 0).into())?.defined_by(rw)?;
    let (predicate, lhs, rhs) = (predicate.get(rw).negated(), lhs.get(rw), rhs.get(rw));
    let negation = CmpI::build(rw, predicate, lhs, rhs);
    rw.replace_root(negation.result);
    Some(())
}
