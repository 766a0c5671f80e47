//! MLIR's arrays of numbers, and Rust types for fields that hold them.

use crate::core::definition::{CustomKind, Parametric, ValueKind};
use crate::core::{AttrValue, Attribute, AttributeKind, Context, Diagnostic, Type};
use crate::ensure;

/// Numbers of one type, written `array<i32: 1, 2>`.
#[derive(Attribute, Clone, Debug, PartialEq, Eq)]
#[attribute(name = "builtin.array", verify = Self::check)]
#[syntax(custom)]
pub struct DenseArray {
    /// The type of each.
    pub element: Type,
    /// The numbers.
    pub values: Vec<Attribute>,
}

impl DenseArray {
    fn check(&self, context: &Context) -> Result<(), Diagnostic> {
        let is_number = |value: &Attribute| value.ty(context) == self.element && value.suits_its_type(context);
        ensure!(self.element != Type::NONE && self.values.iter().all(is_number), "an array holds numbers of its type");
        Ok(())
    }

    /// The values of `attribute` without a copy, if it is such an array.
    pub(crate) fn values_of(context: &Context, attribute: Attribute) -> Option<&[Attribute]> {
        match attribute.kind(context) {
            AttributeKind::Dialect(definition, [_, values]) if definition == Self::definition() => {
                match values.kind(context) {
                    AttributeKind::List(values) => Some(values),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

macro_rules! arrays {
    ($($name:ident($rust:ty, $ty:expr): $description:literal;)*) => {$(
        #[doc = concat!("What `Attr<", stringify!($name), ">` holds: ", $description, ".")]
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct $name(pub Vec<$rust>);

        impl AttrValue for $name {
            const KIND: &'static ValueKind = &ValueKind::Custom(&CustomKind {
                description: $description,
                accepts: |context, attribute| Self::from_attribute(context, attribute).is_some(),
            });

            fn to_attribute(&self, context: &Context) -> Attribute {
                let values = self.0.iter().map(|&value| Attribute::int(context, value, $ty)).collect();
                DenseArray { element: $ty, values }.to_attribute(context)
            }

            fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
                let array = attribute.get::<DenseArray>(context).filter(|array| array.element == $ty)?;
                array.values.iter().map(|value| value.get(context)).collect::<Option<_>>().map(Self)
            }
        }
    )*};
}

arrays! {
    I32Array(i32, Type::I32): "an array like `array<i32: 1, 0>`";
    I64Array(i64, Type::I64): "an array like `array<i64: 1, 0>`";
}

/// What `Attr<Int32>` holds: an integer that is stored with the type `i32`, where a plain `i32` field stores an `i64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int32(pub i32);

impl AttrValue for Int32 {
    const KIND: &'static ValueKind = &ValueKind::IntOf(Type::I32);

    fn to_attribute(&self, context: &Context) -> Attribute {
        Attribute::int(context, self.0, Type::I32)
    }

    fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
        attribute.get(context).map(Self)
    }
}
