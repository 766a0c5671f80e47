//! Any op as flat lists: what the generic text and JSON hold.

use super::storage::{FIELD, OP_NAME, PROPERTIES};
use super::{Block, Ir, Item, Op, OpState, Region};
use crate::core::builtin::I32Array;
use crate::core::definition::{Ends, MALFORMED, OpDef, RegionKind, Role, UNREGISTERED};
use crate::core::{AttrValue, Attribute, AttributeKind, Context, Location, Name, Type, did_you_mean};

/// An op of any dialect, registered or not, as the generic form spells it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpParts {
    /// The full name.
    pub name: Name,
    /// Where it came from.
    pub location: Location,
    /// The operands, over all groups.
    pub operands: Vec<Item>,
    /// The types of the results.
    pub results: Vec<Type>,
    /// The successors, or a phi's predecessors.
    pub blocks: Vec<Block>,
    /// The regions. To create an op they must be [detached](Ir::detached_region).
    pub regions: Vec<Region>,
    /// `<{...}>`: a dictionary of the attributes that the definition names, with `operandSegmentSizes`.
    pub properties: Option<Attribute>,
    /// `{...}`: the other attributes.
    pub attributes: Vec<(Name, Attribute)>,
}

impl OpParts {
    /// An op with this name and nothing else.
    pub fn new(name: Name) -> Self {
        Self {
            name,
            location: Location::UNKNOWN,
            operands: Vec::new(),
            results: Vec::new(),
            blocks: Vec::new(),
            regions: Vec::new(),
            properties: None,
            attributes: Vec::new(),
        }
    }

    /// Sorts the parts into the groups of `definition`, or says why they do not fit it.
    pub(crate) fn to_state(&self, ir: &Ir, definition: &'static OpDef) -> Result<OpState, String> {
        let mut state = OpState::new(definition);
        self.fill(ir, &mut state).map(|()| state)
    }

    fn fill(&self, ir: &Ir, state: &mut OpState) -> Result<(), String> {
        let (definition, mut sizes) = (state.definition, None);
        let properties = match self.properties.map(|properties| properties.kind(ir)) {
            Some(AttributeKind::Dictionary(entries)) => entries,
            Some(_) => return Err("its properties must be a dictionary".into()),
            None => &[],
        };
        for (position, &(key, value)) in properties.iter().chain(&self.attributes).enumerate() {
            match definition.attribute_index(ir, key) {
                Some(index) => {
                    let is_repeated = state.attributes.iter().any(|entry| entry.0 == FIELD | index as u32);
                    crate::ensure!(!is_repeated, "`{}` is given twice", key.text(ir));
                    state.set_attribute(index, value);
                }
                // On an op that needs no sizes, MLIR keeps them as any other attribute.
                None if key == Name::SEGMENT_SIZES
                    && position >= properties.len()
                    && !definition.needs_segment_sizes() =>
                {
                    state.attributes.push((key.0, value));
                }
                None if key == Name::SEGMENT_SIZES => {
                    sizes =
                        Some(segment_sizes(ir, value).ok_or("`operandSegmentSizes` must be like `array<i32: 1, 0>`")?);
                }
                None if position < properties.len() => return Err(unknown_property(ir, definition, key)),
                None => state.attributes.push((key.0, value)),
            }
        }
        state.operands.ends.extend_from_slice(&definition.divide(
            Role::Operand,
            self.operands.len(),
            sizes.as_deref(),
        )?);
        state.results.ends.extend_from_slice(&definition.divide(Role::Result, self.results.len(), None)?);
        if !definition.is_phi() {
            state.blocks.ends.extend_from_slice(&definition.divide(Role::Successor, self.blocks.len(), None)?);
        }
        definition.divide(Role::Region, self.regions.len(), None)?;
        state.operands.items.extend_from_slice(&self.operands);
        state.results.items.extend_from_slice(&self.results);
        state.blocks.items.extend_from_slice(&self.blocks);
        state.regions.extend(self.regions.iter().copied().map(Some));
        state.check_shape(ir)
    }
}

