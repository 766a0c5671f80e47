//! A story as it is performed, for no engine in particular: functions of blocks, with characters and images as
//! symbols, and every speaker, sprite and place worked out.

mod attributes;
mod codegen;
mod foresight;
#[cfg_attr(not(all(feature = "renpy", feature = "player")), allow(dead_code))]
pub(crate) mod formula;
mod graph;
pub(crate) mod map;
mod messages;
pub(crate) mod number;
pub(crate) mod ops;
mod passes;
mod review;
pub(crate) mod variable_ops;

use irloom::Dialect;

pub use attributes::Rectangle;
pub use graph::graph;
pub use ops::*;
pub use review::{Part, Review, review, review_and_graph};
pub use variable_ops::*;

/// The ops, `--vncodegen`, the `--vn-` passes, `--vn-check` and `--vn-graph`.
pub fn dialect() -> Dialect {
    let dialect = irloom::dialect!(
        "vnmodel",
        "A story as it is performed, for no engine in particular.",
        ops: [Story, File, Character, Image, Function, Variable, ops::Instruction],
        types: [NumberType, StringType, TruthType],
        attributes: [Rectangle, Literal, Operator],
        steps: [codegen::step()],
    );
    passes::steps().into_iter().chain([review::step(), graph::step()]).fold(dialect, Dialect::with_step)
}
