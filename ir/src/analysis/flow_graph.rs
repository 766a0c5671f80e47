//! A region's control flow as numbered nodes, which the analyses walk without touching the IR.

use crate::core::{Block, Ir, Region, SideTable};

pub(super) const NONE: u32 = u32::MAX;

/// Lists of neighbours, packed into one vector.
#[derive(Clone, Debug, Default)]
pub(super) struct Adjacency {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Adjacency {
    /// Each node's list keeps the order of `edges`.
    pub(super) fn new(node_count: usize, edges: impl DoubleEndedIterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; node_count + 1];
        edges.clone().for_each(|(from, _)| starts[from as usize] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut targets = vec![0; starts[node_count] as usize];
        for (from, to) in edges.rev() {
            starts[from as usize] -= 1;
            targets[starts[from as usize] as usize] = to;
        }
        Self { starts, targets }
    }

    #[inline]
    pub(super) fn of(&self, node: u32) -> &[u32] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// Visits what `root` reaches, depth first. `enter` gets a node and its parent, and says whether it is new.
    pub(super) fn depth_first(&self, root: u32, mut enter: impl FnMut(u32, u32) -> bool, mut leave: impl FnMut(u32)) {
        let mut stack = Vec::new();
        stack.extend(enter(root, NONE).then(|| (root, self.of(root).iter())));
        while let Some((node, rest)) = stack.last_mut() {
            match rest.next() {
                Some(&next) if enter(next, *node) => stack.push((next, self.of(next).iter())),
                Some(_) => {}
                None => {
                    leave(*node);
                    stack.pop();
                }
            }
        }
    }
}

/// The blocks of a region, numbered in their order, and the edges between them.
pub(super) struct FlowGraph {
    pub(super) blocks: Vec<Block>,
    pub(super) numbers: SideTable<Block, u32>,
    pub(super) edges: Vec<(u32, u32)>,
}

impl FlowGraph {
    pub(super) fn new(ir: &Ir, region: Region) -> Self {
        let blocks: Vec<Block> = region.blocks(ir).collect();
        let mut numbers = SideTable::with_default(NONE);
        (0..).zip(&blocks).for_each(|(number, &block)| numbers[block] = number);
        let mut edges = Vec::with_capacity(blocks.len() * 2);
        for (from, block) in (0..).zip(&blocks) {
            block.successors(ir).map(|to| numbers[to]).filter(|&to| to != NONE).for_each(|to| edges.push((from, to)));
        }
        Self { blocks, numbers, edges }
    }
}

/// The blocks that a region's entry reaches. Each comes before its successors, except along back edges.
pub fn reverse_post_order(ir: &Ir, region: Region) -> Vec<Block> {
    let FlowGraph { blocks, edges, .. } = FlowGraph::new(ir, region);
    let (mut seen, mut order) = (vec![false; blocks.len()], Vec::with_capacity(blocks.len()));
    if !blocks.is_empty() {
        // Visiting the last successor first puts the first one next in the result.
        let successors = Adjacency::new(blocks.len(), edges.iter().rev().copied());
        successors.depth_first(
            0,
            |node, _| !std::mem::replace(&mut seen[node as usize], true),
            |node| order.push(blocks[node as usize]),
        );
    }
    order.reverse();
    order
}
