//! The state of `--renpy-codegen`.

use std::collections::HashMap;

use irloom::prelude::*;

use super::files::Files;
use crate::story::renpy::names::Names;

pub(super) struct Generator<'a> {
    pub(super) source: &'a Ir,
    pub(super) out: Builder<'a>,
    pub(super) step: &'a StepContext<'a>,
    pub(super) files: Files,
    pub(super) names: Names,
    /// What each symbol is called in Ren'Py.
    pub(super) functions: HashMap<Name, String>,
    pub(super) characters: HashMap<Name, String>,
    pub(super) images: HashMap<Name, String>,
}

impl Generator<'_> {
    /// Goes on at the end of an output file, with the location of `origin`.
    pub(super) fn open(&mut self, output: &str, origin: Op) {
        self.out.set_location(origin.location(self.source));
        let body = self.files.script(&mut self.out, output);
        self.out.set_point(InsertPoint::End(body));
    }
}
