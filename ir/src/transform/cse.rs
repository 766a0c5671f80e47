//! Common subexpressions.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::analysis::DominatorTree;
use crate::core::interfaces::Effect;
use crate::core::limits::with_stack;
use crate::core::{Block, Ir, Item, Op, Region, Trait};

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
        let dominates =
            |ir: &Ir, earlier: Op| earlier.block(ir).zip(op.block(ir)).is_some_and(|(a, b)| tree.dominates(a, b));
        is_mergeable(op.effect(ir)) && self.merge_if(ir, op, dominates)
    }

    /// Replaces `op` by the last equal op that was fed, if that `is_available`.
    fn merge_if(&mut self, ir: &mut Ir, op: Op, is_available: impl Fn(&Ir, Op) -> bool) -> bool {
        if op.results(ir).len() == 0 || op.regions(ir).len() > 0 {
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
        if *earlier == op || !is_available(ir, *earlier) {
            // In preorder, an op that does not dominate this one dominates no later one either.
            *earlier = op;
            return false;
        }
        let results: smallvec::SmallVec<[Item; 2]> = earlier.results(ir).map(Item::Value).collect();
        op.replace(ir, &results);
        true
    }
}

fn is_mergeable(effect: Effect) -> bool {
    matches!(effect, Effect::None | Effect::Partial | Effect::MayTrap)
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

/// Replaces each op that has no effect by an equal one that dominates it, in its region or one around it.
///
/// A read is replaced by an equal one in its block, if nothing between the two can write.
#[track_caller]
pub fn eliminate_common_subexpressions(ir: &mut Ir, root: Op) -> usize {
    let mut search = Search::default();
    search.regions_of(ir, root);
    search.merged
}

#[derive(Default)]
struct Search {
    table: ValueTable,
    /// The regions that are being visited and whose values can be used, each with the op in it that is being visited.
    around: Vec<(Region, Arc<DominatorTree>, Option<Op>)>,
    merged: usize,
}

impl Search {
    fn regions_of(&mut self, ir: &mut Ir, holder: Op) {
        // An unregistered op may be isolated too.
        if !self.around.is_empty() && (holder.has(ir, Trait::Isolated) || holder.definition(ir).is_none()) {
            self.merged += eliminate_common_subexpressions(ir, holder);
            return;
        }
        for region in Vec::from_iter(holder.regions(ir)) {
            let tree = ir.analysis::<DominatorTree>(region);
            self.around.push((region, tree.clone(), None));
            for &block in tree.preorder() {
                self.block(ir, block);
            }
            self.around.pop();
        }
    }

    fn block(&mut self, ir: &mut Ir, block: Block) {
        let (mut cursor, mut last_write) = (block.cursor(ir), None::<Op>);
        while let Some(op) = cursor.next(ir) {
            if let Some((.., current)) = self.around.last_mut() {
                *current = Some(op);
            }
            if op.regions(ir).len() > 0 {
                with_stack(|| self.regions_of(ir, op));
            }
            let Self { table, around, merged } = self;
            let dominates = |ir: &Ir, earlier: Op| {
                let home = around.iter().rfind(|(region, ..)| earlier.parent_region(ir) == Some(*region));
                let dominates = |(_, tree, current): &(_, Arc<DominatorTree>, Option<Op>)| {
                    Some(tree.dominates(earlier.block(ir)?, (*current)?.block(ir)?))
                };
                home.and_then(dominates) == Some(true)
            };
            let is_fresh = |ir: &Ir, earlier: Op| {
                earlier.block(ir) == Some(block) && last_write.is_none_or(|write| write.is_before(ir, earlier))
            };
            match op.effect(ir) {
                effect if is_mergeable(effect) => *merged += usize::from(table.merge_if(ir, op, dominates)),
                Effect::Reads => *merged += usize::from(table.merge_if(ir, op, is_fresh)),
                Effect::Unknown => last_write = Some(op),
                _ => {}
            }
        }
    }
}
