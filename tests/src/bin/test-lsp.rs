//! `ir-lsp` as an outside crate makes it, for the suites to run.

fn main() -> std::process::ExitCode {
    irloom_tools::lsp::main(irloom_tests::registry())
}
