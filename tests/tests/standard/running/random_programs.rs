//! Seeded random programs print the same however they are run. `IRLOOM_FULL` asks for many more.

use irloom_tests::programs::{check_all, is_full};

use super::generator::program;
use super::{ROUTES, check_prints, mlir_runner, opt, printed};

const PASSES: &str = "--canonicalize --cse --sccp --loop-invariant-code-motion --inline";

/// Checks each program against what the interpreter prints, and keeps one that fails.
fn check_programs(count: u64, check: impl Fn(&str, &str) -> Result<(), String> + Sync) {
    let seeds = Vec::from_iter(0..if is_full() { 20 * count } else { count });
    check_all(&seeds, |&seed| {
        let program = program(seed);
        let checked = printed(&mut opt("--interpret"), &program).and_then(|expected| {
            irloom::ensure!(expected.lines().count() > 10, "it prints next to nothing");
            check(&program, &expected)
        });
        checked.map_err(|fault| {
            let path = format!("{}/random-{seed}.mlir", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, &program).unwrap();
            format!("{fault}\nthe program is {path}")
        })
    });
}

#[test]
fn lowering_keeps_what_a_program_prints() {
    check_programs(40, |program, expected| {
        let routes = ROUTES[1..]
            .iter()
            .chain(&["--convert-scf-to-cf --interpret", "--convert-to-calico --calico-optimize --jit"]);
        routes.into_iter().try_for_each(|route| check_prints(&mut opt(route), program, expected))
    });
}

#[test]
fn the_generic_passes_keep_what_a_program_prints() {
    check_programs(60, |program, expected| {
        check_prints(&mut opt(&format!("{PASSES} --canonicalize --dce --interpret")), program, expected)?;
        check_prints(
            &mut opt(&format!("--convert-scf-to-cf --sccp {PASSES} --convert-to-calico --jit")),
            program,
            expected,
        )
    });
}

#[test]
#[ignore = "needs MLIR and the shared folder"]
fn mlir_prints_the_same() {
    check_programs(30, |program, expected| check_prints(&mut mlir_runner(), program, expected));
}
