use std::fmt;
use std::sync::Arc;

use super::{StepContext, StepOption, StepOptions};
use crate::core::definition::OpDef;
use crate::core::{Diagnostics, Ir, Op, Operation};
use crate::io::Input;

type Done = Result<(), Diagnostics>;
type Read = dyn Fn(Input, &StepContext<'_>) -> Result<Ir, Diagnostics> + Send + Sync;
type Transform = dyn Fn(&mut Ir, &StepContext<'_>) -> Done + Send + Sync;
pub(super) type TransformOne = dyn Fn(&mut Ir, Op, &StepContext<'_>) -> Done + Send + Sync;
/// Gets ready for a local pass, once for all functions.
type Prepare = dyn Fn(&StepContext<'_>) -> Result<Arc<TransformOne>, Diagnostics> + Send + Sync;
type Emit = dyn Fn(&Ir, &StepContext<'_>) -> Done + Send + Sync;

#[derive(Clone)]
pub(super) enum Action {
    Frontend(Arc<Read>),
    Pass(Arc<Transform>),
    LocalPass(Arc<Prepare>),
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
/// [`StepOptions`] has an example.
#[derive(Clone)]
pub struct Step {
    name: String,
    help: String,
    pub(super) action: Action,
    argument: Option<String>,
    pub(super) takes: Option<&'static OpDef>,
    pub(super) gives: Option<&'static OpDef>,
    options: Vec<StepOption>,
    pub(super) is_resumable: bool,
    pub(super) gives_way: bool,
    /// A backend that can take IR which was not verified.
    pub(super) takes_invalid: bool,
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
            is_resumable: false,
            gives_way: false,
            takes_invalid: false,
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

    /// `--name`: edits the given op and what it holds, and nothing else.
    ///
    /// When the root holds only symbols and isolated ops, as a module of functions does, the pass is called for each
    /// function, in place and on all cores. Otherwise it is called once, with the root.
    ///
    /// It can read the declarations of the other symbols: their attributes, and the arguments of their entry blocks. It
    /// may also read inside another function, provided that it first does so before its first edit. That call is
    /// then stopped, and made again once the others are done and nothing runs beside it.
    pub fn local_pass(
        name: &str,
        help: &str,
        run: impl Fn(&mut Ir, Op, &StepContext<'_>) -> Done + Send + Sync + 'static,
    ) -> Self {
        let run: Arc<TransformOne> = Arc::new(run);
        Self::new(name, help, Action::LocalPass(Arc::new(move |_| Ok(run.clone()))))
    }

    /// A [local pass](Step::local_pass) that `prepare` makes once for all functions, as when it has a file to read.
    pub fn prepared_local_pass<F: Fn(&mut Ir, Op, &StepContext<'_>) -> Done + Send + Sync + 'static>(
        name: &str,
        help: &str,
        prepare: impl Fn(&StepContext<'_>) -> Result<F, Diagnostics> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, help, Action::LocalPass(Arc::new(move |step| Ok(Arc::new(prepare(step)?)))))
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

    /// [`Step::takes`] and [`Step::gives`], for ops that are known only at run time.
    #[must_use]
    pub fn with_roots(self, takes: Option<&'static OpDef>, gives: Option<&'static OpDef>) -> Self {
        Self { takes, gives, ..self }
    }

    /// The kinds of root that it takes and gives, if it says.
    pub fn roots(&self) -> [Option<&'static OpDef>; 2] {
        [self.takes, self.gives]
    }

    /// Adds the options of the struct `T`, which the step reads with [`StepContext::options`].
    #[must_use]
    pub fn with_options<T: StepOptions>(mut self) -> Self {
        self.options.extend(T::flags());
        self
    }

    /// Lets another step of this name take its place in a registry, whichever is added first.
    #[must_use]
    pub fn giving_way(self) -> Self {
        Self { gives_way: true, ..self }
    }

    #[must_use]
    pub(super) fn taking_invalid(self) -> Self {
        Self { takes_invalid: true, ..self }
    }

    /// Says that this local pass comes to the same end if it is stopped between two edits and run again.
    #[must_use]
    pub fn resumable(self) -> Self {
        Self { is_resumable: true, ..self }
    }

    /// Adds one option. Several steps may declare the same one.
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
