//! The ops, types and attributes that every dialect may use. In text they go without their `builtin.` prefix.

mod affine;
mod arrays;
mod elements;
mod layout;
mod ops;
mod shaped;

pub use affine::{AffineExpr, AffineMap, AffineTerm};
pub use arrays::{DenseArray, I32Array, I64Array, Int32};
pub use elements::DenseElements;
pub use layout::{DYNAMIC, Strided, dynamic_product, dynamic_sum};
pub use ops::{Comment, Error, Module, Phi, UnrealizedCast};
pub use shaped::{Complex, MemRef, Shaped, ShapedKind, Tensor, Tuple, Vector};

use crate::core::Dialect;

pub(crate) fn dialect() -> Dialect {
    crate::dialect!(
        "builtin",
        "The ops, types and attributes that every dialect may use.",
        ops: [Module, Phi, Comment, Error, UnrealizedCast],
        types: [Tensor, MemRef, Vector, Complex, Tuple],
        attributes: [AffineMap, Strided, DenseArray],
    )
}
