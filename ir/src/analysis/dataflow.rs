//! A sparse, conditional, forward solver: facts flow along uses, and only along edges that can be taken.

use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::core::interfaces::{Known, RegionBranch};
use crate::core::{Attribute, Block, Ir, Item, Op, SideTable, Trait, Value};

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

    /// The constant that a fact pins its value to, by which a [`RegionBranch`] may settle its way.
    fn as_constant(&self, _fact: &Self::Fact) -> Option<Attribute> {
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
    /// Solves `problem`. Facts flow through the regions of a [`RegionBranch`]. Every other region of an op that can run
    /// is taken to run, with any arguments.
    #[track_caller]
    pub fn new(ir: &Ir, root: Op, problem: &impl Dataflow<Fact = F>) -> Self {
        let solution = Self { facts: SideTable::new(), reachable: SideTable::new() };
        let mut solver = Solver {
            ir,
            root,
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
            .take_while(|_| !root.has(ir, Trait::Isolated))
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
    root: Op,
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
                if !self.has_known_edges(op) {
                    self.enter_regions(op);
                }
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
            if !std::mem::replace(&mut self.queued[entry], true) {
                self.blocks.push(entry);
            }
        }
    }

    /// Whether it is a [`RegionBranch`] that can be asked of each way out of its regions.
    fn has_known_edges(&self, op: Op) -> bool {
        let ir = self.ir;
        let is_known = |block: Block| block.terminator(ir).is_some_and(|end| end.definition(ir).is_some());
        op != self.root
            && op.regions(ir).len() > 0
            && ir.ask::<dyn RegionBranch, _>(op, |_| ()).is_some()
            && op.regions(ir).all(|region| region.blocks(ir).all(is_known))
    }

    /// Follows the edges of `holder` from `from`, which is itself or a terminator in it.
    fn follow_edges(&mut self, holder: Op, from: Op, facts: &[P::Fact]) {
        let ir = self.ir;
        let assume = |(item, fact): (Item, &P::Fact)| self.problem.as_constant(fact).map_or(item, Item::Constant);
        let operands: SmallVec<[Item; 4]> = from.operands(ir).zip(facts).map(assume).collect();
        let edges = ir.ask::<dyn RegionBranch, _>(holder, |holder| holder.edges(&Known::assuming(ir, from, &operands)));
        for edge in edges.unwrap_or_default() {
            let entry = edge.target.and_then(|region| region.entry(ir));
            let inputs: SmallVec<[Value; 4]> = match entry {
                Some(entry) => entry.arguments(ir).collect(),
                None => holder.results(ir).collect(),
            };
            for (position, input) in inputs.into_iter().enumerate() {
                match position.checked_sub(edge.first_input).and_then(|offset| edge.operands.clone().nth(offset)) {
                    Some(operand) => self.raise(input, facts[operand].clone()),
                    None => self.give_up(input),
                }
            }
            if let Some(entry) = entry
                && !std::mem::replace(&mut self.queued[entry], true)
            {
                self.blocks.push(entry);
            }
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
        let is_exit = op.has(ir, Trait::Terminator) && !op.has(ir, Trait::Return) && op.successors(ir).len() == 0;
        let holder = if is_exit { op.parent(ir) } else { Some(op) }.filter(|&holder| self.has_known_edges(holder));
        if op.results(ir).len() + op.successors(ir).len() == 0 && holder.is_none() {
            return;
        }
        let Some(operands) = op.operands(ir).map(|item| self.fact(item)).collect::<Option<SmallVec<[_; 4]>>>() else {
            // Where order does not limit uses, an operand may wait for this very op.
            if !op.parent_region(ir).is_some_and(|region| region.has_control_flow(ir)) {
                op.results(ir).for_each(|result| self.give_up(result));
                if holder == Some(op) {
                    self.enter_regions(op);
                }
            }
            return;
        };
        if let Some(holder) = holder {
            return self.follow_edges(holder, op, &operands);
        }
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
