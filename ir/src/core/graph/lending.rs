//! Lending the bodies of functions to threads, which edit them in place.
//!
//! A borrower gets an `Ir` with the same handles as the whole one. It may edit its function and all that this holds. Of
//! the other ops in the root it can read the *declarations*, as they were before: their attributes, and the arguments
//! of their entry blocks. Reading further into another function unwinds with [`BodyIsLent`].

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

pub(crate) use super::pool::BodyIsLent;
use super::pool::{BodyId, Lend, NONE, Run};
use super::{Ir, Op, Region};
use crate::core::limits::with_stack;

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

    /// Whether each function has a body to itself, in which all that it holds is kept.
    ///
    /// Builders, readers and copies see to that. Moving ops between functions undoes it, and [`Ir::compact`] restores it.
    pub(crate) fn has_separate_bodies(&self) -> bool {
        let mut is_taken = vec![false; self.body_count as usize];
        is_taken[BodyId::MAIN.0 as usize] = true;
        let mut reached = 1 + self.root().regions(self).flat_map(|region| region.ops(self)).count();
        for function in self.functions() {
            let body = self.body_inside(function);
            if std::mem::replace(&mut is_taken[body.0 as usize], true) {
                return false;
            }
            let mut pending: Vec<Region> = function.regions(self).collect();
            while let Some(region) = pending.pop() {
                if self.regions[region.index].body != body
                    || region.blocks(self).any(|block| self.blocks.body_of(block.index) != body)
                {
                    return false;
                }
                for op in region.ops(self) {
                    reached += 1;
                    if self.ops.body_of(op.index) != body {
                        return false;
                    }
                    for inner in op.regions(self) {
                        if self.regions.body_of(inner.index) != body {
                            return false;
                        }
                        pending.push(inner);
                    }
                }
            }
        }
        // A detached op may use the values of any function.
        reached as isize == self.op_count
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
    /// The IR must [have separate bodies](Ir::has_separate_bodies). `work` gets an `Ir` whose root is its function. It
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
