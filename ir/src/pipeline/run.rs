//! Running the steps.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::failure::{Failure, catching};
use super::plan::{Invocation, check_from};
use super::settings::Reports;
use super::step::Action;
use super::{Observer, Pipeline, StepContext, StepKind, local, merge};
use crate::core::{Diagnostics, Ir, Location};
use crate::io::Input;

/// What came of a run.
#[derive(Debug)]
#[non_exhaustive]
#[must_use = "the run may have failed"]
pub struct Outcome {
    /// The verified IR, or the errors that stopped the run.
    pub result: Result<Ir, Diagnostics>,
    /// What steps reported without stopping.
    pub reported: Diagnostics,
    /// The exit status that a step asked for.
    pub exit_code: Option<i32>,
    /// If a pass panicked, or left invalid IR, or failed an observer's check: the positions in
    /// [`Pipeline::steps`] of the passes that are under suspicion.
    pub broken_passes: Option<std::ops::Range<usize>>,
    timings: Vec<(String, Duration)>,
    statistics: BTreeMap<(String, Cow<'static, str>), u64>,
}

impl Outcome {
    /// The name and time of each step and each verification, in order. A local pass's is summed over threads.
    pub fn timings(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.timings.iter().map(|(name, time)| (name.as_str(), *time))
    }

    /// What steps [counted](StepContext::count): the step, the subject and the sum.
    pub fn statistics(&self) -> impl Iterator<Item = (&str, &str, u64)> {
        self.statistics.iter().map(|((step, what), count)| (step.as_str(), &**what, *count))
    }
}

struct Run<'p, 'o> {
    pipeline: &'p mut Pipeline<'o>,
    reports: Mutex<Reports>,
    timings: Vec<(String, Duration)>,
    ir: Option<Ir>,
    /// Those that options ask for.
    observers: Vec<Box<dyn Observer>>,
    /// The first step that has changed the IR since it was verified.
    unverified_since: Option<usize>,
    broken_passes: Option<std::ops::Range<usize>>,
}

impl Pipeline<'_> {
    /// Runs the steps, the first of which must be a frontend.
    pub fn run(&mut self) -> Outcome {
        self.start(None, true)
    }

    /// Runs the steps on `ir`, which must be valid.
    pub fn run_on(&mut self, ir: Ir) -> Outcome {
        self.start(Some(ir), true)
    }

    /// Runs only the frontends and passes among the first `count` steps, to recover the input of a broken pass.
    pub fn replay(&self, count: usize) -> Result<Ir, Diagnostics> {
        let invocations = self
            .invocations
            .iter()
            .take(count)
            .filter(|invocation| invocation.step.kind() != StepKind::Backend)
            .cloned()
            .collect();
        Pipeline { invocations, settings: self.settings.clone(), ..Pipeline::new(&self.context) }
            .start(None, false)
            .result
    }

    fn start(&mut self, ir: Option<Ir>, is_observed: bool) -> Outcome {
        let options = self.context.registry().steps().iter().flat_map(|step| step.options());
        let given = options.filter(|option| is_observed && self.settings.options.contains_key(option.name()));
        let observers = given.filter_map(|option| option.observer).map(|make| make()).collect();
        let mut run = Run {
            pipeline: self,
            observers,
            reports: Mutex::default(),
            timings: Vec::new(),
            ir,
            unverified_since: None,
            broken_passes: None,
        };
        let result = crate::core::limits::with_stack(|| run.all())
            .and_then(|()| run.ir.take().ok_or_else(|| "the pipeline has no input".into()));
        let Reports { diagnostics, statistics, exit_code } =
            run.reports.into_inner().unwrap_or_else(PoisonError::into_inner);
        Outcome {
            result,
            reported: diagnostics.into_iter().collect(),
            exit_code,
            timings: run.timings,
            statistics,
            broken_passes: run.broken_passes,
        }
    }
}

impl Run<'_, '_> {
    fn all(&mut self) -> Result<(), Diagnostics> {
        let invocations = self.pipeline.invocations.clone();
        let root = self.ir.as_ref().map(|ir| ir.root().name(ir).into_owned());
        check_from(&invocations, root.as_deref())?;
        let is_stepwise =
            self.pipeline.settings.verify_each || self.pipeline.observers.len() + self.observers.len() > 0;
        let mut position = 0;
        if self.ir.is_some() {
            self.observe(None)?;
        }
        while let Some(first) = invocations.get(position) {
            let is_alike = |next: &&Invocation| match (&first.step.action, &next.step.action) {
                (Action::Frontend(_), Action::Frontend(_)) => true,
                (Action::LocalPass(_), Action::LocalPass(_)) => !is_stepwise,
                _ => false,
            };
            let span = position..position + 1 + invocations[position + 1..].iter().take_while(is_alike).count();
            (self.pipeline.on_start)(
                &Vec::from_iter(invocations[span.clone()].iter().map(|next| &next.step)),
                &first.argument,
            );
            match first.step.kind() {
                StepKind::Frontend => {
                    self.verify(position)?;
                    self.frontends(&invocations[span.clone()], &invocations[span.end..])?;
                }
                StepKind::Pass => {
                    if self.pipeline.settings.no_verify {
                        self.ir.as_ref().map_or(Ok(()), Ir::verify)?;
                    }
                    self.passes(&invocations[span.clone()], span.start)?;
                    if is_stepwise {
                        self.verify(span.end)?;
                        if let Err(faults) = self.observe(Some(first.step.name())) {
                            self.broken_passes = Some(span);
                            return Err(faults);
                        }
                    }
                }
                StepKind::Backend => {
                    self.verify(position)?;
                    if self.pipeline.settings.no_verify && !first.step.takes_invalid {
                        self.ir.as_ref().map_or(Ok(()), Ir::verify)?;
                    }
                    self.backend(first)?;
                }
            }
            position = span.end;
        }
        self.verify(position)
    }

