//! Writes out each round of a short loop whose number of rounds is known.

use irloom::Mapping;
use irloom::analysis::{DominatorTree, Loops};
use irloom::prelude::*;

use crate::calico::ir::*;
use crate::calico::semantics::eval::{self, Bits, bits_of};

const MAX_ROUNDS: usize = 16;
/// Of all rounds together.
const MAX_OPS: usize = 400;

/// A branch on a phi that starts as a number and changes by a number.
struct Count {
    branch: CondBranch,
    header: Block,
    latch: Block,
    /// What the branch's condition is in each round but the last.
    stays_if: bool,
    /// How many rounds those are.
    rounds: usize,
}

/// What `item` is where `phi` is `number`, if it is that phi, or one op on it and a number.
fn value_at(ir: &Ir, item: Item, phi: Phi, number: Bits) -> Option<Bits> {
    let counter = phi.result.value(ir).into();
    if item == counter {
        return Some(number);
    }
    let op = item.defined_by::<Inst>(ir)?;
    let kind = op.binary_kind().filter(|_| op.operand(ir, 0) == counter)?;
    eval::binary(kind, number, bits_of(ir, op.operand(ir, 1))?, item.ty(ir).int_width()?).ok()
}

impl Count {
    fn at_end_of(ir: &Ir, block: Block) -> Option<Self> {
        let branch = block.terminator(ir)?.cast::<CondBranch>(ir)?;
        let test = branch.condition.defined_by::<ICmp>(ir)?;
        let (tested, limit) = (test.lhs.get(ir), test.rhs.get(ir));
        let definer = tested.as_value().filter(|_| limit.as_constant().is_some())?.defining_op(ir)?;
        let phi = definer.cast::<Phi>(ir).or_else(|| definer.operands(ir).next()?.defined_by(ir))?;
        let first = phi.incoming(ir).find_map(|pair| bits_of(ir, pair.0)).filter(|_| phi.operands(ir).len() == 2)?;
        let (next, latch) = phi.incoming(ir).find(|pair| pair.0.as_value().is_some())?;
        let (limit, width) = (bits_of(ir, limit)?, tested.ty(ir).int_width()?);
        let numbers = std::iter::successors(Some(first), |&number| value_at(ir, next, phi, number));
        let holds =
            |number| Some(eval::compare(test.predicate.get(ir), value_at(ir, tested, phi, number)?, limit, width));
        let mut outcomes = numbers.map_while(holds);
        let stays_if = outcomes.next()?;
        let rounds = 1 + outcomes.take(MAX_ROUNDS).position(|outcome| outcome != stays_if)?;
        Some(Self { branch, header: phi.block(ir)?, latch, stays_if, rounds })
    }

    /// Where the branch leads to stay in the loop, and to leave it.
    fn targets(&self, ir: &Ir) -> [Block; 2] {
        let [if_true, if_false] = [self.branch.if_true.get(ir), self.branch.if_false.get(ir)];
        if self.stays_if { [if_true, if_false] } else { [if_false, if_true] }
    }

    /// Whether copies of `blocks`, which are its loop, are right and worth their size.
    fn suits(&self, ir: &Ir, blocks: &[Block]) -> bool {
        let is_inside = |block: Option<Block>| block.is_some_and(|block| blocks.contains(&block));
        let ops = || blocks.iter().flat_map(|block| block.ops(ir));
        let is_plain = |op: Op| match op.cast::<Inst>(ir) {
            Some(Inst::Call(_) | Inst::Alloca(_) | Inst::Label(_) | Inst::IndirectBranch(_) | Inst::SetJump(_)) => {
                false
            }
            other => other.is_some() || op.is::<Phi>(ir),
        };
        // After another exit, only a phi can choose among the copies of a value.
        let is_contained = |found: irloom::Use| {
            is_inside(if found.op.is_phi(ir) {
                Some(found.op.incoming_block(ir, found.index))
            } else {
                found.op.block(ir)
            })
        };
        let exits = blocks.iter().flat_map(|block| block.successors(ir)).filter(|&next| !is_inside(Some(next)));
        let is_entry = |edge: irloom::Use| {
            matches!(edge.op.cast(ir), Some(Inst::Branch(_) | Inst::CondBranch(_) | Inst::Switch(_)))
        };
        let [stay, exit] = self.targets(ir);
        ops().nth(MAX_OPS / self.rounds).is_none()
            && is_inside(Some(stay))
            && !is_inside(Some(exit))
            && self.header.branches(ir).count() == 2
            && self.header.branches(ir).all(is_entry)
            && self.header.predecessors(ir).all(|from| is_inside(Some(from)) == (from == self.latch))
            && ops().all(is_plain)
            && (exits.count() == 1
                || ops().flat_map(|op| op.results(ir)).flat_map(|own| own.uses(ir)).all(is_contained))
    }

