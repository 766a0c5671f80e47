//! Takes the steps of a program, in front of an audience.

use std::io::{self, BufRead};

use irloom::{Diagnostic, Severity};

use super::program::{Program, Run, Step, Sum, Words};
use crate::story::common::prose::is_among;
use crate::story::common::text::narrowed;
use crate::story::game::rounds::MOST_ROUNDS;
use crate::story::vnmodel::formula::{Datum, Fault, LONGEST_NUMBER, LONGEST_TEXT};

/// Why a play does not come to its end.
pub(super) enum Stop {
    NoAnswer,
    Streams(io::Error),
    Fault(Diagnostic),
}

impl From<io::Error> for Stop {
    fn from(fault: io::Error) -> Self {
        Self::Streams(fault)
    }
}

/// A text, and the values of the variables in it.
#[derive(Clone, Copy)]
pub(super) struct Filled<'a> {
    runs: &'a [Run],
    values: &'a [Datum],
}

impl<'a> Filled<'a> {
    /// Each run, with its words.
    pub(super) fn runs(self) -> impl Iterator<Item = (&'a Run, String)> {
        self.runs.iter().map(move |run| match run {
            Run::Plain(Words::Text(text)) | Run::Styled { words: Words::Text(text), .. } => (run, text.clone()),
            Run::Plain(Words::Variable(index)) | Run::Styled { words: Words::Variable(index), .. } => {
                (run, self.values[*index].to_string())
            }
        })
    }

    pub(super) fn plain(self) -> String {
        self.runs().map(|(_, words)| words).collect()
    }
}

pub(super) trait Audience {
    /// A step that changes the stage or the sound, or a report.
    fn cue(&mut self, step: &Step) -> Result<(), Stop>;
    /// `step` is the line's. The narrator's name is empty.
    fn say(&mut self, step: &Step, name: &str, text: Filled<'_>) -> Result<(), Stop>;
    /// Gives the position of one of the options.
    fn choose(&mut self, question: Option<Filled<'_>>, options: &[Filled<'_>]) -> Result<usize, Stop>;
    /// `hint` says what was wrong with the last answer.
    fn ask(&mut self, prompt: Filled<'_>, old: &Datum, hint: Option<&str>) -> Result<String, Stop>;
    /// `fault` says why, if the story had more to it.
    fn end(&mut self, fault: Option<&str>) -> Result<(), Stop>;
}

/// The next line, without its line break.
pub(super) fn read_answer(answers: &mut dyn BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    answers.read_until(b'\n', &mut line)?;
    Ok((!line.is_empty()).then(|| String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).to_owned()))
}

/// The value that the player means, or the key of a hint.
fn typed(answer: &str, old: &Datum) -> Result<Datum, &'static str> {
    let answer: String = answer.chars().take(LONGEST_TEXT).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let answer = answer.trim_matches([' ', '\u{a0}', '\u{3000}']);
    let narrow: String = answer.chars().map(|c| if ('！'..='～').contains(&c) { narrowed(c) } else { c }).collect();
    match old {
        _ if answer.is_empty() => Ok(old.clone()),
        Datum::Text(_) => Ok(Datum::Text(answer.to_owned())),
        Datum::Number(_) => {
            narrow.parse().ok().filter(|_| narrow.len() < LONGEST_NUMBER).map(Datum::Number).ok_or("wants_number")
        }
        Datum::Truth(_) if is_among(&narrow, "true yes y 真 是") => Ok(Datum::Truth(true)),
        Datum::Truth(_) if is_among(&narrow, "false no n 假 否") => Ok(Datum::Truth(false)),
        Datum::Truth(_) => Err("wants_truth"),
    }
}

/// Why the machine leaves its steps.
enum Halt<'p> {
    /// With the key of the words that say why, and the place.
    Stuck(&'static str, &'p str),
    Stop(Stop),
}

impl From<Stop> for Halt<'_> {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

