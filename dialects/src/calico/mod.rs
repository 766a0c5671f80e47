//! An LLVM-like SSA IR, with an optimiser and its own x86-64 back end.

pub mod x86;

use irloom::Dialect;

/// The dialect, with its steps.
pub fn dialect() -> Dialect {
    x86::steps().into_iter().fold(Dialect::new("calico", "An LLVM-like SSA IR."), Dialect::with_step)
}
