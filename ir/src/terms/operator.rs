//! What each operator computes. Where SMT-LIB says what it gives for odd inputs, such as a zero divisor, it gives that.

use super::{Bits, Sort};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Negate,
    DivideFloats,
    DivideUnsigned,
    DivideSigned,
    RemainderUnsigned,
    RemainderSigned,
    And,
    Or,
    Xor,
    Not,
    ShiftLeft,
    ShiftRightUnsigned,
    ShiftRightSigned,
    /// For floats, 0.0 and -0.0 differ, and NaN is NaN.
    Same,
    LessUnsigned,
    LessSigned,
    LessFloat,
    EqualFloat,
    IsNegativeFloat,
    Select,
    /// To another sort. Bits that go in or come out are read as unsigned.
    ConvertUnsigned,
    ConvertSigned,
    IsPowerOfTwo,
    LeadingZeros,
    TrailingZeros,
    CountOnes,
}

/// A value with its sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Number {
    pub(crate) bits: Bits,
    pub(crate) sort: Sort,
}

impl Operator {
    pub(crate) fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRightUnsigned | Self::ShiftRightSigned)
    }

    pub(crate) fn multiplies_or_divides(self) -> bool {
        use Operator::*;
        matches!(self, Multiply | DivideUnsigned | DivideSigned | RemainderUnsigned | RemainderSigned)
    }

    /// The result, which has the sort `to`.
    pub(crate) fn apply(self, operands: &[Number], to: Sort) -> Bits {
        let Number { bits: a, sort } = operands[0];
        let b = operands.get(1).map_or(Bits::ZERO, |second| second.bits);
        match self {
            Self::Select => operands[if a == 0 { 2 } else { 1 }].bits,
            Self::ConvertUnsigned | Self::ConvertSigned => convert(operands[0], to, self == Self::ConvertSigned),
            _ if sort.is_float() => self.on_floats(sort.decode(a), sort.decode(b), to),
            _ => to.wrap(self.on_bits(a, b, sort)),
        }
    }

    fn on_bits(self, a: Bits, b: Bits, sort: Sort) -> Bits {
        let width = sort.width();
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Negate => a.wrapping_neg(),
            Self::DivideUnsigned => a.checked_div(b).unwrap_or(Bits::MAX),
            Self::DivideSigned if b == 0 && sort.signed(a) < 0 => Bits::ONE,
            Self::DivideSigned if b == 0 => Bits::MAX,
            Self::DivideSigned => sort.signed(a).wrapping_div(sort.signed(b)).as_u256(),
            Self::RemainderUnsigned | Self::RemainderSigned if b == 0 => a,
            Self::RemainderUnsigned => a % b,
            Self::RemainderSigned => sort.signed(a).wrapping_rem(sort.signed(b)).as_u256(),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Not => !a,
            Self::ShiftLeft | Self::ShiftRightUnsigned if b >= Bits::from(width) => Bits::ZERO,
            Self::ShiftLeft => a << b.as_u32(),
            Self::ShiftRightUnsigned => a >> b.as_u32(),
            Self::ShiftRightSigned => (sort.signed(a) >> b.min(Bits::from(width - 1)).as_u32()).as_u256(),
            Self::Same => (a == b).into(),
            Self::LessUnsigned => (a < b).into(),
            Self::LessSigned => (sort.signed(a) < sort.signed(b)).into(),
            Self::IsPowerOfTwo => a.is_power_of_two().into(),
            Self::LeadingZeros => (a.leading_zeros() + width - 256).into(),
            Self::TrailingZeros => a.trailing_zeros().min(width).into(),
            Self::CountOnes => a.count_ones().into(),
            _ => unreachable!("terms and rules are checked not to give bits to {self:?}"),
        }
    }

    /// An `f64` has over twice the digits of an `f32`, so rounding one operation's result again is exact.
    fn on_floats(self, a: f64, b: f64, to: Sort) -> Bits {
        match self {
            Self::Add => to.encode(a + b),
            Self::Subtract => to.encode(a - b),
            Self::Multiply => to.encode(a * b),
            Self::DivideFloats => to.encode(a / b),
            Self::Negate => to.encode(-a),
            Self::Same => (a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()).into(),
            Self::LessFloat => (a < b).into(),
            Self::EqualFloat => (a == b).into(),
            Self::IsNegativeFloat => (a.is_sign_negative() && !a.is_nan()).into(),
            _ => unreachable!("terms and rules are checked not to give floats to {self:?}"),
        }
    }
}

fn convert(Number { bits, sort }: Number, to: Sort, is_signed: bool) -> Bits {
    let whole = if is_signed { sort.signed(bits).as_u256() } else { bits };
    match (sort.is_float(), to) {
        (true, Sort::Bits(_)) if is_signed => to.wrap((sort.decode(bits) as i128).cast_unsigned().into()),
        (true, Sort::Bits(_)) => to.wrap((sort.decode(bits) as u128).into()),
        (true, _) => to.encode(sort.decode(bits)),
        (false, Sort::Bits(_)) => to.wrap(whole),
        // By way of `f64`, a large integer would be rounded twice.
        (false, Sort::F32) if is_signed => to.encode((whole.as_i128() as f32).into()),
        (false, Sort::F32) => to.encode((whole.as_u128() as f32).into()),
        (false, Sort::F64) if is_signed => to.encode(whole.as_i128() as f64),
        (false, Sort::F64) => to.encode(whole.as_u128() as f64),
    }
}
