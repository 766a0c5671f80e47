//! A story as it is performed, for no engine in particular: functions of blocks, with characters and images as
//! symbols, and every speaker, sprite and place worked out.

mod attributes;
mod codegen;
mod graph;
mod map;
mod messages;
pub(crate) mod ops;
mod passes;
mod review;

use irloom::Dialect;

pub use attributes::Rectangle;
pub use ops::*;
pub use review::{Review, review};

/// The ops, `--vncodegen`, the `--vn-` passes, `--vn-check` and `--vn-graph`.
pub fn dialect() -> Dialect {
    let dialect = irloom::dialect!(
        "vnmodel",
        "A story as it is performed, for no engine in particular.",
        ops: [Story, File, Character, Image, Function, ops::Instruction],
        attributes: [Rectangle],
        steps: [codegen::step()],
    );
    passes::steps().into_iter().chain([review::step(), graph::step()]).fold(dialect, Dialect::with_step)
}
