//! The memory allocator of irloom's own programs.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

/// glibc keeps freed blocks of up to this size at hand for each thread, but only `malloc` looks there.
const SMALL: usize = 1024;

/// The system's allocator, tuned for a program that builds a large IR. With glibc it asks for huge pages, since taking
/// small ones from the system costs a sixth of such a run.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: irloom_tools::Allocator = irloom_tools::Allocator;
/// # assert_eq!(vec![7; 1 << 23].last(), Some(&7));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Allocator;

// SAFETY: every block comes from `System`, and goes back to it with the same layout.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above. The caller also promises that the new size suits the alignment, and the copy lies in both blocks.
        unsafe {
            if size > SMALL {
                return advised(System.realloc(block, layout, size), size);
            }
            let moved = System.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                System.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64")))]
fn advised(block: *mut u8, _size: usize) -> *mut u8 {
    block
}

/// Asks for huge pages around `block`, and returns it.
#[cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]
#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    const HUGE_PAGE: usize = 2 << 20;
    /// A block of this size is mapped by itself.
    const LARGE: usize = 2 * HUGE_PAGE;
    /// The size and the alignment of the heaps of all threads but the first.
    const HEAP: usize = 64 << 20;
    static ADVISED_HEAPS: [AtomicUsize; 64] = [const { AtomicUsize::new(0) }; _];

    #[cold]
    fn advise(block: *mut u8, size: usize) {
        let (address, heap) = (block.addr(), block.addr() / HEAP);
        // A heap's first pages stay small, so that a thread with little to do takes little memory.
        let (start, end) = if size >= LARGE { (address, address + size) } else { (heap * HEAP + 1, (heap + 1) * HEAP) };
        if size < LARGE {
            ADVISED_HEAPS[heap % ADVISED_HEAPS.len()].store(heap, Relaxed);
        }
        let (start, end) = (start.next_multiple_of(HUGE_PAGE), end / HUGE_PAGE * HUGE_PAGE);
        // SAFETY: these calls change how memory is provided, and never what it holds.
        unsafe {
            // A heap must be writable all at once, or no huge page fits.
            libc::mallopt(libc::M_TOP_PAD, HEAP as i32);
            libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE as i32);
            if address > libc::sbrk(0).addr() {
                libc::madvise(block.with_addr(start).cast(), end - start, libc::MADV_HUGEPAGE);
            }
        }
    }

    let heap = block.addr() / HEAP;
    if size > SMALL && (size >= LARGE || ADVISED_HEAPS[heap % ADVISED_HEAPS.len()].load(Relaxed) != heap) {
        advise(block, size);
    }
    block
}
