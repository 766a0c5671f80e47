//! The parts of a registered op before it is made. Its shape is checked here, so that its typed accessors cannot fail;
//! only its types and its own rules are left for the verifier.

use super::storage::FIELD;
use super::{Block, Ir, Item, Region};
use crate::core::definition::{Arity, Content, FieldDef, OpDef, RegionKind, Role};
use crate::core::diagnostic::count;
use crate::core::{Attribute, AttributeKind, Name, Type};

/// The parts of a registered op, group by group, as the derived builders gather them.
///
/// The derived `build` functions fill one in. Groups and attributes are numbered as in
/// [`OpDef::fields`]; a group that is not set is empty.
#[derive(Clone, Debug)]
pub struct OpState {
    pub(super) definition: &'static OpDef,
    pub(super) operands: Groups<Item>,
    pub(super) results: Groups<Type>,
    pub(super) blocks: Groups<Block>,
    pub(super) attributes: Vec<(u32, Attribute)>,
    /// Detached regions to adopt; new ones are made for the rest.
    pub(crate) regions: Vec<Option<Region>>,
}

#[derive(Clone, Debug)]
pub(super) struct Groups<T> {
    pub(super) items: Vec<T>,
    /// Covers the groups up to the last that was set.
    pub(super) ends: Vec<u32>,
}

impl<T> Groups<T> {
    fn new() -> Self {
        Self { items: Vec::new(), ends: Vec::new() }
    }

    #[inline]
    fn clear(&mut self) {
        self.items.clear();
        self.ends.clear();
    }

    #[inline]
    pub(super) fn range(&self, group: usize) -> std::ops::Range<usize> {
        let end = |group: usize| self.ends.get(group).map_or(self.items.len(), |&end| end as usize);
        group.checked_sub(1).map_or(0, end)..end(group)
    }

    #[inline(always)]
    fn push(&mut self, group: usize, item: T) {
        if self.ends.len() == group {
            self.items.push(item);
            return self.ends.push(self.items.len() as u32);
        }
        self.push_unevenly(group, item);
    }

    #[inline(never)]
    fn push_unevenly(&mut self, group: usize, item: T) {
        if self.ends.len() <= group + 1 {
            self.ends.resize(group + 1, self.items.len() as u32);
            self.items.push(item);
        } else {
            self.items.insert(self.ends[group] as usize, item);
        }
        self.ends[group..].iter_mut().for_each(|end| *end += 1);
    }

    #[inline]
    fn check(&self, definition: &OpDef, role: Role) -> Result<(), String> {
        let fields = definition.fields(role);
        if self.has_one_each(fields) { Ok(()) } else { self.check_sizes(fields, role) }
    }

    /// Every arity allows that.
    #[inline]
    pub(super) fn has_one_each(&self, fields: &[FieldDef]) -> bool {
        self.ends.len() == fields.len() && (1..).zip(&self.ends).all(|(count, &end)| end == count)
    }

    fn check_sizes(&self, fields: &[FieldDef], role: Role) -> Result<(), String> {
        crate::ensure!(self.ends.len() <= fields.len(), "it has no {role:?} group {}", self.ends.len() - 1);
        for (group, field) in fields.iter().enumerate() {
            let (size, arity) = (self.range(group).len(), field.arity());
            crate::ensure!(
                arity.allows(size),
                "`{}` has {}, but takes {}",
                field.name(),
                count(size, "item"),
                arity.in_words()
            );
        }
        Ok(())
    }
}

impl OpState {
    /// An op of this kind, with nothing set.
    #[inline]
    pub fn new(definition: &'static OpDef) -> Self {
        Self {
            definition,
            operands: Groups::new(),
            results: Groups::new(),
            blocks: Groups::new(),
            attributes: Vec::new(),
            regions: Vec::new(),
        }
    }

    /// Makes it [`OpState::new`] again, and keeps the memory.
    #[inline]
    pub(super) fn reset(&mut self, definition: &'static OpDef) {
        self.definition = definition;
        self.operands.clear();
        self.results.clear();
        self.blocks.clear();
        self.attributes.clear();
        self.regions.clear();
    }

