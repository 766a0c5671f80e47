use std::fmt;

use rust_decimal::Decimal;

use super::{Extent, number};
use crate::core::definition::ParamDef;
use crate::core::{Asset, AttrValue, Context, Diagnostic, Float, Name, Text, Type};

/// An interned constant and its type. An op holds one as a named attribute, or as an operand.
///
/// Two constants of one [`Context`] are equal exactly when their ids are. Floats compare by their bits
/// and decimals as written, so `0.0` differs from `-0.0`, and `0.5` from `0.50`. Small integers,
/// strings, types and enum cases are coded in the id itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attribute(pub(crate) u32);

/// What an [`Attribute`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttributeKind<'a> {
    /// Present, with no value.
    Unit,
    /// An integer. One of a signless type is held sign-extended, so `true` is -1.
    Int(i128),
    /// An integer of up to 256 bits that does not fit [`AttributeKind::Int`].
    WideInt {
        /// The upper half, with the sign.
        high: i128,
        /// The lower half.
        low: u128,
    },
    /// An `f32` or `f64`.
    Float(Float),
    /// An exact decimal.
    Decimal(Decimal),
    /// A string of bytes.
    String(Name),
    /// Styled text.
    Text(&'a Text),
    /// A picture, sound or other file.
    Asset(Asset),
    /// `@name`, followed by the names of nested symbols as in `@outer::@inner`.
    Symbol(Name, &'a [Name]),
    /// A type.
    Type(Type),
    /// `[a, b]`.
    List(&'a [Attribute]),
    /// `{key = value}`, in order.
    Dictionary(&'a [(Name, Attribute)]),
    /// The case of a dialect's enum with this index.
    Case(&'static ParamDef, usize),
    /// A dialect's attribute and its parameters; see [`Attribute::get`].
    Dialect(&'static ParamDef, &'a [Attribute]),
    /// An attribute that is not modelled, such as `dense<1>`, kept as its text.
    Opaque(&'a str),
}

pub(crate) struct AttributeData {
    stored: Stored,
    ty: Type,
    extent: Extent,
}

enum Stored {
    Unit,
    /// Halves, which keep the entry's alignment at eight bytes.
    Int([u64; 2]),
    WideInt(Box<(i128, u128)>),
    Float(Float),
    Decimal(Decimal),
    String(Name),
    Text(Box<Text>),
    Asset(Asset),
    Symbol(Name, Box<[Name]>),
    Type(Type),
    List(Box<[Attribute]>),
    Dictionary(Box<[(Name, Attribute)]>),
    Case(&'static ParamDef, usize),
    Dialect(&'static ParamDef, Box<[Attribute]>),
    Opaque(Box<str>),
}

impl Stored {
    fn of(kind: AttributeKind<'_>) -> Self {
        match kind {
            AttributeKind::Unit => Self::Unit,
            AttributeKind::Int(value) => Self::Int([value as u64, (value >> 64) as u64]),
            AttributeKind::WideInt { high, low } => Self::WideInt(Box::new((high, low))),
            AttributeKind::Float(value) => Self::Float(value),
            AttributeKind::Decimal(value) => Self::Decimal(value),
            AttributeKind::String(name) => Self::String(name),
            AttributeKind::Text(text) => Self::Text(Box::new(text.clone())),
            AttributeKind::Asset(asset) => Self::Asset(asset),
            AttributeKind::Symbol(name, nested) => Self::Symbol(name, nested.into()),
            AttributeKind::Type(ty) => Self::Type(ty),
            AttributeKind::List(items) => Self::List(items.into()),
            AttributeKind::Dictionary(entries) => Self::Dictionary(entries.into()),
            AttributeKind::Case(definition, index) => Self::Case(definition, index),
            AttributeKind::Dialect(definition, parameters) => Self::Dialect(definition, parameters.into()),
            AttributeKind::Opaque(text) => Self::Opaque(text.into()),
        }
    }

    #[inline]
    fn kind(&self) -> AttributeKind<'_> {
        match self {
            Self::Unit => AttributeKind::Unit,
            Self::Int([low, high]) => AttributeKind::Int(i128::from(*high as i64) << 64 | i128::from(*low)),
            Self::WideInt(halves) => AttributeKind::WideInt { high: halves.0, low: halves.1 },
            Self::Float(value) => AttributeKind::Float(*value),
            Self::Decimal(value) => AttributeKind::Decimal(*value),
            Self::String(name) => AttributeKind::String(*name),
            Self::Text(text) => AttributeKind::Text(text),
            Self::Asset(asset) => AttributeKind::Asset(*asset),
            Self::Symbol(name, nested) => AttributeKind::Symbol(*name, nested),
            Self::Type(ty) => AttributeKind::Type(*ty),
            Self::List(items) => AttributeKind::List(items),
            Self::Dictionary(entries) => AttributeKind::Dictionary(entries),
            Self::Case(definition, index) => AttributeKind::Case(definition, *index),
            Self::Dialect(definition, parameters) => AttributeKind::Dialect(definition, parameters),
            Self::Opaque(text) => AttributeKind::Opaque(text),
        }
    }

    fn is(&self, kind: AttributeKind<'_>) -> bool {
        match (self, kind) {
            // `Decimal` compares by value, which would lose how it was written.
            (Self::Decimal(known), AttributeKind::Decimal(value)) => known.serialize() == value.serialize(),
            _ => self.kind() == kind,
        }
    }
}

// An id has 31 bits: a tag, and then for `SMALL` a class and a payload.
const TAG: u32 = 3 << 29;
const INTERNED: u32 = 0;
const SMALL: u32 = 1 << 29;
const STRING: u32 = 2 << 29;
const TYPE: u32 = 3 << 29;
const PAYLOAD_BITS: u32 = 26;
const PAYLOAD: u32 = (1 << PAYLOAD_BITS) - 1;
const SMALL_INT_TYPES: [Type; 6] = [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::NONE];
const UNIT_CLASS: u32 = 6;
const CASE_CLASS: u32 = 7;
const CASE_BITS: u32 = 10;

impl Attribute {
    /// `unit`.
    pub const UNIT: Attribute = Attribute(SMALL | UNIT_CLASS << PAYLOAD_BITS);
    /// `false`.
    pub const FALSE: Attribute = Attribute(SMALL);
    /// `true`.
    pub const TRUE: Attribute = Attribute(SMALL | PAYLOAD);

    /// The first constant that every context interns.
    pub(crate) const EMPTY_LIST: Attribute = Attribute(INTERNED);

    /// Interns a constant of type `ty`, which is [`Type::NONE`] for most that are not numbers.
    ///
    /// An integer wraps to the width of its type, and a float is rounded to its type.
    pub fn new(context: &Context, kind: AttributeKind<'_>, ty: Type) -> Attribute {
        let kind = number::fit(context, kind, ty);
        let ty = if matches!(kind, AttributeKind::Decimal(_)) { Type::DECIMAL } else { ty };
        if let Some(inline) = Self::inline(kind, ty) {
            return inline;
        }
        let make = || AttributeData {
            stored: Stored::of(kind),
            ty,
            extent: Extent::of(context, kind).beside(ty.extent(context)),
        };
        Attribute(context.0.attributes.intern((kind, ty), |known| known.ty == ty && known.stored.is(kind), make))
    }

    /// Interns a constant that has no type.
    pub fn untyped(context: &Context, kind: AttributeKind<'_>) -> Attribute {
        Self::new(context, kind, Type::NONE)
    }

    /// An integer of type `ty`, wrapped to its width.
    #[inline]
    pub fn int(context: &Context, value: impl Into<i128>, ty: Type) -> Attribute {
        let value = value.into();
        let fits = ty == Type::NONE
            || ty.int_width().is_some_and(|width| (1..=64).contains(&width) && matches!(value >> (width - 1), 0 | -1));
        let kind = AttributeKind::Int(value);
        Self::inline(kind, ty).filter(|_| fits).unwrap_or_else(|| Self::new(context, kind, ty))
    }

    /// A float of type `ty`, rounded to it.
    pub fn float(context: &Context, value: f64, ty: Type) -> Attribute {
        Self::new(context, AttributeKind::Float(value.into()), ty)
    }

    /// `true` or `false`.
    #[inline]
    pub const fn bool(value: bool) -> Attribute {
        if value { Self::TRUE } else { Self::FALSE }
    }

    /// A reference to the symbol `name`, as a constant of type `ty`.
    pub fn symbol(context: &Context, name: Name, ty: Type) -> Attribute {
        Self::new(context, AttributeKind::Symbol(name, &[]), ty)
    }

    #[inline]
    fn inline(kind: AttributeKind<'_>, ty: Type) -> Option<Attribute> {
        let small = |class: u32, payload: u32| Attribute(SMALL | class << PAYLOAD_BITS | payload & PAYLOAD);
        match kind {
            AttributeKind::Int(value) if matches!(value >> (PAYLOAD_BITS - 1), 0 | -1) => {
                SMALL_INT_TYPES.iter().position(|&small| small == ty).map(|class| small(class as u32, value as u32))
            }
            _ if ty != Type::NONE => None,
            AttributeKind::Unit => Some(Self::UNIT),
            AttributeKind::String(name) => Some(Attribute(STRING | name.0)),
            AttributeKind::Type(ty) => Some(Attribute(TYPE | ty.0)),
            AttributeKind::Case(definition, index) => {
                let serial = definition.serial();
                (index >> CASE_BITS == 0 && serial >> (PAYLOAD_BITS - CASE_BITS) == 0)
                    .then(|| small(CASE_CLASS, serial << CASE_BITS | index as u32))
            }
            _ => None,
        }
    }

    /// What this constant is.
    #[inline]
    pub fn kind(self, context: &Context) -> AttributeKind<'_> {
        let rest = self.0 & !TAG;
        match self.0 & TAG {
            INTERNED => context.0.attributes.get(rest).stored.kind(),
            STRING => AttributeKind::String(Name(rest)),
            TYPE => AttributeKind::Type(Type(rest)),
            _ => match rest >> PAYLOAD_BITS {
                UNIT_CLASS => AttributeKind::Unit,
                CASE_CLASS => {
                    let definition = ParamDef::with_serial((rest & PAYLOAD) >> CASE_BITS);
                    AttributeKind::Case(definition, rest as usize & ((1 << CASE_BITS) - 1))
                }
                _ => AttributeKind::Int(((rest << (32 - PAYLOAD_BITS)) as i32 >> (32 - PAYLOAD_BITS)).into()),
            },
        }
    }

    /// Its type; [`Type::NONE`] if it has no other.
    #[inline]
    pub fn ty(self, context: &Context) -> Type {
        match self.0 & TAG {
            INTERNED => context.0.attributes.get(self.0).ty,
            SMALL => SMALL_INT_TYPES.get((self.0 & !TAG) as usize >> PAYLOAD_BITS).copied().unwrap_or(Type::NONE),
            _ => Type::NONE,
        }
    }

    /// The same constant with another type. An integer becomes a float or a decimal if `ty` is one.
    #[inline]
    #[must_use]
    pub fn with_type(self, context: &Context, ty: Type) -> Attribute {
        // A small number without a type, as builders are given them, needs only another class.
        let class = |ty| {
            SMALL_INT_TYPES.iter().position(|&small| small == ty).map(|class| SMALL | (class as u32) << PAYLOAD_BITS)
        };
        if Some(self.0 & !PAYLOAD) == class(Type::NONE)
            && let (Type::I32 | Type::I64, Some(class)) = (ty, class(ty))
        {
            return Self(class | self.0 & PAYLOAD);
        }
        Self::new(context, self.kind(context), ty)
    }

    /// This constant as a Rust value, if it is one of that kind and in range.
    #[inline]
    pub fn get<T: AttrValue>(self, context: &Context) -> Option<T> {
        T::from_attribute(context, self)
    }

    /// The constants directly inside this one.
    pub fn children(self, context: &Context) -> impl Iterator<Item = Attribute> + '_ {
        let (items, entries): (&[Attribute], &[(Name, Attribute)]) = match self.kind(context) {
            AttributeKind::List(items) | AttributeKind::Dialect(_, items) => (items, &[]),
            AttributeKind::Dictionary(entries) => (&[], entries),
            _ => (&[], &[]),
        };
        items.iter().copied().chain(entries.iter().map(|&(_, value)| value))
    }

    /// This constant with `change` applied to each constant directly inside it.
    #[must_use]
    pub fn map_children(self, context: &Context, mut change: impl FnMut(Attribute) -> Attribute) -> Attribute {
        let rebuild = |kind| Self::new(context, kind, self.ty(context));
        let mut changed = |items: &[Attribute]| items.iter().map(|&item| change(item)).collect::<Vec<_>>();
        match self.kind(context) {
            AttributeKind::List(items) => Self::new(context, AttributeKind::List(&changed(items)), self.ty(context)),
            AttributeKind::Dialect(definition, items) => {
                Self::new(context, AttributeKind::Dialect(definition, &changed(items)), self.ty(context))
            }
            AttributeKind::Dictionary(entries) => {
                let entries: Vec<_> = entries.iter().map(|&(key, value)| (key, change(value))).collect();
                rebuild(AttributeKind::Dictionary(&entries))
            }
            _ => self,
        }
    }

    /// The constant's text, for messages.
    pub fn display(self, context: &Context) -> String {
        crate::core::spelling::attribute_text(context, self)
    }

    /// Refuses a constant that nests or expands beyond the [limits](crate::limits). Readers of outside
    /// formats call this on each compound constant that they make.
    pub fn check_limits(self, context: &Context) -> Result<Attribute, Diagnostic> {
        Ok(self.extent(context).check().map(|()| self)?)
    }

    #[inline]
    pub(crate) fn is_in_every_context(self) -> bool {
        self.0 & TAG == SMALL || self == Self::EMPTY_LIST || self == Attribute(STRING | Name::EMPTY.0)
    }

    #[inline]
    pub(crate) fn is_interned(self) -> bool {
        self.0 & TAG == INTERNED
    }

    #[inline]
    pub(crate) fn has_symbols(self, context: &Context) -> bool {
        self.is_interned() && context.0.attributes.get(self.0).extent.has_symbols
    }

    pub(crate) fn extent(self, context: &Context) -> Extent {
        match self.0 & TAG {
            INTERNED => context.0.attributes.get(self.0).extent,
            TYPE => Type(self.0 & !TAG).extent(context),
            STRING => Extent::of(context, self.kind(context)),
            _ => Extent::default(),
        }
    }
}

impl fmt::Debug for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Attribute({:#x})", self.0)
    }
}
