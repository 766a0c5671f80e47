//! Documents as writers save them: paragraphs, lists, tables and special blocks, and commands in brackets.
//!
//! This dialect knows nothing of visual novels.

pub(crate) mod command_syntax;
pub(crate) mod messages;
pub(crate) mod ops;
mod read;

use irloom::Dialect;

pub use super::common::language::Language;
pub use ops::*;

/// The ops, the readers `--odf`, `--docx`, `--md` and `--txt`, and `--cmdsyntax`.
pub fn dialect() -> Dialect {
    let dialect = irloom::dialect!(
        "input",
        "Documents as writers save them, and the commands in them.",
        ops: [Documents, Document, Paragraph, Heading, List, ListItem, Table, Row, SpecialBlock, Note, Command],
        attributes: [Argument, NoteKind],
    );
    read::steps().into_iter().chain([command_syntax::step()]).fold(dialect, Dialect::with_step)
}
