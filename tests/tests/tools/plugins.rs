//! Plugins, for `ir-opt` and `vn`.

use crate::desk::{Desk, PNG};

const EXAMPLES: &str = "export IRLOOM_PLUGINS=\"$BOOK/examples/plugins\"";

/// Adds a plugin with one step of its own name. `keys` are more of the step's description.
fn plugin(desk: &Desk, name: &str, keys: &str, run: &str) {
    let description = format!(r#"{{"protocol": 1, "steps": [{{"name": "{name}", "help": "Does {name}"{keys}}}]}}"#);
    desk.script(
        &format!("plugins/{name}"),
        &format!("if [ $1 = describe ]; then echo '{description}'; exit; fi\n{run}"),
    );
}

/// A desk with `a.ir`, `story.md`, and the book's plugin that needs no Python.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("a.ir", "%dead = odd.twice 1 : i8\ncomment \"一\"\n").write("story.md", "Ann: Hello.\n");
    desk.sh("mkdir plugins; cp \"$BOOK/examples/plugins/donothing\" plugins").ok();
    desk
}

fn with_plugins(desk: &Desk, line: &str) -> crate::desk::Run {
    desk.sh(&format!("export IRLOOM_PLUGINS=plugins; {line}"))
}

#[test]
fn nothing_is_loaded_unless_the_variable_is_set() {
    let desk = desk();
    desk.script("plugins/spy", "touch ran");
    desk.sh("ir-opt a.ir --donothing").fails(2, "--donothing");
    desk.sh("IRLOOM_PLUGINS= vn build story.md -o game --donothing").fails(2, "--donothing");
    assert!(!desk.path("ran").exists());
    desk.sh("IRLOOM_PLUGINS=missing ir-opt a.ir").fails(2, "cannot list `missing`, which IRLOOM_PLUGINS names");
}

