//! Rewrite rules, the meanings of ops, and the proofs that join the two. The book has the language.
//!
//! ```
//! # use irloom::prelude::*;
//! use irloom::rules::{Computed, Inputs, Meaning, Prover};
//!
//! #[derive(Operation, Clone, Copy)]
//! #[op(name = "toy.sub", is(Pure), implements(Meaning), same_type(lhs, rhs, difference))]
//! struct Sub {
//!     lhs: Operand<AnyInt>,
//!     rhs: Operand<AnyInt>,
//!     difference: Output<AnyInt>,
//! }
//!
//! impl Meaning for Sub {
//!     fn meaning<'t>(&self, _: &Ir, inputs: &Inputs<'t>) -> Option<Computed<'t>> {
//!         Some((inputs[0] - inputs[1]).into())
//!     }
//! }
//!
//! let rules = irloom::rules!("sub_itself: sub(%x, %x) => 1");
//! let toy = irloom::dialect!("toy", "A toy.", ops: [Sub], rules: [rules]);
//! let proofs = Prover::Sampling.prove_dialects(&Context::new(Registry::new().with_dialect(toy)));
//! assert_eq!(proofs.messages[0].message, "the rule `toy.sub_itself` is wrong");
//! ```

pub use crate::proof::{Proofs, Prover};
pub use crate::rewrite::{RuleText, Rules};
pub use crate::terms::{Behaviour, Computed, Inputs, IntoTerm, Meaning, Sort, Term, behaviour_of};
