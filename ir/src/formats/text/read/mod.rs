//! Reading text: a recursive descent over the lexer's tokens, in which each op's format pulls what it needs.

mod caches;
mod constants;
mod dimensions;
mod directives;
mod file;
mod formats;
mod fragment;
mod locations;
mod op_parser;
mod ops;
mod reader;
mod recovery;
mod regions;
mod repeats;
mod scopes;
mod types;
mod unresolved;

pub use directives::{DirectiveSlots, ParseDirectives};
pub(in crate::formats) use fragment::Fragment;
pub(crate) use fragment::read_constant;
pub use op_parser::{OpParser, ParseOp, ParseParameters};
pub use reader::ParseOptions;
pub(in crate::formats) use reader::unknown_name;
pub(super) use reader::{Event, Parsed, Reader};
pub use unresolved::{ArgumentName, Arguments, Dictionary, UnresolvedItem};
