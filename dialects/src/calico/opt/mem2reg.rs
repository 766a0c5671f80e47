//! Pruned SSA for stack slots, after Cytron and others (1991).

use irloom::analysis::{DominatorTree, Frontiers};
use irloom::prelude::*;

use super::phis::remove_trivial_phis;
use crate::calico::ir::{Alloca, Layout, Load, Phi, Store, Undef};

pub(super) fn run(ir: &mut Ir, body: Region) -> usize {
    let (mut candidates, mut promoted) = (body.ops(ir).filter_map(|op| op.cast(ir)).collect::<Vec<Alloca>>(), 0);
    // Promoting a slot that held another's address may free that one.
    loop {
        let mut slots = Vec::new();
        candidates.retain(|&alloca| access_type(ir, alloca, body).map(|ty| slots.push((alloca, ty))).is_none());
        if slots.is_empty() {
            return promoted;
        }
        promoted += slots.len();
        promote(ir, body, &slots);
    }
}

/// An op that only computes something unused from the address.
fn is_idle(ir: &Ir, op: Op) -> bool {
    op.has(ir, Trait::Pure) && !op.is_used(ir) && op.regions(ir).len() == 0
}

/// The one type as which the slot is loaded and stored, if nothing else is done with it.
fn access_type(ir: &Ir, alloca: Alloca, body: Region) -> Option<Type> {
    let (size, mut common) = (alloca.size(ir)?, None);
    for found in alloca.address.value(ir).uses(ir) {
        let ty = match (found.op.cast::<Load>(ir), found.op.cast::<Store>(ir)) {
            (Some(load), _) if !load.volatile.get(ir) => load.result.ty(ir),
            (_, Some(store)) if !store.volatile.get(ir) && found.index == store.address.index(ir) => store.value.ty(ir),
            _ if is_idle(ir, found.op) => continue,
            _ => return None,
        };
        (*common.get_or_insert(ty) == ty && found.op.parent_region(ir) == Some(body)).then_some(())?;
    }
    common.map_or(Some(Type::I8), |ty| (Layout::of(ir, ty).stored <= size).then_some(ty))
}

/// What one block does with the slot that is being placed.
#[derive(Clone, Copy, Default)]
struct Access {
    /// The other fields hold only for the slot with this number, from 1.
    slot: usize,
    first: Option<Op>,
    stores: bool,
    is_live_in: bool,
}

struct Placer<'a> {
    tree: &'a DominatorTree,
    frontiers: Option<Frontiers<'a>>,
    accesses: SideTable<Block, Access>,
    touched: Vec<Block>,
}

fn access_in(accesses: &mut SideTable<Block, Access>, block: Block, slot: usize) -> &mut Access {
    let access = &mut accesses[block];
    if access.slot != slot {
        *access = Access { slot, ..Access::default() };
    }
    access
}

impl Placer<'_> {
    fn phi_blocks(&mut self, ir: &Ir, alloca: Alloca, slot: usize) -> Vec<Block> {
        let Self { tree, frontiers, accesses, touched } = self;
        touched.clear();
        for (op, block) in alloca.address.value(ir).users(ir).filter_map(|op| Some((op, op.block(ir)?))) {
            let access = access_in(accesses, block, slot);
            touched.extend(access.first.is_none().then_some(block));
            access.first = access.first.filter(|first| first.is_before(ir, op)).or(Some(op));
            access.stores |= op.is::<Store>(ir);
        }
        touched.iter().for_each(|&block| {
            accesses[block].is_live_in = accesses[block].first.is_some_and(|first| first.is::<Load>(ir))
        });
        let mut live: Vec<Block> = touched.iter().copied().filter(|&block| accesses[block].is_live_in).collect();
        if live.is_empty() {
            return Vec::new();
        }
        // If one block sets the slot before all its other accesses, it is dead everywhere but below that block.
        let top = touched.iter().copied().min_by_key(|&block| tree.depth(block));
        let top =
            top.filter(|&top| !accesses[top].is_live_in && touched.iter().all(|&block| tree.dominates(top, block)));
        let stores: Vec<Block> = touched.iter().copied().filter(|&block| accesses[block].stores).collect();
        if top.is_some() && stores.len() == 1 {
            return Vec::new();
        }
        frontiers.get_or_insert_with(|| Frontiers::new(tree)).iterated(stores, |candidate| {
            if top.is_some_and(|top| top == candidate || !tree.dominates(top, candidate)) {
                return false;
            }
            // Liveness spreads only as far as this answer needs.
            while !access_in(accesses, candidate, slot).is_live_in
                && let Some(block) = live.pop()
            {
                for predecessor in block.predecessors(ir) {
                    let access = access_in(accesses, predecessor, slot);
                    live.extend(
                        (!access.stores && !std::mem::replace(&mut access.is_live_in, true)).then_some(predecessor),
                    );
                }
            }
            accesses[candidate].is_live_in
        })
    }
}

