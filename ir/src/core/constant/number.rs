//! Numbers: fitting them to their types, and their literals.

use std::fmt::Write;

use ethnum::{I256, U256};
use rust_decimal::Decimal;

use crate::core::{Attribute, AttributeKind, Context, Signedness, Type, TypeKind};

/// A float that compares by its bits. It holds any `f32` or `f64` exactly, with a NaN's payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Float(u64);

/// How many more fraction bits an `f64` has than an `f32`.
const EXTRA_FRACTION: u32 = 29;
const F32_FRACTION: u32 = (1 << 23) - 1;

impl Float {
    /// The value.
    #[inline]
    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.0)
    }

    /// The value, rounded. A NaN keeps the top of its payload.
    pub fn to_f32(self) -> f32 {
        if !self.to_f64().is_nan() {
            return self.to_f64() as f32;
        }
        let payload = (self.0 >> EXTRA_FRACTION) as u32 & F32_FRACTION;
        let quiet = if payload == 0 { 1 << 22 } else { 0 };
        f32::from_bits((self.0 >> 32) as u32 & 1 << 31 | f32::INFINITY.to_bits() | payload | quiet)
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Self {
        Self(value.to_bits())
    }
}

impl From<f32> for Float {
    fn from(value: f32) -> Self {
        if !value.is_nan() {
            return f64::from(value).into();
        }
        // The hardware's conversion would quieten a signalling NaN.
        let bits = value.to_bits();
        Self(u64::from(bits >> 31) << 63 | f64::INFINITY.to_bits() | u64::from(bits & F32_FRACTION) << EXTRA_FRACTION)
    }
}

fn int_format(context: &Context, ty: Type) -> Option<(u32, Signedness)> {
    match ty.kind(context) {
        TypeKind::Int(width, signedness) => Some((width, signedness)),
        TypeKind::Index => Some((64, Signedness::Signless)),
        _ => None,
    }
}

fn int_kind(value: I256) -> AttributeKind<'static> {
    let (high, low) = value.into_words();
    if high == low >> 127 { AttributeKind::Int(low) } else { AttributeKind::WideInt { high, low: low as u128 } }
}

fn wrap(value: I256, width: u32, signedness: Signedness) -> I256 {
    let spare = 256u32.saturating_sub(width);
    match signedness {
        _ if width == 0 => I256::ZERO,
        Signedness::Unsigned => (value.as_u256() << spare >> spare).as_i256(),
        _ => value << spare >> spare,
    }
}

/// The canonical form of a number of type `ty`. Other constants pass through.
pub(super) fn fit<'a>(context: &Context, kind: AttributeKind<'a>, ty: Type) -> AttributeKind<'a> {
    let value = match kind {
        AttributeKind::Float(value) if ty == Type::F32 => return AttributeKind::Float(value.to_f32().into()),
        AttributeKind::Int(value) if ty == Type::F32 => return AttributeKind::Float((value as f32).into()),
        AttributeKind::Int(value) if ty == Type::F64 => return AttributeKind::Float((value as f64).into()),
        AttributeKind::Int(value) if ty == Type::DECIMAL => {
            return Decimal::try_from_i128_with_scale(value, 0).map_or(kind, AttributeKind::Decimal);
        }
        AttributeKind::Int(value) => I256::new(value),
        AttributeKind::WideInt { high, low } => I256::from_words(high, low as i128),
        _ => return kind,
    };
    int_kind(int_format(context, ty).map_or(value, |(width, signedness)| wrap(value, width, signedness)))
}

