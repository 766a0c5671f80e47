//! Erasing. All references go first, so nodes that only use each other can be erased together.

use super::pool::NONE;
use super::storage::{ERASED_OP, ERASED_VALUE, OpData};
use super::uses::List;
use super::{Block, Ir, Op, Value};

impl Op {
    /// Erases it and all that it holds.
    ///
    /// # Panics
    /// If something else still uses one of its values.
    #[track_caller]
    pub fn erase(self, ir: &mut Ir) {
        let OpData { extra, results, .. } = *ir.op_data(self);
        if ir.extras.get(extra).is_some_and(|extra| !extra.regions().is_empty()) {
            return ir.erase(&[self], &[]);
        }
        let eraser = ir.eraser();
        ir.drop_references(self);
        if results.ids().any(|result| ir.values[result].first_use != NONE) {
            ir.check_unused(self.results(ir), || format!("`{}`", self.name(ir)));
        }
        ir.unlink_op(self);
        ir.mark_erased(self, eraser);
    }
}

impl Block {
    /// Erases it and all that it holds. Phis that name it lose those pairs.
    ///
    /// # Panics
    /// If something else still uses one of its values, or branches to it.
    #[track_caller]
    pub fn erase(self, ir: &mut Ir) {
        ir.erase(&[], &[self]);
    }
}

impl Ir {
    /// Erases ops and blocks that may use each other, none of which holds another.
    ///
    /// # Panics
    /// If something that stays still uses one of their values, or branches to one of the blocks.
    #[track_caller]
    pub fn erase(&mut self, ops: &[Op], blocks: &[Block]) {
        if ops.is_empty() && blocks.is_empty() {
            return;
        }
        let eraser = self.eraser();
        let (mut inner_ops, mut all_blocks) = (Vec::new(), blocks.to_vec());
        all_blocks.extend(ops.iter().flat_map(|op| op.regions(self)).flat_map(|region| region.blocks(self)));
        let mut visited = 0;
        while let Some(&block) = all_blocks.get(visited) {
            visited += 1;
            for op in block.ops(self) {
                inner_ops.push(op);
                all_blocks.extend(op.regions(self).flat_map(|region| region.blocks(self)));
            }
        }

        for &op in ops.iter().chain(&inner_ops) {
            self.drop_references(op);
        }
        for &block in &all_blocks {
            while let Some(pair) = { block.outgoing(self).next() } {
                pair.op.remove_incoming(self, pair.index);
            }
            self.check_unused(block.arguments(self), || "a block".into());
            if let Some(branch) = block.branches(self).next() {
                panic!("a block is erased while `{}` still branches to it", branch.op.name(self));
            }
        }
        for &op in ops.iter().chain(&inner_ops) {
            self.check_unused(op.results(self), || format!("`{}`", op.name(self)));
        }

        for &op in ops {
            self.unlink_op(op);
        }
        blocks.iter().for_each(|&block| self.unlink_block(block));
        for &op in ops.iter().chain(&inner_ops) {
            self.mark_erased(op, eraser);
        }
        for block in all_blocks {
            let data = &mut self.blocks[block.index];
            data.eraser = eraser;
            for &(argument, _) in &data.arguments {
                self.values[argument].first_use = ERASED_VALUE;
            }
        }
    }

    /// The context's number for the calling code.
    #[inline]
    #[track_caller]
    fn eraser(&mut self) -> u32 {
        let caller = std::panic::Location::caller();
        if let Some(&(_, number)) = self.erasers.iter().rfind(|&&(known, _)| std::ptr::eq(known, caller)) {
            return number;
        }
        let number = self.number_call_site(caller);
        self.erasers.push((caller, number));
        number
    }

    #[inline]
    #[track_caller]
    fn drop_references(&mut self, op: Op) {
        let OpData { operands, extra, .. } = *self.op_data(op);
        for slot in operands.ids() {
            self.unlink(List::Operand, slot);
        }
        for slot in self.extras.get(extra).map_or(0..0, |extra| extra.blocks.ids()) {
            self.unlink(op.block_list(self), slot);
        }
    }

    #[inline]
    fn mark_erased(&mut self, op: Op, eraser: u32) {
        let data = &mut self.ops[op.index];
        for &region in self.extras.get(data.extra).map_or(&[][..], |extra| extra.regions()) {
            self.regions[region].is_erased = true;
            self.regions[region].symbols = None;
        }
        data.order = ERASED_OP;
        data.extra = eraser;
        for result in data.results.ids() {
            self.values[result].first_use = ERASED_VALUE;
        }
        self.op_count -= 1;
        self.revision += 1;
        if op.index == self.root {
            self.root = NONE;
        }
    }

    #[track_caller]
    fn check_unused(&self, values: impl Iterator<Item = Value>, owner: impl Fn() -> String) {
        if let Some(user) = values.flat_map(|value| value.users(self)).next() {
            panic!("{} is erased while `{}` still uses its value; replace the uses first", owner(), user.name(self));
        }
    }
}
