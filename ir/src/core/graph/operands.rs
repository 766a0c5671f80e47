//! What an op refers to: operands, successors and a phi's predecessors.

use std::ops::Range;

use smallvec::SmallVec;

use super::pool::{NONE, Run};
use super::uses::List;
use super::{Block, Edit, Ir, Item, Op};
use crate::core::Attribute;
use crate::core::builtin::DenseArray;
use crate::core::definition::{Content, Role, group_range};

impl Ir {
    #[inline]
    pub(super) fn blocks_in(
        &self,
        run: Run,
    ) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator + Clone + '_ {
        self.slots.run(run).iter().map(|slot| Block { index: slot.target, ir: self.id })
    }
}

impl Op {
    /// Its operands, over all groups.
    #[inline]
    #[track_caller]
    pub fn operands(self, ir: &Ir) -> impl ExactSizeIterator<Item = Item> + DoubleEndedIterator + Clone + '_ {
        ir.slots.run(ir.op_data(self).operands).iter().map(|slot| ir.decode(slot.target))
    }

    #[inline]
    #[track_caller]
    fn slot_in(self, ir: &Ir, run: Run, what: &str, index: usize) -> u32 {
        if index >= run.len as usize {
            self.lacks(ir, what, index);
        }
        run.start + index as u32
    }

    /// The operand with this index.
    #[inline]
    #[track_caller]
    pub fn operand(self, ir: &Ir, index: usize) -> Item {
        ir.decode(ir.slots[self.slot_in(ir, ir.op_data(self).operands, "operand", index)].target)
    }

    /// Replaces one operand.
    #[track_caller]
    pub fn set_operand(self, ir: &mut Ir, index: usize, item: impl Into<Item>) {
        let slot = self.slot_in(ir, ir.op_data(self).operands, "operand", index);
        ir.relink(List::Operand, slot, ir.encode(item.into()));
    }

    /// Where a registered op's group lies among all its operands, results or successors.
    ///
    /// `group` is an index into the definition's [fields](crate::definition::OpDef::fields) of that role.
    #[inline]
    #[track_caller]
    pub fn group(self, ir: &Ir, role: Role, group: usize) -> Range<usize> {
        let data = ir.op_data(self);
        match data.definition.variable_groups[role as usize] {
            0 => group..group + 1,
            1 if role == Role::Operand => group_range(data.definition.fields(role), group, data.operands.len as usize),
            _ => self.variable_group(ir, role, group),
        }
    }

    #[track_caller]
    fn variable_group(self, ir: &Ir, role: Role, group: usize) -> Range<usize> {
        let data = ir.op_data(self);
        let total = match (role, ir.extras.get(data.extra)) {
            (Role::Operand, Some(extra)) if !extra.ends().is_empty() => {
                return group.checked_sub(1).map_or(0, |before| extra.ends()[before] as usize)
                    ..extra.ends()[group] as usize;
            }
            (Role::Operand, _) => data.operands.len,
            (Role::Result, _) => data.results.len,
            (Role::Successor, _) => self.block_run(ir).len,
            (Role::Region, _) => self.regions(ir).len() as u32,
            (Role::Attribute, _) => return group..group + 1,
        };
        group_range(data.definition.fields(role), group, total as usize)
    }

    /// Replaces the items of one operand group of a registered op.
    ///
    /// # Panics
    /// If the group cannot hold that many, or the op is a phi.
    #[track_caller]
    pub fn set_operand_group(self, ir: &mut Ir, group: usize, items: &[Item]) {
        let old = self.checked_group(ir, group, |_| items.len());
        let run = ir.op_data(self).operands;
        let mut targets: SmallVec<[u32; 8]> = ir.slots.run(run).iter().map(|slot| slot.target).collect();
        targets.drain(old.clone());
        targets.insert_many(old.start, items.iter().map(|&item| ir.encode(item)));
        for slot in run.ids() {
            ir.unlink(List::Operand, slot);
        }
        let len = targets.len() as u32;
        let run = if len <= run.len { Run { len, ..run } } else { ir.reserve_slots(self.index, targets.len()) };
        for (slot, target) in run.ids().zip(targets) {
            ir.link(List::Operand, slot, target);
        }
        self.resize_group(ir, group, run, items.len() as i32 - old.len() as i32);
        ir.materialize_operands(self);
    }

    /// Appends an item to an operand group; in constant time if no operand follows the group.
    #[track_caller]
    pub(crate) fn push_operand(self, ir: &mut Ir, group: usize, item: Item) {
        let old = self.checked_group(ir, group, |len| len + 1);
        let run = ir.op_data(self).operands;
        if old.end < run.len as usize {
            let items: Vec<_> = old.map(|index| self.operand(ir, index)).chain([item]).collect();
            return self.set_operand_group(ir, group, &items);
        }
        let target = ir.encode(item);
        let run = ir.grow(List::Operand, self.index, run);
        ir.link(List::Operand, run.start + run.len - 1, target);
        self.resize_group(ir, group, run, 1);
        if item.as_constant().is_some() {
            ir.materialize_operands(self);
        }
    }

    #[track_caller]
    fn checked_group(self, ir: &Ir, group: usize, new_len: impl FnOnce(usize) -> usize) -> Range<usize> {
        let Some(field) = ir.op_data(self).definition.fields(Role::Operand).get(group).filter(|_| !self.is_phi(ir))
        else {
            self.lacks(ir, "plain operand group", group)
        };
        let old = self.group(ir, Role::Operand, group);
        assert!(
            field.arity().allows(new_len(old.len())),
            "`{}` of `{}` takes {}",
            field.name(),
            self.name(ir),
            field.arity().in_words()
        );
        old
    }

    fn resize_group(self, ir: &mut Ir, group: usize, operands: Run, growth: i32) {
        let data = &mut ir.ops[self.index];
        data.operands = operands;
        if let Some(rare) = ir.extras.get_mut(data.extra).and_then(|extra| extra.rare.as_mut()) {
            rare.ends.iter_mut().skip(group).for_each(|end| *end = end.wrapping_add_signed(growth));
        }
        ir.note(Edit::Changed(self));
    }

    #[inline]
    #[track_caller]
    pub(super) fn block_run(self, ir: &Ir) -> Run {
        ir.extra(self).map_or(Run::default(), |extra| extra.blocks)
    }

    pub(super) fn block_list(self, ir: &Ir) -> List {
        if self.is_phi(ir) { List::Incoming } else { List::Branch }
    }

    /// Its successors, or a phi's predecessors.
    #[inline]
    #[track_caller]
    pub(crate) fn block_references(
        self,
        ir: &Ir,
    ) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator + Clone + '_ {
        ir.blocks_in(self.block_run(ir))
    }

    #[inline]
    #[track_caller]
    pub(super) fn successor_run(self, ir: &Ir) -> Run {
        let data = ir.op_data(self);
        if data.extra == NONE || data.definition.is_phi() { Run::default() } else { ir.extras[data.extra].blocks }
    }

    /// The blocks that it may branch to, over all groups. One block may come several times.
    #[inline]
    #[track_caller]
    pub fn successors(self, ir: &Ir) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator + Clone + '_ {
        ir.blocks_in(self.successor_run(ir))
    }

    /// The successor with this index.
    #[inline]
    #[track_caller]
    pub fn successor(self, ir: &Ir, index: usize) -> Block {
        Block { index: ir.slots[self.slot_in(ir, self.successor_run(ir), "successor", index)].target, ir: self.ir }
    }

    /// Replaces one successor. Phis are the caller's to update.
    #[track_caller]
    pub fn set_successor(self, ir: &mut Ir, index: usize, block: Block) {
        ir.block_data(block);
        ir.relink(List::Branch, self.slot_in(ir, self.successor_run(ir), "successor", index), block.index);
    }

    /// The indices of the operands that become the arguments of a successor. Unknown for an unregistered op.
    #[track_caller]
    pub fn successor_arguments(self, ir: &Ir, index: usize) -> Option<Range<usize>> {
        let fields = self.definition(ir)?.fields(Role::Successor);
        let group = (0..fields.len()).find(|&group| self.group(ir, Role::Successor, group).contains(&index))?;
        Some(match fields[group].content() {
            Content::Block { arguments: Some(operands), sizes: None } => self.group(ir, Role::Operand, operands),
            Content::Block { arguments: Some(operands), sizes: Some(sizes) } => {
                let (all, position) =
                    (self.group(ir, Role::Operand, operands), index - self.group(ir, Role::Successor, group).start);
                let size = |size: &Attribute| size.get::<u32>(ir).map(|size| size as usize);
                let sizes = DenseArray::values_of(ir, self.field_attribute(ir, sizes))?;
                let start = all.start + sizes.get(..position)?.iter().map(size).sum::<Option<usize>>()?;
                Some(start..start + size(sizes.get(position)?)?).filter(|range| range.end <= all.end)?
            }
            _ => 0..0,
        })
    }

    /// A phi's items, each with the predecessor that it comes from. Empty for any other op.
    #[inline]
    #[track_caller]
    pub fn incoming(self, ir: &Ir) -> impl ExactSizeIterator<Item = (Item, Block)> + Clone + '_ {
        self.operands(ir).zip(ir.blocks_in(if self.is_phi(ir) { self.block_run(ir) } else { Run::default() }))
    }

    /// The predecessor that a phi's operand comes from.
    #[inline]
    #[track_caller]
    pub fn incoming_block(self, ir: &Ir, index: usize) -> Block {
        Block { index: ir.slots[self.incoming_slot(ir, index)].target, ir: self.ir }
    }

    /// Makes a phi's operand come from another predecessor.
    #[track_caller]
    pub fn set_incoming_block(self, ir: &mut Ir, index: usize, predecessor: Block) {
        ir.block_data(predecessor);
        ir.relink(List::Incoming, self.incoming_slot(ir, index), predecessor.index);
    }

    #[inline]
    #[track_caller]
    fn incoming_slot(self, ir: &Ir, index: usize) -> u32 {
        self.slot_in(ir, if self.is_phi(ir) { self.block_run(ir) } else { Run::default() }, "incoming pair", index)
    }

    /// Adds a pair to a phi.
    ///
    /// # Panics
    /// If the op is no phi.
    #[track_caller]
    pub fn add_incoming(self, ir: &mut Ir, item: impl Into<Item>, predecessor: Block) {
        assert!(self.is_phi(ir), "`{}` is no phi", self.name(ir));
        ir.block_data(predecessor);
        let target = ir.encode(item.into());
        let operands = ir.grow(List::Operand, self.index, ir.op_data(self).operands);
        ir.link(List::Operand, operands.start + operands.len - 1, target);
        let blocks = ir.grow(List::Incoming, self.index, self.block_run(ir));
        ir.link(List::Incoming, blocks.start + blocks.len - 1, predecessor.index);
        self.set_incoming_runs(ir, operands, blocks);
    }

    /// Removes a pair from a phi in constant time: the last pair takes its place.
    #[track_caller]
    pub fn remove_incoming(self, ir: &mut Ir, index: usize) {
        self.incoming_slot(ir, index);
        let [operands, blocks] = [(List::Operand, ir.op_data(self).operands), (List::Incoming, self.block_run(ir))]
            .map(|(list, run)| {
                let (removed, last) = (run.start + index as u32, run.start + run.len - 1);
                let moved = ir.unlink(list, last);
                if removed != last {
                    ir.relink(list, removed, moved);
                }
                Run { len: run.len - 1, ..run }
            });
        self.set_incoming_runs(ir, operands, blocks);
    }

    fn set_incoming_runs(self, ir: &mut Ir, operands: Run, blocks: Run) {
        let data = &mut ir.ops[self.index];
        debug_assert!(data.extra != NONE, "a phi is created with its extra record");
        data.operands = operands;
        ir.extras[data.extra].blocks = blocks;
        ir.note(Edit::Changed(self));
    }
}
