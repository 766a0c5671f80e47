//! Follows the variables along every path, with the framework's dataflow.
//!
//! That solver follows values through the blocks of one op, while variables are global and chapters call each other. So
//! the story is drawn again as one graph, in an IR of its own, where a single value stands for all the variables.

use std::cell::Cell;
use std::rc::Rc;

use irloom::analysis::{Dataflow, Solution};
use irloom::prelude::*;

use super::ranges::{Range, State, assuming};
use crate::story::vnmodel::formula::{Datum, Formula};

/// How closely the variables are followed.
#[derive(Clone, Copy)]
struct Precision {
    /// How many states are kept apart, before their hull takes their place.
    states: usize,
    /// How often a loop is followed, before the bounds that it keeps moving are given up.
    rounds: usize,
}

const FINE: Precision = Precision { states: 32, rounds: 24 };
const COARSE: Precision = Precision { states: 1, rounds: 2 };
/// After comparing so many ranges, the rest of a story is followed coarsely, which takes linear time.
const FINE_WORK: usize = 300_000;

pub(super) enum Effect {
    Set(usize, Formula),
    /// The variable may now hold anything of its kind.
    Ask(usize),
    Assume(Formula, bool),
}

#[derive(Default)]
pub(super) struct Node {
    pub(super) effects: Vec<Effect>,
    pub(super) next: Vec<usize>,
}

/// The whole graph.
#[derive(Operation, Clone, Copy)]
#[op(name = "foresight.graph", is(TopLevel))]
struct Graph {
    body: Body,
}

/// Gives the variables' first values, and no values at all.
#[derive(Operation, Clone, Copy)]
#[op(name = "foresight.start")]
struct Start {
    first: Output<I64>,
    nothing: Output<I64>,
}

/// The effects of a node, or without one a way back to the start of a loop.
#[derive(Operation, Clone, Copy)]
#[op(name = "foresight.pass")]
struct Pass {
    before: Operand<I64>,
    node: Attr<Option<u32>>,
    after: Output<I64>,
}

/// Goes on to both blocks.
#[derive(Operation, Clone, Copy)]
#[op(name = "foresight.fork", is(Terminator))]
struct Fork {
    #[args(state)]
    target: Successor,
    state: Variadic<I64>,
    rest: Successor,
}

/// The variables are in one of these states. With none, no play comes here.
#[derive(Clone, Default, PartialEq)]
struct Fact {
    states: Rc<Vec<State>>,
    /// On a way back, how often it has grown.
    rounds: Option<usize>,
}

impl From<Vec<State>> for Fact {
    fn from(states: Vec<State>) -> Self {
        Self { states: Rc::new(states), rounds: None }
    }
}

struct Problem<'a> {
    nodes: &'a [Node],
    initial: &'a [Datum],
    work: Cell<usize>,
}

fn covers(state: &State, other: &State) -> bool {
    state.iter().zip(other).all(|(own, theirs)| Rc::ptr_eq(own, theirs) || own.covers(theirs))
}

fn merged(state: &State, other: &State, merge: fn(&Range, &Range) -> Range) -> State {
    let both = |(own, theirs): (&Rc<Range>, &Rc<Range>)| {
        if Rc::ptr_eq(own, theirs) || own.covers(theirs) { own.clone() } else { Rc::new(merge(own, theirs)) }
    };
    state.iter().zip(other).map(both).collect()
}

fn hull(states: impl IntoIterator<Item = State>) -> Option<State> {
    states.into_iter().reduce(|all, next| merged(&all, &next, Range::hull))
}

impl Problem<'_> {
    fn precision(&self) -> Precision {
        if self.work.get() < FINE_WORK { FINE } else { COARSE }
    }

    fn tidy(&self, states: Vec<State>) -> Vec<State> {
        self.work.set(self.work.get() + states.len().pow(2) * self.initial.len());
        let mut kept: Vec<State> = Vec::new();
        for state in states {
            if !kept.iter().any(|known| covers(known, &state)) {
                kept.retain(|known| !covers(&state, known));
                kept.push(state);
            }
        }
        if kept.len() > self.precision().states { Vec::from_iter(hull(kept)) } else { kept }
    }

    fn after(&self, mut states: Vec<State>, effect: &Effect) -> Vec<State> {
        match effect {
            Effect::Set(index, formula) => {
                states.iter_mut().for_each(|state| state[*index] = Rc::new(Range::of(formula, state)))
            }
            Effect::Ask(index) => {
                let any = Rc::new(Range::any(self.initial[*index].kind()));
                states.iter_mut().for_each(|state| state[*index] = any.clone());
            }
            Effect::Assume(condition, truth) => {
                return assuming(states, condition, *truth, &|states| self.tidy(states));
            }
        }
        states
    }
}

