//! `ir-opt` as a person runs it: exit statuses, bad input, and files that must stay whole.

use std::process::Command;

use irloom_tests::programs::run;

/// The status, standard output and standard error.
pub(crate) fn opt(arguments: &str, input: impl AsRef<[u8]>, folder: &tempfile::TempDir) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_test-opt"));
    let done = run(
        command.args(arguments.split_whitespace()).current_dir(folder).env("TMPDIR", folder.path()),
        input.as_ref(),
    );
    (
        done.status.code().expect("it ends by itself"),
        String::from_utf8_lossy(&done.stdout).into(),
        String::from_utf8_lossy(&done.stderr).into(),
    )
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

fn nestings(depth: usize) -> [String; 5] {
    let op = |attribute: String| format!("\"a.b\"() {{x = {attribute}}} : () -> ()");
    let aliases: String = (1..depth).map(|level| format!("#a{level} = [#a{}]\n", level - 1)).collect();
    [
        nest("\"a.b\"() ({\n", "", "}) : () -> ()\n", depth),
        op(nest("[", "", "]", depth - 1)),
        op(nest("(", "i1", ") -> i1", depth - 1)),
        op(nest("tuple<", "", ">", depth - 1)),
        format!("#a0 = []\n{aliases}"),
    ]
}

#[test]
fn bad_input_gets_a_located_error_and_leaves_the_output_alone() {
    let folder = tempfile::tempdir().unwrap();
    let doubling: String = (1..60).map(|level| format!("#a{level} = [#a{0}, #a{0}]\n", level - 1)).collect();
    let mut inputs: Vec<(Vec<u8>, &str)> = vec![
        (b"module {\n  comment \"a\"\n".into(), "never closed"),
        (b"\"builtin.module\"() ({\n  \"a.b\"(%x".into(), "never closed"),
        (b"\x7fELF\x02\x01\x01\0\xff\xfe\x80".into(), "binary"),
        (format!("\"a.b\"() : () -> () loc({}", nest("fused[", "", "]", 20_000) + "[)").into(), "never closed"),
        (vec![0; 100], "expected an op"),
        (b"// irloom format 2\n".into(), "upgrade irloom"),
        (format!("#a0 = 1\n{doubling}").into(), "expands to more than the limit"),
    ];
    inputs.extend(
        [nestings(300), nestings(20_000)].concat().into_iter().map(|text| (text.into(), "limit of 256 levels")),
    );
    for (input, cause) in inputs {
        std::fs::write(folder.path().join("out.ir"), "earlier").unwrap();
        let (status, _, message) = opt("--allow-unregistered-dialect -o out.ir", &input, &folder);
        assert!(
            status == 1 && message.contains(cause) && message.contains("--> <stdin>:"),
            "{cause}: {status} {message:.600}"
        );
        assert_eq!(std::fs::read_to_string(folder.path().join("out.ir")).unwrap(), "earlier");
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn nesting_just_under_the_limit_works() {
    let folder = tempfile::tempdir().unwrap();
    for text in nestings(256) {
        let (status, json, message) =
            opt("--allow-unregistered-dialect --clone --canonicalize --cse --json-export -", &text, &folder);
        assert_eq!((status, message.as_str()), (0, ""));
        assert_eq!(
            opt("--allow-unregistered-dialect --json-import -", json, &folder),
            opt("--allow-unregistered-dialect", &text, &folder)
        );
    }
}

#[test]
fn files_as_editors_save_them_read_the_same() {
    let (folder, text) = (tempfile::tempdir().unwrap(), "module {\n\tcomment \"名\" // note\n}");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        format!("\u{feff}{text}").into_bytes(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        utf16,
    ] {
        assert_eq!(opt("", saved, &folder), (0, "module {\n  comment \"名\"\n}\n".into(), String::new()));
    }
}

#[test]
fn inputs_are_joined_and_steps_run_in_the_order_given() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.ir"), "%dead = odd.twice 1 : i8\ncomment \"a\"").unwrap();
    let (status, output, listing) = opt("-v a.ir --dce --dump - -o -", "%kept = odd.twice 2 : i8", &folder);
    assert_eq!(
        (status, output.as_str()),
        (0, "module {\n  comment \"a\"\n}\nmodule {\n  comment \"a\"\n  %kept = odd.twice 2 : i8\n}\n")
    );
    assert!(listing.contains(" 2. --dce (pass)\n 3. --dump (backend)"), "{listing}");
    let (_, _, reports) = opt("a.ir --dce --print-ir-after-all --timing --statistics", "", &folder);
    assert!(
        ["// ----- after --dce\nmodule {", " s  --dce", "1  --dce: ops erased"]
            .iter()
            .all(|part| reports.contains(part)),
        "{reports}"
    );
}

