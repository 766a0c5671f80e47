//! Turns a function's calls of itself into a loop, where nothing follows them but a sum or a product with their result.

use irloom::interfaces::{CallSite, Effect};
use irloom::prelude::*;
use irloom::transform::erase_unreachable_blocks;

use super::combine::replace_terminator;
use super::inline::{can_share_frame, copied};
use super::phis::{item_for, pairs_into, remove_trivial_phis};
use crate::calico::ir::*;

struct TailCall {
    call: Call,
    /// What combines its result with other values, and the last of those ops' results.
    gathering: Option<(BinaryKind, Item)>,
}

/// What the function returns once `block` ends, if it then returns at once.
fn returned_after(ir: &Ir, block: Block) -> Option<Option<Item>> {
    let end = block.terminator(ir)?;
    let Some(next) = end.cast::<Branch>(ir).map(|branch| branch.target.get(ir)) else {
        return Some(end.cast::<Return>(ir)?.value.get(ir));
    };
    let exit = next.ops(ir).find(|op| !op.is::<Phi>(ir))?.cast::<Return>(ir)?;
    let chosen = |item: Item| item_for(&pairs_into(ir, block, next), *item.defined_by::<Phi>(ir)?);
    Some(exit.value.get(ir).map(|item| chosen(item).unwrap_or(item)))
}

fn tail_call(ir: &Ir, function: Func, block: Block) -> Option<TailCall> {
    let call = block.ops_reversed(ir).skip(1).find(|op| op.effect(ir) != Effect::None)?.cast::<Call>(ir)?;
    let (signature, result) = (function.function_type(ir)?, call.result.value(ir));
    let is_own = call.callee.constant::<SymbolRef>(ir)?.name() == function.name.get(ir)
        && call.inlinable_callee(ir).is_some()
        && call.arguments.iter(ir).map(|argument| argument.ty(ir)).eq(signature.parameters.iter().copied())
        && result.map(|result| result.ty(ir)) == signature.result;
    let (Some(mut partial), Some(returned)) = (result, returned_after(ir, block).filter(|_| is_own)?) else {
        return Some(TailCall { call, gathering: None });
    };
    let mut kind = None;
    while Item::from(partial) != returned {
        let user = partial.users(ir).next().filter(|user| partial.has_one_use(ir) && user.block(ir) == Some(block))?;
        let own =
            user.cast::<Inst>(ir)?.binary_kind().filter(|own| matches!(own, BinaryKind::Add | BinaryKind::Mul))?;
        if *kind.get_or_insert(own) != own || partial.ty(ir).int_width().is_none() {
            return None;
        }
        partial = user.result(ir, 0);
    }
    partial.has_one_use(ir).then_some(TailCall { call, gathering: kind.map(|kind| (kind, returned)) })
}

pub(super) fn run(ir: &mut Ir, body: Region) -> usize {
    let Some(function) = body.parent(ir).and_then(|parent| parent.cast::<Func>(ir)) else { return 0 };
    let mut tails = Vec::from_iter(body.blocks(ir).filter_map(|block| tail_call(ir, function, block)));
    let kind = tails.iter().find_map(|tail| Some(tail.gathering?.0));
    tails.retain(|tail| tail.gathering.is_none_or(|own| Some(own.0) == kind));
    // A callee may have been given the address of its caller's slot.
    let uses_stack = || copied(function.passing.get(ir)).next().is_some() || body.ops(ir).any(|op| op.is::<Alloca>(ir));
    if tails.is_empty() || !can_share_frame(ir, function) || uses_stack() {
        return 0;
    }
    make_loop(ir, function, &tails, kind).map_or(0, |()| tails.len())
}

fn make_loop(ir: &mut Ir, function: Func, tails: &[TailCall], kind: Option<BinaryKind>) -> Option<()> {
    let (entry, location) = (function.body.entry(ir)?, function.location(ir));
    let neutral = function.function_type(ir)?.result.zip(kind);
    let neutral = neutral.map(|(ty, kind)| Item::from(Attribute::int(ir, i32::from(kind == BinaryKind::Mul), ty)));
    let header = entry.first_op(ir)?.split_block_before(ir);
    Branch::build(Builder::at_end(ir, entry).set_location(location), header);
    let mut phis = Vec::new();
    for first in Vec::from_iter(entry.arguments(ir).map(Item::from).chain(neutral)) {
        let (point, ty) = (header.after_phis(ir), first.ty(ir));
        let phi = Phi::build(Builder::new(ir, point).set_location(location), ty);
        if let Item::Value(parameter) = first {
            parameter.replace_all_uses(ir, phi.result.value(ir));
        }
        phi.add_incoming(ir, first, entry);
        phis.push(phi);
    }

    // The sum so far takes the place of each call's result, and joins what is returned in the end.
    let total = phis.last().filter(|_| kind.is_some()).map(|phi| Item::from(phi.result.value(ir)));
    for &TailCall { call, gathering } in tails {
        let block = call.block(ir)?;
        let next_total = gathering.map(|gathering| gathering.1).or(total);
        for (phi, item) in phis.iter().zip(Vec::from_iter(call.arguments.iter(ir).chain(next_total))) {
            phi.add_incoming(ir, item, block);
        }
        replace_terminator(ir, block.terminator(ir)?, |b| *Branch::build(b, header));
        if let Some(result) = call.result.value(ir) {
            result.replace_all_uses(ir, total.unwrap_or_else(|| Undef.intern(ir, result.ty(ir)).into()));
        }
        call.erase(ir);
    }
    erase_unreachable_blocks(ir, *function);
    if let Some((kind, total)) = kind.zip(total) {
        for exit in Vec::from_iter(function.body.ops(ir).filter_map(|op| op.cast::<Return>(ir))) {
            let value = exit.value.get(ir)?;
            let whole = kind.build(&mut Builder::before(ir, *exit), value, total);
            exit.value.set(ir, whole);
        }
    }
    remove_trivial_phis(ir, phis);
    Some(())
}
