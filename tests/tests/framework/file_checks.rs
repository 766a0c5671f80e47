//! `// RUN:` and `// CHECK:` lines as MLIR's users write them.

#![cfg(feature = "standard")]

use std::process::Command;

use irloom_tests::programs::check_all;

/// Runs `text` as a test, in a folder where `output.txt` holds [`OUTPUT`].
fn run_file(name: &str, text: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::write(folder.path().join("output.txt"), OUTPUT).unwrap();
    std::fs::write(folder.path().join("input.mlir"), "// Only an input.\n").unwrap();
    std::panic::catch_unwind(|| irloom_tools::opt::check_files(env!("CARGO_BIN_EXE_test-opt"), folder.path()))
        .map_err(|fault| *fault.downcast::<String>().unwrap())
}

const OUTPUT: &str = "\
func @one(%a: i32) {
  %0 = add   %a, %b
  %1 = add %0, %0

  ret %1[%0] {x = [[1]]}
}
func @two() {
  mul
}
";

/// Checks, one after each `;`, and whether they hold for [`OUTPUT`].
const CASES: &[(&str, bool)] = &[
    (": add %a,    %b;: ret", true),
    (": ret;: add", false),
    (": @one;-SAME: i32;-NEXT: add;-NEXT: add;-EMPTY:;-NEXT: ret", true),
    (": @one;-NEXT: %1", false),
    (": @one;-NEXT: i32", false),
    (": @one;-SAME: add", false),
    (": @one;-EMPTY:", false),
    ("-NEXT: func", false),
    (": @one;-NOT: mul;: ret", true),
    (": @one;-NOT: add;: ret", false),
    (": ret;-NOT: mul", false),
    ("-NOT: add;: @one", true),
    ("-DAG: ret;-DAG: add;-DAG: add;: mul", true),
    ("-DAG: add;-DAG: add;-DAG: add", false),
    ("-DAG: ret;-DAG: @one;: add", false),
    ("-DAG: ret;-NOT: nothing;-DAG: add", false),
    ("-DAG: @one;-NOT: add;-DAG: ret", false),
    ("-LABEL: @one;-NOT: mul;-LABEL: @two;-NEXT: mul", true),
    ("-LABEL: @one;: mul;-LABEL: @two", false),
    ("-LABEL: @[[F:one]]", false),
    ("-COUNT-2: add;-NOT: add", true),
    ("-COUNT-3: add", false),
    (": %{{[0-9]+}} = {{add|mul}} %a", true),
    (": {{^}}func @two() {{[{]$}}", true),
    (": @one{{[^z]*}}add", false),
    (": @one{{.*[[:space:]]+}}%0", true),
    (r": {{\d}} = add", false),
    (": %[[X:.*]] = add;: add %[[X]], %[[X]];: ret %1[%[[X]]]", true),
    (": %[[X:[0-9]]] = add;: ret %[[X]]", false),
    (": add [[X:%.*]], [[X]];-EMPTY:", true),
    (": [[X:%.]] = add [[X]]", false),
    (": [[X:%.]] = add {{.*}};: [[Y:.*]] = add [[X]], [[X]]", true),
    (": [[NEVER]]", false),
    (": @one;-NOT: [[NEVER]]", false),
    (r": x = {{\[\[}}1]]", true),
    ("{LITERAL}: x = [[1]]", true),
    (": ret {{.*}} {{{.*}}}", true),
    (": {{(}}", false),
    (":", false),
];

fn case_text(checks: &str) -> String {
    let lines = checks.split(';').map(|check| format!("// CHECK{check}\n"));
    format!("// RUN: FileCheck %s < output.txt\n{}", String::from_iter(lines))
}

#[test]
fn each_kind_of_check_passes_and_fails_where_it_should() {
    for &(checks, holds) in CASES {
        let result = run_file("case.mlir", &case_text(checks));
        assert_eq!(result.is_ok(), holds, "{checks}: {result:?}");
    }
}

