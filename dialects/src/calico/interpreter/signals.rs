//! Signals that come while the interpreter is in the middle of an op. Their handlers run before the next one.

#![allow(unsafe_code, reason = "signal masks")]

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU64, AtomicUsize};

const COUNT: usize = 64;
/// The size of a `siginfo_t`, in words.
pub(super) const INFORMATION_WORDS: usize = 16;

struct Slot {
    handler: AtomicUsize,
    information: [AtomicU64; INFORMATION_WORDS],
}

thread_local! {
    /// A bit for each slot that is filled.
    static WAITING: AtomicU64 = const { AtomicU64::new(0) };
    static SLOTS: [Slot; COUNT] = const {
        [const { Slot { handler: AtomicUsize::new(0), information: [const { AtomicU64::new(0) }; INFORMATION_WORDS] } }; COUNT]
    };
}

pub(super) struct Postponed {
    pub(super) signal: c_int,
    /// The number of its entry point.
    pub(super) handler: usize,
    pub(super) information: [u64; INFORMATION_WORDS],
}

/// Returns whether the signal can wait. One that the processor raises would only come again.
///
/// # Safety
/// `information` is the second argument that the kernel gave the handler.
pub(super) unsafe fn postpone(signal: c_int, handler: usize, information: *const [u64; INFORMATION_WORDS]) -> bool {
    let index = (signal as usize).wrapping_sub(1);
    if index >= COUNT || [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE].contains(&signal) {
        return false;
    }
    SLOTS.with(|slots| {
        slots[index].handler.store(handler, SeqCst);
        // SAFETY: on x86-64 Linux that argument always points to a record of this size on the handler's stack.
        for (place, word) in slots[index].information.iter().zip(unsafe { information.read_volatile() }) {
            place.store(word, SeqCst);
        }
    });
    WAITING.with(|waiting| waiting.fetch_or(1 << index, SeqCst));
    true
}

#[inline]
pub(super) fn take_postponed() -> Option<Postponed> {
    let index = WAITING.with(|waiting| waiting.load(SeqCst)).trailing_zeros() as usize;
    if index == COUNT {
        return None;
    }
    WAITING.with(|waiting| waiting.fetch_and(!(1 << index), SeqCst));
    SLOTS.with(|slots| {
        let Slot { handler, information } = &slots[index];
        let information = information.each_ref().map(|word| word.load(SeqCst));
        Some(Postponed { signal: index as c_int + 1, handler: handler.load(SeqCst), information })
    })
}

fn action_for(signal: c_int) -> libc::sigaction {
    // SAFETY: zeros are a valid action, and the call only writes it.
    unsafe {
        let mut action = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action
    }
}

pub(super) fn has_handler(signal: c_int) -> bool {
    ![libc::SIG_DFL, libc::SIG_IGN].contains(&action_for(signal).sa_sigaction)
}

/// The signals that this thread blocks, a bit for each.
#[derive(Clone, Copy)]
pub(super) struct Mask(pub(super) u64);

impl Mask {
    fn of(set: &libc::sigset_t) -> Self {
        // SAFETY: it only reads the set.
        let is_member = |index: &usize| unsafe { libc::sigismember(set, *index as c_int + 1) } == 1;
        Self((0..COUNT).filter(is_member).fold(0, |bits, index| bits | 1 << index))
    }

    pub(super) fn current() -> Self {
        // SAFETY: zeros are a valid set, and the call only writes it.
        unsafe {
            let mut set = std::mem::zeroed();
            libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), &raw mut set);
            Self::of(&set)
        }
    }

    /// This mask, and what the kernel adds to it while the signal's handler runs.
    pub(super) fn during(self, signal: c_int) -> Self {
        let action = action_for(signal);
        let own = u64::from(action.sa_flags & libc::SA_NODEFER == 0) << (signal - 1);
        Self(self.0 | Self::of(&action.sa_mask).0 | own)
    }

    pub(super) fn install(self) {
        // SAFETY: zeros are the empty set, and the calls only read and write it.
        unsafe {
            let mut set = std::mem::zeroed();
            for index in (0..COUNT).filter(|index| self.0 >> index & 1 == 1) {
                libc::sigaddset(&raw mut set, index as c_int + 1);
            }
            libc::pthread_sigmask(libc::SIG_SETMASK, &raw const set, std::ptr::null_mut());
        }
    }
}
