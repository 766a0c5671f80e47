//! Ops that give constants.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::core::{InsertPoint, Ir, Item, Op, Region, Trait};

/// The outermost region around `op` whose values it can use. An unregistered op may be isolated.
fn scope_of(ir: &Ir, op: Op, root: Op) -> Option<Region> {
    let is_boundary = |holder: Op| holder == root || holder.has(ir, Trait::Isolated) || holder.definition(ir).is_none();
    let outermost =
        std::iter::once(op).chain(op.ancestors(ir)).find(|inner| inner.parent(ir).is_none_or(is_boundary))?;
    outermost.parent_region(ir)
}

/// Keeps one op with [`Trait::Constant`] for each constant, at the start of its function. Returns how many it erased.
#[track_caller]
pub fn gather_constants(ir: &mut Ir, root: Op) -> usize {
    let is_plain = |op: &Op| op.has(ir, Trait::Constant) && op.extra_attributes(ir).next().is_none();
    let constants: Vec<Op> = root.walk(ir).skip(1).filter(is_plain).collect();
    let (mut kept, mut last_kept, mut erased) = (HashMap::new(), HashMap::<Region, Op>::new(), 0);
    for op in constants {
        let Some((scope, entry)) = scope_of(ir, op, root).and_then(|scope| Some((scope, scope.entry(ir)?))) else {
            continue;
        };
        let result = op.result(ir, 0);
        match kept.entry((scope, op.definition(ir), Item::Value(result).folded(ir))) {
            Entry::Occupied(earlier) => {
                op.replace(ir, &[*earlier.get()]);
                erased += 1;
            }
            Entry::Vacant(place) => {
                place.insert(Item::Value(result));
                let point = last_kept
                    .insert(scope, op)
                    .map_or_else(|| entry.after_phis(ir), |last| InsertPoint::after(ir, last));
                op.move_to(ir, point);
            }
        }
    }
    erased
}
