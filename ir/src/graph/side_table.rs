use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::{Block, Op, Region, Value};

/// A key of a [`SideTable`]: an [`Op`], [`Block`], [`Region`] or [`Value`].
pub trait Handle: Copy + sealed::Numbered {}

mod sealed {
    pub trait Numbered {
        fn number(self) -> u32;
    }
}

macro_rules! handles {
    ($($handle:ty),*) => {$(
        impl Handle for $handle {}

        impl sealed::Numbered for $handle {
            #[inline]
            fn number(self) -> u32 {
                self.index
            }
        }
    )*};
}

handles!(Op, Block, Region, Value);

const PAGE: usize = 64;

/// Data about the ops, blocks or values of one [`Ir`](crate::Ir), found without hashing.
///
/// Every key reads as the default until it is written. Memory goes in step with the keys written, so a
/// table for one function stays small in a large module.
///
/// ```
/// # use irloom::{Context, Ir, Op, Registry, SideTable};
/// # let ir = Ir::parse(&Context::new(Registry::new()), "")?;
/// let mut visits: SideTable<Op, u32> = SideTable::new();
/// visits[ir.root()] += 1;
/// assert_eq!(visits[ir.root()], 1);
/// # Ok::<(), irloom::Diagnostics>(())
/// ```
#[derive(Clone, Debug)]
pub struct SideTable<K, V> {
    first_page: usize,
    /// For each page from `first_page` on, its position in `entries` plus one, or 0.
    pages: Vec<u32>,
    entries: Vec<V>,
    default: V,
    key: PhantomData<K>,
}

impl<K: Handle, V: Clone> SideTable<K, V> {
    /// A table in which every key has `V::default()`.
    pub fn new() -> Self
    where
        V: Default,
    {
        Self::with_default(V::default())
    }

    /// A table in which every key has `default`.
    pub fn with_default(default: V) -> Self {
        Self { first_page: 0, pages: Vec::new(), entries: Vec::new(), default, key: PhantomData }
    }

    /// Gives every key the default again, and keeps the memory.
    pub fn clear(&mut self) {
        self.pages.clear();
        self.entries.clear();
    }

    #[inline]
    fn position(&self, key: K) -> Option<usize> {
        let number = key.number() as usize;
        let page = self.pages.get((number / PAGE).wrapping_sub(self.first_page))?.checked_sub(1)?;
        Some(page as usize * PAGE + number % PAGE)
    }

    #[cold]
    fn add_page(&mut self, key: K) -> usize {
        let page = key.number() as usize / PAGE;
        if self.pages.is_empty() {
            self.first_page = page;
        } else if page < self.first_page {
            let first_page = page.saturating_sub(self.pages.len());
            self.pages.splice(0..0, std::iter::repeat_n(0, self.first_page - first_page));
            self.first_page = first_page;
        }
        let (slot, start) = (page - self.first_page, self.entries.len());
        self.pages.resize(self.pages.len().max(slot + 1), 0);
        self.pages[slot] = (start / PAGE) as u32 + 1;
        self.entries.resize(start + PAGE, self.default.clone());
        start + key.number() as usize % PAGE
    }
}

impl<K: Handle, V: Clone + Default> Default for SideTable<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Handle, V: Clone> Index<K> for SideTable<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        self.position(key).map_or(&self.default, |position| &self.entries[position])
    }
}

impl<K: Handle, V: Clone> IndexMut<K> for SideTable<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        let position = self.position(key).unwrap_or_else(|| self.add_page(key));
        &mut self.entries[position]
    }
}

impl Block {
    /// A key to sort blocks by. It follows the order of creation, not of layout.
    pub(crate) fn number(self) -> u32 {
        self.index
    }
}
