//! Builds, plays, checks and draws visual novel scripts.

#[global_allocator]
static ALLOCATOR: irloom_tools::Allocator = irloom_tools::Allocator;

fn main() -> std::process::ExitCode {
    use irloom_dialects::{input, renpy, vnast, vnmodel};

    // Only these, so that the program holds no other dialect.
    let dialects = [input::dialect(), vnast::dialect(), vnmodel::dialect(), renpy::dialect()];
    irloom_tools::vn::main(dialects.into_iter().fold(irloom::Registry::new(), irloom::Registry::with_dialect))
}
