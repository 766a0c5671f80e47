//! Jump threading with copies: the predecessors that decide a small block's branch get a copy of it without the test.

use irloom::analysis::DominatorTree;
use irloom::interfaces::Effect;
use irloom::prelude::*;
use irloom::transform::erase_unreachable_blocks;
use irloom::{Mapping, Use};

use super::phis::{pairs_into, remove_pairs_into};
use super::{implied, mem2reg};
use crate::calico::ir::*;

/// Of a block that is copied, with its phis and its branch.
const MAX_OPS: usize = 10;
const MAX_PREDECESSORS: usize = 32;

/// A block's branch, and the predecessors after which its condition is false, and true.
struct Decision {
    block: Block,
    branch: CondBranch,
    sources: [Vec<Block>; 2],
}

impl Decision {
    fn at(ir: &Ir, tree: &DominatorTree, block: Block) -> Option<Self> {
        let branch = block.terminator(ir)?.cast::<CondBranch>(ir)?;
        let condition = branch.condition.get(ir).as_value()?;
        // A way past a loop's header would be a second entry to the loop.
        if block.branches(ir).nth(MAX_PREDECESSORS).is_some()
            || block.predecessors(ir).any(|from| tree.dominates(block, from))
        {
            return None;
        }
        let mut this = Self { block, branch, sources: Default::default() };
        for edge in block.branches(ir) {
            let (from, is_direct) = (edge.op.block(ir)?, edge.op.is::<Branch>(ir) || edge.op.is::<CondBranch>(ir));
            if is_direct && let Some(answer) = implied::on_edge(ir, from, block, condition.into()) {
                let sources = &mut this.sources[usize::from(answer)];
                sources.extend((!sources.contains(&from)).then_some(from));
            }
        }
        this.sources.iter().any(|sources| !sources.is_empty()).then_some(this)
    }

    fn can_copy(&self, ir: &Ir) -> bool {
        let is_plain = |op: Op| {
            op.effect(ir) == Effect::None && op.regions(ir).len() == 0
                || matches!(op.cast(ir), Some(Inst::Load(_) | Inst::Store(_) | Inst::CondBranch(_)))
                || op.is_phi(ir)
        };
        self.block.ops(ir).nth(MAX_OPS).is_none()
            && self.block.ops(ir).all(is_plain)
            && self.block.outgoing(ir).nth(MAX_OPS * MAX_PREDECESSORS).is_none()
    }

    /// Passes each value that other blocks use through a stack slot, so that a copy can set it too.
    fn spill_values(&self, ir: &mut Ir, entry: Block, slots: &mut Vec<Alloca>) {
        for value in Vec::from_iter(self.block.ops(ir).flat_map(|op| op.results(ir))) {
            let reader = |Use { op, index, .. }| match op.is_phi(ir) {
                true => op.incoming_block(ir, index).terminator(ir),
                false => Some(op),
            };
            let uses = value.uses(ir).filter_map(|found| Some((found, reader(found)?)));
            let outside = Vec::from_iter(uses.filter(|(_, reader)| reader.block(ir) != Some(self.block)));
            if outside.is_empty() {
                continue;
            }
            let (ty, start) = (value.ty(ir), InsertPoint::start_of(ir, entry));
            let b = &mut Builder::before(ir, *self.branch);
            let slot = Alloca::build(b.set_point(start), ty);
            Store::build(b.set_point(InsertPoint::Before(*self.branch)), value, slot.address);
            for (found, reader) in outside {
                let loaded = Load::build(b.set_point(InsertPoint::Before(reader)), slot.address, ty).result.value(b);
                found.op.set_operand(b, found.index, loaded);
            }
            slots.push(slot);
        }
    }

    fn copy_for(&self, ir: &mut Ir, answer: bool) {
        let (block, sources) = (self.block, &self.sources[usize::from(answer)]);
        let target = if answer { self.branch.if_true } else { self.branch.if_false }.get(ir);
        let (copy, mut mapping) = (ir.detached_block(), Mapping::new());
        copy.move_after(ir, block);
        for op in Vec::from_iter(block.ops(ir)) {
            let location = op.location(ir);
            let b = &mut Builder::at_end(ir, copy);
            b.set_location(location);
            if op == *self.branch {
                Branch::build(b, target);
            } else if op.is_phi(b) {
                let pairs = Vec::from_iter(op.incoming(b).filter(|pair| sources.contains(&pair.1)));
                let (value, ty) = (op.result(b, 0), op.result(b, 0).ty(b));
                mapping.map_value(value, Phi::builder(b, ty).incoming(pairs).build().result.value(b));
            } else {
                let copied = b.clone_op(op, &mut mapping);
                b.insert(copied);
            }
        }
        for (phi, item) in pairs_into(ir, block, target) {
            phi.add_incoming(ir, mapping.item(item), copy);
        }
        sources.iter().for_each(|&from| remove_pairs_into(ir, from, block));
        let edges = block.branches(ir).filter(|edge| edge.op.block(ir).is_some_and(|from| sources.contains(&from)));
        for edge in Vec::from_iter(edges) {
            edge.op.set_successor(ir, edge.index, copy);
        }
    }
}

pub(super) fn run(ir: &mut Ir, body: Region) -> usize {
    let (Some(entry), Some(owner)) = (body.entry(ir), body.parent(ir)) else { return 0 };
    let tree = ir.analysis::<DominatorTree>(body);
    // All are found first, since slots would hide which values are the same. A copy only takes paths away from an edge.
    let decisions = Vec::from_iter(body.blocks(ir).filter_map(|block| Decision::at(ir, &tree, block)));
    let (mut slots, mut count) = (Vec::new(), 0);
    for decision in decisions {
        let answers = [false, true].into_iter().filter(|&answer| !decision.sources[usize::from(answer)].is_empty());
        let answers = Vec::from_iter(answers);
        // Predecessors that are copies themselves were not asked.
        let is_unanimous = |answer: bool| {
            decision.block.predecessors(ir).all(|from| decision.sources[usize::from(answer)].contains(&from))
        };
        match answers[..] {
            [answer] if is_unanimous(answer) => decision.branch.condition.set(ir, answer),
            _ if decision.can_copy(ir) => {
                decision.spill_values(ir, entry, &mut slots);
                answers.into_iter().for_each(|answer| decision.copy_for(ir, answer));
            }
            _ => continue,
        }
        count += 1;
    }
    erase_unreachable_blocks(ir, owner);
    mem2reg::promote_all(ir, body, slots);
    count
}
