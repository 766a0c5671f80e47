//! `ir-reduce` as an outside crate makes it, for the suites to run.

fn main() -> std::process::ExitCode {
    irloom_tools::reduce::main(irloom_tests::registry())
}
