//! Where ops and blocks sit: the linked lists, and the numbers that order a block's ops.

use super::pool::NONE;
use super::storage::{Extra, OpData};
use super::{Block, Edit, InsertPoint, Ir, Op, Region};
use crate::core::definition::OpDef;

/// The distance between the order numbers of ops appended one after another.
const STRIDE: u64 = 1 << 32;

impl Ir {
    /// Puts a detached op before `next`, or at the end of `block` if that is `NONE`.
    #[inline]
    pub(super) fn link_op(&mut self, op: Op, block: u32, next: u32) {
        let holder = &mut self.blocks[block];
        let region = holder.region;
        let previous = match self.ops.get_mut(next) {
            Some(next) => std::mem::replace(&mut next.previous, op.index),
            None => std::mem::replace(&mut holder.last_op, op.index),
        };
        let low = match self.ops.get_mut(previous) {
            Some(previous) => {
                previous.next = op.index;
                previous.order
            }
            None => {
                holder.first_op = op.index;
                0
            }
        };
        let gap = self.ops.get(next).map_or(2 * STRIDE, |next| next.order - low);
        let data = &mut self.ops[op.index];
        (data.block, data.previous, data.next, data.order) = (block, previous, next, low + gap / 2);
        let OpData { definition, attributes, extra, .. } = *data;
        if gap < 2 || low > u64::MAX / 2 {
            self.renumber(op.index, low);
        }
        // A symbol's name is one of its attributes.
        if attributes.len > 0 && self.is_symbol_table(region) {
            self.index_symbol(op);
        }
        self.note_placement(definition, extra);
        self.note(Edit::Inserted(op));
        self.materialize_operands_of(op, definition);
    }

    /// Spreads out the ops from `first` on, as far as needed to make room (Dietz and Sleator, 1987).
    #[cold]
    fn renumber(&mut self, mut first: u32, mut low: u64) {
        let (mut end, mut count) = (self.ops[first].next, 1);
        if low > u64::MAX / 2 {
            (first, low, end) = (self.blocks[self.ops[first].block].first_op, 0, NONE);
        }
        while let Some(op) = self.ops.get(end).filter(|op| op.order - low <= (count + 1) * (count + 1)) {
            (end, count) = (op.next, count + 1);
        }
        let step = self.ops.get(end).map_or(STRIDE, |end| (end.order - low) / (count + 1));
        while first != end {
            low += step;
            self.ops[first].order = low;
            first = self.ops[first].next;
        }
    }

    /// Takes an op out of its block, leaving its own links as they were.
    #[inline]
    pub(super) fn unlink_op(&mut self, op: Op) {
        let OpData { definition, block, previous, next, attributes, extra, .. } = self.ops[op.index];
        if block == NONE {
            return;
        }
        if attributes.len > 0 {
            self.unindex_symbol(op);
        }
        self.note_placement(definition, extra);
        self.revision += 1;
        let holder = &mut self.blocks[block];
        *self.ops.get_mut(previous).map_or(&mut holder.first_op, |previous| &mut previous.next) = next;
        *self.ops.get_mut(next).map_or(&mut holder.last_op, |next| &mut next.previous) = previous;
    }

    #[inline]
    fn note_placement(&mut self, definition: &OpDef, extra: u32) {
        let steers = |extra: &Extra| extra.blocks.len > 0 && !definition.is_phi() || !extra.regions().is_empty();
        if self.extras.get(extra).is_some_and(steers) {
            self.note_control_flow();
        }
    }

    /// Takes a block out of its region, leaving its own links as they were.
    pub(super) fn unlink_block(&mut self, block: Block) {
        let data = &self.blocks[block.index];
        let (previous, next) = (data.previous, data.next);
        let Some(region) = self.region(data.region) else { return };
        self.reindex_symbols(block, Ir::unindex_symbol);
        let holder = &mut self.regions[region.index];
        *self.blocks.get_mut(previous).map_or(&mut holder.first_block, |previous| &mut previous.next) = next;
        *self.blocks.get_mut(next).map_or(&mut holder.last_block, |next| &mut next.previous) = previous;
        self.note_control_flow();
    }

    fn place_block(&mut self, block: Block, region: Region, next: u32) {
        self.unlink_block(block);
        let holder = &mut self.regions[region.index];
        let link = self.blocks.get_mut(next).map_or(&mut holder.last_block, |next| &mut next.previous);
        let previous = std::mem::replace(link, block.index);
        *self.blocks.get_mut(previous).map_or(&mut holder.first_block, |previous| &mut previous.next) = block.index;
        let data = &mut self.blocks[block.index];
        (data.region, data.previous, data.next) = (region.index, previous, next);
        self.reindex_symbols(block, Ir::index_symbol);
        self.note_control_flow();
    }
}

