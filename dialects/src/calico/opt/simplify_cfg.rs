//! Removes the blocks and branches that do nothing.

use irloom::analysis::reverse_post_order;
use irloom::interfaces::Effect;
use irloom::prelude::*;
use irloom::transform::erase_unreachable_blocks;

use super::combine::{replace_terminator, settle};
use super::phis::{item_for, pairs_into, remove_trivial_phis};
use super::threading;
use crate::calico::ir::{Branch, CondBranch, Inst, Label, Phi, Select, member_count};

/// Each round sweeps the whole function. Later ones find little, and a bound keeps the pass linear.
const MAX_ROUNDS: usize = 8;
/// A branch becomes selects only if that adds at most this many of them, and of ops that ran on one side.
const MAX_SELECTS: usize = 2;
const MAX_SPECULATED: usize = 1;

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

fn jump_target(ir: &Ir, block: Block) -> Option<Block> {
    Some(block.terminator(ir)?.cast::<Branch>(ir)?.target.get(ir))
        .filter(|&target| target != block && target.arguments(ir).len() == 0)
}

fn has_one_branch(ir: &Ir, block: Block) -> bool {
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

/// Turns a branch whose sides do next to nothing and meet again into selects.
fn make_selects(ir: &mut Ir, block: Block) -> Option<()> {
    let branch = block.terminator(ir)?.cast::<CondBranch>(ir)?;
    let is_cheap = |op: Op| {
        op.effect(ir) == Effect::None
            && op.cast::<Inst>(ir).is_some_and(|op| {
                !op.name(ir).ends_with("div") && !op.name(ir).ends_with("rem") && !matches!(op, Inst::Math(_))
            })
    };
    let is_arm = |side: Block| {
        side != block
            && has_one_branch(ir, side)
            && side.ops(ir).nth(MAX_SPECULATED + 1).is_none()
            && side.ops(ir).all(|op| op.is::<Branch>(ir) || is_cheap(op))
    };
    // Each side as the block from which it enters the join, and that join.
    let [(left, left_join), (right, right_join)] = [branch.if_true, branch.if_false].map(|side| {
        let side = side.get(ir);
        jump_target(ir, side).filter(|_| is_arm(side)).map_or((block, side), |join| (side, join))
    });
    let join = Some(left_join).filter(|&join| join == right_join && join != block && left != right)?;
    let from_left = pairs_into(ir, left, join);
    let from_right = pairs_into(ir, right, join);
    let choices: Vec<_> =
        from_left.iter().map(|&(phi, item)| Some((phi, item, item_for(&from_right, phi)?))).collect::<Option<_>>()?;
    let differing = || choices.iter().filter(|(_, if_true, if_false)| if_true != if_false);
    // x86-64 has no conditional move for floats or aggregates.
    let is_word = |ty: Type| !ty.is_float() && member_count(ir, ty).is_none();
    if differing().count() > MAX_SELECTS || !differing().all(|(_, item, _)| is_word(item.ty(ir))) {
        return None;
    }

    let arms: Vec<Block> = [left, right].into_iter().filter(|&side| side != block).collect();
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
