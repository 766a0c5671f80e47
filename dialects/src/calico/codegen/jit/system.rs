//! The system, on x86-64 Linux.

use crate::calico::codegen::x86::encoder::{Assembler, Gpr};
use crate::calico::host::{self, Ending, Registration};
pub(super) use crate::calico::host::{Pages, check_allocator, find_symbol, print_result};

pub(super) fn check_platform() -> Result<(), String> {
    Ok(())
}

/// Code for a function such as `atexit`, which the shared C library lacks. It files its handlers under `owner`, so
/// that the library forgets them when the code is dropped.
pub(super) fn stand_in(name: &[u8], owner: usize) -> Option<Vec<u8>> {
    const ARGUMENTS: [Gpr; 4] = [Gpr::Rdi, Gpr::Rsi, Gpr::Rdx, Gpr::Rcx];
    let Registration { target, handler_count, owner_position } = Registration::named(name)?;
    let mut asm = Assembler::new();
    for &unused in &ARGUMENTS[handler_count..owner_position] {
        asm.mov_imm(unused, 0);
    }
    asm.mov_imm(ARGUMENTS[owner_position], owner as i64);
    asm.mov_imm(Gpr::Rax, find_symbol(target.as_bytes())? as i64);
    asm.jump_indirect(Gpr::Rax);
    Some(asm.finish().expect("it has no labels").bytes)
}

/// Runs `main`, given the environment's address, as a C program of its own, and gives its exit status.
pub(super) fn run_program(main: impl FnOnce(usize) -> i32) -> Result<i32, String> {
    let ending = host::run_apart(|| {
        host::set_errno(0);
        main(host::environment())
    });
    ending.map(Ending::pass_on).map_err(|fault| format!("cannot run the program: {fault}"))
}
