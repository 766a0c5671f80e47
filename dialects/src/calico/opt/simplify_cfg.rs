//! Removes the blocks and branches that do nothing.

use irloom::analysis::reverse_post_order;
use irloom::prelude::*;
use irloom::transform::erase_unreachable_blocks;

use super::combine::settle;
use super::phis::{item_for, pairs_into, remove_trivial_phis};
use super::selects::{join_range_tests, make_selects};
use super::threading;
use crate::calico::ir::{Branch, Inst, Label, Phi};

/// Each round sweeps the whole function. Later ones find little, and a bound keeps the pass linear.
const MAX_ROUNDS: usize = 8;

pub(super) fn run(ir: &mut Ir, body: Region) -> usize {
    let mut total = 0;
    for _ in 0..MAX_ROUNDS {
        // These two can cut blocks off, and the others must not meet such blocks: values there may use themselves.
        let mut changes = 0;
        for block in body.blocks(ir).collect::<Vec<_>>() {
            changes += usize::from(block.terminator(ir).and_then(|end| settle(ir, end)).is_some())
                + threading::thread_jumps(ir, block);
        }
        if let Some(owner) = body.parent(ir).filter(|_| changes > 0) {
            erase_unreachable_blocks(ir, owner);
        }
        remove_trivial_phis(
            ir,
            body.blocks(ir).flat_map(|block| block.phis(ir)).filter_map(|phi| phi.cast(ir)).collect(),
        );
        for block in reverse_post_order(ir, body) {
            while !block.is_erased(ir)
                && absorb_successor(ir, block)
                    .or_else(|| make_selects(ir, block))
                    .or_else(|| join_range_tests(ir, block))
                    .or_else(|| bypass(ir, block))
                    .is_some()
            {
                changes += 1;
            }
        }
        total += changes;
        if changes == 0 {
            break;
        }
    }
    total
}

pub(super) fn jump_target(ir: &Ir, block: Block) -> Option<Block> {
    Some(block.terminator(ir)?.cast::<Branch>(ir)?.target.get(ir))
        .filter(|&target| target != block && target.arguments(ir).len() == 0)
}

pub(super) fn has_one_branch(ir: &Ir, block: Block) -> bool {
    block.branches(ir).nth(1).is_none()
}

/// Joins a block with the one that only it jumps to.
fn absorb_successor(ir: &mut Ir, block: Block) -> Option<()> {
    let next = jump_target(ir, block)
        .filter(|&next| has_one_branch(ir, next) && !next.ops(ir).any(|op| op.is::<Label>(ir)))?;
    for (phi, _) in pairs_into(ir, block, next) {
        phi.replace(ir, &[phi.operand(ir, 0)]);
    }
    block.terminator(ir)?.erase(ir);
    next.move_ops_to(ir, InsertPoint::End(block));
    next.redirect_outgoing(ir, block);
    next.erase(ir);
    Some(())
}

/// Sends the predecessors of a block that holds only phis and a jump straight to its target.
fn bypass(ir: &mut Ir, block: Block) -> Option<()> {
    const MAX_WORK: usize = 256;
    let target = jump_target(ir, block).filter(|_| block.previous(ir).is_some() && block.arguments(ir).len() == 0)?;
    if !block.ops(ir).all(|op| op.is::<Phi>(ir) || op.is::<Branch>(ir)) {
        return None;
    }
    let feeds_target = |found: irloom::Use| found.op.is_phi(ir) && found.op.incoming_block(ir, found.index) == block;
    if !block.phis(ir).all(|phi| phi.result(ir, 0).uses(ir).all(feeds_target)) {
        return None;
    }
    let through = pairs_into(ir, block, target);
    let mut additions = Vec::new();
    let mut seen = hashbrown::HashSet::new();
    for branch in block.branches(ir) {
        let predecessor = branch
            .op
            .block(ir)
            .filter(|_| matches!(branch.op.cast(ir), Some(Inst::Branch(_) | Inst::CondBranch(_) | Inst::Switch(_))))?;
        if !through.is_empty() && seen.insert(predecessor) {
            if seen.len() * through.len() > MAX_WORK || predecessor.outgoing(ir).nth(MAX_WORK).is_some() {
                return None;
            }
            let before = pairs_into(ir, predecessor, block);
            let direct = pairs_into(ir, predecessor, target);
            for &(phi, item) in &through {
                let item = item.defined_by::<Phi>(ir).and_then(|own| item_for(&before, *own)).unwrap_or(item);
                match item_for(&direct, phi) {
                    Some(other) if other == item => {}
                    Some(_) => return None,
                    None => additions.push((phi, item, predecessor)),
                }
            }
        }
    }
    for (phi, item, predecessor) in additions {
        phi.add_incoming(ir, item, predecessor);
    }
    block.redirect_branches(ir, target);
    block.erase(ir);
    Some(())
}
