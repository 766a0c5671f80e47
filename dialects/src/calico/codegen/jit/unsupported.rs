//! Stands in for `system` where the generated code cannot run.

use std::env::consts::{ARCH, OS};

use std::ops::Range;

fn refusal() -> String {
    format!("the JIT needs x86-64 Linux, and this is {ARCH} {OS}; an object file can still be written")
}

pub(super) fn check_platform() -> Result<(), String> {
    Err(refusal())
}

#[derive(Debug)]
pub(super) enum Pages {}

impl Pages {
    pub(super) fn new(_: usize, _: impl FnOnce(usize, &mut [u8]) -> [Range<usize>; 2]) -> Result<Self, String> {
        Err(refusal())
    }
}

pub(super) fn check_allocator(_: &irloom::Ir, _: crate::calico::ir::Module) -> Result<(), irloom::Diagnostic> {
    Ok(())
}

pub(super) fn find_symbol(_: &[u8]) -> Option<usize> {
    None
}

pub(super) fn stand_in(_: &[u8], _: usize) -> Option<Vec<u8>> {
    None
}

pub(super) fn run_program(_: impl FnOnce(usize) -> i32) -> Result<i32, String> {
    Err(refusal())
}

pub(super) fn print_result(_: u64, _: irloom::Type) {}
