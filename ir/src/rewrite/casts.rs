//! The casts that join converted and unconverted code.

use crate::core::builtin::UnrealizedCast;
use crate::core::{Builder, Diagnostic, Ir, Item, Op, Type};

/// `items` as items of `types`, through a cast unless they have those already.
pub(super) fn cast(builder: &mut Builder<'_>, items: &[Item], types: &[Type]) -> Vec<Item> {
    if types.is_empty() {
        Vec::new()
    } else if items.iter().map(|item| item.ty(builder)).eq(types.iter().copied()) {
        items.to_vec()
    } else {
        insert_cast(builder, items, types)
    }
}

pub(super) fn insert_cast(builder: &mut Builder<'_>, items: &[Item], types: &[Type]) -> Vec<Item> {
    let cast = UnrealizedCast::builder(builder).inputs(items.iter().copied()).outputs(types.iter().copied()).build();
    cast.results(builder).map(Item::Value).collect()
}

/// The cast whose results are just the inputs of this one.
fn cast_before(ir: &Ir, cast: UnrealizedCast) -> Option<UnrealizedCast> {
    let before: UnrealizedCast = cast.operands(ir).next()?.defined_by(ir)?;
    before.results(ir).map(Item::Value).eq(cast.operands(ir)).then_some(before)
}

/// Takes out casts that lead back to the types that the items had, and then those that are unused.
pub(super) fn remove_casts(ir: &mut Ir, root: Op) {
    let casts: Vec<UnrealizedCast> = root.walk_as(ir).collect();
    for &cast in &casts {
        let chain = std::iter::successors(Some(cast), |&cast| cast_before(ir, cast));
        let has_wanted_types = |first: &UnrealizedCast| {
            first.operands(ir).map(|item| item.ty(ir)).eq(cast.results(ir).map(|result| result.ty(ir)))
        };
        let Some(first) = chain.take(casts.len()).find(has_wanted_types) else { continue };
        for (result, original) in cast.results(ir).zip(Vec::from_iter(first.operands(ir))) {
            result.replace_all_uses(ir, original);
        }
    }
    let mut pending = casts;
    while let Some(cast) = pending.pop() {
        if !cast.is_erased(ir) && !cast.is_used(ir) {
            let sources = cast.operands(ir).filter_map(|item| item.defined_by::<UnrealizedCast>(ir));
            pending.extend(sources.filter(|source| source.ancestors(ir).any(|around| around == root)));
            cast.erase(ir);
        }
    }
}

/// The error for a cast that a full conversion is left with.
pub(super) fn stranded(ir: &Ir, cast: Op) -> Diagnostic {
    let spelled = |types: Vec<Type>| match types[..] {
        [] => "nothing".to_owned(),
        _ => Vec::from_iter(types.iter().map(|ty| format!("a `{}`", ty.display(ir)))).join(" and "),
    };
    let user = cast.results(ir).find_map(|result| result.users(ir).next()).unwrap_or(cast);
    let wanted = spelled(cast.results(ir).map(|result| result.ty(ir)).collect());
    let given = spelled(cast.operands(ir).map(|item| item.ty(ir)).collect());
    Diagnostic::error(user.location(ir), format!("`{}` still takes {wanted}, but is given {given}", user.name(ir)))
}
