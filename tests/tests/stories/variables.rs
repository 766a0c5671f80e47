//! Variables, formulas and conditions, as `vn play` plays them and as `vn check` and `vn graph` see them.

use crate::support::{Desk, Run, sample};

const DECLARED: &str =
    "[DeclVariable: a = 6, b = 4, has key = true, name = \"Sam\", 金币 = 1.0, not = false, self-esteem = 2]\n\n";

fn played(extension: &str, script: &str, answers: &[&str]) -> Run {
    let name = format!("story.{extension}");
    Desk::new().write(&name, script).play(&name, answers)
}

/// What is said and offered, with a bar between the lines.
#[track_caller]
fn told(extension: &str, script: &str, answers: &[&str]) -> String {
    let run = played(extension, &format!("{DECLARED}{script}"), answers).ok();
    assert!(!run.stderr.contains("warning") && !run.stderr.contains("警告"), "{}", run.stderr);
    let lines = run.stdout.lines().filter(|line| !line.starts_with("> ") && *line != "* end");
    lines.map(|line| line.trim_start().replace('\t', ": ")).collect::<Vec<_>>().join("|")
}

#[test]
fn formulas_are_exact_and_read_as_people_type_them() {
    let numbers = [
        ("0.1 + 0.2", "0.3"),
        ("金币", "1"),
        ("2*3*4", "24"),
        ("a – b - 1", "1"),
        ("-a × (b ＋ １) ÷ 4", "-7.5"),
        ("2 / 3", "0.666666666667"),
        ("0.000000000005 / 2", "0.000000000002"),
        ("-0.000000000007 / 2", "-0.000000000004"),
        ("9999999999999999999999999999 * 1000000.5", "10000004999999999999999999998999999.5"),
        ("self-esteem-A", "-4"),
    ];
    let truths = [
        ("a<b or b>a", "false"),
        ("a > b and not has key or 金币 = 1.00", "true"),
        ("金币>=1且非has key", "false"),
        ("NOT a == b", "true"),
        ("not", "false"),
        ("b != 4 and 1 / 0 > 0", "false"),
        ("name + ‘’ = “Sam” && name ≠ \"sam\"", "true"),
        ("(a = 6) = 真", "true"),
    ];
    for (variable, cases) in [("a", &numbers[..]), ("has key", &truths[..])] {
        let lines = cases.iter().map(|(formula, _)| {
            format!("[Set: {variable} = {formula}]\n\n{{{variable}}}\n\n[Set: a = 6] [Set: has key = yes]\n\n")
        });
        let wanted: Vec<&str> = cases.iter().map(|case| case.1).collect();
        assert_eq!(told("md", &lines.collect::<String>(), &[]), wanted.join("|"));
    }
}

#[test]
fn a_variable_is_declared_in_any_of_its_forms() {
    let script = "[DeclVariable: p, initializer=1]\n[DeclVariable: name=q, initializer=\"x, y\"]\n【声明变量：r 初始值=假】\n\
        [DeclVariable: Mara's age = p + 1]\n{p} {Q} ｛r｝ { mara’s age } {{p}} {other}";
    assert_eq!(told("txt", script, &[]), "1 x, y false 2 {1} {other}");
}

#[test]
fn conditions_nest_and_may_hold_anything() {
    let script = "[If: a > 9]\nNo.\n[ElseIf: a > 5]\n[Select: Which?]\n* One [If: not]\n* [If: has key] Two\n    * [If: b = 4]\n        * Deep.\n    * [Else]\n    * No.\n    * [EndIf]\n\
        * Three [Jump: out] [If: has key]\n[If: b = 4]\n[Section: inner]\nInner.\n[EndIf]\n[Else]\nNo.\n[EndIf]\nAfter.\n[Label: out]\nOut.";
    for extension in ["txt", "md"] {
        assert_eq!(told(extension, script, &["0"]), "Which?|? 0 Two|? 1 Three|Deep.|Inner.|After.|Out.");
        assert_eq!(told(extension, script, &["1"]), "Which?|? 0 Two|? 1 Three|Out.");
    }
}

