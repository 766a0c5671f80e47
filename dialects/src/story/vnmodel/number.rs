//! Exact decimal numbers of any size. The runtimes of the Ren'Py and web games compute in the same way.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use irloom::Decimal;
use num_bigint::{BigInt, Sign};

/// A quotient is rounded to this many places.
const QUOTIENT_PLACES: u32 = 12;

/// `digits` / 10^`places`. No zero trails its point, so equal numbers have equal fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Number {
    digits: BigInt,
    places: u32,
}

fn power_of_ten(exponent: u32) -> BigInt {
    BigInt::from(10).pow(exponent)
}

impl Number {
    fn new(mut digits: BigInt, mut places: u32) -> Self {
        while places > 0 && (&digits % 10_u8).sign() == Sign::NoSign {
            digits /= 10_u8;
            places -= 1;
        }
        Self { digits, places }
    }

    /// The digits of both, with as many places as the finer has.
    fn aligned(&self, other: &Self) -> (BigInt, BigInt, u32) {
        let places = self.places.max(other.places);
        let scaled = |number: &Self| &number.digits * power_of_ten(places - number.places);
        (scaled(self), scaled(other), places)
    }

    /// Whether it takes more characters to show.
    pub(crate) fn is_longer_than(&self, most: usize) -> bool {
        // It has no more digits than bits, and most numbers need no closer look.
        self.digits.bits() + u64::from(self.places) + 3 > most as u64 && self.to_string().len() > most
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        let (own, theirs, places) = self.aligned(other);
        Self::new(own + theirs, places)
    }

    pub(crate) fn negated(&self) -> Self {
        Self { digits: -&self.digits, places: self.places }
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        Self::new(&self.digits * &other.digits, self.places + other.places)
    }

    /// Rounded half to even. Absent if `other` is zero.
    pub(crate) fn divided_by(&self, other: &Self) -> Option<Self> {
        let (dividend, divisor, _) = self.aligned(other);
        let dividend = dividend * power_of_ten(QUOTIENT_PLACES);
        let quotient = dividend.checked_div(&divisor)?;
        let goes_up = match ((&dividend % &divisor).magnitude() * 2_u8).cmp(divisor.magnitude()) {
            Ordering::Equal => quotient.magnitude().bit(0),
            ordering => ordering.is_gt(),
        };
        let away_from_zero = if dividend.sign() == divisor.sign() { 1 } else { -1 };
        Some(Self::new(if goes_up { quotient + away_from_zero } else { quotient }, QUOTIENT_PLACES))
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.places == other.places {
            return self.digits.cmp(&other.digits);
        }
        let (own, theirs, _) = self.aligned(other);
        own.cmp(&theirs)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<Decimal> for Number {
    fn from(decimal: Decimal) -> Self {
        Self::new(decimal.mantissa().into(), decimal.scale())
    }
}

impl FromStr for Number {
    type Err = ();

    /// Takes ASCII digits, with a sign and a point or without.
    fn from_str(text: &str) -> Result<Self, ()> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = format!("{whole}{fraction}");
        if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(());
        }
        let number = Self::new(digits.parse().map_err(drop)?, fraction.len() as u32);
        Ok(if text.starts_with('-') { number.negated() } else { number })
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = self.places as usize;
        let digits = format!("{:0>width$}", self.digits.magnitude().to_string(), width = places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        let sign = if self.digits.sign() == Sign::Minus { "-" } else { "" };
        write!(f, "{sign}{whole}{}{fraction}", if places > 0 { "." } else { "" })
    }
}

impl serde::Serialize for Number {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
