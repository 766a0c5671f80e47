//! Which of two symbols stays when modules are joined, and what a linker makes of ours.

use std::process::Command;

use irloom_tests::programs::output;

use crate::routes::opt;

fn joined(modules: &[&str]) -> String {
    let scratch = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_test-opt"));
    for (number, text) in modules.iter().enumerate() {
        let path = scratch.path().join(format!("{number}.ll"));
        std::fs::write(&path, text).unwrap();
        command.arg("--from-llvm").arg(path);
    }
    String::from_utf8(output(&mut command, b"").unwrap()).unwrap()
}

#[test]
fn a_common_symbol_beats_a_weak_one_and_takes_the_largest_size_and_alignment() {
    let cases = [
        ("weak global i32 7", "common global i32 0", "common @g = 0 : i32"),
        ("global i32 7", "common global i32 0", "global @g = 7 : i32"),
        ("common global i8 0, align 64", "common global i64 0", "common @g align 64 = 0 : i64"),
        ("external hidden global i32", "global i32 7", "global hidden @g = 7 : i32"),
    ];
    for (first, second, expected) in cases {
        let [first, second] = [first, second].map(|rest| format!("@g = {rest}"));
        for text in [joined(&[&first, &second]), joined(&[&second, &first])] {
            assert!(text.contains(expected) && text.matches("@g").count() == 1, "{text}");
        }
    }
}

#[test]
#[ignore = "needs cc"]
fn the_linker_keeps_what_is_used_and_merges_what_is_common() {
    let scratch = tempfile::tempdir().unwrap();
    let [object, program] = ["a.o", "a"].map(|name| scratch.path().join(name));
    let text = r#"@llvm.used = appending global [1 x ptr] [ptr @mark], section "llvm.metadata"
        @mark = private constant [11 x i8] c"kept-anyway"
        @shared = common global i32 0, align 256"#;
    assert_eq!(opt(&format!("--from-llvm - --calico-optimize --emit-obj {}", object.display()), text).0, Some(0));
    let source = "__attribute__((weak)) int shared = 7; int main(void) { return shared + (long)&shared % 256; }";
    let mut cc = Command::new("cc");
    output(cc.arg(&object).args(["-Wl,--gc-sections", "-x", "c", "-", "-o"]).arg(&program), source.as_bytes()).unwrap();
    output(&mut Command::new(&program), b"").unwrap();
    assert!(std::fs::read(&program).unwrap().windows(11).any(|bytes| bytes == b"kept-anyway"));
}
