//! What the ops of `arith`, `index` and `math` compute. Folders, interpreters and lowerings all go by this.

mod evaluate;
mod families;
mod fold;
mod meaning;
mod number;

pub use evaluate::Undefined;
pub(super) use families::{computes, divisions, same_typed};
pub(super) use fold::{division_effect, fold, fold_each_result, int_constant, splat};
pub use meaning::{
    Arithmetic, BitCount, Cast, FloatClass, FloatOp, FloatPredicate, Function, IntOp, IntPredicate, Meaning, Rounding,
};
pub use number::{Format, Scalar};