#[test]
#[ignore = "needs LLVM's FileCheck"]
fn llvms_file_check_agrees() {
    let mut names = (14..=22).rev().map(|version| format!("FileCheck-{version}")).chain(["FileCheck".to_owned()]);
    let Some(program) = names.find(|name| Command::new(name).arg("--version").output().is_ok()) else {
        panic!("no FileCheck is installed")
    };
    check_all(CASES, |&(checks, holds)| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("case"), case_text(checks)).unwrap();
        std::fs::write(folder.path().join("output"), OUTPUT).unwrap();
        let done = Command::new(&program).args(["case", "--input-file=output"]).current_dir(&folder).output().unwrap();
        irloom::ensure!(done.status.success() == holds, "{}", String::from_utf8_lossy(&done.stderr));
        Ok(())
    });
}

#[test]
fn a_failure_shows_the_check_and_where_it_looked() {
    let report = run_file("case.mlir", &case_text(": [[X:%0]] = add;: mul [[X]];-LABEL: ret")).unwrap_err();
    let wanted = "\
case.mlir: the RUN on line 1 failed: this does not match
line 3: // CHECK: mul [[X]]
with X = `%0`
in lines 2 to 5 of the output, after `%0 = add`:
    2 |   %0 = add   %a, %b
";
    assert!(report.contains(wanted), "{report}");
}

#[test]
fn no_check_is_passed_over() {
    for stray in [
        "CHECK-NXET: x",
        "CHECK x",
        "CHECK : x",
        "CHECK_NEXT: x",
        "CHECK-COUNT-0: x",
        "CHECK-DAG-NOT: x",
        "OTHER-NEXT: x",
    ] {
        let report = run_file("case.mlir", &format!("{}// {stray}\n", case_text(": func"))).unwrap_err();
        assert!(report.contains(&format!("nothing runs this check\nline 3: // {stray}")), "{report}");
    }
    for name in ["case.ir", "case.mlir"] {
        let report = run_file(name, "// RUN: ir-opt %s\n// CHECK: module\n").unwrap_err();
        assert!(report.contains("nothing runs this check"), "{report}");
        assert!(run_file(name, "// CHECK: module\n").unwrap_err().contains("no `// RUN:` line"));
    }
    assert_eq!(run_file("case.mlir", &format!("{}// COM: CHECK: x\n// NOTE: fine\n", case_text(": func"))), Ok(()));
}

#[test]
fn run_lines_are_taken_as_mlirs_users_write_them() {
    let text = r#"// RUN: mlir-opt %s -split-input-file -canonicalize | FileCheck %s --check-prefixes=CHECK,FOLDED
// RUN: mlir-opt -split-input-file < %s | mlir-opt -split-input-file \
// RUN:   | FileCheck %s -check-prefix CHECK --check-prefix=PLAIN
//RUN: toy-opt %s -pass-pipeline='builtin.module(func.func(canonicalize, cse))' > %t
// RUN: FileCheck %s --input-file=%t --check-prefix=FOLDED --implicit-check-not="arith.{{addi|muli}}"
// RUN: mlir-opt %s -verify-diagnostics
// RUN: not mlir-opt %s -no-such-pass 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: mlir-opt %s | not FileCheck %s --check-prefix=FOLDED
// REFUSED: --no-such-pass

// CHECK-LABEL: func @sum
func.func @sum() -> i32 {
  // FOLDED: %[[FOUR:.*]] = arith.constant 4 : i32
  // FOLDED-NEXT: return %[[FOUR]]
  %two = arith.constant 2 : i32
  %four = arith.addi %two, %two : i32 // PLAIN: arith.addi [[X:%.*]], [[X]]
  return %four : i32
}
// -----
// CHECK-LABEL: func private @declared
func.func private @declared()
"#;
    assert_eq!(run_file("case.mlir", text), Ok(()));
    assert_eq!(run_file("case.ir", &text.replace('\n', "\r\n")), Ok(()));
    assert!(run_file("case.mlir", &text.replace("constant 4", "constant 5")).is_err());
}
