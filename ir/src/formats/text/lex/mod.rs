//! From text to tokens. Line breaks are no tokens: each token only knows whether it starts a line.

mod groups;
mod lexer;
mod statements;
mod tokens;

pub(super) use groups::{GroupFault, group_end};
pub(super) use lexer::Lexer;
pub(super) use tokens::{Kind, Scanner, Token, value_length};
