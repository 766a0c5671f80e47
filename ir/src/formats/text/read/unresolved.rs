//! What has been read, but is not in the IR yet.

use super::super::lex::Token;
use crate::core::{Attribute, Location, Name, Type};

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

/// The name of a region's argument, read before its type is known.
#[derive(Clone, Copy, Debug)]
pub struct ArgumentName {
    pub(super) token: Token,
    pub(super) location: Location,
}

/// An op's attributes, read before the op could be built; see [`OpParser::dictionary`](super::OpParser::dictionary).
#[derive(Clone, Debug)]
pub struct Dictionary {
    pub(super) start: Token,
    pub(super) entries: Vec<(Name, Attribute)>,
}

impl Arguments {
    /// Adds one.
    pub fn push(&mut self, name: ArgumentName, ty: Type) {
        self.0.push((name.token, ty, name.location));
    }

    /// Their types.
    pub fn types(&self) -> Vec<Type> {
        self.0.iter().map(|&(_, ty, _)| ty).collect()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
