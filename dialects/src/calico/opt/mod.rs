//! The optimiser's own passes. The rest of the pipeline is the framework's.

mod accumulators;
mod addresses;
mod alias;
mod combine;
mod counted_loop;
mod counters;
mod gvn;
mod implied;
mod inline;
mod known_bits;
mod library;
mod licm;
mod loops;
mod mem2reg;
mod phis;
mod rules;
mod selects;
mod shortcuts;
mod simplify_cfg;
mod sroa;
mod tail_recursion;
mod threading;
mod unroll;
mod vector_plan;
mod vectorize;

use irloom::prelude::*;
use irloom::transform::{eliminate_dead_code, erase_unreachable_blocks, regions_in};

pub(super) use self::rules::with_rules;
use crate::calico::ir::{Func, Module};

/// Simplifies each function, inlines what is then small, and simplifies again.
const OPTIMIZE: &[&str] = &[
    "sroa",
    "mem2reg",
    "calico-prepare",
    "calico-tail-recursion",
    "inline",
    "symbol-dce",
    "sroa",
    "mem2reg",
    "canonicalize",
    "calico-unroll",
    "calico-tidy",
    "split-addresses",
    "licm",
    "optimize-loops",
    "cse",
    "dce",
];

/// A function of so many ops will not shrink to a size that is inlined.
const LARGE: usize = 160;
const LARGE_IF_PRIVATE: usize = 1000;
/// Loops that lie this deep in each other can all be unrolled.
const MAX_UNROLLED_NEST: usize = 3;

type BodyPass = fn(&mut Ir, Region) -> usize;

/// Runs `pass` on each region with control flow, once its unreachable blocks are gone.
fn on_bodies(ir: &mut Ir, root: Op, pass: BodyPass) -> usize {
    erase_unreachable_blocks(ir, root);
    // Inner regions first, so that none is erased before its turn.
    let is_body =
        |region: &Region| region.kind(ir) == irloom::definition::RegionKind::ControlFlow && region.entry(ir).is_some();
    let bodies: Vec<Region> = regions_in(ir, root).into_iter().rev().filter(is_body).collect();
    bodies.into_iter().map(|body| pass(ir, body)).sum()
}

/// A pass that follows its edits with the canonical patterns.
fn canonical_pass(
    name: &str,
    help: &str,
    what: &'static str,
    run: fn(&mut Ir, Op) -> Result<usize, Diagnostic>,
) -> Step {
    let pass = move |ir: &mut Ir, op, step: &StepContext<'_>| {
        step.count(what, run(ir, op)?);
        Ok(())
    };
    Step::local_pass(name, help, pass).resumable()
}

/// Runs `passes`, and then cleans up after them.
fn simplify(ir: &mut Ir, root: Op, passes: &[BodyPass]) -> Result<usize, Diagnostic> {
    let edit = |ir: &mut Ir| passes.iter().map(|&pass| on_bodies(ir, root, pass)).sum();
    let changes: usize = Patterns::canonical().apply_after(ir, root, edit)?;
    Ok(changes + if changes > 0 { on_bodies(ir, root, simplify_cfg::run) } else { 0 })
}

fn tidy(ir: &mut Ir, root: Op) -> Result<usize, Diagnostic> {
    simplify(ir, root, &[simplify_cfg::run, gvn::run, shortcuts::run])
}

/// The inliner judges a callee by its size, and copies it. Any other function can wait for the passes after that.
fn prepare(ir: &mut Ir, root: Op) -> Result<usize, Diagnostic> {
    let is_private = root.cast::<Func>(ir).is_none_or(|function| function.linkage.get(ir).is_local());
    if root.walk(ir).nth(if is_private { LARGE_IF_PRIVATE } else { LARGE }).is_some() {
        return Ok(on_bodies(ir, root, simplify_cfg::run));
    }
    let rewrites = Patterns::canonical().apply(ir, root)?;
    Ok(rewrites + simplify(ir, root, &[simplify_cfg::run, gvn::run])? + eliminate_dead_code(ir, root))
}

fn unroll(ir: &mut Ir, root: Op) -> Result<usize, Diagnostic> {
    let (patterns, mut total) = (Patterns::canonical(), 0);
    for _ in 0..MAX_UNROLLED_NEST {
        match patterns.apply_after(ir, root, |ir| on_bodies(ir, root, unroll::run))? {
            0 => break,
            count => total += count,
        }
        // Arrays are now indexed by numbers.
        let passes = [simplify_cfg::run, sroa::run, mem2reg::run];
        patterns.apply_after(ir, root, |ir| passes.map(|pass| on_bodies(ir, root, pass)))?;
    }
    Ok(total)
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
        Step::counting_pass(
            "gvn",
            "Number values, and remove loads of what is known and stores that nothing reads",
            "ops removed",
            |ir, op| on_bodies(ir, op, gvn::run),
        ),
        Step::counting_pass(
            "skip-tests",
            "Copy a small block for the predecessors that decide its branch",
            "branches skipped",
            |ir, op| on_bodies(ir, op, shortcuts::run),
        ),
        canonical_pass(
            "calico-tidy",
            "Run --simplify-cfg, --gvn and --skip-tests, and canonicalize what they change",
            "changes",
            tidy,
        ),
        canonical_pass(
            "calico-prepare",
            "Simplify the functions that may become small enough to inline",
            "changes",
            prepare,
        ),
        canonical_pass(
            "calico-unroll",
            "Write out the rounds of short loops with a known count",
            "loops unrolled",
            unroll,
        ),
        Step::counting_pass(
            "calico-tail-recursion",
            "Turn a function's last calls of itself into a loop",
            "calls removed",
            |ir, op| on_bodies(ir, op, tail_recursion::run),
        ),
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
            "Vectorise simple counted loops, keep what they update in registers, and widen their counters",
            "loops changed",
            |ir, op| on_bodies(ir, op, loops::run),
        ),
    ]
    .into_iter()
    .chain([Step::sequence("calico-optimize", "The standard pipeline; -v lists it", OPTIMIZE).takes::<Module>()])
}
