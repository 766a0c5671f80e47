//! What short texts that were read before mean. Most files repeat a few signatures and dictionaries many times.

use std::hash::Hash;

use hashbrown::{Equivalent, HashMap};

use crate::core::definition::OpDef;
use crate::core::{Attribute, Name, Type};

/// Longer texts are not looked up, since finding their end would be a second pass over them.
pub(super) const LONGEST_KEY: usize = 400;
/// A cache is emptied at this size, so that a file of distinct texts does not fill memory.
const MOST_ENTRIES: usize = 1 << 10;
/// One that filled up with hardly a hit is then left out of so many look-ups.
const REST: usize = 16 * MOST_ENTRIES;

pub(super) struct Cache<K, V> {
    entries: HashMap<K, V>,
    /// Since it was last emptied.
    hits: usize,
    rest: usize,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { entries: HashMap::new(), hits: 0, rest: 0 }
    }
}

impl<K: Hash + Eq, V> Cache<K, V> {
    /// Whether to take the trouble of finding a key.
    #[inline]
    pub(super) fn is_worth_asking(&mut self) -> bool {
        self.rest = self.rest.saturating_sub(1);
        self.rest == 0
    }

    #[inline]
    pub(super) fn get<Q: Hash + Equivalent<K> + ?Sized>(&mut self, key: &Q) -> Option<&V> {
        let found = self.entries.get(key);
        self.hits += usize::from(found.is_some());
        found
    }

    pub(super) fn insert(&mut self, key: K, value: V) {
        if self.entries.len() >= MOST_ENTRIES {
            self.entries.clear();
            self.rest = if std::mem::take(&mut self.hits) < MOST_ENTRIES / 4 { REST } else { 0 };
        }
        self.entries.insert(key, value);
    }
}

pub(super) type Entries = smallvec::SmallVec<[(Name, Attribute); 6]>;

#[derive(Default)]
pub(super) struct Caches<'t> {
    /// By their text, and the address of the name of the dialect whose ops need no prefix there.
    pub(super) op_names: Cache<(&'t str, usize), (Name, Option<&'static OpDef>)>,
    pub(super) keys: Cache<&'t str, Name>,
    /// By their text, and the dialect whose short names hold in it.
    pub(super) types: Cache<(&'t str, &'static str), Type>,
    /// By the rest of the line, which each fills.
    pub(super) signatures: Cache<&'t [u8], Type>,
    pub(super) properties: Cache<&'t str, Attribute>,
    pub(super) dictionaries: Cache<&'t str, Entries>,
}