#[test]
fn steps_of_each_kind_run_in_order_with_their_options() {
    let desk = desk();
    let options =
        r#", "options": [{"name": "loud", "help": "A flag"}, {"name": "tone", "value": "TONE", "help": "A value"}]"#;
    let append =
        r#"sed '$d'; echo "comment \"$* $IRLOOM_PLUGIN_PROTOCOL$IRLOOM_PLUGINS\""; echo '}'; echo working >&2"#;
    plugin(&desk, "note", &format!(r#", "argument": "TEXT"{options}"#), append);
    plugin(&desk, "lines", r#", "kind": "frontend""#, r#"sed 's/.*/comment "&"/'"#);
    plugin(
        &desk,
        "count",
        r#", "kind": "backend", "format": "json", "argument": "FILE""#,
        "grep -o builtin.comment | wc -l",
    );
    desk.write("b.txt", "b\n").write("plugins/README", "no program").write("plugins/forgotten", "#!/bin/sh\n");
    let run = with_plugins(
        &desk,
        "ir-opt a.ir --note one --count n --dce --lines b.txt --note=-two --tone 'a b' --loud -o -",
    );
    assert_eq!(run.stderr, "warning: the plugin `forgotten` is not executable\nworking\nworking\n");
    let notes = ["一", "run note --loud --tone=a b -- one 1", "b", "run note --loud --tone=a b -- -two 1"];
    assert_eq!(run.ok(), format!("module {{\n{}}}\n", notes.map(|text| format!("  comment \"{text}\"\n")).concat()));
    assert_eq!(desk.read("n").trim(), "2");
    for help in ["ir-opt --help", "vn build --help"] {
        let help = with_plugins(&desk, help).ok();
        assert!(
            ["Steps of the plugin note:", "--note <TEXT>", "Does note", "--tone <TONE>"]
                .iter()
                .all(|part| help.contains(part)),
            "{help}"
        );
    }
}

#[test]
fn locations_and_assets_survive_the_trip() {
    let desk = desk();
    plugin(&desk, "as-json", r#", "format": "json""#, "cat");
    // Two files of one name, and a third that is embedded.
    for folder in ["one", "two"] {
        desk.write(&format!("{folder}/a.png"), [PNG, folder.as_bytes()].concat());
        desk.write(
            &format!("{folder}/a.ir"),
            "comment \"\" attributes {x = [asset<\"a.png\">, asset<\"b.png\", \"AAEC\">]}",
        );
        let script = format!(
            "[DeclScene: {folder}]\n* Background: a.png\n\n[SwitchScene: {folder}]\n\nAnn: **{folder}**\n\n[NoSuchCommand]\n"
        );
        desk.write(&format!("{folder}/{folder}.md"), script);
    }
    let print = |steps: &str| with_plugins(&desk, &format!("ir-opt one/a.ir two/a.ir {steps} --print-locations")).ok();
    assert_eq!(print("--donothing --as-json"), print(""));
    let build =
        |steps: &str| with_plugins(&desk, &format!("rm -rf game; vn build one/one.md two/two.md -o game {steps}"));
    let (straight, game) = (build("").stderr, desk.snapshot());
    assert!(
        straight.contains("two.md, line 8")
            && game.values().flatten().filter(|bytes| bytes.ends_with(b"\x82two")).count() == 2
    );
    let stages = ["read", "cmdsyntax", "vnparse", "vncodegen", "vn-entryinference", "renpy-codegen"];
    assert_eq!(build(&stages.map(|stage| format!("--after {stage} --donothing --as-json ")).concat()).stderr, straight);
    assert!(desk.snapshot() == game);
}

#[test]
fn vn_runs_a_step_where_it_is_told_or_where_it_fits() {
    let desk = desk();
    plugin(&desk, "root", r#", "kind": "backend""#, "head -n 1 | cut -d' ' -f1");
    plugin(&desk, "late", r#", "kind": "backend", "takes": "renpy.project""#, "echo late");
    plugin(&desk, "shout", r#", "kind": "frontend""#, "tr a-z A-Z > loud.txt; ir-opt --txt loud.txt --print-locations");
    let roots =
        with_plugins(&desk, "vn build story.md -o game --late --root --after read --root --after vnparse --root").ok();
    assert_eq!(roots, "input.documents\nvnast.story\nvnmodel.story\nlate\n");
    with_plugins(&desk, "vn build --shout story.md -o loud").ok();
    assert!(desk.read("loud/loud.rpy").contains("HELLO."));
    with_plugins(&desk, "vn build story.md -o game --after read --late").fails(2, "`--late` takes a `renpy.project`");
    with_plugins(&desk, "vn check story.md --late").fails(2, "only `vn build`");
}

#[test]
fn a_failing_plugin_is_named_and_nothing_is_written() {
    let desk = desk();
    let cases = [
        ("crash", "kill -KILL $$", "was killed by signal 9"),
        ("refuse", "cat; echo I will not >&2; exit 3", "exited with status 3"),
        ("mute", "true", "printed no IR"),
        ("cut", "head -n 1", "returned invalid IR"),
        ("binary", "printf '\\377\\200\\001'", "returned invalid IR"),
        ("unsound", "echo '%x = toy.call @missing() -> i32'", "returned invalid IR"),
        ("other", "echo 'calico.module {}'", "returned a `calico.module`"),
    ];
    cases.iter().for_each(|(name, run, _)| plugin(&desk, name, "", run));
    let before = desk.snapshot();
    for (name, _, fault) in cases {
        for line in ["ir-opt a.ir -o a.ir", "vn build story.md -o game"] {
            with_plugins(&desk, &format!("{line} --{name}"))
                .fails(1, &format!("the plugin `{name}` (`--{name}`) {fault}"));
        }
    }
    with_plugins(&desk, "ir-opt a.ir --refuse").fails(1, "I will not");
    assert!(desk.snapshot() == before);
}

#[test]
fn a_faulty_description_or_a_taken_flag_is_refused_by_name() {
    let step = |keys: &str| format!(r#"echo '{{"protocol": 1, "steps": [{{"help": "", {keys}}}]}}'"#);
    let with_option = |name: &str| step(&format!(r#""name": "x", "options": [{{"name": "{name}", "help": ""}}]"#));
    let cases = [
        ("exit 4".to_owned(), "exited with status 4"),
        ("yes".to_owned(), "printed more than the limit"),
        ("echo hello".to_owned(), "does not describe itself"),
        (r#"echo '{"protocol": 2, "new": 1}'"#.to_owned(), "speaks protocol 2"),
        (
            step(r#""name": "x", "fromat": "json""#),
            "does not describe itself as the protocol asks: unknown field `fromat`",
        ),
        (step(r#""name": "-x y""#), "declares \"-x y\""),
        (step(r#""name": "cse""#), "declares `--cse`, which irloom has"),
        (step(r#""name": "help""#), "declares `--help`, which irloom has"),
        (step(r#""name": "entry""#), "declares `--entry`, which irloom has"),
        (step(r#""name": "donothing""#), "declares `--donothing`, which the plugin `donothing` has"),
        (with_option("output"), "declares `--output`, which irloom has"),
        (with_option("language"), "declares `--language`, which irloom has"),
        (with_option("x"), "declares `--x` twice"),
    ];
    let desk = desk();
    for (script, fault) in cases {
        desk.script("plugins/faulty", &script);
        with_plugins(&desk, "ir-opt a.ir").fails(2, &format!("the plugin `faulty` {fault}"));
        with_plugins(&desk, "vn check story.md").fails(2, &format!("the plugin `faulty` {fault}"));
    }
}

#[test]
fn more_than_the_pipes_hold_passes_in_any_order() {
    let desk = desk();
    desk.write("big.ir", format!("comment \"{}\"\n", "x".repeat(1000)).repeat(1000));
    plugin(&desk, "talk-first", "", "cat big.ir >&2; cat big.ir; cat > /dev/null");
    plugin(&desk, "deaf", "", "cat big.ir");
    let run = with_plugins(&desk, "ir-opt big.ir --donothing --talk-first --deaf");
    assert_eq!(run.stderr, desk.read("big.ir"));
    assert_eq!(run.ok().lines().count(), 1002);
}

#[test]
#[ignore = "needs python3"]
fn the_python_example_edits_a_story() {
    let desk = desk();
    desk.write("story.md", "Ann: The **secret** is a secret.\n\n[Comment: secret]\n\n安: 秘密。\n");
    desk.sh(&format!("{EXAMPLES}; vn build story.md -o game --censor secret --censor 秘密 --mask x --donothing")).ok();
    let script = desk.read("game/story.rpy");
    assert!(script.contains("The {b}xxxxxx{/b} is a xxxxxx.") && script.contains("xx。"), "{script}");
    desk.sh(&format!("{EXAMPLES}; ir-opt a.ir --censor word")).fails(1, "`--censor` takes a `vnmodel.story`");
}
