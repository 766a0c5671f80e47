//! Walks. They follow parent links, so they need neither a stack nor an allocation.

use super::pool::NONE;
use super::storage::ERASED_OP;
use super::{Block, Ir, Op};
use crate::core::OpSet;

/// A walk that does not borrow the IR, so ops can be edited and erased on the way.
///
/// It goes on from the op that it gave last, so it visits ops inserted after that one. If that op was
/// erased, it goes on from where the op stood. If you move ops, collect them first.
///
/// ```
/// # use irloom::{Context, Ir, Registry, builtin::Comment};
/// let mut ir = Ir::parse(&Context::new(Registry::new()), "comment \"a\"\ncomment \"b\"")?;
/// let mut cursor = ir.root().cursor();
/// while let Some(op) = cursor.next(&ir) {
///     if op.is::<Comment>(&ir) {
///         op.erase(&mut ir);
///     }
/// }
/// assert_eq!(ir.to_string(), "module {\n}\n");
/// # Ok::<(), irloom::Diagnostics>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cursor {
    ir: u32,
    /// The op to stay within; `NONE` for a walk along one block.
    root: u32,
    current: u32,
    state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Unvisited,
    Visited,
    SkipRegions,
}

impl Cursor {
    /// The next op, each before those that it holds.
    #[inline]
    #[track_caller]
    pub fn next(&mut self, ir: &Ir) -> Option<Op> {
        // Most often the op holds nothing, and the next one is in its block or the block after.
        if let Some(data) = ir.ops.near(self.current)
            && (self.ir, self.state) == (ir.id, State::Visited)
            && self.current != self.root
            && (data.extra == NONE || data.order != ERASED_OP && ir.extras[data.extra].rare.is_none())
        {
            let next = match data.next {
                NONE if self.root != NONE => {
                    ir.blocks.get(data.block).map_or(NONE, |block| first_op_from(ir, block.next))
                }
                next => next,
            };
            if ir.ops.near(next).is_some_and(|next| next.order != ERASED_OP) {
                self.current = next;
                return Some(Op { index: next, ir: self.ir });
            }
        }
        self.search(ir)
    }

    #[track_caller]
    fn search(&mut self, ir: &Ir) -> Option<Op> {
        ir.check_owner(self.ir, "a cursor");
        loop {
            let data = ir.ops.get(self.current)?;
            let is_live = data.order != ERASED_OP;
            if self.state == State::Unvisited && is_live {
                self.state = State::Visited;
                return ir.op(self.current);
            }
            let descends = self.state == State::Visited && is_live && self.root != NONE && data.extra != NONE;
            let inner = if descends { first_op_in(ir, ir.extras[data.extra].regions()) } else { NONE };
            self.current = if inner == NONE { self.after(ir, self.current) } else { inner };
            self.state = State::Unvisited;
        }
    }

    /// Passes over what the last op holds.
    pub fn skip_regions(&mut self) {
        if self.state == State::Visited {
            self.state = State::SkipRegions;
        }
    }

    /// The op that follows `op` and all that it holds.
    #[inline]
    fn after(&self, ir: &Ir, mut op: u32) -> u32 {
        while op != self.root {
            let data = &ir.ops[op];
            if data.next != NONE || self.root == NONE || data.block == NONE {
                return data.next;
            }
            let block = &ir.blocks[data.block];
            let mut next = first_op_from(ir, block.next);
            op = ir.regions.get(block.region).map_or(NONE, |region| region.owner);
            let Some(owner) = ir.ops.get(op) else { return next };
            if next == NONE && owner.order != ERASED_OP {
                let regions = ir.extras[owner.extra].regions();
                // An op's regions are made in order, unless detached ones were handed over shuffled.
                let position = regions
                    .binary_search(&block.region)
                    .ok()
                    .or_else(|| regions.iter().position(|&region| region == block.region));
                next = position.map_or(NONE, |position| first_op_in(ir, &regions[position + 1..]));
            }
            if next != NONE {
                return next;
            }
        }
        NONE
    }
}

#[inline]
fn first_op_from(ir: &Ir, mut block: u32) -> u32 {
    while let Some(data) = ir.blocks.get(block) {
        if data.first_op != NONE && data.eraser == NONE {
            return data.first_op;
        }
        block = data.next;
    }
    NONE
}

fn first_op_in(ir: &Ir, regions: &[u32]) -> u32 {
    regions
        .iter()
        .map(|&region| first_op_from(ir, ir.regions[region].first_block))
        .find(|&op| op != NONE)
        .unwrap_or(NONE)
}

impl Op {
    /// A walk over it and all that it holds, during which the IR may be edited.
    pub fn cursor(self) -> Cursor {
        Cursor { ir: self.ir, root: self.index, current: self.index, state: State::Unvisited }
    }

    /// It and all that it holds, each op before those in its regions.
    #[inline]
    #[track_caller]
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone + '_ {
        ir.op_data(self);
        let mut cursor = self.cursor();
        std::iter::from_fn(move || cursor.next(ir))
    }

    /// The ops of [`Op::walk`] that are a `T`: one op's struct, or an [`op_set!`](crate::op_set) to match on.
    #[track_caller]
    pub fn walk_as<T: OpSet>(self, ir: &Ir) -> impl Iterator<Item = T> + Clone + '_ {
        self.walk(ir).filter_map(|op| op.cast(ir))
    }
}

impl Block {
    /// A walk over the ops directly in it, during which the IR may be edited.
    #[track_caller]
    pub fn cursor(self, ir: &Ir) -> Cursor {
        Cursor { ir: self.ir, root: NONE, current: ir.block_data(self).first_op, state: State::Unvisited }
    }
}
