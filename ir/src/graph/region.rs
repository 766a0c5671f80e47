use std::fmt;

use super::storage::{NONE, RegionData, next_index};
use super::{Block, Ir, Op};
use crate::Type;
use crate::definition::RegionKind;

/// A list of blocks inside an op.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region {
    pub(super) index: u32,
    pub(super) ir: u32,
}

impl Ir {
    /// An empty region of no op yet, to be filled and then given to [`OpParts`](crate::OpParts).
    pub fn detached_region(&mut self) -> Region {
        self.new_region(NONE, RegionKind::Unknown)
    }

    pub(super) fn new_region(&mut self, owner: u32, kind: RegionKind) -> Region {
        let index = next_index(&self.regions);
        self.regions.push(RegionData { owner, first_block: NONE, last_block: NONE, kind });
        Region { index, ir: self.id }
    }
}

impl Region {
    /// The op that it belongs to.
    #[inline]
    #[track_caller]
    pub fn parent(self, ir: &Ir) -> Option<Op> {
        ir.op(ir.region_data(self).owner)
    }

    /// The rules for what it holds.
    #[inline]
    #[track_caller]
    pub fn kind(self, ir: &Ir) -> RegionKind {
        ir.region_data(self).kind
    }

    /// Whether its blocks run in order and branch, so that a definition must dominate its uses.
    #[inline]
    #[track_caller]
    pub fn has_control_flow(self, ir: &Ir) -> bool {
        let data = ir.region_data(self);
        data.kind == RegionKind::ControlFlow || data.kind == RegionKind::Unknown && data.first_block != data.last_block
    }

    /// Its first block.
    #[inline]
    #[track_caller]
    pub fn entry(self, ir: &Ir) -> Option<Block> {
        ir.block(ir.region_data(self).first_block)
    }

    /// Its last block.
    #[track_caller]
    pub fn last_block(self, ir: &Ir) -> Option<Block> {
        ir.block(ir.region_data(self).last_block)
    }

    /// Its blocks, in order.
    #[inline]
    #[track_caller]
    pub fn blocks(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone + '_ {
        std::iter::successors(self.entry(ir), |block| block.next(ir))
    }

    /// The ops directly in it, block by block.
    #[inline]
    #[track_caller]
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone + '_ {
        self.blocks(ir).flat_map(|block| block.ops(ir))
    }

    /// Appends a block with arguments of these types.
    #[track_caller]
    pub fn add_block(self, ir: &mut Ir, arguments: &[Type]) -> Block {
        let block = ir.detached_block();
        block.move_to_end(ir, self);
        for &ty in arguments {
            block.add_argument(ir, ty);
        }
        block
    }
}

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Region({})", self.index)
    }
}
