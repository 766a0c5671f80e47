//! Value numbering, with loads of what an earlier load or store has shown to be there.

use irloom::analysis::DominatorTree;
use irloom::interfaces::Effect;
use irloom::prelude::*;
use irloom::transform::ValueTable;

use super::alias::Place;
use crate::calico::ir::{CondBranch, Inst, Layout};

/// The oldest fact is forgotten beyond this many, which keeps the pass linear and values' lives short.
const MAX_FACTS: usize = 32;

/// What is known to be in memory.
#[derive(Clone, Default)]
struct Memory(Vec<(Place, Item)>);

impl Memory {
    fn learn(&mut self, place: Place, item: Item) {
        if self.0.len() == MAX_FACTS {
            self.0.remove(0);
        }
        self.0.push((place, item));
    }

    fn forget(&mut self, written: Place) {
        self.0.retain(|(place, _)| !place.may_overlap(&written));
    }

    /// Notes the op's effect, and returns whether it was a load that could be removed.
    fn step(&mut self, ir: &mut Ir, op: Op) -> bool {
        let place = |address, ty| Place::new(ir, op, address, Layout::of(ir, ty).stored);
        match op.cast::<Inst>(ir) {
            Some(Inst::Load(load)) if load.is_plain(ir) => {
                let ty = load.result.ty(ir);
                let wanted = place(load.address.get(ir), load.result.ty(ir));
                match self.0.iter().find(|(place, item)| *place == wanted && item.ty(ir) == ty) {
                    Some(&(_, item)) => op.replace(ir, &[item]),
                    None => self.learn(wanted, load.result.value(ir).into()),
                }
            }
            Some(Inst::Store(store)) if store.is_plain(ir) => {
                let written = place(store.address.get(ir), store.value.ty(ir));
                self.forget(written);
                self.learn(written, store.value.get(ir));
            }
            Some(Inst::MemCopy(_) | Inst::MemMove(_) | Inst::MemSet(_)) => match op.operand(ir, 2).constant(ir) {
                Some(length) => self.forget(Place::new(ir, op, op.operand(ir, 0), length)),
                None => self.0.clear(),
            },
            Some(_) if op.has(ir, Trait::Terminator) => {}
            _ if op.effect(ir) == Effect::Unknown && !op.has(ir, Trait::Metadata) => self.0.clear(),
            _ => {}
        }
        op.is_erased(ir)
    }
}

pub(super) fn run(ir: &mut Ir, body: Region) -> usize {
    let tree = ir.analysis::<DominatorTree>(body);
    let mut table = ValueTable::new();
    let mut removed = 0;
    // Each block's memory at its end, and how many edges have still to read it.
    let mut at_end = SideTable::<Block, (Memory, usize)>::new();
    for &block in tree.preorder() {
        // What every predecessor knows was learnt above them all. One not yet visited, as in a loop, knows nothing.
        let mut memory: Option<Memory> = None;
        for predecessor in block.predecessors(ir) {
            let (known, readers) = &mut at_end[predecessor];
            *readers = readers.saturating_sub(1);
            match &mut memory {
                Some(memory) => memory.0.retain(|fact| known.0.contains(fact)),
                None if *readers == 0 => memory = Some(std::mem::take(known)),
                None => memory = Some(known.clone()),
            }
            if *readers == 0 {
                *known = Memory::default();
            }
        }
        let mut memory = memory.unwrap_or_default();
        let mut cursor = block.cursor(ir);
        while let Some(op) = cursor.next(ir) {
            removed += usize::from(table.merge(ir, &tree, op) || memory.step(ir, op));
        }
        at_end[block] = (memory, block.successors(ir).count());
    }
    removed + tree.preorder().iter().filter(|&&block| reuse_condition(ir, &tree, block).is_some()).count()
}

/// A branch on a condition that a branch above it has already decided gets the answer.
fn reuse_condition(ir: &mut Ir, tree: &DominatorTree, block: Block) -> Option<()> {
    const MAX_USERS: usize = 16;
    let branch = block.terminator(ir)?.cast::<CondBranch>(ir)?;
    let earlier =
        branch.condition.get(ir).as_value()?.users(ir).take(MAX_USERS).filter_map(|user| user.cast::<CondBranch>(ir));
    let mut sides = earlier.flat_map(|earlier| [(earlier.if_true.get(ir), true), (earlier.if_false.get(ir), false)]);
    let (_, answer) = sides.find(|&(side, _)| side.branches(ir).nth(1).is_none() && tree.dominates(side, block))?;
    drop(sides);
    branch.condition.set(ir, answer);
    Some(())
}
