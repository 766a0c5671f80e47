//! Real MLIR files: whatever way they take through us, MLIR must read the same IR afterwards.

use std::process::Command;

use irloom_tests::programs::{check_all, files, output, shared};

fn opt(arguments: &str, input: &[u8]) -> Result<Vec<u8>, String> {
    output(
        Command::new(env!("CARGO_BIN_EXE_test-opt")).arg("--allow-unregistered-dialect").args(arguments.split(' ')),
        input,
    )
}

fn mlir(arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    output(
        Command::new("mlir-opt-22").args(["--allow-unregistered-dialect", "--mlir-print-op-generic"]).args(arguments),
        input,
    )
}

#[test]
#[ignore = "needs mlir-opt and the shared files"]
fn the_corpus_round_trips_directly_cloned_as_json_and_in_our_own_forms() {
    check_all(&files(&shared().join("mlir-corpus"), "mlir"), |path| {
        let original = std::fs::read(path).map_err(|fault| fault.to_string())?;
        let direct = opt("- --print-op-generic", &original)?;
        irloom::ensure!(mlir(&[], &direct)? == original, "MLIR reads other IR");
        let others = [
            ("--clone", opt("- --clone --print-op-generic", &original)?),
            ("JSON", opt("--json-import - --print-op-generic", &opt("- --json-export -", &original)?)?),
            ("custom forms", opt("- --print-op-generic", &opt("-", &original)?)?),
        ];
        others
            .iter()
            .find(|(_, text)| *text != direct)
            .map_or(Ok(()), |(way, _)| Err(format!("the text differs after {way}")))
    });
}

#[test]
#[ignore = "needs mlir-opt and the shared files"]
fn locations_survive() {
    check_all(&files(&shared().join("mlir-corpus"), "mlir"), |path| {
        let located = mlir(&["--mlir-print-debuginfo", &path.to_string_lossy()], b"")?;
        let ours = opt("--json-import - --print-op-generic --print-locations", &opt("- --json-export -", &located)?)?;
        irloom::ensure!(mlir(&["--mlir-print-debuginfo"], &ours)? == located, "MLIR reads other locations");
        Ok(())
    });
}
