//! The Rust types that attributes and parameters may have.

use std::fmt;
use std::marker::PhantomData;

use rust_decimal::Decimal;

use super::{FieldDef, Link, OpDef, ParamDef};
use crate::{Asset, Attribute, AttributeKind, Context, Ir, Name, Op, Operation, Signedness, Text, Type};

/// A kind of constant, as data: enough to check, read and print one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ValueKind {
    /// Any constant.
    Any,
    /// `true` or `false`.
    Bool,
    /// A boolean that is written as its field's name when set.
    Flag,
    /// An integer in this range.
    Int {
        /// The least.
        min: i128,
        /// The greatest.
        max: i128,
    },
    /// An `f64`.
    Float,
    /// An exact decimal.
    Decimal,
    /// UTF-8 text.
    String,
    /// A string of any bytes.
    Bytes,
    /// The name that an op defines: a string, written `@name`.
    SymbolName,
    /// Styled text.
    Text,
    /// An asset.
    Asset,
    /// A type.
    Type,
    /// A reference to a symbol, which must be an op of this kind if one is given.
    Symbol(Option<Link<OpDef>>),
    /// A list.
    List(&'static ValueKind),
    /// A constant of the inner kind, or [`Attribute::UNIT`] for none.
    Optional(&'static ValueKind),
    /// A dialect's attribute or enum.
    Dialect(Link<ParamDef>),
}

impl ValueKind {
    /// The canonical form of `attribute`, if it is of this kind.
    pub fn admit(&self, context: &Context, attribute: Attribute) -> Option<Attribute> {
        let is_untyped = || attribute.ty(context) == Type::NONE;
        let fits = match (self, attribute.kind(context)) {
            (Self::Any, _) | (Self::Decimal, AttributeKind::Decimal(_)) => true,
            (Self::Optional(_), AttributeKind::Unit) => is_untyped(),
            (Self::Optional(inner), _) => return inner.admit(context, attribute),
            (Self::Bool | Self::Flag, _) => attribute == Attribute::TRUE || attribute == Attribute::FALSE,
            (Self::Int { min, max }, AttributeKind::Int(value))
                if (*min..=*max).contains(&value) && attribute.ty(context) != Type::I1 =>
            {
                return Some(plain_int(context, value));
            }
            (Self::Float, AttributeKind::Float(_)) => return Some(attribute.with_type(context, Type::F64)),
            (Self::String, AttributeKind::String(text)) => {
                is_untyped() && std::str::from_utf8(text.bytes(context)).is_ok()
            }
            (Self::Text, AttributeKind::String(_)) if is_untyped() => {
                return attribute.get::<String>(context).map(|text| Text::from(text.as_str()).to_attribute(context));
            }
            (Self::Bytes | Self::SymbolName, AttributeKind::String(_))
            | (Self::Text, AttributeKind::Text(_))
            | (Self::Asset, AttributeKind::Asset(_))
            | (Self::Type, AttributeKind::Type(_))
            | (Self::Symbol(_), AttributeKind::Symbol(_, [])) => is_untyped(),
            (Self::Dialect(wanted), AttributeKind::Dialect(found, _) | AttributeKind::Case(found, _)) => {
                wanted.get() == found && is_untyped()
            }
            (Self::List(element), AttributeKind::List(items)) if is_untyped() => {
                if items.iter().all(|&item| element.admit(context, item) == Some(item)) {
                    return Some(attribute);
                }
                let items = items.iter().map(|&item| element.admit(context, item)).collect::<Option<Vec<_>>>()?;
                return Some(Attribute::untyped(context, AttributeKind::List(&items)));
            }
            _ => false,
        };
        fits.then_some(attribute)
    }

    pub(crate) fn without_option(&'static self) -> &'static ValueKind {
        if let Self::Optional(inner) = self { inner } else { self }
    }
}

impl fmt::Display for ValueKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Any => "a constant",
            Self::Bool | Self::Flag => "`true` or `false`",
            Self::Int { min, .. } if *min == i128::from(i64::MIN) => "a 64-bit integer",
            Self::Int { min, max } => return write!(f, "an integer from {min} to {max}"),
            Self::Float => "a float",
            Self::Decimal => "a decimal",
            Self::String => "a UTF-8 string",
            Self::Bytes => "a string",
            Self::SymbolName => "a symbol's name",
            Self::Text => "text",
            Self::Asset => "an asset",
            Self::Type => "a type",
            Self::Symbol(None) => "a reference to a symbol",
            Self::Symbol(Some(target)) => return write!(f, "a reference to a `{}`", target.get().name()),
            Self::List(element) => return write!(f, "a list, each item {element}"),
            Self::Optional(inner) => return inner.fmt(f),
            Self::Dialect(definition) if definition.get().cases().is_empty() => {
                return write!(f, "a `#{}`", definition.get().name());
            }
            Self::Dialect(definition) => return write!(f, "one of `{}`", definition.get().cases().join("`, `")),
        })
    }
}

