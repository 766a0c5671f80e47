//! Where the elements of a buffer lie.

use crate::core::Attribute;

/// A size, stride or offset that is known only when the program runs. It is written `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// The sum, which is [`DYNAMIC`] if either is, or if it overflows.
pub fn dynamic_sum(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

/// The product, which is 0 if either is, and otherwise [`DYNAMIC`] if either is, or if it overflows.
pub fn dynamic_product(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

/// A layout: the element at some indices lies at `offset` plus each index times its stride, counted in elements.
///
/// It is written `strided<[8, 1], offset: ?>`.
#[derive(Attribute, Clone, Debug, PartialEq, Eq)]
#[attribute(name = "builtin.strided")]
#[syntax(custom)]
pub struct Strided {
    /// One for each dimension.
    pub strides: Vec<i64>,
    /// Of the first element.
    pub offset: i64,
}

impl Strided {
    /// The layout of a buffer without gaps, in which the last index changes fastest.
    pub fn contiguous(shape: &[i64]) -> Self {
        let mut strides = vec![1; shape.len()];
        for dimension in (1..shape.len()).rev() {
            strides[dimension - 1] = dynamic_product(strides[dimension], shape[dimension]);
        }
        Self { strides, offset: 0 }
    }
}
