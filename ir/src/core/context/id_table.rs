//! A hash table of ids, for items that are stored elsewhere.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};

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

/// Names that differ only in their last byte, as `v10` to `v19` do, get neighbouring places in an [`IdTable`]. They mostly
/// come one after another, and in a huge function each would otherwise miss the processor's cache.
#[inline]
pub(crate) fn hash_name(hasher: &DefaultHashBuilder, name: &[u8]) -> u64 {
    let (last, stem) = name.split_last().map_or((0, name), |(&last, stem)| (last, stem));
    let mut state = hasher.build_hasher();
    state.write(stem);
    let hash = state.finish();
    hash >> 32 << 32 | u64::from((hash as u32).wrapping_add(u32::from(last).wrapping_mul(1 << 25 | 1)))
}
