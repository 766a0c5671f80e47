//! The `.ir` text: reading, printing, and hand-written syntax.

mod builtin_forms;
mod custom;
mod lex;
pub mod outline;
mod print;
mod read;

pub use custom::{CustomParameters, CustomSyntax, Directive, print_parameters};
pub use print::{DirectiveFields, OpPrinter, PrintDirectives, PrintOp, PrintOptions};
pub(crate) use read::read_constant;
pub use read::{
    ArgumentName, Arguments, Dictionary, DirectiveSlots, OpParser, ParseDirectives, ParseOp, ParseOptions,
    ParseParameters, UnresolvedItem,
};
pub(super) use read::{Fragment, unknown_name};

pub use crate::core::spelling::ParameterPrinter;
