//! What the branches on the way to an edge tell of a condition.

use irloom::prelude::*;

use crate::calico::ir::{BinaryKind, CondBranch, ICmp, IntPredicate};
use crate::calico::semantics::eval::{self, Bits, bits_of};
use crate::calico::semantics::fold;

/// How many edges back a test is looked for.
const MAX_EDGES: usize = 4;

#[derive(Clone, Copy)]
struct Comparison(IntPredicate, Item, Item);

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;

fn outcomes(predicate: IntPredicate) -> u8 {
    use IntPredicate::*;
    match predicate {
        Eq => EQUAL,
        Ne => LESS | GREATER,
        Ult | Slt => LESS,
        Ule | Sle => LESS | EQUAL,
        Ugt | Sgt => GREATER,
        Uge | Sge => GREATER | EQUAL,
    }
}

impl Comparison {
    fn of(ir: &Ir, condition: Item) -> Option<Self> {
        condition.defined_by::<ICmp>(ir).map(|own| Self(own.predicate.get(ir), own.lhs.get(ir), own.rhs.get(ir)))
    }

    /// Whether `wanted` holds, given that this does.
    fn decides(self, ir: &Ir, Self(predicate, first, second): Self) -> Option<bool> {
        let Self(known, lhs, rhs) = if self.1 == first { self } else { Self(self.0.swapped(), self.2, self.1) };
        let is_equality = |own| matches!(own, IntPredicate::Eq | IntPredicate::Ne);
        if lhs != first || known.is_signed() != predicate.is_signed() && !is_equality(known) && !is_equality(predicate)
        {
            return None;
        }
        let (possible, accepted) = (outcomes(known), outcomes(predicate));
        if rhs == second {
            return (possible & accepted == 0 || possible & !accepted == 0).then_some(possible & accepted != 0);
        }
        let (width, bound, other) = (lhs.ty(ir).int_width()?, bits_of(ir, rhs)?, bits_of(ir, second)?);
        match known {
            IntPredicate::Eq => Some(eval::compare(predicate, bound, other, width)),
            _ if is_equality(predicate) => {
                (!eval::compare(known, other, bound, width)).then_some(predicate == IntPredicate::Ne)
            }
            IntPredicate::Ne => None,
            // The possible values reach out from one end. What holds there, and also far out, holds for all.
            _ => {
                let step = if possible & LESS == 0 { BinaryKind::Add } else { BinaryKind::Sub };
                let end = eval::binary(step, bound, Bits::from(possible & EQUAL == 0), width).ok()?;
                let holds_far_out = possible & accepted & !EQUAL != 0;
                (eval::compare(predicate, end, other, width) == holds_far_out).then_some(holds_far_out)
            }
        }
    }
}

/// What `condition` is in `block` when control comes from `from`. No loop may begin at `block`.
pub(super) fn on_edge(ir: &Ir, from: Block, block: Block, condition: Item) -> Option<bool> {
    let given = |item: Item| {
        let phi = item.as_value().and_then(|value| value.defining_op(ir));
        let phi = phi.filter(|phi| phi.is_phi(ir) && phi.block(ir) == Some(block));
        phi.and_then(|phi| phi.incoming(ir).find(|pair| pair.1 == from)).map_or(item, |pair| pair.0)
    };
    let condition = given(condition);
    let wanted = Comparison::of(ir, condition).map(|own| Comparison(own.0, given(own.1), given(own.2)));
    let folded = condition.constant(ir).or_else(|| wanted.and_then(|own| fold::compare(ir, own.0, own.1, own.2)));
    let edge_before = |&(from, _): &(Block, Block)| {
        let mut sources = from.predecessors(ir);
        Some((sources.next().filter(|_| sources.next().is_none())?, from))
    };
    let tested = |(from, to): (Block, Block)| {
        let CondBranch { condition: test, if_true, if_false } = from.terminator(ir)?.cast(ir)?;
        let holds = (if_true.get(ir) != if_false.get(ir)).then(|| if_true.get(ir) == to)?;
        if test.get(ir) == condition {
            return Some(holds);
        }
        let (wanted, Comparison(predicate, lhs, rhs)) = (wanted?, Comparison::of(ir, test.get(ir))?);
        Comparison(if holds { predicate } else { predicate.negated() }, lhs, rhs).decides(ir, wanted)
    };
    folded.or_else(|| std::iter::successors(Some((from, block)), edge_before).take(MAX_EDGES).find_map(tested))
}
