//! What the interpreter and the JIT need from the system to run a C program.

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod entry;
mod library;
mod pages;
mod process;
mod result;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod tools;

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub(crate) use entry::call_entry;
pub(crate) use library::{Registration, at_exit, check_allocator, environment, find_symbol, flush_streams, set_errno};
pub(crate) use pages::Pages;
pub(crate) use process::{Ending, run_apart, run_in_place};
pub(crate) use result::{is_printable, print_result};
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub(crate) use tools::{Announcement, is_being_debugged, name_for_perf};
