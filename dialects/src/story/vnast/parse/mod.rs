//! `--vnparse`. First each document's commands get their meaning, and its text becomes whole lines. Then, with the
//! cast of all documents known, [`speech`] finds who says what.

mod arguments;
mod brackets;
mod commands;
mod conditions;
mod declarations;
mod images;
mod menus;
mod names;
mod parser;
mod parts;
mod sequence;
mod settings;
mod speech;
mod variables;

use irloom::prelude::*;

#[cfg(feature = "vnmodel")]
pub(crate) use self::arguments::parse_size;
use self::parser::{Findings, Parser};
use super::ops::Story;
use crate::story::common::language::reporting;
use crate::story::common::regions::copy;
use crate::story::input::{Document, Documents, Note};

pub(super) fn step() -> Step {
    let step = Step::pass("vnparse", "Read documents and their commands as a story", run);
    reporting(step).takes::<Documents>().gives::<Story>()
}

fn run(ir: &mut Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let mut new = Ir::new(ir);
    let story = Story::build(&mut Builder::detached(&mut new));
    new.set_root(*story);
    let files = story.files.block(&new);
    let mut findings = Findings::default();
    for op in ir.root().region(ir, 0).ops(ir) {
        let mut out = Builder::at_end(&mut new, files);
        match op.cast::<Document>(ir) {
            Some(document) => Parser::new(ir, document, out, step, &mut findings).document(document),
            None => copy(ir, op, &mut out),
        }
    }
    speech::attribute_lines(&mut new, story, step, &mut findings);
    let mut out = Builder::at_end(&mut new, files);
    for (location, kind, text) in findings.notes {
        Note::build(out.set_location(location), kind, text);
    }
    *ir = new;
    Ok(())
}