fn unknown_property(context: &Context, definition: &OpDef, key: Name) -> String {
    let key = key.text(context);
    let known = (0..definition.fields(Role::Attribute).len()).map(|index| definition.attribute_key(index));
    let hint = did_you_mean(&key, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
    format!("it has no property `{key}`{hint}")
}

fn segment_sizes(context: &Context, sizes: Attribute) -> Option<Ends> {
    sizes.get::<I32Array>(context)?.0.into_iter().map(|size| u32::try_from(size).ok()).collect()
}

impl Ir {
    /// Makes a detached op of any dialect from its parts.
    ///
    /// If the name is registered but the parts do not fit its definition, the op has no typed view,
    /// and the verifier says why.
    #[track_caller]
    pub fn create_from_parts(&mut self, parts: &OpParts) -> Op {
        self.create_defined_as(self.registry().op(&parts.name.text(self)), parts)
    }

    #[track_caller]
    pub(crate) fn create_defined_as(&mut self, definition: Option<&'static OpDef>, parts: &OpParts) -> Op {
        if let Some(definition) = definition {
            let mut state = self.take_state(definition);
            if parts.fill(self, &mut state).is_ok() {
                let op = self.create_checked(&mut state, parts.location);
                self.keep_state(state);
                return op;
            }
        }
        let stand_in = if definition.is_some() { &MALFORMED } else { &UNREGISTERED };
        let mut attributes = smallvec::SmallVec::<[(u32, Attribute); 8]>::new();
        attributes.push((OP_NAME, Attribute(parts.name.0)));
        if let Some(properties) = parts.properties {
            attributes.push((PROPERTIES, properties));
        }
        for &(key, value) in &parts.attributes {
            attributes.push((key.0, value));
        }
        let op = self.allocate(stand_in, parts.location, parts.results.iter().copied(), &attributes);
        self.connect(op, &parts.operands, &parts.blocks);
        for &region in &parts.regions {
            self.adopt(op, region, RegionKind::Unknown);
        }
        op
    }
}

impl Op {
    /// The op as the generic form spells it.
    #[track_caller]
    pub fn to_parts(self, ir: &Ir) -> OpParts {
        OpParts {
            name: self.interned_name(ir),
            location: self.location(ir),
            operands: self.operands(ir).collect(),
            results: self.results(ir).map(|result| result.ty(ir)).collect(),
            blocks: self.block_references(ir).collect(),
            regions: self.regions(ir).collect(),
            properties: self.generic_properties(ir),
            attributes: self.extra_attributes(ir).collect(),
        }
    }

    #[inline]
    pub(crate) fn name_bytes(self, ir: &Ir) -> &[u8] {
        let data = ir.op_data(self);
        ir.opaque_name(data).map_or(data.definition.name().as_bytes(), |name| name.bytes(ir))
    }

    pub(crate) fn interned_name(self, ir: &Ir) -> Name {
        let data = ir.op_data(self);
        ir.opaque_name(data).unwrap_or_else(|| ir.name(data.definition.name()))
    }

    /// The attribute with this index in the op's definition as a dictionary spells it, unless it is at its default.
    pub(crate) fn field_entry(self, ir: &Ir, index: usize) -> Option<(Name, Attribute)> {
        let (definition, value) = (self.definition(ir)?, self.stored_field_attribute(ir, index)?);
        let is_unit = definition.fields(Role::Attribute)[index].is_stored_as_unit;
        Some((ir.name(definition.attribute_key(index)), if is_unit { Attribute::UNIT } else { value }))
    }

    pub(crate) fn generic_properties(self, ir: &Ir) -> Option<Attribute> {
        let Some(definition) = self.definition(ir) else { return self.properties(ir) };
        if self.entries(ir).is_empty() && !definition.needs_segment_sizes() {
            return None;
        }
        let stored = |index| self.field_entry(ir, index);
        let mut entries: smallvec::SmallVec<[_; 8]> =
            (0..definition.fields(Role::Attribute).len()).filter_map(stored).collect();
        if definition.needs_segment_sizes() {
            let size = |group| self.group(ir, Role::Operand, group).len() as i32;
            let sizes = I32Array((0..definition.fields(Role::Operand).len()).map(size).collect());
            entries.push((Name::SEGMENT_SIZES, sizes.to_attribute(ir)));
        }
        (!entries.is_empty()).then(|| Attribute::untyped(ir, AttributeKind::Dictionary(&entries)))
    }
}
