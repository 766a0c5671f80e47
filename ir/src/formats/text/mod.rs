//! The `.ir` text: reading, printing, and hand-written syntax.

mod builtin_forms;
mod custom;
mod lex;
pub mod outline;
mod print;
mod read;

pub use custom::CustomSyntax;
pub use print::{OpPrinter, PrintOp, PrintOptions};
pub use read::{Arguments, OpParser, ParseOp, ParseOptions, UnresolvedItem};
pub(super) use read::{Fragment, unknown_name};
