//! What the ops of `arith`, `index` and `math` compute. Folders, interpreters and lowerings all go by this.

mod evaluate;
mod families;
mod flags;
mod fold;
mod meaning;
mod number;
mod terms;

pub use evaluate::Undefined;
pub(super) use families::{computes, divisions, same_typed};
pub use flags::{FastMath, Overflow, RoundingMode};
pub(super) use fold::{division_effect, fold, fold_each_result, int_constant};
pub use meaning::{
    Arithmetic, BitCount, Cast, FloatClass, FloatOp, FloatPredicate, Function, IntOp, IntPredicate, Meaning, Rounding,
};
pub use number::{Format, Scalar};
pub(super) use terms::terms;
