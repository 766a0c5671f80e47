//! Printing text.

mod directives;
mod formats;
mod names;
mod op_printer;
mod printer;

pub use directives::{DirectiveFields, PrintDirectives};
pub use op_printer::{OpPrinter, PrintOp};
pub use printer::PrintOptions;
