use super::pool::{NONE, Run};
use super::storage::{BlockData, ERASED_VALUE, OWNED_BY_BLOCK, ValueData};
use super::uses::List;
use super::value::legal_name;
use super::{Block, InsertPoint, Ir, Op, Region, Use, Value};
use crate::core::{Location, Name, Trait, Type};

impl Ir {
    /// A block in no region yet. Ops can branch to it before [`Block::move_to_end`] places it.
    pub fn detached_block(&mut self) -> Block {
        let index = self.blocks.push(
            self.current_body,
            BlockData {
                region: NONE,
                previous: NONE,
                next: NONE,
                first_op: NONE,
                last_op: NONE,
                first_branch: NONE,
                first_incoming: NONE,
                name: Name::EMPTY,
                eraser: NONE,
                arguments: Vec::new(),
            },
        );
        Block { index, ir: self.id }
    }
}

impl Block {
    /// The region that holds it.
    #[inline]
    #[track_caller]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        ir.region(ir.block_data(self).region)
    }

    /// The op whose region holds it.
    #[track_caller]
    pub fn parent(self, ir: &Ir) -> Option<Op> {
        self.parent_region(ir)?.parent(ir)
    }

    /// The block after it in its region.
    #[inline]
    #[track_caller]
    pub fn next(self, ir: &Ir) -> Option<Block> {
        ir.block(ir.block_data(self).next)
    }

    /// The block before it in its region.
    #[inline]
    #[track_caller]
    pub fn previous(self, ir: &Ir) -> Option<Block> {
        ir.block(ir.block_data(self).previous)
    }

    /// Whether it has been erased. This is the one question that an erased block answers.
    #[track_caller]
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.check_owner(self.ir, "a block");
        ir.blocks[self.index].eraser != NONE
    }

    /// The name that its author gave it.
    #[track_caller]
    pub fn name(self, ir: &Ir) -> Option<Name> {
        Some(ir.block_data(self).name).filter(|&name| name != Name::EMPTY)
    }

    /// Names it, as [`Value::set_name`] does.
    #[track_caller]
    pub fn set_name(self, ir: &mut Ir, name: impl AsRef<[u8]>) {
        ir.block_data(self);
        ir.blocks[self.index].name = legal_name(ir, name.as_ref());
    }

    /// Its arguments.
    #[inline]
    #[track_caller]
    pub fn arguments(self, ir: &Ir) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + '_ {
        ir.block_data(self).arguments.iter().map(|&(index, _)| ir.value(index))
    }

    /// The argument with this index.
    ///
    /// # Panics
    /// If there is no such argument.
    #[track_caller]
    pub fn argument(self, ir: &Ir, index: usize) -> Value {
        match ir.block_data(self).arguments.get(index) {
            Some(&(index, _)) => ir.value(index),
            None => panic!("this block has no argument {index}"),
        }
    }

    /// Appends an argument.
    #[track_caller]
    pub fn add_argument(self, ir: &mut Ir, ty: Type) -> Value {
        ir.block_data(self);
        let index = ir.values.push(ir.blocks.body_of(self.index), ValueData::new(ty, OWNED_BY_BLOCK | self.index));
        ir.blocks[self.index].arguments.push((index, Location::UNKNOWN));
        ir.revision += 1;
        ir.value(index)
    }

    /// Removes an argument that has no uses. Branches to the block are the caller's to update.
    ///
    /// # Panics
    /// If it is still used.
    #[track_caller]
    pub fn erase_argument(self, ir: &mut Ir, index: usize) {
        let argument = self.argument(ir, index);
        assert!(!argument.is_used(ir), "a block argument is erased while it is still used");
        ir.blocks[self.index].arguments.remove(index);
        ir.values[argument.index].first_use = ERASED_VALUE;
        ir.revision += 1;
    }

    /// Its first op.
    #[inline]
    #[track_caller]
    pub fn first_op(self, ir: &Ir) -> Option<Op> {
        ir.op(ir.block_data(self).first_op)
    }

    /// Its last op.
    #[inline]
    #[track_caller]
    pub fn last_op(self, ir: &Ir) -> Option<Op> {
        ir.op(ir.block_data(self).last_op)
    }

    /// Its ops, in order. To edit on the way, use [`Block::cursor`].
    #[inline]
    #[track_caller]
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone + '_ {
        std::iter::successors(self.first_op(ir), |op| ir.op(ir.ops[op.index].next))
    }

    /// Its ops, from the last to the first.
    #[inline]
    #[track_caller]
    pub fn ops_reversed(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone + '_ {
        std::iter::successors(self.last_op(ir), |op| ir.op(ir.ops[op.index].previous))
    }

    /// The phis at its start.
    #[inline]
    #[track_caller]
    pub fn phis(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone + '_ {
        self.ops(ir).filter(|op| !op.has(ir, Trait::Metadata)).take_while(|op| op.is_phi(ir))
    }

    /// The place after its phis.
    #[track_caller]
    pub fn after_phis(self, ir: &Ir) -> InsertPoint {
        self.phis(ir).last().map_or_else(|| InsertPoint::start_of(ir, self), |phi| InsertPoint::after(ir, phi))
    }

    /// Its last op other than metadata, if that is a terminator or may be one.
    #[inline]
    #[track_caller]
    pub fn terminator(self, ir: &Ir) -> Option<Op> {
        let mut index = ir.block_data(self).last_op;
        loop {
            let data = ir.ops.get(index)?;
            if !data.definition.has(Trait::Metadata) {
                let ends_it = data.definition.has(Trait::Terminator) || data.definition.is_opaque();
                return ends_it.then_some(Op { index, ir: self.ir });
            }
            index = data.previous;
        }
    }

    /// The blocks that it may branch to. One block may come several times.
    #[inline]
    #[track_caller]
    pub fn successors(self, ir: &Ir) -> impl DoubleEndedIterator<Item = Block> + Clone + '_ {
        ir.blocks_in(self.terminator(ir).map_or(Run::default(), |terminator| terminator.successor_run(ir)))
    }

    /// The successor fields that name it.
    #[inline]
    #[track_caller]
    pub fn branches(self, ir: &Ir) -> impl Iterator<Item = Use> + Clone + '_ {
        ir.uses_from(List::Branch, ir.block_data(self).first_branch)
    }

    /// The block of each branch to it, in no fixed order. One block may come several times.
    #[inline]
    #[track_caller]
    pub fn predecessors(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone + '_ {
        self.branches(ir).filter_map(|branch| branch.op.block(ir))
    }

    /// The incoming pairs that name it as their predecessor: what the phis of its successors take from it.
    #[inline]
    #[track_caller]
    pub fn outgoing(self, ir: &Ir) -> impl Iterator<Item = Use> + Clone + '_ {
        ir.uses_from(List::Incoming, ir.block_data(self).first_incoming)
    }

    /// Makes every branch to it a branch to `other`.
    #[track_caller]
    pub fn redirect_branches(self, ir: &mut Ir, other: Block) {
        ir.block_data(other);
        ir.relink_all(List::Branch, ir.block_data(self).first_branch, other.index);
    }

    /// Makes every phi that names it as a predecessor name `other`.
    #[track_caller]
    pub fn redirect_outgoing(self, ir: &mut Ir, other: Block) {
        ir.block_data(other);
        ir.relink_all(List::Incoming, ir.block_data(self).first_incoming, other.index);
    }
}
