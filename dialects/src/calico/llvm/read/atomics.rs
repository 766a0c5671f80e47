//! Atomic instructions and fences.

use irloom::prelude::*;

use super::importer::Importer;
use super::scanner::Read;
use crate::calico::ir::{AtomicOperation, AtomicUpdate, CompareExchange, Fence, Ordering};

impl Importer<'_> {
    #[cold]
    pub(super) fn ordering(&mut self) -> Read<Ordering> {
        // A narrower scope only permits more.
        if self.at.eat_word("syncscope") {
            self.at.skip_parentheses()?;
        }
        self.keyword()
    }

    #[cold]
    pub(super) fn atomic_trailer(&mut self, ty: Type) -> Read<Option<u32>> {
        let start = self.at;
        let align = self.trailer(ty)?;
        if align.is_some_and(|align| u64::from(align) < self.natural_alignment(ty)) {
            return Err(start.refuse_as("an `atomic` access that is not aligned to its size"));
        }
        Ok(align)
    }

    pub(super) fn atomic_update(&mut self) -> Read<Item> {
        let is_volatile = self.at.eat_word("volatile");
        let start = self.at;
        let operation = self.keyword::<AtomicOperation>().map_err(|_| start.refuse())?;
        let (address, _) = self.typed_item()?;
        let (value, ty) = self.after_comma(Self::typed_item)?;
        let ordering = self.ordering()?;
        self.atomic_trailer(ty)?;
        let update =
            AtomicUpdate::builder(&mut self.b, operation, ordering, address, value).volatile(is_volatile).build();
        Ok(update.old.value(&self.b).into())
    }

    pub(super) fn compare_exchange(&mut self) -> Read<Item> {
        // A weak one may fail without cause, but need not.
        self.at.eat_word("weak");
        let is_volatile = self.at.eat_word("volatile");
        let (address, _) = self.typed_item()?;
        let (expected, ty) = self.after_comma(Self::typed_item)?;
        let (new, _) = self.after_comma(Self::typed_item)?;
        let ordering = self.ordering()?;
        let failure = self.ordering()?;
        self.atomic_trailer(ty)?;
        let exchange = CompareExchange::builder(&mut self.b, ordering, failure, address, expected, new)
            .volatile(is_volatile)
            .build();
        Ok(exchange.result.value(&self.b).into())
    }

    pub(super) fn fence(&mut self) -> Read<()> {
        let is_single_thread = self.at.eat_exactly("syncscope(\"singlethread\")");
        let ordering = self.ordering()?;
        Fence::builder(&mut self.b, ordering).single_thread(is_single_thread).build();
        Ok(())
    }
}
