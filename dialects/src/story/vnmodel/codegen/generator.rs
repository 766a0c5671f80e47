//! The state of `--vncodegen`.

use std::collections::HashSet;
use std::fmt::Display;

use irloom::prelude::*;

use super::cast::Cast;
use super::variables::Declared;
use crate::story::common::language::{Language, Message};
use crate::story::common::names::NameTable;
use crate::story::vnast;
use crate::story::vnast::ops::Statement;
use crate::story::vnmodel::ops::{Code, Story};

pub(super) struct Generator<'a> {
    pub(super) source: &'a Ir,
    pub(super) out: Builder<'a>,
    pub(super) step: &'a StepContext<'a>,
    pub(super) language: Language,
    pub(super) story: Story,
    pub(super) cast: Cast,
    pub(super) variables: Declared,
    /// The symbol of each function, in source order.
    pub(super) function_symbols: Vec<String>,
    /// The position of the function that each name leads to.
    pub(super) functions: NameTable<usize>,
    /// The output file of the script in hand.
    pub(super) output: String,
    /// The characters without sprites that this function has been told of.
    pub(super) told_spriteless: HashSet<usize>,
}

impl Generator<'_> {
    pub(super) fn report(&mut self, message: &Message, arguments: &[&dyn Display]) {
        message.with(self.language, arguments).record(&mut self.out, self.step);
    }

    /// Reports a statement that is left out, and quotes a line, so that its text is not lost.
    pub(super) fn report_dropped(&mut self, message: &Message, statement: Statement) {
        let ir = self.source;
        let lines = statement.walk(ir).filter_map(|op| match op.cast::<vnast::Say>(ir) {
            Some(say) => Some(say.raw.get(ir).unwrap_or_else(|| say.text.get(ir)).plain()),
            None => match op.cast::<vnast::End>(ir) {
                Some(end) => end.closing.get(ir),
                None => op.cast::<vnast::Choice>(ir).map(|choice| choice.text.get(ir)),
            },
        });
        let text = lines.collect::<Vec<_>>().join(" / ");
        let colon = if text.is_empty() { "" } else { self.language.pick([": ", "：", "："]) };
        self.report(message, &[&format!("{colon}{text}")]);
    }

    pub(super) fn code(&mut self, code: vnast::Code) {
        Code::build(&mut self.out, code.backend.get(self.source), code.lines.iter(self.source));
    }
}
