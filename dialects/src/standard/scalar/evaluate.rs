//! Each [`Meaning`], computed.

use std::cmp::Ordering;

use ethnum::{I256, U256};

use super::meaning::{
    BitCount, Cast, FloatClass, FloatOp, FloatPredicate, Function, IntOp, IntPredicate, Meaning, Rounding,
};
use super::number::{Format, Scalar};

/// Why there is no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Undefined {
    /// The program is at fault.
    DivisionByZero,
    /// The least signed integer was divided by -1. The program is at fault.
    DivisionOverflow,
    /// The result may be anything, and the program is at fault only if it relies on it. So it is for a shift by the
    /// width or more, and for a float that no integer of the type is near.
    Poison,
}

impl Meaning {
    /// The result, in the format `to`.
    ///
    /// # Panics
    /// If there are fewer operands than it takes.
    pub fn evaluate(self, operands: &[Scalar], to: Format) -> Result<Scalar, Undefined> {
        let first = operands[0];
        let (int, float) = (|bits| Scalar::new(bits, to), |value| Scalar::from_f64(value, to));
        let (at, width) = (|index: usize| operands[index].to_f64(), first.format().width());
        Ok(match self {
            Self::Int(op) => int(op.apply(first, operands[1])?),
            Self::IntAbs => int(first.signed().unsigned_abs()),
            Self::Count(BitCount::LeadingZeros) => int((first.bits().leading_zeros() - (128 - width)).into()),
            Self::Count(BitCount::TrailingZeros) => int(first.bits().trailing_zeros().min(width).into()),
            Self::Count(BitCount::Ones) => int(first.bits().count_ones().into()),
            Self::Float(op) => float(op.apply(at(0), at(1))),
            Self::Negate => int(first.bits() ^ 1 << (width - 1)),
            Self::Function(function) => {
                let arguments = std::array::from_fn(|index| operands.get(index).map_or(0.0, |value| value.to_f64()));
                float(match to {
                    Format::F64 => of_doubles(function, arguments),
                    _ => of_singles(function, arguments.map(|value| value as f32)).into(),
                })
            }
            Self::Clamp => float(FloatOp::Maximum.apply(FloatOp::Minimum.apply(at(0), at(2)), at(1))),
            Self::PowerOfInt => float(float_power(first, operands[1].signed())),
            Self::Classify(class) => int(class.holds(first).into()),
            Self::CompareInts(predicate) => int(predicate.holds(first, operands[1]).into()),
            Self::CompareFloats(predicate) => int(predicate.holds(at(0).partial_cmp(&at(1))).into()),
            Self::Cast(cast) => cast.apply(first, to)?,
            Self::Narrow(rounding) => rounding.apply(at(0), to),
            Self::Select => operands[if first.bits() == 0 { 2 } else { 1 }],
        })
    }
}

impl IntOp {
    /// Whether it is undefined for a second operand of zero.
    pub fn divides(self) -> bool {
        self.divides_signed() || matches!(self, Self::DivU | Self::CeilDivU | Self::RemU)
    }

    pub(super) fn divides_signed(self) -> bool {
        matches!(self, Self::DivS | Self::CeilDivS | Self::FloorDivS | Self::RemS)
    }

