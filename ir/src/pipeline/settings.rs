use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::str::FromStr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::core::{Context, Diagnostic, Diagnostics, Ir};
use crate::formats::text::{ParseOptions, PrintOptions};

/// What holds for a whole run of a [`Pipeline`](super::Pipeline).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// How text and JSON are read.
    pub parse: ParseOptions,
    /// How text is printed.
    pub print: PrintOptions,
    /// Verify after each pass, and not only after the last.
    pub verify_each: bool,
    /// Take IR as it is read, and print or export it even if it is invalid. Passes and other backends still verify it first.
    pub no_verify: bool,
    /// Show what steps [remark](StepContext::remark).
    pub verbose: bool,
    /// Add to the statistics how often each pattern and rule fired.
    pub count_rewrites: bool,
    /// The arguments of a program that a backend runs.
    pub program_arguments: Vec<OsString>,
    /// The steps' options that were given, by name. A flag's value is empty.
    pub options: BTreeMap<String, String>,
}

/// What steps have reported.
#[derive(Debug, Default)]
pub(super) struct Reports {
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) statistics: BTreeMap<(String, Cow<'static, str>), u64>,
    pub(super) exit_code: Option<i32>,
}

impl Reports {
    pub(super) fn absorb(&mut self, later: Reports) {
        self.diagnostics.extend(later.diagnostics);
        later.statistics.into_iter().for_each(|(key, count)| *self.statistics.entry(key).or_default() += count);
        self.exit_code = later.exit_code.or(self.exit_code);
    }
}

/// What a running step can ask and tell. It dereferences to the [`Context`].
#[derive(Clone, Copy, Debug)]
pub struct StepContext<'a> {
    pub(super) context: &'a Context,
    pub(super) settings: &'a Settings,
    pub(super) name: &'a str,
    pub(super) argument: &'a Path,
    pub(super) reports: &'a Mutex<Reports>,
}

impl<'a> StepContext<'a> {
    /// The settings of the run.
    pub fn settings(&self) -> &'a Settings {
        self.settings
    }

    /// The value that followed the step's flag; empty if it takes none.
    pub fn argument(&self) -> &'a Path {
        self.argument
    }

    /// The value of one option by its name, if it was given. [`StepContext::options`] reads a whole struct of them.
    pub fn option<T: FromStr>(&self, name: &str) -> Option<T> {
        self.settings.options.get(name)?.parse().ok()
    }

    /// Whether an option was given.
    pub fn flag(&self, name: &str) -> bool {
        self.settings.options.contains_key(name)
    }

    /// Has a message shown, without stopping the run.
    pub fn report(&self, diagnostic: Diagnostic) {
        self.reports().diagnostics.push(diagnostic);
    }

    /// Has a message shown, if the run is [verbose](Settings::verbose).
    pub fn remark(&self, diagnostic: Diagnostic) {
        if self.settings.verbose {
            self.report(diagnostic);
        }
    }

    /// Adds to one of the step's statistics.
    pub fn count(&self, what: impl Into<Cow<'static, str>>, amount: usize) {
        if amount > 0 {
            *self.reports().statistics.entry((self.name.to_owned(), what.into())).or_default() += amount as u64;
        }
    }

    /// Sets the exit status of the tool, as a backend that runs a program does.
    pub fn set_exit_code(&self, code: i32) {
        self.reports().exit_code = Some(code);
    }

    pub(super) fn reports(&self) -> MutexGuard<'a, Reports> {
        self.reports.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::ops::Deref for StepContext<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.context
    }
}

/// Watches the IR between passes, as `--print-ir-after-all` does.
pub trait Observer: Send {
    /// Called with the IR that the frontends gave, when `pass` is `None`, and then after each pass.
    fn observe(&mut self, pass: Option<&str>, ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics>;
}
