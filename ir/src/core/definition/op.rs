use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{Arity, Content, FieldDef, Format, Link, PlainShape};
use crate::core::{Builder, Diagnostic, Ir, Mapping, Op, Type};

/// A typed view of an op, made by `#[derive(Operation)]`. It dereferences to the untyped [`Op`].
///
/// Only the derive implements it.
pub trait Operation: Copy + Deref<Target = Op> + 'static {
    /// The table that describes this op.
    fn definition() -> &'static OpDef;

    /// Views `op` as this type, unchecked. [`Op::cast`] is the checked way.
    fn from_op(op: Op) -> Self;

    /// Inserts a deep copy of this op.
    fn duplicate(self, builder: &mut Builder<'_>) -> Self {
        let copy = builder.clone_op(*self, &mut Mapping::new());
        Self::from_op(builder.insert(copy))
    }

    /// Inserts a deep copy of this op, which lives in `source`. See [`Ir::import`].
    fn import(self, source: &Ir, builder: &mut Builder<'_>) -> Self {
        let copy = Ir::import(builder, source, *self, &mut Mapping::new());
        Self::from_op(builder.insert(copy))
    }
}

/// A fact about an op, which verifiers and passes can rely on.
#[derive(crate::core::Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "builtin.trait")]
#[non_exhaustive]
pub enum Trait {
    /// It has no effect and cannot trap: it may be removed, merged or moved.
    Pure,
    /// It may be removed when its results are unused, but not merged or moved.
    Removable,
    /// Its first two operands may change places.
    Commutative,
    /// It ends a block.
    Terminator,
    /// It is a terminator that leaves its function, whose results are its operands.
    Return,
    /// Its regions use no value from outside.
    Isolated,
    /// It may be the outermost op of a file.
    TopLevel,
    /// It may stand anywhere, and every transform passes over it.
    Metadata,
    /// It is pure, and its one result is its first attribute. Folders see that constant in place of the value.
    Constant,
    /// It has no effect but those of the ops that it holds, and always comes to an end.
    EffectsOfRegions,
    /// On vectors and tensors of one shape, it does to each element what it does to a number. Rules then fire on those too.
    Elementwise,
}

impl Trait {
    /// Every trait.
    pub const ALL: &[Trait] = &[
        Self::Pure,
        Self::Removable,
        Self::Commutative,
        Self::Terminator,
        Self::Return,
        Self::Isolated,
        Self::TopLevel,
        Self::Metadata,
        Self::Constant,
        Self::EffectsOfRegions,
        Self::Elementwise,
    ];

    /// The weaker trait that comes with it, or else itself.
    pub(crate) const fn implied(self) -> Trait {
        match self {
            Self::Constant => Self::Pure,
            Self::Pure => Self::Removable,
            Self::Return => Self::Terminator,
            Self::TopLevel => Self::Isolated,
            other => other,
        }
    }
}

/// Which of an op's lists a field belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// An operand group.
    Operand,
    /// A result group.
    Result,
    /// An attribute.
    Attribute,
    /// A region.
    Region,
    /// A successor group.
    Successor,
}

impl Role {
    /// Every role, in the order of [`OpDef::all_fields`].
    pub(crate) const ALL: [Role; 5] = [Self::Operand, Self::Result, Self::Attribute, Self::Region, Self::Successor];
}

/// Makes the interface `I` from an op that implements it.
#[derive(Debug)]
pub struct Caster<I: ?Sized> {
    /// For [`Ir::interface`].
    pub boxed: fn(Op) -> Box<I>,
    /// For [`Ir::ask`].
    pub lend: Lend<I>,
}

/// Calls a function with the op as an `I`.
type Lend<I> = fn(Op, &mut dyn FnMut(&I));

/// A part of a definition whose type only a higher floor knows.
pub(super) type Erased = &'static (dyn Any + Send + Sync);
type Check = fn(&Ir, Op) -> Result<(), Diagnostic>;
type Infer = fn(&Ir, Op) -> Option<Type>;

