//! Shrinks IR for as long as a test still accepts it.

fn main() -> std::process::ExitCode {
    irloom_tools::reduce::main(irloom_dialects::registry())
}
