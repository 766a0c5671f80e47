//! `.ir` files as tests.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;

const EXPECTED: &str = "// EXPECTED:\n";

/// Runs each `.ir` file under `folder` as a test of `program`, which is your `ir-opt`.
///
/// A file has one or more lines `// RUN: ir-opt %s FLAGS`, in which `%s` is the file. `|` feeds one
/// `ir-opt` into the next, and `not ir-opt` must fail. All that they print is compared with the comments
/// after `// EXPECTED:` at the file's end. With `IRLOOM_UPDATE=1` those are rewritten instead.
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
        if path.extension().is_some_and(|extension| extension == "ir") {
            files.push(path);
        }
    }
    files.sort();
    assert!(!files.is_empty(), "there is no .ir file under {}", folder.as_ref().display());
    let failures: Vec<_> = files
        .par_iter()
        .filter_map(|file| check(program, file).err().map(|fault| format!("{}: {fault}", file.display())))
        .collect();
    assert!(
        failures.is_empty(),
        "{} of {} files failed; IRLOOM_UPDATE=1 accepts new output\n\n{}",
        failures.len(),
        files.len(),
        failures.join("\n\n")
    );
}

fn check(program: &Path, file: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let text = std::fs::read_to_string(file)?.replace("\r\n", "\n");
    let (source, expected) = text.split_once(EXPECTED).unwrap_or((&text, ""));
    let commands: Vec<_> = source.lines().filter_map(|line| line.strip_prefix("// RUN:")).collect();
    irloom::ensure!(!commands.is_empty(), "it has no `// RUN:` line");
    let printed = commands.iter().map(|command| run(program, file, command)).collect::<Result<String, _>>()?;
    let actual: String = printed.lines().map(|line| format!("{}\n", format!("// {line}").trim_end())).collect();
    if actual != expected && std::env::var_os("IRLOOM_UPDATE").is_some() {
        let marker = if actual.is_empty() { String::new() } else { format!("\n{EXPECTED}") };
        return Ok(irloom::io::write_output(file, |out| write!(out, "{}\n{marker}{actual}", source.trim_end()))?);
    }
    let same = actual.lines().zip(expected.lines()).take_while(|(actual, expected)| actual == expected).count();
    let rest = |text: &str| text.lines().skip(same).take(12).collect::<Vec<_>>().join("\n");
    irloom::ensure!(
        actual == expected,
        "from line {} of the output, it expects\n{}\nbut got\n{}",
        same + 1,
        rest(expected),
        rest(&actual)
    );
    Ok(())
}

/// What the last program of `command` prints, after the messages of all.
fn run(program: &Path, file: &Path, command: &str) -> Result<String, Box<dyn std::error::Error>> {
    let mut messages = String::new();
    let mut output = Vec::new();
    for stage in command.split('|').map(str::trim) {
        let (must_fail, stage) = stage.strip_prefix("not ").map_or((false, stage), |rest| (true, rest));
        let arguments = stage.strip_prefix("ir-opt").ok_or("a command must begin with `ir-opt`")?.split_whitespace();
        let mut input = tempfile::tempfile()?;
        std::io::Write::write_all(&mut input, &output).and_then(|()| std::io::Seek::rewind(&mut input))?;
        // The file goes by its bare name, so that messages are the same on every machine.
        let arguments = arguments
            .map(|argument| if argument == "%s" { file.file_name().unwrap_or_default() } else { argument.as_ref() });
        let done = Command::new(program)
            .args(arguments)
            .current_dir(file.parent().unwrap_or(file))
            .stdin(Stdio::from(input))
            .output()?;
        messages += &String::from_utf8_lossy(&done.stderr);
        let is_as_meant = if must_fail { matches!(done.status.code(), Some(1 | 2)) } else { done.status.success() };
        irloom::ensure!(is_as_meant, "`{stage}` ended with {}\n{messages}", done.status);
        output = done.stdout;
    }
    Ok(messages + &String::from_utf8_lossy(&output))
}
