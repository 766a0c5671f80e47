//! Reads, checks, transforms and prints IR of the dialects that come with irloom.

fn main() -> std::process::ExitCode {
    irloom_tools::opt::main(irloom_dialects::registry())
}
