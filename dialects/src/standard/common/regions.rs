//! Checks and rewrites of ops that hold regions.

use irloom::prelude::*;

/// The region's only block. `what` names the region in the message.
pub(crate) fn only_block(ir: &Ir, region: Region, what: &str) -> Result<Block, Diagnostic> {
    let count = region.blocks(ir).count();
    region.entry(ir).filter(|_| count == 1).ok_or_else(|| format!("{what} must be one block, not {count}").into())
}

/// The op that ends `block`, which must be a `T`.
pub(crate) fn ending<T: Operation>(ir: &Ir, block: Block, what: &str) -> Result<T, Diagnostic> {
    let last = block.terminator(ir).and_then(|last| last.cast(ir));
    last.ok_or_else(|| format!("{what} must end in `{}`", T::definition().name()).into())
}

/// Checks that two lists of types are equal. Each comes with the words that lead up to it in the message.
pub(crate) fn same_types(
    ir: &Ir,
    (found_words, found): (&str, impl Iterator<Item = Type> + Clone),
    (wanted_words, wanted): (&str, impl Iterator<Item = Type> + Clone),
) -> Result<(), Diagnostic> {
    ensure!(
        found.clone().eq(wanted.clone()),
        "{found_words} {}, but {wanted_words} {}",
        Type::display_list(ir, found),
        Type::display_list(ir, wanted)
    );
    Ok(())
}

pub(crate) fn operand_types(ir: &Ir, op: Op) -> impl ExactSizeIterator<Item = Type> + Clone {
    op.operands(ir).map(|item| item.ty(ir))
}

pub(crate) fn result_types(ir: &Ir, op: Op) -> impl ExactSizeIterator<Item = Type> + Clone {
    op.results(ir).map(|result| result.ty(ir))
}

pub(crate) fn argument_types(ir: &Ir, block: Block) -> impl ExactSizeIterator<Item = Type> + Clone {
    block.arguments(ir).map(|argument| argument.ty(ir))
}

/// Checks that a region is one block without arguments, whose `T` gives the results of the op that holds it.
pub(crate) fn gives_results<T: Operation>(ir: &Ir, owner: Op, region: Region, what: &str) -> Result<(), Diagnostic> {
    let block = only_block(ir, region, what)?;
    ensure!(block.arguments(ir).len() == 0, "{what} cannot have arguments");
    let last = ending::<T>(ir, block, what).map(|_| block.terminator(ir))?;
    let given = last.into_iter().flat_map(|last| operand_types(ir, last));
    same_types(ir, (&format!("{what} gives"), given), ("the results are", result_types(ir, owner)))
}

/// Replaces the root by what one of its blocks does with these arguments, and its results by what that block gives.
pub(crate) fn replace_root_by_block(rw: &mut Rewriter<'_>, block: Block, arguments: &[Item]) -> Option<()> {
    let (root, last) = (rw.root(), block.terminator(rw)?);
    for (argument, &item) in Vec::from_iter(block.arguments(rw)).into_iter().zip(arguments) {
        argument.replace_all_uses(rw, item);
    }
    let given = Vec::from_iter(last.operands(rw));
    last.erase(rw);
    block.move_ops_to(rw, InsertPoint::Before(root));
    rw.replace_root_results(&given);
    Some(())
}

/// Moves each block of `from` to the end of `into`.
pub(crate) fn move_blocks(ir: &mut Ir, from: Region, into: Region) {
    while let Some(block) = from.entry(ir) {
        block.move_to_end(ir, into);
    }
}

/// Gives `to` those attributes of `from` that are no fields.
pub(crate) fn copy_extra_attributes(ir: &mut Ir, from: Op, to: Op) {
    for (key, value) in Vec::from_iter(from.extra_attributes(ir)) {
        to.set_attribute(ir, key, value);
    }
}