/// Everything that the framework knows about one kind of op. Two are equal only if they are the same.
pub struct OpDef {
    name: &'static str,
    doc: &'static str,
    fields: [&'static [FieldDef]; 5],
    /// For each role, how many of its groups vary in size.
    pub(crate) variable_groups: [u8; 5],
    pub(crate) has_constant_operands: bool,
    pub(crate) has_required_attributes: bool,
    pub(crate) plain_shape: Option<PlainShape>,
    traits: u32,
    is_phi: bool,
    pub(crate) symbol: Option<usize>,
    pub(crate) same_types: &'static [&'static [(Role, usize)]],
    pub(crate) paired_types: &'static [[(Role, usize); 2]],
    /// Empty if it has none.
    pub(crate) default_dialect: &'static str,
    /// How its format's directives are read, and how they are printed.
    pub(crate) directives: Option<[Erased; 2]>,
    pub(crate) parents: &'static [Link<OpDef>],
    pub(crate) check: Option<Check>,
    pub(crate) infer: Option<Infer>,
    /// A [`Caster`] for each.
    pub(crate) interfaces: &'static [Erased],
    pub(crate) patterns: Option<Erased>,
    syntax: &'static str,
    /// How Rust code builds it. Empty if it was not defined in Rust.
    pub(crate) constructor: &'static str,
    pub(crate) parser: Option<Erased>,
    pub(crate) printer: Option<Erased>,
    format: OnceLock<Format>,
    serial: OnceLock<u32>,
}

/// Stands for an op of a dialect that is not registered.
pub(crate) static UNREGISTERED: OpDef = OpDef::new("", "", [&[]; 5], "");
/// Stands for a registered op that was read with the wrong shape, so that no typed view of it exists.
pub(crate) static MALFORMED: OpDef = OpDef::new("", "", [&[]; 5], "");

/// The constructors, for the derive.
impl OpDef {
    /// An op with these fields, in the order of [`Role`], and this format.
    pub const fn new(
        name: &'static str,
        doc: &'static str,
        fields: [&'static [FieldDef]; 5],
        syntax: &'static str,
    ) -> Self {
        let mut variable_groups = [0; 5];
        let (mut has_constant_operands, mut has_required_attributes) = (false, false);
        let mut role = 0;
        while role < fields.len() {
            let mut index = 0;
            while index < fields[role].len() {
                let field = &fields[role][index];
                variable_groups[role] += !matches!(field.arity(), Arity::One) as u8;
                has_constant_operands |=
                    role == Role::Operand as usize && matches!(field.content(), Content::Constant(_));
                has_required_attributes |=
                    role == Role::Attribute as usize && !matches!(field.arity(), Arity::Optional);
                index += 1;
            }
            role += 1;
        }
        Self {
            name,
            doc,
            fields,
            variable_groups,
            has_constant_operands,
            has_required_attributes,
            plain_shape: if has_constant_operands { None } else { PlainShape::of(&fields, variable_groups) },
            traits: 0,
            is_phi: false,
            symbol: None,
            same_types: &[],
            paired_types: &[],
            default_dialect: "",
            directives: None,
            parents: &[],
            check: None,
            infer: None,
            interfaces: &[],
            patterns: None,
            syntax,
            constructor: "",
            parser: None,
            printer: None,
            format: OnceLock::new(),
            serial: OnceLock::new(),
        }
    }

    /// `is(...)`.
    pub const fn with_trait(mut self, added: Trait) -> Self {
        self.traits |= 1 << added as u32 | 1 << added.implied() as u32 | 1 << added.implied().implied() as u32;
        self
    }

    /// How Rust code builds it, for the reference page.
    pub const fn with_constructor(mut self, call: &'static str) -> Self {
        self.constructor = call;
        self
    }

    /// It is a phi.
    pub const fn with_incoming(mut self) -> Self {
        self.is_phi = true;
        self.plain_shape = None;
        self
    }

    /// The attribute with this index is its `SymbolName`.
    pub const fn with_symbol(mut self, attribute: usize) -> Self {
        self.symbol = Some(attribute);
        self
    }

    /// `same_type(...)`.
    pub const fn with_same_types(mut self, sets: &'static [&'static [(Role, usize)]]) -> Self {
        self.same_types = sets;
        let mut set = 0;
        while let Some(shape) = &mut self.plain_shape
            && set < sets.len()
        {
            shape.share(sets[set]);
            set += 1;
        }
        self
    }

