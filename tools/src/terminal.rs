//! Standard error, and the threads that the programs work on.

use std::io::{IsTerminal, Write};

use irloom::{Context, Diagnostics};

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

/// Runs `work` in a pool of this many threads; 0 means one for each core.
pub(crate) fn on_threads<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> Result<T, String> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_SIZE).build();
    Ok(pool.map_err(|fault| format!("cannot start threads: {fault}"))?.install(work))
}
