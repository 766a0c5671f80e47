//! `ir-opt`: runs frontends, passes and backends in the order of the command line.

mod command_line;
mod expectations;
mod file_tests;
mod reproducer;
mod session;

use std::ffi::OsString;
use std::process::ExitCode;

use irloom::Registry;

pub use self::file_tests::check_files;
use crate::terminal::{on_threads, show_usage};

/// The whole of an `ir-opt` for the dialects and steps of `registry`.
pub fn main(registry: Registry) -> ExitCode {
    run(registry, std::env::args_os())
}

/// [`main`] with these arguments, the first of which is the program's name.
pub fn run(registry: Registry, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let request = match command_line::parse(&registry, arguments.into_iter().map(Into::into).collect()) {
        Ok(request) => request,
        Err(message) => return show_usage(&message),
    };
    on_threads(request.threads, || session::run(registry, &request))
}
