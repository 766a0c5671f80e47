//! Memory for code.

#![allow(unsafe_code, reason = "it maps memory")]

use std::ffi::c_void;
use std::ops::Range;

unsafe extern "C" {
    fn __cxa_finalize(owner: *mut c_void);
}

/// Zeroed pages that start out writable, and are unmapped on drop.
#[derive(Debug)]
pub(crate) struct Pages {
    start: usize,
    length: usize,
}

fn last_error(action: &str) -> String {
    format!("cannot {action}: {}", std::io::Error::last_os_error())
}

impl Pages {
    /// Has `fill` write the pages, given their address. It returns the parts to make executable and read-only.
    pub(crate) fn new(length: usize, fill: impl FnOnce(usize, &mut [u8]) -> [Range<usize>; 2]) -> Result<Self, String> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: an anonymous mapping at an address of the kernel's choice touches nothing that exists.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), length, access, kind, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(last_error("allocate memory for the code"));
        }
        let pages = Self { start: start as usize, length };
        // SAFETY: the mapping is new, writable and this long, and the slice ends before it is protected.
        let parts = fill(pages.start, unsafe { std::slice::from_raw_parts_mut(start.cast(), length) });
        for (part, access) in parts.into_iter().zip([libc::PROT_READ | libc::PROT_EXEC, libc::PROT_READ]) {
            assert!(part.end <= length, "the part lies outside the pages");
            // SAFETY: the range is inside the mapping, to which no reference is left.
            if unsafe { libc::mprotect((pages.start + part.start) as *mut c_void, part.len(), access) } != 0 {
                return Err(last_error("make the code executable"));
            }
        }
        Ok(pages)
    }

    /// Where they begin. Handlers that their code registers with the C library are filed under this address.
    pub(crate) fn address(&self) -> usize {
        self.start
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: only code that someone promised was safe to run can have registered exit handlers under this
        // address. They run before their code goes, and whatever borrowed the pages is gone.
        unsafe {
            __cxa_finalize(self.start as *mut c_void);
            libc::munmap(self.start as *mut c_void, self.length);
        }
    }
}
