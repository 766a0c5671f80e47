//! Branches, and the ops that hold regions.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};

use irloom::prelude::*;

use super::lowering::{Lowered, Lowering, unknown_op};
use crate::calico::{self, IntPredicate, StackRestore, StackSave};
use crate::standard::{cf, func, memref, scf};

/// The blocks of a region that have been branched to. Each is lowered after one that leads to it, and so after all that
/// define its operands.
#[derive(Default)]
struct Reached {
    blocks: HashMap<Block, Block>,
    waiting: VecDeque<Block>,
}

impl Lowering<'_> {
    pub(super) fn control_op(&mut self, op: Op) -> Lowered {
        let (ir, emit) = (self.ir, self.emit);
        Ok(Some(if let Some(assert) = op.cast::<cf::Assert>(ir) {
            emit.require(self.part(assert.condition.get(ir)), assert.msg.get(ir).bytes(ir));
            Vec::new()
        } else if let Some(choice) = op.cast::<scf::If>(ir) {
            let entries = [emit.block(&[]), emit.block(&[])];
            emit.branch(self.part(choice.condition.get(ir)), entries[0], entries[1]);
            self.alternatives(op, &entries)?
        } else if let Some(choice) = op.cast::<scf::IndexSwitch>(ir) {
            let entries = Vec::from_iter(op.regions(ir).map(|_| emit.block(&[])));
            self.switch(choice.index.get(ir), choice.cases.get(ir).0.into_iter().map(|case| emit.word(case)), &entries);
            self.alternatives(op, &entries)?
        } else if op.is::<scf::ExecuteRegion>(ir) {
            let after = emit.block(&self.result_types(op)?);
            self.graph(op.region(ir, 0), &[], Some(after))?;
            emit.enter(after)
        } else if op.is::<memref::AllocaScope>(ir) {
            let top = emit.value(|b| *StackSave::build(b));
            let results = self.region(op.region(ir, 0), &[])?;
            emit.build(|b| StackRestore::build(b, top));
            results
        } else if let Some(counted) = op.cast::<scf::For>(ir) {
            let below = if counted.unsigned.get(ir) { IntPredicate::Ult } else { IntPredicate::Slt };
            let range = [counted.lower, counted.upper, counted.step].map(|field| self.part(field.get(ir)));
            let open = emit.open_loop(range, below, &self.parts(counted.starts.iter(ir)));
            let yielded = self.region(op.region(ir, 0), &[&[open.counter], &open.carried[..]].concat())?;
            emit.close_loop(open, &yielded)
        } else if op.is::<scf::While>(ir) {
            self.repeat(op)?
        } else if let Some(parallel) = op.cast::<scf::Parallel>(ir) {
            self.nest(op, &parallel.ranges(ir), self.parts(parallel.starts.iter(ir)))?
        } else if let Some(forall) = op.cast::<scf::Forall>(ir) {
            ensure!(!forall.fills_tensors(ir), "it fills tensors");
            self.nest(op, &forall.ranges(ir), Vec::new())?
        } else {
            return Ok(None);
        }))
    }

    /// Lowers a region of at most one block, and gives what it yields.
    pub(super) fn region(&mut self, region: Region, arguments: &[Item]) -> Result<Vec<Item>, Diagnostic> {
        let Some(entry) = region.entry(self.ir) else { return Ok(Vec::new()) };
        let last = self.block(entry, arguments)?;
        Ok(self.parts(last.operands(self.ir)))
    }

    /// Lowers each region of `op` into its entry, and joins them.
    fn alternatives(&mut self, op: Op, entries: &[Block]) -> Result<Vec<Item>, Diagnostic> {
        let after = self.emit.block(&self.result_types(op)?);
        for (region, &entry) in op.regions(self.ir).zip(entries) {
            self.emit.enter(entry);
            self.emit.jump(after, &self.region(region, &[])?);
        }
        Ok(self.emit.enter(after))
    }

    /// The first target is the default. Of equal cases, the first counts.
    fn switch(&self, flag: Item, cases: impl Iterator<Item = Item>, targets: &[Block]) {
        let (flag, mut seen) = (self.part(flag), HashSet::new());
        let (cases, blocks): (Vec<Item>, Vec<Block>) =
            cases.zip(targets[1..].iter().copied()).filter(|(case, _)| seen.insert(case.as_constant())).unzip();
        self.emit.build(|b| calico::Switch::builder(b, flag, targets[0], blocks).cases(cases).build());
    }

    fn repeat(&mut self, op: Op) -> Result<Vec<Item>, Diagnostic> {
        let (ir, emit) = (self.ir, self.emit);
        let (header, carried) = emit.pass_on(&self.parts(op.operands(ir)));
        let mut passed = self.region(op.region(ir, 0), &carried)?;
        let (body, exit) = (emit.block(&[]), emit.block(&[]));
        emit.branch(passed.remove(0), body, exit);
        emit.enter(body);
        emit.jump(header, &self.region(op.region(ir, 1), &passed)?);
        emit.enter(exit);
        Ok(passed)
    }

    /// The rounds of an `scf.parallel` or `scf.forall`, one after the other.
    fn nest(&mut self, op: Op, ranges: &[[Item; 3]], mut totals: Vec<Item>) -> Result<Vec<Item>, Diagnostic> {
        let (ir, mut loops) = (self.ir, Vec::new());
        for range in ranges {
            let open = self.emit.open_loop(range.map(|item| self.part(item)), IntPredicate::Slt, &totals);
            totals.clone_from(&open.carried);
            loops.push(open);
        }
        let body = op.region(ir, 0).entry(ir).ok_or("it has no body")?;
        let last = self.block(body, &Vec::from_iter(loops.iter().map(|open| open.counter)))?;
        let mut reduced = Vec::new();
        for (value, reduction) in last.operands(ir).zip(last.regions(ir)) {
            let value = self.parts([value]);
            let arguments = [&totals[reduced.len()..][..value.len()], &value].concat();
            reduced.extend(self.region(reduction, &arguments)?);
        }
        Ok(loops.into_iter().rev().fold(reduced, |next, open| self.emit.close_loop(open, &next)))
    }

    /// Lowers the blocks of a region that can be reached. An `scf.yield` goes to `after`.
    pub(super) fn graph(&mut self, region: Region, arguments: &[Item], after: Option<Block>) -> Result<(), Diagnostic> {
        let (mut reached, mut next) =
            (Reached::default(), region.entry(self.ir).map(|entry| (entry, arguments.to_vec())));
        while let Some((block, arguments)) = next {
            let last = self.block(block, &arguments)?;
            self.at(last, |lowering| lowering.terminator(last, &mut reached, after))?;
            next = reached.waiting.pop_front().map(|block| (block, self.emit.enter(reached.blocks[&block])));
        }
        Ok(())
    }

    fn terminator(&mut self, op: Op, reached: &mut Reached, after: Option<Block>) -> Result<(), Diagnostic> {
        let (ir, emit) = (self.ir, self.emit);
        if op.is::<func::Return>(ir) {
            self.give_results(&self.parts(op.operands(ir)));
            return Ok(());
        } else if let Some(after) = after.filter(|_| op.is::<scf::Yield>(ir)) {
            emit.jump(after, &self.parts(op.operands(ir)));
            return Ok(());
        }
        let mut edges = Vec::new();
        for (block, arguments) in (0..op.successors(ir).len()).map(|index| cf::target(ir, op, index)) {
            if let Entry::Vacant(new) = reached.blocks.entry(block) {
                let types = self.part_types(block.arguments(ir).map(|argument| argument.ty(ir)))?;
                new.insert(emit.block(&types));
                reached.waiting.push_back(block);
            }
            edges.push((reached.blocks[&block], self.parts(arguments)));
        }
        if op.is::<cf::Br>(ir) {
            emit.jump(edges[0].0, &edges[0].1);
            return Ok(());
        }
        // A phi lists each predecessor once, so an edge with arguments gets a block of its own.
        let first = |(block, parts): &(Block, Vec<Item>)| if parts.is_empty() { *block } else { emit.block(&[]) };
        let targets = Vec::from_iter(edges.iter().map(first));
        if let Some(branch) = op.cast::<cf::CondBr>(ir) {
            emit.branch(self.part(branch.condition.get(ir)), targets[0], targets[1]);
        } else {
            let switch = op.cast::<cf::Switch>(ir).ok_or_else(unknown_op)?;
            self.switch(
                switch.flag.get(ir),
                switch.values(ir).into_iter().map(|case| self.part(case.into())),
                &targets,
            );
        }
        for (own, (block, parts)) in targets.into_iter().zip(edges).filter(|(own, (block, _))| own != block) {
            emit.enter(own);
            emit.jump(block, &parts);
        }
        Ok(())
    }
}
