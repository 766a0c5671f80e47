//! The canonical patterns: instruction combining, and branches that can go only one way.

use irloom::interfaces::ConditionalBranch;
use irloom::prelude::*;

use crate::calico::ir::*;
use crate::calico::semantics::eval::{self, Bits, bits_of, constant_of, width_of};
use crate::calico::semantics::fold;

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
    Add And Or: [constant_last, reassociate] [];
    Mul: [constant_last, reassociate, by_power_of_two] [];
    Xor: [constant_last, reassociate] [negated_compare];
    Sub: [] [subtract_constant];
    UDiv URem: [by_power_of_two] [];
    Trunc ZExt SExt FpTrunc FpExt FpToSi FpToUi SiToFp UiToFp PtrToInt IntToPtr Bitcast: [merge_casts] [];
    ICmp: [] [compare_constant_last, compare_narrow, compare_boolean, compare_choice];
    Select: [] [select_bit];
    Gep: [] [flatten_address];
    MemCopy: [] [copy_word];
    CondBranch: [settle_branch] [branch_on_negation];
    Switch: [settle_branch] [];
}

fn swap_operands(op: Op, ir: &mut Ir) -> Option<()> {
    let lhs = op.operand(ir, 0).as_constant()?;
    let rhs = op.operand(ir, 1).as_value()?;
    op.set_operand(ir, 0, rhs);
    op.set_operand(ir, 1, lhs);
    Some(())
}

/// `1 + x` → `x + 1`
fn constant_last(op: Op, rw: &mut Rewriter<'_>) -> Option<()> {
    swap_operands(op, rw)
}

/// `(x + 1) + 2` → `x + 3`
fn reassociate(op: Op, rw: &mut Rewriter<'_>) -> Option<()> {
    let outer = bits_of(rw, op.operand(rw, 1))?;
    let kind = op.cast::<Inst>(rw)?.binary_kind()?;
    let inner = op.operand(rw, 0).defined_by::<Inst>(rw)?;
    if *inner == op || inner.binary_kind() != Some(kind) {
        return None;
    }
    let (ty, base) = (op.result(rw, 0).ty(rw), inner.operand(rw, 0));
    let both = constant_of(rw, eval::binary(kind, bits_of(rw, inner.operand(rw, 1))?, outer, width_of(ty)).ok()?, ty);
    op.set_operand(rw, 0, base);
    op.set_operand(rw, 1, both);
    Some(())
}

/// Replaces the root by `kind` of its first operand and a number.
fn become_binary(rw: &mut Rewriter<'_>, kind: BinaryKind, number: Bits) -> Option<()> {
    let lhs = rw.root().operand(rw, 0);
    let rhs = constant_of(rw, number, lhs.ty(rw));
    let new = kind.build(rw, lhs, rhs.into());
    rw.replace_root(new);
    Some(())
}

/// `x - 1` → `x + -1`
fn subtract_constant(sub: Sub, rw: &mut Rewriter<'_>) -> Option<()> {
    let negated = bits_of(rw, sub.rhs.get(rw))?.wrapping_neg();
    become_binary(rw, BinaryKind::Add, negated)
}

/// `x * 8` → `x << 3`, and likewise unsigned division and remainder.
fn by_power_of_two(op: Op, rw: &mut Rewriter<'_>) -> Option<()> {
    let power = bits_of(rw, op.operand(rw, 1)).filter(|number| number.is_power_of_two())?;
    match op.cast::<Inst>(rw)? {
        Inst::Mul(_) => become_binary(rw, BinaryKind::Shl, power.trailing_zeros().into()),
        Inst::UDiv(_) => become_binary(rw, BinaryKind::LShr, power.trailing_zeros().into()),
        _ => become_binary(rw, BinaryKind::And, power - 1),
    }
}

/// The `c` of `c ^ true`.
fn negation_of(ir: &Ir, item: Item) -> Option<Item> {
    item.defined_by::<Xor>(ir).filter(|xor| xor.rhs.constant(ir) == Some(true)).map(|xor| xor.lhs.get(ir))
}

/// `!(a < b)` → `a >= b`
fn negated_compare(xor: Xor, rw: &mut Rewriter<'_>) -> Option<()> {
    let compare = negation_of(rw, xor.result.value(rw).into())?
        .defined_by::<ICmp>(rw)
        .filter(|compare| compare.result.value(rw).has_one_use(rw))?;
    let negated = compare.predicate.get(rw).negated();
    compare.predicate.set(rw, negated);
    rw.replace_root(compare.result);
    Some(())
}

/// `1 < x` → `x > 1`
fn compare_constant_last(compare: ICmp, rw: &mut Rewriter<'_>) -> Option<()> {
    let swapped = compare.predicate.get(rw).swapped();
    swap_operands(*compare, rw).map(|()| compare.predicate.set(rw, swapped))
}

