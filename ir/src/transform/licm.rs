//! Loop-invariant code motion, for ops that are loops.

use crate::core::interfaces::{Effect, Loop};
use crate::core::{InsertPoint, Ir, Op, Trait, Value};

/// Moves each op that has no effect, and uses nothing that its [`Loop`] defines, before that loop. Inner loops come
/// first, so an op leaves all the loops that it can.
#[track_caller]
pub fn hoist_loop_invariants(ir: &mut Ir, root: Op) -> usize {
    let repeated = |op: Op| Some((op, ir.ask::<dyn Loop, _>(op, |looping| looping.repeated_regions(ir))?));
    let loops: Vec<_> = root.walk(ir).skip(1).filter(|op| !op.has(ir, Trait::Isolated)).filter_map(repeated).collect();
    let mut moved = 0;
    for (holder, regions) in loops.into_iter().rev() {
        for op in Vec::from_iter(regions.into_iter().flat_map(|region| region.ops(ir))) {
            if is_invariant(ir, op, holder) {
                op.move_to(ir, InsertPoint::Before(holder));
                moved += 1;
            }
        }
    }
    moved
}

fn is_defined_in(ir: &Ir, value: Value, holder: Op) -> bool {
    let parent = value.block(ir).and_then(|block| block.parent(ir));
    std::iter::successors(parent, |op| op.parent(ir)).any(|around| around == holder)
}

fn is_invariant(ir: &Ir, op: Op, holder: Op) -> bool {
    let is_available = |value: Value| !is_defined_in(ir, value, holder) || is_defined_in(ir, value, op);
    op.definition(ir).is_some_and(|definition| definition.parents.is_empty() && !definition.is_symbol())
        && op.effect(ir) == Effect::None
        && op.walk(ir).flat_map(|inner| inner.operands(ir)).filter_map(|item| item.as_value()).all(is_available)
}
