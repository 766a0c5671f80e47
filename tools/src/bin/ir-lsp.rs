//! A language server for `.ir` files of the dialects that come with irloom.

fn main() -> std::process::ExitCode {
    irloom_tools::lsp::main(irloom_dialects::registry())
}
