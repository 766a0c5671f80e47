//! The readers. Each lists a document's paragraphs, and [`outline`] makes the IR of them.

mod archive;
mod docx;
mod encoding;
mod markdown;
mod odf;
mod outline;
mod xml;

use std::fmt::Display;
use std::path::Path;

use irloom::io::Input;
use irloom::pipeline::StepOption;
use irloom::prelude::*;
use irloom::{AuditError, Severity, Style};

use self::outline::{Line, Piece, Shape};
use super::{Documents, messages};
use crate::story::common::language::{Language, Message, Mistake, reporting};

/// One file being read.
struct Reading<'a> {
    input: &'a Input,
    step: &'a StepContext<'a>,
}

type Reader = fn(&Reading<'_>) -> Result<Vec<Piece>, Mistake>;

pub(super) fn steps() -> [Step; 4] {
    let encoding = || {
        let help = "The encoding of text scripts, such as gbk, big5 or shift_jis, if the guess is wrong";
        StepOption::value::<encoding::Label>("encoding", "NAME", help)
    };
    [
        step("odf", "Read a LibreOffice document (.odt)", odf::read),
        step("docx", "Read a Word document (.docx)", docx::read),
        step("md", "Read a Markdown script", markdown::read).with_option(encoding()),
        step("txt", "Read a plain text script", read_lines).with_option(encoding()),
    ]
}

fn step(name: &str, help: &str, reader: Reader) -> Step {
    let read = move |input: Input, step: &StepContext<'_>| {
        let reading = Reading { input: &input, step };
        let pieces = match reading.title().starts_with("~$") {
            true => Err(reading.fault(&messages::LOCK_FILE, &[])),
            false => reader(&reading),
        };
        let ir = pieces.and_then(|pieces| outline::build(&reading, pieces));
        ir.map_err(|fault| fault.diagnostic(Severity::Error, Location::UNKNOWN).into())
    };
    reporting(Step::frontend(name, help, read)).gives::<Documents>()
}

fn read_lines(reading: &Reading<'_>) -> Result<Vec<Piece>, Mistake> {
    let piece = |(number, text): (u32, &str)| {
        let mut line = Line::default();
        line.push(text, Style::PLAIN);
        Piece { number, item: None, shape: Shape::Paragraph(line) }
    };
    Ok((1..).zip(encoding::decode(reading)?.lines()).map(piece).collect())
}

impl Reading<'_> {
    fn title(&self) -> String {
        let stem = self.input.path().unwrap_or(Path::new(self.input.name())).file_stem();
        stem.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// A message whose first argument is the file's name.
    fn fault(&self, message: &Message, more: &[&dyn Display]) -> Mistake {
        let name = self.input.name();
        message.with(Language::of(self.step), &[&[&name as &dyn Display], more].concat())
    }

    fn too_deep(&self) -> Mistake {
        self.fault(&messages::TOO_DEEP, &[&irloom::limits::NESTING])
    }

    /// The file that a link in the document names.
    fn linked(&self, link: &str) -> Result<Asset, Mistake> {
        let link = link.strip_prefix("file://").unwrap_or(link);
        let find = |name: &str| self.step.auditor().find(self.input.folder(), name);
        let found = find(link).or_else(|_| find(&without_percent_escapes(link).replace('\\', "/")));
        found.map(|file| Asset::file(self.step, file)).map_err(|refusal| {
            let is_outside = matches!(refusal, AuditError::Outside(_));
            let message = if is_outside { messages::FILE_OUTSIDE } else { messages::FILE_MISSING };
            message.with(Language::of(self.step), &[&link])
        })
    }
}

fn without_percent_escapes(link: &str) -> String {
    let mut pieces = link.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
