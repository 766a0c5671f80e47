//! How types, constants and locations are spelled. Messages need that, so it lies below the text format.

mod constants;
mod parameter_printer;
mod pieces;
mod strings;
mod words;

pub(crate) use constants::{ConstantPrinter, LastPiece, attribute_text, type_text};
pub use parameter_printer::ParameterPrinter;
pub(crate) use pieces::any_present;
pub(crate) use strings::{unquote, write_quoted};
pub(crate) use words::{SHAPED, dialect_inside, dialect_of_parameters, is_block_number, is_reserved, scalar_type};
