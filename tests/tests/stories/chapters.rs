//! Which chapter plays after which.

use std::collections::HashMap;

use crate::support::{Desk, statements, tell_all};

/// The narration of a play that takes these options, and the chapters that nothing reaches.
#[track_caller]
fn play(scripts: &[&str], mut choices: &[usize]) -> String {
    let (desk, names) = (Desk::new(), ["a.txt", "b.txt", "c.txt"]);
    let told =
        tell_all(&desk, &names.into_iter().zip(scripts.iter().map(|script| script.as_bytes())).collect::<Vec<_>>());
    let files = ["script", "a", "b", "c"].into_iter().take(scripts.len() + 1);
    let lines = statements(&files.map(|name| desk.read(&format!("game/{name}.rpy"))).collect::<String>());
    let labels: HashMap<&str, usize> = (0..)
        .zip(&lines)
        .filter_map(|(at, line)| Some((line.strip_prefix("label ")?.trim_end_matches(':'), at)))
        .collect();
    let (mut at, mut callers, mut said) = (labels["start"], Vec::new(), Vec::new());
    while said.len() < 20 {
        at += 1;
        match lines[at].split_once(' ').unwrap_or((&lines[at], "")) {
            ("jump", label) => at = labels[label],
            ("call", label) => callers.push(std::mem::replace(&mut at, labels[label])),
            ("return", _) => match callers.pop() {
                Some(caller) => at = caller,
                None => break,
            },
            ("menu:", _) => at += 1 + 2 * choices.split_off_first().unwrap(),
            _ => said.push(lines[at].trim_matches('"').to_owned()),
        }
    }
    said.extend(told.problems.iter().map(|problem| format!("unreached {}", problem.split(['“', '”']).nth(1).unwrap())));
    said.join(" ")
}

#[test]
fn plain_chapters_play_through_across_files() {
    assert_eq!(play(&["0\n[Section: one]\n1\n[Section: two]\n2", "3", "4\n[Section: five]\n5"], &[]), "0 1 2 3 4 5");
    assert_eq!(play(&["0\n[Section: a]\n1"], &[]), "0 1");
}

#[test]
fn two_chapters_of_one_name_are_a_report_even_in_two_files() {
    let told = tell_all(&Desk::new(), &[("a.txt", b"[Section: x]\n1"), ("b.txt", b"[Section: x]\n2")]);
    assert_eq!(told.lines, ["> 1", "! vncodegen-nameclash-function", "> 2"]);
}

#[test]
fn an_ending_does_not_spill_into_the_next() {
    let script = "[Section: start here]\n[Select]\n* x [TailCall: good]\n* y [TailCall: bad]\n[Section: good]\n1\n[Section: bad]\n2\n[Section: after]\n3";
    assert_eq!(play(&[script], &[0]), "1");
    assert_eq!(play(&[script], &[1]), "2 3");
}

#[test]
fn nothing_runs_on_after_a_return_or_from_a_called_chapter() {
    assert_eq!(play(&["[Section: one]\n1\n[Return]\n[Section: two]\n2"], &[]), "1 unreached two");
    let script = "[Section: one]\n[CallFunction: two]\n1\n[Section: two]\n[TailCall: three]\n[Section: three]\n3\n[Section: four]\n4";
    assert_eq!(play(&[script], &[]), "3 1 unreached four");
}

#[test]
fn a_way_back_does_not_stop_the_story_from_getting_there() {
    let script = "[Section: one]\n1\n[Section: two]\n2\n[Section: three]\n[Select]\n* x [TailCall: two]\n* y [TailCall: one]\n* z";
    assert_eq!(play(&[script], &[0, 1, 2]), "1 2 2 1 2");
}

#[test]
fn helpers_and_endings_may_come_first() {
    assert_eq!(play(&["[Section: helper]\n1\n[Section: story]\n2\n[CallFunction: helper]"], &[]), "2 1");
    assert_eq!(play(&["[Section: ending]\n1", "[Section: story]\n2\n[TailCall: ending]"], &[]), "2 1");
    assert_eq!(play(&["0\n[Section: helper]\n1\n[Section: story]\n2\n[CallFunction: helper]"], &[]), "0 2 1");
}

#[test]
fn engine_code_can_lead_to_a_chapter() {
    assert_eq!(play(&["[Section: one]\n[ASM: \"call two\", backend=renpy]\n1\n[Section: two]\n2"], &[]), "2 1");
}
