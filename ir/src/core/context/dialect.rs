use super::ErasedList;
use crate::core::definition::{FieldDef, OpDef, ParamDef, Parametric};
use crate::core::{Attribute, Builder, DialectAttribute, DialectType, OpSet, Value};

/// A named family of ops, types and attributes, with the pipeline steps that go with them.
///
/// [`dialect!`](crate::dialect) lists them in one place.
#[derive(Clone, Debug)]
pub struct Dialect {
    name: &'static str,
    doc: &'static str,
    pub(crate) ops: Vec<&'static OpDef>,
    pub(crate) types: Vec<&'static ParamDef>,
    pub(crate) attributes: Vec<&'static ParamDef>,
    pub(crate) steps: ErasedList,
    pub(crate) rule_texts: ErasedList,
    pub(crate) predicates: ErasedList,
    pub(super) constant_op: Option<ConstantOp>,
    pub(crate) is_open: bool,
    pub(crate) gives_way: bool,
}

/// Inserts an op that gives the constant, and returns its result; or `None` if the dialect has no such op.
pub(crate) type ConstantOp = fn(&mut Builder<'_>, Attribute) -> Option<Value>;

impl Dialect {
    /// An empty dialect. The names of its ops, types and attributes begin with `name` and a dot.
    pub fn new(name: &'static str, doc: &'static str) -> Self {
        Self {
            name,
            doc,
            ops: Vec::new(),
            types: Vec::new(),
            attributes: Vec::new(),
            steps: ErasedList::default(),
            rule_texts: ErasedList::default(),
            predicates: ErasedList::default(),
            constant_op: None,
            is_open: false,
            gives_way: false,
        }
    }

    /// Adds an op, or each op of an [`OpSet`].
    #[must_use]
    pub fn with_ops<T: OpSet>(mut self) -> Self {
        T::definitions(&mut self.ops);
        self
    }

    /// Adds a type.
    #[must_use]
    pub fn with_type<T: DialectType>(mut self) -> Self {
        self.types.push(<T as Parametric>::definition());
        self
    }

    /// Adds an attribute.
    #[must_use]
    pub fn with_attribute<T: DialectAttribute>(mut self) -> Self {
        self.attributes.push(<T as Parametric>::definition());
        self
    }

    /// Makes the operands of its ops always values, as MLIR's are. Where one would be a constant, because a builder
    /// was given a Rust number or a folder found one, `build` inserts an op that gives it.
    #[must_use]
    pub fn with_constant_op(self, build: fn(&mut Builder<'_>, Attribute) -> Option<Value>) -> Self {
        Self { constant_op: Some(build), ..self }
    }

    /// Says that it defines only a part of the dialect of this name. Other ops and types with its prefix then count as
    /// unregistered, and other attributes are kept as their text.
    #[must_use]
    pub fn partial(self) -> Self {
        Self { is_open: true, ..self }
    }

    /// Lets another dialect of this name take its place in a registry, whichever is added first.
    #[must_use]
    pub fn giving_way(self) -> Self {
        Self { gives_way: true, ..self }
    }

    /// Adds its own types and attributes that a field names and the author left out. Without them its files could be
    /// written, and not read.
    pub(super) fn complete(&mut self) {
        let own = self.types.iter().chain(&self.attributes).flat_map(|member| member.parameters());
        let mut pending: Vec<&FieldDef> =
            self.ops.iter().flat_map(|op| op.all_fields()).map(|field| field.2).chain(own).collect();
        while let Some(field) = pending.pop() {
            let list = if field.type_rule().is_some() { &mut self.types } else { &mut self.attributes };
            for member in field.named_members() {
                if member.name().split('.').next() == Some(self.name) && !list.contains(&member) {
                    list.push(member);
                    pending.extend(member.parameters());
                }
            }
        }
    }

    /// The part of its ops' names before the dot.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What the dialect is for.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// Its ops.
    pub fn ops(&self) -> &[&'static OpDef] {
        &self.ops
    }

    /// Its types.
    pub fn types(&self) -> &[&'static ParamDef] {
        &self.types
    }

    /// Its attributes.
    pub fn attributes(&self) -> &[&'static ParamDef] {
        &self.attributes
    }
}

/// Makes a [`Dialect`](crate::Dialect) from its name, a description, and its `ops`, `types`, `attributes`, `rules` and `steps`.
///
/// A type or attribute that a field names need not be listed.
///
/// ```
/// # use irloom::prelude::*;
/// # #[derive(Operation, Clone, Copy)]
/// # #[op(name = "toy.halt")]
/// # struct Halt { op: Op }
/// let toy = irloom::dialect!("toy", "A small language.", ops: [Halt]);
/// assert!(Registry::new().with_dialect(toy).op("toy.halt").is_some());
/// ```
#[macro_export]
macro_rules! dialect {
    (@add $dialect:ident, ops: $($op:ty),* $(,)?) => { $dialect $(.with_ops::<$op>())* };
    (@add $dialect:ident, types: $($ty:ty),* $(,)?) => { $dialect $(.with_type::<$ty>())* };
    (@add $dialect:ident, attributes: $($attribute:ty),* $(,)?) => { $dialect $(.with_attribute::<$attribute>())* };
    (@add $dialect:ident, rules: $($text:expr),* $(,)?) => { $dialect $(.with_rules($text))* };
    (@add $dialect:ident, steps: $($step:expr),* $(,)?) => { $dialect $(.with_step($step))* };
    (@add $dialect:ident, $other:ident: $($members:tt)*) => {
        ::core::compile_error!(::core::concat!(
            "a dialect has no `", ::core::stringify!($other), "`; choose from: ops, types, attributes, rules, steps"
        ))
    };
    ($name:expr, $doc:expr $(, $key:ident: [$($members:tt)*])* $(,)?) => {{
        let dialect = $crate::Dialect::new($name, $doc);
        $(let dialect = $crate::dialect!(@add dialect, $key: $($members)*);)*
        dialect
    }};
}
