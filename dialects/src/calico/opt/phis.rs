//! What several passes do with phis.

use irloom::prelude::*;
use smallvec::SmallVec;

use crate::calico::ir::Phi;

/// What the block's phis take from `predecessor`, by phi.
pub(super) fn pairs_into(ir: &Ir, predecessor: Block, block: Block) -> SmallVec<[(Op, Item); 4]> {
    let pairs = predecessor.outgoing(ir).filter(|pair| pair.op.block(ir) == Some(block));
    pairs.map(|pair| (pair.op, pair.op.operand(ir, pair.index))).collect()
}

/// Makes the block's phis forget `predecessor`.
pub(super) fn remove_pairs_into(ir: &mut Ir, predecessor: Block, block: Block) {
    while let Some(pair) = { predecessor.outgoing(ir).find(|pair| pair.op.block(ir) == Some(block)) } {
        pair.op.remove_incoming(ir, pair.index);
    }
}

pub(super) fn item_for(pairs: &[(Op, Item)], phi: Op) -> Option<Item> {
    pairs.iter().find(|pair| pair.0 == phi).map(|pair| pair.1)
}

/// Replaces each of these phis that has only one item to choose from, and those that this makes so.
pub(super) fn remove_trivial_phis(ir: &mut Ir, mut pending: Vec<Phi>) {
    while let Some(phi) = pending.pop() {
        if !phi.is_erased(ir)
            && let Some(item) = phi.fold(&Known::actual(ir, *phi))
        {
            pending.extend(phi.result.value(ir).users(ir).filter_map(|user| user.cast::<Phi>(ir)));
            phi.replace(ir, &[item]);
        }
    }
}

/// Erases those of these phis that only others of them use.
pub(super) fn remove_unused_phis(ir: &mut Ir, phis: &[Phi]) {
    let mut is_unused = SideTable::<Op, bool>::new();
    phis.iter().for_each(|&phi| is_unused[*phi] = true);
    let has_other_user = |phi: &&Phi| phi.result.value(ir).users(ir).any(|user| !is_unused[user]);
    let mut needed: Vec<Op> = phis.iter().filter(has_other_user).map(|&phi| *phi).collect();
    while let Some(op) = needed.pop() {
        if std::mem::take(&mut is_unused[op]) {
            needed.extend(op.operands(ir).filter_map(|item| item.as_value()?.defining_op(ir)));
        }
    }
    ir.erase(&Vec::from_iter(phis.iter().map(|&phi| *phi).filter(|&phi| is_unused[phi])), &[]);
}
