use std::any::Any;
use std::fmt;

use hashbrown::HashMap;

use super::dialect::ConstantOp;
use super::{Dialect, ErasedList};
use crate::core::definition::{OpDef, ParamDef};
use crate::core::{Op, Operation};

/// The dialects and steps that a tool knows. A new one holds `builtin` and the steps for any dialect.
#[derive(Clone)]
pub struct Registry {
    dialects: Vec<Dialect>,
    pub(crate) steps: ErasedList,
    /// By an op's serial number, whether it is in `ops`.
    is_listed: Vec<bool>,
    /// By an op's serial number, what its dialect makes of a constant operand. Empty if no dialect does.
    constant_ops: Vec<Option<ConstantOp>>,
    ops: HashMap<&'static str, &'static OpDef>,
    types: HashMap<&'static str, &'static ParamDef>,
    attributes: HashMap<&'static str, &'static ParamDef>,
    attached: Vec<(&'static OpDef, std::sync::Arc<dyn Any + Send + Sync>)>,
}

impl Registry {
    /// A registry that lacks even `builtin`.
    pub(crate) fn empty() -> Self {
        Self {
            dialects: Vec::new(),
            steps: ErasedList::default(),
            is_listed: Vec::new(),
            constant_ops: Vec::new(),
            ops: HashMap::new(),
            types: HashMap::new(),
            attributes: HashMap::new(),
            attached: Vec::new(),
        }
    }

    /// Adds a dialect's ops, types and attributes, and returns whether it is new.
    #[track_caller]
    pub(crate) fn add_definitions(&mut self, mut dialect: Dialect) -> bool {
        dialect.complete();
        if let Some(known) = self.dialect(dialect.name()) {
            if known.ops == dialect.ops || dialect.gives_way {
                return false;
            }
            assert!(known.gives_way, "two different dialects are called `{}`", dialect.name());
            self.remove_definitions(dialect.name());
        }
        for op in &dialect.ops {
            claim(&mut self.ops, dialect.name(), op.name(), op);
            self.is_listed.resize(self.is_listed.len().max(op.serial() + 1), false);
            self.is_listed[op.serial()] = true;
            if dialect.constant_op.is_some() {
                self.constant_ops.resize(self.constant_ops.len().max(op.serial() + 1), None);
                self.constant_ops[op.serial()] = dialect.constant_op;
            }
        }
        for ty in &dialect.types {
            claim(&mut self.types, dialect.name(), ty.name(), ty);
        }
        for attribute in &dialect.attributes {
            claim(&mut self.attributes, dialect.name(), attribute.name(), attribute);
        }
        self.dialects.push(dialect);
        true
    }

    fn remove_definitions(&mut self, dialect: &str) {
        self.dialects.retain(|known| known.name() != dialect);
        self.ops.retain(|_, op| op.dialect() != dialect);
        self.types.retain(|_, ty| ty.dialect() != dialect);
        self.attributes.retain(|_, attribute| attribute.dialect() != dialect);
    }

    #[inline]
    pub(crate) fn constant_op(&self, op: &'static OpDef) -> Option<ConstantOp> {
        *self.constant_ops.get(op.serial())?
    }

    /// Lets the op `T`, which may be another crate's, answer for the interface `I`.
    ///
    /// `cast` is written `|op| Box::new(T::from_op(op))`.
    #[must_use]
    pub fn with_interface<T: Operation, I: ?Sized + 'static>(mut self, cast: fn(Op) -> Box<I>) -> Self {
        self.attached.push((T::definition(), std::sync::Arc::new(cast)));
        self
    }

    /// The dialects, in the order in which they were added.
    pub fn dialects(&self) -> &[Dialect] {
        &self.dialects
    }

    /// The dialect with this name.
    pub fn dialect(&self, name: &str) -> Option<&Dialect> {
        self.dialects.iter().find(|dialect| dialect.name() == name)
    }

    /// The op with this full name.
    pub fn op(&self, name: &str) -> Option<&'static OpDef> {
        self.ops.get(name).copied()
    }

    /// The op that a custom form calls `word`. Those of `builtin`, and of the `default_dialect`, need no prefix.
    pub(crate) fn op_written_as(&self, word: &str, default_dialect: &str) -> Option<&'static OpDef> {
        if word.contains('.') {
            return self.op(word);
        }
        let ops = |dialect: &str| self.dialect(dialect).map_or(&[][..], Dialect::ops).iter().copied();
        let is_called =
            |op: &&OpDef| op.name().strip_suffix(word).is_some_and(|prefix| prefix.len() == op.dialect().len() + 1);
        ops(default_dialect).chain(ops("builtin")).find(is_called)
    }

    /// The type with this full name.
    pub fn ty(&self, name: &str) -> Option<&'static ParamDef> {
        self.types.get(name).copied()
    }

    /// The attribute with this full name.
    pub fn attribute(&self, name: &str) -> Option<&'static ParamDef> {
        self.attributes.get(name).copied()
    }

    /// Whether the op's dialect is here, and its author forgot to list the op.
    #[inline]
    pub(crate) fn leaves_out(&self, op: &'static OpDef) -> bool {
        self.is_listed.get(op.serial()) != Some(&true)
            && self.dialect(op.dialect()).is_some()
            && self.op(op.name()).is_none()
    }

    /// Whether ops of this kind answer for the interface `I`.
    pub fn implements<I: ?Sized + 'static>(&self, op: &'static OpDef) -> bool {
        op.caster::<I>().is_some() || self.attached::<I>(op).is_some()
    }

    pub(crate) fn attached<I: ?Sized + 'static>(&self, op: &'static OpDef) -> Option<fn(Op) -> Box<I>> {
        self.attached.iter().filter(|(known, _)| *known == op).find_map(|(_, cast)| cast.downcast_ref().copied())
    }
}

#[track_caller]
fn claim<T>(table: &mut HashMap<&'static str, T>, dialect: &str, name: &'static str, definition: T) {
    let prefix = name.split_once('.').map(|(prefix, _)| prefix);
    assert!(
        prefix == Some(dialect),
        "`{name}` is in the dialect `{dialect}`, so its name must begin with `{dialect}.`"
    );
    assert!(table.insert(name, definition).is_none(), "`{name}` is defined twice");
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.dialects.iter().map(Dialect::name)).finish()
    }
}
