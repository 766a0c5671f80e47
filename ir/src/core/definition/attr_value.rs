//! The Rust types that attributes and parameters may have.

use rust_decimal::Decimal;

use super::ValueKind;
use super::value_kind::plain_int;
use crate::core::{Asset, Attribute, AttributeKind, Context, Name, Text, Type};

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

    #[inline]
    fn to_attribute(&self, _: &Context) -> Attribute {
        Attribute::bool(*self)
    }

    #[inline]
    fn from_attribute(_: &Context, attribute: Attribute) -> Option<Self> {
        (attribute == Attribute::TRUE || attribute == Attribute::FALSE).then_some(attribute == Attribute::TRUE)
    }
}

impl AttrValue for Attribute {
    const KIND: &'static ValueKind = &ValueKind::Any;

    #[inline]
    fn to_attribute(&self, _: &Context) -> Attribute {
        *self
    }

    #[inline]
    fn from_attribute(_: &Context, attribute: Attribute) -> Option<Self> {
        Some(attribute)
    }
}

impl<T: AttrValue> AttrValue for Option<T> {
    const KIND: &'static ValueKind = &ValueKind::Optional(T::KIND);

    fn to_attribute(&self, context: &Context) -> Attribute {
        self.as_ref().map_or(Attribute::UNIT, |value| value.to_attribute(context))
    }

    #[inline]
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
        if attribute == Attribute::EMPTY_LIST {
            return Some(Vec::new());
        }
        match attribute.kind(context) {
            AttributeKind::List(items) => items.iter().map(|item| item.get(context)).collect(),
            _ => None,
        }
    }
}
