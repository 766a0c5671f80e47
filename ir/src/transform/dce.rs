//! Dead code.

use super::regions_in;
use crate::{Block, InsertPoint, Ir, Op, Region, SideTable, Trait};

/// Erases the blocks that no path from their region's entry reaches. Their comments and errors are kept.
#[track_caller]
pub fn erase_unreachable_blocks(ir: &mut Ir, root: Op) -> usize {
    // Inner regions first, so that none is erased before its turn.
    regions_in(ir, root).into_iter().rev().map(|region| sweep(ir, region)).sum()
}

fn sweep(ir: &mut Ir, region: Region) -> usize {
    let Some(entry) = region
        .entry(ir)
        .filter(|entry| entry.next(ir).is_some() && region.kind(ir) == crate::definition::RegionKind::ControlFlow)
    else {
        return 0;
    };
    let (mut reached, mut pending) = (SideTable::<Block, bool>::new(), vec![entry]);
    reached[entry] = true;
    while let Some(block) = pending.pop() {
        block
            .successors(ir)
            .for_each(|next| pending.extend((!std::mem::replace(&mut reached[next], true)).then_some(next)));
    }
    let dead: Vec<Block> = region.blocks(ir).filter(|&block| !reached[block]).collect();
    if dead.is_empty() {
        return 0;
    }
    let kept: Vec<Op> = dead
        .iter()
        .flat_map(|block| block.ops(ir))
        .flat_map(|op| op.walk(ir))
        .filter(|op| op.has(ir, Trait::Metadata))
        .collect();
    let point = entry.terminator(ir).map_or(InsertPoint::End(entry), InsertPoint::Before);
    kept.into_iter().for_each(|op| op.move_to(ir, point));
    ir.erase(&[], &dead);
    dead.len()
}

/// Erases unreachable blocks, and every op that no effect depends on, cycles of phis too.
#[track_caller]
pub fn eliminate_dead_code(ir: &mut Ir, root: Op) -> usize {
    erase_unreachable_blocks(ir, root);
    let (mut is_dead, mut candidates, mut pending) = (SideTable::<Op, bool>::new(), Vec::new(), Vec::new());
    let mut cursor = root.cursor();
    while let Some(op) = cursor.next(ir) {
        if op != root
            && op.is_removable(ir)
            && (op.regions(ir).len() == 0 || !op.walk(ir).any(|inner| inner.has(ir, Trait::Metadata)))
        {
            is_dead[op] = true;
            candidates.push(op);
            cursor.skip_regions();
        } else {
            pending.push(op);
        }
    }
    while let Some(op) = pending.pop() {
        for definer in op.operands(ir).filter_map(|item| item.as_value()?.defining_op(ir)) {
            if std::mem::take(&mut is_dead[definer]) {
                pending.extend(definer.walk(ir));
            }
        }
    }
    let (dead, live): (Vec<Op>, Vec<Op>) = candidates.into_iter().partition(|&op| is_dead[op]);
    ir.erase(&dead, &[]);
    let holders: Vec<Op> = live.into_iter().filter(|op| op.regions(ir).len() > 0).collect();
    dead.len() + holders.into_iter().map(|holder| eliminate_dead_code(ir, holder)).sum::<usize>()
}
