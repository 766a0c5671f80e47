//! Who can see a symbol.

use irloom::prelude::*;

/// Who else can name a symbol.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.linkage")]
#[non_exhaustive]
pub enum Linkage {
    /// Any module.
    External,
    /// Only this one: C's `static`.
    Internal,
    /// Only this one, and an object file leaves the name out.
    Private,
    /// Any module, whose own definition then wins. A weak declaration may stay undefined, as null.
    Weak,
    /// A zeroed global that several modules may define. The largest stays, and only an `external` one replaces it.
    Common,
}

impl Linkage {
    /// Whether only this module can name the symbol.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether another module's definition may take the place of this one's.
    pub fn is_replaceable(self) -> bool {
        matches!(self, Self::Weak | Self::Common)
    }
}

/// ELF's visibility outside a shared library, where it is not the default.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.visibility")]
#[non_exhaustive]
pub enum Visibility {
    /// Not visible.
    Hidden,
    /// Visible, but not replaceable.
    Protected,
}