/// The narrow input of a `zext` or `sext`, and which it is.
fn extension_of(ir: &Ir, item: Item) -> Option<(CastKind, Item)> {
    let extension = item.defined_by::<Inst>(ir)?;
    extension
        .cast_kind()
        .filter(|kind| matches!(kind, CastKind::ZExt | CastKind::SExt))
        .map(|kind| (kind, extension.operand(ir, 0)))
}

/// Compares before an extension instead of after it.
fn compare_narrow(ICmp { predicate, lhs, rhs, .. }: ICmp, rw: &mut Rewriter<'_>) -> Option<()> {
    let (kind, left) = extension_of(rw, lhs.get(rw))?;
    let wide = width_of(lhs.ty(rw));
    let (ty, narrow) = (left.ty(rw), width_of(left.ty(rw)));
    let right = match bits_of(rw, rhs.get(rw)) {
        Some(number) if eval::cast(kind, eval::truncate(number, narrow), narrow, wide) == number => {
            constant_of(rw, number, ty).into()
        }
        Some(_) => return None,
        None => extension_of(rw, rhs.get(rw)).filter(|&(other, right)| other == kind && right.ty(rw) == ty)?.1,
    };
    use IntPredicate::*;
    let narrowed = match predicate.get(rw) {
        signed if signed.is_signed() && kind == CastKind::ZExt => [Ult, Ule, Ugt, Uge][signed as usize - Slt as usize],
        same => same,
    };
    predicate.set(rw, narrowed);
    lhs.set(rw, left);
    rhs.set(rw, right);
    Some(())
}

/// `c != false` → `c`, and `c == false` → `c ^ true`
fn compare_boolean(ICmp { predicate, lhs, rhs, .. }: ICmp, rw: &mut Rewriter<'_>) -> Option<()> {
    match (rhs.constant::<bool>(rw)?, predicate.get(rw), lhs.get(rw)) {
        (true, IntPredicate::Eq, same) | (false, IntPredicate::Ne, same) => rw.replace_root(same),
        (_, IntPredicate::Eq | IntPredicate::Ne, _) => become_binary(rw, BinaryKind::Xor, Bits::ONE)?,
        _ => return None,
    }
    Some(())
}

/// `(c ? 1 : 2) == 1` → `c ? true : false`
fn compare_choice(ICmp { predicate, lhs, rhs, .. }: ICmp, rw: &mut Rewriter<'_>) -> Option<()> {
    let select = lhs.defined_by::<Select>(rw)?;
    let outcome = |side: Operand<FirstClass>| fold::compare(rw, predicate.get(rw), side.get(rw), rhs.get(rw));
    let condition = select.condition.get(rw);
    let if_true = outcome(select.if_true)?;
    let if_false = outcome(select.if_false)?;
    let choice = Select::build(rw, condition, if_true, if_false);
    rw.replace_root(choice.result);
    Some(())
}

/// `c ? 1 : 0` → `zext c`, and `c ? false : true` → `c ^ true`
fn select_bit(Select { condition, if_true, if_false, result }: Select, rw: &mut Rewriter<'_>) -> Option<()> {
    let (ty, condition) = (result.ty(rw), condition.get(rw));
    match (ty.int_width()?, bits_of(rw, if_true.get(rw))?, bits_of(rw, if_false.get(rw))?) {
        (1, Bits::ZERO, Bits::ONE) => become_binary(rw, BinaryKind::Xor, Bits::ONE),
        (2.., Bits::ONE, Bits::ZERO) => {
            let bit = ZExt::build(rw, condition, ty);
            rw.replace_root(bit.result);
            Some(())
        }
        _ => None,
    }
}

/// Two integer casts in a row become one.
fn merge_casts(op: Op, rw: &mut Rewriter<'_>) -> Option<()> {
    use CastKind::*;
    let inner = op.operand(rw, 0).defined_by::<Inst>(rw).filter(|inner| **inner != op)?;
    let ty = op.result(rw, 0).ty(rw);
    let first = inner.cast_kind()?;
    let input = inner.operand(rw, 0);
    let kind = match (first, op.cast::<Inst>(rw)?.cast_kind()?, width_of(input.ty(rw)).cmp(&width_of(ty))) {
        (ZExt, ZExt | SExt, _) | (SExt, SExt, _) | (ZExt | SExt, Trunc, std::cmp::Ordering::Less) => first,
        (ZExt | SExt | Trunc, Trunc, std::cmp::Ordering::Greater) => Trunc,
        _ => return None,
    };
    let merged = kind.build(rw, input, ty);
    rw.replace_root(merged);
    Some(())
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
        eval::signed(bits_of(rw, index).unwrap_or_default(), width_of(index.ty(rw))).as_i64().wrapping_mul(scale)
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
