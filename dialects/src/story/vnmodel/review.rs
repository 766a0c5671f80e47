//! `--vn-check`: what a writer would want to know of a story that builds.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;
use std::path::PathBuf;

use irloom::Severity;
use irloom::builtin::Error;
use irloom::prelude::*;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::foresight::{Survey, unread_variables};
use super::map::{Passage, StoryMap};
use super::messages::*;
use super::ops::{Character, Code, Image, Instruction, Menu, Say, Story};
use super::passes::unused_images;
use crate::story::common::language::{Language, is_strict, reporting};
use crate::story::vnast::media::could_be_media;

pub(super) fn step() -> Step {
    let help = "Report what no play reaches, endless or empty choices, and unused variables and assets, and print lines and words per character";
    reporting(Step::backend("vn-check", help, run)).takes::<Story>()
}

/// What [`review`] finds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Review {
    /// A warning for each fault in the story's paths, and a note for each picture or sound that it does not use.
    pub findings: Vec<Diagnostic>,
    /// A table of each character's lines and words.
    pub parts: String,
    /// The rows of that table, the largest first.
    pub cast: Vec<Part>,
}

/// How much a character says.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Part {
    /// The character, under their first name.
    pub name: String,
    /// How many lines.
    pub lines: usize,
    /// How many words. Each Chinese or Japanese character is one.
    pub words: usize,
}

fn run(ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let Review { findings, parts, .. } = review(ir, Language::of(step));
    for mut finding in findings {
        if is_strict(step) {
            finding.severity = Severity::Error;
            step.set_exit_code(1);
        }
        step.report(finding);
    }
    Ok(irloom::io::write_output("-", |out| out.write_all(parts.as_bytes()))?)
}

/// Looks for chapters, options and branches that no play reaches, choices that never end or may be empty, and unused
/// variables and assets. It also counts lines and words.
///
/// # Panics
/// If the root is no [`Story`].
pub fn review(ir: &Ir, language: Language) -> Review {
    review_with(ir, &Survey::of(ir), language)
}

/// [`review`] and [`graph`](super::graph()), for less than the two cost apart.
///
/// # Panics
/// If the root is no [`Story`].
pub fn review_and_graph(ir: &Ir, language: Language) -> (Review, String) {
    let survey = Survey::of(ir);
    (review_with(ir, &survey, language), super::graph::draw(ir, survey, language))
}

fn review_with(ir: &Ir, Survey { map, variables, foresight }: &Survey, language: Language) -> Review {
    let reached = map.reached();
    let mut findings = Vec::new();
    // `--vncodegen` has reported those of a script, and it knows where engine code leads.
    let is_reported = Story::of(ir).walk_as::<Error>(ir).any(|error| error.code.get(ir) == UNREACHED_FUNCTION.code);
    let has_code = Story::of(ir).walk_as::<Code>(ir).next().is_some();
    for (passage, &is_reached) in map.passages.iter().zip(&reached) {
        if passage.is_entry && !is_reached && !is_reported && !has_code {
            let name = passage.function.sym_name.get(ir).text(ir);
            findings.push((UNREACHED_FUNCTION.with(language, &[&name]), passage.function.location(ir)));
        }
    }
    let ends: Vec<Op> = endless(ir, map, &reached).filter_map(|passage| passage.block.terminator(ir)).collect();
    let menus: Vec<_> = ends.iter().filter(|end| end.is::<Menu>(ir)).collect();
    findings.extend(menus.iter().map(|menu| (ENDLESS_CHOICE.with(language, &[]), menu.location(ir))));
    findings.extend(
        ends.first().filter(|_| menus.is_empty()).map(|end| (ENDLESS_LOOP.with(language, &[]), end.location(ir))),
    );

    let images = unused_images(ir).into_iter().map(|image| {
        let name = [vec![image.title.get(ir)], image.states.get(ir)].concat().join(" ");
        (UNUSED_IMAGE.with(language, &[&name]), image.location(ir))
    });
    let files =
        unused_files(ir).into_iter().map(|file| (UNUSED_FILE.with(language, &[&file.display()]), Location::UNKNOWN));
    let faults = findings.into_iter().map(|(fault, location)| fault.diagnostic(Severity::Warning, location));
    let unused = images.chain(files).map(|(remark, location)| remark.diagnostic(Severity::Note, location));
    let ruled_out = foresight.findings(ir, map, variables, language);
    let findings = faults.chain(ruled_out).chain(unread_variables(ir, variables, language)).chain(unused).collect();
    let cast = cast(ir, language);
    Review { findings, parts: table(&cast, language), cast }
}

