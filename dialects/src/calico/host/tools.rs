//! Telling the unwinder, a debugger and `perf` about code that was made at run time.

#![allow(unsafe_code, reason = "their interfaces are C's")]

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

use super::library::find_symbol;

/// Calls `__register_frame` or `__deregister_frame` in the shared unwinder, which is the one that the C library uses.
///
/// # Safety
/// The table suits that function.
unsafe fn tell_unwinder(function: &[u8], table: &[u8]) {
    if let Some(address) = find_symbol(function) {
        // SAFETY: both have this type, and the caller's promise.
        unsafe { std::mem::transmute::<usize, extern "C" fn(*const u8)>(address)(table.as_ptr()) }
    }
}

/// The records of gdb's interface for JITs, which lldb reads too.
#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    object: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut Entry,
    first: *mut Entry,
}

const ADDED: u32 = 1;
const REMOVED: u32 = 2;

// They are weak, so that a program which holds another JIT links, and both use one list.
std::arch::global_asm!(
    ".pushsection .data.__jit_debug_descriptor, \"aw\"",
    ".weak __jit_debug_descriptor",
    ".type __jit_debug_descriptor, @object",
    ".balign 8",
    "__jit_debug_descriptor: .quad 1, 0, 0",
    ".size __jit_debug_descriptor, 24",
    ".section .text.__jit_debug_register_code, \"ax\"",
    ".weak __jit_debug_register_code",
    ".type __jit_debug_register_code, @function",
    "__jit_debug_register_code: ret",
    ".size __jit_debug_register_code, 1",
    ".popsection",
);

unsafe extern "C" {
    static mut __jit_debug_descriptor: Descriptor;
    /// A debugger stops here, and reads the descriptor.
    fn __jit_debug_register_code();
}

/// Held while the descriptor's list changes.
static LIST: Mutex<()> = Mutex::new(());

/// Until it is dropped, the unwinder and any debugger know some code.
#[derive(Debug)]
pub(crate) struct Announcement {
    unwind: Vec<u8>,
    _object: Vec<u8>,
    /// The address of an [`Entry`] that this owns.
    entry: usize,
}

impl Announcement {
    /// `unwind` is an `.eh_frame` with absolute addresses, and `object` an ELF file that describes the code.
    pub(crate) fn new(mut unwind: Vec<u8>, object: Vec<u8>) -> Self {
        unwind.extend([0; 4]);
        let entry = Box::into_raw(Box::new(Entry {
            next: null_mut(),
            previous: null_mut(),
            object: object.as_ptr(),
            size: object.len() as u64,
        }));
        let _changing = LIST.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the table ends with its zero, and it and the object stay in place until the drop. Each entry in the list is live.
        unsafe {
            tell_unwinder(b"__register_frame", &unwind);
            (*entry).next = __jit_debug_descriptor.first;
            if let Some(next) = (*entry).next.as_mut() {
                next.previous = entry;
            }
            __jit_debug_descriptor.first = entry;
            notify(ADDED, entry);
        }
        Self { unwind, _object: object, entry: entry.expose_provenance() }
    }
}

/// # Safety
/// [`LIST`] is held.
unsafe fn notify(action: u32, entry: *mut Entry) {
    // SAFETY: the caller's promise.
    unsafe {
        __jit_debug_descriptor.action = action;
        __jit_debug_descriptor.relevant = entry;
        __jit_debug_register_code();
        __jit_debug_descriptor.relevant = null_mut();
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        let entry: *mut Entry = std::ptr::with_exposed_provenance_mut(self.entry);
        let _changing = LIST.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: it undoes what `new` did, and frees the entry once it has left the list.
        unsafe {
            let Entry { next, previous, .. } = *entry;
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => __jit_debug_descriptor.first = next,
            }
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            notify(REMOVED, entry);
            drop(Box::from_raw(entry));
            tell_unwinder(b"__deregister_frame", &self.unwind);
        }
    }
}

/// Whether what traces this process is a debugger, and not a tool such as `strace`.
pub(crate) fn is_being_debugged() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let tracer = status.lines().find_map(|line| line.strip_prefix("TracerPid:")).map(str::trim).filter(|&id| id != "0");
    let name = tracer.and_then(|id| std::fs::read_to_string(format!("/proc/{id}/comm")).ok());
    name.is_some_and(|name| name.contains("gdb") || name.contains("lldb"))
}

/// Adds the address, size and name of each function to the file in which `perf` looks for this process's.
pub(crate) fn name_for_perf<'a>(functions: impl Iterator<Item = (usize, u64, &'a [u8])>) -> Result<(), String> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let lines: String =
        functions.map(|(address, size, name)| format!("{address:x} {size:x} {}\n", name.escape_ascii())).collect();
    // Anyone can put a link in that folder.
    let file = std::fs::File::options().create(true).append(true).custom_flags(libc::O_NOFOLLOW).open(&path);
    file.and_then(|mut file| file.write_all(lines.as_bytes()))
        .map_err(|fault| format!("cannot write `{path}`: {fault}"))
}
