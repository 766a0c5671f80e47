//! Dead code.

use crate::core::{Ir, Op, SideTable, Trait};
use crate::rewrite::erase_unreachable_blocks;

/// Erases unreachable blocks, and every op that no effect depends on, cycles of phis too.
#[track_caller]
pub fn eliminate_dead_code(ir: &mut Ir, root: Op) -> usize {
    erase_unreachable_blocks(ir, root);
    let mut is_dead = SideTable::<Op, bool>::new();
    let (mut candidates, mut pending) = (Vec::with_capacity(128), Vec::with_capacity(128));
    let mut cursor = root.cursor();
    while let Some(op) = cursor.next(ir) {
        if op != root
            && op.is_removable(ir)
            && (op.regions(ir).len() == 0 || !op.walk(ir).any(|inner| inner.has(ir, Trait::Metadata)))
        {
            is_dead[op] = true;
            candidates.push(op);
            if op.regions(ir).len() > 0 {
                cursor.skip_regions();
            }
        } else {
            pending.push(op);
        }
    }
    while let Some(op) = pending.pop() {
        for definer in op.operands(ir).filter_map(|item| item.as_value()?.defining_op(ir)) {
            if std::mem::take(&mut is_dead[definer]) {
                if definer.regions(ir).len() == 0 { pending.push(definer) } else { pending.extend(definer.walk(ir)) }
            }
        }
    }
    let is_live_holder = |op: &Op| op.regions(ir).len() > 0 && !is_dead[*op];
    let holders: Vec<Op> = candidates.iter().copied().filter(is_live_holder).collect();
    candidates.retain(|&op| is_dead[op]);
    ir.erase(&candidates, &[]);
    candidates.len() + holders.into_iter().map(|holder| eliminate_dead_code(ir, holder)).sum::<usize>()
}
