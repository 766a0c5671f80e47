//! What all the story dialects share.

pub(super) mod finder;
pub(super) mod language;
pub(super) mod names;
pub(super) mod paths;
pub(super) mod prose;
pub(super) mod regions;
pub(super) mod text;