impl Op {
    /// Moves it, with all that it holds. [`InsertPoint::Detached`] takes it out of its block.
    ///
    /// # Panics
    /// If the place is inside the op itself.
    #[inline]
    #[track_caller]
    pub fn move_to(self, ir: &mut Ir, point: InsertPoint) {
        // A new op without regions, as every reader and builder inserts them.
        if let OpData { block: NONE, extra, .. } = *ir.op_data(self)
            && ir.extras.get(extra).is_none_or(|extra| extra.rare.is_none())
            && let Some(block) = point.block(ir)
        {
            ir.block_data(block);
            return ir.link_op(
                self,
                block.index,
                if let InsertPoint::Before(next) = point { next.index } else { NONE },
            );
        }
        self.move_anywhere(ir, point);
    }

    #[track_caller]
    fn move_anywhere(self, ir: &mut Ir, point: InsertPoint) {
        let holds_ops = self.regions(ir).any(|region| region.entry(ir).is_some());
        let place = match point {
            InsertPoint::Before(next) if next == self => return,
            InsertPoint::Before(next) => {
                Some((next.block(ir).expect("nothing can be put before a detached op"), next.index))
            }
            InsertPoint::End(block) => Some((block, NONE)),
            InsertPoint::Detached => None,
        };
        if let Some((block, _)) = place {
            ir.block_data(block);
            let is_cycle =
                holds_ops && std::iter::successors(block.parent(ir), |op| op.parent(ir)).any(|around| around == self);
            assert!(!is_cycle, "`{}` cannot be moved into itself", self.name(ir));
        }
        ir.unlink_op(self);
        match place {
            Some((block, next)) => ir.link_op(self, block.index, next),
            None => {
                let data = &mut ir.ops[self.index];
                (data.block, data.previous, data.next) = (NONE, NONE, NONE);
            }
        }
    }

    /// Whether it comes before `other`, in constant time.
    ///
    /// # Panics
    /// If they are in different blocks.
    #[inline]
    #[track_caller]
    pub fn is_before(self, ir: &Ir, other: Op) -> bool {
        let (own, other) = (ir.op_data(self), ir.op_data(other));
        assert!(own.block == other.block, "only ops of one block have an order");
        own.order < other.order
    }

    /// Moves it and the ops after it into a new block, which follows the old one and is returned.
    ///
    /// The successors' phis then name the new block. The old one is left without a terminator.
    ///
    /// # Panics
    /// If the op is detached.
    #[track_caller]
    pub fn split_block_before(self, ir: &mut Ir) -> Block {
        let old = self.block(ir).expect("a detached op has no block to split");
        ir.enter_block(old);
        let new = ir.detached_block();
        new.move_after(ir, old);
        let mut next = Some(self);
        while let Some(op) = next {
            next = op.next(ir);
            op.move_to(ir, InsertPoint::End(new));
        }
        old.redirect_outgoing(ir, new);
        new
    }
}

impl Block {
    /// Moves it to the end of `region`.
    #[track_caller]
    pub fn move_to_end(self, ir: &mut Ir, region: Region) {
        ir.block_data(self);
        ir.region_data(region);
        ir.place_block(self, region, NONE);
    }

    /// Moves it to just before `other`.
    ///
    /// # Panics
    /// If the other block is detached.
    #[track_caller]
    pub fn move_before(self, ir: &mut Ir, other: Block) {
        ir.block_data(self);
        let region = other.parent_region(ir).expect("nothing can be put beside a detached block");
        if self != other {
            ir.place_block(self, region, other.index);
        }
    }

    /// Moves it to just after `other`.
    ///
    /// # Panics
    /// If the other block is detached.
    #[track_caller]
    pub fn move_after(self, ir: &mut Ir, other: Block) {
        match other.next(ir) {
            Some(next) => self.move_before(ir, next),
            None => self.move_to_end(ir, other.parent_region(ir).expect("nothing can be put beside a detached block")),
        }
    }

    /// Moves all of its ops to `point`, in order.
    ///
    /// # Panics
    /// If `point` is in this block.
    #[track_caller]
    pub fn move_ops_to(self, ir: &mut Ir, point: InsertPoint) {
        assert!(point.block(ir) != Some(self), "a block's ops cannot be moved into that block");
        while let Some(op) = self.first_op(ir) {
            op.move_to(ir, point);
        }
    }
}
