//! An append-only set that many threads fill. Reading by id takes no lock.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::DefaultHashBuilder;

use super::IdTable;

const SHARDS: usize = 16;
/// Ids are packed beside tag bits in types and attributes.
const ID_LIMIT: usize = 1 << 27;

pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    shards: [Mutex<IdTable>; SHARDS],
    hasher: DefaultHashBuilder,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: boxcar::Vec::new(), shards: Default::default(), hasher: DefaultHashBuilder::default() }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub(crate) fn get(&self, id: u32) -> &T {
        self.items.get(id as usize).expect("this id was interned by another `Context`")
    }

    /// The id of the item that `matches` the key, made by `make` if there is none yet.
    pub(crate) fn intern(&self, key: impl Hash, matches: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> u32 {
        self.intern_hashed(|hasher| hasher.hash_one(key), matches, make)
    }

    /// [`Interner::intern`], for a key that is hashed in a way of its own.
    #[inline]
    pub(super) fn intern_hashed(
        &self,
        hash: impl FnOnce(&DefaultHashBuilder) -> u64,
        matches: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> u32 {
        let full = hash(&self.hasher);
        let hash = full as u32;
        let mut table = self.shards[(full >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(id) = table.find(hash, |id| matches(self.get(id))) {
            return id;
        }
        let id = self.items.push(make());
        assert!(id < ID_LIMIT, "a `Context` holds at most {ID_LIMIT} interned items of one kind");
        table.insert(hash, id as u32);
        id as u32
    }
}
