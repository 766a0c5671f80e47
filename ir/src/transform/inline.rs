//! Inlining, callees first.

use super::inline_call::{Obstacle, inline, replace_calls};
use crate::core::interfaces::{CallSite, Callable, Discardable};
use crate::core::parallel::map_pieces;
use crate::core::{AttributeKind, Diagnostic, Ir, Op, Region, Severity, SideTable, Trait};

/// The size in ops up to which a callee is inlined, unless `--inline-threshold` says otherwise.
pub(crate) const DEFAULT_INLINE_THRESHOLD: usize = 40;
/// A callee that goes away once it is inlined may be this many times larger.
const SOLE_CALL_FACTOR: usize = 15;
/// For a call that [is promising](CallSite::is_promising).
const PROMISING_FACTOR: usize = 3;
/// A caller stops taking callees once it has grown by its own size and this many thresholds.
const GROWTH_FACTOR: usize = 100;
/// All callers together stop once they have grown by this many times the ops that there were, and this many thresholds.
const TOTAL_GROWTH: (usize, usize) = (2, 500);

/// A function whose own calls have been inlined, and that is small enough to be inlined itself.
#[derive(Clone, Copy)]
struct Finished {
    body: Region,
    size: usize,
    /// It is too large for any but a promising call.
    needs_promise: bool,
}

/// What some ops refer to.
#[derive(Default)]
struct Uses {
    op_count: usize,
    symbols: Vec<Op>,
    /// Each caller, call and callee.
    calls: Vec<(Op, Op, Op)>,
}

impl Uses {
    fn among(ir: &Ir, root: Op, ops: impl Iterator<Item = Op>) -> Self {
        let mut uses = Self::default();
        for op in ops {
            uses.op_count += 1;
            if op.may_refer_to_symbols(ir) {
                op.for_each_symbol_reference(ir, |reference, kind| {
                    if let AttributeKind::Symbol(name, _) = reference.kind(ir) {
                        uses.symbols.extend(op.find_symbol_of(ir, name, kind));
                    }
                });
            }
            let name = ir.ask::<dyn CallSite, _>(op, |site| site.inlinable_callee(ir)).flatten();
            if let Some(callee) = name.and_then(|name| op.find_symbol(ir, name)) {
                let caller = op.ancestors(ir).find(|&around| around == root || around.has(ir, Trait::Isolated));
                uses.calls.push((caller.unwrap_or(root), op, callee));
            }
        }
        uses
    }
}

/// Inlines each [`CallSite`] whose [`Callable`] has at most `threshold` ops; 0 inlines nothing.
///
/// Callees are finished before their callers, so a recursive call stays a call. Returned items meet in a `builtin.phi`.
#[track_caller]
pub fn inline_calls(ir: &mut Ir, root: Op, threshold: usize) -> usize {
    inline_calls_with_remarks(ir, root, threshold, &mut drop)
}

/// [`inline_calls`], which tells `remark` of each call that is small enough and still cannot be inlined.
#[track_caller]
pub fn inline_calls_with_remarks(ir: &mut Ir, root: Op, threshold: usize, remark: &mut dyn FnMut(Diagnostic)) -> usize {
    if threshold == 0 {
        return 0;
    }
    let mut references = SideTable::<Op, u32>::new();
    let mut calls = SideTable::<Op, Vec<(Op, Op)>>::new();
    let (mut callers, mut budget) = (Vec::new(), threshold.saturating_mul(TOTAL_GROWTH.1));
    let children: Vec<Op> = root.regions(ir).flat_map(|region| region.ops(ir)).collect();
    let inner = map_pieces(&children, |ops| Uses::among(ir, root, ops.iter().flat_map(|op| op.walk(ir))));
    for uses in std::iter::once(Uses::among(ir, root, [root].into_iter())).chain(inner) {
        budget = budget.saturating_add(uses.op_count * TOTAL_GROWTH.0);
        uses.symbols.into_iter().for_each(|symbol| references[symbol] += 1);
        for (caller, call, callee) in uses.calls {
            if calls[caller].is_empty() {
                callers.push(caller);
            }
            calls[caller].push((call, callee));
        }
    }
    let (mut finished, mut inlined) = (SideTable::<Op, Option<Finished>>::new(), 0);
    for caller in callees_first(&callers, &calls) {
        let size_up_to =
            |ir: &Ir, most: usize| caller.walk(ir).skip(1).filter(|op| !op.has(ir, Trait::Metadata)).take(most).count();
        let (mut room, mut done) = (None, Vec::new());
        // From the last call to the first, so that splitting a block moves each op only once.
        for &(call, callee) in calls[caller].iter().rev() {
            let Some(Finished { body, size, needs_promise }) = finished[callee] else { continue };
            if needs_promise && ir.ask::<dyn CallSite, _>(call, |site| site.is_promising(ir)) != Some(true) {
                continue;
            }
            // The body's references must mean the same at the call.
            if callee.parent(ir) != caller.parent(ir) {
                continue;
            }
            let room = room.get_or_insert_with(|| {
                size_up_to(ir, usize::MAX).saturating_add(threshold.saturating_mul(GROWTH_FACTOR))
            });
            if size > budget.min(*room) {
                continue;
            }
            match inline(ir, call, body) {
                Ok(results) => {
                    *room -= size;
                    budget -= size;
                    done.push((call, results));
                }
                Err(Obstacle::Declined) => {}
                Err(obstacle) => {
                    let name = callee.symbol_name(ir).map(|name| name.text(ir)).unwrap_or_default();
                    let message = format!("this call of `@{name}` is not inlined: {obstacle}");
                    remark(Diagnostic::new(Severity::Note, call.location(ir), message));
                }
            }
        }
        inlined += done.len();
        replace_calls(ir, done.into_iter().rev());
        let is_sole = references[caller] == 1
            && ir.ask::<dyn Discardable, _>(caller, |symbol| symbol.is_discardable(ir)) == Some(true);
        let usual = threshold.saturating_mul(if is_sole { SOLE_CALL_FACTOR } else { 1 });
        let most = usual.max(threshold.saturating_mul(PROMISING_FACTOR));
        let size = Some(size_up_to(ir, most.saturating_add(1))).filter(|&size| size <= most);
        let body = || ir.ask::<dyn Callable, _>(caller, |callable| callable.inlinable_body(ir))?;
        finished[caller] = size.and_then(|size| Some(Finished { body: body()?, size, needs_promise: size > usual }));
    }
    inlined
}

fn callees_first(callers: &[Op], calls: &SideTable<Op, Vec<(Op, Op)>>) -> Vec<Op> {
    let (mut seen, mut order, mut stack) = (SideTable::<Op, bool>::new(), Vec::new(), Vec::new());
    for &start in callers {
        if !std::mem::replace(&mut seen[start], true) {
            stack.push((start, calls[start].iter()));
        }
        while let Some((function, rest)) = stack.last_mut() {
            match rest.find(|(_, callee)| !std::mem::replace(&mut seen[*callee], true)) {
                Some(&(_, callee)) => stack.push((callee, calls[callee].iter())),
                None => {
                    order.push(*function);
                    stack.pop();
                }
            }
        }
    }
    order
}
