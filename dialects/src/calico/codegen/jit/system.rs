//! The system, on x86-64 Linux.

use crate::calico::codegen::program::Forwarder;
use crate::calico::host::{self, Ending, Registration};
pub(super) use crate::calico::host::{
    Announcement, Pages, at_exit, call_entry, check_allocator, find_symbol, name_for_perf, print_result,
};

pub(super) fn check_platform() -> Result<(), String> {
    Ok(())
}

/// What stands in for a function such as `atexit`, which the shared C library lacks. It files its handlers under `owner`, so
/// that the library forgets them when the code is dropped.
pub(super) fn stand_in(name: &[u8], owner: usize) -> Option<Forwarder> {
    let Registration { target, handler_count, owner_position } = Registration::named(name)?;
    let arguments =
        (handler_count..owner_position).map(|unused| (unused, 0)).chain([(owner_position, owner)]).collect();
    Some(Forwarder { arguments, address: find_symbol(target.as_bytes())? })
}

/// Runs `main` as a C program of its own, and gives its exit status.
pub(super) fn run_program(main: impl FnOnce() -> i32) -> Result<i32, String> {
    let main = || {
        host::set_errno(0);
        main()
    };
    // A debugger would stay with this process, and never see the program's.
    if host::is_being_debugged() {
        host::run_in_place(main);
    }
    host::run_apart(main).map(Ending::pass_on).map_err(|fault| format!("cannot run the program: {fault}"))
}
