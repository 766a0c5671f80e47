//! `scf.yield`, and what the ops that it ends have in common.

use irloom::prelude::*;
use irloom::syntax::{ArgumentName, Arguments, OpParser, UnresolvedItem};

use super::super::common::regions::copy_extra_attributes;

/// Ends a region, and hands values to the op that holds it.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "scf.yield", is(Terminator), verify = Self::check)]
#[syntax("attr-dict [$values : type($values)]")]
pub struct Yield {
    pub values: Variadic<Any>,
}

impl Yield {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        const PARENTS: [&str; 5] = ["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"];
        let fits = self.parent(ir).is_none_or(|parent| PARENTS.contains(&&*parent.name(ir)));
        ensure!(fits, "it must be directly inside `{}`", PARENTS.join("` or `"));
        Ok(())
    }

    /// The one that ends a region of one block.
    pub fn of(ir: &Ir, region: Region) -> Option<Self> {
        region.entry(ir)?.terminator(ir)?.cast(ir)
    }
}

/// Gives each of a loop's `(%argument = %start, ...)` its type, and returns the starts.
pub(super) fn bind(
    parser: &mut OpParser<'_, '_>,
    bindings: Vec<(ArgumentName, UnresolvedItem)>,
    types: &[Type],
    arguments: &mut Arguments,
) -> Result<Vec<Item>, Diagnostic> {
    ensure!(
        bindings.len() == types.len(),
        "the loop carries {} values, but has {} types for them",
        bindings.len(),
        types.len()
    );
    let start = |((name, item), &ty)| {
        arguments.push(name, ty);
        parser.resolve(item, ty)
    };
    bindings.into_iter().zip(types).map(start).collect()
}

/// The items at the positions that are kept.
pub(super) fn kept<T>(items: impl IntoIterator<Item = T>, is_kept: &[bool]) -> Vec<T> {
    items.into_iter().zip(is_kept).filter(|&(_, &is_kept)| is_kept).map(|(item, _)| item).collect()
}

/// Replaces the root by an op that has only some of its results. The others are unused.
pub(super) fn replace_root_by_narrower(rw: &mut Rewriter<'_>, narrower: Op, is_kept: &[bool]) {
    let root = rw.root();
    copy_extra_attributes(rw, root, narrower);
    for (old, new) in kept(root.results(rw), is_kept).into_iter().zip(narrower.results(rw)) {
        new.inherit_name(rw, old);
        old.replace_all_uses(rw, new);
    }
    rw.erase_root();
}
