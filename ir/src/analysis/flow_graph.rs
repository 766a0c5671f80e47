//! A region's control flow as numbered nodes, which the analyses walk without touching the IR.

use crate::core::{Block, Ir, Region, SideTable};

pub(super) const NONE: u32 = u32::MAX;
/// Most regions have no more.
const USUAL_BLOCKS: usize = 64;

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
        let mut stack = Vec::with_capacity(self.starts.len());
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
        let (mut blocks, mut numbers) = (Vec::with_capacity(USUAL_BLOCKS), SideTable::with_default(NONE));
        for block in region.blocks(ir) {
            numbers[block] = blocks.len() as u32;
            blocks.push(block);
        }
        let mut edges = Vec::with_capacity(blocks.len() * 2 + 1);
        for (from, block) in (0..).zip(&blocks) {
            block.successors(ir).map(|to| numbers[to]).filter(|&to| to != NONE).for_each(|to| edges.push((from, to)));
        }
        Self { blocks, numbers, edges }
    }
}

/// The blocks that a region's entry reaches. Each comes before its successors, except along back edges.
pub fn reverse_post_order(ir: &Ir, region: Region) -> Vec<Block> {
    let (mut seen, mut order) = (SideTable::<Block, bool>::new(), Vec::with_capacity(USUAL_BLOCKS));
    let mut stack = Vec::with_capacity(USUAL_BLOCKS / 4);
    let mut enter = |block: Block| {
        let is_new = !std::mem::replace(&mut seen[block], true) && block.parent_region(ir) == Some(region);
        // Visiting the last successor first puts the first one next in the result.
        is_new.then(|| (block, block.successors(ir).rev()))
    };
    stack.extend(region.entry(ir).and_then(&mut enter));
    while let Some((block, rest)) = stack.last_mut() {
        match rest.find_map(&mut enter) {
            Some(next) => stack.push(next),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
