//! Running other programs. One that is missing or fails is an error, never a skip.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use rayon::prelude::*;

/// The folder of outside test data: `IRLOOM_SHARED`, or `shared` beside the checkout.
pub fn shared() -> PathBuf {
    let folder = std::env::var_os("IRLOOM_SHARED")
        .map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared"), PathBuf::from);
    folder.canonicalize().unwrap_or_else(|fault| panic!("this suite needs {}: {fault}", folder.display()))
}

/// Whether `IRLOOM_FULL` asks for the suites at full size. Without it they take a sample.
pub fn is_full() -> bool {
    std::env::var_os("IRLOOM_FULL").is_some()
}

/// Runs `command` with `input` on its standard input.
pub fn run(command: &mut Command, input: &[u8]) -> Output {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap_or_else(|fault| panic!("cannot run {:?}: {fault}", piped.get_program()));
    let mut stdin = child.stdin.take().expect("it was piped");
    std::thread::scope(|scope| {
        // A program may end without reading its input.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().expect("the program was started")
    })
}

/// The standard output of `command`, or what went wrong.
pub fn output(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, String> {
    let Output { status, stdout, stderr } = run(command, input);
    let stderr: String = String::from_utf8_lossy(&stderr).chars().take(1500).collect();
    if status.success() { Ok(stdout) } else { Err(format!("{command:?} ended with {status}\n{stderr}")) }
}

/// Links the suites' builds of the programs into a folder under their usual names, and gives a `PATH` that starts
/// there. Only a test is told where those builds are, so this is a macro.
#[macro_export]
macro_rules! path_with_programs {
    ($folder:expr) => {{
        let programs = [
            ("ir-opt", env!("CARGO_BIN_EXE_test-opt")),
            ("ir-reduce", env!("CARGO_BIN_EXE_test-reduce")),
            ("ir-lsp", env!("CARGO_BIN_EXE_test-lsp")),
            ("vn", env!("CARGO_BIN_EXE_test-vn")),
        ];
        for (name, built) in programs {
            std::os::unix::fs::symlink(built, $folder.join(name)).unwrap();
        }
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        std::env::join_paths([$folder.to_owned()].into_iter().chain(std::env::split_paths(&inherited))).unwrap()
    }};
}

/// The files in `folder` with this extension, sorted.
pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap_or_else(|fault| panic!("cannot list {}: {fault}", folder.display()));
    let mut files: Vec<_> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect();
    files.sort();
    files
}

/// Checks every case on all cores, and then reports all that failed.
#[track_caller]
pub fn check_all<T: Sync + std::fmt::Debug>(cases: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    assert!(!cases.is_empty(), "there is nothing to check");
    let failures: Vec<_> = cases
        .par_iter()
        .with_max_len(1)
        .filter_map(|case| check(case).err().map(|fault| format!("{case:?}: {fault}")))
        .collect();
    assert!(failures.is_empty(), "{} of {} failed:\n{}", failures.len(), cases.len(), failures.join("\n"));
}
