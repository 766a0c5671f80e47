//! What each op computes. The folders and the interpreter both use this, so they cannot disagree.
//!
//! A scalar is its bits, zero-extended: an integer, an address, or a float's encoding.

use ethnum::{I256, U256};
use irloom::prelude::*;

use crate::calico::ir::{
    Address, BinaryKind, CastKind, Constant, FloatPredicate, IntPredicate, MathFunction, float_width, member_count,
    scalar_width, soft_floats,
};

pub(crate) type Bits = U256;

#[inline]
pub(crate) fn truncate(bits: Bits, width: u32) -> Bits {
    match width {
        1..=128 => Bits::new(bits.as_u128() & u128::MAX >> (128 - width)),
        _ => bits & Bits::MAX >> (256 - width),
    }
}

#[inline]
pub(crate) fn signed(bits: Bits, width: u32) -> I256 {
    match width {
        1..=128 => I256::new(bits.as_i128() << (128 - width) >> (128 - width)),
        _ => bits.as_i256() << (256 - width) >> (256 - width),
    }
}

/// The bits of a number, or of an address that has no symbol.
#[inline]
pub(crate) fn bits_of(context: &Context, item: Item) -> Option<Bits> {
    let constant = item.as_constant()?;
    let ty = constant.ty(context);
    let bits = match Constant::of(context, constant)? {
        Constant::Int([a, b, c, d]) => {
            Bits::from_words(u128::from(d) << 64 | u128::from(c), u128::from(b) << 64 | u128::from(a))
        }
        Constant::Float(bits) => bits.into(),
        Constant::OtherFloat(bits) => bits.into(),
        Constant::Zero if member_count(context, ty).is_none() => Bits::ZERO,
        Constant::Address(Address { base: None, offset, .. }) => (offset as u64).into(),
        _ => return None,
    };
    Some(truncate(bits, scalar_width(context, ty)))
}

/// The constant of a scalar type that has these bits.
pub(crate) fn constant_of(context: &Context, bits: Bits, ty: Type) -> Attribute {
    match (ty, ty.int_width().map(|width| signed(bits, width).into_words())) {
        (_, Some((high, low))) if high == low >> 127 => Attribute::int(context, low, ty),
        (_, Some((high, low))) => Attribute::new(context, AttributeKind::WideInt { high, low: low as u128 }, ty),
        (Type::F32, _) => Attribute::new(context, AttributeKind::Float(f32::from_bits(bits.as_u32()).into()), ty),
        (Type::F64, _) => Attribute::float(context, f64::from_bits(bits.as_u64()), ty),
        _ if let Some(width) = float_width(context, ty) => {
            Constant::other_float(context, truncate(bits, width).as_u128(), ty)
        }
        _ => Address { base: None, offset: bits.as_i64(), relative_to: None }.to_constant(context, ty),
    }
}

/// Whether the floats of this width are Rust's own.
fn is_native(width: u32) -> bool {
    width == 32 || width == 64
}

pub(crate) fn is_nan(bits: Bits, width: u32) -> bool {
    compare_floats(FloatPredicate::Uno, bits, bits, width)
}

fn to_float(bits: Bits, width: u32) -> f64 {
    if width == 32 { f32::from_bits(bits.as_u32()).into() } else { f64::from_bits(bits.as_u64()) }
}

/// An `f64` has over twice the digits of an `f32`, so rounding one operation's result again is exact.
fn from_float(value: f64, width: u32) -> Bits {
    if width == 32 { (value as f32).to_bits().into() } else { value.to_bits().into() }
}

