//! Sparse conditional constant propagation (Wegman and Zadeck, 1991).

use smallvec::SmallVec;

use crate::analysis::{Dataflow, Solution};
use crate::interfaces::{ConditionalBranch, Fold, Known};
use crate::{Attribute, Ir, Item, Op, Value};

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

    fn transfer(&self, ir: &Ir, op: Op, operands: &[Self::Fact], result: Value) -> Self::Fact {
        if op.results(ir).len() > 1 || !operands.is_empty() && operands.iter().all(Option::is_none) {
            return None;
        }
        let folded = ir.interface::<dyn Fold>(op)?.fold(&Known::assuming(ir, op, &assumed(ir, op, operands)))?;
        folded.or_typed(ir, result.ty(ir)).as_constant()
    }

    fn taken(&self, ir: &Ir, op: Op, operands: &[Self::Fact]) -> Option<usize> {
        ir.interface::<dyn ConditionalBranch>(op)?.taken(&Known::assuming(ir, op, &assumed(ir, op, operands)))
    }
}

/// Replaces each value that is one constant on every path that can run. Branches are left for the dialect to fold.
#[track_caller]
pub fn propagate_constants(ir: &mut Ir, root: Op) -> usize {
    let solution = Solution::new(ir, root, &Constants);
    let arguments = |op: Op| op.regions(ir).flat_map(|region| region.blocks(ir)).flat_map(|block| block.arguments(ir));
    let values = root.walk(ir).flat_map(|op| op.results(ir).chain(arguments(op)));
    let found: Vec<(Value, Attribute)> = values.filter_map(|value| Some((value, (*solution.fact(value)?)?))).collect();
    for &(value, constant) in &found {
        value.replace_all_uses(ir, constant);
        value
            .defining_op(ir)
            .filter(|op| op.results(ir).len() == 1 && op.regions(ir).len() == 0 && op.is_removable(ir))
            .inspect(|op| op.erase(ir));
    }
    found.len()
}
