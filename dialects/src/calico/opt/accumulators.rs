//! Keeps a global that an innermost loop updates in a register too, so that no round waits for the last one's store.
//!
//! The stores stay, so it does not matter what else may read the global, or where the loop is left.

use irloom::analysis::Loops;
use irloom::interfaces::Effect;
use irloom::prelude::*;

use super::alias::Place;
use super::{library, mem2reg};
use crate::calico::ir::*;
use crate::calico::semantics::fold;

/// For one loop: more would only be spilled.
const MAX_GLOBALS: usize = 4;

/// Whether the bytes lie in a global of this module, and so can be loaded at any time.
fn is_in_global(ir: &Ir, store: Store) -> Option<bool> {
    let address = fold::address(ir, store.address.get(ir)).filter(|own| own.relative_to.is_none())?;
    let (home, symbol) = store.resolve_symbol(ir, address.base?.name())?;
    let size = Layout::of(ir, symbol.cast::<Global>(home)?.value.get(home).ty(home)).size;
    Some(u64::try_from(address.offset).ok()? + Layout::of(ir, store.value.ty(ir)).stored <= size)
}

/// The loop's stores, unless something else in it may write.
fn stores_of(ir: &Ir, blocks: &[Block]) -> Option<Vec<Store>> {
    let writes = |op: &Op| op.successors(ir).len() == 0 && library::effect(ir, *op) == Effect::Unknown;
    let writers = blocks.iter().flat_map(|block| block.ops(ir)).filter(writes);
    writers.map(|op| op.cast::<Store>(ir).filter(|store| store.is_plain(ir))).collect()
}

/// Gives the stack slot from which the loop now loads what `store` writes.
fn shadow(ir: &mut Ir, blocks: &[Block], entries: &[Op], stores: &[Store], store: Store) -> Option<Alloca> {
    let (address, ty) = (store.address.get(ir), store.value.ty(ir));
    let place = |own: Store| Place::new(ir, *own, own.address.get(ir), Layout::of(ir, own.value.ty(ir)).stored);
    let (own, others): (Vec<Store>, Vec<Store>) =
        stores.iter().partition(|own| (own.address.get(ir), own.value.ty(ir)) == (address, ty));
    let loads = blocks.iter().flat_map(|block| block.ops(ir)).filter_map(|op| op.cast::<Load>(ir));
    let loads = Vec::from_iter(
        loads.filter(|load| load.is_plain(ir) && (load.address.get(ir), load.result.ty(ir)) == (address, ty)),
    );
    let written = place(store);
    if loads.is_empty() || others.into_iter().any(|other| place(other).may_overlap(&written)) {
        return None;
    }
    let start = InsertPoint::start_of(ir, store.parent_region(ir)?.entry(ir)?);
    let b = &mut Builder::before(ir, *store);
    let slot = Alloca::build(b.set_point(start), ty);
    for &entry in entries {
        let first = Load::builder(b.set_point(InsertPoint::Before(entry)), address, ty).align(1).build();
        Store::build(b, first.result, slot.address);
    }
    for store in own {
        let value = store.value.get(b);
        Store::build(b.set_point(InsertPoint::Before(*store)), value, slot.address);
    }
    let shadow = slot.address.value(ir);
    loads.into_iter().for_each(|load| load.address.set(ir, shadow));
    Some(slot)
}

pub(super) fn run(ir: &mut Ir, body: Region) -> usize {
    let loops = ir.analysis::<Loops>(body);
    let mut members = SideTable::<Block, Vec<Block>>::new();
    for (block, header) in body.blocks(ir).filter_map(|block| Some((block, loops.innermost(block)?))) {
        members[header].push(block);
    }
    let mut slots = Vec::new();
    for &header in loops.headers().iter().filter(|&&header| members[header].len() == loops.size(header)) {
        let Some(stores) = stores_of(ir, &members[header]) else { continue };
        let candidates = stores.iter().copied().filter(|&store| is_in_global(ir, store) == Some(true));
        let entries = header.branches(ir).map(|edge| edge.op);
        let entries =
            Vec::from_iter(entries.filter(|op| op.block(ir).is_some_and(|from| !loops.contains(header, from))));
        for store in Vec::from_iter(candidates.take(MAX_GLOBALS)) {
            slots.extend(shadow(ir, &members[header], &entries, &stores, store));
        }
    }
    mem2reg::promote_all(ir, body, slots)
}
