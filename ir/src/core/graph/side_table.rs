use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::{Block, Op, Region, Value};

/// A key of a [`SideTable`]: an [`Op`], [`Block`], [`Region`] or [`Value`].
pub trait Handle: Copy + sealed::Numbered {}

mod sealed {
    pub trait Numbered {
        /// The stamp of its `Ir`, and its id there.
        fn numbers(self) -> (u32, u32);
    }
}

macro_rules! handles {
    ($($handle:ty),*) => {$(
        impl Handle for $handle {}

        impl sealed::Numbered for $handle {
            #[inline]
            fn numbers(self) -> (u32, u32) {
                (self.ir, self.index)
            }
        }
    )*};
}

handles!(Op, Block, Region, Value);

/// So many neighbouring ids get their entries together.
const PAGE: u32 = 32;
const FIRST_BYTES: usize = 1024;
const NO_PAGE: u32 = u32::MAX;
/// The stamp of no `Ir`.
const UNBOUND: u32 = 0;

/// Data about the ops, blocks or values of one [`Ir`](crate::Ir).
///
/// Every key reads as the default until it is written. Memory goes in step with the keys written, so a
/// table for one function stays small in a large module.
///
/// The first key that is written ties the table to its `Ir`. A key of another `Ir` then panics.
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
    ir: u32,
    /// Each page's number and its place in `entries`, by open addressing. The length is a power of two, and at most
    /// half of it is in use. A general hash table would double the cost of a look-up.
    pages: Vec<(u32, u32)>,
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
        Self { ir: UNBOUND, pages: Vec::new(), entries: Vec::new(), default, key: PhantomData }
    }

    /// Gives every key the default again, and keeps the memory. The table may then serve another `Ir`.
    pub fn clear(&mut self) {
        self.ir = UNBOUND;
        self.pages.clear();
        self.entries.clear();
    }

    #[inline]
    #[track_caller]
    fn position(&self, key: K) -> Option<usize> {
        let (ir, id) = key.numbers();
        if ir != self.ir {
            assert!(self.ir == UNBOUND, "a `SideTable` or `Mapping` that holds one `Ir`'s keys is used with another's");
            return None;
        }
        let (page, start) = self.pages[slot_for(&self.pages, id / PAGE)];
        (page != NO_PAGE).then_some((start + id % PAGE) as usize)
    }

    #[cold]
    fn add_page(&mut self, key: K) -> usize {
        let (ir, id) = key.numbers();
        let start = self.entries.len();
        self.ir = ir;
        // Growing a table from its first page on would cost more than most are used for.
        self.entries.reserve((FIRST_BYTES / size_of::<V>().max(1)).saturating_sub(start));
        add_to_directory(&mut self.pages, id / PAGE, start as u32);
        self.entries.resize(start + PAGE as usize, self.default.clone());
        start + (id % PAGE) as usize
    }
}

/// Where `page` is, or else where it would go.
#[inline]
fn slot_for(pages: &[(u32, u32)], page: u32) -> usize {
    let mut slot = ((u64::from(page.wrapping_mul(0x9E37_79B9)) * pages.len() as u64) >> 32) as usize;
    while pages[slot].0 != page && pages[slot].0 != NO_PAGE {
        slot = (slot + 1) & (pages.len() - 1);
    }
    slot
}

fn add_to_directory(pages: &mut Vec<(u32, u32)>, page: u32, start: u32) {
    let count = (start / PAGE) as usize + 1;
    if count * 2 > pages.len() {
        let known = std::mem::replace(pages, vec![(NO_PAGE, 0); (count * 4).next_power_of_two().max(32)]);
        for entry in known.into_iter().filter(|&(page, _)| page != NO_PAGE) {
            let slot = slot_for(pages, entry.0);
            pages[slot] = entry;
        }
    }
    let slot = slot_for(pages, page);
    pages[slot] = (page, start);
}

impl<K: Handle, V: Clone + Default> Default for SideTable<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Handle, V: Clone> Index<K> for SideTable<K, V> {
    type Output = V;

    #[inline]
    #[track_caller]
    fn index(&self, key: K) -> &V {
        self.position(key).map_or(&self.default, |position| &self.entries[position])
    }
}

impl<K: Handle, V: Clone> IndexMut<K> for SideTable<K, V> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, key: K) -> &mut V {
        let position = self.position(key).unwrap_or_else(|| self.add_page(key));
        &mut self.entries[position]
    }
}

impl Block {
    /// A key to sort blocks by. It may differ from run to run, so no output may depend on it.
    pub(crate) fn number(self) -> u32 {
        self.index
    }
}
