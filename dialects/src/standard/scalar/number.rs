//! Numbers as bits, and their constants.

use half::{bf16, f16};
use irloom::prelude::*;
use irloom::{Float, TypeKind};

/// A type that can be computed with. `index` has 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its type")]
pub enum Format {
    /// From 1 to 128 bits.
    Int(u32),
    F16,
    BF16,
    F32,
    F64,
}

impl Format {
    /// That of a type, if it has one.
    #[inline]
    pub fn of(context: &Context, ty: Type) -> Option<Format> {
        match ty.kind(context) {
            TypeKind::Int(width @ 1..=128, _) => Some(Self::Int(width)),
            TypeKind::Index => Some(Self::Int(64)),
            TypeKind::F32 => Some(Self::F32),
            TypeKind::F64 => Some(Self::F64),
            TypeKind::Opaque(name) if name.bytes(context) == b"f16" => Some(Self::F16),
            TypeKind::Opaque(name) if name.bytes(context) == b"bf16" => Some(Self::BF16),
            _ => None,
        }
    }

    /// Its number of bits.
    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }
}

/// A number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    bits: u128,
    format: Format,
}

impl Scalar {
    /// The number with the lowest of these bits.
    #[inline]
    pub fn new(bits: u128, format: Format) -> Self {
        Self { bits: bits & u128::MAX >> (128 - format.width()), format }
    }

    /// The float of this format that is nearest to `value`.
    #[inline]
    pub fn from_f64(value: f64, format: Format) -> Self {
        let bits = match format {
            Format::F16 => f16::from_f32(rounded_to_odd(value)).to_bits().into(),
            Format::BF16 => bf16::from_f32(rounded_to_odd(value)).to_bits().into(),
            Format::F32 => (value as f32).to_bits().into(),
            Format::F64 | Format::Int(_) => value.to_bits().into(),
        };
        Self::new(bits, format)
    }

    /// Its bits, which are also an integer's unsigned value.
    #[inline]
    pub fn bits(self) -> u128 {
        self.bits
    }

    /// Its format.
    #[inline]
    pub fn format(self) -> Format {
        self.format
    }

    /// An integer's signed value.
    #[inline]
    pub fn signed(self) -> i128 {
        let unused = 128 - self.format.width();
        (self.bits << unused).cast_signed() >> unused
    }

    /// A float's value.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.format {
            Format::F16 => f16::from_bits(self.bits as u16).to_f64(),
            Format::BF16 => bf16::from_bits(self.bits as u16).to_f64(),
            Format::F32 => f32::from_bits(self.bits as u32).into(),
            Format::F64 | Format::Int(_) => f64::from_bits(self.bits as u64),
        }
    }

    /// The number that a constant holds, if its type has a [`Format`].
    #[inline]
    pub fn from_constant(context: &Context, constant: Attribute) -> Option<Self> {
        let format = Format::of(context, constant.ty(context))?;
        match (constant.kind(context), format) {
            (AttributeKind::Int(value), Format::Int(_)) => Some(Self::new(value.cast_unsigned(), format)),
            (AttributeKind::Float(value), Format::F32) => Some(Self::new(value.to_f32().to_bits().into(), format)),
            (AttributeKind::Float(value), Format::F64) => Some(Self::from_f64(value.to_f64(), format)),
            (AttributeKind::Opaque(text), Format::F16 | Format::BF16) => match text.strip_prefix("0x") {
                Some(digits) => Some(Self::new(u16::from_str_radix(digits, 16).ok()?.into(), format)),
                None => Some(Self::from_f64(text.parse().ok()?, format)),
            },
            _ => None,
        }
    }

    /// Its constant of type `ty`, which has its format.
    #[inline]
    pub fn to_constant(self, context: &Context, ty: Type) -> Attribute {
        let float = |value: Float| Attribute::new(context, AttributeKind::Float(value), ty);
        match self.format {
            Format::Int(_) => Attribute::int(context, self.signed(), ty),
            Format::F32 => float(f32::from_bits(self.bits as u32).into()),
            Format::F64 => float(self.to_f64().into()),
            Format::F16 | Format::BF16 => {
                let value = self.to_f64();
                let text = if value.is_finite() { format!("{value:.6e}") } else { format!("0x{:04X}", self.bits) };
                Attribute::new(context, AttributeKind::Opaque(&text), ty)
            }
        }
    }
}

/// The neighbour whose last bit is set, unless `value` is an `f32`. Rounding that again is like rounding `value` once.
fn rounded_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || value.is_nan() {
        return nearest;
    }
    f32::from_bits((nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs())) | 1)
}
