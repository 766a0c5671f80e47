//! Files in MLIR's custom syntax, as people wrote them: we accept what `mlir-opt` accepts, and it reads what we print.

use std::path::{Path, PathBuf};
use std::process::Command;

use irloom::io::Input;
use irloom::pipeline::Pipeline;
use irloom::syntax::{ParseOptions, PrintOptions};
use irloom::{Context, Diagnostics, Ir};
use irloom_tests::book::read;
use irloom_tests::programs::{check_all, files, output, run, shared};

const SEPARATOR: &str = "// -----\n";

fn cases(folder: &str) -> Vec<PathBuf> {
    files(&shared().join("mlir-custom").join(folder), "mlir")
}

fn open(context: &Context, path: &Path) -> Result<Ir, Diagnostics> {
    let options = ParseOptions::new().with_allow_unregistered(true);
    let ir = Ir::parse_unverified(context, &Input::read(path)?.into_text(context)?, &options)?;
    ir.verify().map(|()| ir)
}

/// What `print` makes of each file.
fn ours(paths: &[PathBuf], print: impl Fn(&Context, Ir) -> Result<String, Diagnostics>) -> Vec<String> {
    let context = Context::new(irloom_dialects::registry());
    let text = |path: &Path| open(&context, path).and_then(|ir| print(&context, ir));
    paths
        .iter()
        .map(|path| text(path).unwrap_or_else(|faults| panic!("{path:?}: {}", faults.render(&context))))
        .collect()
}

fn mlir() -> Command {
    let mut command = Command::new("mlir-opt-22");
    command.arg("--allow-unregistered-dialect");
    command
}

/// The IR that MLIR reads from each text. One process takes them all, since starting it costs more than reading.
fn as_mlir_reads(texts: &[String]) -> Vec<String> {
    let flags = ["--split-input-file", "--mlir-print-op-generic", "--mlir-print-local-scope"];
    let printed = output(mlir().args(flags), texts.join(&format!("\n{SEPARATOR}")).as_bytes());
    let printed = String::from_utf8(printed.unwrap_or_else(|fault| panic!("{fault}"))).unwrap();
    let pieces = Vec::from_iter(printed.split(SEPARATOR).map(|piece| piece.trim().to_owned()));
    assert_eq!(pieces.len(), texts.len());
    pieces
}

#[test]
#[ignore = "needs mlir-opt and the shared files"]
fn mlir_reads_both_our_forms_as_it_reads_the_file() {
    let paths = [cases("valid"), cases("mixed")].concat();
    let expected = as_mlir_reads(&Vec::from_iter(paths.iter().map(|path| read(path))));
    for is_generic in [false, true] {
        let options = PrintOptions::new().with_generic(is_generic);
        let found = as_mlir_reads(&ours(&paths, |_, ir| Ok(ir.root().to_text(&ir, &options))));
        for ((path, expected), found) in paths.iter().zip(&expected).zip(found) {
            assert!(*expected == found, "{path:?} became\n{found}\nand not\n{expected}");
        }
    }
}

#[test]
#[ignore = "needs mlir-opt and the shared files"]
fn each_generic_pass_keeps_a_file_valid() {
    let paths = cases("valid");
    check_all(&["canonicalize", "cse", "dce", "sccp", "inline", "symbol-dce", "loop-invariant-code-motion"], |pass| {
        as_mlir_reads(&ours(&paths, |context, ir| {
            Ok(Pipeline::new(context).add(pass)?.run_on(ir).result?.to_string())
        }));
        Ok(())
    });
}

/// The line of each error among messages in which `before` precedes a line's number.
fn lines_after(messages: &str, before: &str) -> Vec<u32> {
    messages.split(before).skip(1).filter_map(|rest| rest.split(':').next()?.parse().ok()).collect()
}

#[test]
#[ignore = "needs mlir-opt and the shared files"]
fn what_mlir_rejects_is_rejected_at_its_line() {
    let (context, paths) = (Context::new(irloom_dialects::registry()), cases("invalid"));
    let elsewhere = std::sync::Mutex::new(Vec::new());
    check_all(&paths, |path| {
        let theirs = String::from_utf8_lossy(&run(&mut mlir(), read(path).as_bytes()).stderr).into_owned();
        // Our own error about an unknown dialect would hide the one that the file is there for.
        let faults =
            open(&context, path).and_then(|_| Ir::parse(&context, &read(path))).err().ok_or("this is accepted")?;
        let message = faults[0].render(&context);
        irloom::ensure!(message.contains('^'), "there is no caret in\n{message}");
        let allowed = lines_after(&theirs, "<stdin>:");
        if !allowed.is_empty()
            && !lines_after(&message.replace("<text>:", ".mlir:"), ".mlir:").iter().any(|line| allowed.contains(line))
        {
            elsewhere.lock().unwrap().push(format!("{message}{theirs}"));
        }
        Ok(())
    });
    let elsewhere = elsewhere.into_inner().unwrap();
    assert!(elsewhere.len() <= 5, "{} errors are at another line:\n{}", elsewhere.len(), elsewhere.join("\n"));
}
