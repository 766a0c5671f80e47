//! Dominance frontiers, found on demand (Sreedhar and Gao, 1995), since all of them at once can be quadratic.

use std::collections::BinaryHeap;

use super::DominatorTree;
use crate::core::Block;

/// Answers questions about the frontiers of one [`DominatorTree`], reusing its memory between them.
#[derive(Debug)]
pub struct Frontiers<'t> {
    tree: &'t DominatorTree,
    /// The least depth that an edge from each node's subtree leads to, not counting the tree's own edges.
    reach: Vec<u32>,
    marks: Vec<Marks>,
    query: u32,
}

/// The last query in which each thing happened to a node.
#[derive(Clone, Copy, Debug, Default)]
struct Marks {
    queued: u32,
    found: u32,
    visited: u32,
}

impl<'t> Frontiers<'t> {
    /// The frontiers of `tree`. Those of a post-dominator tree are the control dependences.
    pub fn new(tree: &'t DominatorTree) -> Self {
        let mut reach = vec![u32::MAX; tree.nodes.len()];
        for node in tree.preorder().iter().rev().map(|&block| tree.numbers[block]) {
            let joins = tree
                .successors
                .of(node)
                .iter()
                .map(|&target| tree.nodes[target as usize])
                .filter(|target| target.parent != node);
            let own = joins.map(|target| target.depth).fold(reach[node as usize], u32::min);
            let parent = tree.nodes[node as usize].parent as usize;
            (reach[node as usize], reach[parent]) = (own, reach[parent].min(own));
        }
        Self { tree, reach, marks: vec![Marks::default(); tree.nodes.len()], query: 0 }
    }

    /// The blocks where the dominance of `block` ends, in the region's order.
    pub fn of(&mut self, block: Block) -> Vec<Block> {
        self.search([block], false, |_| true)
    }

    /// The iterated frontier of `blocks`, in the region's order: where a variable that they assign needs phis.
    ///
    /// Only blocks that pass `is_wanted` count. Liveness there gives pruned SSA.
    pub fn iterated(
        &mut self,
        blocks: impl IntoIterator<Item = Block>,
        is_wanted: impl FnMut(Block) -> bool,
    ) -> Vec<Block> {
        self.search(blocks, true, is_wanted)
    }

    fn search(
        &mut self,
        blocks: impl IntoIterator<Item = Block>,
        iterates: bool,
        mut is_wanted: impl FnMut(Block) -> bool,
    ) -> Vec<Block> {
        self.query += 1;
        let Self { tree, reach, marks, query } = self;
        let is_first = |mark: &mut u32| std::mem::replace(mark, *query) != *query;
        let starts = blocks.into_iter().filter(|&block| tree.contains(block)).map(|block| tree.numbers[block]);
        let mut deepest: BinaryHeap<_> = starts
            .filter(|&node| is_first(&mut marks[node as usize].queued))
            .map(|node| (tree.nodes[node as usize].depth, node))
            .collect();
        let (mut found, mut stack) = (Vec::new(), Vec::new());
        while let Some((depth, top)) = deepest.pop() {
            stack.push(top);
            while let Some(node) = stack.pop() {
                if reach[node as usize] > depth || !is_first(&mut marks[node as usize].visited) {
                    continue;
                }
                for &target in tree.successors.of(node) {
                    let (target_depth, marks) = (tree.nodes[target as usize].depth, &mut marks[target as usize]);
                    if target_depth <= depth && is_first(&mut marks.found) && is_wanted(tree.blocks[target as usize]) {
                        found.push(target);
                        deepest.extend((iterates && is_first(&mut marks.queued)).then_some((target_depth, target)));
                    }
                }
                stack.extend(tree.children.of(node));
            }
        }
        found.sort_unstable();
        found.into_iter().map(|node| tree.blocks[node as usize]).collect()
    }
}
