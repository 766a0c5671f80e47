//! Use lists: each operand and block reference is a slot, linked to the others with the same target.

use super::pool::{BodyId, NONE, Run};
use super::storage::Slot;
use super::{Edit, Ir, Item, Op, Use};
use crate::core::Attribute;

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

    #[inline(always)]
    fn head(&mut self, list: List, target: u32) -> Option<&mut u32> {
        match list {
            _ if target & CONSTANT != 0 => None,
            List::Operand => Some(&mut self.values[target].first_use),
            List::Branch => Some(&mut self.blocks[target].first_branch),
            List::Incoming => Some(&mut self.blocks[target].first_incoming),
        }
    }

    /// Points a vacant slot at `target`.
    #[inline(always)]
    pub(super) fn link(&mut self, list: List, slot: u32, target: u32) {
        let next = self.head(list, target).map_or(NONE, |head| std::mem::replace(head, slot));
        let data = &mut self.slots[slot];
        (data.target, data.previous, data.next) = (target, NONE, next);
        if next != NONE {
            self.slots[next].previous = slot;
        }
        if list == List::Branch {
            self.note_control_flow();
        }
    }

    /// New slots that point at `items`.
    #[inline(always)]
    #[track_caller]
    pub(super) fn new_operands(&mut self, body: BodyId, owner: u32, items: &[Item]) -> Run {
        if items.is_empty() {
            return Run::default();
        }
        let (start, _) = self.slots.room(body, items.len());
        for (slot, &item) in (start..).zip(items) {
            let target = self.encode(item);
            let next =
                if target & CONSTANT == 0 { std::mem::replace(&mut self.values[target].first_use, slot) } else { NONE };
            self.slots.push_after(start, Slot { target, owner, previous: NONE, next });
            if next != NONE {
                self.slots[next].previous = slot;
            }
        }
        Run { start, len: items.len() as u32 }
    }

    /// Makes a slot vacant, and returns what it pointed at.
    #[inline(always)]
    pub(super) fn unlink(&mut self, list: List, slot: u32) -> u32 {
        let data = &mut self.slots[slot];
        let Slot { target, previous, next, .. } = *data;
        data.target = VACANT;
        if target & CONSTANT != 0 {
            return target;
        }
        if previous != NONE {
            self.slots[previous].next = next;
        } else if let Some(head) = self.head(list, target) {
            *head = next;
        }
        if next != NONE {
            self.slots[next].previous = previous;
        }
        match list {
            List::Operand => self.note(Edit::Released(self.value(target))),
            List::Branch => self.note_control_flow(),
            List::Incoming => {}
        }
        target
    }

    pub(super) fn relink(&mut self, list: List, slot: u32, target: u32) {
        let Slot { target: old, owner, .. } = self.slots[slot];
        if old != target {
            self.unlink(list, slot);
            self.link(list, slot, target);
            let owner = Op { index: owner, ir: self.id };
            self.note(Edit::Changed(owner));
            if target & CONSTANT != 0 {
                self.materialize_operands(owner);
            }
        }
    }

    /// Points every slot of the list that starts at `first` at `target` instead.
    pub(super) fn relink_all(&mut self, list: List, first: u32, target: u32) {
        let mut slot = first;
        while slot != NONE {
            let next = self.slots[slot].next;
            self.relink(list, slot, target);
            slot = next;
        }
    }

    #[inline]
    pub(super) fn reserve_slots(&mut self, owner: u32, len: usize) -> Run {
        let vacant = Slot { target: VACANT, owner, previous: NONE, next: NONE };
        self.slots.extend(self.ops.body_of(owner), len, std::iter::repeat_n(vacant, len))
    }

    /// Lengthens `run` by one vacant slot. It moves, with room to double, when it cannot grow in place.
    pub(super) fn grow(&mut self, list: List, owner: u32, run: Run) -> Run {
        let longer = Run { len: run.len + 1, ..run };
        let next = self.slots.own_run(longer).and_then(<[Slot]>::last);
        if run.len > 0 && next.is_some_and(|slot| slot.owner == owner && slot.target == VACANT) {
            return longer;
        }
        let moved = self.reserve_slots(owner, (run.len as usize * 2).max(2));
        for (from, to) in run.ids().zip(moved.ids()) {
            let target = self.unlink(list, from);
            self.slots[from].owner = NONE;
            self.link(list, to, target);
        }
        Run { len: run.len + 1, ..moved }
    }

    #[inline]
    pub(super) fn uses_from(&self, list: List, first: u32) -> impl Iterator<Item = Use> + Clone + '_ {
        let mut slot = first;
        std::iter::from_fn(move || {
            let &Slot { owner, next, .. } = self.slots.get(slot)?;
            let data = &self.ops[owner];
            let run = if list == List::Operand { data.operands } else { self.extras[data.extra].blocks };
            let index = (std::mem::replace(&mut slot, next) - run.start) as usize;
            Some(Use { op: Op { index: owner, ir: self.id }, index })
        })
    }
}