    /// `same_types(...)`.
    pub const fn with_paired_types(mut self, pairs: &'static [[(Role, usize); 2]]) -> Self {
        self.paired_types = pairs;
        self
    }

    /// `default_dialect = ...`.
    pub const fn with_default_dialect(mut self, dialect: &'static str) -> Self {
        self.default_dialect = dialect;
        self
    }

    /// The format's directives, as a [`ParseDirectives`](crate::syntax::ParseDirectives) and a
    /// [`PrintDirectives`](crate::syntax::PrintDirectives).
    pub const fn with_directives(mut self, parsers: Erased, printers: Erased) -> Self {
        self.directives = Some([parsers, printers]);
        self
    }

    /// `inside(...)`.
    pub const fn with_parents(mut self, parents: &'static [Link<OpDef>]) -> Self {
        self.parents = parents;
        self
    }

    /// `verify = ...`.
    pub const fn with_check(mut self, check: Check) -> Self {
        self.check = Some(check);
        self
    }

    /// `infer = ...`.
    pub const fn with_infer(mut self, infer: Infer) -> Self {
        self.infer = Some(infer);
        self
    }

    /// `implements(...)`, as a [`Caster`] for each.
    pub const fn with_interfaces(mut self, interfaces: &'static [Erased]) -> Self {
        self.interfaces = interfaces;
        self
    }

    /// `patterns(...)`, as a [`CanonicalPatterns`](crate::rewrite::CanonicalPatterns).
    pub const fn with_patterns(mut self, patterns: Erased) -> Self {
        self.patterns = Some(patterns);
        self
    }

    /// `#[syntax(custom)]`, as a [`ParseOp`](crate::syntax::ParseOp) and a [`PrintOp`](crate::syntax::PrintOp).
    pub const fn with_custom_syntax(mut self, parser: Erased, printer: Erased) -> Self {
        self.parser = Some(parser);
        self.printer = Some(printer);
        self
    }
}

impl OpDef {
    /// The full name, as in `calico.add`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The part of the name before the first dot.
    pub fn dialect(&self) -> &'static str {
        self.name.bytes().position(|byte| byte == b'.').map_or(self.name, |dot| &self.name[..dot])
    }

    /// The struct's doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// The fields of one role, in the order of the struct.
    #[inline]
    pub fn fields(&self, role: Role) -> &'static [FieldDef] {
        self.fields[role as usize]
    }

    /// Every field, with its role and its index in that role.
    pub fn all_fields(&self) -> impl Iterator<Item = (Role, usize, &'static FieldDef)> + '_ {
        Role::ALL
            .into_iter()
            .flat_map(|role| self.fields(role).iter().enumerate().map(move |(index, field)| (role, index, field)))
    }

    /// Whether ops of this kind have the trait.
    #[inline]
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits & 1 << wanted as u32 != 0
    }

    /// Whether its operands are paired with predecessor blocks.
    #[inline]
    pub fn is_phi(&self) -> bool {
        self.is_phi
    }

    /// Whether it has a name that symbol references can find.
    pub fn is_symbol(&self) -> bool {
        self.symbol.is_some()
    }

    /// Its format, unless its syntax is written by hand.
    pub fn syntax(&self) -> Option<&'static str> {
        self.parser.is_none().then_some(self.syntax)
    }

    #[inline]
    pub(crate) fn caster<I: ?Sized + 'static>(&self) -> Option<&'static Caster<I>> {
        self.interfaces.iter().find_map(|&caster| caster.downcast_ref())
    }

    pub(crate) fn format(&self) -> &Format {
        self.format
            .get_or_init(|| Format::of_op(self, self.syntax).expect("the format was checked when the op was defined"))
    }

    /// A small number that is this definition's alone, for dispatch through a table.
    #[inline]
    pub(crate) fn serial(&self) -> usize {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        *self.serial.get_or_init(|| NEXT.fetch_add(1, Ordering::Relaxed)) as usize
    }

    #[inline]
    pub(crate) fn is_opaque(&self) -> bool {
        self.name.is_empty()
    }
}

impl PartialEq for OpDef {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for OpDef {}

impl std::hash::Hash for OpDef {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for OpDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
