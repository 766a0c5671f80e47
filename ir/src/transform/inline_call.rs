//! Replacing one call by a copy of its callee's body.

use std::fmt;

use crate::core::builtin::Phi;
use crate::core::definition::RegionKind;
use crate::core::interfaces::{CallSite, Callable};
use crate::core::{Block, Builder, InsertPoint, Ir, Item, Mapping, Op, Region, SideTable, Trait, Value};

/// Why a call stays.
pub(super) enum Obstacle {
    /// The dialect says so, or there is no body.
    Declined,
    ArgumentTypes,
    ResultTypes,
    NoReturn,
    NestedReturn,
    /// The callee holds an op with this name, which may not stand where the call does.
    Misplaced(&'static str),
    SeveralBlocks,
    NoJump,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Declined => "its dialect keeps it",
            Self::ArgumentTypes => "the types of its arguments are not those of the callee's parameters",
            Self::ResultTypes => "the types of its results are not those that the callee returns",
            Self::NoReturn => "the callee never returns",
            Self::NestedReturn => "the callee returns from inside a nested region",
            Self::Misplaced(name) => return write!(f, "the callee's `{name}` may not stand where the call does"),
            Self::SeveralBlocks => "the callee has several blocks, and the call is not directly in a function's body",
            Self::NoJump => "the callee has several blocks, and the call's `CallSite` has no `build_jump`",
        })
    }
}

fn returns_in(ir: &Ir, region: Region) -> Vec<Op> {
    region.blocks(ir).filter_map(|block| block.terminator(ir)).filter(|op| op.has(ir, Trait::Return)).collect()
}

/// Whether an op inside `holder` leaves the function around `holder`. Its copy would leave the caller instead.
fn holds_return(ir: &Ir, holder: Op) -> bool {
    let mut cursor = holder.cursor();
    while let Some(op) = cursor.next(ir) {
        if is_function(ir, op) {
            cursor.skip_regions();
        } else if op != holder && op.has(ir, Trait::Return) {
            return true;
        }
    }
    false
}

fn is_function(ir: &Ir, op: Op) -> bool {
    op.regions(ir).len() > 0 && ir.ask::<dyn Callable, _>(op, |_| ()).is_some()
}

fn check_body(ir: &Ir, call: Op, arguments: &[Item], body: Region) -> Result<(), Obstacle> {
    let entry = body.entry(ir).ok_or(Obstacle::Declined)?;
    if !arguments.iter().map(|item| item.ty(ir)).eq(entry.arguments(ir).map(|parameter| parameter.ty(ir))) {
        return Err(Obstacle::ArgumentTypes);
    }
    let parent = call.parent(ir).and_then(|parent| parent.definition(ir));
    let mut returns = false;
    for op in body.ops(ir) {
        if op.regions(ir).len() > 0 && holds_return(ir, op) {
            return Err(Obstacle::NestedReturn);
        }
        // An unregistered op that ends a block may leave the function in some way of its own.
        if op.definition(ir).is_none() && op.next(ir).is_none() && op.successors(ir).len() == 0 {
            return Err(Obstacle::Declined);
        }
        if op.has(ir, Trait::Return) {
            returns = true;
            if !op.operands(ir).map(|item| item.ty(ir)).eq(call.results(ir).map(|result| result.ty(ir))) {
                return Err(Obstacle::ResultTypes);
            }
        } else if let Some(definition) = op.definition(ir)
            && !definition.parents.is_empty()
            && definition.parents.iter().all(|allowed| Some(allowed.get()) != parent)
        {
            return Err(Obstacle::Misplaced(definition.name()));
        }
    }
    if returns { Ok(()) } else { Err(Obstacle::NoReturn) }
}

/// Checks that the call's region may have more blocks, and that its dialect can join them. Returns whether its
/// branch passes arguments.
///
/// Only a function's body is known to allow that: the op around any other region may count on its one block.
fn check_branching(ir: &mut Ir, call: Op, site: &dyn CallSite) -> Result<bool, Obstacle> {
    let has_control_flow = call.parent_region(ir).is_some_and(|region| region.kind(ir) == RegionKind::ControlFlow);
    if !has_control_flow || !call.parent(ir).is_some_and(|parent| is_function(ir, parent)) {
        return Err(Obstacle::SeveralBlocks);
    }
    let trial = ir.detached_block();
    let builder = &mut Builder::at_end(ir, trial);
    let passes_arguments = site.build_jump_with_arguments(builder, trial, &[]);
    let has_jump = passes_arguments || site.build_jump(builder, trial);
    trial.erase(ir);
    if has_jump { Ok(passes_arguments) } else { Err(Obstacle::NoJump) }
}

