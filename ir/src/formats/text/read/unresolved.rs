//! What has been read, but is not in the IR yet.

use super::super::lex::Token;
use crate::core::{Attribute, Location, Type};

/// A value's name or a constant, read before its type is known; see [`OpParser::resolve`](super::OpParser::resolve).
#[derive(Clone, Copy, Debug)]
pub struct UnresolvedItem {
    pub(super) token: Token,
    /// `None` for a value, and for a number, whose meaning depends on its type.
    pub(super) constant: Option<Attribute>,
}

/// The arguments of a region's entry block, read before the region.
#[derive(Clone, Debug, Default)]
pub struct Arguments(pub(super) Vec<(Token, Type, Location)>);

impl Arguments {
    /// Their types.
    pub fn types(&self) -> Vec<Type> {
        self.0.iter().map(|&(_, ty, _)| ty).collect()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
