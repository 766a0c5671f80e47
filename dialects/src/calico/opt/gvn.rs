//! Value numbering, with loads of what an earlier load or store has shown to be there, and stores that nothing reads.

use irloom::analysis::DominatorTree;
use irloom::interfaces::Effect;
use irloom::prelude::*;
use irloom::transform::ValueTable;

use super::alias::Place;
use super::library;
use crate::calico::ir::{BinaryKind, CondBranch, Inst, Layout, SRem, URem};

/// The oldest fact is forgotten beyond this many, which keeps the pass linear and values' lives short.
const MAX_FACTS: usize = 32;
const MAX_UNREAD: usize = 8;
const MAX_USERS: usize = 16;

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

    /// Notes the op's effect, and returns whether a load or a store could be removed.
    fn step(&mut self, ir: &mut Ir, op: Op, unread: &mut Unread) -> bool {
        let place = |address, ty| Place::new(ir, op, address, Layout::of(ir, ty).stored);
        match op.cast::<Inst>(ir) {
            Some(Inst::Load(load)) if load.is_plain(ir) => {
                let ty = load.result.ty(ir);
                let wanted = place(load.address.get(ir), load.result.ty(ir));
                match self.0.iter().find(|(place, item)| *place == wanted && item.ty(ir) == ty) {
                    Some(&(_, item)) => op.replace(ir, &[item]),
                    None => {
                        unread.read(wanted);
                        self.learn(wanted, load.result.value(ir).into());
                    }
                }
                return op.is_erased(ir);
            }
            Some(Inst::Store(store)) if store.is_plain(ir) => {
                let written = place(store.address.get(ir), store.value.ty(ir));
                self.forget(written);
                self.learn(written, store.value.get(ir));
                return unread.write(written, op).map(|useless| useless.erase(ir)).is_some();
            }
            Some(Inst::MemCopy(_) | Inst::MemMove(_) | Inst::MemSet(_)) => match op.operand(ir, 2).constant(ir) {
                Some(length) => self.forget(Place::new(ir, op, op.operand(ir, 0), length)),
                None => self.0.clear(),
            },
            Some(_) if op.has(ir, Trait::Terminator) => {}
            _ => match library::effect(ir, op) {
                Effect::None => return false,
                Effect::Unknown if !op.has(ir, Trait::Metadata) => self.0.clear(),
                _ => {}
            },
        }
        unread.0.clear();
        false
    }
}

/// The stores of one block whose bytes nothing has read yet.
#[derive(Default)]
struct Unread(Vec<(Place, Op)>);

impl Unread {
    fn read(&mut self, place: Place) {
        self.0.retain(|(written, _)| !written.may_overlap(&place));
    }

    /// Notes a store, and gives an earlier one that this makes useless.
    fn write(&mut self, place: Place, store: Op) -> Option<Op> {
        let earlier = self.0.iter().position(|known| known.0 == place).map(|at| self.0.remove(at).1);
        if self.0.len() == MAX_UNREAD {
            self.0.remove(0);
        }
        self.0.push((place, store));
        earlier
    }
}

pub(super) fn run(ir: &mut Ir, body: Region) -> usize {
    let tree = ir.analysis::<DominatorTree>(body);
    let mut table = ValueTable::new();
    let (mut removed, mut unread) = (0, Unread::default());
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
        unread.0.clear();
        let mut cursor = block.cursor(ir);
        while let Some(op) = cursor.next(ir) {
            removed += usize::from(
                table.merge(ir, &tree, op) || use_quotient(ir, op).is_some() || memory.step(ir, op, &mut unread),
            );
        }
        at_end[block] = (memory, block.successors(ir).count());
    }
    removed + tree.preorder().iter().filter(|&&block| reuse_condition(ir, &tree, block).is_some()).count()
}

/// Computes a remainder from the quotient, if its block needs that too. The two fail for the same operands.
fn use_quotient(ir: &mut Ir, op: Op) -> Option<()> {
    let kind = if op.is::<URem>(ir) { BinaryKind::UDiv } else { op.is::<SRem>(ir).then_some(BinaryKind::SDiv)? };
    let (dividend, divisor) = (op.operand(ir, 0), op.operand(ir, 1));
    let is_quotient = |user: &Inst| {
        user.binary_kind() == Some(kind) && user.block(ir) == op.block(ir) && user.operands(ir).eq([dividend, divisor])
    };
    let quotient = dividend.as_value()?.users(ir).take(MAX_USERS).filter_map(|user| user.cast(ir)).find(is_quotient)?;
    if op.is_before(ir, *quotient) {
        quotient.move_to(ir, InsertPoint::Before(op));
    }
    let (quotient, b) = (quotient.result(ir, 0), &mut Builder::before(ir, op));
    let product = BinaryKind::Mul.build(b, quotient.into(), divisor);
    let rest = BinaryKind::Sub.build(b, dividend, product.into());
    op.replace(ir, &[rest.into()]);
    Some(())
}

/// A branch on a condition that a branch above it has already decided gets the answer.
fn reuse_condition(ir: &mut Ir, tree: &DominatorTree, block: Block) -> Option<()> {
    let branch = block.terminator(ir)?.cast::<CondBranch>(ir)?;
    let earlier =
        branch.condition.get(ir).as_value()?.users(ir).take(MAX_USERS).filter_map(|user| user.cast::<CondBranch>(ir));
    let mut sides = earlier.flat_map(|earlier| [(earlier.if_true.get(ir), true), (earlier.if_false.get(ir), false)]);
    let (_, answer) = sides.find(|&(side, _)| side.branches(ir).nth(1).is_none() && tree.dominates(side, block))?;
    drop(sides);
    branch.condition.set(ir, answer);
    Some(())
}
