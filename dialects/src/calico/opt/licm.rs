//! Loop-invariant code motion. An op goes to the end of the block that dominates its loop's header.

use irloom::analysis::{DominatorTree, Loops};
use irloom::interfaces::Effect;
use irloom::prelude::*;

use super::library;
use crate::calico::ir::{Call, Inst, Load};

/// In a larger loop, such as an interpreter's, most blocks are cold, and what is hoisted only takes registers.
const MAX_LOOP_BLOCKS: usize = 48;

pub(super) fn run(ir: &mut Ir, body: Region) -> usize {
    let tree = ir.analysis::<DominatorTree>(body);
    let loops = ir.analysis::<Loops>(body);
    let mut writes = SideTable::<Block, bool>::new();
    for (block, header) in body.blocks(ir).filter_map(|block| Some((block, loops.innermost(block)?))) {
        writes[header] |= block.ops(ir).any(|op| {
            library::effect(ir, op) == Effect::Unknown && op.successors(ir).len() == 0 && !op.has(ir, Trait::Metadata)
        });
    }
    for &header in loops.headers().iter().rev() {
        if let Some(outer) = loops.parent(header) {
            writes[outer] |= writes[header];
        }
    }
    let mut moved = 0;
    for &block in tree.preorder().iter().filter(|&&block| loops.innermost(block).is_some()) {
        let mut may_have_trapped = false;
        let mut next = block.first_op(ir);
        while let Some(op) = next {
            next = op.next(ir);
            let effect = library::effect(ir, op);
            may_have_trapped |= effect == Effect::MayTrap;
            let waits = |item: Item| item.as_value().is_some_and(|value| value.block(ir) == Some(block));
            if !matches!(effect, Effect::None | Effect::Removable | Effect::Reads) || op.operands(ir).any(waits) {
                continue;
            }
            let mut place = block;
            while let Some(header) = loops.innermost(place).filter(|&header| loops.size(header) <= MAX_LOOP_BLOCKS)
                && let Some(above) =
                    tree.immediate_dominator(header).filter(|&above| loops.depth(above) < loops.depth(header))
                && op
                    .operands(ir)
                    .filter_map(|item| item.as_value()?.block(ir))
                    .all(|home| !loops.contains(header, home))
            {
                // A load may go only where it was about to happen anyway.
                let runs_first =
                    place == header && !may_have_trapped && above.successors(ir).all(|next| next == header);
                let is_steady_load =
                    op.cast::<Load>(ir).map_or(effect == Effect::Reads && op.is::<Call>(ir), |load| load.is_plain(ir))
                        && !writes[header]
                        && runs_first
                        && place == block;
                if !(is_steady_load || effect == Effect::None && is_worth_moving(ir, op)) {
                    break;
                }
                place = above;
            }
            if let Some(end) = place.terminator(ir).filter(|_| place != block) {
                op.move_to(ir, InsertPoint::Before(end));
                moved += 1;
            }
        }
    }
    moved
}

/// A comparison merges into its branch and an offset into its access, so they cost less where they are.
fn is_worth_moving(ir: &Ir, op: Op) -> bool {
    match op.cast::<Inst>(ir) {
        Some(Inst::ICmp(_) | Inst::FCmp(_)) => false,
        Some(Inst::Gep(gep)) => {
            gep.indices.count(ir) > 0
                || gep.result.value(ir).users(ir).all(|user| user.is::<Load>(ir))
                    && gep.block(ir).is_some_and(|block| block.phis(ir).next().is_some())
        }
        _ => op.regions(ir).len() == 0,
    }
}
