//! Making an op like one that was made before, without checking its shape again.

use smallvec::SmallVec;

use super::{Ir, Item, Op};
use crate::core::definition::OpDef;
use crate::core::{Attribute, Location, Type};

/// All of an op but its operands and its location.
pub(crate) struct Blueprint {
    definition: &'static OpDef,
    results: SmallVec<[Type; 2]>,
    attributes: SmallVec<[(u32, Attribute); 2]>,
    ends: SmallVec<[u32; 4]>,
}

impl Op {
    /// `None` if it has regions or names blocks.
    pub(crate) fn blueprint(self, ir: &Ir) -> Option<Blueprint> {
        (self.regions(ir).len() + self.block_references(ir).len() == 0).then(|| Blueprint {
            definition: ir.op_data(self).definition,
            results: self.results(ir).map(|result| result.ty(ir)).collect(),
            attributes: self.entries(ir).iter().map(|entry| (entry.key, entry.value)).collect(),
            ends: ir.extra(self).map_or(&[][..], |extra| extra.ends()).into(),
        })
    }
}

impl Ir {
    /// A detached op. `operands` must be as many, and of the same kinds, as those of the op that gave the blueprint.
    #[inline]
    pub(crate) fn create_like(&mut self, blueprint: &Blueprint, operands: &[Item], location: Location) -> Op {
        let op =
            self.allocate(blueprint.definition, location, blueprint.results.iter().copied(), &blueprint.attributes);
        self.connect(op, operands, &[]);
        if !blueprint.ends.is_empty() {
            self.rare_mut(op).ends = blueprint.ends.clone();
        }
        op
    }
}
