//! The optimiser's own passes. The rest of the pipeline is the framework's.

mod addresses;
mod alias;
mod combine;
mod counted_loop;
mod gvn;
mod inline;
mod known_bits;
mod licm;
mod loops;
mod mem2reg;
mod phis;
mod rules;
mod simplify_cfg;
mod sroa;
mod threading;
mod vectorize;

use irloom::prelude::*;
use irloom::transform::{erase_unreachable_blocks, regions_in};

pub(super) use self::rules::with_rules;
use crate::calico::ir::Module;

/// Simplifies each function, inlines what is then small, and simplifies again.
const OPTIMIZE: [&str; 24] = [
    "sroa",
    "mem2reg",
    "canonicalize",
    "simplify-cfg",
    "gvn",
    "canonicalize",
    "simplify-cfg",
    "dce",
    "inline",
    "symbol-dce",
    "sroa",
    "mem2reg",
    "sccp",
    "canonicalize",
    "simplify-cfg",
    "gvn",
    "canonicalize",
    "dce",
    "simplify-cfg",
    "split-addresses",
    "licm",
    "optimize-loops",
    "cse",
    "dce",
];

/// Runs `pass` on each region with control flow, once its unreachable blocks are gone.
fn on_bodies(ir: &mut Ir, root: Op, pass: fn(&mut Ir, Region) -> usize) -> usize {
    erase_unreachable_blocks(ir, root);
    // Inner regions first, so that none is erased before its turn.
    let is_body =
        |region: &Region| region.kind(ir) == irloom::definition::RegionKind::ControlFlow && region.entry(ir).is_some();
    let bodies: Vec<Region> = regions_in(ir, root).into_iter().rev().filter(is_body).collect();
    bodies.into_iter().map(|body| pass(ir, body)).sum()
}

pub(super) fn steps() -> impl Iterator<Item = Step> {
    [
        Step::counting_pass("sroa", "Split aggregates on the stack into their scalars", "allocas split", |ir, op| {
            on_bodies(ir, op, sroa::run)
        }),
        Step::counting_pass("mem2reg", "Turn stack slots into SSA values", "allocas promoted", |ir, op| {
            on_bodies(ir, op, mem2reg::run)
        }),
        Step::counting_pass(
            "simplify-cfg",
            "Merge blocks, thread jumps, and turn small branches into selects",
            "changes",
            |ir, op| on_bodies(ir, op, simplify_cfg::run),
        ),
        Step::counting_pass("gvn", "Number values, and remove loads of what is known", "ops removed", |ir, op| {
            on_bodies(ir, op, gvn::run)
        }),
        Step::counting_pass("licm", "Move what a loop does not change out of it", "ops moved", |ir, op| {
            on_bodies(ir, op, licm::run)
        }),
        Step::counting_pass(
            "split-addresses",
            "Compute apart the parts of addresses that others may share",
            "addresses split",
            addresses::run,
        ),
        Step::counting_pass(
            "optimize-loops",
            "Vectorise simple counted loops, and keep what they update in registers",
            "loops changed",
            |ir, op| on_bodies(ir, op, loops::run),
        ),
    ]
    .into_iter()
    .chain([Step::sequence("calico-optimize", "The standard pipeline; -v lists it", &OPTIMIZE).takes::<Module>()])
}
