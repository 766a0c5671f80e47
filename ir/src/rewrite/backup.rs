//! A copy of what an op holds, for a conversion that fails.

use hashbrown::{HashMap, HashSet};

use crate::core::definition::Role;
use crate::core::{Attribute, Block, Ir, Mapping, Name, Op, Region, Value};

/// The copy has an `Ir` of its own, so patterns never meet its uses of values, and its memory goes with it. The work is
/// done on the original, so that handles to the ops that stay are still good after a success.
pub(super) struct Backup {
    root: Op,
    revision: u64,
    store: Ir,
    regions: Vec<Region>,
    /// Each value from around the root, with its stand-in in `store`.
    borrowed: HashMap<Value, Value>,
    fields: Vec<Attribute>,
    extra_attributes: Vec<(Name, Attribute)>,
}

impl Backup {
    pub(super) fn of(ir: &Ir, root: Op) -> Self {
        let (mut store, mut mapping, mut borrowed) = (Ir::new(ir), Mapping::new(), HashMap::new());
        let inside: HashSet<Block> =
            root.walk(ir).flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir)).collect();
        for value in root.walk(ir).skip(1).flat_map(|op| op.operands(ir)).filter_map(|item| item.as_value()) {
            if !value.block(ir).is_some_and(|block| inside.contains(&block)) {
                let stand_in = *borrowed.entry(value).or_insert_with(|| store.placeholder(value.ty(ir)));
                mapping.map_value(value, stand_in);
            }
        }
        let mut regions = Vec::new();
        for region in root.regions(ir) {
            let copy = store.detached_region();
            store.copy_blocks(Some(ir), region, copy, &mut mapping);
            regions.push(copy);
        }
        let field_count = root.definition(ir).map_or(0, |definition| definition.fields(Role::Attribute).len());
        let fields = (0..field_count).map(|index| root.field_attribute(ir, index)).collect();
        let extra_attributes = root.extra_attributes(ir).collect();
        Self { root, revision: ir.revision(), store, regions, borrowed, fields, extra_attributes }
    }

    /// Puts the copy in the place of what the root holds now. It cannot if the root, or a value from around it, is gone.
    pub(super) fn restore(self, ir: &mut Ir) -> bool {
        let root = self.root;
        if ir.revision() == self.revision {
            return true;
        }
        if root.is_erased(ir) || self.borrowed.keys().any(|value| value.is_erased(ir)) {
            return false;
        }
        let regions = Vec::from_iter(root.regions(ir));
        let blocks = Vec::from_iter(regions.iter().flat_map(|region| region.blocks(ir)));
        ir.erase(&[], &blocks);
        let mut mapping = Mapping::new();
        for (&value, &stand_in) in &self.borrowed {
            mapping.map_value(stand_in, value);
        }
        for (&copy, region) in self.regions.iter().zip(regions) {
            ir.copy_blocks(Some(&self.store), copy, region, &mut mapping);
        }
        for (index, &value) in self.fields.iter().enumerate() {
            if root.field_attribute(ir, index) != value {
                root.set_field_attribute(ir, index, value);
            }
        }
        for (name, _) in Vec::from_iter(root.extra_attributes(ir)) {
            root.remove_extra_attribute(ir, name);
        }
        for &(name, value) in &self.extra_attributes {
            root.set_attribute(ir, name, value);
        }
        true
    }
}
