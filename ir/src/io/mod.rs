//! Reading and writing the files that a command line names. `-` is standard input or output.

mod folder_update;
mod input;
mod output;
pub(crate) mod scratch;

use std::io;
use std::path::Path;

pub use self::folder_update::FolderUpdate;
pub use self::input::{Input, SourceText};
pub use self::output::write_output;
pub use self::scratch::abandon_outputs;

fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// An error's text without its `(os error 2)`.
fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}
