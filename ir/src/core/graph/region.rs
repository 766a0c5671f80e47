use super::pool::NONE;
use super::storage::RegionData;
use super::{Block, Ir, Op, Region};
use crate::core::Type;
use crate::core::definition::RegionKind;

impl Ir {
    /// An empty region of no op yet, to be filled and then given to [`OpParts`](crate::OpParts).
    pub fn detached_region(&mut self) -> Region {
        self.new_region(NONE, RegionKind::Unknown)
    }

    /// Keeps the nodes that are made next with those of `region`.
    #[track_caller]
    pub(crate) fn enter_region(&mut self, region: Region) {
        let body = self.region_data(region).body;
        // A borrower has only one body to keep anything in.
        if !self.regions.is_view() {
            self.current_body = body;
        }
    }

    pub(super) fn new_region(&mut self, owner: u32, kind: RegionKind) -> Region {
        let body = self.current_body;
        let data =
            RegionData { owner, first_block: NONE, last_block: NONE, kind, is_erased: false, body, symbols: None };
        let index = self.regions.push(body, data);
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
        let (mut block, mut next) = (ir.region_data(self).first_block, NONE);
        std::iter::from_fn(move || {
            while next == NONE {
                let data = ir.blocks.get(block)?;
                (block, next) = (data.next, data.first_op);
            }
            let op = Op { index: next, ir: self.ir };
            next = ir.ops[next].next;
            Some(op)
        })
    }

    /// Appends a block with arguments of these types.
    #[track_caller]
    pub fn add_block(self, ir: &mut Ir, arguments: &[Type]) -> Block {
        ir.enter_region(self);
        let block = ir.detached_block();
        block.move_to_end(ir, self);
        for &ty in arguments {
            block.add_argument(ir, ty);
        }
        block
    }
}

impl Op {
    /// Every region that it holds, at any depth, outer ones first.
    #[track_caller]
    pub(crate) fn nested_regions(self, ir: &Ir) -> Vec<Region> {
        let mut regions: Vec<Region> = self.regions(ir).collect();
        // In a local pass the function's own region is usually the only one, and then no op need be visited.
        let borrowed = ir.regions.borrowed().filter(|_| self.index == ir.root);
        let most =
            borrowed.map_or(usize::MAX, |all| all.filter(|region| region.owner != NONE && !region.is_erased).count());
        let mut visited = 0;
        while visited < regions.len() && regions.len() < most {
            for op in regions[visited].ops(ir) {
                regions.extend(op.regions(ir));
            }
            visited += 1;
        }
        regions
    }
}
