//! MLIR's standard dialects: [`func`], [`arith`], [`cf`], [`scf`], [`memref`], [`index`] and [`math`], and of
//! [`vector`] the op that prints.
//!
//! Their operands are always values. Where a builder is given a Rust number, or a folder finds a constant, an
//! `arith.constant` is inserted.

// The book's architecture chapter gives the order of these floors.
pub mod arith;
pub mod cf;
pub mod common;
pub mod func;
pub mod index;
pub mod math;
pub mod memref;
pub mod running;
pub mod scalar;
pub mod scf;
pub mod vector;

use irloom::Dialect;

/// Each of the eight. An author's dialect of the same name takes its place in a registry.
pub fn dialects() -> [Dialect; 8] {
    let all = [
        arith::dialect(),
        cf::dialect(),
        func::dialect().with_step(running::step()),
        index::dialect(),
        math::dialect(),
        memref::dialect(),
        scf::dialect(),
        vector::dialect(),
    ];
    all.map(|dialect| dialect.partial().giving_way().with_constant_op(arith::Constant::of))
}
