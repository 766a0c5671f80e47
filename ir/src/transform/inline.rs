//! Inlining, callees first.

use crate::builtin::Phi;
use crate::definition::RegionKind;
use crate::interfaces::{CallSite, Callable, Discardable};
use crate::parallel::map_pieces;
use crate::{AttributeKind, Block, Builder, InsertPoint, Ir, Item, Mapping, Op, Region, SideTable, Trait};

/// The size in ops up to which a callee is inlined, unless `--inline-threshold` says otherwise.
pub(crate) const DEFAULT_INLINE_THRESHOLD: usize = 40;
/// A callee that goes away once it is inlined may be this many times larger.
const SOLE_CALL_FACTOR: usize = 15;
/// A caller stops taking callees once it has grown by its own size and this many thresholds.
const GROWTH_FACTOR: usize = 100;

/// A function whose own calls have been inlined, and that is small enough to be inlined itself.
#[derive(Clone, Copy)]
struct Finished {
    body: Region,
    size: usize,
}

/// What some ops refer to.
#[derive(Default)]
struct Uses {
    symbols: Vec<Op>,
    /// Each caller, call and callee.
    calls: Vec<(Op, Op, Op)>,
}

impl Uses {
    fn among(ir: &Ir, root: Op, ops: impl Iterator<Item = Op>) -> Self {
        let mut uses = Self::default();
        for op in ops {
            if op.may_refer_to_symbols(ir) {
                op.for_each_symbol_reference(ir, |reference, kind| {
                    if let AttributeKind::Symbol(name, _) = reference.kind(ir) {
                        uses.symbols.extend(op.find_symbol_of(ir, name, kind));
                    }
                });
            }
            let site = ir.interface::<dyn CallSite>(op);
            if let Some(callee) = site.and_then(|site| op.find_symbol(ir, site.inlinable_callee(ir)?)) {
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
    if threshold == 0 {
        return 0;
    }
    let (mut references, mut calls, mut callers) =
        (SideTable::<Op, u32>::new(), SideTable::<Op, Vec<(Op, Op)>>::new(), Vec::new());
    let children: Vec<Op> = root.regions(ir).flat_map(|region| region.ops(ir)).collect();
    let inner = map_pieces(&children, |ops| Uses::among(ir, root, ops.iter().flat_map(|op| op.walk(ir))));
    for uses in std::iter::once(Uses::among(ir, root, [root].into_iter())).chain(inner) {
        uses.symbols.into_iter().for_each(|symbol| references[symbol] += 1);
        for (caller, call, callee) in uses.calls {
            callers.extend(calls[caller].is_empty().then_some(caller));
            calls[caller].push((call, callee));
        }
    }
    let (mut finished, mut inlined) = (SideTable::<Op, Option<Finished>>::new(), 0);
    for caller in callees_first(&callers, &calls) {
        let size_up_to =
            |ir: &Ir, most: usize| caller.walk(ir).skip(1).filter(|op| !op.has(ir, Trait::Metadata)).take(most).count();
        let mut room = None;
        // From the last call to the first, so that splitting a block moves each op only once.
        for &(call, callee) in calls[caller].iter().rev() {
            let Some(Finished { body, size }) = finished[callee] else { continue };
            // The body's references must mean the same at the call.
            if callee.parent(ir) != caller.parent(ir) {
                continue;
            }
            let room = room.get_or_insert_with(|| {
                size_up_to(ir, usize::MAX).saturating_add(threshold.saturating_mul(GROWTH_FACTOR))
            });
            if size <= *room && inline(ir, call, body).is_some() {
                (*room, inlined) = (*room - size, inlined + 1);
            }
        }
        let is_sole = references[caller] == 1
            && ir.interface::<dyn Discardable>(caller).is_some_and(|symbol| symbol.is_discardable(ir));
        let most = if is_sole { threshold.saturating_mul(SOLE_CALL_FACTOR) } else { threshold };
        let size = Some(size_up_to(ir, most.saturating_add(1))).filter(|&size| size <= most);
        let body = || ir.interface::<dyn Callable>(caller)?.inlinable_body(ir);
        finished[caller] = size.and_then(|size| Some(Finished { body: body()?, size }));
    }
    inlined
}

fn callees_first(callers: &[Op], calls: &SideTable<Op, Vec<(Op, Op)>>) -> Vec<Op> {
    let (mut seen, mut order, mut stack) = (SideTable::<Op, bool>::new(), Vec::new(), Vec::new());
    for &start in callers {
        stack.extend((!std::mem::replace(&mut seen[start], true)).then(|| (start, calls[start].iter())));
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

fn returns_in(ir: &Ir, region: Region) -> Vec<Op> {
    region.blocks(ir).filter_map(|block| block.terminator(ir)).filter(|op| op.has(ir, Trait::Return)).collect()
}

fn inline(ir: &mut Ir, call: Op, body: Region) -> Option<()> {
    let site = ir.interface::<dyn CallSite>(call)?;
    site.inlinable_callee(ir)?;
    let (arguments, entry, returns) = (site.call_arguments(ir), body.entry(ir)?, returns_in(ir, body));
    let gives_results =
        |op: &Op| op.operands(ir).map(|item| item.ty(ir)).eq(call.results(ir).map(|result| result.ty(ir)));
    let takes_arguments =
        arguments.iter().map(|item| item.ty(ir)).eq(entry.arguments(ir).map(|parameter| parameter.ty(ir)));
    let is_straight = entry.next(ir).is_none();
    if !takes_arguments
        || returns.is_empty()
        || !returns.iter().all(gives_results)
        || !is_straight && !can_branch(ir, call, &*site)
    {
        return None;
    }

    let (copy, mut mapping) = (ir.detached_region(), Mapping::new());
    ir.copy_blocks(None, body, copy, &mut mapping);
    let (entry, returns, blocks) =
        (mapping.block(entry), returns_in(ir, copy), copy.blocks(ir).collect::<Vec<Block>>());
    let copies: Vec<Op> = copy.ops(ir).filter(|op| !op.has(ir, Trait::Return)).collect();
    arguments
        .iter()
        .enumerate()
        .for_each(|(index, &argument)| entry.argument(ir, index).replace_all_uses(ir, argument));
    let mut results: Vec<Item> = returns[0].operands(ir).collect();
    if is_straight {
        returns[0].erase(ir);
        entry.move_ops_to(ir, InsertPoint::Before(call));
    } else {
        let before = call.block(ir)?;
        let after = call.split_block_before(ir);
        blocks[1..].iter().for_each(|block| block.move_before(ir, after));
        entry.move_ops_to(ir, InsertPoint::End(before));
        entry.redirect_outgoing(ir, before);
        for (index, result) in results.iter_mut().enumerate().filter(|_| returns.len() > 1) {
            let (pairs, ty) = (
                returns.iter().filter_map(|op| Some((op.operand(ir, index), op.block(ir)?))).collect::<Vec<_>>(),
                result.ty(ir),
            );
            *result = Phi::builder(&mut Builder::before(ir, call), ty).incoming(pairs).build().result.value(ir).into();
        }
        for op in returns {
            site.build_jump(&mut Builder::before(ir, op), after);
            op.erase(ir);
        }
    }
    entry.erase(ir);
    site.finish_inlining(ir, &copies);
    call.replace(ir, &results);
    Some(())
}

/// Whether the call's region may have more blocks, and its dialect can join them.
fn can_branch(ir: &mut Ir, call: Op, site: &dyn CallSite) -> bool {
    let trial = ir.detached_block();
    let can = call.parent_region(ir).is_some_and(|region| region.kind(ir) == RegionKind::ControlFlow)
        && site.build_jump(&mut Builder::at_end(ir, trial), trial);
    trial.erase(ir);
    can
}
