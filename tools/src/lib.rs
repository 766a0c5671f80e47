//! The programs of irloom. Each takes a [`Registry`](irloom::Registry), so a crate with its own dialects gets its own:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     irloom_tools::opt::main(irloom::Registry::new())
//! }
//! ```

mod allocator;
mod common;
pub mod lsp;
pub mod opt;
pub mod reduce;
#[cfg(feature = "stories")]
pub mod vn;

pub use allocator::Allocator;