#[test]
fn a_condition_at_the_end_rules_its_paragraph_alone() {
    let cases = [
        ("Tom: One. [If: a = 6]\n\"Two.\"\nThree. [If: a = 7]", "Tom: One.|Tom: Two."),
        ("[Set: a = 1] One. [Set: b = 1] [If: not]\n{a}{b}", "64"),
        ("[Jump: x] [If: not]\nOne.\n[Jump: x] [If: has key]\nTwo.\n[Label: x]", "One."),
        ("[Select: Tea?] [If: not]\n* Yes\n* No\nOne.", "One."),
        ("Tom: One.\nTOM\nTwo. [If: not]\nTOM\nThree. [If: has key]", "Tom: One.|Tom: Three."),
        ("[If: has key] One. [EndIf]\n[If: not]\n    Two.\n[Else]\n    Three.\n[EndIf]", "One.|Three."),
        ("[Select: Tea?, finish_action=loop]\n* Yes [If: not]\nOne.", "One."),
        (
            "[If only it were day.]\n[Set in Paris]\n[Pause]\n[Elsa]",
            "[If only it were day.]|[Set in Paris]|[Pause]|[Elsa]",
        ),
    ];
    for (script, wanted) in cases {
        assert_eq!(told("txt", script, &[]), wanted, "{script}");
    }
}

#[test]
fn what_the_player_types_is_text_or_of_the_variables_kind() {
    let script = "[Ask: name][Ask: name][Ask: a][Ask: has key]\n{name}: {a} {has key}";
    assert_eq!(told("txt", script, &[" {a}<b> ", "", "six", "－０.50", "maybe", "No"]), "{a}<b>: -0.5 false");
    assert_eq!(told("txt", script, &[]), "* waiting");
}

#[test]
fn a_long_line_is_not_cut_inside_a_name() {
    let script =
        format!("[DeclVariable: Mr? X = 1]\n{}", "It is {Mr? X} here, as it always was and will be. ".repeat(12));
    let said = told("txt", &script, &[]);
    assert!(said.contains('|') && said.matches("It is 1 here").count() == 12, "{said}");
}

#[test]
fn each_mistake_is_reported_with_its_place() {
    let deep = format!("[Set: a = {}1{}]", "(".repeat(200), ")".repeat(200));
    let long = format!("[Set: a = 1{}]", " + 1".repeat(5000));
    let cases = [
        ("[Set: has keys = true]", "there is no variable “has keys”; did you mean “has key”?"),
        ("[Set: name = Kit]", "or put text in quotes"),
        ("[Set: a = name]", "“a” holds a number, so it cannot be given text"),
        ("[Set: a += \"1\"]", "“+” does not work on a number with text"),
        ("[Set: a + 1]", "changes nothing"),
        ("[Set: a = (1 + 2]", "stops short"),
        ("[Set: a = 1 % 2]", "cannot be read from “1 % 2” on"),
        ("One. [If: a]", "“a” is a number, but a condition is true or false"),
        ("One. [If: 1 < a < 9]", "“<” does not work on true or false with a number"),
        ("[Ask: nmae]", "did you mean “name”?"),
        ("[If: not]\nOne.\n[Section: two]\nTwo.", "this If is never closed"),
        ("[Else]", "“Else” has no open If above it"),
        ("[If: not][Else][ElseIf: not][EndIf]", "comes after the Else"),
        ("[End If]", "did you mean “EndIf”?"),
        ("[DeclVariable: c]", "needs a name and a first value"),
        ("[DeclVariable: a = 7]", "is declared twice"),
        ("[DeclVariable: c = 1 / 0]", "divides by zero"),
        (&deep, "nests more than 80 steps deep"),
        (&long, "nests more than 80 steps deep"),
    ];
    for (script, wanted) in cases {
        let run = played("txt", &format!("{DECLARED}{script}\nOver."), &[]).ok();
        let is_reported =
            run.stderr.contains(wanted) && run.stderr.contains("story.txt, line 3") && run.codes().len() == 1;
        assert!(is_reported && run.stdout.ends_with("\tOver.\n* end\n"), "{script}\n{}{}", run.stderr, run.stdout);
    }
    let nested = format!("{DECLARED}{}One.\n{}", "[If: has key]\n".repeat(3000), "[EndIf]\n".repeat(3000));
    assert!(played("txt", &nested, &[]).ok().stderr.contains("deeper than the limit of 100"));
}

#[test]
fn a_fault_while_playing_ends_the_play_with_its_place() {
    let run = played("txt", "[DeclVariable: x = 0]\nOne.\n[Set: x = 1 / x]\nTwo.", &[]);
    let message = "The story cannot go on, as a number is divided by zero: story.txt, line 3, under “story”\n";
    assert_eq!(
        (run.status, run.stdout, run.stderr),
        (1, format!("\tOne.\n\t{message}* end\n"), format!("error: {message}"))
    );
    // A long count is no endless loop.
    assert_eq!(told("txt", "[Label: a]\n[Set: a += 1]\n[Jump: a] [If: a < 10000]\n{a}", &[]), "10000");
    let mut calls: String =
        (0..40).map(|at| format!("[Section: s{at}]\n[CallFunction: s{0}][CallFunction: s{0}]\n", at + 1)).collect();
    calls += "[Section: s40]";
    assert!(played("txt", &calls, &[]).stderr.contains("round and round"));
}

