//! Branches between blocks.

#![allow(missing_docs, reason = "the fields of an op are named as in its syntax, which the reference shows")]

mod branches;
mod switch;

pub use branches::{Assert, Br, CondBr, Target, target};
pub use switch::{FixedInt, Switch};

pub(super) fn dialect() -> irloom::Dialect {
    irloom::dialect!("cf", "Branches between blocks.", ops: [Br, CondBr, Switch, Assert])
}
