//! Looking for inputs without a solver.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Answer, Model, Search};
use crate::terms::{Bits, Kind, Number, Operator, Sort, Term};

/// Up to this many bits of input, each input is tried.
const EXHAUSTIVE_BITS: u32 = 18;
/// Up to this many combinations of edge values, each is tried.
const EDGE_TRIES: usize = 20_000;
const RANDOM_TRIES: usize = 5000;

/// A goal that is ready to be computed many times.
pub(super) struct Program {
    values: Vec<Number>,
    /// For each application: where its value goes, its operator, and where its operands are.
    steps: Vec<(usize, Operator, SmallVec<[usize; 3]>)>,
    /// For each variable: its id, where its value goes, and its edge values.
    inputs: Vec<(u32, usize, Vec<Bits>)>,
}

/// Values at which rules tend to break: the ends of the range, small numbers, and the neighbours of those in the goal.
fn edges(sort: Sort, in_goal: &[Number]) -> Vec<Bits> {
    let mut edges = Vec::from_iter(in_goal.iter().filter(|number| number.sort == sort).map(|number| number.bits));
    if sort.is_float() {
        let magnitudes = [0.0, 1.0, 0.5, 3.0, 0.1, f64::INFINITY, f64::NAN].map(|value| sort.encode(value));
        edges.extend(magnitudes.into_iter().flat_map(|bits| [bits, bits | sort.sign_bit()]));
    } else {
        let width = sort.width();
        edges.extend([
            Bits::ZERO,
            3_u8.into(),
            width.into(),
            sort.sign_bit(),
            sort.sign_bit() >> 1,
            Bits::ONE << (width / 2),
        ]);
    }
    let mut edges = Vec::from_iter(
        edges
            .into_iter()
            .flat_map(|bits| [bits, bits.wrapping_add(Bits::ONE), bits.wrapping_sub(Bits::ONE)])
            .map(|bits| sort.wrap(bits)),
    );
    edges.sort_unstable();
    edges.dedup();
    edges
}

impl Program {
    pub(super) fn of(goal: Term<'_>) -> Self {
        let parts = goal.parts();
        let places: HashMap<u32, usize> = parts.iter().enumerate().map(|(place, part)| (part.id, place)).collect();
        let number = |part: &Term<'_>| Number { bits: part.as_constant().unwrap_or_default(), sort: part.sort() };
        let mut program = Self { values: parts.iter().map(number).collect(), steps: Vec::new(), inputs: Vec::new() };
        for (place, part) in parts.iter().enumerate() {
            match part.kind() {
                Kind::Constant(_) => {}
                Kind::Variable(_) => program.inputs.push((part.id, place, edges(part.sort(), &program.values))),
                Kind::Apply(operator, ids) => {
                    program.steps.push((place, operator, ids.iter().map(|id| places[id]).collect()))
                }
            }
        }
        program
    }

    /// The inputs, if the goal holds with those that `choose` gives. That is told a variable's sort and edge values.
    fn attempt(&mut self, mut choose: impl FnMut(Sort, &[Bits]) -> Bits) -> Option<Model> {
        for (_, place, edges) in &self.inputs {
            let sort = self.values[*place].sort;
            self.values[*place].bits = sort.wrap(choose(sort, edges));
        }
        for (place, operator, operands) in &self.steps {
            let numbers = [0, 1, 2].map(|index| self.values[operands[index.min(operands.len() - 1)]]);
            self.values[*place].bits = operator.apply(&numbers[..operands.len()], self.values[*place].sort);
        }
        let holds = self.values.last().is_some_and(|goal| goal.bits == 1);
        holds.then(|| self.inputs.iter().map(|&(id, place, _)| (id, self.values[place].bits)).collect())
    }

    /// Seeded inputs for which the goal holds, of so many tries.
    pub(super) fn random_models(&mut self, tries: usize) -> impl Iterator<Item = Model> + '_ {
        let mut random = fastrand::Rng::with_seed(1);
        (0..tries).filter_map(move |_| {
            self.attempt(|sort, edges| match random.u8(..4) {
                0 => edges[random.usize(..edges.len())],
                1 => Bits::ONE << random.u32(..sort.width()),
                2 => random.u32(..=sort.width()).into(),
                _ => Bits::from_words(random.u128(..), random.u128(..)),
            })
        })
    }
}

pub(super) struct Sampling;

impl Search for Sampling {
    fn find(&mut self, goal: Term<'_>) -> Answer {
        let mut program = Program::of(goal);
        let bits: u32 = program.inputs.iter().map(|input| program.values[input.1].sort.width()).sum();
        let model = if bits <= EXHAUSTIVE_BITS {
            (0..1_u32 << bits).find_map(|mut rest| {
                program.attempt(|sort, _| {
                    let bits = rest.into();
                    rest >>= sort.width();
                    bits
                })
            })
        } else {
            let combinations = program.inputs.iter().fold(1, |count: usize, input| count.saturating_mul(input.2.len()));
            let at_edges = (0..combinations.min(EDGE_TRIES)).find_map(|mut rest| {
                program.attempt(|_, edges| {
                    let bits = edges[rest % edges.len()];
                    rest /= edges.len();
                    bits
                })
            });
            at_edges.or_else(|| program.random_models(RANDOM_TRIES).next())
        };
        model.map_or(Answer::Impossible, Answer::Possible)
    }
}
