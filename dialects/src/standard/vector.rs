//! Of MLIR's `vector`, the op with which test programs print.

#![allow(missing_docs, reason = "the fields of an op are named as in its syntax, which the reference shows")]

use irloom::prelude::*;

/// What is printed after a value.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq)]
#[attribute(name = "vector.punctuation")]
pub enum Punctuation {
    NoPunctuation,
    Newline,
    /// `, `
    Comma,
    /// `( `
    Open,
    /// ` )`
    Close,
}

impl Punctuation {
    /// What it prints.
    pub fn text(self) -> &'static str {
        ["", "\n", ", ", "( ", " )"][self as usize]
    }
}

/// Prints a value and then its punctuation, or a string as it is.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vector.print")]
#[syntax("[$source : type($source)] [str $string] [punctuation <$punctuation>] attr-dict")]
pub struct Print {
    pub source: Optional<Any>,
    #[key("stringLiteral")]
    pub string: Attr<Option<Name>>,
    #[default(Punctuation::Newline)]
    pub punctuation: Attr<Punctuation>,
}

pub(super) fn dialect() -> Dialect {
    irloom::dialect!("vector", "Of MLIR's `vector`, the op with which test programs print.", ops: [Print])
}
