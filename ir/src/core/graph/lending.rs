//! Lending the bodies of functions to threads, which edit them in place.
//!
//! A borrower gets an `Ir` with the same handles as the whole one. It may edit its function and all that this holds. Of
//! the other ops in the root it can read the *declarations*, as they were before: their attributes, and the arguments
//! of their entry blocks. Reading further into another function unwinds with [`BodyIsLent`].

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

pub(crate) use super::pool::BodyIsLent;
use super::pool::{BodyId, Lend, NONE, Run};
use super::{InsertPoint, Ir, Op, Region};
use crate::core::limits::with_stack;
use crate::core::parallel::map_pieces;

/// For each pool, in the order of [`Ir::pools`], the runs that make up declarations, each with the body it goes with.
type Declarations = [Vec<(BodyId, Run)>; 7];

impl Ir {
    fn pools(&mut self) -> [&mut dyn Lend; 7] {
        let Self { ops, extras, slots, attributes, values, blocks, regions, .. } = self;
        [ops, extras, slots, attributes, values, blocks, regions]
    }

    /// The ops directly in the root that hold blocks.
    pub(crate) fn functions(&self) -> impl Iterator<Item = Op> + '_ {
        let children = self.root().regions(self).flat_map(|region| region.ops(self));
        children.filter(|op| op.regions(self).any(|region| region.entry(self).is_some()))
    }

    /// Gives each function a body to itself, in which all that it holds is kept. Returns false if there are too many for that.
    ///
    /// Builders, readers and copies mostly see to it, and moving ops between functions undoes it. It is restored by copying,
    /// which may outdate any handle.
    pub(crate) fn separate_bodies(&mut self) -> bool {
        let Some(mixed) = self.mixed_functions() else {
            *self = self.compact();
            return self.mixed_functions().is_some_and(|mixed| mixed.is_empty());
        };
        mixed.into_iter().all(|function| {
            let copy = self.clone_to_new_body(function);
            copy.move_to(self, InsertPoint::Before(function));
            function.erase(self);
            self.body_inside(copy) != BodyId::MAIN
        })
    }

    /// The functions that lack a body to themselves. `None` if copying the whole IR is better than copying those.
    fn mixed_functions(&self) -> Option<Vec<Op>> {
        let functions: Vec<Op> = self.functions().collect();
        let surveys = map_pieces(&functions, |piece| Vec::from_iter(piece.iter().map(|&op| self.survey(op))));
        let mut is_taken = vec![false; self.body_count as usize];
        is_taken[BodyId::MAIN.0 as usize] = true;
        let mut reached = 1 + self.root().regions(self).flat_map(|region| region.ops(self)).count();
        let (mut mixed, mut mixed_size) = (Vec::new(), 0);
        for (function, (size, is_together)) in functions.into_iter().zip(surveys.into_iter().flatten()) {
            reached += size;
            if !is_together || std::mem::replace(&mut is_taken[self.body_inside(function).0 as usize], true) {
                mixed.push(function);
                mixed_size += size;
            }
        }
        // A detached op may use the values of any function.
        (reached as isize == self.op_count && mixed_size <= reached / 2).then_some(mixed)
    }

    /// How many ops a function holds, and whether all that it holds is kept in one body.
    fn survey(&self, function: Op) -> (usize, bool) {
        let (body, mut size, mut is_together) = (self.body_inside(function), 0, true);
        let mut pending: SmallVec<[Region; 8]> = function.regions(self).collect();
        while let Some(region) = pending.pop() {
            is_together &= self.regions[region.index].body == body;
            for block in region.blocks(self) {
                is_together &= self.blocks.body_of(block.index) == body;
                for op in block.ops(self) {
                    size += 1;
                    is_together &= self.ops.body_of(op.index) == body;
                    for inner in op.regions(self) {
                        is_together &= self.regions.body_of(inner.index) == body;
                        pending.push(inner);
                    }
                }
            }
        }
        (size, is_together)
    }

    fn body_inside(&self, function: Op) -> BodyId {
        self.regions[function.region(self, 0).index].body
    }

    fn add_declaration(&self, op: Op, body: BodyId, declarations: &mut Declarations) {
        let [ops, extras, slots, attributes, values, blocks, regions] = declarations;
        let data = self.op_data(op);
        ops.push((body, Run::one(op.index)));
        slots.push((body, data.operands));
        attributes.push((body, data.attributes));
        values.push((body, data.results));
        if data.extra != NONE {
            extras.push((body, Run::one(data.extra)));
        }
        for region in op.regions(self) {
            regions.push((body, Run::one(region.index)));
            if let Some(entry) = region.entry(self) {
                blocks.push((body, Run::one(entry.index)));
                values.extend(entry.arguments(self).map(|argument| (body, Run::one(argument.index))));
            }
        }
    }

    /// Calls `work` on each of [`Ir::functions`], on all threads, and returns the results in their order.
    ///
    /// The IR must [have separate bodies](Ir::separate_bodies). `work` gets an `Ir` whose root is its function. It
    /// must not unwind, and if it replaces that `Ir` this one is of no more use.
    pub(crate) fn lend_functions<R: Send>(&mut self, work: &(dyn Fn(&mut Ir, Op) -> R + Sync)) -> Vec<R> {
        let functions: Vec<(Op, BodyId)> = self.functions().map(|op| (op, self.body_inside(op))).collect();
        let (mut declarations, mut lent) = (Declarations::default(), functions.iter().peekable());
        self.add_declaration(self.root(), BodyId::MAIN, &mut declarations);
        for op in self.root().regions(self).flat_map(|region| region.ops(self)) {
            let body = lent.next_if(|&&(function, _)| function == op).map_or(BodyId::MAIN, |&(_, body)| body);
            self.add_declaration(op, body, &mut declarations);
        }
        let body_count = self.body_count as usize;
        for (pool, declarations) in self.pools().into_iter().zip(declarations) {
            pool.share(body_count, &declarations);
        }

        let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(functions.len())));
        let worker = || {
            let mut view = self.view();
            while let position = next.fetch_add(1, Ordering::Relaxed)
                && let Some(&(function, body)) = functions.get(position)
            {
                view.borrow(function, body);
                let result = work(&mut view, function);
                view.pools().into_iter().for_each(Lend::give_back);
                done.lock().unwrap_or_else(PoisonError::into_inner).push((position, view.op_count, result));
                if view.id != self.id {
                    view = self.view();
                }
            }
        };
        rayon::in_place_scope(|scope| {
            for _ in 1..rayon::current_num_threads().min(functions.len()) {
                scope.spawn(|_| with_stack(worker));
            }
            worker();
        });

        self.pools().into_iter().for_each(Lend::reclaim);
        self.note_control_flow();
        let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        done.sort_unstable_by_key(|&(position, ..)| position);
        self.op_count += done.iter().map(|&(_, growth, _)| growth).sum::<isize>();
        done.into_iter().map(|(.., result)| result).collect()
    }

    fn view(&self) -> Ir {
        Ir {
            id: self.id,
            ops: self.ops.view(),
            extras: self.extras.view(),
            slots: self.slots.view(),
            attributes: self.attributes.view(),
            values: self.values.view(),
            blocks: self.blocks.view(),
            regions: self.regions.view(),
            revision: self.revision,
            control_flow_revision: self.control_flow_revision,
            ..Ir::new(self)
        }
    }

    fn borrow(&mut self, function: Op, body: BodyId) {
        for pool in self.pools() {
            pool.borrow(body);
        }
        self.root = function.index;
        self.current_body = body;
        self.op_count = 0;
        // The last borrower may have been stopped halfway.
        self.edits = None;
        self.rewrite_began = None;
        self.note_control_flow();
    }
}
