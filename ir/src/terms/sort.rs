//! The sorts of terms, and the constants that have their values.

use ethnum::{I256, U256};

use crate::core::{Attribute, AttributeKind, Context, Type, TypeKind};

/// A value of any sort, zero-extended. A float is its encoding.
pub(crate) type Bits = U256;

/// What kind of value a [`Term`](super::Term) has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sort {
    /// A vector of 1 to 256 bits.
    Bits(u32),
    /// IEEE 754's single precision. All NaNs count as one value.
    F32,
    /// IEEE 754's double precision.
    F64,
}

impl Sort {
    /// True or false, which is one bit.
    pub const BOOL: Sort = Sort::Bits(1);
    /// The widest type that a rule may name. Twice that is left for terms that hold a whole product.
    pub(crate) const WIDEST_TYPE: u32 = 128;

    /// The sort of a number's type.
    #[inline]
    pub(crate) fn of_number(context: &Context, ty: Type) -> Option<Sort> {
        if let Some(width @ 1..=Self::WIDEST_TYPE) = ty.int_width() {
            return Some(Self::Bits(width));
        }
        match ty.kind(context) {
            TypeKind::Int(width @ 1..=Self::WIDEST_TYPE, _) => Some(Self::Bits(width)),
            TypeKind::Index => Some(Self::Bits(64)),
            TypeKind::F32 => Some(Self::F32),
            TypeKind::F64 => Some(Self::F64),
            _ => None,
        }
    }

    /// A type that is no number, such as a pointer, counts as 64 bits.
    #[inline]
    pub(crate) fn of(context: &Context, ty: Type) -> Sort {
        Self::of_number(context, ty).unwrap_or(Self::Bits(64))
    }

    /// Its number of bits.
    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Self::Bits(width) => width,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    /// Whether it is one of the floats.
    pub fn is_float(self) -> bool {
        !matches!(self, Self::Bits(_))
    }

    #[inline]
    pub(crate) fn wrap(self, bits: Bits) -> Bits {
        match self.width() {
            width @ ..=128 => Bits::new(bits.as_u128() & u128::MAX >> (128 - width)),
            width => bits & Bits::MAX >> (256 - width),
        }
    }

    #[inline]
    pub(crate) fn signed(self, bits: Bits) -> I256 {
        let unused = 256 - self.width();
        (bits << unused).as_i256() >> unused
    }

    /// The bits of the least signed integer.
    pub(crate) fn sign_bit(self) -> Bits {
        Bits::ONE << (self.width() - 1)
    }

    pub(crate) fn decode(self, bits: Bits) -> f64 {
        if self == Self::F32 { f32::from_bits(bits.as_u32()).into() } else { f64::from_bits(bits.as_u64()) }
    }

    /// The nearest float.
    pub(crate) fn encode(self, value: f64) -> Bits {
        if self == Self::F32 { (value as f32).to_bits().into() } else { value.to_bits().into() }
    }

    /// The bits of a constant of this sort, if it is a number.
    #[inline]
    pub(crate) fn bits_of(self, context: &Context, constant: Attribute) -> Option<Bits> {
        match (constant.kind(context), self) {
            (AttributeKind::Int(value), Self::Bits(_)) => Some(self.wrap(I256::new(value).as_u256())),
            (AttributeKind::Float(value), Self::F32) => Some(value.to_f32().to_bits().into()),
            (AttributeKind::Float(value), Self::F64) => Some(value.to_f64().to_bits().into()),
            _ => None,
        }
    }

    /// The constant of type `ty`, which has this sort.
    #[inline]
    pub(crate) fn constant(self, context: &Context, bits: Bits, ty: Type) -> Attribute {
        match self {
            Self::Bits(_) => Attribute::int(context, self.signed(bits).as_i128(), ty),
            _ => Attribute::float(context, self.decode(bits), ty),
        }
    }

    /// The value as a person reads it.
    pub(crate) fn show(self, bits: Bits) -> String {
        match self {
            Self::BOOL => (bits != 0).to_string(),
            Self::Bits(_) => self.signed(bits).to_string(),
            Self::F32 => format!("{:?}", self.decode(bits) as f32),
            Self::F64 => format!("{:?}", self.decode(bits)),
        }
    }
}
