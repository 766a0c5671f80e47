//! Ctrl-C and its kin. The program tidies up, and then ends by that signal, as its caller expects.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

/// How long a signal may go unnoticed.
pub(super) const POLL: Duration = Duration::from_millis(20);

/// The signal that came, or 0.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// The signals that the caller had ignored, as `nohup` does, as a mask; where the system tells.
fn ignored() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    u64::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
}

/// From now on a signal only makes [`is_caught`] true.
pub(crate) fn catch() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let ignored = ignored();
        let note = |signal: c_int| {
            if ignored.is_none_or(|mask| mask >> (signal - 1) & 1 == 0) {
                let _ = signal_hook::flag::register_usize(signal, CAUGHT.clone(), signal as usize);
            }
        };
        note(SIGINT);
        note(SIGTERM);
        #[cfg(unix)]
        {
            if ignored.is_some() {
                note(signal_hook::consts::SIGHUP);
            }
            // A write past `ulimit -f` then fails as on a full disk, instead of killing the process.
            let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
        }
    });
}

pub(crate) fn is_caught() -> bool {
    CAUGHT.load(Ordering::SeqCst) != 0
}

/// From now on a signal removes unfinished outputs before it ends the process.
pub(crate) fn guard_outputs() {
    static ONCE: Once = Once::new();
    let watch = || {
        loop {
            std::thread::sleep(POLL);
            end_if_caught();
        }
    };
    ONCE.call_once(|| {
        if std::thread::Builder::new().spawn(watch).is_ok() {
            catch();
        }
    });
}

pub(crate) fn end_if_caught() {
    let signal = CAUGHT.load(Ordering::SeqCst) as c_int;
    if signal != 0 {
        irloom::io::abandon_outputs();
        crate::common::progress::hide();
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal);
    }
}
