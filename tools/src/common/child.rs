//! Waiting for another program, but not for ever.

use std::io;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// How the child ended; `None` if it still runs after `limit`, or when an interrupt comes.
pub(crate) fn wait(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        let status = child.try_wait()?;
        if status.is_some() || start.elapsed() >= limit || crate::common::interrupt::is_caught() {
            return Ok(status);
        }
        // So waiting adds an eighth at most.
        std::thread::sleep((start.elapsed() / 8).clamp(Duration::from_micros(200), LONGEST_PAUSE));
    }
}

/// What happened to a program that failed, to follow its name.
pub(crate) fn fate(status: ExitStatus) -> String {
    match status.code() {
        Some(code) => format!("exited with status {code}"),
        None => format!("was killed by {}", status.to_string().replace("signal: ", "signal ")),
    }
}