fn promote(ir: &mut Ir, body: Region, slots: &[(Alloca, Type)]) {
    let tree = ir.analysis::<DominatorTree>(body);
    let mut placer = Placer { tree: &tree, frontiers: None, accesses: SideTable::new(), touched: Vec::new() };
    // The slot of each promoted address, and of each new phi.
    let (mut slot_of, mut phis) = (SideTable::<Value, Option<u32>>::new(), SideTable::<Block, Vec<(Op, usize)>>::new());
    let mut all_phis = Vec::new();
    for (slot, &(alloca, ty)) in slots.iter().enumerate() {
        let address = alloca.address.value(ir);
        slot_of[address] = Some(slot as u32);
        let idle: Vec<Op> = address.users(ir).filter(|&op| is_idle(ir, op)).collect();
        idle.into_iter().for_each(|op| _ = (!op.is_erased(ir)).then(|| op.erase(ir)));
        for block in placer.phi_blocks(ir, alloca, slot + 1) {
            let (point, location) = (
                phis[block].last().map_or_else(|| block.after_phis(ir), |&(last, _)| InsertPoint::after(ir, last)),
                alloca.location(ir),
            );
            let phi = Phi::build(Builder::new(ir, point).set_location(location), ty);
            phi.result.value(ir).inherit_name(ir, address);
            phis[block].push((*phi, slot));
            all_phis.push(phi);
        }
    }

    let mut current: Vec<Item> = slots.iter().map(|&(_, ty)| Undef.intern(ir, ty).into()).collect();
    let (mut undo, mut marks, mut fed_from) =
        (Vec::<(usize, Item)>::new(), Vec::new(), SideTable::<Block, Option<Block>>::new());
    let slot_at = |item: Item| slot_of[item.as_value()?].map(|slot| slot as usize);
    for &block in tree.preorder() {
        let depth = tree.depth(block).unwrap_or(0);
        undo.drain(marks.get(depth).copied().unwrap_or(undo.len())..)
            .rev()
            .for_each(|(slot, before)| current[slot] = before);
        marks.truncate(depth);
        marks.push(undo.len());
        for &(phi, slot) in &phis[block] {
            undo.push((slot, std::mem::replace(&mut current[slot], phi.result(ir, 0).into())));
        }
        let mut cursor = block.cursor(ir);
        while let Some(op) = cursor.next(ir) {
            if let Some(slot) = op.cast::<Load>(ir).and_then(|load| slot_at(load.address.get(ir))) {
                op.replace(ir, &[current[slot]]);
            } else if let Some((store, slot)) =
                op.cast::<Store>(ir).and_then(|store| Some((store, slot_at(store.address.get(ir))?)))
            {
                undo.push((slot, std::mem::replace(&mut current[slot], store.value.get(ir))));
                op.erase(ir);
            }
        }
        let successors: smallvec::SmallVec<[Block; 2]> =
            block.successors(ir).filter(|&next| fed_from[next].replace(block) != Some(block)).collect();
        successors
            .iter()
            .flat_map(|&next| &phis[next])
            .for_each(|&(phi, slot)| phi.add_incoming(ir, current[slot], block));
    }
    ir.erase(&slots.iter().map(|(alloca, _)| **alloca).collect::<Vec<_>>(), &[]);
    remove_trivial_phis(ir, all_phis);
}
