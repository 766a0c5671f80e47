//! The options of steps.

use std::fmt;
use std::sync::Arc;

use super::{Observer, StepContext};
use crate::core::Diagnostic;

/// A struct that holds a step's options. `#[derive(StepOptions)]` gives it the flags, their help and the parsing.
///
/// ```
/// # use irloom::prelude::*;
/// use irloom::builtin::Comment;
/// use irloom::pipeline::Pipeline;
///
/// #[derive(StepOptions)]
/// struct StripOptions {
///     /// Keep the first N comments
///     #[option(value = "N", default = 0)]
///     keep: usize,
/// }
///
/// let strip = Step::pass("strip", "Remove comments", |ir, step| {
///     let StripOptions { keep } = step.options();
///     let comments: Vec<Comment> = ir.root().walk_as(ir).skip(keep).collect();
///     comments.into_iter().for_each(|comment| comment.erase(ir));
///     Ok(())
/// });
/// let context = Context::new(Registry::new().with_step(strip.with_options::<StripOptions>()));
/// let ir = Ir::parse(&context, "comment \"a\"\ncomment \"b\"")?;
/// let ir = Pipeline::new(&context).add("strip")?.set_option("keep", "1")?.run_on(ir).result?;
/// assert_eq!(ir.to_string(), "module {\n  comment \"a\"\n}\n");
/// # Ok::<(), Diagnostics>(())
/// ```
pub trait StepOptions {
    /// The flag of each field.
    fn flags() -> Vec<StepOption>;

    /// The values that were given, and the defaults of the others.
    fn read(step: &StepContext<'_>) -> Self;
}

impl StepContext<'_> {
    /// The step's options, which it declared with [`Step::with_options`](super::Step::with_options).
    pub fn options<T: StepOptions>(&self) -> T {
        T::read(self)
    }
}

type Check = dyn Fn(&str) -> Result<(), String> + Send + Sync;

/// One option of a step. [`StepOptions`] makes them from a struct; a step that is made at run time makes its own, and
/// reads them through [`StepContext::option`] and [`StepContext::flag`].
#[derive(Clone)]
pub struct StepOption {
    name: String,
    help: String,
    value: Option<(String, Arc<Check>)>,
    pub(super) observer: Option<fn() -> Box<dyn Observer>>,
}

impl StepOption {
    /// `--name`.
    pub fn flag(name: &str, help: &str) -> Self {
        Self { name: name.to_owned(), help: help.to_owned(), value: None, observer: None }
    }

    /// `--name`, which has a new observer watch the run, whether or not its step is in the pipeline.
    pub fn observer(name: &str, help: &str, make: fn() -> Box<dyn Observer>) -> Self {
        Self { observer: Some(make), ..Self::flag(name, help) }
    }

    /// `--name VALUE`. A value that does not parse as a `T` is refused before anything runs.
    pub fn value<T: std::str::FromStr<Err: fmt::Display>>(name: &str, value_name: &str, help: &str) -> Self {
        let check = |text: &str| text.parse::<T>().map(drop).map_err(|fault| fault.to_string());
        Self { value: Some((value_name.to_owned(), Arc::new(check))), ..Self::flag(name, help) }
    }

    /// The flag, without its dashes.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it sets, in a line.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// What its value is called, if it takes one.
    pub fn value_name(&self) -> Option<&str> {
        self.value.as_ref().map(|(name, _)| name.as_str())
    }

    /// Whether `value` is acceptable, or why not.
    pub fn check(&self, value: &str) -> Result<(), Diagnostic> {
        self.value.as_ref().map_or(Ok(()), |(_, check)| Ok(check(value)?))
    }
}

impl fmt::Debug for StepOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}", self.name)
    }
}
