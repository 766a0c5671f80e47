//! A story as its script tells it: declarations, lines and stage directions, with names not yet resolved.

pub(crate) mod attributes;
pub(crate) mod likeness;
pub(crate) mod media;
pub(crate) mod messages;
pub(crate) mod ops;
pub(crate) mod parse;
mod reference;
pub(crate) mod vocabulary;
pub(crate) mod wav;

use irloom::Dialect;

pub use attributes::{Anchor, ImageRole, Picture, SayMode, Side, Stance, Subject, Transition};
pub use ops::*;
pub use reference::command_reference;

/// The ops, and `--vnparse`.
pub fn dialect() -> Dialect {
    irloom::dialect!(
        "vnast",
        "A story as its script tells it, with names not yet resolved.",
        ops: [Story, File, Function, ops::Declaration, Variant, OtherName, Choice, Case, ops::Statement],
        attributes: [Anchor, ImageRole, Picture, SayMode, Side, Stance, Subject, Transition],
        steps: [parse::step()],
    )
}
