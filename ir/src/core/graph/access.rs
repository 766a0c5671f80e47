//! From handles to records, with the checks that a handle is still good.

use super::pool::NONE;
use super::storage::{BlockData, ERASED_OP, ERASED_VALUE, Extra, OWNED_BY_BLOCK, OpData, RegionData, ValueData};
use super::{Block, Ir, Op, Region, Value};

impl Ir {
    /// Every op that is not erased, also those that the root does not hold.
    pub(crate) fn all_ops(&self) -> impl Iterator<Item = Op> + '_ {
        self.ops.ids().filter_map(|index| self.op(index)).filter(|op| !op.is_erased(self))
    }

    #[inline]
    pub(super) fn op(&self, index: u32) -> Option<Op> {
        (index != NONE).then_some(Op { index, ir: self.id })
    }

    #[inline]
    pub(super) fn block(&self, index: u32) -> Option<Block> {
        (index != NONE).then_some(Block { index, ir: self.id })
    }

    #[inline]
    pub(super) fn region(&self, index: u32) -> Option<Region> {
        (index != NONE).then_some(Region { index, ir: self.id })
    }

    #[inline]
    pub(super) fn value(&self, index: u32) -> Value {
        Value { index, ir: self.id }
    }

    #[inline]
    #[track_caller]
    pub(super) fn check_owner(&self, ir: u32, what: &'static str) {
        if ir != self.id {
            foreign(what);
        }
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn op_data(&self, op: Op) -> &OpData {
        match self.ops.near(op.index) {
            Some(data) if op.ir == self.id && data.order != ERASED_OP => data,
            _ => self.far_op_data(op),
        }
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn far_op_data(&self, op: Op) -> &OpData {
        self.check_owner(op.ir, "an op");
        let data = &self.ops[op.index];
        if data.order == ERASED_OP {
            self.erased_op("the op", op.index);
        }
        data
    }

    #[inline]
    #[track_caller]
    pub(super) fn extra(&self, op: Op) -> Option<&Extra> {
        self.extras.get(self.op_data(op).extra)
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn block_data(&self, block: Block) -> &BlockData {
        match self.blocks.near(block.index) {
            Some(data) if block.ir == self.id && data.eraser == NONE => data,
            _ => self.far_block_data(block),
        }
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn far_block_data(&self, block: Block) -> &BlockData {
        self.check_owner(block.ir, "a block");
        let data = &self.blocks[block.index];
        if data.eraser != NONE {
            self.erased_block("a block", data);
        }
        data
    }

    #[inline]
    #[track_caller]
    pub(super) fn region_data(&self, region: Region) -> &RegionData {
        self.check_owner(region.ir, "a region");
        let data = &self.regions[region.index];
        if data.is_erased {
            self.erased_op("a region of", data.owner);
        }
        data
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn value_data(&self, value: Value) -> &ValueData {
        match self.values.near(value.index) {
            Some(data) if value.ir == self.id && data.first_use != ERASED_VALUE => data,
            _ => self.far_value_data(value),
        }
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn far_value_data(&self, value: Value) -> &ValueData {
        self.check_owner(value.ir, "a value");
        let data = &self.values[value.index];
        if data.first_use == ERASED_VALUE {
            self.erased_value(data);
        }
        data
    }

    #[cold]
    #[track_caller]
    fn erased_op(&self, what: &str, index: u32) -> ! {
        let data = &self.ops[index];
        panic!("{what} `{}` is used after it was erased at {}", self.op_name(data), self.call_site(data.extra));
    }

    #[cold]
    #[track_caller]
    fn erased_block(&self, what: &str, data: &BlockData) -> ! {
        match data.eraser {
            NONE => panic!("{what} is used after it was erased"),
            eraser => panic!("{what} is used after it was erased at {}", self.call_site(eraser)),
        }
    }

    #[cold]
    #[track_caller]
    fn erased_value(&self, data: &ValueData) -> ! {
        match data.owner {
            owner if owner & OWNED_BY_BLOCK == 0 => self.erased_op("a result of", owner),
            owner => self.erased_block("a block argument", &self.blocks[owner & !OWNED_BY_BLOCK]),
        }
    }
}

#[cold]
#[track_caller]
fn foreign(what: &str) -> ! {
    panic!("{what} of another `Ir` is used with this one; `Ir::import` copies ops between them");
}
