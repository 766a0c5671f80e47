//! The worklist driver.
//!
//! In unreachable code a value may depend on itself, and patterns that look through defining ops would
//! never end there. Only simplifying a phi can close such a cycle. So unreachable blocks are erased first,
//! and once a rewrite has changed the control flow, phis wait until that has been done again.

use std::collections::VecDeque;

use super::budget::Budget;
use super::rules::OwnRules;
use super::{Patterns, Rewriter, erase_unreachable_blocks};
use crate::core::interfaces::Known;
use crate::core::{Diagnostic, Edit, Ir, Item, Op, SideTable};

struct Driver<'a> {
    ir: &'a mut Ir,
    patterns: &'a Patterns,
    root: Op,
    /// No edit can reach an op outside the root.
    is_outermost: bool,
    queue: VecDeque<Op>,
    queued: SideTable<Op, bool>,
    edits: Vec<Edit>,
    budget: Budget,
    own_rules: Option<&'a OwnRules>,
    tell: &'a mut dyn FnMut(&str),
}

impl Patterns {
    /// Rewrites what `root` holds until no pattern applies, and returns the number of rewrites.
    ///
    /// Dead ops and unreachable blocks are erased on the way.
    ///
    /// # Errors
    /// If a pattern claims success without a change, or the patterns do not come to rest. The error names them.
    #[track_caller]
    pub fn apply(&self, ir: &mut Ir, root: Op) -> Result<usize, Diagnostic> {
        self.apply_and_tell(ir, root, &mut |_| {})
    }

    /// [`Patterns::apply`], which gives `tell` the name of each pattern or rule that it has applied.
    #[track_caller]
    pub fn apply_and_tell(&self, ir: &mut Ir, root: Op, tell: &mut dyn FnMut(&str)) -> Result<usize, Diagnostic> {
        erase_unreachable_blocks(ir, root);
        let queue: VecDeque<Op> = root.walk(ir).skip(1).collect();
        let budget = Budget::for_ops(queue.len());
        self.drive(ir, root, queue, Vec::new(), budget, tell)
    }

    /// Runs `edit`, and then the patterns, starting only from the ops that it has touched. Returns what `edit` does.
    ///
    /// If no pattern applied before, this does nearly all that [`Patterns::apply`] would, in far less time.
    #[track_caller]
    pub fn apply_after<T>(&self, ir: &mut Ir, root: Op, edit: impl FnOnce(&mut Ir) -> T) -> Result<T, Diagnostic> {
        let (was_recording, mut edits) = (ir.record_edits(true), Vec::new());
        let result = edit(ir);
        erase_unreachable_blocks(ir, root);
        ir.take_edits(&mut edits);
        ir.record_edits(was_recording);
        if !edits.is_empty() {
            let budget = Budget::for_ops(root.walk(ir).count());
            self.drive(ir, root, VecDeque::new(), edits, budget, &mut |_| {})?;
        }
        Ok(result)
    }

    fn drive(
        &self,
        ir: &mut Ir,
        root: Op,
        queue: VecDeque<Op>,
        mut edits: Vec<Edit>,
        budget: Budget,
        tell: &mut dyn FnMut(&str),
    ) -> Result<usize, Diagnostic> {
        self.rules.iter().for_each(|rules| rules.check_context(ir));
        let own_rules = self.is_canonical.then(|| OwnRules::of(ir));
        let mut queued = SideTable::new();
        queue.iter().for_each(|&op| queued[op] = true);
        let was_recording = ir.record_edits(true);
        let is_outermost = root.parent(ir).is_none() || ir.has_root() && ir.root() == root;
        let own_rules = own_rules.as_deref();
        let mut driver = Driver {
            ir,
            patterns: self,
            root,
            is_outermost,
            queue,
            queued,
            edits: Vec::new(),
            budget,
            own_rules,
            tell,
        };
        driver.queue_touched(&mut edits);
        let result = driver.run();
        ir.record_edits(was_recording);
        result
    }
}

