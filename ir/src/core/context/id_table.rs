//! A hash table of ids, for items that are stored elsewhere.

use hashbrown::HashTable;

/// Each entry is an item's hash and id. That is small enough to stay in the cache, and grows without visiting the items.
#[derive(Default)]
pub(crate) struct IdTable(HashTable<(u32, u32)>);

/// The table takes the place from the low bits, and a tag from the top ones.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl IdTable {
    #[inline]
    pub(crate) fn find(&self, hash: u32, is_match: impl Fn(u32) -> bool) -> Option<u32> {
        self.0.find(widen(hash), |&(known, id)| known == hash && is_match(id)).map(|&(_, id)| id)
    }

    /// Adds an id that [`IdTable::find`] did not find.
    #[inline]
    pub(crate) fn insert(&mut self, hash: u32, id: u32) {
        self.0.insert_unique(widen(hash), (hash, id), |&(hash, _)| widen(hash));
    }
}
