//! What the interpreter and the JIT need from the system to run a C program.

mod library;
mod pages;
mod process;
mod result;

pub(crate) use library::{Registration, check_allocator, environment, find_symbol, flush_streams, set_errno};
pub(crate) use pages::Pages;
pub(crate) use process::{Ending, run_apart};
pub(crate) use result::{is_printable, print_result};
