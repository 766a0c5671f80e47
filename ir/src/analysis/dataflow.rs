//! A sparse, conditional, forward solver: facts flow along uses, and only along edges that can be taken.

use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::core::{Attribute, Block, Ir, Item, Op, SideTable, Value};

/// A lattice of facts about values, for [`Solution`]. It must have no endless rising chain.
pub trait Dataflow {
    /// What is known of one value.
    type Fact: Clone + PartialEq;

    /// The fact of a value that comes from outside.
    fn anything(&self, ir: &Ir, value: Value) -> Self::Fact;

    /// The fact of a constant.
    fn constant(&self, ir: &Ir, constant: Attribute) -> Self::Fact;

    /// What holds when either does.
    fn join(&self, a: &Self::Fact, b: &Self::Fact) -> Self::Fact;

    /// The fact of one of the op's results, given those of its operands.
    fn transfer(&self, ir: &Ir, op: Op, operands: &[Self::Fact], result: Value) -> Self::Fact;

    /// The one successor that a terminator can take, given the facts of its operands.
    fn taken(&self, _ir: &Ir, _op: Op, _operands: &[Self::Fact]) -> Option<usize> {
        None
    }
}

/// The least fixed point of a [`Dataflow`] over all that an op holds.
#[derive(Debug)]
pub struct Solution<F> {
    facts: SideTable<Value, Option<F>>,
    reachable: SideTable<Block, bool>,
}

impl<F: Clone + PartialEq> Solution<F> {
    /// Solves `problem`. Every region of an op that can run is taken to run, with any arguments.
    #[track_caller]
    pub fn new(ir: &Ir, root: Op, problem: &impl Dataflow<Fact = F>) -> Self {
        let solution = Self { facts: SideTable::new(), reachable: SideTable::new() };
        let mut solver = Solver {
            ir,
            problem,
            solution,
            edges: HashSet::new(),
            queued: SideTable::new(),
            blocks: Vec::new(),
            changed: Vec::new(),
        };
        // Values from around the root have no op here to give them a fact.
        let around = root
            .ancestors(ir)
            .take_while(|_| !root.has(ir, crate::core::Trait::Isolated))
            .flat_map(|op| op.regions(ir))
            .flat_map(|region| region.blocks(ir));
        around
            .flat_map(|block| block.arguments(ir).chain(block.ops(ir).flat_map(|op| op.results(ir))))
            .for_each(|value| solver.give_up(value));
        solver.enter_regions(root);
        solver.run();
        solver.solution
    }

    /// What holds of the value; `None` if it is never computed.
    pub fn fact(&self, value: Value) -> Option<&F> {
        self.facts[value].as_ref()
    }

    /// Whether the block can run.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.reachable[block]
    }
}

struct Solver<'a, P: Dataflow> {
    ir: &'a Ir,
    problem: &'a P,
    solution: Solution<P::Fact>,
    edges: HashSet<(Block, Block)>,
    queued: SideTable<Block, bool>,
    /// Newly reachable.
    blocks: Vec<Block>,
    changed: Vec<Value>,
}

impl<P: Dataflow> Solver<'_, P> {
    fn run(&mut self) {
        let ir = self.ir;
        loop {
            while let Some(value) = self.changed.pop() {
                for found in value.uses(ir) {
                    match found.op.block(ir).filter(|&block| self.solution.reachable[block]) {
                        Some(_) if found.op.is_phi(ir) => self.flow_into_phi(found.op, found.index),
                        Some(_) => self.evaluate(found.op),
                        None => {}
                    }
                }
            }
            let Some(block) = self.blocks.pop() else { return };
            self.solution.reachable[block] = true;
            for op in block.ops(ir) {
                self.enter_regions(op);
                if op.is_phi(ir) {
                    (0..op.operands(ir).len()).for_each(|index| self.flow_into_phi(op, index))
                } else {
                    self.evaluate(op)
                }
            }
        }
    }

    fn enter_regions(&mut self, op: Op) {
        let ir = self.ir;
        for entry in op.regions(ir).filter_map(|region| region.entry(ir)) {
            entry.arguments(ir).for_each(|argument| self.give_up(argument));
            self.blocks.push(entry);
        }
    }

    fn give_up(&mut self, value: Value) {
        self.raise(value, self.problem.anything(self.ir, value));
    }

    #[inline]
    fn fact(&self, item: Item) -> Option<P::Fact> {
        match item {
            Item::Value(value) => self.solution.facts[value].clone(),
            Item::Constant(constant) => Some(self.problem.constant(self.ir, constant)),
        }
    }

    #[inline]
    fn raise(&mut self, value: Value, fact: P::Fact) {
        let known = &mut self.solution.facts[value];
        let joined = Some(known.as_ref().map(|known| self.problem.join(known, &fact)).unwrap_or(fact));
        if *known != joined {
            *known = joined;
            self.changed.push(value);
        }
    }

    fn flow_into_phi(&mut self, phi: Op, index: usize) {
        let ir = self.ir;
        let is_taken = phi.block(ir).is_some_and(|block| self.edges.contains(&(phi.incoming_block(ir, index), block)));
        if let Some(fact) = self.fact(phi.operand(ir, index)).filter(|_| is_taken) {
            self.raise(phi.result(ir, 0), fact);
        }
    }

    fn evaluate(&mut self, op: Op) {
        let ir = self.ir;
        if op.results(ir).len() + op.successors(ir).len() == 0 {
            return;
        }
        let Some(operands) = op.operands(ir).map(|item| self.fact(item)).collect::<Option<SmallVec<[_; 4]>>>() else {
            // Where order does not limit uses, an operand may wait for this very op.
            if !op.parent_region(ir).is_some_and(|region| region.has_control_flow(ir)) {
                op.results(ir).for_each(|result| self.give_up(result));
            }
            return;
        };
        op.results(ir).for_each(|result| self.raise(result, self.problem.transfer(ir, op, &operands, result)));
        if let Some(from) = op.block(ir).filter(|_| op.successors(ir).len() > 0) {
            self.branch(op, from, &operands);
        }
    }

    fn branch(&mut self, op: Op, from: Block, operands: &[P::Fact]) {
        let (ir, count, mut has_new_edge) = (self.ir, op.successors(self.ir).len(), false);
        let taken = (count > 1).then(|| self.problem.taken(ir, op, operands)).flatten();
        for index in taken.map_or(0..count, |index| index..index + 1) {
            let target = op.successor(ir, index);
            has_new_edge |= self.edges.insert((from, target));
            if !std::mem::replace(&mut self.queued[target], true) {
                self.blocks.push(target);
            }
            let mut passed =
                op.successor_arguments(ir, index).filter(|_| target.arguments(ir).len() > 0).into_iter().flatten();
            for argument in target.arguments(ir) {
                match passed.next() {
                    Some(operand) => self.raise(argument, operands[operand].clone()),
                    None => self.give_up(argument),
                }
            }
        }
        if has_new_edge {
            from.outgoing(ir).for_each(|pair| self.flow_into_phi(pair.op, pair.index));
        }
    }
}
