//! A call whose registers and stack are given as data. Rust has no types for some of them.

#![allow(unsafe_code, reason = "foreign calls")]

/// The arguments, in the order of the ABI. After the call, the first two of each list are the results.
#[derive(Default)]
#[repr(C)]
pub(super) struct Registers {
    pub(super) words: [[u8; 8]; 6],
    pub(super) vectors: [[u8; 16]; 8],
    pub(super) x87: [[u8; 16]; 2],
    /// How many results the callee leaves on the x87's stack.
    pub(super) x87_count: usize,
}

/// # Safety
/// `address` is a C function that these registers and this stack suit. The stack is less than a page.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub(super) unsafe fn call(address: u64, registers: &mut Registers, stack: &[u8]) -> Result<(), &'static str> {
    /// It keeps a frame pointer and describes it, so that an unwinder gets past it.
    #[unsafe(naked)]
    unsafe extern "C" fn enter(address: u64, registers: *mut Registers, stack: *const u8, length: usize) {
        std::arch::naked_asm!(
            ".cfi_startproc",
            "push rbp", ".cfi_def_cfa_offset 16", ".cfi_offset rbp, -16",
            "mov rbp, rsp", ".cfi_def_cfa_register rbp",
            "push rsi", "mov r10, rsi", "mov r11, rdi",
            "sub rsp, rcx", "and rsp, -16", "mov rdi, rsp", "mov rsi, rdx", "rep movsb",
            "mov rdi, [r10]", "mov rsi, [r10 + 8]", "mov rdx, [r10 + 16]", "mov rcx, [r10 + 24]", "mov r8, [r10 + 32]", "mov r9, [r10 + 40]",
            ".irp number, 0, 1, 2, 3, 4, 5, 6, 7", "movups xmm\\number, [r10 + {vectors} + 16 * \\number]", ".endr",
            "mov eax, 8", "call r11",
            "mov r10, [rbp - 8]", "mov [r10], rax", "mov [r10 + 8], rdx",
            "movups [r10 + {vectors}], xmm0", "movups [r10 + {vectors} + 16], xmm1",
            "cmp qword ptr [r10 + {x87_count}], 1", "jb 2f", "fstp tbyte ptr [r10 + {x87}]", "je 2f", "fstp tbyte ptr [r10 + {x87} + 16]",
            "2:", "leave", ".cfi_def_cfa rsp, 8", "ret", ".cfi_endproc",
            vectors = const std::mem::offset_of!(Registers, vectors),
            x87 = const std::mem::offset_of!(Registers, x87),
            x87_count = const std::mem::offset_of!(Registers, x87_count),
        )
    }
    // SAFETY: the caller's promise.
    unsafe { enter(address, registers, stack.as_ptr(), stack.len()) };
    Ok(())
}

/// # Safety
/// It calls nothing.
#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
pub(super) unsafe fn call(_: u64, _: &mut Registers, _: &[u8]) -> Result<(), &'static str> {
    Err("the interpreter can call the C library only on x86-64 Linux")
}