impl FieldDef {
    /// The canonical form of a constant for this field, or why it does not fit.
    pub(crate) fn admit(&self, context: &Context, attribute: Attribute) -> Result<Attribute, String> {
        let Some(kind) = self.value_kind() else { return Ok(attribute) };
        kind.admit(context, attribute)
            .ok_or_else(|| format!("`{}` must be {kind}, not `{}`", self.name(), attribute.display(context)))
    }
}

fn plain_int(context: &Context, value: i128) -> Attribute {
    let ty = if value > i128::from(i64::MAX) { Type::int_with(64, Signedness::Unsigned) } else { Type::I64 };
    Attribute::int(context, value, ty)
}

/// A Rust type that an attribute can hold: what may stand in `Attr<...>`, or in a derived type's field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be held by an attribute",
    note = "use an integer, bool, f64, Decimal, String, Name, Text, Asset, Type, Attribute or SymbolRef, a Vec or Option of one, or add #[derive(Attribute)]"
)]
pub trait AttrValue: Sized + 'static {
    /// The kind, as data.
    const KIND: &'static ValueKind;

    /// Interns the value.
    fn to_attribute(&self, context: &Context) -> Attribute;

    /// Reads the value, unless the constant is of another kind or out of range.
    fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self>;
}

macro_rules! attr_values {
    ($($ty:ty: $kind:expr, |$value:ident, $context:ident| $to:expr, $pattern:pat => $from:expr;)*) => {$(
        impl AttrValue for $ty {
            const KIND: &'static ValueKind = &$kind;

            #[inline]
            fn to_attribute(&self, $context: &Context) -> Attribute {
                let $value = self;
                $to
            }

            #[inline]
            fn from_attribute($context: &Context, attribute: Attribute) -> Option<Self> {
                match attribute.kind($context) {
                    $pattern => $from,
                    _ => None,
                }
            }
        }
    )*};
}

macro_rules! int_values {
    ($($ty:ty),*) => {
        attr_values! {$(
            $ty: ValueKind::Int { min: <$ty>::MIN as i128, max: <$ty>::MAX as i128 },
            |value, context| plain_int(context, (*value).into()),
            AttributeKind::Int(value) => value.try_into().ok();
        )*}
    };
}

int_values!(i8, i16, i32, i64, u8, u16, u32, u64);

attr_values! {
    f64: ValueKind::Float, |value, context| Attribute::float(context, *value, Type::F64),
        AttributeKind::Float(value) => Some(value.to_f64());
    Decimal: ValueKind::Decimal, |value, context| Attribute::untyped(context, AttributeKind::Decimal(*value)),
        AttributeKind::Decimal(value) => Some(value);
    Name: ValueKind::Bytes, |name, context| Attribute::untyped(context, AttributeKind::String(*name)),
        AttributeKind::String(name) => Some(name);
    String: ValueKind::String, |text, context| context.name(text).to_attribute(context),
        AttributeKind::String(name) => std::str::from_utf8(name.bytes(context)).ok().map(str::to_owned);
    Text: ValueKind::Text, |text, context| Attribute::untyped(context, AttributeKind::Text(text)),
        AttributeKind::Text(text) => Some(text.clone());
    Asset: ValueKind::Asset, |asset, context| Attribute::untyped(context, AttributeKind::Asset(*asset)),
        AttributeKind::Asset(asset) => Some(asset);
    Type: ValueKind::Type, |ty, context| Attribute::untyped(context, AttributeKind::Type(*ty)),
        AttributeKind::Type(ty) => Some(ty);
}

