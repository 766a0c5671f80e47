use std::fmt;

use super::{Link, OpDef, ParamDef, TypeRule, TypeSet, ValueKind};
use crate::core::{Attribute, Context};

/// One named field of an op, or one parameter of a type or attribute.
#[derive(Clone, Copy)]
pub struct FieldDef {
    name: &'static str,
    doc: &'static str,
    arity: Arity,
    content: Content,
    default: Option<&'static (dyn Fn(&Context) -> Attribute + Sync)>,
    /// The default that follows from its kind, unless one is stated.
    pub(crate) implied_default: Option<Attribute>,
    key: &'static str,
    pub(crate) is_stored_as_unit: bool,
    pub(crate) terminator: Option<Link<OpDef>>,
}

/// How many items a field holds.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq)]
#[attribute(name = "builtin.arity")]
#[non_exhaustive]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Variadic,
    /// At least one.
    OneOrMore,
}

/// What the items of a field are.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Content {
    /// Values or constants, whose types obey a rule.
    Typed(TypeRule),
    /// Constants of one kind.
    Constant(&'static ValueKind),
    /// A region.
    Region(RegionKind),
    /// Blocks.
    #[non_exhaustive]
    Block {
        /// The index of the operand group that the op passes to them, if any.
        arguments: Option<usize>,
        /// The index of the attribute that says how many of those go to each block, if there may be several.
        sizes: Option<usize>,
    },
}

/// The rules for what a region holds.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq)]
#[attribute(name = "builtin.region_kind")]
#[non_exhaustive]
pub enum RegionKind {
    /// Blocks that end in terminators; a definition dominates its uses. Empty for a declaration.
    ControlFlow,
    /// One block without a terminator; a definition comes before its uses.
    Sequence,
    /// One block without a terminator, whose symbols can be looked up by name. Order does not limit uses.
    SymbolTable,
    /// An unregistered op's. With several blocks it has control flow, as in MLIR.
    Unknown,
}

impl Content {
    /// [`Content::Block`], for the derive.
    pub const fn block(arguments_and_sizes: &[usize]) -> Self {
        match *arguments_and_sizes {
            [] => Self::Block { arguments: None, sizes: None },
            [arguments] => Self::Block { arguments: Some(arguments), sizes: None },
            [arguments, sizes, ..] => Self::Block { arguments: Some(arguments), sizes: Some(sizes) },
        }
    }
}

impl Arity {
    /// Whether a field may hold `count` items.
    pub fn allows(self, count: usize) -> bool {
        match self {
            Self::One => count == 1,
            Self::Optional => count <= 1,
            Self::Variadic => true,
            Self::OneOrMore => count >= 1,
        }
    }

    /// Whether a field may hold several.
    pub(crate) fn is_list(self) -> bool {
        self.allows(2)
    }

    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::One => "exactly one",
            Self::Optional => "at most one",
            Self::Variadic => "any number",
            Self::OneOrMore => "at least one",
        }
    }
}

impl FieldDef {
    /// A field, for the derives.
    pub const fn new(name: &'static str, doc: &'static str, arity: Arity, content: Content) -> Self {
        let implied_default = match content {
            Content::Constant(ValueKind::Optional(_)) => Some(Attribute::UNIT),
            Content::Constant(ValueKind::Flag) => Some(Attribute::FALSE),
            Content::Constant(ValueKind::List(_)) => Some(Attribute::EMPTY_LIST),
            _ => None,
        };
        Self {
            name,
            doc,
            arity,
            content,
            default: None,
            implied_default,
            key: name,
            is_stored_as_unit: false,
            terminator: None,
        }
    }

    /// `#[default(...)]`.
    pub const fn with_default(self, default: &'static (dyn Fn(&Context) -> Attribute + Sync)) -> Self {
        Self { default: Some(default), implied_default: None, ..self }
    }

    /// `#[key("...")]`.
    pub const fn with_key(self, key: &'static str) -> Self {
        Self { key, ..self }
    }

    /// `#[unit]`.
    pub const fn stored_as_unit(self) -> Self {
        Self { is_stored_as_unit: true, ..self }
    }

    /// `#[terminator(...)]`.
    pub const fn with_terminator(self, terminator: Link<OpDef>) -> Self {
        Self { terminator: Some(terminator), ..self }
    }

    /// An attribute's name in the generic form.
    pub const fn key(&self) -> &'static str {
        self.key
    }

    /// The field's name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub const fn doc(&self) -> &'static str {
        self.doc
    }

    /// How many items it holds. An attribute that may be left out is [`Arity::Optional`].
    pub const fn arity(&self) -> Arity {
        self.arity
    }

    /// What its items are.
    pub const fn content(&self) -> Content {
        self.content
    }

    /// What an attribute is when it is left out; [`Attribute::UNIT`] for an `Option`, and empty for a `Vec`.
    #[inline]
    pub fn default_value(&self, context: &Context) -> Option<Attribute> {
        self.implied_default.or_else(|| self.stated_default(context))
    }

    #[inline]
    pub(crate) fn stated_default(&self, context: &Context) -> Option<Attribute> {
        self.default.map(|make| make(context))
    }

    /// The rule for its types, if it holds values.
    pub(crate) fn type_rule(&self) -> Option<&TypeRule> {
        match &self.content {
            Content::Typed(rule) => Some(rule),
            _ => None,
        }
    }

    /// The dialect types or attributes that it asks for by name.
    pub(crate) fn named_members(&self) -> Vec<&'static ParamDef> {
        let mut kind = self.value_kind();
        while let Some(ValueKind::List(inner) | ValueKind::Optional(inner)) = kind {
            kind = Some(inner);
        }
        if let Some(ValueKind::Dialect(attribute)) = kind {
            return vec![attribute.get()];
        }
        let family = |set: &TypeSet| if let TypeSet::Family(ty) = set { Some(ty.get()) } else { None };
        self.type_rule().into_iter().flat_map(TypeRule::sets).filter_map(family).collect()
    }

    /// The kind of its constants, if it holds only constants.
    #[inline]
    pub fn value_kind(&self) -> Option<&'static ValueKind> {
        match self.content {
            Content::Constant(kind) => Some(kind),
            _ => None,
        }
    }
}

impl fmt::Debug for FieldDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?} {:?}", self.name, self.arity, self.content)
    }
}
