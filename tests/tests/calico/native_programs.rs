//! Real programs through both tiers, and our objects beside the system's tools.

use crate::random_signatures as signatures;

use std::path::Path;
use std::process::Command;

use irloom_tests::programs::{check_all, is_full, output, run};
use irloom_tests::workloads::{self, Level, Workload};

const TIERS: [&str; 2] = ["fast", "optimized"];

fn compile(source: &Path, tier: &str, passes: &[&str]) -> Command {
    let mut command = Command::new("timeout");
    command.args(["120", env!("CARGO_BIN_EXE_test-opt"), "--codegen", tier, "--from-llvm"]).arg(source).args(passes);
    command
}

fn link(inputs: &[&Path], flags: &[&str], program: &Path) -> Result<(), String> {
    let linked = run(Command::new("cc").args(inputs).args(flags).args(["-lm", "-o"]).arg(program), b"");
    if linked.status.success() && linked.stderr.is_empty() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&linked.stderr).into())
    }
}

fn clang(source: &str, level: &str, to: &Path) -> Result<Vec<u8>, String> {
    let flags = "-w -S -emit-llvm -fcommon -fno-math-errno -x c -".split(' ');
    output(Command::new("clang-22").args(flags).args([level, "-o"]).arg(to), source.as_bytes())
}

/// Each program in both tiers, after each list of passes, in memory and as an object.
fn check_each_way(programs: &[Workload], pipelines: &[&[&str]]) {
    let ways = pipelines.iter().flat_map(|&passes| TIERS.map(|tier| (tier, passes)));
    let cases: Vec<_> = ways.flat_map(|way| programs.iter().map(move |program| (program, way))).collect();
    check_all(&cases, |&(program, (tier, passes))| {
        let scratch = tempfile::tempdir().unwrap();
        let (object, executable) = (scratch.path().join("program.o"), scratch.path().join("program"));
        program.check(compile(&program.path, tier, passes).arg("--emit-obj").arg(&object).args(["--jit", "--"]))?;
        link(&[&object], &[], &executable)?;
        program.check(Command::new("timeout").arg("120").arg(executable))
    });
}

const WITH_AND_WITHOUT: &[&[&str]] = &[&[], &["--calico-optimize"]];

#[test]
#[ignore = "needs the shared folder, clang-22 and cc"]
fn cases() {
    let scratch = tempfile::tempdir().unwrap();
    check_each_way(&workloads::cases(scratch.path()), WITH_AND_WITHOUT);
}

#[test]
#[ignore = "needs the shared folder, clang-22 and cc"]
fn lua_and_sqlite() {
    check_each_way(&workloads::interpreters(Level::Raw), WITH_AND_WITHOUT);
    check_each_way(&workloads::interpreters(Level::Optimized), &[&[]]);
}

#[test]
#[ignore = "needs the shared folder, csmith, clang-22 and cc"]
fn csmith() {
    check_each_way(&workloads::csmith(200, Level::Raw), WITH_AND_WITHOUT);
    check_each_way(&workloads::csmith(100, Level::Optimized), &[&[]]);
}

#[test]
#[ignore = "needs the shared folder, csmith, clang-22 and cc"]
fn programs_as_plain_clang_optimises_them_with_debug_information() {
    let mut programs = workloads::csmith(if is_full() { 200 } else { 48 }, Level::Plain);
    programs.extend(workloads::interpreters(Level::Plain));
    check_each_way(&programs, if is_full() { WITH_AND_WITHOUT } else { &[&[]] });
}

#[test]
#[ignore = "needs clang-22 and cc"]
fn linkage_and_library_calls_behave_as_with_clang() {
    let (source, scratch) = (include_str!("linking.c"), tempfile::tempdir().unwrap());
    let programs = ["-O0", "-O2"].map(|level| {
        let (path, native) = (scratch.path().join(format!("linking{level}.ll")), scratch.path().join("native"));
        clang(source, level, &path).unwrap();
        output(Command::new("clang-22").arg(&path).args(["-lm", "-o"]).arg(&native), b"").unwrap();
        Workload { path, arguments: Vec::new(), expected: output(&mut Command::new(native), b"").unwrap() }
    });
    check_each_way(&programs, WITH_AND_WITHOUT);
}

#[test]
#[ignore = "needs clang-22 and cc"]
fn random_signatures_call_and_are_called_by_the_system_compiler() {
    check_all(&Vec::from_iter(0..8), |&seed| {
        let scratch = tempfile::tempdir().unwrap();
        let [llvm, ours, theirs, program] =
            ["ours.ll", "ours.o", "theirs.o", "program"].map(|name| scratch.path().join(name));
        let [first, second] = signatures::random_sides(seed, 40);
        output(Command::new("cc").args(["-w", "-O1", "-c", "-x", "c", "-", "-o"]).arg(&theirs), first.as_bytes())?;
        clang(&second, if seed % 2 == 0 { "-O0" } else { "-O2" }, &llvm)?;
        for tier in TIERS {
            output(compile(&llvm, tier, &[]).arg("--emit-obj").arg(&ours), b"")?;
            link(&[&ours, &theirs], &[], &program)?;
            let printed = String::from_utf8(output(&mut Command::new(&program), b"")?).unwrap();
            irloom::ensure!(printed == "0 80\n", "{tier}: wrong values and calls: {printed}");
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs clang-22, cc and gdb"]
fn gdb_names_our_frames_in_a_shared_library() {
    let source = "#include <stdlib.h>
        #define KEPT __attribute__((noinline, disable_tail_calls))
        volatile int counter; int shared = 3;
        KEPT static int innermost(int n) { if (counter) return n; if (n) abort(); return counter; }
        KEPT int large(int n) { volatile char bytes[20000]; bytes[n] = 1; return innermost(n) + bytes[1] + n; }
        KEPT int growing(int n) { volatile char bytes[n]; bytes[0] = 1; return large(n) + bytes[0] + n; }
        int main(void) { return growing(shared) + 1; }";
    let scratch = tempfile::tempdir().unwrap();
    let [llvm, object, library, program] = ["a.ll", "a.o", "liba.so", "a"].map(|name| scratch.path().join(name));
    clang(source, "-O2", &llvm).unwrap();
    for tier in TIERS {
        output(compile(&llvm, tier, &[]).arg("--emit-obj").arg(&object), b"").unwrap();
        link(&[&object], &["-shared"], &library).unwrap();
        link(&[&library], &[], &program).unwrap();
        let trace =
            output(Command::new("gdb").args(["-nx", "-batch", "-ex", "run", "-ex", "bt"]).arg(&program), b"").unwrap();
        let trace = String::from_utf8(trace).unwrap();
        let ours = trace.lines().filter(|line| line.starts_with('#') && line.ends_with("liba.so"));
        let names: Vec<_> = ours.filter_map(|line| line.split_whitespace().nth(3)).collect();
        assert_eq!(names, ["innermost", "large", "growing", "main"], "{trace}");
    }
}
