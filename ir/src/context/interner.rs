//! An append-only set that many threads fill. Reading by id takes no lock.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::{DefaultHashBuilder, HashTable};

const SHARDS: usize = 16;
/// Ids are packed beside tag bits in types and attributes.
const ID_LIMIT: usize = 1 << 27;

pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    shards: [Mutex<HashTable<Slot>>; SHARDS],
    hasher: DefaultHashBuilder,
}

/// Holds the hash, so that growing the table need not visit the items.
struct Slot {
    hash: u32,
    id: u32,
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
        let full = self.hasher.hash_one(key);
        let hash = full as u32;
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let mut table = self.shards[(full >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(slot) = table.find(widen(hash), |slot| slot.hash == hash && matches(self.get(slot.id))) {
            return slot.id;
        }
        let id = self.items.push(make());
        assert!(id < ID_LIMIT, "a `Context` holds at most {ID_LIMIT} interned items of one kind");
        table.insert_unique(widen(hash), Slot { hash, id: id as u32 }, |slot| widen(slot.hash));
        id as u32
    }
}
