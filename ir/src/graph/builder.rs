use std::ops::{Deref, DerefMut};

use super::{Block, Ir, Op, OpState};
use crate::definition::OpDef;
use crate::{Diagnostic, Location, Operation};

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
    #[track_caller]
    pub fn before(ir: &'a mut Ir, op: Op) -> Self {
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
    #[track_caller]
    pub fn insert(&mut self, op: Op) -> Op {
        op.move_to(self.ir, self.point);
        op
    }

    #[doc(hidden)]
    #[inline]
    pub fn __begin(&mut self, definition: &'static OpDef) -> Box<OpState> {
        let mut state = self.ir.spare_state.take().unwrap_or_else(|| Box::new(OpState::new(definition)));
        state.reset(definition);
        state
    }

    #[doc(hidden)]
    #[inline]
    #[track_caller]
    pub fn __finish(&mut self, mut state: Box<OpState>) -> Op {
        let op = match self.ir.create_registered(&mut state, self.location) {
            Ok(op) => self.insert(op),
            Err(fault) => panic!("cannot build `{}`: {fault}", state.definition().name()),
        };
        self.ir.spare_state = Some(state);
        op
    }

    /// Builds an op with `build` and checks it against its definition at once. A faulty op is erased.
    ///
    /// What depends on other ops, such as dominance or a phi's predecessors, is left to [`Ir::verify`].
    #[track_caller]
    pub fn checked<T: Operation>(&mut self, build: impl FnOnce(&mut Self) -> T) -> Result<T, Diagnostic> {
        let op = build(self);
        let Some(fault) = crate::verify::first_own_fault(self, *op, T::definition()) else { return Ok(op) };
        op.erase(self);
        Err(fault)
    }

    /// Makes and inserts a registered op, inferring the types that `state` leaves open.
    #[track_caller]
    pub(crate) fn try_create(&mut self, mut state: OpState) -> Result<Op, Diagnostic> {
        let op = self.ir.create_registered(&mut state, self.location)?;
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
