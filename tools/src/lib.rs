//! The programs of irloom. Each takes a [`Registry`](irloom::Registry), so a crate with its own dialects gets its own:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     irloom_tools::opt::main(irloom::Registry::new())
//! }
//! ```

mod arguments;
mod assets;
mod child;
mod interrupt;
pub mod lsp;
pub mod opt;
mod plugins;
mod progress;
mod reading;
pub mod reduce;
mod terminal;
mod view;
#[cfg(feature = "stories")]
pub mod vn;
