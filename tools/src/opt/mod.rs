//! `ir-opt`: runs frontends, passes and backends in the order of the command line.

mod command_line;
mod expectations;
mod file_tests;
mod in_place;
mod outputs;
mod proving;
mod reproducer;
mod session;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;

use irloom::Registry;

pub use self::file_tests::check_files;
use self::view::History;
use crate::common::arguments::refuse;
use crate::common::plugins::Plugins;
use crate::common::terminal::on_threads;

/// The whole of an `ir-opt` for the dialects and steps of `registry`.
///
/// It adds `--view` and the steps of plugins. If it writes a file, it handles the process's interrupts.
pub fn main(registry: Registry) -> ExitCode {
    run(registry, std::env::args_os())
}

/// [`main`] with these arguments, the first of which is the program's name.
pub fn run(registry: Registry, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let history = History::default();
    let start = || {
        command_line::check_registry(&registry).map_err(refuse)?;
        let (registry, plugins) = Plugins::load(history.add_step(registry)).map_err(refuse)?;
        let request = command_line::parse(&registry, &plugins, arguments.into_iter().map(Into::into).collect())?;
        Ok(on_threads(request.threads, || match request.reading.extend(registry) {
            Ok(registry) => session::run(request.reading.context(registry), &request, &history),
            Err(status) => status,
        }))
    };
    start().unwrap_or_else(|status| status)
}