    fn timed<T>(&mut self, invocation: &Invocation, work: impl FnOnce(&mut Option<Ir>, &StepContext<'_>) -> T) -> T {
        let Pipeline { context, settings, .. } = &*self.pipeline;
        let name = invocation.step.name();
        let start = Instant::now();
        let result = work(
            &mut self.ir,
            &StepContext { context, settings, name, argument: &invocation.argument, reports: &self.reports },
        );
        self.timings.push((format!("--{name}"), start.elapsed()));
        result
    }

    /// Reads every input before giving up, so that one run reports the faults of all.
    fn frontends(&mut self, frontends: &[Invocation], rest: &[Invocation]) -> Result<(), Diagnostics> {
        let mut faults = Diagnostics::new();
        for invocation in frontends {
            let Action::Frontend(read) = &invocation.step.action else { continue };
            let result = self.timed(invocation, |ir, step| {
                let input = invocation.input.clone().map_or_else(|| Input::read(&invocation.argument), Ok)?;
                if let Some(folder) = input.folder() {
                    step.auditor().note_input_folder(folder);
                }
                let start = Location::span(step, step.source(input.name()), 1, 1, 0);
                let mut new = read(input, step)?;
                if new.root().location(&new) == Location::UNKNOWN {
                    new.root().set_location(&mut new, start);
                }
                check_from(rest, Some(&new.root().name(&new)))
                    .map_err(|fault| fault.or_at(new.root().location(&new)))?;
                match ir {
                    Some(ir) => merge::merge(ir, &new)?,
                    None => *ir = Some(new),
                }
                Ok(())
            });
            faults.extend(result.err().into_iter().flat_map(Diagnostics::into_iter));
        }
        faults.into_result()?;
        self.verify_now()?;
        self.observe(None)
    }

    fn passes(&mut self, passes: &[Invocation], position: usize) -> Result<(), Diagnostics> {
        self.unverified_since.get_or_insert(position);
        let no_input =
            || Failure::Refused(format!("`--{}` has no input; name a file first", passes[0].step.name()).into());
        let result = match &passes[0].step.action {
            Action::Pass(run) => self.timed(&passes[0], |ir, step| {
                let ir = ir.as_mut().ok_or_else(no_input)?;
                catching(|| run(ir, step))
            }),
            _ => self.ir.as_mut().ok_or_else(no_input).and_then(|ir| {
                let times = local::run(ir, passes, &self.pipeline.settings, &self.reports)?;
                self.timings.extend(passes.iter().map(|pass| format!("--{}", pass.step.name())).zip(times));
                Ok(())
            }),
        };
        let fault = match result {
            Ok(()) => return Ok(()),
            Err(Failure::Refused(faults)) => return Err(faults),
            Err(Failure::Panicked(message)) => format!("crashed: {message}"),
            Err(Failure::ReadOtherBody) => {
                "read inside another function after it had begun to edit its own; a local pass \
                or a pattern must look first and edit afterwards, or else run in a `Step::pass`"
                    .to_owned()
            }
        };
        self.broken_passes = Some(position..position + passes.len());
        Err(format!("{} {fault}", self.suspects()).into())
    }

    fn suspects(&self) -> String {
        let suspects = &self.pipeline.invocations[self.broken_passes.clone().unwrap_or_default()];
        let flags: Vec<_> = suspects.iter().map(|pass| format!("--{}", pass.step.name())).collect();
        format!("{}`{}`", if flags.len() > 1 { "one of " } else { "" }, flags.join(" "))
    }

    fn backend(&mut self, backend: &Invocation) -> Result<(), Diagnostics> {
        let Action::Backend(run) = &backend.step.action else { return Ok(()) };
        self.timed(backend, |ir, step| {
            run(ir.as_ref().ok_or_else(|| format!("`--{}` has no input; name a file first", step.name))?, step)
        })
    }

    /// Verifies the work of the passes before `position`.
    fn verify(&mut self, position: usize) -> Result<(), Diagnostics> {
        let Some(first) = self.unverified_since.take() else { return Ok(()) };
        self.verify_now().map_err(|faults| {
            self.broken_passes = Some(first..position);
            let hint = if position - first > 1 { "; --verify-each finds which" } else { "" };
            let blame = format!("{} left the IR invalid{hint}", self.suspects());
            faults.into_iter().map(|fault| fault.with_note(Location::UNKNOWN, blame.clone())).collect()
        })
    }

    fn verify_now(&mut self) -> Result<(), Diagnostics> {
        if self.pipeline.settings.no_verify {
            return Ok(());
        }
        let start = Instant::now();
        let result = self.ir.as_ref().map_or(Ok(()), Ir::verify);
        self.timings.push(("verify".into(), start.elapsed()));
        result
    }

    fn observe(&mut self, pass: Option<&str>) -> Result<(), Diagnostics> {
        let (Pipeline { context, settings, observers, .. }, Some(ir)) = (&mut *self.pipeline, &self.ir) else {
            return Ok(());
        };
        let step = StepContext {
            context,
            settings,
            name: pass.unwrap_or_default(),
            argument: "".as_ref(),
            reports: &self.reports,
        };
        observers.iter_mut().try_for_each(|observer| observer.observe(pass, ir, &step))?;
        self.observers.iter_mut().try_for_each(|observer| observer.observe(pass, ir, &step))
    }
}
