//! One run of `ir-opt`, from its request to its exit status.

use std::path::Path;
use std::time::{Duration, Instant};

use irloom::io::{Input, write_output};
use irloom::pipeline::{Observer, Outcome, Pipeline, StepContext, StepKind};
use irloom::{Context, Diagnostic, Diagnostics, Dialect, Ir, did_you_mean};

use super::command_line::Request;
use super::view::{self, History};
use super::{expectations, in_place, outputs, proving, reproducer};
use crate::common::reading::SPLIT_MARKER;
use crate::common::terminal::{FAULTY_COMMAND_LINE, FAULTY_INPUT, say, show};
use crate::common::{interrupt, progress};

pub(super) fn run(context: Context, request: &Request, history: &History) -> u8 {
    let mut session = Session { context: context.clone(), request, history, status: 0, timings: Vec::new() };
    let (status, result) = match session.check() {
        Err(fault) => (FAULTY_COMMAND_LINE, Err(fault)),
        Ok(()) => (FAULTY_INPUT, session.run()),
    };
    if request.has("timing") {
        let total = ("total".to_owned(), session.timings.iter().map(|(_, time)| *time).sum());
        session
            .timings
            .iter()
            .chain([&total])
            .for_each(|(name, time)| say(&format!("{:>10.4} s  {name}\n", time.as_secs_f64())));
    }
    if let Err(fault) = result {
        show(&context, &fault.into());
        return status;
    }
    session.status
}

struct Session<'r> {
    context: Context,
    request: &'r Request,
    history: &'r History,
    status: u8,
    timings: Vec<(String, Duration)>,
}

struct PrintAfterAll;

impl Observer for PrintAfterAll {
    fn observe(&mut self, pass: Option<&str>, ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
        if let Some(pass) = pass {
            say(&format!("// ----- after --{pass}\n{}", ir.root().to_text(ir, &step.settings().print)));
        }
        Ok(())
    }
}

/// The first input, or a piece of it, when it has been read ahead of the pipeline.
struct Piece {
    input: Input,
    lines_before: u32,
}

