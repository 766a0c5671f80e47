//! `ir-reduce`.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use irloom_tests::programs::check_all;
use irloom_tests::workloads;

use crate::desk::{Desk, PNG, interrupt, repository};

const PROGRAM: &str = r#"
calico.module {
  calico.func @helper(%x: i32) -> i32 {
    %y = calico.mul %x, 3 : i32
    calico.ret %y : i32
  }
  calico.func @main() -> i32 {
  ^entry:
    %start = calico.call @helper(2 : i32) : i32
    calico.br ^test
  ^test:
    %i = phi [%start, ^entry], [%next, ^join] : i32
    %more = calico.icmp sgt %i, -5 : i32
    calico.cond_br %more, ^body, ^exit
  ^body:
    %odd = calico.icmp eq %i, 3 : i32
    calico.cond_br %odd, ^skip, ^divide
  ^divide:
    %share = calico.sdiv 100, %i : i32
    calico.br ^join
  ^skip:
    calico.br ^join
  ^join:
    %last = phi [%share, ^divide], [7, ^skip] : i32
    %next = calico.sub %i, 1 : i32
    calico.br ^test
  ^exit:
    calico.ret %i : i32
  }
}
"#;

const GENERIC: &str = r#"
#map = affine_map<(d0) -> (d0)>
#unused = affine_map<(d0) -> (d0 + 1)>
"x.func"() <{sym_name = "other"}> ({
  "x.call"() <{callee = @kept}> : () -> ()
  "x.return"() : () -> ()
}) : () -> ()
"x.func"() <{sym_name = "kept", type = (i1, f32) -> ()}> ({
^bb0(%flag: i1, %number: f32):
  %a = "x.negate"(%number) : (f32) -> f32
  "x.if"(%flag)[^left, ^right] : (i1) -> ()
^left:
  "x.goto"(%a)[^join] : (f32) -> ()
^right:
  "x.goto"(%number)[^join] : (f32) -> ()
^join(%b: f32):
  "x.loop"() ({
    %c = "x.culprit"(%a, %b) {layout = #map, tags = ["one", "two", "three"], noise = 1} : (f32, f32) -> f32
    "x.yield"(%c) : (f32) -> ()
  }) : () -> ()
  "x.return"() : () -> ()
}) : () -> ()
"#;

#[test]
fn a_fault_at_run_time_is_cut_down_to_its_op() {
    let desk = Desk::new();
    desk.write("in put.ir", PROGRAM).script("test.sh", "ir-opt \"$1\" --interpret 2>&1 | grep -q 'by zero'");
    assert_eq!(desk.sh("ir-reduce 'in put.ir' --test test.sh -o out.ir --timeout 1").ok(), "");
    let result = desk.read("out.ir");
    assert!(result.lines().count() <= 7 && result.contains("@main") && result.contains("calico.sdiv"), "{result}");
    assert_eq!(desk.path("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn unregistered_ops_lose_their_wrappers_operands_attributes_and_aliases() {
    let desk = Desk::new();
    desk.write("a.mlir", GENERIC);
    let reduce = |test: &str| desk.sh(&format!("ir-reduce --allow-unregistered-dialect a.mlir --test '{test}'")).ok();
    let wanted = "module {\n  %c = \"x.culprit\"() {tags = [\"two\"]} : () -> f32\n}\n";
    assert_eq!(reduce("grep -q \"culprit.*two\""), wanted);
    // MLIR cannot read constant operands, and a test for it needs the generic form.
    let kept = reduce("grep -q builtin.module \"$1\" && grep -q \"culprit.*(f32, f32)\" \"$1\" && grep -q d0 \"$1\"");
    assert!(kept.lines().count() <= 5 && kept.contains("(%") && !kept.contains("#map"), "{kept}");
}

#[test]
fn a_loaded_dialect_and_a_story_with_files_are_reduced() {
    let desk = Desk::new();
    let samples = "cd \"$BOOK/src/framework/samples\"";
    let line = desk.sh(&format!("{samples}; ir-reduce --load-dialect plane.ir triangle.ir --test 'grep -q 2.5'")).ok();
    assert_eq!(line, "module {\n  %c = plane.at 0.0, 2.5 : f64\n}\n");
    let script = "[DeclScene: shore]\n* Background: art/shore.png\n\n[SwitchScene: shore]\n\nAnn: One.\n\nBob: Two.\n";
    desk.write("s/art/shore.png", PNG).write("s/a.md", script);
    desk.sh("ir-opt --md s/a.md --cmdsyntax --vnparse --vncodegen -o s/a.ir").ok();
    let story = desk.sh("ir-reduce s/a.ir --test 'ir-opt \"$1\" | grep -q art/shore.png && grep -q Two \"$1\"'").ok();
    assert!(story.contains("Two.") && story.contains("art/shore.png") && !story.contains("One."), "{story}");
}

/// A test that accepts at random walks through odd edits of odd ops.
#[test]
fn every_candidate_is_valid_and_no_edit_panics() {
    let mut inputs =
        vec![(PROGRAM.to_owned(), 2), (PROGRAM.to_owned(), 5), (GENERIC.to_owned(), 2), (GENERIC.to_owned(), 5)];
    inputs.push((std::fs::read_to_string(repository("book/examples/sum.ir")).unwrap(), 3));
    check_all(&inputs, |(text, odds)| {
        let desk = Desk::new();
        let test = format!(
            "{{ cat \"$1\"; echo // -----; }} >> all.ir; mkdir first 2>&1 || [ $(($(cksum < \"$1\" | cut -d' ' -f1) % {odds})) = 0 ]"
        );
        desk.write("a.ir", text).script("test.sh", &test);
        desk.sh("ir-reduce --allow-unregistered-dialect a.ir --test test.sh").ok();
        let pieces =
            desk.sh("ir-opt --allow-unregistered-dialect --split-input-file all.ir").ok().matches("// -----").count();
        if pieces > 2 { Ok(()) } else { Err(format!("only {pieces} candidates")) }
    });
}

#[test]
fn a_useless_test_or_output_is_explained() {
    let desk = Desk::new();
    desk.write("a.ir", "// remark\ncomment \"a\"\ncomment \"b\"").write("bad.ir", "comment");
    let before = desk.snapshot();
    desk.sh("ir-reduce a.ir --test 'echo not there; false' -o out.ir").fails(1, "not there");
    desk.sh("ir-reduce a.ir --test no-such-program").fails(1, "exited with status 127");
    desk.sh("ir-reduce a.ir --test 'grep -q remark'").fails(1, "not the same IR as irloom prints it");
    desk.sh("ir-reduce a.ir --test 'sleep 60; true' --timeout 0.05").fails(1, "ran out of time");
    desk.sh("ir-reduce a.ir --test true").fails(0, "IR with nothing in it");
    desk.sh("ir-reduce bad.ir --test true").fails(1, "bad.ir:1");
    desk.sh("ir-reduce a.ir --test true -o ./a.ir").fails(2, "is an input");
    desk.sh("ir-reduce a.ir --test true -o missing/out.ir").fails(1, "cannot write");
    assert_eq!(desk.snapshot(), before);
}

#[test]
fn an_interrupt_keeps_the_best_so_far_and_stops_the_test() {
    for output in ["-o out.ir", "> out.ir"] {
        let desk = Desk::new();
        let comments: String = (0..16).map(|number| format!("comment \"{number}\"\n")).collect();
        let test = "grep -q '\"15\"' \"$1\" || exit 1\n[ $(wc -l < \"$1\") -gt 8 ] && exit 0\necho $$ > new; mv new stuck; sleep 100";
        desk.write("a.ir", comments).script("test.sh", test);
        let mut command = desk.command(&format!("exec ir-reduce a.ir --test test.sh --timeout 200 {output}"));
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        assert_eq!(interrupt(&mut child, || desk.path("stuck").exists()).signal(), Some(15));
        assert_eq!(desk.sh("ir-opt out.ir").ok().matches("comment").count(), 8);
        assert_eq!(desk.path("tmp").read_dir().unwrap().count(), 0);
        // A process that has ended but was not waited for has no command line.
        let state = std::fs::read(format!("/proc/{}/cmdline", desk.read("stuck").trim()));
        assert_eq!(state.unwrap_or_default(), b"");
    }
}

#[test]
#[ignore = "needs ../shared and clang"]
fn lua_goes_to_under_fifteen_lines() {
    let (desk, lua) = (Desk::new(), workloads::build("lua").join("lua.ll"));
    desk.sh(&format!("ir-opt --from-llvm '{}' -o lua.ir", lua.display())).ok();
    desk.sh("ir-reduce lua.ir --test 'grep -q sdiv' -o small.ir").ok();
    let result = desk.sh("ir-opt small.ir").ok();
    assert!(desk.read("lua.ir").lines().count() > 50_000);
    assert!(result.lines().count() < 15 && result.contains("calico.sdiv"), "{result}");
}
