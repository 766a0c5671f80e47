//! What a performance means: its steps in a row, and a machine that takes them. `vn play` runs that machine, and the
//! web game runs the same steps in one of its own.

mod machine;
pub(super) mod program;
mod terminal;
mod transcript;

use std::io::{BufRead, Write};

use irloom::Severity;
use irloom::prelude::*;

use self::machine::{Audience, Machine, Stop};
use self::program::Program;
use self::terminal::Terminal;
use self::transcript::Transcript;
use crate::story::common::language::Language;
use crate::story::common::names::NameTable;
use crate::story::game::messages::UNKNOWN_START;

/// How a play is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Manner {
    /// For a program: a line for each thing that happens. Options are numbered from 0.
    Transcript,
    /// For a person, with options numbered from 1.
    Text {
        /// Each line waits for Enter.
        waits: bool,
        /// Terminal codes show the styles.
        is_styled: bool,
    },
}

/// A story that is ready to be played in a terminal.
#[derive(Debug)]
pub struct Player {
    program: Program,
    language: Language,
}

impl Player {
    /// `language` is that of the messages to the writer.
    ///
    /// # Panics
    /// If the root is no [`Story`](crate::vnmodel::Story).
    pub fn new(ir: &Ir, language: Language) -> Self {
        Self { program: Program::of(ir, language).0, language }
    }

    /// A warning for each piece of engine code, which is not played.
    pub fn left_out(&self) -> impl Iterator<Item = Diagnostic> {
        self.program.left_out.iter().map(|(mistake, location)| mistake.diagnostic(Severity::Warning, *location))
    }

    /// Plays from the start or from a chapter, until the story ends or the answers do. They are read one to a line.
    pub fn play(
        &self,
        from: Option<&str>,
        manner: Manner,
        answers: &mut dyn BufRead,
        output: &mut dyn Write,
    ) -> Result<(), Diagnostic> {
        let program = &self.program;
        let start = from.map_or(Ok(program.start), |name| self.chapter(name))?;
        let audience: &mut dyn Audience = match manner {
            Manner::Transcript => &mut Transcript::new(program, self.language, answers, output),
            Manner::Text { waits, is_styled } => &mut Terminal { program, waits, is_styled, answers, output },
        };
        let result = Machine::new(program, start).run(audience);
        let flushed = output.flush().map_err(Stop::Streams);
        match result.and(flushed) {
            Ok(()) | Err(Stop::NoAnswer) => Ok(()),
            Err(Stop::Streams(fault)) if fault.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
            Err(Stop::Streams(fault)) => Err(fault.to_string().into()),
            Err(Stop::Fault(fault)) => Err(fault),
        }
    }

    fn chapter(&self, name: &str) -> Result<usize, Diagnostic> {
        let mut chapters = NameTable::default();
        self.program.chapters().for_each(|(step, name)| chapters.insert(name, step));
        chapters.get(name).copied().ok_or_else(|| {
            let near = self.language.suggestion(name, chapters.names());
            UNKNOWN_START.with(self.language, &[&name, &near]).diagnostic(Severity::Error, Location::UNKNOWN)
        })
    }
}
