//! `vn` as an outside crate makes it, for the suites to run.

#[cfg(feature = "stories")]
fn main() -> std::process::ExitCode {
    irloom_tools::vn::main(irloom_dialects::registry())
}

#[cfg(not(feature = "stories"))]
fn main() {}