    /// Puts a copy of one round before the loop. `blocks` are in the preorder of the dominator tree.
    fn peel(&self, ir: &mut Ir, blocks: &[Block]) -> Option<()> {
        let edge = self.header.branches(ir).find(|edge| edge.op.block(ir) != Some(self.latch))?;
        let (before, mut mapping) = (edge.op.block(ir)?, Mapping::new());
        let position = |ir: &Ir, phi: Op, from: Block| phi.incoming(ir).position(|pair| pair.1 == from);
        let carried = Vec::from_iter(self.header.phis(ir));
        for &phi in &carried {
            mapping.map_value(phi.result(ir, 0), phi.operand(ir, position(ir, phi, before)?));
        }
        // The header is left out of the mapping, so the copy's back edge leads on to the loop itself.
        let copies = Vec::from_iter(blocks.iter().map(|_| ir.detached_block()));
        for (&block, &copy) in blocks.iter().zip(&copies) {
            copy.move_before(ir, self.header);
            if block != self.header {
                mapping.map_block(block, copy);
            }
        }
        let copy_of = |block: Block| Some(copies[blocks.iter().position(|&own| own == block)?]);
        let mut phis = Vec::new();
        for (&block, &copy) in blocks.iter().zip(&copies) {
            for op in Vec::from_iter(block.ops(ir).filter(|op| !carried.contains(op))) {
                let location = op.location(ir);
                let mut b = Builder::at_end(ir, copy);
                b.set_location(location);
                if op == *self.branch {
                    let stay = mapping.block(self.targets(&b)[0]);
                    Branch::build(&mut b, stay);
                } else if op.is_phi(&b) {
                    let ty = op.result(&b, 0).ty(&b);
                    let phi = Phi::build(&mut b, ty);
                    mapping.map_value(op.result(&b, 0), phi.result.value(&b));
                    phis.push((op, *phi));
                } else {
                    let copied = b.clone_op(op, &mut mapping);
                    b.insert(copied);
                }
            }
        }
        let mut pairs = Vec::new();
        for (phi, copy) in phis {
            pairs.extend(phi.incoming(ir).map(|pair| (copy, pair)));
        }
        for &block in blocks.iter().filter(|&&block| Some(block) != self.branch.block(ir)) {
            let leaving = block.outgoing(ir).filter(|pair| pair.op.block(ir).and_then(copy_of).is_none());
            pairs.extend(leaving.map(|pair| (pair.op, (pair.op.operand(ir, pair.index), block))));
        }
        for (phi, (item, from)) in pairs {
            phi.add_incoming(ir, mapping.item(item), copy_of(from)?);
        }
        for phi in carried {
            let (first, next) = (position(ir, phi, before)?, phi.operand(ir, position(ir, phi, self.latch)?));
            phi.set_operand(ir, first, mapping.item(next));
            phi.set_incoming_block(ir, first, copy_of(self.latch)?);
        }
        edge.op.set_successor(ir, edge.index, copies[0]);
        Some(())
    }
}

/// Unrolls innermost loops. What is left of each is its last test, for the canonical patterns to settle.
pub(super) fn run(ir: &mut Ir, body: Region) -> usize {
    let tests = Vec::from_iter(body.blocks(ir).filter(|&block| Count::at_end_of(ir, block).is_some()));
    if tests.is_empty() {
        return 0;
    }
    let (tree, loops) = (ir.analysis::<DominatorTree>(body), ir.analysis::<Loops>(body));
    let mut members = SideTable::<Block, Vec<Block>>::new();
    for (block, header) in tree.preorder().iter().filter_map(|&block| Some((block, loops.innermost(block)?))) {
        members[header].push(block);
    }
    let mut unroll = |test: Block| {
        // The loop before may have changed the edge into this one.
        let count = Count::at_end_of(ir, test).filter(|count| tree.dominates(test, count.latch))?;
        let size = members[count.header].len();
        let is_innermost = (1..=MAX_OPS).contains(&size) && size == loops.size(count.header);
        if !is_innermost || loops.innermost(test) != Some(count.header) {
            return None;
        }
        // Taken, so that a loop with many such tests is judged once.
        let blocks = Some(std::mem::take(&mut members[count.header])).filter(|blocks| count.suits(ir, blocks))?;
        (0..count.rounds).try_for_each(|_| count.peel(ir, &blocks))?;
        count.branch.condition.set(ir, !count.stays_if);
        Some(())
    };
    tests.into_iter().filter_map(&mut unroll).count()
}