impl Session<'_> {
    fn pipeline<'o>(&self, piece: Option<&Piece>) -> Result<Pipeline<'o>, Diagnostic> {
        let mut pipeline = Pipeline::new(&self.context);
        pipeline.settings = self.request.settings.clone();
        pipeline.on_start = progress::of_steps;
        pipeline.settings.parse.lines_before = piece.map_or(0, |piece| piece.lines_before);
        for (position, (name, argument)) in self.request.steps.iter().enumerate() {
            match piece.filter(|_| position == 0) {
                Some(piece) => pipeline.add_input(name, piece.input.clone())?,
                None => pipeline.add_with_argument(name, argument)?,
            };
        }
        Ok(pipeline)
    }

    fn check(&self) -> Result<(), Diagnostic> {
        let pipeline = self.pipeline(None)?;
        if self.request.has("verbose") {
            say(&pipeline.to_string());
        }
        outputs::check(self.context.registry(), self.request)?;
        in_place::check_comments(&self.context, self.request)?;
        self.requested_dialect()?;
        let has_other_work = self.request.output.is_some() || self.request.steps != [("ir".to_owned(), "-".into())];
        irloom::ensure!(
            self.request.proof.is_none() || !has_other_work,
            "--prove-rules takes one file of rules, and no IR, steps or -o"
        );
        let inputs = pipeline.steps().filter(|step| step.kind() == StepKind::Frontend).count();
        irloom::ensure!(inputs == 1 || !self.request.has("split-input-file"), "--split-input-file takes one input");
        pipeline.check()
    }

    /// The dialect whose reference or definition is to be printed.
    fn requested_dialect(&self) -> Result<Option<&Dialect>, Diagnostic> {
        let (request, registry) = (self.request, self.context.registry());
        let Some(name) = request.documented_dialect.as_ref().or(request.defined_dialect.as_ref()) else {
            return Ok(None);
        };
        registry.dialect(name).map(Some).ok_or_else(|| {
            let known: Vec<&str> = registry.dialects().iter().map(Dialect::name).collect();
            let advice = did_you_mean(name, known.iter().copied())
                .map_or_else(|| format!("there are: {}", known.join(", ")), |near| format!("did you mean `{near}`?"));
            format!("there is no dialect `{name}`; {advice}").into()
        })
    }

    fn run(&mut self) -> Result<(), Diagnostic> {
        let request = self.request;
        // Otherwise signals stay as they are, for a program that a backend runs.
        if outputs::writes_files(self.context.registry(), request) {
            interrupt::guard_outputs();
        }
        if let Some(proof) = &request.proof {
            match proving::run(&self.context, proof) {
                Ok(is_well) => self.status = if is_well { 0 } else { FAULTY_INPUT },
                Err(faults) => self.conclude(&faults, true),
            }
            return Ok(());
        }
        if let Some(dialect) = self.requested_dialect()? {
            let page = request.documented_dialect.as_ref().map(|_| dialect.reference_in(&self.context));
            let page = page.transpose().map_err(|faults| faults[0].clone())?;
            return write_output(request.output.as_deref().unwrap_or(Path::new("-")), |out| {
                if let Some(page) = &page {
                    return out.write_all(page.as_bytes());
                }
                let ir = dialect.to_ir(&self.context);
                ir.root().write_text(&ir, &request.settings.print, out)
            });
        }
        let path = &request.steps[0].1;
        let mut results = Vec::new();
        if request.has("split-input-file") || request.has("verify-diagnostics") {
            let input = Input::read(path)?;
            let whole = input.clone().into_text(&self.context)?;
            for (lines_before, text) in pieces(&whole.text, request.has("split-input-file")) {
                let piece = Piece { input: input.with_bytes(text), lines_before };
                let (ir, messages) = self.run_once(Some(&piece))?;
                whole.source.set_text(&self.context, whole.text.as_str());
                match request.has("verify-diagnostics") {
                    true => self.conclude(
                        &expectations::mismatches(&self.context, whole.source, text, lines_before, messages),
                        true,
                    ),
                    false => self.conclude(&messages, ir.is_none()),
                }
                results.extend(ir);
            }
        } else {
            // Standard input can be read only once, and a reproducer would need it again.
            let piece =
                if path == Path::new("-") { Some(Piece { input: Input::read(path)?, lines_before: 0 }) } else { None };
            let (ir, messages) = self.run_once(piece.as_ref())?;
            self.conclude(&messages, ir.is_none());
            results.extend(ir);
        }
        self.print(results)
    }

    fn conclude(&mut self, messages: &Diagnostics, are_fatal: bool) {
        show(&self.context, messages);
        if are_fatal && !messages.is_empty() {
            self.status = FAULTY_INPUT;
        }
    }

    fn run_once(&mut self, piece: Option<&Piece>) -> Result<(Option<Ir>, Diagnostics), Diagnostic> {
        let mut print_after_all = PrintAfterAll;
        let mut history = self.history.restart();
        let mut pipeline = self.pipeline(piece)?;
        if self.request.has("print-ir-after-all") {
            pipeline.observe(&mut print_after_all);
            if self.request.steps.iter().any(|(name, _)| name == view::STEP) {
                pipeline.observe(&mut history);
            }
        }
        let outcome = pipeline.run();
        self.timings.extend(outcome.timings().map(|(name, time)| (name.to_owned(), time)));
        self.status = outcome.exit_code.map_or(self.status, |code| code as u8);
        if self.request.has("statistics") {
            for (step, what, count) in outcome.statistics() {
                say(&format!("{count:>10}  --{step}: {what}\n"));
            }
        }
        let Outcome { result, mut reported, broken_passes, .. } = outcome;
        let ir = result.map_err(|faults| reported.extend(faults)).ok();
        reported.extend(broken_passes.map(|passes| reproducer::write(&pipeline, passes)));
        Ok((ir, reported))
    }

    fn print(&mut self, results: Vec<Ir>) -> Result<(), Diagnostic> {
        let has_backend = self.pipeline(None)?.steps().any(|step| step.kind() == StepKind::Backend);
        let has_failed = self.status == FAULTY_INPUT && !has_backend || results.is_empty();
        // After a failure a file stays as it was, but the sound pieces are still shown.
        let path = self
            .request
            .output
            .as_deref()
            .or((!has_backend).then_some(Path::new("-")))
            .filter(|&path| !has_failed || path == Path::new("-"));
        if let Some(path) = path {
            match path == Path::new("-") || path.exists() && !path.is_file() {
                true => progress::hide(),
                false => progress::set(|| format!("-o {}", path.display())),
            }
            let options = self.request.settings.print.clone().with_verified(true);
            let start = Instant::now();
            write_output(path, |out| {
                results.iter().enumerate().try_for_each(|(position, ir)| {
                    if position > 0 {
                        writeln!(out, "{SPLIT_MARKER}")?;
                    }
                    ir.root().write_text(ir, &options, out)
                })
            })?;
            self.timings.push(("print".into(), start.elapsed()));
        }
        Ok(())
    }
}

/// Each piece with the number of lines before it.
fn pieces(text: &str, splits: bool) -> Vec<(u32, &str)> {
    let mut pieces = Vec::new();
    let mut start = (0, 0);
    let mut offset = 0;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        offset += line.len();
        if splits && line.trim() == SPLIT_MARKER {
            pieces.push((start.0, &text[start.1..offset - line.len()]));
            start = (number, offset);
        }
    }
    pieces.push((start.0, &text[start.1..]));
    pieces
}
