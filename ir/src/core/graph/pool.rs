//! The store for one kind of node, in pages. Each page belongs to one *body*: the inside of a function, or
//! [`BodyId::MAIN`] for all else.
//!
//! An id is a page's number and a place in that page, so it means the same wherever its node is linked in. A body can
//! therefore be lent to a thread by handing over its pages, and nothing is copied or renumbered. The thread's *view* is
//! a pool that has only those pages, and finds the rest in what all threads share.

use std::ops::{Index, IndexMut, Range};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// The id of nothing.
pub(super) const NONE: u32 = u32::MAX;

const PAGE_BITS: u32 = 8;
const PAGE: usize = 1 << PAGE_BITS;
/// The top bit of an id is left for tags.
const MOST_PAGES: u32 = (1 << (31 - PAGE_BITS)) - 1;

/// The owner of pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct BodyId(pub(super) u32);

impl BodyId {
    /// Holds the root, the declarations in it, and whatever is in no function. It is never lent.
    pub(super) const MAIN: BodyId = BodyId(0);
    /// Each body takes at least one page, so further functions stay in [`BodyId::MAIN`].
    pub(super) const LAST: BodyId = BodyId(MOST_PAGES / 2);
}

/// Nodes with consecutive ids, which also lie side by side in memory.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub(super) start: u32,
    pub(super) len: u32,
}

impl Run {
    pub(super) fn one(id: u32) -> Self {
        Self { start: id, len: 1 }
    }

    #[inline]
    pub(super) fn ids(self) -> Range<u32> {
        self.start..self.start + self.len
    }
}

struct Page<T> {
    /// A run that is longer than a page lies whole in its first page, and leaves the following ones empty.
    items: Vec<T>,
    body: BodyId,
    /// For such an empty page, how many pages before it that run starts.
    distance_to_start: u32,
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self { items: Vec::new(), body: BodyId::MAIN, distance_to_start: 0 }
    }
}

/// The page that holds `id`, and the place there.
fn locate<T>(pages: &[Page<T>], id: u32) -> Option<(usize, usize)> {
    let number = (id >> PAGE_BITS) as usize;
    let first = number - pages.get(number)?.distance_to_start as usize;
    let place = id as usize - first * PAGE;
    (place < pages[first].items.len()).then_some((first, place))
}

fn rest_of_page<T>(pages: &[Page<T>], id: u32) -> Option<&[T]> {
    locate(pages, id).map(|(page, place)| &pages[page].items[place..])
}

/// Copies of single runs, sorted by their first ids.
struct Excerpts<T>(Vec<(u32, Vec<T>)>);

impl<T> Excerpts<T> {
    fn locate(&self, id: u32) -> Option<(usize, usize)> {
        let position = self.0.partition_point(|&(start, _)| start <= id).checked_sub(1)?;
        let (start, items) = &self.0[position];
        let place = (id - start) as usize;
        (place < items.len()).then_some((position, place))
    }

    fn rest_of_run(&self, id: u32) -> Option<&[T]> {
        self.locate(id).map(|(position, place)| &self.0[position].1[place..])
    }

    fn sort(&mut self) {
        self.0.sort_unstable_by_key(|&(start, _)| start);
    }
}

impl<T> Default for Excerpts<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// What goes to the thread that borrows a body.
struct Parcel<T> {
    pages: Vec<(u32, Page<T>)>,
    last_page: u32,
    /// The parts of the function's declaration that lie in others' pages. They are written back afterwards.
    declaration: Excerpts<T>,
}

impl<T> Default for Parcel<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), last_page: NONE, declaration: Excerpts::default() }
    }
}

/// A pool while its bodies are lent.
struct Shared<T> {
    /// Only those of [`BodyId::MAIN`] hold anything.
    pages: Vec<Page<T>>,
    /// The parts of declarations that lie in lent pages, as they were before.
    declarations: Excerpts<T>,
    parcels: Vec<Mutex<Parcel<T>>>,
    next_page: AtomicU32,
}

struct Loan<T> {
    shared: Arc<Shared<T>>,
    body: BodyId,
    held_pages: Vec<u32>,
    declaration: Excerpts<T>,
}

/// What a view unwinds with when it is asked for the inside of another body.
pub(crate) struct BodyIsLent;

pub(super) struct Pool<T> {
    pages: Vec<Page<T>>,
    /// For each body, the page that it is filling.
    last_pages: Vec<u32>,
    /// The page that was begun last with room for all its nodes.
    roomy_page: u32,
    /// Set in a view, and in the pool itself while its bodies are lent.
    loan: Option<Box<Loan<T>>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), last_pages: Vec::new(), roomy_page: NONE, loan: None }
    }
}

