//! Real C programs through the LLVM bridge, the optimiser and the interpreter.

use std::process::Command;

use irloom_tests::programs::{check_all, is_full, output};
use irloom_tests::workloads::{Level, Workload, cases, csmith, interpreters};

fn opt(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_test-opt"));
    command.args(arguments.split_whitespace());
    command
}

fn through(workload: &Workload, passes: &str) -> Result<Vec<u8>, String> {
    output(opt("--from-llvm").arg(&workload.path).args(passes.split_whitespace()).args(["--to-llvm", "-"]), b"")
}

fn peer(workload: &Workload, passes: &str) -> Result<Vec<u8>, String> {
    output(Command::new("opt-22").args(["-S", &format!("-passes={passes}")]).arg(&workload.path), b"")
}

fn count(llvm: &[u8], is_counted: impl Fn(&str) -> bool) -> usize {
    String::from_utf8_lossy(llvm).lines().filter(|line| is_counted(line)).count()
}

fn programs(scratch: &tempfile::TempDir, csmith_count: usize) -> Vec<Workload> {
    [interpreters(Level::Raw), cases(scratch.path()), csmith(csmith_count, Level::Raw)].concat()
}

#[test]
#[ignore = "needs clang, LLVM, csmith and the shared files"]
fn text_round_trips_and_mem2reg_matches_llvm() {
    let scratch = tempfile::tempdir().unwrap();
    check_all(&programs(&scratch, 50), |workload| {
        let text = output(opt("--from-llvm").arg(&workload.path), b"")?;
        irloom::ensure!(output(&mut opt("-"), &text)? == text, "its text prints differently the second time");
        let promoted = output(&mut opt("- --mem2reg --dce --to-llvm -"), &text)?;
        let [ours, theirs] =
            [&promoted, &peer(workload, "mem2reg")?].map(|llvm| count(llvm, |line| line.contains(" = alloca ")));
        irloom::ensure!(ours <= theirs, "{ours} allocas are left, against LLVM's {theirs}");
        workload.check_llvm(&promoted)
    });
}

#[test]
#[ignore = "needs clang, csmith and the shared files"]
fn optimised_programs_print_the_same() {
    let scratch = tempfile::tempdir().unwrap();
    let all = [programs(&scratch, 200), interpreters(Level::Optimized), csmith(20, Level::Optimized)].concat();
    check_all(&all, |workload| workload.check_llvm(&through(workload, "--calico-optimize --verify-each")?));
}

#[test]
#[ignore = "needs clang, csmith and the shared files"]
fn each_pass_alone_keeps_the_output() {
    let passes = [
        "sroa",
        "mem2reg",
        "canonicalize",
        "sccp",
        "simplify-cfg",
        "cse",
        "gvn",
        "skip-tests",
        "split-addresses",
        "licm",
        "optimize-loops",
        "dce",
        "inline",
        "symbol-dce",
    ];
    let count = if is_full() { 200 } else { 48 };
    // Most passes find little before mem2reg, so clang's optimised output is tried too.
    let programs = [csmith(count, Level::Raw), csmith(10, Level::Optimized)].concat();
    let pairs: Vec<_> = programs.iter().flat_map(|workload| passes.map(|pass| (pass, workload))).collect();
    check_all(&pairs, |(pass, workload)| workload.check_llvm(&through(workload, &format!("--{pass} --verify-each"))?));
}

#[test]
#[ignore = "needs clang, LLVM and the shared files"]
fn the_optimiser_leaves_no_more_instructions_than_llvms_five_passes() {
    check_all(&interpreters(Level::Raw), |workload| {
        let is_instruction =
            |line: &str| line.strip_prefix("  ").is_some_and(|rest| !rest.starts_with([' ', ']', ';']));
        let ours = count(&through(workload, "--calico-optimize --inline-threshold 0")?, is_instruction);
        let theirs = count(&peer(workload, "mem2reg,sccp,simplifycfg,early-cse,adce")?, is_instruction);
        println!("{workload:?}: {ours} instructions, against {theirs}");
        irloom::ensure!(ours <= theirs, "{ours} instructions are left, against LLVM's {theirs}");
        Ok(())
    });
}

#[test]
#[ignore = "needs clang and the shared files"]
fn one_thread_and_eight_print_the_same_bytes() {
    check_all(&interpreters(Level::Raw), |workload| {
        let printed = |threads: &str| {
            output(opt("--calico-optimize --threads").args([threads, "--from-llvm"]).arg(&workload.path), b"")
        };
        irloom::ensure!(printed("1")? == printed("8")?, "the outputs differ");
        Ok(())
    });
}

/// Whether clang's unoptimised build of the program ends within 10 ms, at the best of three runs.
fn is_quick(workload: &Workload, scratch: &tempfile::TempDir) -> bool {
    let program = scratch.path().join(workload.path.file_stem().unwrap());
    output(Command::new("clang-22").args(["-w", "-o"]).args([&program, &workload.path]), b"").unwrap();
    (0..3).any(|_| {
        let start = std::time::Instant::now();
        output(&mut Command::new(&program), b"").is_ok() && start.elapsed().as_millis() < 10
    })
}

#[test]
#[ignore = "needs clang, csmith and the shared files"]
fn the_interpreter_runs_the_cases_and_the_quick_csmith_programs() {
    let scratch = tempfile::tempdir().unwrap();
    let interpret = |workload: &Workload| workload.check(opt("--interpret --from-llvm").arg(&workload.path).arg("--"));
    check_all(&cases(scratch.path()), interpret);
    let quick = std::sync::atomic::AtomicUsize::new(0);
    let programs = csmith(200, Level::Raw);
    check_all(&programs, |workload| {
        let is_quick = is_quick(workload, &scratch);
        quick.fetch_add(is_quick.into(), std::sync::atomic::Ordering::Relaxed);
        if is_quick { interpret(workload) } else { Ok(()) }
    });
    println!("{quick:?} csmith programs were interpreted");
    assert!(quick.into_inner() >= programs.len() / 4, "too few programs were quick enough to try");
}
