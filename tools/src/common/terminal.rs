//! Standard error, exit statuses, and the threads that the programs work on.

use std::io::Write;
use std::process::ExitCode;

use irloom::{Context, Diagnostic, Diagnostics, Registry};

use super::streams::is_colored;
use super::{interrupt, progress};

pub(crate) const FAULTY_INPUT: u8 = 1;
pub(crate) const FAULTY_COMMAND_LINE: u8 = 2;

/// Large enough that `irloom::limits::with_stack` seldom has to move. Untouched pages cost nothing.
const STACK_SIZE: usize = 64 << 20;

/// Writes to standard error. If that is closed, there is nowhere left to complain.
pub(crate) fn say(text: &str) {
    progress::out_of_the_way(|| _ = std::io::stderr().lock().write_all(text.as_bytes()));
}

pub(crate) fn show(context: &Context, diagnostics: &Diagnostics) {
    // An interrupt reaches plugins too, and their failure is no news.
    interrupt::end_if_caught();
    let is_colored = is_colored(&std::io::stderr());
    say(&if is_colored { diagnostics.render_colored(context) } else { diagnostics.render(context) });
}

/// Shows a message that points into no file.
pub(crate) fn show_alone(diagnostic: Diagnostic) {
    show(&Context::new(Registry::new()), &diagnostic.into());
}

/// An error's text without its `(os error 2)`.
pub(crate) fn reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}

/// Runs `work`, which gives the exit status, in a pool of this many threads; 0 means one for each core.
pub(crate) fn on_threads(count: usize, work: impl FnOnce() -> u8 + Send) -> ExitCode {
    let status = match rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_SIZE).build() {
        Ok(pool) => pool.install(work),
        Err(fault) => {
            say(&format!("error: cannot start threads: {fault}\n"));
            FAULTY_INPUT
        }
    };
    progress::hide();
    interrupt::end_if_caught();
    status.into()
}
