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
use crate::terminal::{on_threads, say};

const FAULTY_INPUT: u8 = 1;
const FAULTY_COMMAND_LINE: u8 = 2;

/// The whole of an `ir-opt` for the dialects and steps of `registry`.
pub fn main(registry: Registry) -> ExitCode {
    run(registry, std::env::args_os())
}

/// [`main`] with these arguments, the first of which is the program's name.
pub fn run(registry: Registry, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let request = match command_line::parse(&registry, arguments.into_iter().map(Into::into).collect()) {
        Ok(request) => request,
        Err(message) => {
            let _ = message.print();
            return ExitCode::from(if message.use_stderr() { FAULTY_COMMAND_LINE } else { 0 });
        }
    };
    ExitCode::from(on_threads(request.threads, || session::run(registry, &request)).unwrap_or_else(|fault| {
        say(&format!("error: {fault}\n"));
        FAULTY_INPUT
    }))
}
