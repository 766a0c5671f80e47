//! Reads, checks, transforms and prints IR of the dialects that come with irloom.

#[global_allocator]
static ALLOCATOR: irloom_tools::Allocator = irloom_tools::Allocator;

fn main() -> std::process::ExitCode {
    irloom_tools::opt::main(irloom_dialects::registry())
}
