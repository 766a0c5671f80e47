#![cfg(all(feature = "calico", feature = "stories", target_arch = "x86_64", target_os = "linux"))]
//! The two promises: stored files open whole, and programs and command lines keep working. Nothing in
//! `tests/compat` is ever changed; the suite for the C library runs the C program there.

use std::path::{Path, PathBuf};
use std::process::Command;

use irloom::io::Input;
use irloom::syntax::{ParseOptions, PrintOptions};
use irloom::{Context, Diagnostics, Ir};
use irloom_tests::book::read;
use irloom_tests::programs::{check_all, files, output};
use serde_json::Value;

#[path = "../compat/0.1/author.rs"]
mod author;
#[path = "../compat/0.1/compiler.rs"]
mod compiler;

fn compat(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("compat").join(path)
}

fn command_lines() -> String {
    ["0.1", "0.2", "0.3"].iter().flat_map(|release| files(&compat(release), "txt")).map(|path| read(&path)).collect()
}

fn open(context: &Context, path: &Path) -> Result<Ir, Diagnostics> {
    let (text, options) = (Input::read(path)?.into_text(context)?, ParseOptions::new().with_allow_unregistered(true));
    let is_json = path.extension().unwrap() == "json";
    let ir = if is_json { Ir::from_json_unverified } else { Ir::parse_unverified }(context, &text, &options)?;
    ir.verify().map(|()| ir)
}

/// Whether `now` says all that `stored` does. It may have keys that came later.
fn keeps(now: &Value, stored: &Value) -> bool {
    match (now, stored) {
        (Value::Object(now), Value::Object(stored)) => {
            stored.iter().all(|(key, value)| key == "version" || now.get(key).is_some_and(|now| keeps(now, value)))
        }
        (Value::Array(now), Value::Array(stored)) => {
            now.len() == stored.len() && now.iter().zip(stored).all(|(now, stored)| keeps(now, stored))
        }
        _ => now == stored,
    }
}

#[test]
fn stored_files_open_whole_and_their_three_forms_agree() {
    check_all(&files(&compat("format-1"), "json"), |json| {
        let context = Context::with_search_paths(irloom_dialects::registry(), [compat("0.1/inputs")]);
        let open = |path: &Path| open(&context, path).map_err(|faults| faults.render(&context));
        let (ir, mut again) = (open(json)?, Vec::new());
        ir.write_json(&mut again).unwrap();
        let is_whole = keeps(&serde_json::from_slice(&again).unwrap(), &serde_json::from_str(&read(json)).unwrap());
        irloom::ensure!(is_whole, "something was lost:\n{}", String::from_utf8_lossy(&again));
        for (extension, has_locations) in [("ir", false), ("generic.ir", true)] {
            let (other, options) =
                (open(&json.with_extension(extension))?, PrintOptions::new().with_locations(has_locations));
            let [expected, found] = [&ir, &other].map(|ir| ir.root().to_text(ir, &options));
            irloom::ensure!(expected == found, "the .{extension} file reads as\n{found}\nand the JSON as\n{expected}");
        }
        Ok(())
    });
}

#[test]
fn every_op_and_type_is_in_a_stored_file() {
    let stored: String = files(&compat("format-1"), "json").iter().map(|path| read(path)).collect();
    let registry = irloom_dialects::registry();
    let names = registry
        .dialects()
        .iter()
        .flat_map(|dialect| dialect.ops().iter().map(|op| op.name()).chain(dialect.types().iter().map(|ty| ty.name())));
    let is_text = |name: &str| name.strip_prefix("builtin.").is_some_and(|word| stored.contains(&format!("{word}<")));
    let missing = Vec::from_iter(names.filter(|name| !stored.contains(&format!("\"{name}\"")) && !is_text(name)));
    assert!(missing.is_empty(), "add a file with {missing:?}");
}

#[test]
fn rust_programs_still_run() {
    assert_eq!((author::main(), compiler::main()), (Ok(()), Ok(())));
}

#[test]
fn command_lines_still_run() {
    let programs = tempfile::tempdir().unwrap();
    let path = irloom_tests::path_with_programs!(programs.path());
    let commands = command_lines();
    check_all(&Vec::from_iter(commands.lines().filter(|line| !line.starts_with('#'))), |line| {
        let folder = tempfile::tempdir().unwrap();
        output(Command::new("cp").arg("-r").arg(compat("0.1/inputs/.")).arg(folder.path()), b"")?;
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(folder.path()).env("PATH", &path).env("STORED", compat("format-1"));
        output(&mut shell, b"").map(drop)
    });
}

#[test]
fn every_step_and_option_is_in_a_stored_command_line() {
    let (commands, registry) = (command_lines(), irloom_dialects::registry());
    let options = registry.steps().iter().flat_map(|step| step.options()).map(|option| option.name());
    let flags = registry.steps().iter().map(|step| step.name()).chain(options).map(|name| format!("--{name}"));
    let missing = Vec::from_iter(flags.filter(|flag| !commands.split_whitespace().any(|word| word == flag)));
    assert!(missing.is_empty(), "add a command line with {missing:?}");
}
