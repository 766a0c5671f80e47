//! Checking, listing and copying the ops of a region.

use irloom::prelude::*;
use irloom::{Mapping, OpSet};

/// Checks that a region holds nothing but `T`s and metadata.
pub(crate) fn holds_only<T: OpSet>(region: Sequence, ir: &Ir) -> Result<(), Diagnostic> {
    all_are::<T>(region.region(ir), ir)
}

pub(crate) fn all_are<T: OpSet>(region: Region, ir: &Ir) -> Result<(), Diagnostic> {
    match region.ops(ir).find(|op| !op.is::<T>(ir) && !op.has(ir, Trait::Metadata)) {
        Some(stranger) => Err(format!("it cannot hold a `{}` there", stranger.name(ir)).into()),
        None => Ok(()),
    }
}

/// The ops of one kind directly in a region.
pub(crate) fn members<T: OpSet>(region: Region, ir: &Ir) -> impl Iterator<Item = T> + '_ {
    region.ops(ir).filter_map(|op| op.cast(ir))
}

/// Carries a comment or an error over into another IR.
pub(crate) fn copy(source: &Ir, op: Op, out: &mut Builder<'_>) {
    let copy = out.import(source, op, &mut Mapping::new());
    out.insert(copy);
}