impl<T> Pool<T> {
    /// The node, unless it lies in a long run or is lent. This is the path that is inlined everywhere.
    #[inline(always)]
    pub(super) fn near(&self, id: u32) -> Option<&T> {
        self.pages.get((id >> PAGE_BITS) as usize)?.items.get(id as usize % PAGE)
    }

    /// The node with this id; `None` only for [`NONE`].
    #[inline]
    pub(super) fn get(&self, id: u32) -> Option<&T> {
        if id == NONE { None } else { Some(&self[id]) }
    }

    #[inline]
    pub(super) fn get_mut(&mut self, id: u32) -> Option<&mut T> {
        if id == NONE { None } else { Some(&mut self[id]) }
    }

    #[inline]
    pub(super) fn run(&self, run: Run) -> &[T] {
        if run.len == 0 {
            return &[];
        }
        self.own_run(run).unwrap_or_else(|| &self.rest_elsewhere(run.start)[..run.len as usize])
    }

    /// The run, if all of it exists in one page that is here.
    #[inline]
    pub(super) fn own_run(&self, run: Run) -> Option<&[T]> {
        let place = run.start as usize % PAGE;
        self.pages.get((run.start >> PAGE_BITS) as usize)?.items.get(place..place + run.len as usize)
    }

    pub(super) fn run_mut(&mut self, run: Run) -> &mut [T] {
        if run.len == 0 { &mut [] } else { &mut self.rest_mut(run.start)[..run.len as usize] }
    }

    #[cold]
    fn rest_elsewhere(&self, id: u32) -> &[T] {
        let in_loan = || {
            let Loan { shared, declaration, .. } =
                &**self.loan.as_ref().expect("every id that was given out has a node");
            let in_shared = || rest_of_page(&shared.pages, id).or_else(|| shared.declarations.rest_of_run(id));
            match declaration.rest_of_run(id).or_else(in_shared) {
                Some(items) => items,
                // This is no fault, so it passes the panic hook by.
                None => std::panic::resume_unwind(Box::new(BodyIsLent)),
            }
        };
        rest_of_page(&self.pages, id).unwrap_or_else(in_loan)
    }

    #[cold]
    #[inline(never)]
    fn far(&self, id: u32) -> &T {
        &self.rest_elsewhere(id)[0]
    }

    #[cold]
    fn rest_mut(&mut self, id: u32) -> &mut [T] {
        if let Some((page, place)) = locate(&self.pages, id) {
            return &mut self.pages[page].items[place..];
        }
        let declaration = &mut self.loan.as_mut().expect("every id that was given out has a node").declaration;
        match declaration.locate(id) {
            Some((position, place)) => &mut declaration.0[position].1[place..],
            None => panic!("a local pass may edit only its own op and what that holds; use `Step::pass` to edit more"),
        }
    }

    /// The body in which the parts of this node are kept.
    #[inline]
    pub(super) fn body_of(&self, id: u32) -> BodyId {
        match &self.loan {
            Some(loan) => loan.body,
            None => self.pages[(id >> PAGE_BITS) as usize].body,
        }
    }

    /// The id that the next node of `body` gets, and the vector to which to add `count` nodes.
    #[inline(always)]
    pub(super) fn room(&mut self, body: BodyId, count: usize) -> (u32, &mut Vec<T>) {
        let mut number = self.last_pages.get(body.0 as usize).copied().unwrap_or(NONE);
        let has_room = |page: &Page<T>| page.items.len() + count <= page.items.capacity().min(PAGE);
        if !self.pages.get(number as usize).is_some_and(has_room) {
            number = self.make_room(body, number, count);
        }
        let items = &mut self.pages[number as usize].items;
        ((number << PAGE_BITS) + items.len() as u32, items)
    }

    #[inline]
    pub(super) fn push(&mut self, body: BodyId, item: T) -> u32 {
        let (id, items) = self.room(body, 1);
        items.push(item);
        id
    }

    /// Adds a node to the run at `start`, for which [`Pool::room`] has made room.
    #[inline(always)]
    pub(super) fn push_after(&mut self, start: u32, item: T) {
        self.pages[(start >> PAGE_BITS) as usize].items.push(item);
    }