/// The result, or why it traps.
#[inline]
pub(crate) fn binary(kind: BinaryKind, lhs: Bits, rhs: Bits, width: u32) -> Result<Bits, &'static str> {
    use BinaryKind::*;
    let amount = || (rhs % Bits::from(width)).as_u32();
    let float =
        |operation: fn(f64, f64) -> f64| from_float(operation(to_float(lhs, width), to_float(rhs, width)), width);
    let bits = match kind {
        Add => lhs.wrapping_add(rhs),
        Sub => lhs.wrapping_sub(rhs),
        Mul => lhs.wrapping_mul(rhs),
        And => lhs & rhs,
        Or => lhs | rhs,
        Xor => lhs ^ rhs,
        SDiv | UDiv | SRem | URem if rhs == 0 => return Err("division by zero"),
        SDiv | SRem if lhs == Bits::ONE << (width - 1) && signed(rhs, width) == -1 => {
            return Err("division of the least integer by -1");
        }
        SDiv => (signed(lhs, width) / signed(rhs, width)).as_u256(),
        SRem => (signed(lhs, width) % signed(rhs, width)).as_u256(),
        UDiv => lhs / rhs,
        URem => lhs % rhs,
        Shl => lhs << amount(),
        LShr => lhs >> amount(),
        AShr => (signed(lhs, width) >> amount()).as_u256(),
        FAdd | FSub | FMul | FDiv | FRem if !is_native(width) => {
            soft_floats::binary(kind, lhs.as_u128(), rhs.as_u128(), width).into()
        }
        FAdd => float(|a, b| a + b),
        FSub => float(|a, b| a - b),
        FMul => float(|a, b| a * b),
        FDiv => float(|a, b| a / b),
        FRem => float(|a, b| a % b),
    };
    Ok(truncate(bits, width))
}

#[inline]
pub(crate) fn compare(predicate: IntPredicate, lhs: Bits, rhs: Bits, width: u32) -> bool {
    use IntPredicate::*;
    let order = if predicate.is_signed() { signed(lhs, width).cmp(&signed(rhs, width)) } else { lhs.cmp(&rhs) };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
    }
}

pub(crate) fn compare_floats(predicate: FloatPredicate, lhs: Bits, rhs: Bits, width: u32) -> bool {
    let order = match is_native(width) {
        true => to_float(lhs, width).partial_cmp(&to_float(rhs, width)),
        false => soft_floats::compare(lhs.as_u128(), rhs.as_u128(), width),
    };
    let outcome = order.map_or(3, |order| [2, 0, 1][(order as i8 + 1) as usize]);
    predicate as u8 >> outcome & 1 == 1
}

#[inline]
pub(crate) fn cast(kind: CastKind, bits: Bits, from: u32, to: u32) -> Bits {
    use CastKind::*;
    truncate(
        match kind {
            Trunc | ZExt | PtrToInt | IntToPtr | Bitcast => bits,
            SExt => signed(bits, from).as_u256(),
            FpTrunc | FpExt if is_native(from) && is_native(to) => from_float(to_float(bits, from), to),
            FpTrunc | FpExt => soft_floats::convert(bits.as_u128(), from, to).into(),
            SiToFp => int_to_float(signed(bits, from).unsigned_abs(), signed(bits, from) < 0, to),
            UiToFp => int_to_float(bits, false, to),
            FpToSi | FpToUi => float_to_int(bits, from, kind == FpToSi, to),
        },
        to,
    )
}

fn float_to_int(bits: Bits, from: u32, is_signed: bool, width: u32) -> Bits {
    let magnitude = soft_floats::magnitude(bits.as_u128(), from).unwrap_or_default();
    let greatest = truncate(Bits::MAX, width) >> u32::from(is_signed);
    match (bits >> (from - 1) == 1, is_signed) {
        (false, _) => magnitude.min(greatest),
        (true, true) => magnitude.min(greatest + 1).wrapping_neg(),
        (true, false) => Bits::ZERO,
    }
}

fn int_to_float(magnitude: Bits, is_negative: bool, width: u32) -> Bits {
    if !is_native(width) {
        return soft_floats::from_int(magnitude, is_negative, width).into();
    }
    // The lowest bit stands for all that were cut, so that there is only one rounding.
    let scale = 192u32.saturating_sub(magnitude.leading_zeros());
    let top = (magnitude >> scale).as_u64() | u64::from(magnitude.trailing_zeros() < scale);
    let value = if width == 32 { f64::from(top as f32) } else { top as f64 } * 2f64.powi(scale as i32);
    from_float(if is_negative { -value } else { value }, width)
}

