//! Reading and writing the files that a command line names. `-` is standard input or output.

mod folder_update;
mod input;
mod naming;
mod output;
pub(crate) mod scratch;

pub use self::folder_update::FolderUpdate;
pub use self::input::{Input, SourceText};
pub use self::output::write_output;
pub use self::scratch::abandon_outputs;
