//! Stands in for `system` where the generated code cannot run.

use std::env::consts::{ARCH, OS};

use std::ops::Range;

use crate::calico::codegen::program::Forwarder;

fn refusal() -> String {
    format!("the JIT needs x86-64 Linux, and this is {ARCH} {OS}; an object file can still be written")
}

pub(super) fn check_platform() -> Result<(), String> {
    Err(refusal())
}

#[derive(Debug)]
pub(super) enum Pages {}

impl Pages {
    pub(super) fn address(&self) -> usize {
        match *self {}
    }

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

pub(super) fn stand_in(_: &[u8], _: usize) -> Option<Forwarder> {
    None
}

pub(super) fn run_program(_: impl FnOnce() -> i32) -> Result<i32, String> {
    Err(refusal())
}

pub(super) fn print_result(_: u64, _: irloom::Type) {}

#[derive(Debug)]
pub(super) struct Announcement;

impl Announcement {
    pub(super) fn new(_: Vec<u8>, _: Vec<u8>) -> Self {
        Self
    }
}

#[allow(unsafe_code, reason = "it has the signature of the real one")]
pub(super) unsafe fn at_exit(_: usize, _: usize) {}

#[allow(unsafe_code, reason = "it has the signature of the real one")]
pub(super) unsafe fn call_entry(_: usize, _: &mut [*mut u8], _: bool) -> u64 {
    0
}

pub(super) fn name_for_perf<'a>(_: impl Iterator<Item = (usize, u64, &'a [u8])>) -> Result<(), String> {
    Err(refusal())
}
