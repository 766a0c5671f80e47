//! Each use against its definition.

use hashbrown::HashMap;

use super::{Verifier, invalid};
use crate::analysis::DominatorTree;
use crate::core::definition::RegionKind;
use crate::core::{Block, Diagnostic, Ir, Item, Op, Region, Trait, Value};

/// The dominator trees of the regions being checked, each made when first needed.
#[derive(Default)]
pub(super) struct Trees(HashMap<Region, DominatorTree>);

impl Trees {
    fn of(&mut self, ir: &Ir, region: Region) -> &DominatorTree {
        self.0.entry(region).or_insert_with(|| DominatorTree::new(ir, region))
    }

    /// Keeps only the trees of the regions around `op`.
    pub(super) fn forget_all_but(&mut self, ir: &Ir, op: Op) {
        self.0.retain(|&region, _| {
            std::iter::once(op).chain(op.ancestors(ir)).any(|inner| inner.parent_region(ir) == Some(region))
        });
    }
}

impl Verifier<'_> {
    pub(super) fn operands(&mut self, op: Op) {
        let ir = self.ir;
        let (block, is_phi) = (op.block(ir), op.is_phi(ir));
        for (index, item) in op.operands(ir).enumerate() {
            let Item::Value(value) = item else { continue };
            let is_plainly_visible = match value.block(ir).zip(block).filter(|_| !is_phi) {
                Some((home, block)) if home == block => {
                    value.defining_op(ir).is_none_or(|definer| definer.is_before(ir, op))
                }
                Some((home, block)) => home.previous(ir).is_none() && home.parent_region(ir) == block.parent_region(ir),
                None => false,
            };
            if !is_plainly_visible
                && let Err(fault) = self.visibility(op, is_phi.then(|| op.incoming_block(ir, index)), value)
            {
                let subject =
                    value.name(ir).map_or_else(|| format!("operand {index}"), |name| format!("`%{}`", name.text(ir)));
                let fault = Diagnostic::from(format!("{subject} {fault}"));
                let definition = value.location(ir);
                self.faults.push(invalid(
                    ir,
                    op,
                    if definition == crate::core::Location::UNKNOWN {
                        fault
                    } else {
                        fault.with_note(definition, "it is defined here")
                    },
                ));
            }
        }
    }

    /// A phi uses its item at the end of `predecessor`.
    fn visibility(&mut self, op: Op, predecessor: Option<Block>, value: Value) -> Result<(), String> {
        let ir = self.ir;
        let home = value.block(ir).ok_or("is defined nowhere")?;
        let mut user = op;
        while user.parent_region(ir) != home.parent_region(ir) {
            user = user.parent(ir).ok_or("is not defined in this region or one around it")?;
            crate::ensure!(!user.has(ir, Trait::Isolated), "is defined outside `{}`, which is isolated", user.name(ir));
        }
        let predecessor = predecessor.filter(|_| user == op);
        let (Some(region), Some(block)) = (home.parent_region(ir), predecessor.or(user.block(ir))) else {
            return Ok(());
        };
        let comes_first =
            || predecessor.is_some() || value.defining_op(ir).is_none_or(|definer| definer.is_before(ir, user));
        if region.kind(ir) == RegionKind::Sequence {
            crate::ensure!(comes_first(), "is used before its definition");
        }
        if !region.has_control_flow(ir)
            || block.parent_region(ir) != Some(region)
            || block == home && comes_first()
            || block != home && region.entry(ir) == Some(home)
        {
            return Ok(());
        }
        let tree = self.trees.of(ir, region);
        if block != home && tree.dominates(home, block) {
            return Ok(());
        }
        // Nothing is asked of code that cannot run, be it this block or one around the use.
        let is_dead = |trees: &mut Trees, block: Block| {
            block
                .parent_region(ir)
                .is_some_and(|region| region.has_control_flow(ir) && !trees.of(ir, region).contains(block))
        };
        let own = std::iter::once(op)
            .chain(op.ancestors(ir))
            .take_while(|&inner| inner != user)
            .filter_map(|inner| inner.block(ir));
        crate::ensure!(
            own.chain([block]).any(|block| is_dead(&mut self.trees, block)),
            "is used where its definition does not dominate it"
        );
        Ok(())
    }
}
