//! Pruned SSA for stack slots, after Cytron and others (1991).

use irloom::analysis::{DominatorTree, Frontiers};
use irloom::prelude::*;

use super::phis::{remove_trivial_phis, remove_unused_phis};
use crate::calico::ir::{Alloca, Layout, Load, Phi, SetJump, Store, Undef};

/// Each round goes through the whole function, so slots that lie deeper than this behind others stay.
const MOST_ROUNDS: usize = 16;
/// After looking at so many more blocks for one phi, a slot is taken to be live. Phis that were not needed go afterwards.
const LIVENESS_STEPS: usize = 128;

pub(super) fn run(ir: &mut Ir, body: Region) -> usize {
    let mut candidates = Vec::new();
    for op in body.ops(ir) {
        if let Some(alloca) = op.cast::<Alloca>(ir) {
            candidates.push(alloca);
        } else if op.is::<SetJump>(ir) {
            // When it returns again, even a variable that is not volatile has its latest value.
            return 0;
        }
    }
    promote_all(ir, body, candidates)
}

/// Promotes those of the slots that allow it.
pub(super) fn promote_all(ir: &mut Ir, body: Region, mut candidates: Vec<Alloca>) -> usize {
    let mut promoted = 0;
    // Promoting a slot that held another's address may free that one.
    for _ in 0..MOST_ROUNDS {
        let mut slots = Vec::new();
        candidates.retain(|&alloca| match Slot::of(ir, alloca, body) {
            Some(slot) => {
                slots.push(slot);
                false
            }
            None => true,
        });
        if slots.is_empty() {
            break;
        }
        promoted += slots.len();
        promote(ir, body, &slots);
    }
    promoted
}

/// An op that only computes something unused from the address.
fn is_idle(ir: &Ir, op: Op) -> bool {
    op.has(ir, Trait::Pure) && !op.is_used(ir) && op.regions(ir).len() == 0
}

/// A stack slot that can become SSA values.
struct Slot {
    alloca: Alloca,
    /// The one type as which it is loaded and stored.
    ty: Type,
    has_idle_users: bool,
    /// One that is set only in the entry block, as most parameters are, needs no phi.
    is_set_after_entry: bool,
}

impl Slot {
    /// `None` if anything else is done with its address.
    fn of(ir: &Ir, alloca: Alloca, body: Region) -> Option<Self> {
        let size = alloca.size(ir)?;
        let entry = body.entry(ir);
        let mut slot = Self { alloca, ty: Type::I8, has_idle_users: false, is_set_after_entry: false };
        let mut is_accessed = false;
        for found in alloca.address.value(ir).uses(ir) {
            let ty = if let Some(load) = found.op.cast::<Load>(ir)
                && !load.volatile.get(ir)
            {
                load.result.ty(ir)
            } else if let Some(store) = found.op.cast::<Store>(ir)
                && !store.volatile.get(ir)
                && found.index == store.address.index(ir)
            {
                slot.is_set_after_entry |= store.block(ir) != entry;
                store.value.ty(ir)
            } else if is_idle(ir, found.op) {
                slot.has_idle_users = true;
                continue;
            } else {
                return None;
            };
            if is_accessed && ty != slot.ty || found.op.parent_region(ir) != Some(body) {
                return None;
            }
            slot.ty = ty;
            is_accessed = true;
        }
        (!is_accessed || Layout::of(ir, slot.ty).stored <= size).then_some(slot)
    }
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
    has_guessed: bool,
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
        let Self { tree, frontiers, accesses, touched, has_guessed } = self;
        touched.clear();
        for (op, block) in alloca.address.value(ir).users(ir).filter_map(|op| Some((op, op.block(ir)?))) {
            let access = access_in(accesses, block, slot);
            let is_store = op.is::<Store>(ir);
            access.stores |= is_store;
            if access.first.is_none() {
                touched.push(block);
            }
            if access.first.is_none_or(|first| op.is_before(ir, first)) {
                access.first = Some(op);
                access.is_live_in = !is_store;
            }
        }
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
            for _ in 0..LIVENESS_STEPS {
                if access_in(accesses, candidate, slot).is_live_in {
                    return true;
                }
                let Some(block) = live.pop() else { return false };
                for predecessor in block.predecessors(ir) {
                    let access = access_in(accesses, predecessor, slot);
                    if !access.stores && !access.is_live_in {
                        access.is_live_in = true;
                        live.push(predecessor);
                    }
                }
            }
            *has_guessed = true;
            true
        })
    }
}

fn promote(ir: &mut Ir, body: Region, slots: &[Slot]) {
    let tree = ir.analysis::<DominatorTree>(body);
    let mut placer =
        Placer { tree: &tree, frontiers: None, accesses: SideTable::new(), touched: Vec::new(), has_guessed: false };
    // The slot of each promoted address, and of each new phi.
    let mut slot_of = SideTable::<Value, Option<u32>>::new();
    let mut phis = SideTable::<Block, Vec<(Op, usize)>>::new();
    let mut all_phis = Vec::new();
    for (slot, &Slot { alloca, ty, has_idle_users, is_set_after_entry }) in slots.iter().enumerate() {
        let address = alloca.address.value(ir);
        slot_of[address] = Some(slot as u32);
        if has_idle_users {
            let idle: Vec<Op> = address.users(ir).filter(|&op| is_idle(ir, op)).collect();
            for op in idle {
                if !op.is_erased(ir) {
                    op.erase(ir);
                }
            }
        }
        if !is_set_after_entry {
            continue;
        }
        for block in placer.phi_blocks(ir, alloca, slot + 1) {
            let point =
                phis[block].last().map_or_else(|| block.after_phis(ir), |&(last, _)| InsertPoint::after(ir, last));
            let location = alloca.location(ir);
            let phi = Phi::build(Builder::new(ir, point).set_location(location), ty);
            phi.result.value(ir).inherit_name(ir, address);
            phis[block].push((*phi, slot));
            all_phis.push(phi);
        }
    }

    let mut current: Vec<Item> = slots.iter().map(|slot| Undef.intern(ir, slot.ty).into()).collect();
    let mut undo = Vec::<(usize, Item)>::new();
    let mut marks = Vec::new();
    let mut fed_from = SideTable::<Block, Option<Block>>::new();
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
            block.successors(ir).filter(|&next| !phis[next].is_empty()).collect();
        for next in successors {
            // A switch may name a block twice.
            if fed_from[next].replace(block) != Some(block) {
                for &(phi, slot) in &phis[next] {
                    phi.add_incoming(ir, current[slot], block);
                }
            }
        }
    }
    ir.erase(&slots.iter().map(|slot| *slot.alloca).collect::<Vec<_>>(), &[]);
    if placer.has_guessed {
        remove_unused_phis(ir, &all_phis);
    }
    remove_trivial_phis(ir, all_phis);
}