    /// The kind of op.
    pub fn definition(&self) -> &'static OpDef {
        self.definition
    }

    /// Appends an item to an operand group. A constant without a type gets the one that the op implies.
    #[inline]
    pub fn add_operand(&mut self, group: usize, item: Item) {
        self.operands.push(group, item);
    }

    /// Appends a pair to a phi.
    pub fn add_incoming(&mut self, item: Item, predecessor: Block) {
        self.operands.push(0, item);
        self.add_predecessor(predecessor);
    }

    pub(crate) fn add_predecessor(&mut self, predecessor: Block) {
        self.blocks.items.push(predecessor);
    }

    /// Appends a result to a group. A single result that is left out has its type inferred.
    #[inline]
    pub fn add_result(&mut self, group: usize, ty: Type) {
        self.results.push(group, ty);
    }

    /// Appends a block to a successor group.
    #[inline]
    pub fn add_successor(&mut self, group: usize, block: Block) {
        self.blocks.push(group, block);
    }

    /// Sets one of the attributes that the definition names.
    pub fn set_attribute(&mut self, index: usize, value: Attribute) {
        self.set_entry(FIELD | index as u32, value);
    }

    fn set_entry(&mut self, key: u32, value: Attribute) {
        match self.attributes.iter_mut().find(|entry| entry.0 == key) {
            Some(entry) => entry.1 = value,
            None => self.attributes.push((key, value)),
        }
    }

    /// The first type that is known among the fields of a `same_type` set.
    #[inline]
    fn shared_type(&self, ir: &Ir, set: &[(Role, usize)]) -> Option<Type> {
        for &(role, group) in set {
            let known = match role {
                Role::Operand => {
                    self.operands.items[self.operands.range(group)].iter().find_map(|&item| known_type(ir, item))
                }
                _ => self.results.items[self.results.range(group)].iter().copied().find(|&ty| ty != Type::PENDING),
            };
            if known.is_some() {
                return known;
            }
        }
        set.iter().find_map(|&(role, group)| self.definition.fields(role)[group].type_rule()?.only(ir))
    }

    /// The type that a field's untyped items take.
    #[inline]
    pub(crate) fn implied_type(&self, ir: &Ir, role: Role, group: usize) -> Option<Type> {
        for set in self.definition.same_types {
            if set.contains(&(role, group))
                && let Some(shared) = self.shared_type(ir, set)
            {
                return Some(shared);
            }
        }
        self.definition.fields(role)[group].type_rule()?.only(ir)
    }

    pub(crate) fn operands_mut(&mut self, group: usize) -> &mut [Item] {
        let range = self.operands.range(group);
        &mut self.operands.items[range]
    }

    #[inline]
    pub(super) fn infer_types(&mut self, ir: &Ir) {
        let is_untyped = |item: &Item| item.as_constant().is_some_and(|constant| constant.ty(ir) == Type::NONE);
        let operands =
            if self.operands.items.iter().any(is_untyped) { self.definition.fields(Role::Operand) } else { &[] };
        for (group, field) in operands.iter().enumerate() {
            for index in self.operands.range(group) {
                let item = self.operands.items[index];
                if let Item::Constant(constant) = item
                    && constant.ty(ir) == Type::NONE
                    && field.type_rule().is_some()
                {
                    let ty = self.implied_type(ir, Role::Operand, group).unwrap_or(match constant.kind(ir) {
                        AttributeKind::Int(_) => Type::I64,
                        AttributeKind::Float(_) => Type::F64,
                        _ => Type::NONE,
                    });
                    self.operands.items[index] = item.or_typed(ir, ty);
                }
            }
        }
        for pair in self.definition.paired_types {
            if let [(Role::Operand, operands), (Role::Result, results)]
            | [(Role::Result, results), (Role::Operand, operands)] = *pair
                && self.results.range(results).is_empty()
            {
                for index in self.operands.range(operands) {
                    self.results.push(results, self.operands.items[index].ty(ir));
                }
            }
        }
        for (group, field) in self.definition.fields(Role::Result).iter().enumerate() {
            if field.arity() == Arity::One && self.results.range(group).is_empty() {
                self.results.push(group, self.implied_type(ir, Role::Result, group).unwrap_or(Type::PENDING));
            }
        }
    }

    /// Checks all that the typed accessors rely on, and makes the constants canonical.
    pub(super) fn check_shape(&mut self, ir: &Ir) -> Result<(), String> {
        let definition = self.definition;
        self.operands.check(definition, Role::Operand)?;
        self.results.check(definition, Role::Result)?;
        if definition.is_phi() {
            let (items, blocks) = (self.operands.items.len(), self.blocks.items.len());
            crate::ensure!(items == blocks, "it has {}, but {}", count(items, "operand"), count(blocks, "predecessor"));
        } else {
            self.blocks.check(definition, Role::Successor)?;
        }
        let operands = if definition.has_constant_operands { definition.fields(Role::Operand) } else { &[] };
        for (group, field) in operands.iter().enumerate() {
            let Some(kind) = field.value_kind() else { continue };
            for item in self.operands_mut(group) {
                let constant =
                    item.as_constant().ok_or_else(|| format!("`{}` must be {kind}, not a value", field.name()))?;
                *item = field.admit(ir, constant)?.into();
            }
        }
        if !self.attributes.is_empty() || definition.has_required_attributes {
            self.check_attributes(ir)?;
        }
        for (field, region) in definition.fields(Role::Region).iter().zip(&self.regions) {
            let is_single = !matches!(field.content(), Content::Region(RegionKind::ControlFlow));
            let has_several = region.is_some_and(|region| region.entry(ir) != region.last_block(ir));
            crate::ensure!(!(is_single && has_several), "the region `{}` must be one block", field.name());
        }
        Ok(())
    }

    pub(super) fn check_attributes(&mut self, ir: &Ir) -> Result<(), String> {
        let definition = self.definition;
        for (index, field) in definition.fields(Role::Attribute).iter().enumerate() {
            match self.attributes.iter().position(|entry| entry.0 == FIELD | index as u32) {
                Some(position) => match field.admit(ir, self.attributes[position].1)? {
                    value if field.arity() == Arity::Optional && field.default_value(ir) == Some(value) => {
                        _ = self.attributes.remove(position);
                    }
                    value => self.attributes[position].1 = value,
                },
                None => crate::ensure!(
                    field.arity() == Arity::Optional,
                    "it lacks the attribute `{}`",
                    definition.attribute_key(index)
                ),
            }
        }
        Ok(())
    }
}

fn known_type(ir: &Ir, item: Item) -> Option<Type> {
    Some(item.ty(ir)).filter(|&ty| ty != Type::PENDING && (ty != Type::NONE || item.as_value().is_some()))
}

impl OpDef {
    /// The name that an attribute has in the generic form. A symbol's is MLIR's `sym_name`.
    pub(crate) fn attribute_key(&self, index: usize) -> &'static str {
        if self.symbol == Some(index) { "sym_name" } else { self.fields(Role::Attribute)[index].key() }
    }

    pub(crate) fn attribute_index(&self, context: &crate::core::Context, key: Name) -> Option<usize> {
        (0..self.fields(Role::Attribute).len())
            .find(|&index| self.attribute_key(index).as_bytes() == key.bytes(context))
    }
}
