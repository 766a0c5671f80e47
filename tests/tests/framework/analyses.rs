//! The analyses against their definitions, on seeded random graphs: irreducible and unreachable parts too.

use std::sync::Arc;

use irloom::analysis::{Dataflow, DominatorTree, Frontiers, Liveness, Loops, Solution};
use irloom::prelude::*;
use irloom_tests::odd::{Fork, Scope};

struct Graph {
    ir: Ir,
    region: Region,
    blocks: Vec<Block>,
    edges: Vec<Vec<usize>>,
}

fn graph(context: &Context, seed: u64) -> Graph {
    let (mut ir, mut random) = (Ir::new(context), fastrand::Rng::with_seed(seed));
    let (region, count) =
        (Scope::build(&mut Builder::detached(&mut ir), Attribute::UNIT).body.region(&ir), random.usize(2..16));
    let blocks: Vec<Block> = (0..count).map(|_| region.add_block(&mut ir, &[])).collect();
    let edges: Vec<Vec<usize>> = (0..count)
        .map(|_| (0..[0, 1, 1, 2, 2, 3][random.usize(..6)]).map(|_| random.usize(1..count)).collect())
        .collect();
    for (&block, targets) in blocks.iter().zip(&edges) {
        Fork::build(&mut Builder::at_end(&mut ir, block), targets.iter().map(|&target| blocks[target]));
    }
    Graph { ir, region, blocks, edges }
}

fn graphs() -> impl Iterator<Item = Graph> {
    let context = Context::new(irloom_tests::registry());
    (0..600).map(move |seed| graph(&context, seed))
}

impl Graph {
    fn reaches(&self, from: usize, is_goal: impl Fn(usize) -> bool, without: Option<usize>) -> bool {
        let (mut seen, mut pending) = (vec![false; self.edges.len()], vec![from]);
        while let Some(node) = pending.pop() {
            if Some(node) != without && !std::mem::replace(&mut seen[node], true) {
                pending.extend(&self.edges[node]);
            }
        }
        (0..seen.len()).any(|node| seen[node] && is_goal(node))
    }

    fn dominates(&self, a: usize, b: usize) -> bool {
        self.reaches(0, |node| node == b, None) && !self.reaches(0, |node| node == b, Some(a))
    }

    fn frontier(&self, a: usize) -> impl Iterator<Item = usize> {
        let nodes = 0..self.edges.len();
        nodes.clone().filter(move |&b| {
            (a == b || !self.dominates(a, b))
                && nodes.clone().any(|from| self.edges[from].contains(&b) && self.dominates(a, from))
        })
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.edges.len()).flat_map(|a| (0..self.edges.len()).map(move |b| (a, b)))
    }
}

#[test]
fn dominators_and_post_dominators_match_their_definitions() {
    for graph in graphs() {
        let (tree, post) =
            (DominatorTree::new(&graph.ir, graph.region), DominatorTree::post_dominators(&graph.ir, graph.region));
        let is_exit = |node: usize| graph.edges[node].is_empty();
        for (a, b) in graph.pairs() {
            assert_eq!(
                tree.dominates(graph.blocks[a], graph.blocks[b]),
                graph.dominates(a, b),
                "{a} over {b} in {:?}",
                graph.edges
            );
            let post_dominates = graph.reaches(b, is_exit, None) && !graph.reaches(b, is_exit, Some(a));
            assert_eq!(
                post.dominates(graph.blocks[a], graph.blocks[b]),
                post_dominates,
                "{a} after {b} in {:?}",
                graph.edges
            );
        }
    }
}

#[test]
fn frontiers_match_their_definition() {
    for graph in graphs().take(300) {
        let tree = DominatorTree::new(&graph.ir, graph.region);
        let mut frontiers = Frontiers::new(&tree);
        for (node, &block) in graph.blocks.iter().enumerate() {
            let mut closure = std::collections::BTreeSet::from_iter(graph.frontier(node));
            assert!(
                frontiers.of(block).into_iter().eq(closure.iter().map(|&node| graph.blocks[node])),
                "of {node} in {:?}",
                graph.edges
            );
            while let Some(more) =
                closure.clone().into_iter().flat_map(|node| graph.frontier(node)).find(|node| !closure.contains(node))
            {
                closure.insert(more);
            }
            assert!(
                frontiers.iterated([block], |_| true).into_iter().eq(closure.iter().map(|&node| graph.blocks[node])),
                "from {node} in {:?}",
                graph.edges
            );
        }
    }
}

