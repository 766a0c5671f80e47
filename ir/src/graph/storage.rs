//! The records behind the handles, and the checks that a handle is still good.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Block, Ir, Op, Region, Value};
use crate::definition::{OpDef, RegionKind};
use crate::{Attribute, Location, Name, Type};

/// The index of nothing.
pub(super) const NONE: u32 = u32::MAX;
/// In `OpData::order`: the op was erased, and `extra` indexes `Ir::erasers`.
pub(super) const ERASED_OP: u64 = u64::MAX;
/// In `ValueData::first_use`: the value was erased.
pub(super) const ERASED_VALUE: u32 = NONE - 1;
/// In `ValueData::owner`: the rest is a block's index, not an op's.
pub(super) const OWNED_BY_BLOCK: u32 = 1 << 31;

/// A stretch of one of the pools.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub(super) start: u32,
    pub(super) len: u32,
}

impl Run {
    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    #[inline]
    pub(super) fn indices(self) -> Range<u32> {
        self.start..self.start + self.len
    }
}

/// One cache line. An erased op keeps its links, so that a walk can step over it.
#[derive(Clone, Copy)]
pub(super) struct OpData {
    pub(super) definition: &'static OpDef,
    /// Grows along the block.
    pub(super) order: u64,
    pub(super) location: Location,
    pub(super) block: u32,
    pub(super) previous: u32,
    pub(super) next: u32,
    pub(super) extra: u32,
    pub(super) operands: Run,
    pub(super) results: Run,
    pub(super) attributes: Run,
}

impl OpData {
    /// An op in no block, that refers to nothing yet.
    #[inline]
    pub(super) fn detached(definition: &'static OpDef, location: Location, results: Run, attributes: Run) -> Self {
        let (block, previous, next, extra, operands) = (NONE, NONE, NONE, NONE, Run::default());
        Self { definition, order: 0, location, block, previous, next, extra, operands, results, attributes }
    }
}

/// What most ops lack.
#[derive(Default)]
pub(super) struct Extra {
    /// Slots that name blocks: successors, or a phi's predecessors.
    pub(super) blocks: Run,
    /// Boxed, since most ops that have an `Extra` are branches and phis.
    pub(super) rare: Option<Box<Rare>>,
}

#[derive(Default)]
pub(super) struct Rare {
    pub(super) regions: SmallVec<[u32; 2]>,
    /// Where each operand group ends, if several vary in size.
    pub(super) ends: SmallVec<[u32; 4]>,
}

impl Extra {
    #[inline]
    pub(super) fn regions(&self) -> &[u32] {
        self.rare.as_ref().map_or(&[], |rare| &rare.regions)
    }

    #[inline]
    pub(super) fn ends(&self) -> &[u32] {
        self.rare.as_ref().map_or(&[], |rare| &rare.ends)
    }
}

/// One operand or block reference, and its links in the list of its target's uses.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) target: u32,
    pub(super) owner: u32,
    pub(super) previous: u32,
    pub(super) next: u32,
}

#[derive(Clone, Copy)]
pub(super) struct AttributeEntry {
    pub(super) key: u32,
    pub(super) value: Attribute,
}

#[derive(Clone, Copy)]
pub(super) struct ValueData {
    pub(super) ty: Type,
    pub(super) owner: u32,
    pub(super) first_use: u32,
    pub(super) name: Name,
}

pub(super) struct BlockData {
    pub(super) region: u32,
    pub(super) previous: u32,
    pub(super) next: u32,
    pub(super) first_op: u32,
    pub(super) last_op: u32,
    pub(super) first_branch: u32,
    pub(super) first_incoming: u32,
    pub(super) name: Name,
    pub(super) eraser: u32,
    pub(super) arguments: SmallVec<[u32; 2]>,
}

pub(super) struct RegionData {
    pub(super) owner: u32,
    pub(super) first_block: u32,
    pub(super) last_block: u32,
    pub(super) kind: RegionKind,
}

/// The index that the next item of `pool` gets.
#[inline]
pub(super) fn next_index<T>(pool: &[T]) -> u32 {
    assert!(pool.len() < OWNED_BY_BLOCK as usize - 1, "an `Ir` holds at most 2^31 nodes of one kind");
    pool.len() as u32
}

impl Ir {
    /// Every op that is not erased, also those that the root does not hold.
    pub(crate) fn all_ops(&self) -> impl Iterator<Item = Op> + '_ {
        (0..self.ops.len() as u32).filter_map(|index| self.op(index)).filter(|op| !op.is_erased(self))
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

    #[inline]
    #[track_caller]
    pub(super) fn op_data(&self, op: Op) -> &OpData {
        self.check_owner(op.ir, "an op");
        let data = &self.ops[op.index as usize];
        if data.order == ERASED_OP {
            self.erased_op("the op", op.index);
        }
        data
    }

    #[inline]
    #[track_caller]
    pub(super) fn extra(&self, op: Op) -> Option<&Extra> {
        self.extras.get(self.op_data(op).extra as usize)
    }

    #[inline]
    #[track_caller]
    pub(super) fn block_data(&self, block: Block) -> &BlockData {
        self.check_owner(block.ir, "a block");
        let data = &self.blocks[block.index as usize];
        if data.eraser != NONE {
            self.erased_block("a block", data);
        }
        data
    }

    #[inline]
    #[track_caller]
    pub(super) fn region_data(&self, region: Region) -> &RegionData {
        self.check_owner(region.ir, "a region");
        let data = &self.regions[region.index as usize];
        if self.ops.get(data.owner as usize).is_some_and(|owner| owner.order == ERASED_OP) {
            self.erased_op("a region of", data.owner);
        }
        data
    }

    #[inline]
    #[track_caller]
    pub(super) fn value_data(&self, value: Value) -> &ValueData {
        self.check_owner(value.ir, "a value");
        let data = &self.values[value.index as usize];
        if data.first_use == ERASED_VALUE {
            self.erased_value(data);
        }
        data
    }

    #[cold]
    #[track_caller]
    fn erased_op(&self, what: &str, index: u32) -> ! {
        let data = &self.ops[index as usize];
        panic!("{what} `{}` is used after it was erased at {}", self.op_name(data), self.erasers[data.extra as usize]);
    }

    #[cold]
    #[track_caller]
    fn erased_block(&self, what: &str, data: &BlockData) -> ! {
        match self.erasers.get(data.eraser as usize) {
            Some(eraser) => panic!("{what} is used after it was erased at {eraser}"),
            None => panic!("{what} is used after it was erased"),
        }
    }

    #[cold]
    #[track_caller]
    fn erased_value(&self, data: &ValueData) -> ! {
        match data.owner {
            owner if owner & OWNED_BY_BLOCK == 0 => self.erased_op("a result of", owner),
            owner => self.erased_block("a block argument", &self.blocks[(owner & !OWNED_BY_BLOCK) as usize]),
        }
    }
}

#[cold]
#[track_caller]
fn foreign(what: &str) -> ! {
    panic!("{what} of another `Ir` is used with this one; `Ir::import` copies ops between them");
}
