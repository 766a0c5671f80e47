//! The memory that the interpreter hands out. It is the C library's, so that pointers can pass both ways.

#![allow(unsafe_code, reason = "the program's pointers are real addresses")]

use std::collections::{BTreeMap, VecDeque};

/// Unused bytes after each allocation, in which an overrun is caught even if its origin is not known.
const GUARD: u64 = 64;
/// Freed memory is held back up to this many bytes, so that a late use of it is caught.
const QUARANTINE: u64 = 32 << 20;
const PAGE: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Stack,
    Heap,
    Global,
    Constant,
}

#[derive(Clone, Copy)]
pub(super) struct Allocation {
    pub(super) start: u64,
    pub(super) size: u64,
    pub(super) kind: Kind,
    pub(super) is_live: bool,
    /// What the C library gave, which lies before `start` if that is specially aligned.
    block: u64,
}

#[derive(Default)]
pub(super) struct Memory {
    allocations: BTreeMap<u64, Allocation>,
    freed: VecDeque<u64>,
    freed_bytes: u64,
    /// A page outside our allocations that was found to be mapped.
    mapped_page: u64,
}

impl Memory {
    /// Zeroed memory; `None` if there is not that much.
    pub(super) fn allocate(&mut self, size: u64, align: u64, kind: Kind) -> Option<u64> {
        let slack = if align > 16 { align } else { 0 };
        let padded = usize::try_from(size.checked_add(GUARD)?.checked_add(slack)?).ok()?;
        // SAFETY: a plain call of the allocator, which leaves the pages of a large block untouched.
        let block = unsafe { libc::calloc(padded, 1) }.expose_provenance() as u64;
        if block == 0 {
            return None;
        }
        let start = block.next_multiple_of(align);
        self.allocations.insert(start, Allocation { start, size, kind, is_live: true, block });
        Some(start)
    }

    /// The allocation that holds `address`, or whose guard does.
    #[inline]
    pub(super) fn around(&self, address: u64) -> Option<Allocation> {
        self.allocations
            .range(..=address)
            .next_back()
            .map(|(_, found)| *found)
            .filter(|found| address - found.start < found.size + GUARD)
    }

    pub(super) fn free(&mut self, start: u64) {
        let Some(allocation) = self.allocations.get_mut(&start).filter(|allocation| allocation.is_live) else { return };
        allocation.is_live = false;
        self.freed_bytes += allocation.size + GUARD;
        self.freed.push_back(start);
        while self.freed_bytes > QUARANTINE
            && let Some(oldest) = self.freed.pop_front().and_then(|start| self.allocations.remove(&start))
        {
            self.freed_bytes -= oldest.size + GUARD;
            release(oldest.block);
        }
    }

    /// Gives up a heap allocation that the C library is about to move or free itself.
    pub(super) fn disown(&mut self, start: u64) {
        if self
            .allocations
            .get(&start)
            .is_some_and(|found| found.is_live && found.kind == Kind::Heap && found.block == start)
        {
            self.allocations.remove(&start);
        }
    }

    /// The bytes at `address`, if the program may touch them. `origin` is the start of the allocation that
    /// the address was computed from, or 0.
    #[inline]
    pub(super) fn bytes(&mut self, address: u64, origin: u64, size: u64, writes: bool) -> Result<&mut [u8], String> {
        if size == 0 {
            return Ok(&mut []);
        }
        let verb = if writes { "write" } else { "read" };
        match self.around(if origin == 0 { address } else { origin }) {
            Some(Allocation { is_live: false, kind: Kind::Stack, .. }) => {
                return Err(format!("{verb} of stack memory after it was freed"));
            }
            Some(Allocation { is_live: false, .. }) => return Err(format!("{verb} of memory after free")),
            Some(Allocation { start, size: length, .. })
                if address.wrapping_sub(start).checked_add(size).is_none_or(|end| end > length) =>
            {
                return Err(format!(
                    "{verb} of {size} bytes out of bounds, at offset {} of {length} bytes",
                    address.wrapping_sub(start) as i64
                ));
            }
            Some(Allocation { kind: Kind::Constant, .. }) if writes => return Err("write to a constant".into()),
            Some(_) => {}
            None if address < PAGE => return Err(format!("{verb} through a null pointer")),
            None if !self.is_mapped(address, size) => {
                return Err(format!("{verb} at an address where there is no memory"));
            }
            None => {}
        }
        Ok(self.unchecked(address, size))
    }

    /// Bytes that are known to be inside one of our allocations, or mapped.
    pub(super) fn unchecked(&mut self, address: u64, size: u64) -> &mut [u8] {
        // SAFETY: the range was checked, and the borrow of `self` keeps this the only Rust reference to it.
        // Memory that the C library owns is the program's to use, as it is in native code.
        unsafe {
            std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(address as usize), size as usize)
        }
    }

    /// Copies between two places that are known to be inside our allocations, or mapped. They may overlap.
    pub(super) fn copy_unchecked(&mut self, to: u64, from: u64, size: u64) {
        if size > 0 {
            let from = std::ptr::with_exposed_provenance::<u8>(from as usize);
            // SAFETY: as for `unchecked`.
            unsafe { std::ptr::copy(from, std::ptr::with_exposed_provenance_mut(to as usize), size as usize) };
        }
    }

    fn is_mapped(&mut self, address: u64, size: u64) -> bool {
        let (page, Some(end)) = (address / PAGE * PAGE, address.checked_add(size)) else { return false };
        let is_known = page == self.mapped_page && end - page <= PAGE;
        // SAFETY: `msync` touches no memory; it fails if part of the range is not mapped.
        let is_mapped =
            is_known || unsafe { libc::msync(page as *mut libc::c_void, (end - page) as usize, libc::MS_ASYNC) } == 0;
        self.mapped_page = if is_mapped { page } else { 0 };
        is_mapped
    }
}

fn release(block: u64) {
    // SAFETY: it came from `allocate`, and has just left the table, so it is freed once.
    unsafe { libc::free(std::ptr::with_exposed_provenance_mut(block as usize)) }
}

impl Drop for Memory {
    /// Globals and the live heap stay: the C library may still point into them, as after `setvbuf`.
    fn drop(&mut self) {
        let is_shared = |allocation: &Allocation| allocation.is_live && allocation.kind != Kind::Stack;
        self.allocations
            .values()
            .filter(|allocation| !is_shared(allocation))
            .for_each(|allocation| release(allocation.block));
    }
}
