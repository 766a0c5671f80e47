//! Use lists: each operand and block reference is a slot, linked to the others with the same target.

use super::storage::{NONE, Run, Slot, next_index};
use super::{Edit, Ir, Item, Op};
use crate::Attribute;

/// A place where an op names a value or a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Use {
    /// The op.
    pub op: Op,
    /// The index among its operands, its successors, or its incoming pairs.
    pub index: usize,
}

/// Which list a slot is linked into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum List {
    Operand,
    Branch,
    Incoming,
}

/// In an operand's `Slot::target`: the rest is an attribute, which has no use list.
const CONSTANT: u32 = 1 << 31;
/// In `Slot::target`: room that the owner may grow into.
pub(super) const VACANT: u32 = NONE;

impl Ir {
    #[inline]
    #[track_caller]
    pub(super) fn encode(&self, item: Item) -> u32 {
        match item {
            Item::Constant(constant) => CONSTANT | constant.0,
            Item::Value(value) => {
                self.value_data(value);
                value.index
            }
        }
    }

    #[inline]
    pub(super) fn decode(&self, target: u32) -> Item {
        if target & CONSTANT == 0 {
            Item::Value(self.value(target))
        } else {
            Item::Constant(Attribute(target & !CONSTANT))
        }
    }

    #[inline]
    fn head(&mut self, list: List, target: u32) -> Option<&mut u32> {
        match list {
            _ if target & CONSTANT != 0 => None,
            List::Operand => Some(&mut self.values[target as usize].first_use),
            List::Branch => Some(&mut self.blocks[target as usize].first_branch),
            List::Incoming => Some(&mut self.blocks[target as usize].first_incoming),
        }
    }

    /// Points a vacant slot at `target`.
    #[inline]
    pub(super) fn link(&mut self, list: List, slot: u32, target: u32) {
        let next = self.head(list, target).map_or(NONE, |head| std::mem::replace(head, slot));
        let data = &mut self.slots[slot as usize];
        (data.target, data.previous, data.next) = (target, NONE, next);
        if next != NONE {
            self.slots[next as usize].previous = slot;
        }
        if list == List::Branch {
            self.note_control_flow();
        }
    }

    /// Appends a slot of `owner` that points at `target`.
    #[inline]
    pub(super) fn push_slot(&mut self, list: List, owner: u32, target: u32) {
        let slot = next_index(&self.slots);
        self.slots.push(Slot { target: VACANT, owner, previous: NONE, next: NONE });
        self.link(list, slot, target);
    }

    /// Makes a slot vacant, and returns what it pointed at.
    #[inline]
    pub(super) fn unlink(&mut self, list: List, slot: u32) -> u32 {
        let Slot { target, previous, next, .. } = self.slots[slot as usize];
        self.slots[slot as usize].target = VACANT;
        let Some(head) = self.head(list, target) else { return target };
        if previous == NONE {
            *head = next;
        } else {
            self.slots[previous as usize].next = next;
        }
        if next != NONE {
            self.slots[next as usize].previous = previous;
        }
        match list {
            List::Operand => self.note(Edit::Released(self.value(target))),
            List::Branch => self.note_control_flow(),
            List::Incoming => {}
        }
        target
    }

    pub(super) fn relink(&mut self, list: List, slot: u32, target: u32) {
        let Slot { target: old, owner, .. } = self.slots[slot as usize];
        if old != target {
            self.unlink(list, slot);
            self.link(list, slot, target);
            self.note(Edit::Changed(Op { index: owner, ir: self.id }));
        }
    }

    /// Points every slot of the list that starts at `first` at `target` instead.
    pub(super) fn relink_all(&mut self, list: List, first: u32, target: u32) {
        let mut slot = first;
        while slot != NONE {
            let next = self.slots[slot as usize].next;
            self.relink(list, slot, target);
            slot = next;
        }
    }

    #[inline]
    pub(super) fn reserve_slots(&mut self, owner: u32, len: usize) -> Run {
        let start = next_index(&self.slots);
        self.slots.resize(start as usize + len, Slot { target: VACANT, owner, previous: NONE, next: NONE });
        Run { start, len: len as u32 }
    }

    /// Lengthens `run` by one vacant slot. It moves, with room to double, when it cannot grow in place.
    pub(super) fn grow(&mut self, list: List, owner: u32, run: Run) -> Run {
        let has_room = run.len > 0
            && self.slots.get(run.range().end).is_some_and(|slot| slot.owner == owner && slot.target == VACANT);
        if has_room {
            return Run { len: run.len + 1, ..run };
        }
        let moved = self.reserve_slots(owner, (run.len as usize * 2).max(2));
        for (from, to) in run.indices().zip(moved.indices()) {
            let target = self.unlink(list, from);
            self.slots[from as usize].owner = NONE;
            self.link(list, to, target);
        }
        Run { len: run.len + 1, ..moved }
    }

    #[inline]
    pub(super) fn uses_from(&self, list: List, first: u32) -> impl Iterator<Item = Use> + Clone + '_ {
        let mut slot = first;
        std::iter::from_fn(move || {
            let &Slot { owner, next, .. } = self.slots.get(slot as usize)?;
            let data = &self.ops[owner as usize];
            let run = if list == List::Operand { data.operands } else { self.extras[data.extra as usize].blocks };
            let index = (std::mem::replace(&mut slot, next) - run.start) as usize;
            Some(Use { op: Op { index: owner, ir: self.id }, index })
        })
    }
}
