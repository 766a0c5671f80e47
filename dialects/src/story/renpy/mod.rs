//! As much of Ren'Py's script language as a story needs, and the export of a project folder.

mod codegen;
mod export;
mod ops;

use irloom::Dialect;

pub use ops::*;

/// The ops, `--renpy-codegen` and `--renpy-export`.
pub fn dialect() -> Dialect {
    irloom::dialect!(
        "renpy",
        "As much of Ren'Py's script language as a story needs.",
        ops: [Project, ops::Part, ops::Statement, Choice],
        attributes: [Fill],
        steps: [codegen::step(), export::step()],
    )
}
