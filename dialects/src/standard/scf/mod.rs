//! Loops and choices that hold their code in regions.

#![allow(missing_docs, reason = "the fields of an op are named as in its syntax, which the reference shows")]

mod choices;
mod for_loop;
mod forall;
mod parallel;
mod to_cf;
mod while_loop;
mod yielding;

pub use choices::{ExecuteRegion, If, IndexSwitch};
pub use for_loop::For;
pub use forall::{Forall, InParallel};
pub use parallel::{Parallel, Reduce, ReduceReturn};
pub use to_cf::convert_to_cf;
pub use while_loop::{Condition, While};
pub use yielding::Yield;

pub(super) fn dialect() -> irloom::Dialect {
    irloom::dialect!(
        "scf",
        "Loops and choices that hold their code in regions.",
        ops: [If, IndexSwitch, ExecuteRegion, For, While, Condition, Yield, Parallel, Reduce, ReduceReturn, Forall, InParallel],
    ).with_step(to_cf::step())
}