/// The result, before it is cut to its type, and whether it overflowed. `None` for a function whose
/// exact value is the C library's affair.
pub(crate) fn math(function: MathFunction, inputs: &[Bits], width: u32) -> Option<(Bits, bool)> {
    use MathFunction::*;
    let [a, b, c] = [0, 1, 2].map(|index| inputs.get(index).copied().unwrap_or_default());
    let sign = Bits::ONE << (width - 1);
    let x = signed(a, width);
    let y = signed(b, width);
    let signed_result =
        |(value, wrapped): (I256, bool)| (value.as_u256(), wrapped || signed(value.as_u256(), width) != value);
    let unsigned_result = |(value, wrapped): (Bits, bool)| (value, wrapped || truncate(value, width) != value);
    let saturate = |(value, overflowed): (Bits, bool), limit: Bits| if overflowed { limit } else { value };
    let signed_limit = if x < 0 { sign } else { sign - 1 };
    let funnel = (c % Bits::from(width)).as_u32();
    let shift = |kind, bits, amount| binary(kind, bits, amount, width).unwrap_or_default();
    let float = |operation: fn(f64) -> f64| from_float(operation(to_float(a, width)), width);
    let value = match function {
        SaddWithOverflow => return Some(signed_result(x.overflowing_add(y))),
        SsubWithOverflow => return Some(signed_result(x.overflowing_sub(y))),
        SmulWithOverflow => return Some(signed_result(x.overflowing_mul(y))),
        UaddWithOverflow => return Some(unsigned_result(a.overflowing_add(b))),
        UsubWithOverflow => return Some(unsigned_result(a.overflowing_sub(b))),
        UmulWithOverflow => return Some(unsigned_result(a.overflowing_mul(b))),
        Abs => x.unsigned_abs(),
        Ctlz => (a.leading_zeros() + width - 256).into(),
        Cttz => a.trailing_zeros().min(width).into(),
        Ctpop => a.count_ones().into(),
        Bswap => a.swap_bytes() >> (256 - width),
        Bitreverse => a.reverse_bits() >> (256 - width),
        Smax => x.max(y).as_u256(),
        Smin => x.min(y).as_u256(),
        Umax => a.max(b),
        Umin => a.min(b),
        SaddSat => saturate(signed_result(x.overflowing_add(y)), signed_limit),
        SsubSat => saturate(signed_result(x.overflowing_sub(y)), signed_limit),
        UaddSat => saturate(unsigned_result(a.overflowing_add(b)), Bits::MAX),
        UsubSat => a.saturating_sub(b),
        SshlSat => saturate(
            (shift(BinaryKind::Shl, a, b), shift(BinaryKind::AShr, shift(BinaryKind::Shl, a, b), b) != a),
            signed_limit,
        ),
        UshlSat => saturate(
            (shift(BinaryKind::Shl, a, b), shift(BinaryKind::LShr, shift(BinaryKind::Shl, a, b), b) != a),
            Bits::MAX,
        ),
        Fshl if funnel == 0 => a,
        Fshr if funnel == 0 => b,
        Fshl => a << funnel | shift(BinaryKind::LShr, b, (width - funnel).into()),
        Fshr => b >> funnel | shift(BinaryKind::Shl, a, (width - funnel).into()),
        Scmp => I256::from(x.cmp(&y) as i8).as_u256(),
        Ucmp => I256::from(a.cmp(&b) as i8).as_u256(),
        Fabs => a & !sign,
        Copysign => a & !sign | b & sign,
        Sqrt | Floor | Ceil | Trunc | Round if !is_native(width) => return None,
        Sqrt => float(f64::sqrt),
        Floor => float(f64::floor),
        Ceil => float(f64::ceil),
        Trunc => float(f64::trunc),
        Round => float(f64::round),
        Minnum | Maxnum => {
            let beyond = if function == Minnum { FloatPredicate::Olt } else { FloatPredicate::Ogt };
            if compare_floats(beyond, a, b, width) || is_nan(b, width) { a } else { b }
        }
        Fmuladd => shift(BinaryKind::FAdd, shift(BinaryKind::FMul, a, b), c),
        _ => return None,
    };
    Some((value, false))
}
