//! The passes that work on any dialect, through traits and [interfaces](crate::interfaces) alone.
//!
//! Each works on what the given op holds, and returns how much it did.

mod cse;
mod dce;
mod inline;
mod sccp;
mod symbol_dce;

pub use cse::{ValueTable, eliminate_common_subexpressions};
pub use dce::{eliminate_dead_code, erase_unreachable_blocks};
pub(crate) use inline::DEFAULT_INLINE_THRESHOLD;
pub use inline::inline_calls;
pub use sccp::propagate_constants;
pub use symbol_dce::eliminate_dead_symbols;

use crate::{Ir, Op, Region};

/// Every region that `root` holds, at any depth, outer ones first.
#[track_caller]
pub fn regions_in(ir: &Ir, root: Op) -> Vec<Region> {
    let mut regions: Vec<Region> = root.regions(ir).collect();
    let mut visited = 0;
    // In a local pass the function's body is usually the only region, and then no op need be visited.
    while let Some(&region) = regions.get(visited).filter(|_| regions.len() < ir.region_count()) {
        region.ops(ir).for_each(|op| regions.extend(op.regions(ir)));
        visited += 1;
    }
    regions
}
