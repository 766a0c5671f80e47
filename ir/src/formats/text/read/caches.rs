//! What short texts that were read before mean. Most files repeat a few signatures and dictionaries many times.

use hashbrown::HashMap;

use crate::core::definition::OpDef;
use crate::core::{Attribute, Name, Type};

/// Longer texts are not looked up, since finding their end would be a second pass over them.
pub(super) const LONGEST_KEY: usize = 400;
/// A cache is emptied at this size, so that a file of distinct texts does not fill memory.
const MOST_ENTRIES: usize = 1 << 10;

pub(super) struct Cache<K, V>(HashMap<K, V>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: std::hash::Hash + Eq, V> Cache<K, V> {
    #[inline]
    pub(super) fn get(&self, key: K) -> Option<&V> {
        self.0.get(&key)
    }

    pub(super) fn insert(&mut self, key: K, value: V) {
        if self.0.len() >= MOST_ENTRIES {
            self.0.clear();
        }
        self.0.insert(key, value);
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
