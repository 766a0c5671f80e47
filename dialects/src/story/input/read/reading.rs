//! One file being read: its name, its messages, and the files that it links to.

use std::fmt::Display;
use std::path::Path;

use irloom::io::Input;
use irloom::prelude::*;
use percent_encoding::percent_decode_str;

use crate::story::common::finder::Finder;
use crate::story::common::language::{Language, Message, Mistake};
use crate::story::input::messages::{FILE_MISSING, FILE_OUTSIDE, TOO_DEEP, TOO_LARGE, ambiguity};

pub(super) struct Reading<'a> {
    pub(super) input: &'a Input,
    pub(super) step: &'a StepContext<'a>,
    pub(super) language: Language,
    finder: Finder,
}

impl<'a> Reading<'a> {
    pub(super) fn new(input: &'a Input, step: &'a StepContext<'a>) -> Self {
        Self { input, step, language: Language::of(step), finder: Finder::new(step, input.folder()) }
    }

    pub(super) fn title(&self) -> String {
        let stem = self.input.path().unwrap_or(Path::new(self.input.name())).file_stem();
        stem.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// A message whose first argument is the file's name.
    pub(super) fn fault(&self, message: &Message, more: &[&dyn Display]) -> Mistake {
        let name = self.input.name();
        message.with(self.language, &[&[&name as &dyn Display], more].concat())
    }

    pub(super) fn too_deep(&self) -> Mistake {
        self.fault(&TOO_DEEP, &[&irloom::limits::NESTING])
    }

    pub(super) fn too_large(&self, limit: &str) -> Mistake {
        self.fault(&TOO_LARGE, &[&limit])
    }

    /// The file that a link in the document names.
    pub(super) fn linked(&self, link: &str) -> Result<Asset, Mistake> {
        let link = link.strip_prefix("file://").unwrap_or(link);
        let decoded = percent_decode_str(link).decode_utf8_lossy();
        if let Ok(asset) = self.finder.at(link).or_else(|_| self.finder.at(&decoded)) {
            return Ok(asset);
        }
        let matches = self.finder.matches(&decoded);
        match matches.groups.first().map(Vec::as_slice) {
            Some(&[asset]) => Ok(asset),
            Some(several) => Err(ambiguity(link, several, self.step, self.language)),
            None if matches.leaves => Err(FILE_OUTSIDE.with(self.language, &[&link])),
            None => Err(FILE_MISSING.with(self.language, &[&link])),
        }
    }
}
