//! Sparse conditional constant propagation (Wegman and Zadeck, 1991).

use smallvec::SmallVec;

use crate::analysis::{Dataflow, Solution};
use crate::core::interfaces::{ConditionalBranch, Known};
use crate::core::{Attribute, Ir, Item, Op, Value};

/// A value's fact is its constant, or `None` if it varies.
struct Constants;

fn assumed(ir: &Ir, op: Op, facts: &[Option<Attribute>]) -> SmallVec<[Item; 4]> {
    op.operands(ir).zip(facts).map(|(item, fact)| fact.map_or(item, Item::Constant)).collect()
}

impl Dataflow for Constants {
    type Fact = Option<Attribute>;

    fn anything(&self, _: &Ir, _: Value) -> Self::Fact {
        None
    }

    fn constant(&self, _: &Ir, constant: Attribute) -> Self::Fact {
        Some(constant)
    }

    fn join(&self, a: &Self::Fact, b: &Self::Fact) -> Self::Fact {
        a.filter(|_| a == b)
    }

    fn transfer(&self, ir: &Ir, op: Op, operands: &[Self::Fact], _: Value) -> Self::Fact {
        if op.results(ir).len() > 1 || !operands.is_empty() && operands.iter().all(Option::is_none) {
            return None;
        }
        match Known::assuming(ir, op, &assumed(ir, op, operands)).fold() {
            Ok(folded) => folded?.as_constant(),
            Err(fault) => panic!("{fault}"),
        }
    }

    fn taken(&self, ir: &Ir, op: Op, operands: &[Self::Fact]) -> Option<usize> {
        ir.ask::<dyn ConditionalBranch, _>(op, |branch| {
            branch.taken(&Known::assuming(ir, op, &assumed(ir, op, operands)))
        })?
    }
}

/// Replaces each value that is one constant on every path that can run. Branches are left for the dialect to fold.
///
/// # Panics
/// If a folder gives a constant of the wrong type.
#[track_caller]
pub fn propagate_constants(ir: &mut Ir, root: Op) -> usize {
    let solution = Solution::new(ir, root, &Constants);
    let arguments = |op: Op| op.regions(ir).flat_map(|region| region.blocks(ir)).flat_map(|block| block.arguments(ir));
    let values = root.walk(ir).flat_map(|op| op.results(ir).chain(arguments(op)));
    let found: Vec<(Value, Attribute)> = values.filter_map(|value| Some((value, (*solution.fact(value)?)?))).collect();
    for &(value, constant) in &found {
        value.replace_all_uses(ir, constant);
        if let Some(op) = value.defining_op(ir)
            && op.results(ir).len() == 1
            && op.regions(ir).len() == 0
            && op.is_removable(ir)
        {
            op.erase(ir);
        }
    }
    found.len()
}