    /// Adds `count` nodes, which `items` must have.
    #[inline]
    pub(super) fn extend(&mut self, body: BodyId, count: usize, items: impl IntoIterator<Item = T>) -> Run {
        if count == 0 {
            return Run::default();
        }
        let (start, page) = self.room(body, count);
        items.into_iter().for_each(|item| page.push(item));
        Run { start, len: count as u32 }
    }

    /// `run` with one more node: in place if nothing follows it, and otherwise as a copy.
    pub(super) fn lengthen(&mut self, body: BodyId, run: Run, item: T) -> Run
    where
        T: Clone,
    {
        let (next, items) = self.room(body, 1);
        if run.len > 0 && next == run.ids().end && run.len as usize <= items.len() {
            items.push(item);
            return Run { len: run.len + 1, ..run };
        }
        let mut items = self.run(run).to_vec();
        items.push(item);
        self.extend(body, items.len(), items)
    }

    #[cold]
    fn make_room(&mut self, body: BodyId, last: u32, count: usize) -> u32 {
        let fits = self.pages.get(last as usize).is_some_and(|page| page.items.len() + count <= PAGE);
        let number = if fits { last } else { self.add_pages(body, count.div_ceil(PAGE) as u32) };
        if !fits && body != BodyId::MAIN && self.loan.is_none() {
            self.pages[number as usize].items = self.take_roomy_page();
            self.roomy_page = number;
        }
        let items = &mut self.pages[number as usize].items;
        let wanted = items.len() + count;
        if wanted > items.capacity() {
            let spare = if !fits && last != NONE && body == BodyId::MAIN { PAGE } else { 8 + wanted / 2 };
            items.reserve_exact((wanted + spare).min(PAGE).max(wanted) - items.len());
        }
        number
    }

    /// Room for a whole page. Bodies are mostly built one after another, so the page that has such room is finished: its
    /// nodes move to memory of just their size, and a small function takes little.
    fn take_roomy_page(&mut self) -> Vec<T> {
        let mut roomy = Vec::new();
        if let Some(page) = self.pages.get_mut(self.roomy_page as usize).filter(|page| page.items.len() < PAGE * 7 / 8)
        {
            roomy.reserve_exact(page.items.len());
            roomy.append(&mut page.items);
            std::mem::swap(&mut roomy, &mut page.items);
        }
        roomy.reserve_exact(PAGE);
        roomy
    }

    fn add_pages(&mut self, body: BodyId, count: u32) -> u32 {
        let first = match &mut self.loan {
            Some(loan) => {
                let first = loan.shared.next_page.fetch_add(count, Ordering::Relaxed);
                loan.held_pages.extend(first..first + count);
                first
            }
            None => self.pages.len() as u32,
        };
        assert!(first + count <= MOST_PAGES, "an `Ir` holds at most 2^31 nodes of one kind");
        for distance_to_start in 0..count {
            self.set_page(first + distance_to_start, Page { items: Vec::new(), body, distance_to_start });
        }
        self.set_last_page(body, first);
        first
    }

    fn set_page(&mut self, number: u32, page: Page<T>) {
        if self.pages.len() <= number as usize {
            self.pages.resize_with(number as usize + 1, Page::default);
        }
        self.pages[number as usize] = page;
    }

    fn set_last_page(&mut self, body: BodyId, number: u32) {
        if self.last_pages.len() <= body.0 as usize {
            self.last_pages.resize(body.0 as usize + 1, NONE);
        }
        self.last_pages[body.0 as usize] = number;
    }

    /// The id of every node.
    pub(super) fn ids(&self) -> impl Iterator<Item = u32> + '_ {
        let run = |(number, page): (u32, &Page<T>)| Run { start: number << PAGE_BITS, len: page.items.len() as u32 };
        (0..).zip(&self.pages).map(run).flat_map(Run::ids)
    }

    #[inline]
    pub(super) fn is_view(&self) -> bool {
        self.loan.is_some()
    }

    /// In a view, every node that its body has ever held.
    pub(super) fn borrowed(&self) -> Option<impl Iterator<Item = &T>> {
        let loan = self.loan.as_ref()?;
        let in_pages = loan.held_pages.iter().flat_map(|&number| &self.pages[number as usize].items);
        Some(in_pages.chain(loan.declaration.0.iter().flat_map(|(_, items)| items)))
    }

    /// An empty view of this pool, whose bodies must be lent.
    pub(super) fn view(&self) -> Self {
        let shared = self.loan.as_ref().map(|loan| Loan::of(loan.shared.clone()));
        Self { loan: shared, ..Self::default() }
    }
}

