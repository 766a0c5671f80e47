//! Programs, run by the interpreter and as machine code.

mod faults;
mod fixtures;
mod generator;
mod random_programs;
mod shared_programs;

use std::process::Command;

use irloom_tests::programs::output;

/// Each way to run a program.
const ROUTES: [&str; 3] =
    ["--interpret", "--convert-to-calico --jit --codegen fast", "--convert-to-calico --jit --codegen optimized"];

fn opt(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_test-opt"));
    command.arg("-").args(arguments.split_whitespace());
    command
}

/// What `command` prints for a program, with `ADDR` for the address of each memref.
fn printed(command: &mut Command, program: &str) -> Result<String, String> {
    let text = String::from_utf8_lossy(&output(command, program.as_bytes())?).into_owned();
    let mut pieces = text.split("base@ = 0x");
    let first = pieces.next().unwrap_or_default().to_owned();
    Ok(pieces
        .fold(first, |text, piece| text + "base@ = ADDR" + piece.trim_start_matches(|c: char| c.is_ascii_hexdigit())))
}

fn check_prints(command: &mut Command, program: &str, expected: &str) -> Result<(), String> {
    let found = printed(command, program)?;
    let line = found.lines().zip(expected.lines()).take_while(|(found, expected)| found == expected).count();
    let [ours, theirs] = [&found, expected].map(|text| text.lines().nth(line));
    irloom::ensure!(found == expected, "{command:?} prints {ours:?} in line {}, not {theirs:?}", line + 1);
    Ok(())
}

/// MLIR's own way to run the `@main` of a program.
fn mlir_runner() -> Command {
    let mut command = Command::new("sh");
    command.arg(irloom_tests::programs::shared().join("mlir-custom/run.sh")).args([
        "-",
        "-e",
        "main",
        "--entry-point-result=void",
    ]);
    command
}
