//! PrepPipe's reference scripts, which lie outside the repository, against their expected output.

use std::process::Command;

use crate::support::{Desk, PASSES, run};

const INPUTS: [&str; 15] = [
    "zh1.docx",
    "zh1.odt",
    "zh1.md",
    "zh1_utf8.txt",
    "zh1_gb2312.txt",
    "zh2.docx",
    "zh2.odt",
    "zh3.docx",
    "zh3.odt",
    "zh3.md",
    "zh4.docx",
    "zh4.odt",
    "zh4.md",
    "demo.docx",
    "demo.odt",
];

fn shared(path: &str) -> String {
    irloom_tests::programs::shared().join("stories/preppipe-tests").join(path).to_str().unwrap().to_owned()
}

fn reader(input: &str) -> String {
    format!("--{}", input.rsplit_once('.').unwrap().1.replace("odt", "odf"))
}

/// Allowance 1.
fn is_support(path: &str) -> bool {
    ["preppipert.rpy", "01_ui_helper.rpy", "irloom_ui.rpy", ".irloom-export"].contains(&path)
        || path.starts_with("fonts/")
}

/// A folder's files and then its sub-folders, each sorted by code point.
fn listing(desk: &Desk) -> String {
    let mut files: Vec<_> = desk.files("game").into_iter().filter(|(path, _)| !is_support(path)).collect();
    files.sort_by_key(|(path, _)| {
        let depth = path.matches('/').count();
        path.split('/').enumerate().map(|(level, part)| (level < depth, part.to_owned())).collect::<Vec<_>>()
    });
    let parts = files.into_iter().map(|(path, bytes)| {
        let sum = || run(Command::new("md5sum").arg(desk.path("game").join(&path))).ok().stdout[..32].to_owned();
        format!("{path}:\n{}", String::from_utf8(bytes).unwrap_or_else(|_| format!("<Binary file; MD5={}>", sum())))
    });
    parts.collect::<Vec<_>>().join("\n")
}

/// Allowance 5: of a report only the indent, the speaker and the code count.
fn without_wording(line: &str) -> String {
    let start = line.find("preppipe_error_sayer").and_then(|_| line.find('"')).or(line.starts_with("# ").then_some(2));
    match start.zip(line.rfind(" (vn")) {
        Some((start, code)) => format!("{}…{}", &line[..start], &line[code..]),
        None => line.to_owned(),
    }
}

/// Allowance 6: any generated picture counts as `anon.png`, and none is listed.
fn without_placeholders(text: &str) -> String {
    let (mut kept, mut lines) = (Vec::new(), text.lines());
    while let Some(line) = lines.next() {
        match line.split_once("images/anon") {
            Some(("", _)) => _ = lines.next(),
            Some((before, _)) => kept.push(format!("{before}images/anon.png\"")),
            None => kept.push(line.to_owned()),
        }
    }
    kept.join("\n")
}

fn expected(story: &str, language: &str) -> String {
    let text = std::fs::read_to_string(shared(&format!("zh/{story}_{language}.txt"))).unwrap();
    // Allowances 2 and 3.
    let text = text.replace("789e91a8223efb10b9055238ee70eef8", "fae7b3ed60032b7484fbfb7187a12854");
    let is_old_fault = |line: &str| story == "zh4" && line.contains("(vnparser-cmd-match-error)");
    let lines =
        text.lines().map(|line| if is_old_fault(line) { "    # 也可写作：“章节：样例四”" } else { line });
    lines.collect::<Vec<_>>().join("\n")
}

