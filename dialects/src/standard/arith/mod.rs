//! Arithmetic on integers and floats, and element by element on vectors and tensors of them.

#![allow(missing_docs, reason = "the fields of an op are named as in its syntax, which the reference shows")]

mod binary;
mod casts;
mod choice;
mod constant;
mod rules;

pub use binary::*;
pub use casts::*;
pub(super) use choice::negated;
pub use choice::{CmpF, CmpI, Select};
pub use constant::Constant;

pub use super::scalar::{FastMath, FloatPredicate, IntPredicate, Overflow, RoundingMode};

pub(super) fn dialect() -> irloom::Dialect {
    irloom::dialect!(
        "arith",
        "Arithmetic on integers and floats, and element by element on vectors and tensors of them.",
        ops: [
            Constant, AddI, SubI, MulI, ShLI, DivSI, DivUI, ShRSI, ShRUI, CeilDivSI, CeilDivUI, FloorDivSI, RemSI, RemUI,
            AndI, OrI, XOrI, MinSI, MinUI, MaxSI, MaxUI, AddUIExtended, MulSIExtended, MulUIExtended,
            AddF, SubF, MulF, DivF, RemF, MinimumF, MaximumF, MinNumF, MaxNumF, NegF, CmpI, CmpF, Select,
            ExtSI, ExtUI, TruncI, ExtF, TruncF, SIToFP, UIToFP, FPToSI, FPToUI, IndexCast, IndexCastUI, Bitcast,
            ScalingExtF, ScalingTruncF,
        ],
        rules: [rules::RULES],
    )
}