    fn apply(self, lhs: Scalar, rhs: Scalar) -> Result<u128, Undefined> {
        let (width, a, b, signed_a, signed_b) =
            (lhs.format().width(), lhs.bits(), rhs.bits(), lhs.signed(), rhs.signed());
        let rounding = |is_upward: bool| {
            let is_rounded_away = signed_a % signed_b != 0 && ((signed_a < 0) == (signed_b < 0)) == is_upward;
            (signed_a / signed_b + if is_rounded_away { 2 * i128::from(is_upward) - 1 } else { 0 }).cast_unsigned()
        };
        Ok(match self {
            _ if self.divides() && b == 0 => return Err(Undefined::DivisionByZero),
            _ if self.divides_signed() && signed_b == -1 && a == 1 << (width - 1) => {
                return Err(Undefined::DivisionOverflow);
            }
            Self::Shl | Self::ShrS | Self::ShrU if b >= u128::from(width) => return Err(Undefined::Poison),
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::DivS => (signed_a / signed_b).cast_unsigned(),
            Self::DivU => a / b,
            Self::CeilDivS => rounding(true),
            Self::CeilDivU => a.div_ceil(b),
            Self::FloorDivS => rounding(false),
            Self::RemS => (signed_a % signed_b).cast_unsigned(),
            Self::RemU => a % b,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a << b,
            Self::ShrS => (signed_a >> b).cast_unsigned(),
            Self::ShrU => a >> b,
            Self::MinS => signed_a.min(signed_b).cast_unsigned(),
            Self::MinU => a.min(b),
            Self::MaxS => signed_a.max(signed_b).cast_unsigned(),
            Self::MaxU => a.max(b),
            Self::PowerS if signed_b >= 0 => by_squaring(a, b, 1, u128::wrapping_mul),
            // The op is pure, so a pass may run it where the program would not.
            Self::PowerS if a == 0 => return Err(Undefined::Poison),
            Self::PowerS if signed_a.unsigned_abs() == 1 => by_squaring(a, b & 1, 1, u128::wrapping_mul),
            Self::PowerS => 0,
            Self::Carry => (Scalar::new(a.wrapping_add(b), lhs.format()).bits() < a).into(),
            Self::MulHighS => ((I256::new(signed_a) * I256::new(signed_b)) >> width).as_u128(),
            Self::MulHighU => ((U256::new(a) * U256::new(b)) >> width).as_u128(),
        })
    }
}

fn by_squaring<T: Copy>(mut base: T, mut exponent: u128, one: T, multiply: impl Fn(T, T) -> T) -> T {
    let mut power = one;
    while exponent > 0 {
        if exponent & 1 == 1 {
            power = multiply(power, base);
        }
        (base, exponent) = (multiply(base, base), exponent >> 1);
    }
    power
}

/// Each product is rounded, as in compiled code.
fn float_power(base: Scalar, exponent: i128) -> f64 {
    let multiply = |a: f64, b: f64| Scalar::from_f64(a * b, base.format()).to_f64();
    let power = by_squaring(base.to_f64(), exponent.unsigned_abs(), 1.0, multiply);
    if exponent < 0 { power.recip() } else { power }
}

impl FloatOp {
    /// Rounding this to a narrower format gives what that format's own arithmetic gives.
    fn apply(self, a: f64, b: f64) -> f64 {
        let is_ordered = !a.is_nan() && !b.is_nan();
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a % b,
            Self::Minimum | Self::MinNum if is_ordered => std::cmp::min_by(a, b, f64::total_cmp),
            Self::Maximum | Self::MaxNum if is_ordered => std::cmp::max_by(a, b, f64::total_cmp),
            Self::Minimum | Self::Maximum => a + b,
            Self::MinNum | Self::MaxNum => a.max(b),
        }
    }
}

macro_rules! library {
    ($name:ident, $float:ty) => {
        fn $name(function: Function, [x, y, z]: [$float; 3]) -> $float {
            use Function::*;
            // The standard library calls C's, as compiled code does; `libm` stands in where it does not.
            type Portable = libm::Libm<$float>;
            match function {
                Abs => x.abs(),
                Acos => x.acos(),
                Acosh => Portable::acosh(x),
                Asin => x.asin(),
                Asinh => Portable::asinh(x),
                Atan => x.atan(),
                Atan2 => x.atan2(y),
                Atanh => Portable::atanh(x),
                Cbrt => x.cbrt(),
                Ceil => x.ceil(),
                CopySign => x.copysign(y),
                Cos => x.cos(),
                Cosh => x.cosh(),
                Erf => Portable::erf(x),
                Erfc => Portable::erfc(x),
                Exp => x.exp(),
                Exp2 => x.exp2(),
                ExpM1 => x.exp_m1(),
                Floor => x.floor(),
                Fma => x.mul_add(y, z),
                Log => x.ln(),
                Log10 => x.log10(),
                Log1p => x.ln_1p(),
                Log2 => x.log2(),
                Pow => x.powf(y),
                Round => x.round(),
                RoundEven => x.round_ties_even(),
                Rsqrt => x.sqrt().recip(),
                Sin => x.sin(),
                Sinh => x.sinh(),
                Sqrt => x.sqrt(),
                Tan => x.tan(),
                Tanh => x.tanh(),
                Trunc => x.trunc(),
            }
        }
    };
}