impl Dataflow for Problem<'_> {
    type Fact = Fact;

    fn anything(&self, _: &Ir, _: Value) -> Fact {
        vec![self.initial.iter().map(|first| Rc::new(Range::any(first.kind()))).collect()].into()
    }

    fn constant(&self, _: &Ir, _: Attribute) -> Fact {
        unreachable!("the graph has no constant operands")
    }

    fn join(&self, known: &Fact, new: &Fact) -> Fact {
        let is_known = |state: &State| known.states.iter().any(|own| covers(own, state));
        if Rc::ptr_eq(&known.states, &new.states) || new.states.iter().all(is_known) {
            return known.clone();
        }
        let rounds = known.rounds.map(|rounds| rounds + 1);
        if known.states.is_empty() {
            return Fact { states: new.states.clone(), rounds };
        }
        let states = match (rounds, hull(known.states.iter().cloned()).zip(hull(new.states.iter().cloned()))) {
            (Some(rounds), Some((own, theirs))) if rounds > self.precision().rounds => {
                vec![merged(&own, &theirs, Range::widened)]
            }
            _ => self.tidy([known.states.as_slice(), &new.states].concat()),
        };
        Fact { states: Rc::new(states), rounds }
    }

    fn transfer(&self, ir: &Ir, op: Op, operands: &[Fact], result: Value) -> Fact {
        let Some(pass) = op.cast::<Pass>(ir) else {
            let first = self.initial.iter().map(|first| Rc::new(Range::only(first.clone()))).collect();
            return if result == op.result(ir, 0) { vec![first].into() } else { Fact::default() };
        };
        let states = operands[0].states.clone();
        match pass.node.get(ir).map(|node| self.nodes[node as usize].effects.as_slice()) {
            None => Fact { states, rounds: Some(0) },
            Some([]) => Fact { states, rounds: None },
            Some(effects) => {
                effects.iter().fold(Vec::clone(&states), |states, effect| self.after(states, effect)).into()
            }
        }
    }
}

/// The nodes that the start leads to, each after all those that it leads to, except along a way back.
fn post_order(nodes: &[Node], start: usize) -> Vec<usize> {
    let mut order = Vec::new();
    let mut is_seen = vec![false; nodes.len()];
    let mut pending = vec![(start, false)];
    while let Some((node, is_done)) = pending.pop() {
        if is_done {
            order.push(node);
        } else if !std::mem::replace(&mut is_seen[node], true) {
            pending.push((node, true));
            pending.extend(nodes[node].next.iter().map(|&next| (next, false)));
        }
    }
    order
}

/// Ends the block with a chain of forks in two. The solver looks at all the ways out of an op when one of them changes.
fn fork(out: &mut Builder<'_>, graph: Graph, ways: Vec<(Block, Value)>) {
    for (target, state) in ways {
        let rest = graph.body.add_block(out, &[]);
        Fork::builder(out, target, rest).state([state]).build();
        out.set_point(InsertPoint::End(rest));
    }
}

/// For each node, whether some play may come through it. If not, none does.
pub(super) fn passable(nodes: &[Node], start: usize, initial: &[Datum]) -> Vec<bool> {
    let dialect = irloom::dialect!("foresight", "A story as one graph.", ops: [Graph, Start, Pass, Fork]);
    let mut ir = Ir::new(&Context::new(Registry::new().with_dialect(dialect)));
    let out = &mut Builder::detached(&mut ir);
    let graph = Graph::build(out);
    let entry = graph.body.add_block(out, &[]);
    let order = post_order(nodes, start);
    let mut ranks = vec![0; nodes.len()];
    order.iter().enumerate().for_each(|(rank, &node)| ranks[node] = rank);
    let blocks: Vec<Block> = order.iter().map(|_| graph.body.add_block(out, &[Type::I64])).collect();

    // The solver takes the last of these first. So it has all the ways into a node before it goes on from there.
    let Start { first, nothing } = Start::build(out.set_point(InsertPoint::End(entry)));
    let given = |node: usize| if node == start { first } else { nothing };
    let ways = blocks.iter().zip(&order).map(|(&block, &node)| (block, given(node).value(out))).collect();
    fork(out, graph, ways);
    let mut results = vec![None; nodes.len()];
    for (&block, &node) in blocks.iter().zip(&order) {
        let before = block.argument(out, 0);
        let after =
            Pass::builder(out.set_point(InsertPoint::End(block)), before).node(node as u32).build().after.value(out);
        let mut way = |&next: &usize| {
            let goes_back = ranks[next] >= ranks[node];
            (blocks[ranks[next]], if goes_back { Pass::build(out, after).after.value(out) } else { after })
        };
        let ways = nodes[node].next.iter().map(&mut way).collect();
        fork(out, graph, ways);
        results[node] = Some(after);
    }

    let solution = Solution::new(&ir, *graph, &Problem { nodes, initial, work: Cell::new(0) });
    let is_passed = |result: Option<Value>| {
        result.and_then(|value| solution.fact(value)).is_some_and(|fact| !fact.states.is_empty())
    };
    results.into_iter().map(is_passed).collect()
}
