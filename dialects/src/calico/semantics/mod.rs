//! What each op means. The folders, the optimiser and the interpreter share this one definition.

pub(crate) mod eval;
pub(crate) mod fold;
pub(crate) mod lanewise;
mod meaning;
