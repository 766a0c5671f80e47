//! An op's attributes: those that its definition names, and any others, in the order given.

use super::storage::{AttributeEntry, FIELD, OpData, PROPERTIES};
use super::{Edit, Ir, Op};
use crate::core::definition::Role;
use crate::core::{Attribute, AttributeKind, Name};

impl Ir {
    #[inline]
    pub(super) fn opaque_name(&self, data: &OpData) -> Option<Name> {
        data.definition.is_opaque().then(|| Name(self.attributes[data.attributes.start].value.0))
    }
}

impl Op {
    #[inline]
    #[track_caller]
    pub(super) fn entries(self, ir: &Ir) -> &[AttributeEntry] {
        ir.attributes.run(ir.op_data(self).attributes)
    }

    #[inline]
    #[track_caller]
    fn entry(self, ir: &Ir, key: u32) -> Option<Attribute> {
        self.entries(ir).iter().find(|entry| entry.key == key).map(|entry| entry.value)
    }

    #[track_caller]
    pub(super) fn set_entry(self, ir: &mut Ir, key: u32, value: Option<Attribute>) {
        if self.entry(ir, key) == value {
            return;
        }
        let (mut run, old_name) = (ir.op_data(self).attributes, self.symbol_name(ir));
        match (self.entries(ir).iter().position(|entry| entry.key == key), value) {
            (Some(position), Some(value)) => ir.attributes.run_mut(run)[position].value = value,
            (Some(position), None) => {
                ir.attributes.run_mut(run).copy_within(position + 1.., position);
                run.len -= 1;
            }
            (None, Some(value)) => {
                run = ir.attributes.lengthen(ir.ops.body_of(self.index), run, AttributeEntry { key, value })
            }
            (None, None) => {}
        }
        ir.ops[self.index].attributes = run;
        if self.symbol_name(ir) != old_name {
            ir.unindex_symbol_as(self, old_name);
            ir.index_symbol(self);
        }
        ir.note(Edit::Changed(self));
    }

    /// The attribute with this index in the op's definition, unless it is at its default.
    #[inline]
    #[track_caller]
    pub(crate) fn stored_field_attribute(self, ir: &Ir, index: usize) -> Option<Attribute> {
        self.entry(ir, FIELD | index as u32)
    }

    /// The attribute with this index in the op's definition, or its default.
    #[inline]
    #[track_caller]
    pub fn field_attribute(self, ir: &Ir, index: usize) -> Attribute {
        let data = ir.op_data(self);
        let implied = data.definition.fields(Role::Attribute).get(index).and_then(|field| field.implied_default);
        implied.filter(|_| data.attributes.len == 0).unwrap_or_else(|| self.search_field_attribute(ir, data, index))
    }

    #[track_caller]
    fn search_field_attribute(self, ir: &Ir, data: &OpData, index: usize) -> Attribute {
        let stored = ir.attributes.run(data.attributes).iter().find(|entry| entry.key == FIELD | index as u32);
        let default = || data.definition.fields(Role::Attribute).get(index)?.default_value(ir);
        match stored.map(|entry| entry.value).or_else(default) {
            Some(value) => value,
            None => self.lacks(ir, "attribute", index),
        }
    }

    /// Sets the attribute with this index in the op's definition.
    ///
    /// # Panics
    /// If the constant is not of the field's kind.
    #[track_caller]
    pub fn set_field_attribute(self, ir: &mut Ir, index: usize, value: Attribute) {
        let Some(field) = ir.op_data(self).definition.fields(Role::Attribute).get(index) else {
            self.lacks(ir, "attribute", index)
        };
        match field.admit(ir, value) {
            Ok(value) => {
                self.set_entry(ir, FIELD | index as u32, Some(value).filter(|_| field.default_value(ir) != Some(value)))
            }
            Err(fault) => panic!("in `{}`, {fault}", self.name(ir)),
        }
    }

    /// What an unregistered op has in `<{...}>`.
    #[inline]
    #[track_caller]
    pub fn properties(self, ir: &Ir) -> Option<Attribute> {
        self.entry(ir, PROPERTIES)
    }

    /// The attributes that its definition does not name, in order.
    #[inline]
    #[track_caller]
    pub fn extra_attributes(self, ir: &Ir) -> impl Iterator<Item = (Name, Attribute)> + Clone + '_ {
        self.entries(ir).iter().filter(|entry| entry.key < FIELD).map(|entry| (Name(entry.key), entry.value))
    }

    /// The attribute with this name: one of its fields, its properties or its extra attributes.
    #[track_caller]
    pub fn attribute(self, ir: &Ir, name: Name) -> Option<Attribute> {
        if let Some(index) = self.field_named(ir, name) {
            return self.stored_field_attribute(ir, index);
        }
        let property = self.properties(ir).and_then(|properties| match properties.kind(ir) {
            AttributeKind::Dictionary(entries) => entries.iter().find(|&&(key, _)| key == name),
            _ => None,
        });
        property.map(|&(_, value)| value).or_else(|| self.entry(ir, name.0))
    }

    /// Sets the attribute with this name, where [`Op::attribute`] finds it, or else as an extra one.
    ///
    /// # Panics
    /// If it is a field, and the constant is not of its kind.
    #[track_caller]
    pub fn set_attribute(self, ir: &mut Ir, name: Name, value: Attribute) {
        if let Some(index) = self.field_named(ir, name) {
            return self.set_field_attribute(ir, index, value);
        }
        if let Some(AttributeKind::Dictionary(entries)) = self.properties(ir).map(|properties| properties.kind(ir))
            && entries.iter().any(|&(key, _)| key == name)
        {
            let entries: Vec<_> =
                entries.iter().map(|&(key, old)| (key, if key == name { value } else { old })).collect();
            let properties = Attribute::untyped(ir, AttributeKind::Dictionary(&entries));
            return self.set_entry(ir, PROPERTIES, Some(properties));
        }
        self.set_entry(ir, name.0, Some(value));
    }

    /// Removes an extra attribute, if the op has it.
    #[track_caller]
    pub fn remove_extra_attribute(self, ir: &mut Ir, name: Name) {
        self.set_entry(ir, name.0, None);
    }

    fn field_named(self, ir: &Ir, name: Name) -> Option<usize> {
        ir.op_data(self).definition.attribute_index(ir, name)
    }
}
