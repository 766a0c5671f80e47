//! Local passes on all cores.
//!
//! Each function is [lent](crate::core::graph) to a thread, and goes through all the passes there, in place. A pass that
//! wants to read inside another function is put off for that function until the threads are done. Which those are
//! depends only on what the passes ask, so the output cannot depend on the number of threads.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::failure::{Failure, catching};
use super::plan::Invocation;
use super::settings::Reports;
use super::step::{Action, TransformOne};
use super::{Settings, StepContext};
use crate::core::{Ir, Op, Trait};

/// A pass that is ready to run.
type Pass<'p> = (&'p Invocation, Arc<TransformOne>);

/// How far one op has come through the passes.
#[derive(Default)]
struct Progress {
    reports: Reports,
    /// The time of each pass that is done.
    times: Vec<Duration>,
    failure: Option<Failure>,
}

impl Progress {
    /// Runs the passes that are not done yet, up to one that fails or has to be put off.
    fn advance(&mut self, ir: &mut Ir, op: Op, passes: &[Pass<'_>], settings: &Settings) {
        let context = ir.context().clone();
        for (Invocation { step, argument, .. }, run) in &passes[self.times.len()..] {
            let reports = Mutex::default();
            let step_context =
                StepContext { context: &context, settings, name: step.name(), argument, reports: &reports };
            let (start, revision, stamp) = (Instant::now(), ir.revision(), ir.id());
            let result = catching(|| {
                run(ir, op, &step_context)?;
                assert!(ir.id() == stamp, "a local pass cannot replace the `Ir`; use `Step::pass`");
                Ok(())
            });
            let untouched_since = if step.is_resumable { ir.rewrite_began } else { Some(revision) };
            if matches!(result, Err(Failure::ReadOtherBody))
                && untouched_since.is_none_or(|since| since == ir.revision())
            {
                return;
            }
            self.reports.absorb(reports.into_inner().unwrap_or_else(PoisonError::into_inner));
            self.times.push(start.elapsed());
            if let Err(failure) = result {
                self.failure = Some(failure);
                return;
            }
        }
    }

    fn absorb(&mut self, later: Progress) {
        self.reports.absorb(later.reports);
        self.times.resize(self.times.len().max(later.times.len()), Duration::ZERO);
        for (total, time) in self.times.iter_mut().zip(later.times) {
            *total += time;
        }
        match (&mut self.failure, later.failure) {
            // A faulty rule is the same fault in each function.
            (Some(Failure::Refused(earlier)), Some(Failure::Refused(later))) if earlier.last() != later.last() => {
                earlier.extend(later)
            }
            (earlier @ None, later) => *earlier = later,
            _ => {}
        }
    }
}

/// Returns the time of each pass, summed over the functions.
pub(super) fn run(
    ir: &mut Ir,
    invocations: &[Invocation],
    settings: &Settings,
    reports: &Mutex<Reports>,
) -> Result<Vec<Duration>, Failure> {
    let mut passes = Vec::new();
    for invocation @ Invocation { step, argument, .. } in invocations {
        if let Action::LocalPass(prepare) = &step.action {
            let step = StepContext { context: ir, settings, name: step.name(), argument, reports };
            passes.push((invocation, prepare(&step).map_err(Failure::Refused)?));
        }
    }
    let (passes, mut total) = (&passes[..], Progress::default());
    if holds_only_declarations(ir) {
        total.times.resize(passes.len(), Duration::ZERO);
        for progress in on_each_function(ir, passes, settings) {
            total.absorb(progress);
        }
    } else {
        total.advance(ir, ir.root(), passes, settings);
    }
    reports.lock().unwrap_or_else(PoisonError::into_inner).absorb(total.reports);
    total.failure.map_or(Ok(total.times), Err)
}

/// Whether no value passes between the ops in the root.
fn holds_only_declarations(ir: &Ir) -> bool {
    let stands_alone = |op: Op| {
        let is_self_contained = op.results(ir).len() == 0 && op.operands(ir).all(|item| item.as_value().is_none());
        let is_plain = op.regions(ir).len() == 0 && (op.has(ir, Trait::Metadata) || op.symbol_name(ir).is_some());
        is_self_contained && (op.has(ir, Trait::Isolated) || is_plain)
    };
    ir.root().regions(ir).all(|region| !region.has_control_flow(ir) && region.ops(ir).all(stands_alone))
}

fn on_each_function(ir: &mut Ir, passes: &[Pass<'_>], settings: &Settings) -> Vec<Progress> {
    let can_lend = ir.separate_bodies();
    let root = ir.root();
    let functions: Vec<Op> = ir.functions().collect();
    let mut all = if can_lend {
        ir.lend_functions(&|ir, function| {
            let mut progress = Progress::default();
            progress.advance(ir, function, passes, settings);
            progress
        })
    } else {
        functions.iter().map(|_| Progress::default()).collect()
    };
    if all.iter().any(|progress| progress.failure.is_some()) {
        return all;
    }
    for (&function, progress) in
        functions.iter().zip(&mut all).filter(|(_, progress)| progress.times.len() < passes.len())
    {
        ir.set_root(function);
        progress.advance(ir, function, passes, settings);
        if progress.failure.is_some() {
            break;
        }
        ir.set_root(root);
    }
    all
}
