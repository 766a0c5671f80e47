//! The C library of this process.

#![allow(unsafe_code, reason = "foreign calls")]

use std::ffi::{CStr, CString, c_void};
use std::sync::LazyLock;

use irloom::prelude::*;

use crate::calico::ir::{Func, Module};

fn open(name: &CStr) -> usize {
    // SAFETY: the name is a C string, and the system's own libraries are harmless to load. They stay loaded.
    unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW) as usize }
}

/// What a C compiler links a program with, or needs to for some types. Each is opened once the others lack a name.
static LIBRARIES: [LazyLock<usize>; 3] = [
    LazyLock::new(|| open(c"libm.so.6")),
    LazyLock::new(|| open(c"libgcc_s.so.1")),
    LazyLock::new(|| open(c"libatomic.so.1")),
];

/// The address of a function or variable of this process, the C library or the compiler's.
pub(crate) fn find_symbol(name: &[u8]) -> Option<usize> {
    let name = CString::new(name).ok()?;
    let find = |library: *mut c_void| {
        // SAFETY: the handle is from `dlopen`, or stands for the whole process.
        let address = unsafe { libc::dlsym(library, name.as_ptr()) };
        (!address.is_null()).then(|| address.expose_provenance())
    };
    // A program that is being interpreted may be about to read `errno`.
    let before = errno::errno();
    let found =
        find(libc::RTLD_DEFAULT).or_else(|| LIBRARIES.iter().find_map(|library| find(**library as *mut c_void)));
    errno::set_errno(before);
    found
}

/// A function that registers handlers, and that the shared C library lacks: a linker adds it to each program.
#[derive(Clone, Copy)]
pub(crate) struct Registration {
    /// The library's function that does the work.
    pub(crate) target: &'static str,
    /// How many handlers it takes. They are followed by zeros, and then by the address of the code that owns them.
    pub(crate) handler_count: usize,
    /// The position of that address among the arguments.
    pub(crate) owner_position: usize,
}

impl Registration {
    pub(crate) fn named(name: &[u8]) -> Option<Self> {
        let (target, handler_count, owner_position) = match name {
            b"atexit" => ("__cxa_atexit", 1, 2),
            b"at_quick_exit" => ("__cxa_at_quick_exit", 1, 1),
            b"pthread_atfork" | b"__pthread_atfork" => ("__register_atfork", 3, 3),
            _ => return None,
        };
        Some(Self { target, handler_count, owner_position })
    }
}

/// The library's functions that hand out memory for the caller to free.
const ALLOCATING: [&str; 14] = [
    "__asprintf_chk",
    "__getdelim",
    "asprintf",
    "get_current_dir_name",
    "getcwd",
    "getdelim",
    "getline",
    "open_memstream",
    "realpath",
    "scandir",
    "strdup",
    "strndup",
    "vasprintf",
    "wcsdup",
];

/// A linker makes the C library use a program's own `malloc` and `free`. This process's library keeps to its own, so
/// a program that would mix the two is refused.
pub(crate) fn check_allocator(ir: &Ir, module: Module) -> Result<(), Diagnostic> {
    let function = |name: &str| module.body.lookup(ir, ir.name(name))?.cast::<Func>(ir);
    let is_replacement = |own: &Func| own.body.entry(ir).is_some() && !own.linkage.get(ir).is_local();
    let Some(own) = ["malloc", "free", "realloc"].into_iter().filter_map(function).find(is_replacement) else {
        return Ok(());
    };
    let is_declared = |name: &&str| function(name).is_some_and(|declared| declared.body.entry(ir).is_none());
    let Some(user) = ALLOCATING.into_iter().find(is_declared) else { return Ok(()) };
    let fault = format!("the C library's `{user}` cannot be made to use this `@{}`", own.name.get(ir).text(ir));
    Err(Diagnostic::error(own.location(ir), fault).with_help("write an object with --emit-obj, and link it"))
}

/// Has the C library call `handler` at exit, or when the pages at `owner` are dropped.
///
/// # Safety
/// It is a function without parameters that is sound to call then.
pub(crate) unsafe fn at_exit(handler: usize, owner: usize) {
    unsafe extern "C" {
        fn __cxa_atexit(handler: usize, argument: usize, owner: usize) -> i32;
    }
    // SAFETY: the caller's promise.
    unsafe { __cxa_atexit(handler, 0, owner) };
}

pub(crate) fn flush_streams() {
    // SAFETY: a null stream means all of them.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}

pub(crate) fn set_errno(code: i32) {
    errno::set_errno(errno::Errno(code));
}

/// The address of the environment's table, which is `main`'s third argument.
pub(crate) fn environment() -> usize {
    unsafe extern "C" {
        static environ: usize;
    }
    // SAFETY: it is only read.
    unsafe { environ }
}
