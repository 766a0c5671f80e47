//! `--convert-scf-to-cf`: regions become blocks and branches.

use std::iter::once;

use irloom::interfaces::Callable;
use irloom::prelude::*;

use super::super::arith::{AddI, CmpI, IndexCast, IntPredicate};
use super::super::cf::{Br, CondBr, Switch};
use super::choices::{ExecuteRegion, If, IndexSwitch};
use super::for_loop::For;
use super::forall::Forall;
use super::parallel::Parallel;
use super::while_loop::While;
use super::yielding::Yield;

irloom::op_set!(
    enum Structured {
        If,
        IndexSwitch,
        ExecuteRegion,
        For,
        While,
        Parallel,
        Forall,
    }
);

pub(super) fn step() -> Step {
    let run = |ir: &mut Ir, _: &StepContext<'_>| Ok(convert_to_cf(ir, ir.root())?);
    Step::pass("convert-scf-to-cf", "Turn the loops and choices of `scf` into branches", run).giving_way()
}

/// Turns each loop and choice under `root` into blocks and branches. One in a region that must stay one block, such as
/// that of a `memref.alloca_scope`, is left.
///
/// # Errors
/// At an `scf.forall` that fills tensors. Nothing has changed then.
pub fn convert_to_cf(ir: &mut Ir, root: Op) -> Result<(), Diagnostic> {
    let (mut chosen, mut is_chosen) = (Vec::new(), SideTable::<Op, bool>::new());
    for op in root.walk(ir).filter(|&op| op != root && op.is::<Structured>(ir)) {
        if op.parent(ir).is_some_and(|parent| is_chosen[parent] || may_have_blocks(ir, parent)) {
            if op.cast::<Forall>(ir).is_some_and(|forall| forall.fills_tensors(ir)) {
                return Err(Diagnostic::error(op.location(ir), "an `scf.forall` that fills tensors cannot be lowered"));
            }
            is_chosen[op] = true;
            if let Some(last) = op.cast::<Parallel>(ir).and_then(|op| op.body.entry(ir)?.terminator(ir)) {
                // Its reductions go with it.
                is_chosen[last] = true;
            }
            chosen.push(op);
        }
    }
    // From the last to the first, so that each op is moved to another block only once.
    for op in chosen.into_iter().rev() {
        flatten(ir, op);
    }
    Ok(())
}

fn may_have_blocks(ir: &Ir, op: Op) -> bool {
    op.is::<ExecuteRegion>(ir) || ir.ask::<dyn Callable, _>(op, |_| ()).is_some()
}

/// Builds the blocks between the ops before a structured op and `rest`, which begins with the op itself.
struct Flattener<'a> {
    b: Builder<'a>,
    rest: Block,
}

fn flatten(ir: &mut Ir, op: Op) {
    let (Some(structured), Some(first)) = (op.cast::<Structured>(ir), op.block(ir)) else { return };
    let (rest, location) = (op.split_block_before(ir), op.location(ir));
    let mut flattener = Flattener { b: Builder::at_end(ir, first), rest };
    flattener.b.set_location(location);
    let results = match structured {
        Structured::If(op) => flattener.choose(op),
        Structured::IndexSwitch(op) => flattener.switch(op),
        Structured::ExecuteRegion(op) => flattener.execute(op),
        Structured::For(op) => flattener.count(op),
        Structured::While(op) => flattener.repeat(op),
        Structured::Parallel(op) => flattener.reduce(op),
        Structured::Forall(op) => flattener.count_all(op),
    };
    op.replace(ir, &results);
}

/// A loop whose body is being built.
struct OpenLoop {
    header: Block,
    step: Item,
    exit: Block,
}

