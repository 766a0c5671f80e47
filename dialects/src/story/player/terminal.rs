//! A play for a person at a terminal.

use std::io::{BufRead, Write};

use super::machine::{Audience, Filled, Stop, read_answer};
use super::program::{Program, Run, Step};
use crate::story::common::paths::stem_and_extension;
use crate::story::vnmodel::formula::Datum;

const BOLD: &str = "1";
const DIM: &str = "2";
const ITALIC: &str = "3";
const RED: &str = "31";
const NAME: &str = "1;36";

pub(super) struct Terminal<'a> {
    pub(super) program: &'a Program,
    pub(super) waits: bool,
    pub(super) is_styled: bool,
    pub(super) answers: &'a mut dyn BufRead,
    pub(super) output: &'a mut dyn Write,
}

impl Terminal<'_> {
    /// A script's text must not steer the terminal.
    fn styled(&self, code: &str, text: &str) -> String {
        let text = text.replace(|c: char| c.is_control() && c != '\n', " ");
        if self.is_styled && !code.is_empty() { format!("\x1b[{code}m{text}\x1b[0m") } else { text }
    }

    fn text(&self, text: Filled<'_>) -> String {
        let code = |run: &Run| match run {
            Run::Styled { bold: true, .. } => BOLD,
            Run::Styled { italic: true, .. } => ITALIC,
            _ => "",
        };
        text.runs().map(|(run, words)| self.styled(code(run), &words)).collect()
    }

    fn line(&mut self, code: &str, text: &str) -> Result<(), Stop> {
        Ok(writeln!(self.output, "{}", self.styled(code, text))?)
    }

    fn answer(&mut self, prompt: &str) -> Result<String, Stop> {
        write!(self.output, "{prompt}")?;
        self.output.flush()?;
        let answer = read_answer(self.answers)?;
        // Only a terminal has shown what was typed, and its line break.
        if answer.is_none() || !self.waits {
            self.line("", answer.as_deref().unwrap_or_default())?;
        }
        answer.ok_or(Stop::NoAnswer)
    }
}

impl Audience for Terminal<'_> {
    fn cue(&mut self, step: &Step) -> Result<(), Stop> {
        match step {
            Step::Scene { image: Some(image), .. } => {
                self.line(DIM, &format!("\n— {} —", self.program.images[*image].title))
            }
            Step::Music { file: Some(file), .. } | Step::Sound { file } => {
                self.line(DIM, &format!("♪ {}", stem_and_extension(file).0))
            }
            Step::Report { text } => self.line(RED, text),
            _ => Ok(()),
        }
    }

    fn say(&mut self, _: &Step, name: &str, text: Filled<'_>) -> Result<(), Stop> {
        let name = if name.is_empty() { String::new() } else { self.styled(NAME, &format!("{name}: ")) };
        let line = name + &self.text(text);
        if self.waits {
            self.answer(&format!("{line} {}", self.styled(DIM, "↵"))).map(drop)
        } else {
            Ok(writeln!(self.output, "{line}")?)
        }
    }

    fn choose(&mut self, question: Option<Filled<'_>>, options: &[Filled<'_>]) -> Result<usize, Stop> {
        self.line(BOLD, &question.map(|question| format!("\n{}", question.plain())).unwrap_or_default())?;
        for (number, &option) in (1..).zip(options) {
            writeln!(self.output, "  {} {}", self.styled(NAME, &format!("{number}.")), self.text(option))?;
        }
        loop {
            let number = self.answer(&format!("1-{}> ", options.len()))?.trim().parse::<usize>();
            if let Some(number) = number.ok().filter(|number| (1..=options.len()).contains(number)) {
                return Ok(number - 1);
            }
        }
    }

    fn ask(&mut self, prompt: Filled<'_>, old: &Datum, hint: Option<&str>) -> Result<String, Stop> {
        self.line(BOLD, &hint.map_or_else(|| prompt.plain(), str::to_owned))?;
        self.answer(&format!("{}> ", self.styled(DIM, &format!("[{old}] "))))
    }

    fn end(&mut self, fault: Option<&str>) -> Result<(), Stop> {
        // The caller prints the fault.
        if fault.is_some() { Ok(()) } else { self.line(DIM, &format!("\n— {} —", self.program.words["the_end"])) }
    }
}
