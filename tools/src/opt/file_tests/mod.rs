//! `.ir` and `.mlir` files as tests.

mod checks;
mod command;
mod matching;
mod pattern;
mod words;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::checks::CheckFile;
use self::command::Runner;

const EXPECTED: &str = "// EXPECTED:\n";

type Fault = Box<dyn std::error::Error>;

/// Runs each `.ir` and `.mlir` file under `folder` as a test of `program`, which is your `ir-opt`.
///
/// A file has one or more lines `// RUN: ir-opt %s FLAGS`, in which `%s` is the file, and `mlir-opt` may stand for
/// `ir-opt`. `|` feeds one program into the next, and one after `not` must fail. `| FileCheck %s` matches the output
/// against the file's `// CHECK:` lines, with no need of LLVM; a check that nothing runs is a failure. Other output is
/// compared with the comments after `// EXPECTED:` at the file's end. With `IRLOOM_UPDATE=1` those are rewritten instead.
///
/// # Panics
/// With a report of every file that failed, or if there is none to run.
#[track_caller]
pub fn check_files(program: impl AsRef<Path>, folder: impl AsRef<Path>) {
    let program = program.as_ref();
    let mut pending = vec![folder.as_ref().to_owned()];
    let mut files = Vec::<PathBuf>::new();
    while let Some(path) = pending.pop() {
        pending.extend(std::fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path()));
        if is_test(&path) {
            files.push(path);
        }
    }
    files.sort();
    assert!(!files.is_empty(), "there is no .ir file, and no .mlir test, under {}", folder.as_ref().display());
    let failures: Vec<_> = files
        .par_iter()
        .filter_map(|file| check(program, file).err().map(|fault| format!("{}: {fault}", file.display())))
        .collect();
    assert!(failures.is_empty(), "{} of {} files failed\n\n{}", failures.len(), files.len(), failures.join("\n\n"));
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension == wanted)
}

/// A `.mlir` file that neither runs nor checks anything is another test's input.
fn is_test(path: &Path) -> bool {
    let has_directives = |text: &str| text.contains("RUN:") || CheckFile::new(text).all_were_run().is_err();
    has_extension(path, "ir")
        || has_extension(path, "mlir")
            && std::fs::read(path).map_or(true, |bytes| has_directives(&String::from_utf8_lossy(&bytes)))
}

fn check(program: &Path, file: &Path) -> Result<(), Fault> {
    let text = std::fs::read_to_string(file)?.replace("\r\n", "\n");
    let text = text.trim_start_matches('\u{feff}');
    let (source, expected) = text.split_once(EXPECTED).map_or((text, None), |(source, rest)| (source, Some(rest)));
    let commands = words::run_lines(source)?;
    irloom::ensure!(!commands.is_empty(), "it has no `// RUN:` line");
    let mut runner = Runner { program, file, scratch: tempfile::tempdir()?, checks: CheckFile::new(source) };
    let mut printed = String::new();
    for (line, command) in commands {
        printed += &runner.run(&command).map_err(|fault| format!("the RUN on line {line} failed: {fault}"))?;
    }
    runner.checks.all_were_run()?;
    // MLIR's tests drop the output of a line that does not check it.
    if expected.is_none() && (has_extension(file, "mlir") || runner.checks.has_run()) {
        return Ok(());
    }
    compare(file, source, expected.unwrap_or_default(), &printed)
}

fn compare(file: &Path, source: &str, expected: &str, printed: &str) -> Result<(), Fault> {
    let actual: String = printed.lines().map(|line| format!("{}\n", format!("// {line}").trim_end())).collect();
    if actual != expected && std::env::var_os("IRLOOM_UPDATE").is_some() {
        CheckFile::new(expected).all_were_run().map_err(|_| "a CHECK stands after `// EXPECTED:`; move it up")?;
        let marker = if actual.is_empty() { String::new() } else { format!("\n{EXPECTED}") };
        return Ok(irloom::io::write_output(file, |out| write!(out, "{}\n{marker}{actual}", source.trim_end()))?);
    }
    let same = actual.lines().zip(expected.lines()).take_while(|(actual, expected)| actual == expected).count();
    let rest = |text: &str| text.lines().skip(same).take(12).collect::<Vec<_>>().join("\n");
    irloom::ensure!(
        actual == expected,
        "from line {} of the output, it expects\n{}\nbut got\n{}\nIRLOOM_UPDATE=1 accepts the new output",
        same + 1,
        rest(expected),
        rest(&actual)
    );
    Ok(())
}
