//! The order of the chapters: where the story starts, which chapter runs on into the next, and which nothing reaches.

use std::collections::HashMap;

use irloom::prelude::*;

use super::flow::{Cue, PlacedCue, Script};
use super::generator::Generator;
use crate::story::vnast;
use crate::story::vnmodel::messages::UNREACHED_FUNCTION;
use crate::story::vnmodel::ops::{Code, End, Return, TailCall};

/// A function, as far as the order goes.
#[derive(Default)]
struct Chapter {
    calls: Vec<usize>,
    goes_to: Vec<usize>,
    /// The first function that leads to it.
    first_source: Option<usize>,
    /// The chapter after it in the scripts, if some path comes to its last line.
    next: Option<usize>,
    /// Some path ends in it, unless it runs on.
    has_open_end: bool,
    has_return: bool,
    /// At its end it goes back to a caller.
    is_called: bool,
}

/// The story from one start.
struct Course {
    start: usize,
    is_reached: Vec<bool>,
    runs_on: Vec<bool>,
}

pub(super) fn connect(generator: &mut Generator<'_>, scripts: &mut [Script]) {
    let source = generator.source;
    let ordered: Vec<usize> = (0..scripts.len()).filter(|&index| scripts[index].source.chapter.get(source)).collect();
    let Some(&first) = ordered.first() else { return };
    let mut chapters = links(&generator.out, scripts, &generator.function_symbols);
    for (position, &index) in ordered.iter().enumerate().filter(|&(_, &index)| scripts[index].open_end.is_some()) {
        // The text before the first chapter passes over those that are only there to be called.
        let is_opening = is_prologue(scripts[index].source, source);
        chapters[index].next =
            ordered[position + 1..].iter().copied().find(|&next| !is_opening || !chapters[next].is_called);
    }
    let mut course = Course::from(&chapters, first);
    // A script may also put its endings or its helpers first.
    let unled = ordered.iter().copied().find(|&index| chapters[index].first_source.is_none());
    if let Some(other) = unled.filter(|&other| other != first && !is_prologue(scripts[first].source, source)) {
        let other = Course::from(&chapters, other);
        let is_better = match other.size().cmp(&course.size()) {
            std::cmp::Ordering::Equal => {
                chapters[first].is_called || !course.can_end(&chapters) && other.can_end(&chapters)
            }
            ordering => ordering.is_gt(),
        };
        if is_better {
            course = other;
        }
    }

    let out = &mut generator.out;
    let entry = SymbolRef::new(scripts[course.start].function.sym_name.get(out));
    generator.story.entry.set(out, Some(entry));
    for (index, script) in scripts.iter_mut().enumerate() {
        let out = &mut generator.out;
        if let (Some(end), Some(next), true) = (script.open_end, chapters[index].next, course.runs_on[index]) {
            let block = end.block(out).expect("it ends a block");
            let location = end.location(out);
            script.cues.entry(block).or_default().push(PlacedCue {
                cue: Cue::TailCall(next),
                location,
                after: end.previous(out),
            });
            end.erase(out);
            TailCall::build(
                out.set_point(InsertPoint::End(block)).set_location(location),
                generator.function_symbols[next].as_str(),
            );
        }
        if !course.is_reached[index] && script.source.chapter.get(source) {
            let top = InsertPoint::start_of(out, script.function.body.entry(out).expect("it has a block"));
            let location = script.function.location(out);
            out.set_point(top).set_location(location);
            generator.report(&UNREACHED_FUNCTION, &[&script.source.title.get(source)]);
        }
    }
}

/// Whether it is the text before the first chapter of a script that has chapters.
fn is_prologue(function: vnast::Function, ir: &Ir) -> bool {
    let mut later =
        std::iter::successors(function.next(ir), |op| op.next(ir)).filter_map(|op| op.cast::<vnast::Function>(ir));
    function.opening.get(ir) && later.any(|later| later.chapter.get(ir))
}

/// A name as engine code might spell it.
fn as_in_code(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
}

fn links(ir: &Ir, scripts: &[Script], symbols: &[String]) -> Vec<Chapter> {
    let in_code: HashMap<String, usize> = symbols.iter().map(|symbol| as_in_code(symbol)).zip(0..).collect();
    let mut chapters: Vec<Chapter> = scripts.iter().map(|_| Chapter::default()).collect();
    for (chapter, script) in chapters.iter_mut().zip(scripts) {
        for placed in script.cues.values().flatten() {
            match placed.cue {
                Cue::Call(callee) => chapter.calls.push(callee),
                Cue::TailCall(target) => chapter.goes_to.push(target),
                _ => {}
            }
        }
        for line in script.function.walk_as::<Code>(ir).flat_map(|code| code.lines.iter(ir)) {
            let mut words = line.split_whitespace();
            match (words.next(), words.next().and_then(|name| in_code.get(&as_in_code(name)))) {
                (Some("call"), Some(&callee)) => chapter.calls.push(callee),
                (Some("jump"), Some(&target)) => chapter.goes_to.push(target),
                _ => {}
            }
        }
        chapter.has_open_end = script.open_end.is_some();
        let written_ends =
            script.function.walk_as::<Return>(ir).filter(|end| script.open_end.is_none_or(|open| *open != **end));
        chapter.has_return = written_ends.count() > 0 || script.function.walk_as::<End>(ir).next().is_some();
    }
    let mut called: Vec<usize> = Vec::new();
    for index in (0..chapters.len()).rev() {
        called.extend(&chapters[index].calls);
        for target in [chapters[index].calls.as_slice(), &chapters[index].goes_to].concat() {
            chapters[target].first_source = Some(index);
        }
    }
    while let Some(index) = called.pop() {
        if !std::mem::replace(&mut chapters[index].is_called, true) {
            called.extend(&chapters[index].goes_to);
        }
    }
    chapters
}

impl Course {
    fn from(chapters: &[Chapter], start: usize) -> Self {
        let next_of = |index: usize| chapters[index].next.filter(|&next| !chapters[index].is_called && next != start);
        let runs_on =
            (0..chapters.len()).map(|index| next_of(index).is_some_and(|next| chapters[next].first_source.is_none()));
        let mut course = Self { start, is_reached: vec![false; chapters.len()], runs_on: runs_on.collect() };
        course.reach(chapters, start);
        // A way back from later on, as in "try again", is no way to get to a chapter the first time.
        for index in 0..chapters.len() {
            if let Some(next) = next_of(index).filter(|&next| course.is_reached[index] && !course.is_reached[next])
                && !chapters[next].is_called
                && chapters[next].first_source >= Some(next)
            {
                course.runs_on[index] = true;
                course.reach(chapters, next);
            }
        }
        course
    }

    fn reach(&mut self, chapters: &[Chapter], from: usize) {
        let mut pending = vec![from];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut self.is_reached[index], true) {
                let chapter = &chapters[index];
                pending.extend(chapter.calls.iter().chain(&chapter.goes_to));
                pending.extend(chapter.next.filter(|_| self.runs_on[index]));
            }
        }
    }

    fn size(&self) -> usize {
        self.is_reached.iter().filter(|&&is_reached| is_reached).count()
    }

    fn can_end(&self, chapters: &[Chapter]) -> bool {
        let ends = |index: usize| chapters[index].has_return || chapters[index].has_open_end && !self.runs_on[index];
        (0..chapters.len()).any(|index| self.is_reached[index] && !chapters[index].is_called && ends(index))
    }
}