#[test]
fn play_starts_at_a_chapter_and_speaks_to_a_person() {
    let desk = Desk::new();
    let play = |more: &[&str], input: &str| -> Run {
        irloom_tests::programs::run(desk.vn_command(&["play", &sample("lighthouse.md")]).args(more), input.as_bytes())
            .into()
    };
    let whole = play(&[], "Kit\n7\n2\n").ok().stdout;
    assert!(whole.contains("Mara: Hurry, Kit.") && whole.contains("  2. Climb the tower\n1-2> 7\n1-2> 2\n"), "{whole}");
    assert!(whole.ends_with("Perhaps tomorrow.\n\n— The End —\n"));
    assert!(play(&["--from", "the light", "--transcript"], "").ok().stdout.starts_with("* scene bg the_light\n"));
    assert!(play(&["--from", "The Lihgt"], "").stderr.contains("did you mean “The Light”?"));
    assert_eq!(play(&["--transcript"], "Kit\n2\n").codes(), ["player-answer"]);
}

/// The code and the line of each finding.
#[track_caller]
fn findings(script: &str) -> Vec<String> {
    let run = Desk::new().write("s.txt", script).vn(&["check", "s.txt"]);
    let lines = run.stderr.lines().filter_map(|line| line.strip_prefix("  --> s.txt, line ")?.split([',', ':']).next());
    run.codes()
        .iter()
        .zip(lines)
        .map(|(code, line)| format!("{} {line}", code.trim_start_matches("vncheck-")))
        .collect()
}

#[test]
fn check_finds_what_the_variables_rule_out() {
    let script = "[DeclVariable: trust = 0, route = \"a\", spare = 0, idle = 0]
[Select: one]
* Help [CallFunction: help]
* Leave [Set: route = \"b\"]
[Select: two]
* Ask [If: trust >= 3]
* Both [If: trust = 2 and route = \"b\"]
* Beg [If: trust > 0]
Never. [If: route = \"c\"]
[If: trust < 5]
[Set: spare += 1]
[Else]
Never.
[EndIf]
[Section: help]
[Set: trust += 2]";
    let wanted = [
        "never-read 1",
        "empty-menu 5",
        "never-offered 6",
        "never-offered 7",
        "never-runs 9",
        "never-read 11",
        "never-runs 12",
    ];
    assert_eq!(findings(script), wanted);
}

#[test]
fn check_is_silent_where_a_play_may_pass() {
    let scripts = [
        "[DeclVariable: n = 0]\n[Select: m, finish_action=loop]\n* More [Set: n += 1]\n* Win [If: n > 1000] [ExitLoop]",
        "[DeclVariable: n = 0]\n[Ask: n]\n[Select: m]\n* Low [If: n < 5]\n* High [If: n >= 5]",
        "[DeclVariable: n = 0, m = 0]\n[Ask: n][Ask: m]\n[Select: m]\n* Low [If: n < m]\n* High [If: m <= n]",
        "[DeclVariable: a = false, b = false]\n[Select: m]\n* A [Set: a = true]\n* B [Set: b = true]\n[Select: n]\n* A [If: a]\n* B [If: b]",
        "[DeclVariable: n = 0]\n[ASM: \"$ v_n += 1\", backend=renpy]\nHi. [If: n = 1]",
    ];
    for script in scripts {
        assert_eq!(findings(script), [""; 0], "{script}");
    }
}

#[test]
fn check_adds_up_the_points_of_a_long_story() {
    let menus = "[Select: m]\n* Yes [Set: n += 1]\n* No\n".repeat(300);
    assert_eq!(
        findings(&format!("[DeclVariable: n = 0]\n{menus}One. [If: n = 300]\nTwo. [If: n > 300]")),
        ["never-runs 903"]
    );
}

#[test]
fn graph_shows_the_conditions() {
    let picture = Desk::new().vn(&["graph", &sample("lighthouse.md")]).ok().stdout;
    for text in [">if trust == 0<", "if trust &gt; 0 and not has matches", ">if has matches<", ">otherwise<"] {
        assert!(picture.contains(text), "{text} is not in {picture}");
    }
}
