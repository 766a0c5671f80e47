//! The steps of a run, and the check that they fit together.

use std::fmt;
use std::path::{Path, PathBuf};

use super::step::Action;
use super::{Observer, Settings, Step, StepKind};
use crate::core::definition::OpDef;
use crate::core::{Context, Diagnostic, did_you_mean};
use crate::io::Input;

#[derive(Clone)]
pub(super) struct Invocation {
    pub(super) step: Step,
    pub(super) argument: PathBuf,
    /// A frontend's input, if it is not to be read from `argument`.
    pub(super) input: Option<Input>,
}

/// Steps to run in order. Local passes and the verifier use the current [rayon](https://docs.rs/rayon) pool.
///
/// A step can do whatever a program can: calico's `jit` and `interpret` run the IR as trusted native code.
pub struct Pipeline<'o> {
    pub(super) context: Context,
    pub(super) invocations: Vec<Invocation>,
    pub(super) observers: Vec<&'o mut dyn Observer>,
    /// Told of the steps that start together, and of the first one's argument.
    pub on_start: fn(&[&Step], &Path),
    /// What holds for the whole run.
    pub settings: Settings,
}

impl<'o> Pipeline<'o> {
    /// A pipeline without steps.
    pub fn new(context: &Context) -> Self {
        Self {
            context: context.clone(),
            invocations: Vec::new(),
            observers: Vec::new(),
            on_start: |_, _| {},
            settings: Settings::default(),
        }
    }

    /// Appends the registered step `--name`.
    pub fn add(&mut self, name: &str) -> Result<&mut Self, Diagnostic> {
        self.add_with_argument(name, "")
    }

    /// Appends the registered step `--name ARGUMENT`. The frontend for `.ir` text is called `ir`.
    pub fn add_with_argument(&mut self, name: &str, argument: impl Into<PathBuf>) -> Result<&mut Self, Diagnostic> {
        let registry = self.context.registry();
        let step = registry.step(name).cloned().ok_or_else(|| {
            let near = did_you_mean(name, registry.steps().iter().map(Step::name))
                .map(|near| format!("; did you mean `--{near}`?"));
            format!("there is no step `--{name}`{}", near.unwrap_or_default())
        })?;
        self.add_step(step, argument)
    }

    /// Appends the registered frontend `--name`, with input that has been read already.
    pub fn add_input(&mut self, name: &str, input: Input) -> Result<&mut Self, Diagnostic> {
        self.add_with_argument(name, input.name())?;
        if let Some(last) = self.invocations.last_mut() {
            last.input = Some(input);
        }
        Ok(self)
    }

    /// Appends a step, which need not be registered.
    pub fn add_step(&mut self, step: Step, argument: impl Into<PathBuf>) -> Result<&mut Self, Diagnostic> {
        match &step.action {
            Action::Sequence(passes) => {
                let first = self.invocations.len();
                passes.iter().try_for_each(|pass| self.add(pass).map(drop))?;
                if let Some(first) = self.invocations.get_mut(first) {
                    first.step.takes = step.takes.or(first.step.takes);
                }
            }
            _ => self.invocations.push(Invocation { step, argument: argument.into(), input: None }),
        }
        Ok(self)
    }

    /// Gives a step's option `--name VALUE`. A flag's value is empty.
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<&mut Self, Diagnostic> {
        let steps = self.context.registry().steps().iter().chain(self.steps());
        let option = steps.flat_map(Step::options).find(|option| option.name() == name);
        let checked = option.ok_or_else(|| format!("there is no option `--{name}`"))?.check(value);
        checked.map_err(|fault| format!("`{value}` is no value for `--{name}`: {fault}"))?;
        self.settings.options.insert(name.to_owned(), value.to_owned());
        Ok(self)
    }

    /// Has `observer` see the IR after each pass. Local passes then run one at a time.
    pub fn observe(&mut self, observer: &'o mut dyn Observer) -> &mut Self {
        self.observers.push(observer);
        self
    }

    /// The steps, with sequences written out.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.invocations.iter().map(|invocation| &invocation.step)
    }

    /// Checks that each step takes the root that the one before it gives, as far as that is known.
    pub fn check(&self) -> Result<(), Diagnostic> {
        check_from(&self.invocations, None)
    }
}

/// `root` is the name of the root op before `invocations`, if it is known.
pub(super) fn check_from(invocations: &[Invocation], mut root: Option<&str>) -> Result<(), Diagnostic> {
    for Invocation { step, .. } in invocations {
        let is_frontend = step.kind() == StepKind::Frontend;
        let wanted = if is_frontend { step.gives } else { step.takes }.map(OpDef::name);
        if let Some((wanted, found)) = wanted.zip(root).filter(|(wanted, found)| wanted != found) {
            let verb = if is_frontend { "gives" } else { "takes" };
            return Err(
                format!("`--{}` {verb} a `{wanted}`, but the IR at that point is a `{found}`", step.name()).into()
            );
        }
        root = step.gives.map(OpDef::name).or(wanted).or(root);
    }
    Ok(())
}

impl fmt::Display for Pipeline<'_> {
    /// One line for each step.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, Invocation { step, argument, .. }) in self.invocations.iter().enumerate() {
            let kinds = match (step.takes, step.gives) {
                (None, None) => String::new(),
                (Some(only), None) => format!(" on {only:?}"),
                (takes, Some(gives)) => {
                    format!("{} -> {gives:?}", takes.map(|takes| format!(" {takes:?}")).unwrap_or_default())
                }
            };
            let flag = format!("--{} {}", step.name(), argument.display());
            writeln!(
                f,
                "{:>2}. {} ({}{kinds})",
                position + 1,
                flag.trim_end(),
                format!("{:?}", step.kind()).to_lowercase()
            )?;
        }
        Ok(())
    }
}

impl fmt::Debug for Pipeline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.steps()).finish()
    }
}
