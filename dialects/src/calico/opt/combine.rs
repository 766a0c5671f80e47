//! The canonical patterns that are no rules: those for addresses, calls, copies and branches.

use irloom::interfaces::ConditionalBranch;
use irloom::prelude::*;

use super::library::square;
use crate::calico::ir::*;
use crate::calico::semantics::eval::{self, bits_of};

/// Gives each op its patterns, which are tried in order: those that take any `Op`, then those that take its own type.
macro_rules! patterns {
    ($($($op:ident)+: $shared:tt $own:tt;)*) => {$($(patterns!(@op $op $shared $own);)+)*};
    (@op $op:ident [$($shared:ident),*] [$($own:ident),*]) => {
        impl Combine for $op {
            fn combine(self, rw: &mut Rewriter<'_>) -> Option<()> {
                None$(.or_else(|| $shared(*self, rw)))*$(.or_else(|| $own(self, rw)))*
            }
        }
    };
}

patterns! {
    Gep: [] [flatten_address];
    Call: [] [square];
    MemCopy: [] [copy_word];
    CondBranch: [settle_branch] [branch_on_negation];
    Switch: [settle_branch] [];
}

/// The `c` of `c ^ true`.
fn negation_of(ir: &Ir, item: Item) -> Option<Item> {
    item.defined_by::<Xor>(ir).filter(|xor| xor.rhs.constant(ir) == Some(true)).map(|xor| xor.lhs.get(ir))
}

/// Moves constant indices into the offset, and takes in a base that only adds an offset or has no other use.
fn flatten_address(gep: Gep, rw: &mut Rewriter<'_>) -> Option<()> {
    const MAX_TERMS: usize = 2;
    let count = gep.indices.count(rw);
    let is_absorbable = |inner: &Gep| match inner.indices.count(rw) {
        0 => true,
        more => more + count <= MAX_TERMS && inner.result.value(rw).has_one_use(rw) && inner.block(rw) == gep.block(rw),
    };
    let inner = gep.base.defined_by::<Gep>(rw).filter(|inner| **inner != *gep && is_absorbable(inner));
    let is_constant = |(index, scale): (Item, i64)| scale == 0 || bits_of(rw, index).is_some();
    if inner.is_none() && !gep.terms(rw).any(is_constant) {
        return None;
    }
    let parts = || inner.into_iter().chain([gep]);
    let (constants, terms): (Vec<_>, Vec<_>) =
        parts().flat_map(|part| part.terms(rw)).partition(|&term| is_constant(term));
    let scaled = constants.iter().map(|&(index, scale)| {
        eval::signed(bits_of(rw, index).unwrap_or_default(), scalar_width(rw, index.ty(rw)))
            .as_i64()
            .wrapping_mul(scale)
    });
    let base = inner.unwrap_or(gep).base.get(rw);
    let offset = scaled.chain(parts().map(|part| part.offset.get(rw))).fold(0, i64::wrapping_add);
    gep.base.set(rw, base);
    gep.indices.set(rw, terms.iter().map(|term| term.0));
    gep.scales.set(rw, terms.iter().map(|term| term.1).collect::<Vec<_>>());
    gep.offset.set(rw, offset);
    Some(())
}

/// A copy of one word becomes a load and a store.
fn copy_word(copy: MemCopy, rw: &mut Rewriter<'_>) -> Option<()> {
    let length =
        copy.length.constant::<u32>(rw).filter(|length| matches!(length, 1 | 2 | 4 | 8) && !copy.volatile.get(rw))?;
    let (source, destination) = (copy.source.get(rw), copy.destination.get(rw));
    let word = Load::builder(rw, source, Type::int(length * 8)).align(1).build();
    Store::builder(rw, word.result, destination).align(1).build();
    rw.erase_root();
    Some(())
}

/// Replaces a terminator by `build`'s, which leads to no new block, and mends the phis of those left behind.
pub(super) fn replace_terminator(ir: &mut Ir, old: Op, build: impl FnOnce(&mut Builder<'_>) -> Op) {
    let new = build(&mut Builder::before(ir, old));
    let block = old.block(ir);
    let kept = new.successors(ir).collect::<hashbrown::HashSet<_>>();
    old.erase(ir);
    let pairs = block.into_iter().flat_map(|block| block.outgoing(ir));
    let stale: Vec<_> = pairs.filter(|pair| !pair.op.block(ir).is_some_and(|target| kept.contains(&target))).collect();
    for pair in stale {
        pair.op.remove_incoming(ir, pair.index);
    }
}

/// Makes a branch that can go only one way unconditional.
pub(super) fn settle(ir: &mut Ir, op: Op) -> Option<()> {
    let first = op.successors(ir).next()?;
    if !op.is::<CondBranch>(ir) && !op.is::<Switch>(ir) {
        return None;
    }
    let target = if op.successors(ir).all(|other| other == first) {
        first
    } else {
        op.operand(ir, 0).as_constant()?;
        op.successor(ir, ir.ask::<dyn ConditionalBranch, _>(op, |branch| branch.taken(&Known::actual(ir, op)))??)
    };
    replace_terminator(ir, op, |b| *Branch::build(b, target));
    Some(())
}

fn settle_branch(branch: Op, rw: &mut Rewriter<'_>) -> Option<()> {
    settle(rw, branch)
}

/// `if !c then a else b` → `if c then b else a`
fn branch_on_negation(CondBranch { condition, if_true, if_false }: CondBranch, rw: &mut Rewriter<'_>) -> Option<()> {
    let plain = negation_of(rw, condition.get(rw))?;
    let first = if_true.get(rw);
    let second = if_false.get(rw);
    condition.set(rw, plain);
    if_true.set(rw, second);
    if_false.set(rw, first);
    Some(())
}
