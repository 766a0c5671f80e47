//! Calling a program's `main` or constructor as if nothing lay below it on the stack.
//!
//! `pthread_exit` unwinds to the end of the stack. It must not pass Rust's frames, which would free the program's code.

#![allow(unsafe_code, reason = "it calls generated code")]

use super::library::environment;

/// The two registers that a function returns in.
#[repr(C)]
struct Returned {
    integer: u64,
    float: f64,
}

// SAFETY: it aligns the stack, and passes the first three arguments and the results through untouched.
#[unsafe(naked)]
unsafe extern "C" fn outermost(count: i32, arguments: *mut *mut u8, environment: usize, address: usize) -> Returned {
    std::arch::naked_asm!(
        ".cfi_startproc",
        ".cfi_undefined rip",
        "push rax",
        "call rcx",
        "pop rcx",
        "ret",
        ".cfi_endproc"
    )
}

/// Gives the bits of the function's result. `arguments` ends with a null.
///
/// # Safety
/// The function is sound, and takes some of `main`'s parameters. The convention lets it ignore the rest.
pub(crate) unsafe fn call_entry(address: usize, arguments: &mut [*mut u8], returns_float: bool) -> u64 {
    // SAFETY: the caller's promise.
    let returned = unsafe { outermost(arguments.len() as i32 - 1, arguments.as_mut_ptr(), environment(), address) };
    if returns_float { returned.float.to_bits() } else { returned.integer }
}
