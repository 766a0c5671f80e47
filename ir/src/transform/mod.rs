//! The passes that work on any dialect, through traits and [interfaces](crate::interfaces) alone.
//!
//! Each works on what the given op holds, and returns how much it did.

mod constants;
mod cse;
mod dce;
mod inline;
mod inline_call;
mod licm;
mod sccp;
mod symbol_dce;

pub use constants::gather_constants;
pub use cse::{ValueTable, eliminate_common_subexpressions};
pub use dce::eliminate_dead_code;
pub(crate) use inline::DEFAULT_INLINE_THRESHOLD;
pub use inline::{inline_calls, inline_calls_with_remarks};
pub use licm::hoist_loop_invariants;
pub use sccp::propagate_constants;
pub use symbol_dce::eliminate_dead_symbols;

use crate::core::{Ir, Op, Region};
pub use crate::rewrite::erase_unreachable_blocks;

/// Every region that `root` holds, at any depth, outer ones first.
#[track_caller]
pub fn regions_in(ir: &Ir, root: Op) -> Vec<Region> {
    root.nested_regions(ir)
}