impl Driver<'_> {
    fn run(mut self) -> Result<usize, Diagnostic> {
        loop {
            let (swept, mut waiting) = (self.ir.control_flow_revision(), Vec::new());
            while let Some(op) = self.queue.pop_front() {
                self.queued[op] = false;
                if op.is_erased(self.ir) || op == self.root || op.block(self.ir).is_none() {
                    continue;
                }
                if self.ir.control_flow_revision() != swept && op.is_phi(self.ir) {
                    waiting.push(op);
                } else {
                    let before = self.ir.revision();
                    self.visit(op)?;
                    if self.ir.revision() != before {
                        self.queue_edited();
                    }
                }
            }
            if self.ir.control_flow_revision() == swept {
                return Ok(self.budget.spent);
            }
            erase_unreachable_blocks(self.ir, self.root);
            self.queue_edited();
            waiting.into_iter().for_each(|phi| self.push(phi));
        }
    }

    fn visit(&mut self, op: Op) -> Result<(), Diagnostic> {
        if !op.is_used(self.ir) && op.is_removable(self.ir) {
            op.erase(self.ir);
            return Ok(());
        }
        let (patterns, rewriter) = (self.patterns, &mut Rewriter::new(self.ir, op, None));
        if patterns.is_canonical
            && op.results(rewriter).len() == 1
            && let Some(item) = Known::actual(rewriter, op).fold()?
            // Where order does not limit uses, `%r = add %r, 0` is valid, and folds to itself.
            && item != Item::Value(op.result(rewriter, 0))
        {
            let replace = |_, rewriter: &mut Rewriter<'_>| {
                rewriter.replace_root(item);
                Some(())
            };
            return self.budget.run("fold", rewriter, replace).map(drop);
        }
        let Some(definition) = op.definition(rewriter) else { return Ok(()) };
        let own_rules = self.own_rules.map(|own| own.for_op(rewriter, definition)).transpose()?.flatten();
        let mut applied = None;
        for (name, pattern) in patterns.of(rewriter, op) {
            if self.budget.run(name, rewriter, pattern)? {
                applied = Some(name);
                break;
            }
        }
        for rules in patterns.rules.iter().chain(own_rules) {
            if applied.is_none() {
                applied = rules.apply_first(definition, rewriter, &mut self.budget)?;
            }
        }
        if let Some(name) = applied {
            (self.tell)(name);
            if !op.is_erased(self.ir) {
                self.push(op);
            }
        }
        Ok(())
    }

    #[inline]
    fn push(&mut self, op: Op) {
        if !std::mem::replace(&mut self.queued[op], true) {
            self.queue.push_back(op);
        }
    }

    #[inline]
    fn queue_edited(&mut self) {
        let mut edits = std::mem::take(&mut self.edits);
        self.ir.take_edits(&mut edits);
        self.queue_touched(&mut edits);
        self.edits = edits;
    }

    #[inline]
    fn queue_touched(&mut self, edits: &mut Vec<Edit>) {
        for edit in edits.drain(..) {
            match edit {
                // An op that is still queued has had its users queued, or will when it changes again.
                Edit::Changed(op) if self.queued[op] => {}
                Edit::Inserted(op) | Edit::Changed(op) if !op.is_erased(self.ir) => {
                    let (ir, queue, queued) = (&*self.ir, &mut self.queue, &mut self.queued);
                    let was_queued = queued[op];
                    let mut push = |op: Op| {
                        if !std::mem::replace(&mut queued[op], true) {
                            queue.push_back(op);
                        }
                    };
                    push(op);
                    if edit == Edit::Inserted(op) && op.regions(ir).len() > 0 {
                        op.walk(ir).for_each(&mut push);
                    }
                    if !was_queued {
                        op.results(ir).for_each(|result| result.users(ir).for_each(&mut push));
                    }
                }
                // Its op may now be dead, or have just one user who can absorb it.
                Edit::Released(value) if !value.is_erased(self.ir) && value.has_few_uses(self.ir) => {
                    let (definer, user) = (value.defining_op(self.ir), value.users(self.ir).next());
                    for op in [definer, user].into_iter().flatten() {
                        if self.is_outermost || op.ancestors(self.ir).any(|around| around == self.root) {
                            self.push(op);
                        }
                    }
                }
                _ => {}
            }
        }
    }
}
