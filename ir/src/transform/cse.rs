//! Common subexpressions.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::analysis::DominatorTree;
use crate::core::interfaces::Effect;
use crate::core::{Ir, Item, Op, Trait};

/// Finds an earlier op that computes the same. Feed it one region's ops in the preorder of its dominator tree.
#[derive(Debug, Default)]
pub struct ValueTable {
    ops: HashTable<(u64, Op)>,
    hasher: DefaultHashBuilder,
}

impl ValueTable {
    /// An empty table.
    pub fn new() -> Self {
        Self::default()
    }

    /// If an op that was fed before dominates `op` and computes the same, replaces `op` by it and returns true.
    #[track_caller]
    pub fn merge(&mut self, ir: &mut Ir, tree: &DominatorTree, op: Op) -> bool {
        if op.results(ir).len() == 0
            || op.regions(ir).len() > 0
            || !matches!(op.effect(ir), Effect::None | Effect::MayTrap)
        {
            return false;
        }
        // A sum, so that the order of commutative operands does not matter.
        let operands = op.operands(ir).fold(0u64, |sum, item| sum.wrapping_add(self.hasher.hash_one(item)));
        let hash =
            self.hasher.hash_one((operands, op.definition(ir), op.attribute_digest(ir), op.result(ir, 0).ty(ir)));
        let entry = self.ops.entry(
            hash,
            |&(known, other)| known == hash && !other.is_erased(ir) && is_equivalent(ir, op, other),
            |entry| entry.0,
        );
        let earlier = &mut entry.or_insert((hash, op)).into_mut().1;
        if *earlier == op
            || !earlier.block(ir).zip(op.block(ir)).is_some_and(|(above, below)| tree.dominates(above, below))
        {
            // In preorder, an op that does not dominate this one dominates no later one either.
            *earlier = op;
            return false;
        }
        let results: smallvec::SmallVec<[Item; 2]> = earlier.results(ir).map(Item::Value).collect();
        op.replace(ir, &results);
        true
    }
}

fn is_equivalent(ir: &Ir, a: Op, b: Op) -> bool {
    let is_swapped = || {
        a.has(ir, Trait::Commutative)
            && a.operands(ir).len() >= 2
            && a.operands(ir).take(2).rev().chain(a.operands(ir).skip(2)).eq(b.operands(ir))
    };
    (a.operands(ir).eq(b.operands(ir)) || is_swapped())
        && a.has_same_kind_and_attributes(ir, b)
        && a.results(ir).map(|result| result.ty(ir)).eq(b.results(ir).map(|result| result.ty(ir)))
}

/// Replaces each op that has no effect by an equal one of its region that dominates it.
#[track_caller]
pub fn eliminate_common_subexpressions(ir: &mut Ir, root: Op) -> usize {
    let mut merged = 0;
    for region in root.nested_regions(ir) {
        let (tree, mut table) = (ir.analysis::<DominatorTree>(region), ValueTable::new());
        for block in tree.preorder() {
            let mut cursor = block.cursor(ir);
            while let Some(op) = cursor.next(ir) {
                merged += usize::from(table.merge(ir, &tree, op));
            }
        }
    }
    merged
}
