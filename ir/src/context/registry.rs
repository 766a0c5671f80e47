use std::any::Any;
use std::fmt;

use hashbrown::HashMap;

use super::Dialect;
use crate::definition::{Caster, OpDef, ParamDef};
use crate::pipeline::Step;
use crate::{Op, Operation};

/// The dialects and steps that a tool knows. A new one holds `builtin` and the steps for any dialect.
#[derive(Clone)]
pub struct Registry {
    dialects: Vec<Dialect>,
    steps: Vec<Step>,
    ops: HashMap<&'static str, &'static OpDef>,
    types: HashMap<&'static str, &'static ParamDef>,
    attributes: HashMap<&'static str, &'static ParamDef>,
    attached: Vec<(&'static OpDef, std::sync::Arc<dyn Any + Send + Sync>)>,
}

impl Registry {
    /// A registry with `builtin` alone.
    pub fn new() -> Self {
        let empty = Self {
            dialects: Vec::new(),
            steps: Vec::new(),
            ops: HashMap::new(),
            types: HashMap::new(),
            attributes: HashMap::new(),
            attached: Vec::new(),
        };
        empty.with_dialect(crate::builtin::dialect())
    }

    /// Adds a dialect and its steps. Adding the same one again changes nothing.
    ///
    /// # Panics
    /// If a name is taken, or lacks the dialect's prefix.
    #[must_use]
    #[track_caller]
    pub fn with_dialect(mut self, mut dialect: Dialect) -> Self {
        dialect.complete();
        if let Some(known) = self.dialect(dialect.name()) {
            assert!(known.ops == dialect.ops, "two different dialects are called `{}`", dialect.name());
            return self;
        }
        for op in &dialect.ops {
            claim(&mut self.ops, dialect.name(), op.name(), op);
        }
        for ty in &dialect.types {
            claim(&mut self.types, dialect.name(), ty.name(), ty);
        }
        for attribute in &dialect.attributes {
            claim(&mut self.attributes, dialect.name(), attribute.name(), attribute);
        }
        for step in dialect.steps() {
            self = self.with_step(step.clone());
        }
        self.dialects.push(dialect);
        self
    }

    /// Adds a frontend, pass or backend.
    ///
    /// Any flag that a later release adds will begin with `ir-`, `vn-` or the name of a dialect that comes with
    /// irloom. All other names are yours.
    ///
    /// # Panics
    /// If its flag is taken.
    #[must_use]
    #[track_caller]
    pub fn with_step(mut self, step: Step) -> Self {
        assert!(self.step(step.name()).is_none(), "two steps are called `--{}`", step.name());
        self.steps.push(step);
        self
    }

    /// Lets the op `T`, which may be another crate's, answer for the interface `I`.
    ///
    /// `cast` is written `|op| Box::new(T::from_op(op))`.
    #[must_use]
    pub fn with_interface<T: Operation, I: ?Sized + 'static>(mut self, cast: fn(Op) -> Box<I>) -> Self {
        self.attached.push((T::definition(), std::sync::Arc::new(Caster(cast))));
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

    /// The steps, in the order in which they were added.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The step whose flag is `--name`.
    pub fn step(&self, name: &str) -> Option<&Step> {
        self.steps.iter().find(|step| step.name() == name)
    }

    /// The op with this full name.
    pub fn op(&self, name: &str) -> Option<&'static OpDef> {
        self.ops.get(name).copied()
    }

    /// The type with this full name.
    pub fn ty(&self, name: &str) -> Option<&'static ParamDef> {
        self.types.get(name).copied()
    }

    /// The attribute with this full name.
    pub fn attribute(&self, name: &str) -> Option<&'static ParamDef> {
        self.attributes.get(name).copied()
    }

    pub(crate) fn attached_interface<I: ?Sized + 'static>(&self, op: &'static OpDef) -> Option<&Caster<I>> {
        self.attached.iter().filter(|(known, _)| *known == op).find_map(|(_, caster)| caster.downcast_ref())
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

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.dialects.iter().map(Dialect::name)).finish()
    }
}