impl Flattener<'_> {
    fn arguments(&self, block: Block) -> Vec<Item> {
        block.arguments(&self.b).map(Item::from).collect()
    }

    fn go_on_in(&mut self, block: Block) {
        if block != self.rest {
            block.move_before(&mut self.b, self.rest);
        }
        self.b.set_point(InsertPoint::End(block));
    }

    fn jump(&mut self, target: Block, arguments: impl IntoIterator<Item = Item>) {
        Br::builder(&mut self.b, target).arguments(arguments).build();
    }

    /// Moves in a region that ends in its last block, and goes on there. It gives the ending, which has been detached.
    fn take(&mut self, region: Region) -> Op {
        let blocks = Vec::from_iter(region.blocks(&self.b));
        blocks.iter().for_each(|&block| self.go_on_in(block));
        let last = blocks.last().and_then(|block| block.terminator(&self.b)).expect("the region is verified");
        last.move_to(&mut self.b, InsertPoint::Detached);
        last
    }

    /// The same, and gives what the region yields.
    fn take_yielded(&mut self, region: Region) -> Vec<Item> {
        let last = self.take(region);
        let yielded = last.operands(&self.b).collect();
        last.erase(&mut self.b);
        yielded
    }

    /// Has the current block go on with a region's ops, which see `given` for their arguments.
    fn enter(&mut self, region: Region, given: &[Item]) {
        let entry = region.entry(&self.b).expect("the region is verified");
        for (index, &item) in given.iter().enumerate().rev() {
            let argument = entry.argument(&self.b, index);
            if let Some(value) = item.as_value().filter(|value| value.name(&self.b).is_none()) {
                value.inherit_name(&mut self.b, argument);
            }
            argument.replace_all_uses(&mut self.b, item);
            entry.erase_argument(&mut self.b, index);
        }
        let point = self.b.point();
        entry.move_ops_to(&mut self.b, point);
        // The ending stays in the region, so that `take` finds it wherever it is.
        if let Some(current) = point.block(&self.b) {
            current.move_before(&mut self.b, entry);
        }
        entry.erase(&mut self.b);
    }

    /// Moves in the regions of `op`, and has each `scf.yield` jump to what follows it.
    fn join(&mut self, op: Op) -> Vec<Item> {
        for result in op.results(&self.b) {
            let ty = result.ty(&self.b);
            self.rest.add_argument(&mut self.b, ty).inherit_name(&mut self.b, result);
        }
        let mut regions = Vec::from_iter(op.regions(&self.b));
        if op.is::<IndexSwitch>(&self.b) {
            // The default is stored first, and written last.
            regions.rotate_left(1);
        }
        for block in Vec::from_iter(regions.into_iter().flat_map(|region| region.blocks(&self.b))) {
            self.go_on_in(block);
            if let Some(last) = block.terminator(&self.b).filter(|last| last.is::<Yield>(&self.b)) {
                let yielded = Vec::from_iter(last.operands(&self.b));
                last.erase(&mut self.b);
                self.jump(self.rest, yielded);
            }
        }
        self.arguments(self.rest)
    }

    fn entry(&self, region: Region) -> Block {
        region.entry(&self.b).unwrap_or(self.rest)
    }

    fn choose(&mut self, op: If) -> Vec<Item> {
        let [if_true, if_false] = [0, 1].map(|index| self.entry(op.region(&self.b, index)));
        let condition = op.condition.get(&self.b);
        CondBr::build(&mut self.b, condition, if_true, if_false);
        self.join(*op)
    }

    fn switch(&mut self, op: IndexSwitch) -> Vec<Item> {
        let index = op.index.get(&self.b);
        let flag = IndexCast::build(&mut self.b, index, Type::I64).result.value(&self.b);
        let target = |region| (self.entry(region), Vec::new());
        let case = |(case, region)| (Attribute::int(&self.b, case, Type::I64), target(region));
        let cases = Vec::from_iter(op.cases.get(&self.b).0.into_iter().zip(op.case_regions.iter(&self.b)).map(case));
        let default = target(op.default_region.region(&self.b));
        Switch::with_cases(&mut self.b, flag.into(), default, &cases);
        self.join(*op)
    }

    fn execute(&mut self, op: ExecuteRegion) -> Vec<Item> {
        self.jump(self.entry(op.body.region(&self.b)), []);
        self.join(*op)
    }

    fn repeat(&mut self, op: While) -> Vec<Item> {
        let regions = [op.before, op.after].map(|body| body.region(&self.b));
        let [before, after] = regions.map(|region| self.entry(region));
        self.jump(before, Vec::from_iter(op.starts.iter(&self.b)));
        let mut passed = self.take_yielded(regions[0]);
        let condition = passed.remove(0);
        CondBr::builder(&mut self.b, condition, after, self.rest).true_arguments(passed.iter().copied()).build();
        let yielded = self.take_yielded(regions[1]);
        self.jump(before, yielded);
        passed
    }

    /// Begins nested loops. It gives them, and their counters followed by what the innermost carries.
    fn open(&mut self, bounds: &[[Item; 3]], below: IntPredicate, starts: Vec<Item>) -> (Vec<OpenLoop>, Vec<Item>) {
        let (mut loops, mut counters, mut carried) = (Vec::new(), Vec::new(), starts);
        for &[lower, upper, step] in bounds {
            let [header, body] = [(); 2].map(|()| self.b.detached_block());
            let exit = if loops.is_empty() { self.rest } else { self.b.detached_block() };
            let given = Vec::from_iter(once(lower).chain(carried));
            for item in &given {
                let ty = item.ty(&self.b);
                header.add_argument(&mut self.b, ty);
            }
            self.jump(header, given);
            self.go_on_in(header);
            carried = self.arguments(header);
            let counter = carried.remove(0);
            let goes_on = CmpI::build(&mut self.b, below, counter, upper).result;
            CondBr::build(&mut self.b, goes_on, body, exit);
            self.go_on_in(body);
            counters.push(counter);
            loops.push(OpenLoop { header, step, exit });
        }
        (loops, [counters, carried].concat())
    }

    /// Ends them, and gives what the outermost carries.
    fn close(&mut self, loops: Vec<OpenLoop>, mut carried: Vec<Item>) -> Vec<Item> {
        if loops.is_empty() {
            self.jump(self.rest, []);
        }
        for OpenLoop { header, step, exit } in loops.into_iter().rev() {
            let mut arguments = self.arguments(header);
            let next = AddI::build(&mut self.b, arguments.remove(0), step).result.value(&self.b);
            self.jump(header, once(next.into()).chain(carried));
            self.go_on_in(exit);
            carried = arguments;
        }
        carried
    }

    fn count(&mut self, op: For) -> Vec<Item> {
        let below = if op.unsigned.get(&self.b) { IntPredicate::Ult } else { IntPredicate::Slt };
        let (bounds, body) = ([op.lower, op.upper, op.step].map(|field| field.get(&self.b)), op.body.region(&self.b));
        let (loops, given) = self.open(&[bounds], below, op.starts.iter(&self.b).collect());
        self.enter(body, &given);
        let yielded = self.take_yielded(body);
        self.close(loops, yielded)
    }

    fn reduce(&mut self, op: Parallel) -> Vec<Item> {
        let (bounds, body) = (op.ranges(&self.b), op.body.region(&self.b));
        let (loops, mut counters) = self.open(&bounds, IntPredicate::Slt, op.starts.iter(&self.b).collect());
        let mut totals = counters.split_off(bounds.len());
        self.enter(body, &counters);
        let last = self.take(body);
        for (index, total) in totals.iter_mut().enumerate() {
            let reduction = last.region(&self.b, index);
            self.enter(reduction, &[*total, last.operand(&self.b, index)]);
            *total = self.take_yielded(reduction)[0];
        }
        last.erase(&mut self.b);
        self.close(loops, totals)
    }

    fn count_all(&mut self, op: Forall) -> Vec<Item> {
        let (bounds, body) = (op.ranges(&self.b), op.body.region(&self.b));
        let (loops, counters) = self.open(&bounds, IntPredicate::Slt, Vec::new());
        self.enter(body, &counters);
        self.take_yielded(body);
        self.close(loops, Vec::new())
    }
}