/// The reached passages from which no path ends, without those that only lead into the loop.
fn endless<'m>(ir: &Ir, map: &'m StoryMap, reached: &[bool]) -> impl Iterator<Item = &'m Passage> {
    let sources = map.sources();
    let count = map.passages.len();
    let may_leave = |passage: &Passage| {
        let lines = passage.block.ops(ir).filter_map(|op| op.cast::<Code>(ir)).flat_map(|code| code.lines.iter(ir));
        lines.into_iter().any(|line| ["jump", "return", "quit"].iter().any(|word| line.contains(word)))
    };
    let mut can_end = vec![false; count];
    let mut pending = Vec::from_iter(0..count);
    while let Some(index) = pending.pop() {
        let passage = &map.passages[index];
        let goes_on = || passage.next.is_empty() || passage.next.iter().any(|&next| can_end[next]);
        if !can_end[index] && (passage.calls.iter().all(|&callee| can_end[callee]) && goes_on() || may_leave(passage)) {
            can_end[index] = true;
            pending.extend(&sources[index]);
        }
    }
    let mut is_stuck: Vec<bool> = (0..count).map(|index| reached[index] && !can_end[index]).collect();
    let mut stuck_sources: Vec<usize> =
        sources.iter().map(|all| all.iter().filter(|&&source| is_stuck[source]).count()).collect();
    pending.extend(0..count);
    while let Some(index) = pending.pop() {
        if is_stuck[index] && stuck_sources[index] == 0 {
            is_stuck[index] = false;
            for target in map.passages[index].targets() {
                stuck_sources[target] -= 1;
                pending.push(target);
            }
        }
    }
    map.passages.iter().zip(is_stuck).filter_map(|(passage, is_stuck)| is_stuck.then_some(passage))
}

/// Pictures and sounds in the script folders, on the search paths or beside used ones, that nothing names.
fn unused_files(ir: &Ir) -> BTreeSet<PathBuf> {
    let assets = ir.root().walk(ir).filter_map(|op| match op.cast(ir) {
        Some(Instruction::Music(music)) => Some(music.audio.get(ir)),
        Some(Instruction::Sound(sound)) => Some(sound.audio.get(ir)),
        Some(Instruction::Say(say)) => say.voice.get(ir),
        _ => op.cast::<Image>(ir)?.picture.get(ir).file,
    });
    let used: HashSet<_> = assets.filter_map(|asset| asset.path(ir)).collect();
    let beside_used = used.iter().filter_map(|path| path.parent()).map(PathBuf::from);
    let folders: BTreeSet<PathBuf> = beside_used.chain(crate::story::common::paths::all_folders(ir)).collect();
    let files =
        folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten().map(|entry| entry.path());
    let unused =
        files.filter(|file| could_be_media(file) && file.canonicalize().is_ok_and(|real| !used.contains(&*real)));
    let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
    unused.map(|file| file.strip_prefix(&here).map_or(file.clone(), PathBuf::from)).collect()
}

/// Each Chinese or Japanese character is a word.
fn count_words(text: &str) -> usize {
    let mut is_in_word = false;
    let starts_word = |&c: &char| {
        let is_wide = c.width() == Some(2) && !('가'..='힣').contains(&c);
        let continues = is_in_word && !is_wide;
        is_in_word = !is_wide && (c.is_alphanumeric() || is_in_word && "'’-.:,".contains(c));
        c.is_alphanumeric() && !continues
    };
    text.chars().filter(starts_word).count()
}

fn cast(ir: &Ir, language: Language) -> Vec<Part> {
    let narrator = language.pick(["(narrator)", "（旁白）", "（旁白）"]);
    let name_of = |character: Character| {
        if character.narrator.get(ir) {
            narrator.into()
        } else {
            character.same_as.get(ir).map_or(character.sym_name.get(ir), SymbolRef::name).text(ir)
        }
    };
    let mut counts: HashMap<_, (usize, usize)> =
        ir.root().walk_as(ir).map(|character| (name_of(character), (0, 0))).collect();
    for say in ir.root().walk_as::<Say>(ir) {
        let name = say.speaker.get(ir).and_then(|speaker| speaker.resolve(ir, *say)).map_or(narrator.into(), name_of);
        let (lines, words) = counts.entry(name).or_default();
        (*lines, *words) = (*lines + 1, *words + count_words(&say.text.get(ir).plain()));
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
    counts.into_iter().map(|(name, (lines, words))| Part { name: name.into_owned(), lines, words }).collect()
}

fn table(cast: &[Part], language: Language) -> String {
    let total = Part {
        name: language.pick(["Total", "合计", "合計"]).into(),
        lines: cast.iter().map(|part| part.lines).sum(),
        words: cast.iter().map(|part| part.words).sum(),
    };
    let heading = language.pick([["Character", "Lines", "Words"], ["角色", "句数", "字数"], ["角色", "句數", "字數"]]);
    let rows =
        cast.iter().chain([&total]).map(|part| [part.name.clone(), part.lines.to_string(), part.words.to_string()]);
    let rows: Vec<[String; 3]> = std::iter::once(heading.map(str::to_owned)).chain(rows).collect();
    let column = rows.iter().map(|row| row[0].width()).max().unwrap_or_default().min(40);
    let mut table = String::new();
    for [name, lines, words] in rows {
        let gap = |text: &str, width: usize| " ".repeat(width.saturating_sub(text.width()));
        let _ = writeln!(table, "{name}{} {}{lines} {}{words}", gap(&name, column), gap(&lines, 8), gap(&words, 8));
    }
    table
}
