//! Jump threading: a predecessor that decides a block's branch goes straight to where that leads.

use irloom::prelude::*;

use super::phis::{item_for, pairs_into, remove_pairs_into};
use crate::calico::ir::{Branch, CondBranch, ICmp, Phi};
use crate::calico::semantics::fold;

/// Blocks with more predecessors are left alone, which keeps the pass linear.
const MAX_PREDECESSORS: usize = 64;

/// Threads the jumps into a block that holds only phis, perhaps a comparison of one, and a branch on that.
pub(super) fn thread_jumps(ir: &mut Ir, block: Block) -> usize {
    let Some((branch, compare, phi)) = decision(ir, block) else { return 0 };
    let answer = |ir: &Ir, item: Item| match compare {
        Some(compare) => fold::compare(ir, compare.predicate.get(ir), item, compare.rhs.get(ir)),
        None => item.constant::<bool>(ir),
    };
    let decided: Vec<_> = phi
        .incoming
        .iter(ir)
        .filter_map(|(item, from)| {
            Some((from, if answer(ir, item)? { branch.if_true } else { branch.if_false }.get(ir)))
        })
        .collect();
    decided.into_iter().filter(|&(from, target)| thread(ir, from, block, target).is_some()).count()
}

fn decision(ir: &Ir, block: Block) -> Option<(CondBranch, Option<ICmp>, Phi)> {
    let branch = block.terminator(ir)?.cast::<CondBranch>(ir)?;
    let compare = branch
        .condition
        .defined_by::<ICmp>(ir)
        .filter(|compare| compare.rhs.get(ir).as_constant().is_some() && compare.result.value(ir).has_one_use(ir));
    let phi = compare.map_or(branch.condition.get(ir), |compare| compare.lhs.get(ir)).defined_by::<Phi>(ir)?;
    let is_bare =
        || block.ops(ir).all(|op| op.is::<Phi>(ir) || op == *branch || compare.is_some_and(|compare| op == *compare));
    // A phi that is used further on would need a new one where the two ways meet.
    let is_local = |found: irloom::Use| {
        if found.op.is_phi(ir) {
            found.op.incoming_block(ir, found.index) == block
        } else {
            found.op.block(ir) == Some(block)
        }
    };
    let is_contained = || block.phis(ir).all(|phi| phi.result(ir, 0).uses(ir).all(is_local));
    (phi.block(ir) == Some(block) && phi.operands(ir).len() <= MAX_PREDECESSORS && is_bare() && is_contained())
        .then_some((branch, compare, phi))
}

fn thread(ir: &mut Ir, from: Block, block: Block, target: Block) -> Option<()> {
    let jump = from
        .terminator(ir)
        .filter(|jump| (jump.is::<Branch>(ir) || jump.is::<CondBranch>(ir)) && from != block && target != block)?;
    let before = pairs_into(ir, from, block);
    let direct = pairs_into(ir, from, target);
    let translate = |(phi, item): (Op, Item)| {
        (phi, item.defined_by::<Phi>(ir).and_then(|own| item_for(&before, *own)).unwrap_or(item))
    };
    let through: Vec<_> = pairs_into(ir, block, target).into_iter().map(translate).collect();
    if through.iter().any(|&(phi, item)| item_for(&direct, phi).is_some_and(|other| other != item)) {
        return None;
    }
    if direct.is_empty() {
        for (phi, item) in through {
            phi.add_incoming(ir, item, from);
        }
    }
    remove_pairs_into(ir, from, block);
    let edges: Vec<_> = jump.successors(ir).enumerate().filter(|&(_, successor)| successor == block).collect();
    for (index, _) in edges {
        jump.set_successor(ir, index, target);
    }
    Some(())
}
