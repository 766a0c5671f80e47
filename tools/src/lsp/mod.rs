//! `ir-lsp`: a language server for `.ir` files, on standard input and output.

mod completion;
mod diagnostics;
mod document;
mod format;
mod hover;
mod navigation;
mod rename;
mod server;
mod symbols;
mod text;
mod transport;

use std::ffi::OsString;
use std::process::ExitCode;

use irloom::Registry;

use crate::common::arguments::{self, flag};
use crate::common::reading::Reading;
use crate::common::terminal::on_threads;

const EXAMPLES: &str = "\
An editor starts it, and speaks the Language Server Protocol on its standard input and output.

Examples:
  ir-lsp --allow-unregistered-dialect
  ir-lsp --load-dialect mine.ir --searchpath art";

/// The whole of an `ir-lsp` for the dialects of `registry`.
pub fn main(registry: Registry) -> ExitCode {
    run(registry, std::env::args_os())
}

/// [`main`] with these arguments, the first of which is the program's name.
pub fn run(registry: Registry, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let command = arguments::program("ir-lsp", "A language server for .ir files", EXAMPLES)
        .args(Reading::flags())
        .arg(flag("stdio", "Changes nothing; some editors pass it"));
    let matches = arguments::parse(command, arguments.into_iter().map(Into::into).collect());
    match matches.and_then(|matches| Reading::new(&matches)) {
        Ok(reading) => {
            on_threads(0, || reading.extend(registry).map_or_else(|status| status, |all| server::run(all, &reading)))
        }
        Err(status) => status,
    }
}
