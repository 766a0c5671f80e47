//! Seeded stories with menus, calls, variables and conditions. Each line and option has a number of its own.

use std::collections::HashSet;
use std::path::Path;

use fastrand::Rng;
use irloom_dialects::player::{Manner, Player};
use irloom_tools::vn::{Request, Task, build};

use crate::support::Desk;

const NUMBERS: [&str; 4] = ["gold", "class", "hit points", "信任"];
const TRUTHS: [&str; 2] = ["has key", "None"];
const TEXTS: [&str; 2] = ["name", "constructor"];
const TYPED: [&str; 9] = ["", "7", " -2.50 ", "yes", "否", "１２", "{b}[gold]%s\\n", "${x} & 'y'", "Ann"];
const MOST_ANSWERS: usize = 40;

struct Author {
    random: Rng,
    chapters: usize,
    count: usize,
    script: String,
}

impl Author {
    fn pick<'a>(&mut self, words: &[&'a str]) -> &'a str {
        words[self.random.usize(..words.len())]
    }

    fn number(&mut self, depth: usize) -> String {
        match self.random.usize(..if depth == 0 { 2 } else { 5 }) {
            0 => self.pick(&["0", "1", "2", "3", "0.1", "2.50", "-1", "10"]).to_owned(),
            1 => self.pick(&NUMBERS).to_owned(),
            2 => format!("({}) / {}", self.number(depth - 1), self.pick(&["3", "-7", "0.8", "2"])),
            3 => format!("{}*({})", self.pick(&["2", "0.5", "-1.1"]), self.number(depth - 1)),
            _ => format!("{} {} {}", self.number(depth - 1), self.pick(&["+", "-", "–"]), self.number(depth - 1)),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        match self.random.usize(..if depth == 0 { 4 } else { 7 }) {
            0 => self.pick(&TRUTHS).to_owned(),
            1 => format!("{} {} “Ann”", self.pick(&TEXTS), self.pick(&["=", "!="])),
            2 | 3 => format!(
                "{} {} {}",
                self.pick(&NUMBERS),
                self.pick(&["=", "==", "≠", "<", "<=", ">", ">="]),
                self.number(1)
            ),
            4 => format!("{} ({})", self.pick(&["not", "非"]), self.condition(depth - 1)),
            _ => format!(
                "{} {} {}",
                self.condition(depth - 1),
                self.pick(&["and", "or", "且", "或"]),
                self.condition(depth - 1)
            ),
        }
    }

    fn words(&mut self, kind: &str) -> String {
        self.count += 1;
        let shown = self.pick(&[&NUMBERS[..], &TRUTHS, &TEXTS, &["nothing"]].concat());
        format!("{kind} {} is {{{shown}}}.", self.count)
    }

    fn guard(&mut self, percent: usize) -> String {
        if self.random.usize(..100) < percent { format!(" [If: {}]", self.condition(1)) } else { String::new() }
    }

    /// `level` is that of the list that it stands in, if any.
    fn put(&mut self, level: usize, text: &str) {
        self.script += &match level {
            0 => format!("\n{text}\n"),
            _ => format!("{}* {text}\n", "    ".repeat(level - 1)),
        };
    }

    fn passage(&mut self, chapter: usize, level: usize, depth: usize) {
        let line = self.words("Line");
        let speaker = self.pick(&["", "Ann: ", "{name}: ", "Ann: **Oh!** "]);
        self.put(level, &format!("{speaker}{line}"));
        for _ in 0..self.random.usize(1..4) {
            let text = match self.random.usize(..if depth == 0 { 8 } else { 12 }) {
                0 => self.words("Line") + &self.guard(100),
                1..=3 => format!(
                    "[Set: {} {} {}]{}",
                    self.pick(&NUMBERS),
                    self.pick(&["=", "+=", "-="]),
                    self.number(2),
                    self.guard(20)
                ),
                4 => format!("[Set: {} = {}]", self.pick(&TRUTHS), self.condition(1)),
                5 => format!("[Set: constructor = name + \"{}\"]", self.pick(&["", "{i}", "%d"])),
                6 => format!("[Ask: {}]", self.pick(&["name", "gold", "has key"])),
                7 if chapter + 1 < self.chapters => {
                    format!("[CallFunction: Part {}]{}", self.random.usize(chapter + 1..self.chapters), self.guard(50))
                }
                7 => format!("[SwitchScene: sea] [CharacterEnter: Ann]{}", self.guard(50)),
                8 | 9 => {
                    self.conditional(chapter, level, depth - 1);
                    continue;
                }
                _ => {
                    self.menu(chapter, level, depth - 1);
                    continue;
                }
            };
            self.put(level, &text);
        }
    }

    fn conditional(&mut self, chapter: usize, level: usize, depth: usize) {
        for (command, percent) in [("If", 100), ("ElseIf", 40), ("Else", 60)] {
            if self.random.usize(..100) < percent {
                let condition = if command == "Else" { String::new() } else { format!(": {}", self.condition(2)) };
                self.put(level, &format!("[{command}{condition}]"));
                self.passage(chapter, level, depth);
            }
        }
        self.put(level, "[EndIf]");
    }

    fn menu(&mut self, chapter: usize, level: usize, depth: usize) {
        let loops = self.random.usize(..4) == 0;
        self.count += 1;
        self.put(
            level,
            &format!("[Select: Menu {} at {{gold}}?{}]", self.count, if loops { ", finish_action=loop" } else { "" }),
        );
        for option in 0..self.random.usize(1..4) {
            let text = self.words("Option") + &self.guard(if loops && option == 0 { 0 } else { 60 });
            self.put(level + 1, &text);
            self.passage(chapter, level + 2, depth);
            if loops && option == 0 {
                self.put(level + 2, "[ExitLoop]");
            }
        }
    }
}

