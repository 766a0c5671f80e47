//! The `.ir` text: reading, printing, and hand-written syntax.

mod constant_printer;
mod constant_reader;
mod custom;
mod format_printer;
mod format_reader;
mod fragment;
mod lexer;
mod names;
mod op_reader;
pub(crate) mod outline;
mod printer;
mod reader;
mod scopes;
mod strings;
mod type_reader;
mod version;

pub(crate) use constant_printer::{attribute_text, type_text};
pub use custom::{Arguments, CustomSyntax, OpParser, OpPrinter, UnresolvedItem};
pub(crate) use fragment::Fragment;
pub use printer::PrintOptions;
pub use reader::ParseOptions;
pub(crate) use reader::unknown_name;
pub(crate) use version::{FORMAT_VERSION, check_version};