/// Where our rules differ from PrepPipe's: the rule, the story, a piece of each expected line that it changes, and the
/// lines that we write in its place.
const DIFFERENCES: [(&str, &str, &str, &[&str]); 10] = [
    ("an undeclared speaker is nothing in the game", "zh1", "(vncodegen-sayer-implicit-decl)", &[]),
    ("an undeclared speaker is nothing in the game", "zh1", "(vncodegen-character-nameresolution-failed)", &[]),
    ("without a colon, undeclared text is no speaker", "zh1", "define srzjj", &[]),
    (
        "without a colon, undeclared text is no speaker",
        "zh1",
        "    srzjj",
        &["    \"虽然<NO_CHECK>然后【<NO_CHECK>】\""],
    ),
    (
        "words between quotes are narrated, unless they are a speech tag",
        "zh1",
        "发言3，",
        &["    yh \"<NO_CHECK>3，\"", "    \"<NO_CHECK>\"", "    yh \"<NO_CHECK>\""],
    ),
    (
        "words between quotes are narrated, unless they are a speech tag",
        "zh1",
        "发言8，",
        &["    yh \"<NO_CHECK>8，\"", "    \"<NO_CHECK>\"", "    yh \"<NO_CHECK>\""],
    ),
    (
        "a comment is a note, whatever it holds",
        "zh4",
        "(vncodegen-functionlocal-command-in-globalscope)",
        &["# <NO_CHECK>【】<NO_CHECK>"],
    ),
    ("direction in parentheses is no fault", "demo", "(vncodegen-character-state-empty)", &[]),
    ("`[# …]` is a note", "demo", "\"#注 (", &[]),
    ("`[# …]` is a note", "demo", "\"#等", &[]),
];

fn with_our_rules(story: &str, expected: &str) -> String {
    let mut lines: Vec<&str> = expected.lines().collect();
    for (rule, _, pattern, ours) in DIFFERENCES.into_iter().filter(|difference| difference.1 == story) {
        assert!(lines.iter().any(|line| line.contains(pattern)), "“{rule}” changes no line with {pattern}");
        lines = lines
            .into_iter()
            .flat_map(|line| if line.contains(pattern) { ours.to_vec() } else { vec![line] })
            .collect();
    }
    lines.join("\n")
}

fn matches(pattern: &str, line: &str) -> bool {
    let Some((first, rest)) = pattern.split_once("<NO_CHECK>") else { return pattern == line };
    let Some(line) = line.strip_prefix(first) else { return false };
    (0..=line.len()).any(|start| line.is_char_boundary(start) && matches(rest, &line[start..]))
}

#[test]
#[ignore = "needs the shared reference scripts"]
fn every_reference_script_gives_its_expected_output() {
    let mut faults = Vec::new();
    for (input, language) in INPUTS.into_iter().flat_map(|input| [(input, "zh_cn"), (input, "zh_hk")]) {
        let (desk, story) = (Desk::new(), input.split(['.', '_']).next().unwrap());
        let (flag, script, assets) = (reader(input), shared(&format!("zh/{input}")), shared("assets"));
        let options = [&flag, &script, "--searchpath", &assets, "--language", language];
        desk.opt(&[&options[..], &PASSES, &["--renpy-export", "game"]].concat()).ok();
        let [wanted, got] = [with_our_rules(story, &expected(story, language)), listing(&desk)].map(|text| {
            let text = if story == "zh3" { without_placeholders(&text) } else { text };
            text.lines().map(without_wording).collect::<Vec<_>>()
        });
        let differs =
            |&index: &usize| !wanted.get(index).zip(got.get(index)).is_some_and(|(wanted, got)| matches(wanted, got));
        if let Some(index) = (0..wanted.len().max(got.len())).find(differs) {
            faults.push(format!(
                "{input} {language} line {}:\n  wanted {:?}\n  got    {:?}",
                index + 1,
                wanted.get(index),
                got.get(index)
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs the shared reference scripts"]
fn every_stage_of_the_reference_scripts_reads_back_to_the_same_game() {
    for input in ["zh1.md", "zh2.docx", "zh3.odt", "zh4.docx", "demo.odt"] {
        let options = ["--searchpath", &shared("assets"), "--language", "zh_cn"];
        Desk::new().assert_round_trips(&[&reader(input), &shared(&format!("zh/{input}"))], &options);
    }
}

/// `book/src/performance.md` says how this script is timed.
#[test]
#[ignore = "needs the shared script generator"]
fn a_generated_script_builds_whole_and_without_a_report() {
    let script = run(Command::new("python3").arg(shared("../gen-script.py")).arg("10000")).ok().stdout;
    let (built, output) = Desk::new().build("md", &script);
    assert_eq!(built.stderr, "Wrote game\n");
    assert_eq!(output.matches('。').count(), script.matches('。').count());
}
