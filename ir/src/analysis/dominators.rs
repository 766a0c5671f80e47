//! Dominators by semi-NCA (Georgiadis, *Linear-Time Algorithms for Dominators and Related Problems*, 2005).

use super::flow_graph::{Adjacency, FlowGraph, NONE};
use crate::core::{Block, Ir, Op, Region, SideTable, Value};

/// The dominator tree of a region, or its post-dominator tree. Queries take constant time.
///
/// It describes the region as it was: make a new one after changing blocks or branches.
///
/// ```
/// # use irloom::prelude::*;
/// #[derive(Operation, Clone, Copy)]
/// #[op(name = "toy.func")]
/// struct Func {
///     body: Body,
/// }
///
/// #[derive(Operation, Clone, Copy)]
/// #[op(name = "toy.fork", is(Terminator))]
/// struct Fork {
///     targets: Successors,
/// }
///
/// let mut ir = Ir::new(&Context::new(Registry::new()));
/// let body = Func::build(&mut Builder::detached(&mut ir)).body;
/// let [entry, side, exit] = [(); 3].map(|()| body.add_block(&mut ir, &[]));
/// Fork::build(&mut Builder::at_end(&mut ir, entry), [side, exit]);
/// Fork::build(&mut Builder::at_end(&mut ir, side), [exit]);
/// let tree = ir.analysis::<irloom::analysis::DominatorTree>(body.region(&ir));
/// assert!(tree.dominates(entry, exit) && !tree.dominates(side, exit));
/// ```
#[derive(Clone, Debug)]
pub struct DominatorTree {
    pub(super) blocks: Vec<Block>,
    pub(super) numbers: SideTable<Block, u32>,
    /// The edges in the tree's direction. The node after the blocks is a root that leads to the entry, or to every exit.
    pub(super) successors: Adjacency,
    pub(super) children: Adjacency,
    pub(super) nodes: Vec<Node>,
    preorder: Vec<Block>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub(super) parent: u32,
    pub(super) depth: u32,
    /// The subtree's stretch of the preorder. `NONE` for a block that is not in the tree.
    pub(super) first: u32,
    end: u32,
}

impl DominatorTree {
    /// The dominators. Blocks that the entry does not reach are not in the tree.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let mut graph = FlowGraph::new(ir, region);
        let root = graph.blocks.len() as u32;
        graph.edges.extend((root > 0).then_some((root, 0)));
        Self::of(graph)
    }

    /// The post-dominators. Blocks that reach no exit, as in an endless loop, are not in the tree.
    pub fn post_dominators(ir: &Ir, region: Region) -> Self {
        let mut graph = FlowGraph::new(ir, region);
        graph.edges.iter_mut().for_each(|(from, to)| std::mem::swap(from, to));
        let root = graph.blocks.len() as u32;
        graph.edges.extend(
            (0..root)
                .filter(|&block| graph.blocks[block as usize].successors(ir).next().is_none())
                .map(|exit| (root, exit)),
        );
        Self::of(graph)
    }

    fn of(FlowGraph { blocks, numbers, edges }: FlowGraph) -> Self {
        let (root, count) = (blocks.len() as u32, blocks.len() + 1);
        let successors = Adjacency::new(count, edges.iter().copied());
        let parents =
            immediate_dominators(&successors, &Adjacency::new(count, edges.iter().map(|&(from, to)| (to, from))), root);
        let children = Adjacency::new(
            count,
            (0..root).map(|node| (parents[node as usize], node)).filter(|&(parent, _)| parent != NONE),
        );
        let mut nodes: Vec<Node> =
            parents.iter().map(|&parent| Node { parent, depth: 0, first: NONE, end: 0 }).collect();
        let mut order = Vec::with_capacity(count);
        let enter = |node: u32, parent: u32| {
            if node != root {
                (nodes[node as usize].depth, nodes[node as usize].first) =
                    (nodes[parent as usize].depth + 1, order.len() as u32);
                order.push(node);
            }
            true
        };
        children.depth_first(root, enter, |_| {});
        for &node in order.iter().rev() {
            let Node { parent, first, end, .. } = nodes[node as usize];
            nodes[node as usize].end = end.max(first + 1);
            nodes[parent as usize].end = nodes[parent as usize].end.max(end.max(first + 1));
        }
        let preorder = order.iter().map(|&node| blocks[node as usize]).collect();
        Self { blocks, numbers, successors, children, nodes, preorder }
    }

    #[inline]
    fn node(&self, block: Block) -> Option<&Node> {
        self.nodes.get(self.numbers[block] as usize).filter(|node| node.first != NONE)
    }

    /// Whether the block is in the tree: for dominators, whether it is reachable.
    #[inline]
    pub fn contains(&self, block: Block) -> bool {
        self.node(block).is_some()
    }

    /// Whether every path to `block` passes through `dominator`. A block in the tree dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.node(dominator)
            .zip(self.node(block))
            .is_some_and(|(above, below)| (above.first..above.end).contains(&below.first))
    }

    /// Whether `value` is defined on every path to `op`. Both are directly in the tree's region.
    #[track_caller]
    pub fn is_available(&self, ir: &Ir, value: Value, op: Op) -> bool {
        match value.block(ir).zip(op.block(ir)) {
            Some((home, block)) if home == block => {
                value.defining_op(ir).is_none_or(|definer| definer.is_before(ir, op))
            }
            blocks => blocks.is_some_and(|(home, block)| self.dominates(home, block)),
        }
    }

    /// The block's parent in the tree.
    #[inline]
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.blocks.get(self.node(block)?.parent as usize).copied()
    }

    /// The blocks whose parent it is, in the region's order.
    pub fn children(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + '_ {
        let children = if self.contains(block) { self.children.of(self.numbers[block]) } else { &[] };
        children.iter().map(|&child| self.blocks[child as usize])
    }

    /// How many blocks lie above it in the tree.
    #[inline]
    pub fn depth(&self, block: Block) -> Option<usize> {
        self.node(block).map(|node| node.depth as usize - 1)
    }

    /// The blocks of the tree, each directly before those that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }
}

