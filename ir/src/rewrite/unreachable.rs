//! Blocks that cannot run.

use crate::core::definition::RegionKind;
use crate::core::{Block, InsertPoint, Ir, Op, Region, SideTable, Trait};

/// Erases the blocks that no path from their region's entry reaches. Their comments and errors are kept.
#[track_caller]
pub fn erase_unreachable_blocks(ir: &mut Ir, root: Op) -> usize {
    if ir.swept == Some((root, ir.control_flow_revision())) {
        return 0;
    }
    // Inner regions first, so that none is erased before its turn.
    let erased = root.nested_regions(ir).into_iter().rev().map(|region| sweep(ir, region)).sum();
    ir.swept = Some((root, ir.control_flow_revision()));
    erased
}

fn sweep(ir: &mut Ir, region: Region) -> usize {
    let Some(entry) =
        region.entry(ir).filter(|entry| entry.next(ir).is_some() && region.kind(ir) == RegionKind::ControlFlow)
    else {
        return 0;
    };
    let (mut reached, mut pending) = (SideTable::<Block, bool>::new(), vec![entry]);
    reached[entry] = true;
    while let Some(block) = pending.pop() {
        for next in block.successors(ir) {
            if !std::mem::replace(&mut reached[next], true) {
                pending.push(next);
            }
        }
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
