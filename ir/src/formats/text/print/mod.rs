//! Printing text.

mod formats;
mod names;
mod op_printer;
mod printer;

pub use op_printer::{OpPrinter, PrintOp};
pub use printer::PrintOptions;
