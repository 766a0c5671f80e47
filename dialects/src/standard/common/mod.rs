//! Constraints, directives and checks that several of the standard dialects use, and that an author's own may too.

mod constraints;
mod directives;
mod mixed;
pub(super) mod regions;

pub use constraints::*;
pub use directives::{ArrowTypes, arrow_types, print_arrow_types};
pub use mixed::{Mixed, MixedList, MixedTuple};
