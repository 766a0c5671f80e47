//! The kinds of constant that a field may ask for.

use std::fmt;

use super::{AttrValue, FieldDef, Link, OpDef, ParamDef};
use crate::core::{Attribute, AttributeKind, Context, Signedness, Text, Type};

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
    /// An enum that is stored as the number of its case, with this type.
    Numbered(Link<ParamDef>, Type),
    /// An integer of just this type.
    IntOf(Type),
    /// The constants that a function of the author's accepts.
    Custom(&'static CustomKind),
}

/// The kind of a hand-written [`AttrValue`]. Its constants are written as any attribute is.
#[derive(Debug)]
pub struct CustomKind {
    /// Completes "must be …" in messages.
    pub description: &'static str,
    /// Whether a constant is of this kind.
    pub accepts: fn(&Context, Attribute) -> bool,
}

impl ValueKind {
    /// The canonical form of `attribute`, if it is of this kind.
    pub(crate) fn admit(&self, context: &Context, attribute: Attribute) -> Option<Attribute> {
        let is_untyped = || attribute.ty(context) == Type::NONE;
        let fits = match (self, attribute.kind(context)) {
            (Self::Any, _) | (Self::Decimal, AttributeKind::Decimal(_)) => true,
            (Self::Optional(_), AttributeKind::Unit) => is_untyped(),
            (Self::Optional(inner), _) => return inner.admit(context, attribute),
            (Self::Custom(kind), _) => (kind.accepts)(context, attribute),
            (Self::IntOf(ty), AttributeKind::Int(_)) => attribute.ty(context) == *ty,
            (Self::Numbered(cases, ty), AttributeKind::Int(number)) => {
                attribute.ty(context) == *ty && (0..cases.get().cases().len() as i128).contains(&number)
            }
            (Self::Flag, AttributeKind::Unit) if is_untyped() => return Some(Attribute::TRUE),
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

    /// Whether it is an integer, or an option or list of them.
    pub(crate) fn holds_integers(&self) -> bool {
        match self {
            Self::List(inner) | Self::Optional(inner) => inner.holds_integers(),
            other => matches!(other, Self::Int { .. }),
        }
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
            Self::IntOf(ty) => return write!(f, "an integer of type `{ty:?}`"),
            Self::Custom(kind) => kind.description,
            Self::Numbered(cases, _) => return write!(f, "one of `{}`", cases.get().cases().join("`, `")),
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

#[inline]
pub(super) fn plain_int(context: &Context, value: i128) -> Attribute {
    let ty = if value > i128::from(i64::MAX) { Type::int_with(64, Signedness::Unsigned) } else { Type::I64 };
    Attribute::int(context, value, ty)
}