/// Puts the copy before the call, and returns what the call's results are to become.
pub(super) fn inline(ir: &mut Ir, call: Op, body: Region) -> Result<Vec<Item>, Obstacle> {
    let site = ir.interface::<dyn CallSite>(call).filter(|site| site.inlinable_callee(ir).is_some());
    let (site, before) = site.zip(call.block(ir)).ok_or(Obstacle::Declined)?;
    let mut arguments = site.call_arguments(ir);
    check_body(ir, call, &arguments, body)?;
    if let Some(op) = body.ops(ir).find(|&op| !site.may_inline(ir, op)) {
        return Err(Obstacle::Misplaced(op.definition(ir).map_or("op", |definition| definition.name())));
    }
    ir.enter_block(before);
    let is_straight = body.entry(ir) == body.last_block(ir);
    let passes_arguments = !is_straight && check_branching(ir, call, &*site)?;

    site.pass_arguments(&mut Builder::before(ir, call), &mut arguments);
    let copy = ir.detached_region();
    ir.copy_blocks(None, body, copy, &mut Mapping::new());
    let blocks: Vec<Block> = copy.blocks(ir).collect();
    let (entry, returns) = (blocks[0], returns_in(ir, copy));
    let copies: Vec<Op> = copy.ops(ir).filter(|op| !op.has(ir, Trait::Return)).collect();
    for (index, &argument) in arguments.iter().enumerate() {
        entry.argument(ir, index).replace_all_uses(ir, argument);
    }
    let mut results: Vec<Item> = returns[0].operands(ir).collect();
    if is_straight {
        returns[0].erase(ir);
        entry.move_ops_to(ir, InsertPoint::Before(call));
    } else {
        let after = call.split_block_before(ir);
        for block in &blocks[1..] {
            block.move_before(ir, after);
        }
        entry.move_ops_to(ir, InsertPoint::End(before));
        entry.redirect_outgoing(ir, before);
        if passes_arguments {
            for result in &mut results {
                *result = after.add_argument(ir, result.ty(ir)).into();
            }
        } else if returns.len() > 1 {
            join_results(ir, call, &returns, &mut results);
        }
        for op in returns {
            let returned: Vec<Item> = op.operands(ir).collect();
            let builder = &mut Builder::before(ir, op);
            if passes_arguments {
                site.build_jump_with_arguments(builder, after, &returned);
            } else {
                site.build_jump(builder, after);
            }
            op.erase(ir);
        }
    }
    entry.erase(ir);
    site.finish_inlining(ir, &copies);
    Ok(results)
}

/// Replaces inlined calls, from the first to the last. The other way round, a value that each call passes on to the next
/// would gather all their uses, and hand them on again each time.
pub(super) fn replace_calls(ir: &mut Ir, calls: impl Iterator<Item = (Op, Vec<Item>)>) {
    let mut replacements = SideTable::<Value, Option<Item>>::new();
    for (call, mut results) in calls {
        for item in &mut results {
            while let Some(newer) = item.as_value().and_then(|value| replacements[value]) {
                *item = newer;
            }
        }
        // In code that cannot run, a call may be its own argument.
        if results.iter().all(|item| item.as_value().is_none_or(|value| value.defining_op(ir) != Some(call))) {
            call.results(ir).zip(&results).for_each(|(result, &item)| replacements[result] = Some(item));
            call.replace(ir, &results);
        }
    }
}

/// Makes each of `results` a phi, before `call`, of what the `returns` give.
fn join_results(ir: &mut Ir, call: Op, returns: &[Op], results: &mut [Item]) {
    for (index, result) in results.iter_mut().enumerate() {
        let pairs: Vec<_> = returns.iter().filter_map(|op| Some((op.operand(ir, index), op.block(ir)?))).collect();
        let ty = result.ty(ir);
        *result = Phi::builder(&mut Builder::before(ir, call), ty).incoming(pairs).build().result.value(ir).into();
    }
}
