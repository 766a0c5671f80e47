//! What an op may assume, and how it rounds.

use irloom::prelude::*;

/// The ways in which an op is promised not to wrap.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[attribute(name = "arith.overflow", flags)]
pub struct Overflow {
    /// Not as a signed integer.
    pub nsw: bool,
    /// Not as an unsigned integer.
    pub nuw: bool,
}

/// The liberties that a compiler may take with floats. `fast` is all of them.
#[derive(Attribute, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[attribute(name = "arith.fastmath", flags = "fast")]
pub struct FastMath {
    /// Regroup.
    pub reassoc: bool,
    /// Assume that nothing is NaN.
    pub nnan: bool,
    /// Assume that nothing is infinite.
    pub ninf: bool,
    /// Ignore the sign of zero.
    pub nsz: bool,
    /// Multiply by the reciprocal instead of dividing.
    pub arcp: bool,
    /// Fuse two ops, and round once.
    pub contract: bool,
    /// Approximate functions.
    pub afn: bool,
}

/// Which float is taken when none is exact.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq)]
#[attribute(name = "arith.rounding_mode", integer = I32)]
#[allow(missing_docs, reason = "the names say it")]
pub enum RoundingMode {
    ToNearestEven,
    Downward,
    Upward,
    TowardZero,
    ToNearestAway,
}
