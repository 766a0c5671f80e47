//! `ir-opt` as an outside crate makes it, for the suites to run.

fn main() -> std::process::ExitCode {
    irloom_tools::opt::main(irloom_tests::registry())
}
