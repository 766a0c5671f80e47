//! How a program that runs in a process of its own tells what stopped it.

#![allow(unsafe_code, reason = "memory that processes share")]

use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32, AtomicU64, AtomicUsize};

use irloom::prelude::*;

use crate::calico::host::{self, Ending};

/// It lies in memory that the program, those that it forks and the waiting process all see.
struct Report {
    /// Of the program's first process.
    process_id: AtomicU32,
    op_count: AtomicU64,
    has_fault: AtomicBool,
    /// The position of the faulty op in a walk of the module, from 1; or 0.
    position: AtomicUsize,
    /// It ends at the first zero.
    message: [AtomicU8; 4000],
}

/// Null, except in the program's own process.
static CURRENT: AtomicPtr<Report> = AtomicPtr::new(std::ptr::null_mut());

fn current() -> Option<&'static Report> {
    // SAFETY: it is set only in the program's process, which never unmaps the report.
    unsafe { CURRENT.load(SeqCst).as_ref() }
}

pub(super) struct Outcome {
    pub(super) ending: Result<Ending, Diagnostic>,
    pub(super) op_count: u64,
}

/// Runs `program` in a process of its own.
pub(super) fn run_apart(ir: &Ir, program: impl FnOnce() -> i32) -> io::Result<Outcome> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let kind = libc::MAP_SHARED | libc::MAP_ANONYMOUS;
    // SAFETY: an anonymous mapping at an address of the kernel's choice touches nothing that exists.
    let memory = unsafe { libc::mmap(std::ptr::null_mut(), size_of::<Report>(), access, kind, -1, 0) };
    if memory == libc::MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    let ending = host::run_apart(|| {
        CURRENT.store(memory.cast(), SeqCst);
        if let Some(report) = current() {
            report.process_id.store(std::process::id(), SeqCst);
        }
        program()
    });
    // SAFETY: the mapping is large enough and starts as zeros, and each field is atomic.
    let report = unsafe { &*memory.cast::<Report>() };
    let outcome = ending.map(|ending| Outcome {
        ending: report.fault(ir).map_or(Ok(ending), Err),
        op_count: report.op_count.load(SeqCst),
    });
    // SAFETY: the reference is not used again.
    unsafe { libc::munmap(memory, size_of::<Report>()) };
    outcome
}

impl Report {
    fn fault(&self, ir: &Ir) -> Option<Diagnostic> {
        if !self.has_fault.load(SeqCst) {
            return None;
        }
        let message: Vec<u8> =
            self.message.iter().map(|byte| byte.load(SeqCst)).take_while(|&byte| byte != 0).collect();
        let op = self.position.load(SeqCst).checked_sub(1).and_then(|position| ir.root().walk(ir).nth(position));
        Some(Diagnostic::error(op.map_or(Location::UNKNOWN, |op| op.location(ir)), String::from_utf8_lossy(&message)))
    }
}

/// Whether this process is the program's, and may end with it.
pub(super) fn is_apart() -> bool {
    current().is_some()
}

/// Whether the program forked this process, and so will see how it ends.
pub(super) fn is_forked() -> bool {
    current().is_some_and(|report| report.process_id.load(SeqCst) != std::process::id())
}

pub(super) fn note_op_count(count: u64) {
    if let Some(report) = current() {
        report.op_count.fetch_max(count, SeqCst);
    }
}

pub(super) fn end_with_fault(ir: &Ir, fault: &Diagnostic) -> ! {
    let position = ir.root().walk(ir).position(|op| op.location(ir) == fault.location);
    end_at(position.map_or(0, |position| position + 1), &fault.message)
}

/// Ends the process from a place where no error can be returned.
pub(super) fn end_with_message(message: &str) -> ! {
    end_at(0, message)
}

fn end_at(position: usize, message: &str) -> ! {
    let Some(report) = current() else {
        eprintln!("error: {message}");
        std::process::abort();
    };
    if !report.has_fault.swap(true, SeqCst) {
        report.position.store(position, SeqCst);
        for (place, byte) in report.message.iter().zip(message.bytes()) {
            place.store(byte, SeqCst);
        }
    }
    host::flush_streams();
    // SAFETY: it only ends the process. The program's exit handlers must not run after a fault.
    unsafe { libc::_exit(1) }
}
