//! The ways to run a program.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use irloom_tests::programs::{output, run};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Route {
    Interpreter,
    /// With its tier.
    Jit(&'static str),
    Object(&'static str),
    /// `--to-llvm`, and then clang at this level.
    Llvm(&'static str),
}

impl Route {
    pub(crate) const OWN: [Self; 3] = [Self::Interpreter, Self::Jit("fast"), Self::Jit("optimized")];
    /// Those that need clang and cc.
    pub(crate) const OTHERS: [Self; 4] =
        [Self::Object("fast"), Self::Object("optimized"), Self::Llvm("-O0"), Self::Llvm("-O2")];

    /// Runs a `.ll` or `.ir` file after `passes`.
    pub(crate) fn run(self, file: &Path, passes: &[&str]) -> Result<Output, String> {
        let scratch = tempfile::tempdir().unwrap();
        let [object, program] = ["a.o", "a"].map(|name| scratch.path().join(name));
        let mut opt = limited(env!("CARGO_BIN_EXE_test-opt").as_ref());
        if file.extension().is_some_and(|extension| extension == "ll") {
            opt.arg("--from-llvm");
        }
        opt.arg(file).args(passes);
        match self {
            Self::Interpreter => return Ok(run(opt.arg("--interpret"), b"")),
            Self::Jit(tier) => return Ok(run(opt.args(["--codegen", tier, "--jit"]), b"")),
            Self::Object(tier) => {
                output(opt.args(["--codegen", tier, "--emit-obj"]).arg(&object), b"")?;
                output(Command::new("cc").arg(&object).args(["-lm", "-latomic", "-o"]).arg(&program), b"")?;
            }
            Self::Llvm(level) => {
                let llvm = output(opt.args(["--to-llvm", "-"]), b"")?;
                let flags = ["-w", "-fverify-intermediate-code", level, "-x", "ir", "-", "-lm", "-latomic", "-o"];
                output(Command::new("clang-22").args(flags).arg(&program), &llvm)?;
            }
        }
        Ok(run(&mut limited(&program), b""))
    }
}

/// A command that is stopped if it hangs. A signal that ends it ends `timeout` too.
pub(crate) fn limited(program: &Path) -> Command {
    let mut command = Command::new("timeout");
    command.arg("120").arg(program);
    command
}

/// Compiles C to LLVM IR in `folder`.
pub(crate) fn clang(source: &Path, flags: &str, folder: &Path) -> PathBuf {
    let name = format!("{}{}.ll", source.file_stem().unwrap().display(), flags.replace(' ', ""));
    let mut command = Command::new("clang-22");
    command.args(["-w", "-S", "-emit-llvm"]).args(flags.split(' ')).arg(source).arg("-o").arg(folder.join(&name));
    output(&mut command, b"").unwrap_or_else(|fault| panic!("{fault}"));
    folder.join(name)
}

/// The exit status, standard output and standard error of `ir-opt` with these flags and this input.
pub(crate) fn opt(flags: &str, input: &str) -> (Option<i32>, String, String) {
    let done = run(Command::new(env!("CARGO_BIN_EXE_test-opt")).args(flags.split(' ')), input.as_bytes());
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    (done.status.code(), text(&done.stdout), text(&done.stderr))
}
