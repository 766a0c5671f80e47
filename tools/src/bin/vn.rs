//! Builds, checks and draws visual novel scripts.

fn main() -> std::process::ExitCode {
    irloom_tools::vn::main(irloom_dialects::registry())
}