/// The constant that the literal `text` spells for `ty`. Without a type, it is an `i64` or an `f64`.
pub(crate) fn from_literal(context: &Context, text: &str, ty: Option<Type>) -> Result<Attribute, String> {
    let is_hex = text.contains('x');
    let is_integer = is_hex || !text.contains(['.', 'e', 'E']);
    let ty = ty.unwrap_or(if is_integer { Type::I64 } else { Type::F64 });
    let misfit = || format!("`{text}` does not fit the type `{}`", ty.display(context));
    let kind = match ty.kind(context) {
        TypeKind::F32 | TypeKind::F64 | TypeKind::None if !is_hex && (ty.is_float() || !is_integer) => {
            let value: f64 = text.parse().map_err(|_| misfit())?;
            if value.is_infinite() || ty == Type::F32 && (value as f32).is_infinite() {
                return Err(misfit());
            }
            AttributeKind::Float(value.into())
        }
        TypeKind::F32 | TypeKind::F64 => {
            let bits =
                text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok()).ok_or_else(misfit)?;
            AttributeKind::Float(match ty {
                Type::F32 => f32::from_bits(bits.try_into().map_err(|_| misfit())?).into(),
                _ => f64::from_bits(bits).into(),
            })
        }
        TypeKind::Decimal => AttributeKind::Decimal(Decimal::from_str_exact(text).map_err(|_| misfit())?),
        TypeKind::Opaque(_) => AttributeKind::Opaque(text),
        TypeKind::Dialect(definition, _) => {
            let constant = from_literal(context, text, Some(Type::NONE))?.with_type(context, ty);
            return if definition.vouches_for(context, constant) { Ok(constant) } else { Err(misfit()) };
        }
        _ if !is_integer => return Err(misfit()),
        TypeKind::Int(width, signedness) if width > 256 || width == 256 && signedness == Signedness::Unsigned => {
            AttributeKind::Opaque(text)
        }
        TypeKind::Int(..) | TypeKind::Index | TypeKind::None => {
            let (width, signedness) = int_format(context, ty).unwrap_or((256, Signedness::Signed));
            integer(text, width, signedness).ok_or_else(misfit)?
        }
        _ => return Err(misfit()),
    };
    Ok(Attribute::new(context, kind, ty))
}

fn integer(text: &str, width: u32, signedness: Signedness) -> Option<AttributeKind<'static>> {
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let magnitude = match digits.parse::<u64>() {
        Ok(small) => U256::from(small),
        Err(_) => U256::from_str_prefixed(digits).ok()?,
    };
    let bits = |value: U256| 256 - value.leading_zeros();
    let fits = match (negative && magnitude != 0, signedness) {
        _ if magnitude == 0 => true,
        (true, Signedness::Unsigned) => false,
        (true, _) => bits(magnitude - 1) < width,
        (false, Signedness::Signed) => bits(magnitude) < width,
        (false, _) => bits(magnitude) <= width,
    };
    fits.then(|| int_kind(if negative { magnitude.as_i256().wrapping_neg() } else { magnitude.as_i256() }))
}

/// Writes the literal that [`from_literal`] reads back to the same number.
pub(crate) fn write_number(out: &mut String, kind: AttributeKind<'_>, ty: Type) {
    // Writing to a `String` cannot fail.
    let _ = match kind {
        AttributeKind::Int(value) => match i64::try_from(value) {
            Ok(small) => out.write_str(itoa::Buffer::new().format(small)),
            Err(_) => write!(out, "{value}"),
        },
        AttributeKind::WideInt { high, low } => write!(out, "{}", I256::from_words(high, low as i128)),
        AttributeKind::Decimal(value) => write!(out, "{value}"),
        AttributeKind::Float(value) => write_float(out, value, ty),
        _ => unreachable!("{kind:?} is no number"),
    };
}

fn write_float(out: &mut String, value: Float, ty: Type) -> std::fmt::Result {
    if !value.to_f64().is_finite() {
        return match ty {
            Type::F32 => write!(out, "0x{:08X}", value.to_f32().to_bits()),
            _ => write!(out, "0x{:016X}", value.0),
        };
    }
    let start = out.len();
    if ty == Type::F32 {
        write!(out, "{:?}", value.to_f32())?;
    }
    // Readers go by way of `f64`, which rounds a few short `f32` literals to a neighbour.
    if out[start..].parse::<f64>().map(|read| read as f32) != Ok(value.to_f32()) {
        out.truncate(start);
        write!(out, "{:?}", value.to_f64())?;
    }
    // MLIR wants a point in every float.
    if let Some(exponent) = out[start..].find('e').filter(|_| !out[start..].contains('.')) {
        out.insert_str(start + exponent, ".0");
    }
    Ok(())
}
