//! The hand-written syntax of `builtin`.

mod affine;
mod ops;
mod shaped;