/// Each node's immediate dominator, or `NONE`. Inside, nodes go by their number in a depth-first search.
fn immediate_dominators(successors: &Adjacency, predecessors: &Adjacency, root: u32) -> Vec<u32> {
    let count = root as usize + 1;
    let (mut numbers, mut nodes, mut parents) =
        (vec![NONE; count], Vec::with_capacity(count), Vec::with_capacity(count));
    let enter = |node: u32, parent: u32| {
        let is_new = numbers[node as usize] == NONE;
        if is_new {
            parents.push(numbers.get(parent as usize).copied().unwrap_or(0));
            numbers[node as usize] = nodes.len() as u32;
            nodes.push(node);
        }
        is_new
    };
    successors.depth_first(root, enter, |_| {});

    // `least[v]` is the least semi-dominator on the compressed path from `v` to `ancestors[v]`.
    let (mut semi, mut ancestors, mut path) = (Vec::from_iter(0..nodes.len() as u32), parents.clone(), Vec::new());
    let mut least = semi.clone();
    for current in (1..nodes.len()).rev() {
        for start in predecessors
            .of(nodes[current])
            .iter()
            .map(|&node| numbers[node as usize] as usize)
            .filter(|&number| number != NONE as usize)
        {
            let mut top = start;
            while top > current && ancestors[top] as usize > current {
                path.push(top);
                top = ancestors[top] as usize;
            }
            while let Some(below) = path.pop() {
                (least[below], ancestors[below]) = (least[below].min(least[top]), ancestors[top]);
                top = below;
            }
            semi[current] = semi[current].min(least[start]);
        }
        least[current] = semi[current];
    }

    // `skips` are jump pointers up the tree, so that a deep nest costs a logarithm and not a walk.
    let (mut skips, mut depths) = (vec![0u32; nodes.len()], vec![0u32; nodes.len()]);
    let mut dominators = vec![NONE; count];
    for current in 1..nodes.len() {
        let mut above = parents[current] as usize;
        while above as u32 > semi[current] {
            above = if skips[above] > semi[current] { skips[above] } else { parents[above] } as usize;
        }
        let skip = skips[above] as usize;
        let is_even = depths[above] - depths[skip] == depths[skip] - depths[skips[skip] as usize];
        (parents[current], depths[current], skips[current]) =
            (above as u32, depths[above] + 1, if is_even { skips[skip] } else { above as u32 });
        dominators[nodes[current] as usize] = nodes[above];
    }
    dominators
}
