//! Executable memory and the C library of this process, on x86-64 Linux.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::ops::Range;

pub(super) fn check_platform() -> Result<(), String> {
    Ok(())
}

unsafe extern "C" {
    fn __cxa_finalize(owner: *mut c_void);
}

/// Zeroed pages that start out writable, and are unmapped on drop.
#[derive(Debug)]
pub(super) struct Pages {
    start: usize,
    length: usize,
}

fn last_error(action: &str) -> String {
    format!("cannot {action}: {}", std::io::Error::last_os_error())
}

impl Pages {
    /// Has `fill` write the pages, given their address. It returns the parts to make executable and read-only.
    pub(super) fn new(length: usize, fill: impl FnOnce(usize, &mut [u8]) -> [Range<usize>; 2]) -> Result<Self, String> {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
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

    pub(super) fn run_exit_handlers_and_flush(&self) {
        // SAFETY: the handlers' code is still mapped, and null stands for every stream.
        unsafe {
            __cxa_finalize(self.start as *mut c_void);
            libc::fflush(std::ptr::null_mut());
        }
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

/// The address of a function or variable of this process, the C library or its mathematics library.
pub(super) fn find_symbol(name: &CStr) -> Option<usize> {
    static MATH: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    // SAFETY: the name is a C string, and the system's own library is harmless to load. It stays loaded.
    let math = || *MATH.get_or_init(|| unsafe { libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_NOW) } as usize);
    let find = |library: usize| {
        // SAFETY: the handle is from `dlopen`, or null, which means the whole process.
        let address = unsafe { libc::dlsym(library as *mut c_void, name.as_ptr()) };
        (!address.is_null()).then_some(address as usize)
    };
    find(0).or_else(|| find(math()))
}

/// Runs `program` with the environment's address. As in C, a closed pipe ends it.
pub(super) fn as_c_program<T>(program: impl FnOnce(usize) -> T) -> T {
    unsafe extern "C" {
        static environ: usize;
    }
    // SAFETY: neither disposition of the signal is a handler, and `environ` is only read.
    let (before, environment) = unsafe { (libc::signal(libc::SIGPIPE, libc::SIG_DFL), environ) };
    let result = program(environment);
    // SAFETY: `before` is what `signal` gave.
    unsafe { libc::signal(libc::SIGPIPE, before) };
    result
}