#[test]
fn a_faulty_command_line_is_status_2_before_anything_runs() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in ["--no-such-pass", "--threads 0", "--inline-threshold many", "--searchpath missing"] {
        assert_eq!(opt(&format!("--json-export early.json {arguments}"), "", &folder).0, 2, "{arguments}");
    }
    #[cfg(feature = "calico")]
    assert!(
        matches!(opt("--json-export early.json --toy-to-calico --toy-to-calico", "", &folder), (2, _, message) if message.contains("takes a `builtin.module`"))
    );
    assert!(!folder.path().join("early.json").exists());
}

#[test]
fn verify_diagnostics_fails_on_a_missing_or_an_extra_message() {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        matches!(opt("--verify-diagnostics", "comment \"\" // expected-error {{x}}", &folder), (1, _, message) if message.contains("did not come"))
    );
    assert!(
        matches!(opt("--verify-diagnostics", "comment 1", &folder), (1, _, message) if message.contains("not expected"))
    );
}

#[test]
fn a_broken_pass_is_named_and_leaves_a_file_that_reproduces_it() {
    let (folder, program) =
        (tempfile::tempdir().unwrap(), "toy.func @f(%a: num) {\n%dead = toy.add %a, %a\ntoy.return %a\n}");
    for (pass, blame) in [
        ("--odd-crash", "`--odd-crash` crashed: on purpose"),
        ("--odd-invalidate", "`--odd-invalidate` left the IR invalid"),
    ] {
        let (status, _, message) = opt(&format!("--dce {pass} --cse --verify-each"), program, &folder);
        assert!(status == 1 && message.contains(blame), "{message}");
        let command = message
            .split_once(concat!("run: ", env!("CARGO_BIN_EXE_test-opt"), " "))
            .unwrap()
            .1
            .lines()
            .next()
            .unwrap();
        assert!(!std::fs::read_to_string(command.split(' ').next().unwrap()).unwrap().contains("%dead"));
        assert!(opt(command, "", &folder).2.contains(blame));
    }
}

#[test]
#[cfg(feature = "calico")]
fn check_each_names_the_pass_that_changes_the_result() {
    let (folder, program) = (
        tempfile::tempdir().unwrap(),
        "calico.module {\ncalico.func @main() -> i32 {\n%x = calico.mul 4, 5 : i32\ncalico.ret %x : i32\n}\n}",
    );
    assert_eq!(opt("--check-each --odd-miscompile --canonicalize --interpret", program, &folder).0, 20);
    let (status, _, message) = opt("--check-each --cse --canonicalize --odd-miscompile --dce", program, &folder);
    assert!(status == 1 && message.contains("`--odd-miscompile` changed what the program does: before, it exits with status 20; now it exits with status 21"), "{message}");
}

#[test]
#[cfg(feature = "calico")]
fn what_calico_lacks_is_refused_by_name_and_line() {
    let folder = tempfile::tempdir().unwrap();
    let in_function = |line: &str| format!("define void @f(ptr %p) {{\n{line}\nret void\n}}");
    let refusals = [
        (in_function("%x = load <vscale x 4 x i32>, ptr %p"), "`vscale`"),
        (in_function("call void asm \"nop\", \"\"()"), "inline assembly"),
        (in_function("call void @llvm.unheard.of(ptr %p)"), "`@llvm.unheard.of`"),
        ("\ntarget triple = \"aarch64-linux-gnu\"".into(), "`aarch64-linux-gnu`"),
    ];
    for (text, name) in refusals {
        let (status, _, message) = opt("--from-llvm -", text, &folder);
        assert!(
            status == 1
                && message.contains("cannot represent")
                && message.contains(name)
                && message.contains("<stdin>:2:"),
            "{message}"
        );
    }
    assert!(opt("--from-llvm -", b"BC\xC0\xDE", &folder).2.contains("`llvm-dis`"));
}

#[test]
fn a_step_or_option_may_not_take_a_flag_that_means_something_else() {
    use irloom::pipeline::{Step, StepOption};
    let pass = |name| Step::pass(name, "", |_, _| Ok(()));
    for step in [pass("timing"), pass("mine").with_option(StepOption::flag("cse", ""))] {
        let status = irloom_tools::opt::run(irloom::Registry::new().with_step(step), ["ir-opt", "--version"]);
        assert_eq!(status, 2.into());
    }
}
