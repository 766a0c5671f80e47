//! Terminators, branches and phis.

use smallvec::SmallVec;

use super::Verifier;
use crate::core::definition::{OpDef, RegionKind};
use crate::core::{Block, Diagnostic, Ir, Op, Region, Trait, Type};

/// A block as a message calls it.
fn label(ir: &Ir, block: Block) -> String {
    let number = || std::iter::successors(block.previous(ir), |block| block.previous(ir)).count();
    block.name(ir).map_or_else(|| format!("`^bb{}`", number()), |name| format!("`^{}`", name.text(ir)))
}

impl Verifier<'_> {
    pub(super) fn block(&mut self, owner: Op, region: Region, block: Block) {
        let ir = self.ir;
        let (mut last, mut predecessors) = (None, None);
        let (mut has_ended, mut is_among_phis) = (false, true);
        for (op, table, may_branch) in block.glances(ir).filter(|(_, table, _)| !table.has(Trait::Metadata)) {
            if let Some(early) = last.filter(|_| has_ended) {
                self.fault(early, "it ends its block, but another op follows it");
            }
            if table.is_phi() {
                if !is_among_phis {
                    self.fault(op, "phis must come before the other ops of their block");
                }
                self.phi(op, predecessors.get_or_insert_with(|| sorted(block.predecessors(ir), true)));
            }
            has_ended = table.has(Trait::Terminator) || may_branch && op.successors(ir).len() > 0;
            (last, is_among_phis) = (Some(op), table.is_phi());
        }
        if region.kind(ir) == RegionKind::ControlFlow
            && !last.is_some_and(|last| last.definition(ir).is_none_or(|last| last.has(Trait::Terminator)))
        {
            let place = last.unwrap_or(owner).location(ir);
            self.unfinished.push(Diagnostic::error(
                place,
                format!("the block {} of `{}` does not end in a terminator", label(ir, block), owner.name(ir)),
            ));
        }
    }

    fn phi(&mut self, phi: Op, predecessors: &[Block]) {
        let ir = self.ir;
        let listed = sorted(phi.incoming(ir).map(|(_, block)| block), false);
        if *listed == *predecessors {
            return;
        }
        let lacks =
            |list: &[Block], block: &Block| list.binary_search_by_key(&block.number(), |known| known.number()).is_err();
        // The lists are sorted by ids, which differ from run to run, so each message takes its block from the IR's own lists.
        let first = |blocks: &mut dyn Iterator<Item = Block>| {
            let blocks = sorted(blocks, true);
            let incoming = phi.incoming(ir).map(|(_, block)| block);
            incoming.chain(phi.block(ir)?.predecessors(ir)).find(|block| !lacks(&blocks, block))
        };
        if let Some(twice) = first(&mut listed.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0])) {
            self.fault(phi, format_args!("it lists {} twice", label(ir, twice)));
        }
        if let Some(stranger) = first(&mut listed.iter().copied().filter(|block| lacks(predecessors, block))) {
            self.fault(phi, format_args!("it lists {}, which is no predecessor of its block", label(ir, stranger)));
        }
        if let Some(missing) = first(&mut predecessors.iter().copied().filter(|block| lacks(&listed, block))) {
            self.fault(phi, format_args!("it has no item for the predecessor {}", label(ir, missing)));
        }
    }

    pub(super) fn successors(&mut self, op: Op) {
        let ir = self.ir;
        let (region, may_pass) = (op.parent_region(ir), op.definition(ir).is_some_and(OpDef::passes_arguments));
        for (index, target) in op.successors(ir).enumerate() {
            if region.is_none() || target.parent_region(ir) != region {
                self.fault(op, "it branches to a block outside its region");
            } else if target.previous(ir).is_none() {
                self.fault(op, "it branches to its region's entry block, which can have no predecessor");
            } else if (may_pass || target.arguments(ir).len() > 0)
                && let Some(arguments) = op.successor_arguments(ir, index)
            {
                let (given, wanted) = (
                    arguments.map(|index| op.operand(ir, index).ty(ir)),
                    target.arguments(ir).map(|argument| argument.ty(ir)),
                );
                if !given.clone().eq(wanted.clone()) {
                    let list = |types: Vec<Type>| types.iter().map(|ty| ty.display(ir)).collect::<Vec<_>>().join(", ");
                    self.fault(
                        op,
                        format_args!(
                            "it passes ({}) to {}, which takes ({})",
                            list(given.collect()),
                            label(ir, target),
                            list(wanted.collect())
                        ),
                    );
                }
            }
        }
    }
}

fn sorted(blocks: impl Iterator<Item = Block>, without_repeats: bool) -> SmallVec<[Block; 8]> {
    let mut blocks: SmallVec<[Block; 8]> = blocks.collect();
    blocks.sort_unstable_by_key(|block| block.number());
    if without_repeats {
        blocks.dedup();
    }
    blocks
}