/// A Markdown script whose first chapter calls each of the others.
pub(crate) fn story(seed: u64, chapters: usize) -> String {
    let script = "[DeclCharacter: Ann]\n* Sprite: Placeholder(Ann, Resolution=20*40)\n\n[DeclScene: sea]\n* Background: ColorFill(blue)\n\n\
        [DeclVariable: gold = 2, class = 0, hit points = 0.5, 信任 = 1, has key = false, None = true]\n\n\
        [DeclVariable: name = \"Sam\"] [DeclVariable: constructor = \"\"]\n";
    let mut author = Author { random: Rng::with_seed(seed), chapters, count: 0, script: script.to_owned() };
    (0..chapters).for_each(|chapter| author.put(0, &format!("[CallFunction: Part {chapter}]")));
    author.put(0, "[EndGame: Over with {gold}.]");
    for chapter in 0..chapters {
        author.put(0, &format!("[Section: Part {chapter}]"));
        author.passage(chapter, 0, 2);
    }
    author.script
}

/// Random answers that a story takes, and its transcript with them.
pub(crate) fn answers(script: &Path, seed: u64) -> (Vec<String>, String) {
    let report = build(Request::new(irloom_dialects::registry(), Task::Play, [script]).with_option("language", "en"));
    assert_eq!(report.problems(), 0, "{:?}", report.messages);
    let player = Player::new(report.story.as_ref().unwrap(), report.language);
    let (mut random, mut answers) = (Rng::with_seed(seed), Vec::new());
    loop {
        let input: String = answers.iter().map(|answer| format!("{answer}\n")).collect();
        let mut transcript = Vec::new();
        player.play(None, Manner::Transcript, &mut input.as_bytes(), &mut transcript).unwrap();
        let transcript = String::from_utf8(transcript).unwrap();
        // The script that plays Ren'Py would lose an empty answer at the end, so one more follows that.
        let is_done = !transcript.ends_with("* waiting\n") || answers.len() >= MOST_ANSWERS;
        if is_done && answers.last() != Some(&String::new()) {
            return (answers, transcript);
        }
        answers.push(match transcript.lines().rev().skip(1).take_while(|line| line.starts_with("? ")).count() {
            0 => TYPED[random.usize(..TYPED.len())].to_owned(),
            options => random.usize(..options).to_string(),
        });
    }
}

/// The `Line 12` or `Option 3` in a text.
fn numbered(text: &str) -> Option<&str> {
    let start = text.find("Line ").or(text.find("Option "))?;
    Some(&text[start..start + text[start..].find(" is ")?])
}

#[test]
fn no_play_reaches_what_the_check_rules_out() {
    let mut ruled_out = 0;
    for seed in 0..24 {
        let (desk, script) = (Desk::new(), story(seed, 1 + seed as usize % 4));
        let path = desk.write("story.md", &script).path("story.md");
        let plays: String = (0..3).map(|play| answers(&path, play).1).collect();
        let seen: HashSet<&str> = plays.lines().filter_map(numbered).collect();
        let report =
            build(Request::new(irloom_dialects::registry(), Task::Check, [&path]).with_option("language", "en"));
        for message in report.messages.iter().filter(|message| message.text.contains("can never be")) {
            let mut lines = script.lines().skip(message.place.as_ref().unwrap().number as usize - 1);
            let own = lines.next().unwrap();
            // A block starts with a line, but a command with a condition at its end says nothing.
            let is_block = own.trim_start_matches([' ', '*']).starts_with("[If") || own.contains("[Else");
            if let Some(first) = if is_block { lines.find_map(numbered) } else { numbered(own) } {
                ruled_out += 1;
                assert!(!seen.contains(first), "seed {seed}: {} at {own}, but {first} is played", message.text);
            }
        }
    }
    assert!(ruled_out > 10, "only {ruled_out} were ruled out");
}
