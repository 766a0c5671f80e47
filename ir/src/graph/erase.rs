//! Erasing. All references go first, so nodes that only use each other can be erased together.

use super::storage::{ERASED_OP, ERASED_VALUE, NONE};
use super::uses::List;
use super::{Block, Edit, Ir, Op, Value};

impl Op {
    /// Erases it and all that it holds.
    ///
    /// # Panics
    /// If something else still uses one of its values.
    #[track_caller]
    pub fn erase(self, ir: &mut Ir) {
        ir.erase(&[self], &[]);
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
        let caller = std::panic::Location::caller();
        let known = self.erasers.iter().rposition(|&eraser| std::ptr::eq(eraser, caller));
        let eraser = known.unwrap_or_else(|| {
            self.erasers.push(caller);
            self.erasers.len() - 1
        }) as u32;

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
            self.note(Edit::Erased(op));
        }
        blocks.iter().for_each(|&block| self.unlink_block(block));
        inner_ops.iter().for_each(|&op| self.unindex_symbol(op));
        for &op in ops.iter().chain(&inner_ops) {
            let data = &mut self.ops[op.index as usize];
            (data.order, data.extra) = (ERASED_OP, eraser);
            self.values[data.results.range()].iter_mut().for_each(|result| result.first_use = ERASED_VALUE);
            if op.index == self.root {
                self.root = NONE;
            }
        }
        for block in all_blocks {
            let data = &mut self.blocks[block.index as usize];
            data.eraser = eraser;
            data.arguments.iter().for_each(|&argument| self.values[argument as usize].first_use = ERASED_VALUE);
        }
    }

    #[track_caller]
    fn drop_references(&mut self, op: Op) {
        for slot in self.op_data(op).operands.indices() {
            self.unlink(List::Operand, slot);
        }
        let list = op.block_list(self);
        for slot in op.block_run(self).indices() {
            self.unlink(list, slot);
        }
    }

    #[track_caller]
    fn check_unused(&self, values: impl Iterator<Item = Value>, owner: impl Fn() -> String) {
        if let Some(user) = values.flat_map(|value| value.users(self)).next() {
            panic!("{} is erased while `{}` still uses its value; replace the uses first", owner(), user.name(self));
        }
    }
}
