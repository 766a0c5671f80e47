//! Standard error, exit statuses, and the threads that the programs work on.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use irloom::{Context, Diagnostics};

pub(crate) const FAULTY_INPUT: u8 = 1;
pub(crate) const FAULTY_COMMAND_LINE: u8 = 2;

/// Enough for input nested up to the limit, in a debug build too. Untouched pages cost nothing.
const STACK_SIZE: usize = 256 << 20;

/// Writes to standard error. If that is closed, there is nowhere left to complain.
pub(crate) fn say(text: &str) {
    let _ = std::io::stderr().lock().write_all(text.as_bytes());
}

pub(crate) fn show(context: &Context, diagnostics: &Diagnostics) {
    let is_colored =
        std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    say(&if is_colored { diagnostics.render_colored(context) } else { diagnostics.render(context) });
}

/// Prints the help or version that was asked for, or what is wrong with the command line.
pub(crate) fn show_usage(message: &clap::Error) -> ExitCode {
    let _ = message.print();
    ExitCode::from(if message.use_stderr() { FAULTY_COMMAND_LINE } else { 0 })
}

/// Runs `work`, which gives the exit status, in a pool of this many threads; 0 means one for each core.
pub(crate) fn on_threads(count: usize, work: impl FnOnce() -> u8 + Send) -> ExitCode {
    match rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_SIZE).build() {
        Ok(pool) => pool.install(work).into(),
        Err(fault) => {
            say(&format!("error: cannot start threads: {fault}\n"));
            FAULTY_INPUT.into()
        }
    }
}
