//! The interface through which an op says what it computes.

use std::cell::Cell;
use std::ops::Index;

use super::{Sort, Term, Terms};
use crate::core::{Attribute, Ir, Op};

/// An op of one result that is a function of its operands. Rules about such ops can be proved.
///
/// ```
/// # use irloom::prelude::*;
/// use irloom::rules::{Computed, Inputs, Meaning};
///
/// #[derive(Operation, Clone, Copy)]
/// #[op(name = "toy.div", implements(Meaning))]
/// struct Div {
///     lhs: Operand<I64>,
///     rhs: Operand<I64>,
///     quotient: Output<I64>,
/// }
///
/// impl Meaning for Div {
///     fn meaning<'t>(&self, _: &Ir, inputs: &Inputs<'t>) -> Option<Computed<'t>> {
///         Some(Computed::new(inputs[0].udiv(inputs[1])).traps_if(inputs[1].is(0)))
///     }
/// }
/// ```
pub trait Meaning {
    /// What it computes from `inputs`, unless that cannot be said for its attributes or types. Read only those from
    /// the IR: the operands there are stand-ins.
    fn meaning<'t>(&self, ir: &Ir, inputs: &Inputs<'t>) -> Option<Computed<'t>>;
}

/// An op's operands as terms: `inputs[0]` is the first. A type that is no number, such as a pointer, counts as 64 bits.
#[derive(Debug)]
pub struct Inputs<'t> {
    values: Vec<Term<'t>>,
    poisons: Vec<Term<'t>>,
    result: Sort,
    minds_poison: Cell<bool>,
}

impl<'t> Inputs<'t> {
    /// The sort that the result must have.
    pub fn result_sort(&self) -> Sort {
        self.result
    }

    /// All of them.
    pub fn all(&self) -> &[Term<'t>] {
        &self.values
    }

    /// Whether the operand with this index is poison.
    pub fn is_poison(&self, index: usize) -> Term<'t> {
        self.minds_poison.set(true);
        self.poisons[index]
    }
}

impl<'t> Index<usize> for Inputs<'t> {
    type Output = Term<'t>;

    #[track_caller]
    fn index(&self, index: usize) -> &Term<'t> {
        &self.values[index]
    }
}

/// What an op gives, and when it gives nothing. A [`Term`] converts into one that always gives it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Computed<'t> {
    pub(crate) value: Term<'t>,
    pub(crate) traps: Term<'t>,
    pub(crate) undefined: Term<'t>,
    pub(crate) poison: Term<'t>,
    pub(crate) is_approximate: bool,
    /// It treats an operand that is poison otherwise than by passing that on.
    pub(crate) minds_poison: bool,
    passes_poison_on: bool,
}

impl<'t> Computed<'t> {
    /// This value, or poison if an operand is.
    pub fn new(value: Term<'t>) -> Self {
        let never = value.terms.bool(false);
        Self {
            value,
            traps: never,
            undefined: never,
            poison: never,
            is_approximate: false,
            minds_poison: false,
            passes_poison_on: true,
        }
    }

    /// It stops the program when this holds. A rule must keep exactly these traps.
    #[track_caller]
    pub fn traps_if(self, condition: Term<'t>) -> Self {
        Self { traps: self.traps | condition.boolean(), ..self }
    }

    /// The program is at fault when this holds, and a rule may then do anything.
    #[track_caller]
    pub fn undefined_if(self, condition: Term<'t>) -> Self {
        Self { undefined: self.undefined | condition.boolean(), ..self }
    }

    /// The result is poison when this holds: a rule may put any value in its place.
    #[track_caller]
    pub fn poison_if(self, condition: Term<'t>) -> Self {
        Self { poison: self.poison | condition.boolean(), ..self }
    }

    /// The result is poison only when this holds, whatever the operands are. See [`Inputs::is_poison`].
    #[track_caller]
    pub fn poison_only_if(self, condition: Term<'t>) -> Self {
        Self { poison: condition.boolean(), passes_poison_on: false, ..self }
    }

    /// The op may also give other values, as with fast maths. A rule may then remove it, but not make it.
    pub fn approximate(self) -> Self {
        Self { is_approximate: true, ..self }
    }

    /// What `op` computes from operands that have these values, and are poison under these conditions.
    pub(crate) fn of(ir: &Ir, op: Op, operands: &[(Term<'t>, Term<'t>)]) -> Option<Self> {
        let (values, poisons) = operands.iter().copied().unzip();
        let result = Sort::of(ir, op.result(ir, 0).ty(ir));
        let inputs = Inputs { values, poisons, result, minds_poison: Cell::new(false) };
        let mut computed = ir.ask::<dyn Meaning, _>(op, |op| op.meaning(ir, &inputs)).flatten()?;
        let given = computed.value.sort();
        assert!(given == result, "the meaning of `{}` is of {given:?}, but its result is of {result:?}", op.name(ir));
        computed.minds_poison = inputs.minds_poison.get() || !computed.passes_poison_on;
        Some(computed)
    }

    /// Whether the result is poison, for its own reasons or an operand's.
    pub(crate) fn is_poison(&self, operands: &[(Term<'t>, Term<'t>)]) -> Term<'t> {
        let inherited = operands.iter().filter(|_| self.passes_poison_on);
        inherited.fold(self.poison, |poison, operand| poison | operand.1)
    }
}

impl<'t> From<Term<'t>> for Computed<'t> {
    fn from(value: Term<'t>) -> Self {
        Self::new(value)
    }
}

/// What an op does with given operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Behaviour {
    /// It gives this constant.
    Gives(Attribute),
    /// Its result is poison.
    Poison,
    /// It stops the program.
    Traps,
    /// The program is at fault.
    Undefined,
}

/// What the [`Meaning`] of `op` says, if it has one and its operands are numbers that are known.
///
/// Compare this with your folder and your interpreter in a test, so that proofs are about the real op.
pub fn behaviour_of(ir: &Ir, op: Op) -> Option<Behaviour> {
    let terms = Terms::default();
    let operand = |item: crate::core::Item| {
        let sort = Sort::of_number(ir, item.ty(ir))?;
        Some((terms.constant(sort.bits_of(ir, item.folded(ir).as_constant()?)?, sort), terms.bool(false)))
    };
    let operands: Vec<_> = op.operands(ir).map(operand).collect::<Option<_>>()?;
    let ty = op.results(ir).next()?.ty(ir);
    let sort = Sort::of_number(ir, ty)?;
    let computed = Computed::of(ir, op, &operands)?;
    let faults = [
        (computed.undefined, Behaviour::Undefined),
        (computed.traps, Behaviour::Traps),
        (computed.poison, Behaviour::Poison),
    ];
    match faults.into_iter().find(|(condition, _)| !condition.is_false()) {
        Some((_, behaviour)) => Some(behaviour),
        None => Some(Behaviour::Gives(sort.constant(ir, computed.value.as_constant()?, ty))),
    }
}
