//! Dead code.

use crate::core::{Ir, Op, SideTable, Trait};
use crate::rewrite::erase_unreachable_blocks;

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
