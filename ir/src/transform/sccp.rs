//! Sparse conditional constant propagation (Wegman and Zadeck, 1991).

use smallvec::SmallVec;

use crate::analysis::{Dataflow, Solution};
use crate::core::interfaces::{ConditionalBranch, Known};
use crate::core::{Attribute, InsertPoint, Ir, Item, Op, Trait, Value};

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
        if op.has(ir, Trait::Constant) {
            return Item::Value(result).folded(ir).as_constant();
        }
        if op.results(ir).len() > 1 || !operands.is_empty() && operands.iter().all(Option::is_none) {
            return None;
        }
        match Known::assuming(ir, op, &assumed(ir, op, operands)).fold() {
            Ok(folded) => folded?.as_constant(),
            Err(fault) => panic!("{fault}"),
        }
    }

    fn as_constant(&self, fact: &Self::Fact) -> Option<Attribute> {
        *fact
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
    let found: Vec<(Value, Attribute)> = values
        .filter(|&value| Item::Value(value).folded(ir).as_value().is_some())
        .filter_map(|value| Some((value, (*solution.fact(value)?)?)))
        .collect();
    for &(value, constant) in &found {
        if value.is_used(ir) {
            let replacement = as_operand(ir, value, constant);
            value.replace_all_uses(ir, replacement);
        }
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

/// What stands for `value`, which is `constant`: that, or an op that gives it if the value's dialect wants one.
fn as_operand(ir: &mut Ir, value: Value, constant: Attribute) -> Item {
    let home = match value.defining_op(ir) {
        Some(op) => Some((op, InsertPoint::Before(op))),
        None => value.block(ir).and_then(|block| Some((block.parent(ir)?, block.after_phis(ir)))),
    };
    home.and_then(|(like, point)| ir.materialize(like, constant, point)).map_or(Item::Constant(constant), Item::Value)
}
