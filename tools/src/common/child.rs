//! Waiting for another program, but not for ever.

use std::io;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use super::interrupt;

/// How the child ended; `None` if it still runs after `limit`, or when an interrupt comes.
pub(crate) fn wait(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        let status = child.wait_timeout(limit.saturating_sub(start.elapsed()).min(interrupt::POLL))?;
        if status.is_some() || start.elapsed() >= limit || interrupt::is_caught() {
            return Ok(status);
        }
    }
}

/// What happened to a program that failed, to follow its name.
pub(crate) fn fate(status: ExitStatus) -> String {
    match status.code() {
        Some(code) => format!("exited with status {code}"),
        None => format!("was killed by {}", status.to_string().replace("signal: ", "signal ")),
    }
}