#[test]
fn loops_match_their_definition() {
    for graph in graphs() {
        let loops = graph.ir.analysis::<Loops>(graph.region);
        for (header, node) in graph.pairs() {
            let is_latch = |latch: usize| graph.edges[latch].contains(&header) && graph.dominates(header, latch);
            let is_inside = graph.dominates(header, node)
                && if node == header {
                    (0..graph.edges.len()).any(is_latch)
                } else {
                    graph.reaches(node, is_latch, Some(header))
                };
            assert_eq!(
                loops.contains(graph.blocks[header], graph.blocks[node]),
                is_inside,
                "{node} in the loop of {header} in {:?}",
                graph.edges
            );
        }
    }
}

#[test]
fn a_phis_item_is_live_only_to_the_end_of_its_predecessor() {
    let text = "toy.func @f(%a: num, %b: num) {\n^entry:\ntoy.jump ^loop\n^loop:\n%p = phi [%a, ^entry], [%q, ^loop] : num\n%q = toy.add %p, %b\ntoy.if_zero %q then ^exit else ^loop\n^exit:\ntoy.return %p\n}";
    let ir = Ir::parse(&Context::new(irloom_tests::registry()), text).unwrap();
    let region = irloom::transform::regions_in(&ir, ir.root())[1];
    let (liveness, names) = (ir.analysis::<Liveness>(region), |values: &[Value]| {
        values.iter().map(|value| value.name(&ir).unwrap().text(&ir)).collect::<String>()
    });
    let sets: Vec<_> = region
        .blocks(&ir)
        .map(|block| format!("{}>{}", names(liveness.live_in(block)), names(liveness.live_out(block))))
        .collect();
    assert_eq!(sets, [">ab", "b>bpq", "p>"]);
}

#[test]
fn an_analysis_is_kept_until_an_edit_outdates_it() {
    let Graph { mut ir, region, blocks, .. } = graphs().next().unwrap();
    let (tree, liveness) = (ir.analysis::<DominatorTree>(region), ir.analysis::<Liveness>(region));
    irloom::builtin::Comment::build(&mut Builder::at_end(&mut ir, blocks[0]), "no branch");
    assert!(Arc::ptr_eq(&tree, &ir.analysis(region)) && !Arc::ptr_eq(&liveness, &ir.analysis(region)));
    blocks[0].terminator(&ir).unwrap().erase(&mut ir);
    Fork::build(&mut Builder::at_end(&mut ir, blocks[0]), []);
    assert_eq!(ir.analysis::<DominatorTree>(region).preorder(), [blocks[0]]);
}

#[test]
fn a_value_is_available_after_its_definition_and_in_the_blocks_that_it_dominates() {
    let text = "toy.func @f(%a: num) {\ntoy.if_zero %a then ^side else ^exit\n^side:\n%b = toy.add %a, %a\ntoy.jump ^exit\n^exit:\ntoy.return %a\n}";
    let ir = Ir::parse(&Context::new(irloom_tests::registry()), text).unwrap();
    let region = irloom::transform::regions_in(&ir, ir.root())[1];
    let (tree, ops) = (DominatorTree::new(&ir, region), Vec::from_iter(region.ops(&ir)));
    let at_each = |value: Value| Vec::from_iter(ops.iter().map(|&op| tree.is_available(&ir, value, op)));
    assert_eq!(at_each(region.entry(&ir).unwrap().argument(&ir, 0)), [true; 4]);
    assert_eq!(at_each(ops[1].result(&ir, 0)), [false, false, true, false]);
}

/// Knows nothing of values, and always takes the first successor.
struct FirstWay;

impl Dataflow for FirstWay {
    type Fact = ();

    fn anything(&self, _: &Ir, _: Value) {}
    fn constant(&self, _: &Ir, _: Attribute) {}
    fn join(&self, (): &(), (): &()) {}
    fn transfer(&self, _: &Ir, _: Op, _: &[()], _: Value) {}

    fn taken(&self, ir: &Ir, op: Op, _: &[()]) -> Option<usize> {
        op.successors(ir).next().map(|_| 0)
    }
}

#[test]
fn the_solver_reaches_blocks_only_along_the_edges_that_are_taken() {
    for mut graph in graphs().take(100) {
        let solution = Solution::new(&graph.ir, graph.region.parent(&graph.ir).unwrap(), &FirstWay);
        graph.edges.iter_mut().for_each(|targets| targets.truncate(1));
        for (node, &block) in graph.blocks.iter().enumerate() {
            assert_eq!(solution.is_reachable(block), graph.reaches(0, |found| found == node, None));
        }
    }
}