impl AttrValue for bool {
    const KIND: &'static ValueKind = &ValueKind::Bool;

    fn to_attribute(&self, _: &Context) -> Attribute {
        Attribute::bool(*self)
    }

    fn from_attribute(_: &Context, attribute: Attribute) -> Option<Self> {
        (attribute == Attribute::TRUE || attribute == Attribute::FALSE).then_some(attribute == Attribute::TRUE)
    }
}

impl AttrValue for Attribute {
    const KIND: &'static ValueKind = &ValueKind::Any;

    fn to_attribute(&self, _: &Context) -> Attribute {
        *self
    }

    fn from_attribute(_: &Context, attribute: Attribute) -> Option<Self> {
        Some(attribute)
    }
}

impl<T: AttrValue> AttrValue for Option<T> {
    const KIND: &'static ValueKind = &ValueKind::Optional(T::KIND);

    fn to_attribute(&self, context: &Context) -> Attribute {
        self.as_ref().map_or(Attribute::UNIT, |value| value.to_attribute(context))
    }

    fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
        if attribute == Attribute::UNIT { Some(None) } else { attribute.get(context).map(Some) }
    }
}

impl<T: AttrValue> AttrValue for Vec<T> {
    const KIND: &'static ValueKind = &ValueKind::List(T::KIND);

    fn to_attribute(&self, context: &Context) -> Attribute {
        if self.is_empty() {
            return Attribute::EMPTY_LIST;
        }
        let items: smallvec::SmallVec<[_; 8]> = self.iter().map(|item| item.to_attribute(context)).collect();
        Attribute::untyped(context, AttributeKind::List(&items))
    }

    fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
        match attribute.kind(context) {
            AttributeKind::List(items) => items.iter().map(|item| item.get(context)).collect(),
            _ => None,
        }
    }
}

/// A reference to a symbol by name. The verifier checks that it finds an op of type `T`.
pub struct SymbolRef<T = Op>(Name, PhantomData<fn() -> T>);

impl<T> SymbolRef<T> {
    /// A reference to `name`.
    pub fn new(name: Name) -> Self {
        Self(name, PhantomData)
    }

    /// The name referred to.
    pub fn name(self) -> Name {
        self.0
    }
}

impl<T: Operation> SymbolRef<T> {
    /// The nearest `T` with this name, in the symbol tables around `from`.
    pub fn resolve(self, ir: &Ir, from: Op) -> Option<T> {
        from.find_symbol_of(ir, self.0, Some(T::definition())).map(T::from_op)
    }
}

impl<T> Clone for SymbolRef<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for SymbolRef<T> {}

impl<T> PartialEq for SymbolRef<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for SymbolRef<T> {}

impl<T> std::hash::Hash for SymbolRef<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for SymbolRef<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SymbolRef").field(&self.0).finish()
    }
}

macro_rules! symbol_values {
    ($([$($generics:tt)*] $ty:ty, $target:expr;)*) => {$(
        impl<$($generics)*> AttrValue for $ty {
            const KIND: &'static ValueKind = &ValueKind::Symbol($target);

            fn to_attribute(&self, context: &Context) -> Attribute {
                Attribute::symbol(context, self.0, Type::NONE)
            }

            fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
                match attribute.kind(context) {
                    AttributeKind::Symbol(name, []) => Some(Self::new(name)),
                    _ => None,
                }
            }
        }
    )*};
}

symbol_values! {
    [] SymbolRef, None;
    [T: Operation] SymbolRef<T>, Some(Link::new(&T::definition));
}
