//! What all the story dialects share.

pub(super) mod language;
pub(super) mod paths;
pub(super) mod regions;
pub(super) mod text;
