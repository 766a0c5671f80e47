//! Running a C program in a process of its own.
//!
//! There it has one thread and no signal handlers, as it expects. So `fork`, `exit`, signals and threads that outlive
//! `main` mean what they do in a native program, and whatever it does to the C library's state ends with it.

#![allow(unsafe_code, reason = "processes and signals")]

use std::ffi::{c_int, c_void};
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicI32, Ordering};

use super::library::flush_streams;

/// What a user may send to this process and mean for the program.
const FORWARDED: [c_int; 7] =
    [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGALRM, libc::SIGUSR1, libc::SIGUSR2];
const LAST_SIGNAL: c_int = 64;
/// The status with which Rust ends after a panic.
const PANICKED: c_int = 101;

/// The process that signals are forwarded to, or 0.
static CHILD: AtomicI32 = AtomicI32::new(0);

/// How a program ended.
#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Exited(i32),
    Killed(c_int),
}

impl Ending {
    /// The exit status. If a signal killed the program, it now kills this process, so that the caller learns of it.
    pub(crate) fn pass_on(self) -> i32 {
        match self {
            Self::Exited(status) => status,
            Self::Killed(signal) => {
                // SAFETY: plain system calls. The limit keeps this process from overwriting the program's core dump.
                unsafe {
                    libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
                    libc::signal(signal, libc::SIG_DFL);
                    libc::raise(signal);
                }
                128 + signal
            }
        }
    }
}

/// Runs `main` in a copy of this process, which then exits as a C program does, and waits for that.
pub(crate) fn run_apart(main: impl FnOnce() -> i32) -> io::Result<Ending> {
    flush_streams();
    // While this thread holds the lock, no other does at the moment of the copy.
    let mut stdout = io::stdout().lock();
    let _ = stdout.flush();
    // SAFETY: between steps the other threads are idle, and the C library's allocator survives a `fork`.
    let child = unsafe { libc::fork() };
    drop(stdout);
    match child {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            // SAFETY: a plain system call. It ends the program if the process that waits for it is killed.
            #[cfg(target_os = "linux")]
            unsafe {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL)
            };
            run_in_place(main)
        }
        _ => wait_for(child),
    }
}

/// Makes this process the C program `main`, and ends with it.
pub(crate) fn run_in_place(main: impl FnOnce() -> i32) -> ! {
    start_afresh();
    let status = catch_unwind(AssertUnwindSafe(main)).unwrap_or(PANICKED);
    // SAFETY: it only ends the process. A copy must not return to code that waits for threads which it does not have.
    unsafe { libc::exit(status) }
}

/// Installs `new`, if there is one, and gives the action before.
fn exchange_action(signal: c_int, new: Option<&libc::sigaction>) -> libc::sigaction {
    // SAFETY: zeros are a valid action, and each that is installed is `forward` or came from here.
    unsafe {
        let mut before = std::mem::zeroed();
        libc::sigaction(signal, new.map_or(std::ptr::null(), std::ptr::from_ref), &raw mut before);
        before
    }
}

/// Takes away the handlers of this program and of Rust's runtime, as `exec` would.
fn start_afresh() {
    for signal in 1..=LAST_SIGNAL {
        // Rust ignores `SIGPIPE`. Any other that is ignored is the caller's wish.
        if signal == libc::SIGPIPE || exchange_action(signal, None).sa_sigaction != libc::SIG_IGN {
            // SAFETY: the default is no handler.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
    }
    let no_stack = libc::stack_t { ss_sp: std::ptr::null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 };
    // SAFETY: a plain system call.
    unsafe { libc::sigaltstack(&raw const no_stack, std::ptr::null_mut()) };
}

extern "C" fn forward(signal: c_int, information: *mut libc::siginfo_t, _: *mut c_void) {
    let child = CHILD.load(Ordering::SeqCst);
    // SAFETY: the kernel passes a valid record, and `kill` may be called in a handler.
    unsafe {
        // What the terminal sends, or the program itself to its group, has reached it already.
        let sender = (*information).si_pid();
        if child != 0 && sender != 0 && sender != child {
            libc::kill(child, signal);
        }
    }
}

fn wait_for(child: libc::pid_t) -> io::Result<Ending> {
    let mut replaced = Vec::new();
    if CHILD.compare_exchange(0, child, Ordering::SeqCst, Ordering::SeqCst).is_ok() {
        for signal in FORWARDED {
            let mut action = exchange_action(signal, None);
            action.sa_sigaction = forward as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            replaced.push((signal, exchange_action(signal, Some(&action))));
        }
    }
    let mut status = 0;
    let ending = loop {
        // SAFETY: it only writes `status`.
        if unsafe { libc::waitpid(child, &raw mut status, 0) } == child {
            break Ok(match libc::WIFSIGNALED(status) {
                true => Ending::Killed(libc::WTERMSIG(status)),
                false => Ending::Exited(libc::WEXITSTATUS(status)),
            });
        }
        let fault = io::Error::last_os_error();
        if fault.kind() != io::ErrorKind::Interrupted {
            break Err(fault);
        }
    };
    for (signal, action) in &replaced {
        exchange_action(*signal, Some(action));
    }
    if !replaced.is_empty() {
        CHILD.store(0, Ordering::SeqCst);
    }
    ending
}
