//! Joining the IR of several inputs.

use crate::core::interfaces::Merge;
use crate::core::{Diagnostic, Diagnostics, InsertPoint, Ir, Mapping};

pub(super) fn merge(ir: &mut Ir, new: &Ir) -> Result<(), Diagnostics> {
    let (root, place) = (ir.root(), new.root().location(new));
    let refusal = |message: String| Diagnostic::error(place, message);
    if root.name(ir) != new.root().name(new) {
        return Err(refusal(format!(
            "this input is a `{}`, but the IR before it is a `{}`",
            new.root().name(new),
            root.name(ir)
        ))
        .into());
    }
    ir.merge_preamble(new).map_err(refusal)?;
    let other = ir.import(new, new.root(), &mut Mapping::new());
    for (key, value) in other.extra_attributes(ir).collect::<Vec<_>>() {
        if root.attribute(ir, key).is_some_and(|known| known != value) {
            return Err(refusal(format!("this input and the IR before it disagree on `{}`", key.text(ir))).into());
        }
        root.set_attribute(ir, key, value);
    }
    if let Some(own) = ir.interface::<dyn Merge>(root) {
        own.merge(ir, other)?;
    } else if root.generic_properties(ir) == other.generic_properties(ir) || other.generic_properties(ir).is_none() {
        for (into, from) in root.regions(ir).zip(other.regions(ir)).collect::<Vec<_>>() {
            let (into, from) = into
                .entry(ir)
                .zip(from.entry(ir))
                .filter(|_| !into.has_control_flow(ir))
                .ok_or_else(|| refusal("these inputs cannot be joined".into()))?;
            from.move_ops_to(ir, InsertPoint::End(into));
        }
    } else {
        return Err(refusal(format!("this `{}` and the one before it have different attributes", root.name(ir))).into());
    }
    other.erase(ir);
    Ok(())
}
