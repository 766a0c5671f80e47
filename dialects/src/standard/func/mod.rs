//! Functions and calls.

#![allow(missing_docs, reason = "the fields of an op are named as in its syntax, which the reference shows")]

mod calls;
mod function;

pub use calls::{Call, CallIndirect, Constant};
pub use function::{Func, Return, signature};

pub(super) fn dialect() -> irloom::Dialect {
    irloom::dialect!("func", "Functions and calls.", ops: [Func, Return, Call, CallIndirect, Constant])
}
