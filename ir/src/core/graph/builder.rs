use std::ops::{Deref, DerefMut};

use super::pool::NONE;
use super::{Block, Ir, Op, OpState};
use crate::core::Location;
use crate::core::definition::OpDef;

/// A place for an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InsertPoint {
    /// Just before this op.
    Before(Op),
    /// At the end of this block.
    End(Block),
    /// In no block.
    Detached,
}

impl InsertPoint {
    /// Just after `op`. Ops inserted here one by one keep their order.
    ///
    /// # Panics
    /// If `op` is detached.
    #[inline]
    #[track_caller]
    pub fn after(ir: &Ir, op: Op) -> Self {
        match op.next(ir) {
            Some(next) => Self::Before(next),
            None => Self::End(op.block(ir).expect("nothing can be put after a detached op")),
        }
    }

    /// At the start of `block`.
    #[track_caller]
    pub fn start_of(ir: &Ir, block: Block) -> Self {
        block.first_op(ir).map_or(Self::End(block), Self::Before)
    }

    /// The block that it lies in.
    #[inline]
    #[track_caller]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        match self {
            Self::Before(op) => op.block(ir),
            Self::End(block) => Some(block),
            Self::Detached => None,
        }
    }
}

/// An [`Ir`] with a place and a location for new ops. Each op's `build` function takes one.
///
/// It dereferences to the `Ir`, so it serves wherever that is wanted.
///
/// ```
/// # use irloom::prelude::*;
/// use irloom::builtin::Comment;
///
/// let context = Context::new(Registry::new());
/// let mut ir = Ir::parse(&context, "comment \"last\"")?;
/// let last: Comment = ir.root().walk_as(&ir).next().unwrap();
/// let first = Comment::build(&mut Builder::before(&mut ir, *last), "first");
/// assert_eq!(first.next(&ir), Some(*last));
/// # Ok::<(), Diagnostics>(())
/// ```
#[derive(Debug)]
pub struct Builder<'a> {
    ir: &'a mut Ir,
    point: InsertPoint,
    location: Location,
}

impl<'a> Builder<'a> {
    /// A builder that inserts at `point`.
    pub fn new(ir: &'a mut Ir, point: InsertPoint) -> Self {
        Self { ir, point, location: Location::UNKNOWN }
    }

    /// A builder whose ops are in no block.
    pub fn detached(ir: &'a mut Ir) -> Self {
        Self::new(ir, InsertPoint::Detached)
    }

    /// A builder that appends to `block`.
    pub fn at_end(ir: &'a mut Ir, block: Block) -> Self {
        Self::new(ir, InsertPoint::End(block))
    }

    /// A builder that inserts before `op`, with that op's location.
    #[inline]
    #[track_caller]
    pub fn before(ir: &'a mut Ir, op: Op) -> Self {
        if let Some(block) = op.block(ir) {
            ir.enter_block(block);
        }
        Self { location: op.location(ir), ir, point: InsertPoint::Before(op) }
    }

    /// Where the next op goes.
    pub fn point(&self) -> InsertPoint {
        self.point
    }

    /// Sends the next ops elsewhere.
    pub fn set_point(&mut self, point: InsertPoint) -> &mut Self {
        self.point = point;
        self
    }

    /// The location that new ops get.
    pub fn location(&self) -> Location {
        self.location
    }

    /// Sets the location that new ops get.
    pub fn set_location(&mut self, location: Location) -> &mut Self {
        self.location = location;
        self
    }

    /// A builder that appends to `block` with this one's location. This one keeps its place.
    pub fn inside(&mut self, block: Block) -> Builder<'_> {
        Builder { ir: self.ir, point: InsertPoint::End(block), location: self.location }
    }

    /// Moves `op` to the insertion point.
    #[inline]
    #[track_caller]
    pub fn insert(&mut self, op: Op) -> Op {
        op.move_to(self.ir, self.point);
        op
    }

    /// The empty parts of an op, to be filled and given to [`Builder::finish`]. Each op's `build` begins so.
    #[inline]
    pub fn begin(&mut self, definition: &'static OpDef) -> Box<OpState> {
        self.ir.take_state(definition)
    }

    /// Makes and inserts the op.
    ///
    /// # Panics
    /// If the parts do not have the shape that its definition states.
    #[track_caller]
    pub fn finish(&mut self, state: Box<OpState>) -> Op {
        let name = state.definition().name();
        match self.try_finish(state) {
            Ok(op) => op,
            Err(fault) => panic!("cannot build `{name}`: {fault}"),
        }
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn try_finish(&mut self, mut state: Box<OpState>) -> Result<Op, String> {
        let made = self.try_create(&mut state);
        self.ir.keep_state(state);
        made
    }

    /// Makes and inserts a registered op, inferring the types that `state` leaves open.
    #[track_caller]
    #[inline(always)]
    pub(crate) fn try_create(&mut self, state: &mut OpState) -> Result<Op, String> {
        if let Some(block) = self.point.block(self.ir) {
            let next = if let InsertPoint::Before(next) = self.point { next.index } else { NONE };
            if let Some(op) = self.ir.insert_plain(state, self.location, block, next) {
                return Ok(op);
            }
            self.ir.enter_block(block);
        }
        self.create_in_full(state)
    }

    #[inline(never)]
    #[track_caller]
    fn create_in_full(&mut self, state: &mut OpState) -> Result<Op, String> {
        let op = self.ir.create_registered(state, self.location)?;
        Ok(self.insert(op))
    }
}

impl Deref for Builder<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Ir {
        self.ir
    }
}
