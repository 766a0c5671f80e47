//! The hook through which the optimiser gives ops their patterns.

use irloom::prelude::*;

/// An op's canonical patterns. The optimiser implements it, as the semantics implement `Fold`.
pub(crate) trait Combine {
    /// Applies the first pattern that matches.
    fn combine(self, rewriter: &mut Rewriter<'_>) -> Option<()>;
}