library!(of_singles, f32);
library!(of_doubles, f64);

impl FloatClass {
    fn holds(self, number: Scalar) -> bool {
        let value = number.to_f64();
        let least_normal = match number.format() {
            Format::F16 => half::f16::MIN_POSITIVE.to_f64(),
            Format::BF16 | Format::F32 => f32::MIN_POSITIVE.into(),
            _ => f64::MIN_POSITIVE,
        };
        match self {
            Self::Finite => value.is_finite(),
            Self::Infinite => value.is_infinite(),
            Self::NaN => value.is_nan(),
            Self::Normal => value.is_finite() && value.abs() >= least_normal,
        }
    }
}

impl IntPredicate {
    pub(super) fn holds(self, a: Scalar, b: Scalar) -> bool {
        let (signed, unsigned) = (a.signed().cmp(&b.signed()), a.bits().cmp(&b.bits()));
        match self {
            Self::Eq => unsigned.is_eq(),
            Self::Ne => unsigned.is_ne(),
            Self::Slt => signed.is_lt(),
            Self::Sle => signed.is_le(),
            Self::Sgt => signed.is_gt(),
            Self::Sge => signed.is_ge(),
            Self::Ult => unsigned.is_lt(),
            Self::Ule => unsigned.is_le(),
            Self::Ugt => unsigned.is_gt(),
            Self::Uge => unsigned.is_ge(),
        }
    }
}

impl FloatPredicate {
    pub(super) fn holds(self, order: Option<Ordering>) -> bool {
        use FloatPredicate::*;
        let Some(order) = order else { return matches!(self, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True) };
        match self {
            False | Uno => false,
            Oeq | Ueq => order.is_eq(),
            Ogt | Ugt => order.is_gt(),
            Oge | Uge => order.is_ge(),
            Olt | Ult => order.is_lt(),
            Ole | Ule => order.is_le(),
            One | Une => order.is_ne(),
            Ord | True => true,
        }
    }
}

impl Cast {
    fn apply(self, number: Scalar, to: Format) -> Result<Scalar, Undefined> {
        let (whole, half_range) = (number.to_f64().trunc(), 2_f64.powi(to.width().cast_signed() - 1));
        Ok(match self {
            Self::Signed => Scalar::new(number.signed().cast_unsigned(), to),
            Self::Unsigned | Self::Bits => Scalar::new(number.bits(), to),
            Self::Float => Scalar::from_f64(number.to_f64(), to),
            // By way of `f64`, a large integer would be rounded twice.
            Self::SignedToFloat if to == Format::F32 => Scalar::from_f64((number.signed() as f32).into(), to),
            Self::UnsignedToFloat if to == Format::F32 => Scalar::from_f64((number.bits() as f32).into(), to),
            Self::SignedToFloat => Scalar::from_f64(number.signed() as f64, to),
            Self::UnsignedToFloat => Scalar::from_f64(number.bits() as f64, to),
            Self::FloatToSigned if (-half_range..half_range).contains(&whole) => {
                Scalar::new((whole as i128).cast_unsigned(), to)
            }
            Self::FloatToUnsigned if (0.0..2.0 * half_range).contains(&whole) => Scalar::new(whole as u128, to),
            Self::FloatToSigned | Self::FloatToUnsigned => return Err(Undefined::Poison),
        })
    }
}

impl Rounding {
    fn apply(self, value: f64, to: Format) -> Scalar {
        let (nearest, exact) = (Scalar::from_f64(value, to), value.abs());
        let magnitude = |bits| Scalar::new(bits, to).to_f64().abs();
        let inner = nearest.bits() - u128::from(magnitude(nearest.bits()) > exact);
        let outer = inner + u128::from(magnitude(inner) < exact);
        let bits = match self {
            Self::Down if value < 0.0 => outer,
            Self::Up if value > 0.0 => outer,
            Self::TiesAway if exact - magnitude(inner) == magnitude(outer) - exact => outer,
            Self::TiesAway => nearest.bits(),
            Self::Down | Self::Up | Self::TowardZero => inner,
        };
        Scalar::new(bits, to)
    }
}
