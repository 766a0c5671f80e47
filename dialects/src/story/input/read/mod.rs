//! The readers. Each lists a document's paragraphs and notes, [`arrange`] finds the lists and code that were only
//! typed, and [`outline`] makes the IR.

mod archive;
mod arrange;
mod content;
mod docx;
mod encoding;
mod formula;
mod look;
mod markdown;
mod numbers;
mod odf;
mod outline;
mod plain_text;
mod reading;
mod symbols;
mod xml;

use irloom::Severity;
use irloom::io::Input;
use irloom::prelude::*;

use self::content::Content;
use self::encoding::TextOptions;
use self::reading::Reading;
use super::messages::LOCK_FILE;
use super::ops::Documents;
use crate::story::common::language::{Mistake, reporting};

type Reader = fn(&Reading<'_>) -> Result<Content, Mistake>;

pub(super) fn steps() -> [Step; 4] {
    [
        step("odf", "Read a LibreOffice document (.odt)", odf::read),
        step("docx", "Read a Word document (.docx)", docx::read),
        step("md", "Read a Markdown script", markdown::read).with_options::<TextOptions>(),
        step("txt", "Read a plain text script", plain_text::read).with_options::<TextOptions>(),
    ]
}

fn step(name: &str, help: &str, reader: Reader) -> Step {
    let read = move |input: Input, step: &StepContext<'_>| {
        let ir = document(&Reading::new(&input, step), reader);
        ir.map_err(|fault| fault.diagnostic(Severity::Error, Location::UNKNOWN).into())
    };
    reporting(Step::frontend(name, help, read)).gives::<Documents>()
}

fn document(reading: &Reading<'_>, reader: Reader) -> Result<Ir, Mistake> {
    if reading.title().starts_with("~$") {
        return Err(reading.fault(&LOCK_FILE, &[]));
    }
    let content = reader(reading)?;
    outline::build(reading, arrange::arrange(content.pieces), content.notes)
}
