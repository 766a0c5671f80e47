//! What all four programs offer a person at a terminal.

use crate::desk::Desk;

const PROGRAMS: [(&str, &str); 4] =
    [("ir-opt", "canonicalize"), ("ir-reduce", "timeout"), ("ir-lsp", "load-dialect"), ("vn", "searchpath")];

#[test]
fn each_has_a_version_examples_and_completions() {
    let desk = Desk::new();
    for (program, flag) in PROGRAMS {
        assert_eq!(desk.sh(&format!("{program} --version")).ok(), format!("{program} {}\n", env!("CARGO_PKG_VERSION")));
        let help = desk.sh(&format!("CLICOLOR_FORCE=1 {program} --help")).ok();
        assert!(help.contains(&format!("Examples:\n  {program} ")) && !help.contains('\x1b'), "{help}");
        for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
            assert!(desk.sh(&format!("{program} --completions {shell}")).ok().contains(flag), "{program} {shell}");
        }
        desk.sh(&format!("{program} --completions cobol")).fails(2, "possible values");
    }
}

#[test]
fn a_file_is_not_rewritten_in_place_at_the_cost_of_its_comments() {
    let desk = Desk::new();
    let text = "comment \"http://kept\"\n// mine\n";
    desk.write("a.ir", text).sh("ir-opt a.ir -o a.ir").fails(2, "`//` comments, the first on line 2");
    assert_eq!(desk.read("a.ir"), text);
    desk.sh("ir-opt a.ir -o b.ir && ir-opt b.ir -o b.ir").ok();
}

#[test]
fn a_dialect_is_loaded_documented_and_written_out() {
    let desk = Desk::new();
    desk.sh("cp \"$BOOK/src/framework/samples/\"* .").ok();
    assert!(desk.sh("ir-opt --load-dialect plane.ir --dialect-docs plane").ok().contains("### `plane.line`"));
    desk.sh("ir-opt --load-dialect plane.ir --dialect-definition plane -o again.ir").ok();
    assert!(desk.sh("ir-opt triangle.ir --load-dialect again.ir").ok().contains("plane.line closed"));
    desk.sh("ir-opt --dialect-docs calco").fails(2, "did you mean `calico`?");
    desk.write("faulty.ir", "define_dialect\n");
    for line in ["ir-opt triangle.ir", "ir-reduce triangle.ir --test true", "ir-lsp"] {
        desk.sh(&format!("{line} --load-dialect faulty.ir")).fails(1, "faulty.ir:1");
    }
}

#[test]
#[ignore = "needs bash, and `script` from util-linux"]
fn colour_and_progress_appear_only_on_a_terminal() {
    let desk = Desk::new();
    let describe = r#"[ $1 = describe ] && exec echo '{"protocol": 1, "steps": [{"name": "slow", "help": ""}]}'"#;
    desk.write("a.ir", "comment \"a\"").write("bad.ir", "comment").write("story.md", "Hello.");
    desk.script("plugins/slow", &format!("{describe}\nsleep 1.6; cat"))
        .script("slow.sh", "mkdir once && sleep 1.6; true");
    let on_terminal = |line: &str| desk.sh(&format!("TERM=xterm script -qc '{line}' /dev/null")).stdout;
    for line in ["ir-opt bad.ir", "ir-reduce bad.ir --test true", "ir-lsp --help", "vn --nonsense"] {
        assert!(on_terminal(line).contains("\x1b["), "{line}");
        assert!(!on_terminal(&format!("NO_COLOR=1 {line}")).contains('\x1b'), "{line}");
        assert!(!on_terminal(&format!("{line} 2>&1 | cat")).contains('\x1b'), "{line}");
    }
    let cases = [
        ("IRLOOM_PLUGINS=plugins ir-opt a.ir --slow", "s] --slow", "module {"),
        ("IRLOOM_PLUGINS=plugins vn build story.md -o game --slow", "s] --slow", "Wrote game"),
        ("ir-reduce a.ir --test slow.sh", "s] testing the input", "module {"),
    ];
    std::thread::scope(|scope| {
        for (line, progress, result) in cases {
            let on_terminal = &on_terminal;
            scope.spawn(move || {
                let screen = on_terminal(line);
                assert!(screen.contains(progress) && screen.contains(&format!("\r\x1b[2K{result}")), "{screen:?}");
            });
        }
        assert_eq!(desk.sh(cases[0].0).stderr, "");
    });
    let complete = "eval \"$(ir-opt --completions bash)\"; COMP_WORDS=(ir-opt --canon); COMP_CWORD=1";
    let call = "$(complete -p ir-opt | sed \"s/.*-F //; s/ .*//\") ir-opt --canon ir-opt; echo ${COMPREPLY[@]}";
    assert_eq!(desk.sh(&format!("bash -c '{complete}; {call}'")).ok(), "--canonicalize\n");
}
