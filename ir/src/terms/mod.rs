//! Terms over bit vectors and floats: what ops mean, and what rules compute.

mod meaning;
mod operator;
mod sort;
mod term;

pub use meaning::{Behaviour, Computed, Inputs, Meaning, behaviour_of};
pub(crate) use operator::{Number, Operator};
pub(crate) use sort::Bits;
pub use sort::Sort;
pub use term::{IntoTerm, Term};
pub(crate) use term::{Kind, Terms};
