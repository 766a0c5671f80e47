//! Local passes on all cores.
//!
//! Each function is copied into an `Ir` of its own, goes through all the passes there, and is copied into
//! the result in source order. One thread does just the same, so the output cannot depend on their number.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::plan::Invocation;
use super::run::{Failure, catching};
use super::settings::Reports;
use super::step::Action;
use super::{Settings, StepContext};
use crate::{Block, InsertPoint, Ir, Mapping, Op, Trait};

/// What the passes made of one op.
#[derive(Default)]
struct Piece {
    /// `None` for an op that holds nothing to work on.
    ir: Option<Ir>,
    reports: Reports,
    times: Vec<Duration>,
    failure: Option<Failure>,
}

fn apply(ir: &mut Ir, op: Op, passes: &[Invocation], settings: &Settings) -> Piece {
    let (context, reports, mut piece) = (ir.context().clone(), Mutex::default(), Piece::default());
    for Invocation { step, argument, .. } in passes {
        let Action::LocalPass(run) = &step.action else { continue };
        let (start, step) = (
            Instant::now(),
            StepContext { context: &context, settings, name: step.name(), argument, reports: &reports },
        );
        piece.failure = catching(|| run(ir, op, &step))
            .map_err(Failure::Panicked)
            .and_then(|done| done.map_err(Failure::Refused))
            .err();
        piece.times.push(start.elapsed());
        if piece.failure.is_some() {
            break;
        }
    }
    Piece { reports: reports.into_inner().unwrap_or_else(PoisonError::into_inner), ..piece }
}

/// The result so far.
struct Assembly {
    ir: Ir,
    mapping: Mapping,
    merged: usize,
    total: Piece,
}

impl Assembly {
    fn absorb(&mut self, piece: Piece) {
        self.total.reports.absorb(piece.reports);
        self.total.times.iter_mut().zip(piece.times).for_each(|(total, time)| *total += time);
        match (&mut self.total.failure, piece.failure) {
            (Some(Failure::Refused(earlier)), Some(Failure::Refused(later))) => earlier.extend(later),
            (earlier @ None, later) => *earlier = later,
            _ => {}
        }
    }
}

/// Returns the new IR, and the time of each pass and then of the copying.
pub(super) fn run(
    mut ir: Ir,
    passes: &[Invocation],
    settings: &Settings,
    reports: &Mutex<Reports>,
) -> Result<(Ir, Vec<Duration>), Failure> {
    let root = ir.root();
    let stands_alone = |op: Op| {
        let is_self_contained = op.results(&ir).len() == 0 && op.operands(&ir).all(|item| item.as_value().is_none());
        is_self_contained
            && (op.has(&ir, Trait::Isolated)
                || op.regions(&ir).len() == 0 && (op.has(&ir, Trait::Metadata) || op.symbol_name(&ir).is_some()))
    };
    let total = if root.regions(&ir).all(|region| !region.has_control_flow(&ir) && region.ops(&ir).all(stands_alone)) {
        let assembly = in_pieces(Arc::new(ir), passes, settings);
        ir = assembly.ir;
        assembly.total
    } else {
        apply(&mut ir, root, passes, settings)
    };
    reports.lock().unwrap_or_else(PoisonError::into_inner).absorb(total.reports);
    total.failure.map_or(Ok((ir, total.times)), Err)
}

fn in_pieces(whole: Arc<Ir>, passes: &[Invocation], settings: &Settings) -> Assembly {
    let mut ir = whole.empty_with_room();
    let root = ir.import_shell(&whole, whole.root(), &mut Mapping::new());
    ir.set_root(root);
    let mut work: Vec<(Op, Block)> = Vec::new();
    for (index, region) in whole.root().regions(&whole).enumerate() {
        for block in region.blocks(&whole) {
            let types: Vec<_> = block.arguments(&whole).map(|argument| argument.ty(&whole)).collect();
            let copy = root.region(&ir, index).add_block(&mut ir, &types);
            work.extend(block.ops(&whole).map(|op| (op, copy)));
        }
    }
    let total = Piece { times: vec![Duration::ZERO; passes.len() + 1], ..Piece::default() };
    let assembly = Mutex::new(Assembly { ir, mapping: Mapping::new(), merged: 0, total });
    let (next, finished) = (AtomicUsize::new(0), Mutex::new(BTreeMap::<usize, Piece>::new()));
    let spare = Mutex::new(Vec::<Ir>::new());
    let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);

    let merge_ready = |assembly: &mut Assembly| {
        while let Some(mut piece) = { finished.lock().unwrap_or_else(PoisonError::into_inner).remove(&assembly.merged) }
        {
            let ((op, block), start) = (work[assembly.merged], Instant::now());
            if piece.failure.is_none() {
                let (source, op) = piece.ir.as_ref().map_or((&*whole, op), |ir| (ir, ir.root()));
                assembly.mapping.clear();
                let copy = assembly.ir.import(source, op, &mut assembly.mapping);
                copy.move_to(&mut assembly.ir, InsertPoint::End(block));
            }
            let used = piece.ir.take().map(Ir::recycled);
            spare().extend(used);
            assembly.total.times[passes.len()] += start.elapsed();
            assembly.absorb(piece);
            assembly.merged += 1;
        }
    };
    let worker = || {
        let mut mapping = Mapping::new();
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && let Some(&(op, _)) = work.get(index)
        {
            let mut piece = Piece::default();
            if op.regions(&whole).any(|region| region.entry(&whole).is_some()) {
                let (mut ir, start) = (spare().pop().unwrap_or_else(|| Ir::new(&whole)), Instant::now());
                ir.outer = Some((whole.clone(), op));
                mapping.clear();
                let copy = ir.import(&whole, op, &mut mapping);
                ir.set_root(copy);
                let copying = start.elapsed();
                piece = apply(&mut ir, copy, passes, settings);
                piece.times.push(copying);
                piece.ir = Some(ir);
            }
            finished.lock().unwrap_or_else(PoisonError::into_inner).insert(index, piece);
            // Whoever is free merges, so that finished pieces do not pile up.
            if let Ok(mut assembly) = assembly.try_lock() {
                merge_ready(&mut assembly);
            }
        }
    };
    rayon::in_place_scope(|scope| {
        (1..rayon::current_num_threads().min(work.len()))
            .for_each(|_| scope.spawn(|_| crate::limits::with_stack(worker)));
        worker();
    });
    let mut assembly = assembly.into_inner().unwrap_or_else(PoisonError::into_inner);
    merge_ready(&mut assembly);
    assembly
}