pub(super) struct Machine<'p> {
    program: &'p Program,
    at: usize,
    values: Vec<Datum>,
    /// Where each call that is under way goes back to.
    returns: Vec<usize>,
    /// Since the player last saw something.
    rounds: u32,
}

impl<'p> Machine<'p> {
    pub(super) fn new(program: &'p Program, start: usize) -> Self {
        Self { program, at: start, values: program.initial.clone(), returns: Vec::new(), rounds: 0 }
    }

    pub(super) fn run(&mut self, audience: &mut dyn Audience) -> Result<(), Stop> {
        loop {
            match self.step(audience) {
                Ok(Some(next)) => self.at = next,
                Ok(None) => return audience.end(None),
                Err(Halt::Stop(stop)) => return Err(stop),
                Err(Halt::Stuck(reason, place)) => {
                    let text = self.program.words[reason].replace("{0}", place);
                    audience.end(Some(&text))?;
                    return Err(Stop::Fault(Diagnostic::new(Severity::Error, self.program.locations[self.at], text)));
                }
            }
        }
    }

    fn filled<'a>(&'a self, runs: &'a [Run]) -> Filled<'a> {
        Filled { runs, values: &self.values }
    }

    fn evaluate(&self, sum: &'p Sum) -> Result<Datum, Halt<'p>> {
        let value = sum.formula.evaluate(&self.values);
        let value = if sum.formula.can_fail() { value.and_then(Datum::limited) } else { value };
        value.map_err(|fault| {
            Halt::Stuck(if fault == Fault::DivisionByZero { "division" } else { "too_long" }, &sum.place)
        })
    }

    /// Gives the next step, unless the story has ended.
    fn step(&mut self, audience: &mut dyn Audience) -> Result<Option<usize>, Halt<'p>> {
        let program = self.program;
        let step = &program.steps[self.at];
        match step {
            Step::Say { text, speaker, .. } => {
                self.rounds = 0;
                let name = speaker.map(|speaker| self.filled(&program.speakers[speaker].name).plain());
                audience.say(step, &name.unwrap_or_default(), self.filled(text))?;
            }
            Step::Set { variable, value } => self.values[*variable] = self.evaluate(value)?,
            Step::Ask { variable, prompt } => {
                self.rounds = 0;
                let old = &self.values[*variable];
                let mut hint = None;
                self.values[*variable] = loop {
                    match typed(&audience.ask(self.filled(prompt), old, hint)?, old) {
                        Ok(value) => break value,
                        Err(key) => hint = Some(program.words[key]),
                    }
                };
            }
            Step::Menu { question, choices, fallback } => {
                let mut offered = Vec::new();
                for choice in choices {
                    if choice
                        .condition
                        .as_ref()
                        .map(|condition| self.evaluate(condition))
                        .transpose()?
                        .is_none_or(|value| value.is_true())
                    {
                        offered.push(choice);
                    }
                }
                if offered.is_empty() {
                    return Ok(*fallback);
                }
                self.rounds = 0;
                let options: Vec<Filled<'_>> = offered.iter().map(|choice| self.filled(&choice.text)).collect();
                let chosen = audience.choose(question.as_deref().map(|question| self.filled(question)), &options)?;
                return Ok(Some(offered[chosen].to));
            }
            Step::Branch { condition, to, otherwise } => {
                return Ok(Some(if self.evaluate(condition)?.is_true() { *to } else { *otherwise }));
            }
            Step::Jump { to } => return Ok(Some(*to)),
            Step::Call { to } => {
                self.returns.push(self.at + 1);
                return Ok(Some(*to));
            }
            Step::Return => return Ok(self.returns.pop()),
            Step::End => return Ok(None),
            Step::Round { count, place } => {
                self.rounds += count;
                if self.rounds > MOST_ROUNDS {
                    return Err(Halt::Stuck("endless", place));
                }
            }
            _ => audience.cue(step)?,
        }
        Ok(Some(self.at + 1))
    }
}
