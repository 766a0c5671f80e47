//! A play as lines for a program to read. The manual's page on the story pipeline lists them.

use std::io::{BufRead, Write};

use irloom::{Location, Severity};

use super::machine::{Audience, Filled, Stop, read_answer};
use super::program::{Program, Run, Step};
use crate::story::common::language::{Language, Mistake};
use crate::story::game::messages::{BAD_ANSWER, ENDLESS_TRANSCRIPT};
use crate::story::vnmodel::formula::Datum;

/// Nobody is there to stop a story that speaks for ever.
const MOST_LINES: usize = 1_000_000;

pub(super) struct Transcript<'a> {
    program: &'a Program,
    language: Language,
    answers: &'a mut dyn BufRead,
    output: &'a mut dyn Write,
    lines_since_answer: usize,
}

fn refusal(mistake: &Mistake) -> Stop {
    Stop::Fault(mistake.diagnostic(Severity::Error, Location::UNKNOWN))
}

fn tags(run: &Run) -> Vec<(&'static str, String)> {
    let Run::Styled { bold, italic, color, highlight, .. } = run else { return Vec::new() };
    let valued = |tag, color: &Option<String>| color.as_ref().map(|color| (tag, format!("={color}")));
    let plain = |tag, is_on: bool| is_on.then_some((tag, String::new()));
    [plain("b", *bold), plain("i", *italic), valued("color", color), valued("outlinecolor", highlight)]
        .into_iter()
        .flatten()
        .collect()
}

fn tagged(text: Filled<'_>) -> String {
    let runs: Vec<_> = text.runs().map(|(run, words)| (tags(run), words)).collect();
    let mut line = String::new();
    for alike in runs.chunk_by(|first, second| first.0 == second.0) {
        line.extend(alike[0].0.iter().map(|(tag, value)| format!("<{tag}{value}>")));
        line.extend(alike.iter().map(|(_, words)| words.replace('\n', "\\n")));
        line.extend(alike[0].0.iter().rev().map(|(tag, _)| format!("</{tag}>")));
    }
    line
}

impl<'a> Transcript<'a> {
    pub(super) fn new(
        program: &'a Program,
        language: Language,
        answers: &'a mut dyn BufRead,
        output: &'a mut dyn Write,
    ) -> Self {
        Self { program, language, answers, output, lines_since_answer: 0 }
    }

    fn line(&mut self, name: &str, text: &str) -> Result<(), Stop> {
        self.lines_since_answer += 1;
        if self.lines_since_answer > MOST_LINES {
            return Err(refusal(&ENDLESS_TRANSCRIPT.with(self.language, &[&MOST_LINES])));
        }
        if !text.is_empty() {
            writeln!(self.output, "{name}\t{text}")?;
        }
        Ok(())
    }

    fn image(&mut self, verb: &str, image: Option<usize>) -> Result<(), Stop> {
        let name = image.map(|image| format!(" {}", self.program.images[image].name));
        Ok(writeln!(self.output, "* {verb}{}", name.unwrap_or_default())?)
    }

    fn answer(&mut self) -> Result<String, Stop> {
        self.output.flush()?;
        self.lines_since_answer = 0;
        let answer = read_answer(self.answers)?;
        if answer.is_none() {
            writeln!(self.output, "* waiting")?;
        }
        answer.ok_or(Stop::NoAnswer)
    }
}

impl Audience for Transcript<'_> {
    fn cue(&mut self, step: &Step) -> Result<(), Stop> {
        match step {
            Step::Scene { image, .. } => self.image("scene", *image),
            Step::Show { image, .. } => self.image("show", Some(*image)),
            Step::Hide { image, .. } => self.image("hide", Some(*image)),
            Step::Music { file: Some(file), .. } => Ok(writeln!(self.output, "* play music {file}")?),
            Step::Sound { file } => Ok(writeln!(self.output, "* play sound {file}")?),
            Step::Report { text } => self.line("", text),
            _ => Ok(()),
        }
    }

    fn say(&mut self, step: &Step, name: &str, text: Filled<'_>) -> Result<(), Stop> {
        let Step::Say { portrait, voice, .. } = step else { return Ok(()) };
        if portrait.is_some() {
            self.image("show", *portrait)?;
        }
        if let Some(voice) = voice {
            writeln!(self.output, "* voice {voice}")?;
        }
        self.line(name, &tagged(text))?;
        if portrait.is_some() {
            self.image("hide", *portrait)?;
        }
        Ok(())
    }

    fn choose(&mut self, question: Option<Filled<'_>>, options: &[Filled<'_>]) -> Result<usize, Stop> {
        self.line("", &question.map(tagged).unwrap_or_default())?;
        for (index, &option) in options.iter().enumerate() {
            writeln!(self.output, "? {index} {}", tagged(option))?;
        }
        let answer = self.answer()?;
        let chosen = answer.trim().parse().ok().filter(|&chosen| chosen < options.len());
        let chosen =
            chosen.ok_or_else(|| refusal(&BAD_ANSWER.with(self.language, &[&answer, &(options.len() - 1)])))?;
        writeln!(self.output, "> {chosen}")?;
        Ok(chosen)
    }

    fn ask(&mut self, _: Filled<'_>, _: &Datum, _: Option<&str>) -> Result<String, Stop> {
        let answer = self.answer()?;
        writeln!(self.output, "> {answer}")?;
        Ok(answer)
    }

    fn end(&mut self, fault: Option<&str>) -> Result<(), Stop> {
        self.line("", fault.unwrap_or_default())?;
        Ok(writeln!(self.output, "* end")?)
    }
}
