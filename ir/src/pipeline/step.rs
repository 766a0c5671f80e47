use std::fmt;
use std::sync::Arc;

use super::{Observer, StepContext};
use crate::definition::OpDef;
use crate::io::Input;
use crate::{Diagnostic, Diagnostics, Ir, Op, Operation};

type Done = Result<(), Diagnostics>;
type Read = dyn Fn(Input, &StepContext<'_>) -> Result<Ir, Diagnostics> + Send + Sync;
type Transform = dyn Fn(&mut Ir, &StepContext<'_>) -> Done + Send + Sync;
type TransformOne = dyn Fn(&mut Ir, Op, &StepContext<'_>) -> Done + Send + Sync;
type Emit = dyn Fn(&Ir, &StepContext<'_>) -> Done + Send + Sync;

#[derive(Clone)]
pub(super) enum Action {
    Frontend(Arc<Read>),
    Pass(Arc<Transform>),
    LocalPass(Arc<TransformOne>),
    Backend(Arc<Emit>),
    Sequence(Vec<String>),
}

/// What a [`Step`] does to the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// It reads a file, and adds IR to what is there.
    Frontend,
    /// It replaces the IR.
    Pass,
    /// It writes or runs the IR, and leaves it alone.
    Backend,
}

/// One flag of `ir-opt`: a frontend, a pass or a backend.
///
/// ```
/// # use irloom::prelude::*;
/// use irloom::builtin::Comment;
/// use irloom::pipeline::{Pipeline, StepOption};
///
/// let strip = Step::pass("strip", "Remove comments", |ir, step| {
///     let kept = step.option("keep").unwrap_or(0);
///     let comments: Vec<Comment> = ir.root().walk_as(ir).skip(kept).collect();
///     comments.into_iter().for_each(|comment| comment.erase(ir));
///     Ok(())
/// });
/// let strip = strip.with_option(StepOption::value::<usize>("keep", "N", "Keep the first N"));
/// let context = Context::new(Registry::new().with_step(strip));
/// let ir = Ir::parse(&context, "comment \"a\"\ncomment \"b\"")?;
/// let ir = Pipeline::new(&context).add("strip")?.set_option("keep", "1")?.run_on(ir).result?;
/// assert_eq!(ir.to_string(), "module {\n  comment \"a\"\n}\n");
/// # Ok::<(), Diagnostics>(())
/// ```
#[derive(Clone)]
pub struct Step {
    name: String,
    help: String,
    pub(super) action: Action,
    argument: Option<String>,
    pub(super) takes: Option<&'static OpDef>,
    pub(super) gives: Option<&'static OpDef>,
    options: Vec<StepOption>,
}

impl Step {
    fn new(name: &str, help: &str, action: Action) -> Self {
        Self {
            name: name.to_owned(),
            help: help.to_owned(),
            action,
            argument: None,
            takes: None,
            gives: None,
            options: Vec::new(),
        }
    }

    /// `--name FILE`: reads the file into a new IR. The pipeline merges that with what is there, and verifies it.
    pub fn frontend(
        name: &str,
        help: &str,
        read: impl Fn(Input, &StepContext<'_>) -> Result<Ir, Diagnostics> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, help, Action::Frontend(Arc::new(read))).with_argument("FILE")
    }

    /// `--name`: edits the whole IR. It may set another root, or assign a new `Ir`.
    pub fn pass(
        name: &str,
        help: &str,
        run: impl Fn(&mut Ir, &StepContext<'_>) -> Done + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, help, Action::Pass(Arc::new(run)))
    }

    /// `--name`: edits what the given op holds, and nothing else.
    ///
    /// When the root holds only symbols and isolated ops, as a module of functions does, the pass runs on
    /// all cores, each call on a copy of one function in an `Ir` of its own. [`Op::resolve_symbol`] still
    /// finds the other symbols. Otherwise it is called once, with the root.
    pub fn local_pass(
        name: &str,
        help: &str,
        run: impl Fn(&mut Ir, Op, &StepContext<'_>) -> Done + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, help, Action::LocalPass(Arc::new(run)))
    }

    /// A [local pass](Step::local_pass) that cannot fail. What `run` returns is added to the statistic `what`.
    pub fn counting_pass(name: &str, help: &str, what: &'static str, run: fn(&mut Ir, Op) -> usize) -> Self {
        Self::local_pass(name, help, move |ir, op, step| {
            step.count(what, run(ir, op));
            Ok(())
        })
    }

    /// `--name`: writes or runs the IR, which is verified. [`Step::with_argument`] gives it a file.
    pub fn backend(
        name: &str,
        help: &str,
        run: impl Fn(&Ir, &StepContext<'_>) -> Done + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, help, Action::Backend(Arc::new(run)))
    }

    /// `--name`: stands for the passes with these names, in order.
    pub fn sequence(name: &str, help: &str, passes: &[&str]) -> Self {
        Self::new(name, help, Action::Sequence(passes.iter().map(|&pass| pass.to_owned()).collect()))
    }

    /// The flag takes a value, called this in `--help`; see [`StepContext::argument`].
    #[must_use]
    pub fn with_argument(self, value_name: &str) -> Self {
        Self { argument: Some(value_name.to_owned()), ..self }
    }

    /// The root must be a `T`. Without this, any root will do.
    #[must_use]
    pub fn takes<T: Operation>(self) -> Self {
        Self { takes: Some(T::definition()), ..self }
    }

    /// The root is a `T` afterwards. Without this, a pass keeps the kind of root.
    #[must_use]
    pub fn gives<T: Operation>(self) -> Self {
        Self { gives: Some(T::definition()), ..self }
    }

    /// [`Step::takes`] and [`Step::gives`], for ops that are known only at run time. Not part of the API.
    #[doc(hidden)]
    #[must_use]
    pub fn with_roots(self, takes: Option<&'static OpDef>, gives: Option<&'static OpDef>) -> Self {
        Self { takes, gives, ..self }
    }

    /// The kinds of root that it takes and gives, if it says. Not part of the API.
    #[doc(hidden)]
    pub fn roots(&self) -> [Option<&'static OpDef>; 2] {
        [self.takes, self.gives]
    }

    /// Adds an option. Several steps may declare the same one.
    #[must_use]
    pub fn with_option(mut self, option: StepOption) -> Self {
        self.options.push(option);
        self
    }

    /// The flag, without its dashes.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does, in a line.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// What it does to the IR.
    pub fn kind(&self) -> StepKind {
        match self.action {
            Action::Frontend(_) => StepKind::Frontend,
            Action::Backend(_) => StepKind::Backend,
            _ => StepKind::Pass,
        }
    }

    /// What its value is called, if it takes one.
    pub fn value_name(&self) -> Option<&str> {
        self.argument.as_deref()
    }

    /// Its options.
    pub fn options(&self) -> &[StepOption] {
        &self.options
    }
}

impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}", self.name)
    }
}

type Check = dyn Fn(&str) -> Result<(), String> + Send + Sync;

/// A setting that a step reads through [`StepContext::option`] or [`StepContext::flag`].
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
