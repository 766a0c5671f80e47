//! Signatures that were found to fit their op's table. A program has few distinct ones, and each is checked once.

use crate::core::definition::{OpDef, Role};
use crate::core::graph::Signature;

const SLOTS: usize = 512;

#[derive(Default)]
pub(super) struct KnownGood(Vec<Option<(&'static OpDef, Signature)>>);

#[inline]
fn slot(definition: &'static OpDef, signature: &Signature) -> usize {
    let mix = |hash: u64, ty: &crate::core::Type| hash.rotate_left(7) ^ u64::from(ty.0);
    let hash = signature.types.iter().fold(std::ptr::from_ref(definition).addr() as u64, mix);
    (hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 54) as usize % SLOTS
}

impl KnownGood {
    #[inline]
    pub(super) fn contains(&self, definition: &'static OpDef, signature: &Signature) -> bool {
        self.0.get(slot(definition, signature)).is_some_and(|known| *known == Some((definition, *signature)))
    }

    /// Keeps it, if the types alone decide whether an op fits this table.
    pub(super) fn insert(&mut self, definition: &'static OpDef, signature: &Signature) {
        let is_typed = definition.fields(Role::Operand).iter().all(|field| field.type_rule().is_some());
        if is_typed && definition.parents.is_empty() && !definition.needs_segment_sizes() {
            self.0.resize(SLOTS, None);
            self.0[slot(definition, signature)] = Some((definition, *signature));
        }
    }
}
