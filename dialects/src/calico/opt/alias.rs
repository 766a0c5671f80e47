//! Whether two accesses can touch the same bytes, judged from their addresses alone.

use irloom::prelude::*;

use super::library::is_allocation;
use crate::calico::ir::{Alias, Alloca, Gep};
use crate::calico::semantics::fold;

/// A stretch of memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    base: Base,
    offset: i64,
    size: u64,
    /// The slot, allocation or global that it lies in, if that is known.
    object: Option<Base>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Base {
    Item(Item),
    Symbol(Name),
}

/// Chains of `gep`s are followed this far.
const MAX_STEPS: usize = 6;

impl Place {
    /// What `user` reaches at `address`.
    pub(super) fn new(ir: &Ir, user: Op, address: Item, size: u64) -> Self {
        let steps =
            || std::iter::successors(address.defined_by::<Gep>(ir), |gep| gep.base.defined_by(ir)).take(MAX_STEPS);
        let fixed = steps().take_while(|gep| gep.indices.count(ir) == 0);
        let (base, offset) =
            fixed.fold((address, 0i64), |(_, offset), gep| (gep.base.get(ir), offset.wrapping_add(gep.offset.get(ir))));
        let symbolic = |item: Item| {
            fold::address(ir, item)
                .filter(|address| address.relative_to.is_none())
                .and_then(|address| Some((Base::Symbol(address.base?.name()), address.offset)))
        };
        let (base, start) = symbolic(base).unwrap_or((Base::Item(base), 0));
        let root = steps().last().map_or(address, |gep| gep.base.get(ir));
        let is_alias = |name| user.resolve_symbol(ir, name).is_some_and(|(home, symbol)| symbol.is::<Alias>(home));
        let object = match symbolic(root) {
            Some((Base::Symbol(name), _)) if !is_alias(name) => Some(Base::Symbol(name)),
            _ => (root.defined_by::<Alloca>(ir).is_some() || is_allocation(ir, root)).then_some(Base::Item(root)),
        };
        Self { base, offset: offset.wrapping_add(start), size, object }
    }

    pub(super) fn may_overlap(&self, other: &Place) -> bool {
        if self.base == other.base {
            return (other.offset.wrapping_sub(self.offset) as u64) < self.size
                || (self.offset.wrapping_sub(other.offset) as u64) < other.size;
        }
        self.object.zip(other.object).is_none_or(|(a, b)| a == b)
    }
}