impl<T> Loan<T> {
    fn of(shared: Arc<Shared<T>>) -> Box<Self> {
        Box::new(Self { shared, body: BodyId::MAIN, held_pages: Vec::new(), declaration: Excerpts::default() })
    }
}

/// The steps of lending, in their order. They are the same for every kind of node.
pub(super) trait Lend {
    /// Packs a parcel for each body. `declarations` stay readable by all, and each is writable by its body's borrower.
    fn share(&mut self, body_count: usize, declarations: &[(BodyId, Run)]);

    /// Gives a view the pages of `body`.
    fn borrow(&mut self, body: BodyId);

    /// Takes them from the view again, with those that it added.
    fn give_back(&mut self);

    /// Makes the pool whole again, once every view is dropped.
    fn reclaim(&mut self);
}

impl<T: Clone> Lend for Pool<T> {
    fn share(&mut self, body_count: usize, declarations: &[(BodyId, Run)]) {
        let mut parcels: Vec<Parcel<T>> = (0..body_count).map(|_| Parcel::default()).collect();
        let mut readable = Excerpts::default();
        for &(body, run) in declarations.iter().filter(|(_, run)| run.len > 0) {
            let home = self.body_of(run.start);
            if home != BodyId::MAIN {
                readable.0.push((run.start, self.run(run).to_vec()));
            }
            if home != body && body != BodyId::MAIN {
                parcels[body.0 as usize].declaration.0.push((run.start, self.run(run).to_vec()));
            }
        }
        readable.sort();
        let mut pages = std::mem::take(&mut self.pages);
        for (number, page) in (0..).zip(&mut pages).filter(|(_, page)| page.body != BodyId::MAIN) {
            parcels[page.body.0 as usize].pages.push((number, std::mem::take(page)));
        }
        for (parcel, &last_page) in parcels.iter_mut().zip(&self.last_pages) {
            parcel.last_page = last_page;
        }
        let next_page = AtomicU32::new(pages.len() as u32);
        let parcels = parcels.into_iter().map(Mutex::new).collect();
        self.loan = Some(Loan::of(Arc::new(Shared { pages, declarations: readable, parcels, next_page })));
    }

    fn borrow(&mut self, body: BodyId) {
        let Some(mut loan) = self.loan.take() else { return };
        let slot = &loan.shared.parcels[body.0 as usize];
        let parcel = std::mem::take(&mut *slot.lock().unwrap_or_else(PoisonError::into_inner));
        for (number, page) in parcel.pages {
            loan.held_pages.push(number);
            self.set_page(number, page);
        }
        self.set_last_page(body, parcel.last_page);
        loan.body = body;
        loan.declaration = parcel.declaration;
        loan.declaration.sort();
        self.loan = Some(loan);
    }

    fn give_back(&mut self) {
        let Some(loan) = &mut self.loan else { return };
        let take_page = |number: u32| (number, std::mem::take(&mut self.pages[number as usize]));
        let parcel = Parcel {
            pages: loan.held_pages.drain(..).map(take_page).collect(),
            last_page: self.last_pages[loan.body.0 as usize],
            declaration: std::mem::take(&mut loan.declaration),
        };
        *loan.shared.parcels[loan.body.0 as usize].lock().unwrap_or_else(PoisonError::into_inner) = parcel;
    }

    fn reclaim(&mut self) {
        let Some(loan) = self.loan.take() else { return };
        let shared = Arc::into_inner(loan.shared).expect("a local pass does not keep the `Ir` that it is lent");
        self.pages = shared.pages;
        let mut declarations = Vec::new();
        for (body, parcel) in (0..).zip(shared.parcels) {
            let parcel = parcel.into_inner().unwrap_or_else(PoisonError::into_inner);
            for (number, page) in parcel.pages {
                self.set_page(number, page);
            }
            self.set_last_page(BodyId(body), parcel.last_page);
            declarations.extend(parcel.declaration.0);
        }
        for (start, items) in declarations {
            self.run_mut(Run { start, len: items.len() as u32 }).clone_from_slice(&items);
        }
    }
}

impl<T> Index<u32> for Pool<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: u32) -> &T {
        match self.near(id) {
            Some(item) => item,
            None => self.far(id),
        }
    }
}

impl<T> IndexMut<u32> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, id: u32) -> &mut T {
        let (number, place) = ((id >> PAGE_BITS) as usize, id as usize % PAGE);
        if self.pages.get(number).is_some_and(|page| place < page.items.len()) {
            &mut self.pages[number].items[place]
        } else {
            &mut self.rest_mut(id)[0]
        }
    }
}
