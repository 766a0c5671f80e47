//! The rule language. Text is split (`lex`) and read into trees (`parse`). Each rule's names are then looked up
//! (`resolve`), its types worked out (`typing`), and the outcome (`rule`) is filed in an `index` for `firing`.

mod attributes;
mod expressions;
mod firing;
mod index;
mod lex;
mod parse;
mod resolve;
pub(crate) mod rule;
mod set;
mod text;
pub(crate) mod trial;
mod typing;

pub(crate) use attributes::{flag_sets, no_flags};
pub(super) use set::OwnRules;
pub use set::Rules;
pub use text::RuleText;
