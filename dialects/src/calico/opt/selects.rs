//! Replaces branches by computing both of their sides.

use irloom::interfaces::Effect;
use irloom::prelude::*;

use super::combine::replace_terminator;
use super::phis::{item_for, pairs_into};
use super::simplify_cfg::{has_one_branch, jump_target};
use crate::calico::ir::*;

/// A branch becomes selects only if that adds at most this many of them, and ops of this cost that ran on one side.
const MAX_SELECTS: usize = 3;
const MAX_SPECULATED: usize = 4;

/// What it costs to run a block's ops, but for its branch, where they are not needed. `None` if that may not be done.
fn cost(ir: &Ir, block: Block) -> Option<usize> {
    let add = |total: usize, op: Op| {
        let own = match op.cast::<Inst>(ir).filter(|_| op.effect(ir) == Effect::None)? {
            Inst::SDiv(_) if op.operand(ir, 1).constant::<i64>(ir) == Some(2) => 2,
            Inst::SDiv(_) | Inst::UDiv(_) | Inst::SRem(_) | Inst::URem(_) => return None,
            Inst::FDiv(_) | Inst::FRem(_) | Inst::Math(_) => return None,
            _ => 1,
        };
        Some(total + own).filter(|&total| total <= MAX_SPECULATED)
    };
    block.ops(ir).take_while(|op| op.next(ir).is_some()).try_fold(0, add)
}

/// Makes one branch of two that compare one value with constants, as in `c >= 'a' && c <= 'z'`.
pub(super) fn join_range_tests(ir: &mut Ir, block: Block) -> Option<()> {
    let test_of = |block: Block| {
        let branch = block.terminator(ir)?.cast::<CondBranch>(ir)?;
        let test = branch.condition.defined_by::<ICmp>(ir)?;
        let is_own = test.rhs.get(ir).as_constant().is_some()
            && test.block(ir) == Some(block)
            && test.result.value(ir).has_one_use(ir);
        is_own.then(|| (branch, test, [branch.if_true.get(ir), branch.if_false.get(ir)]))
    };
    let (first, first_test, sides) = test_of(block)?;
    let (next, shared, goes_on_if, (second, second_test, ends)) = [0, 1].into_iter().find_map(|side| {
        let (next, shared) = (sides[side], sides[1 - side]);
        let is_bare = next != block && has_one_branch(ir, next) && next.ops(ir).nth(2).is_none();
        let found = is_bare.then(|| test_of(next))??;
        let is_alike = found.1.lhs.get(ir) == first_test.lhs.get(ir) && found.2.contains(&shared);
        is_alike.then_some((next, shared, side == 0, found))
    })?;
    let target = ends.into_iter().find(|&end| end != shared)?;
    let direct = pairs_into(ir, block, shared);
    if pairs_into(ir, next, shared).iter().any(|&(phi, item)| item_for(&direct, phi) != Some(item)) {
        return None;
    }

    for (test, stays) in [(first_test, goes_on_if), (second_test, ends[0] == target)] {
        let predicate = test.predicate.get(ir);
        test.predicate.set(ir, if stays { predicate } else { predicate.negated() });
    }
    second_test.move_to(ir, InsertPoint::Before(*first));
    let both = And::build(&mut Builder::before(ir, *first), first_test.result, second_test.result);
    first.condition.set(ir, both.result.value(ir));
    first.if_true.set(ir, target);
    first.if_false.set(ir, shared);
    for (phi, item) in pairs_into(ir, next, target) {
        phi.add_incoming(ir, item, block);
    }
    second.erase(ir);
    next.erase(ir);
    Some(())
}

/// Turns a branch whose sides do next to nothing and meet again into selects.
pub(super) fn make_selects(ir: &mut Ir, block: Block) -> Option<()> {
    let branch = block.terminator(ir)?.cast::<CondBranch>(ir)?;
    let is_arm = |side: Block| side != block && has_one_branch(ir, side) && cost(ir, side).is_some();
    // Each side as the block from which it enters the join, and that join.
    let [(left, left_join), (right, right_join)] = [branch.if_true, branch.if_false].map(|side| {
        let side = side.get(ir);
        jump_target(ir, side).filter(|_| is_arm(side)).map_or((block, side), |join| (side, join))
    });
    let join = Some(left_join).filter(|&join| join == right_join && join != block && left != right)?;
    let arms = || [left, right].into_iter().filter(|&side| side != block);
    if arms().filter_map(|arm| cost(ir, arm)).sum::<usize>() > MAX_SPECULATED {
        return None;
    }
    let from_left = pairs_into(ir, left, join);
    let from_right = pairs_into(ir, right, join);
    let choices: Vec<_> =
        from_left.iter().map(|&(phi, item)| Some((phi, item, item_for(&from_right, phi)?))).collect::<Option<_>>()?;
    let differing = || choices.iter().filter(|(_, if_true, if_false)| if_true != if_false);
    // x86-64 has no conditional move for aggregates, and for floats only a least and a greatest. Vectors can choose, though.
    let may_vectorize = || {
        let counted = jump_target(ir, join).filter(|&header| block.predecessors(ir).eq([header]));
        counted.is_some_and(|header| header.phis(ir).all(|phi| !phi.result(ir, 0).ty(ir).is_float()))
    };
    let is_quick = |&&(_, if_true, if_false): &&(Op, Item, Item)| match if_true.ty(ir) {
        ty if ty.is_float() => {
            let compare = branch.condition.defined_by::<FCmp>(ir);
            compare.is_some_and(|own| own.picks_lesser(ir, if_true, if_false).is_some()) || may_vectorize()
        }
        ty => member_count(ir, ty).is_none(),
    };
    if differing().count() > MAX_SELECTS || !differing().all(|choice| is_quick(&choice)) {
        return None;
    }

    let arms = Vec::from_iter(arms());
    for arm in &arms {
        arm.terminator(ir)?.erase(ir);
        arm.move_ops_to(ir, InsertPoint::Before(*branch));
    }
    let condition = branch.condition.get(ir);
    let b = &mut Builder::before(ir, *branch);
    let mut choose = |&(phi, if_true, if_false): &(Op, Item, Item)| {
        (
            phi,
            if if_true == if_false {
                if_true
            } else {
                Select::build(b, condition, if_true, if_false).result.value(b).into()
            },
        )
    };
    let chosen: Vec<_> = choices.iter().map(&mut choose).collect();
    while let Some(pair) = { block.outgoing(ir).next() } {
        pair.op.remove_incoming(ir, pair.index);
    }
    replace_terminator(ir, *branch, |b| *Branch::build(b, join));
    ir.erase(&[], &arms);
    for (phi, item) in chosen {
        phi.add_incoming(ir, item, block);
    }
    Some(())
}
