//! How files and their faults are named on a command line and in messages.

use std::io;
use std::path::Path;

pub(super) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// An error's text without its `(os error 2)`.
pub(super) fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}
