//! Arithmetic on the floats that Rust has no types for. A float is its bits, and its width names its format.
//!
//! `f128` holds every value of the others, so comparisons and conversions go through it.

use std::cmp::Ordering;

use ethnum::U256;
use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::ops::BinaryKind;

fn to_quad(bits: u128, width: u32) -> Quad {
    let is_lossy = &mut false;
    match width {
        16 => Half::from_bits(bits).convert(is_lossy).value,
        32 => Single::from_bits(bits).convert(is_lossy).value,
        64 => Double::from_bits(bits).convert(is_lossy).value,
        80 => X87DoubleExtended::from_bits(bits).convert(is_lossy).value,
        _ => Quad::from_bits(bits),
    }
}

fn from_quad(value: Quad, width: u32) -> u128 {
    let is_lossy = &mut false;
    match width {
        16 => Half::to_bits(value.convert(is_lossy).value),
        32 => Single::to_bits(value.convert(is_lossy).value),
        64 => Double::to_bits(value.convert(is_lossy).value),
        80 => X87DoubleExtended::to_bits(value.convert(is_lossy).value),
        _ => value.to_bits(),
    }
}

pub(crate) fn convert(bits: u128, from: u32, to: u32) -> u128 {
    from_quad(to_quad(bits, from), to)
}

pub(crate) fn compare(lhs: u128, rhs: u128, width: u32) -> Option<Ordering> {
    to_quad(lhs, width).partial_cmp(&to_quad(rhs, width))
}

fn apply<F: Float>(kind: BinaryKind, lhs: F, rhs: F) -> F {
    let result = match kind {
        BinaryKind::FAdd => lhs + rhs,
        BinaryKind::FSub => lhs - rhs,
        BinaryKind::FMul => lhs * rhs,
        BinaryKind::FDiv => lhs / rhs,
        _ => lhs.c_fmod(rhs),
    };
    result.value
}

/// Rounding twice is exact for all but `f80`, which has over half the digits of `f128`.
pub(crate) fn binary(kind: BinaryKind, lhs: u128, rhs: u128, width: u32) -> u128 {
    if width == 80 {
        return apply(kind, X87DoubleExtended::from_bits(lhs), X87DoubleExtended::from_bits(rhs)).to_bits();
    }
    from_quad(apply(kind, to_quad(lhs, width), to_quad(rhs, width)), width)
}

pub(crate) fn from_int(magnitude: U256, is_negative: bool, width: u32) -> u128 {
    // The lowest bit stands for all that were cut, so that there is only one rounding.
    let scale = 128u32.saturating_sub(magnitude.leading_zeros());
    let top = (magnitude >> scale).as_u128() | u128::from(magnitude.trailing_zeros() < scale);
    let bits = match width {
        80 => X87DoubleExtended::from_u128(top).value.scalbn(scale as i32).to_bits(),
        _ => from_quad(Quad::from_u128(top).value.scalbn(scale as i32), width),
    };
    bits | u128::from(is_negative) << (width - 1)
}

/// The whole part without its sign, or the greatest number if that does not fit. `None` for NaN.
pub(crate) fn magnitude(bits: u128, width: u32) -> Option<U256> {
    let value = Some(to_quad(bits, width).abs()).filter(|value| !value.is_nan())?;
    if value.ilogb() >= 256 {
        return Some(U256::MAX);
    }
    let scale = value.ilogb().max(127) - 127;
    Some(U256::from(value.scalbn(-scale).to_u128(128).value) << scale)
}
