//! A plugin's step in a pipeline: sending it the IR, and checking what comes back.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use irloom::io::{Input, write_output};
use irloom::pipeline::{Step, StepContext, StepOption};
use irloom::syntax::PrintOptions;
use irloom::{Diagnostic, Diagnostics, Ir, Registry};

use super::description::{Format, Kind, StepDescription};
use super::process::Plugin;
use crate::common::assets::{Trip, returned_text};

struct PluginStep {
    plugin: Plugin,
    description: StepDescription,
    /// How often it has returned IR. Each reply needs a name of its own, for messages to quote it.
    replies: AtomicUsize,
}

pub(super) fn new(registry: &Registry, plugin: Plugin, description: StepDescription) -> Step {
    let one_line = |text: &str| text.replace(char::is_control, " ");
    let options = description.options.iter().map(|option| match &option.value {
        Some(value) => StepOption::value::<String>(&option.name, &one_line(value), &one_line(&option.help)),
        None => StepOption::flag(&option.name, &one_line(&option.help)),
    });
    let options: Vec<StepOption> = options.collect();
    // A root that this program does not know is checked when the step runs.
    let [takes, gives] = [&description.takes, &description.gives].map(|name| registry.op(name.as_ref()?));
    let name = description.name.clone();
    let help = one_line(&description.help);
    let argument = description.argument.as_deref().map(one_line);
    let own = PluginStep { plugin, description, replies: AtomicUsize::new(0) };
    let step = match own.description.kind {
        Kind::Frontend => Step::frontend(&name, &help, move |input, step| own.read(&input, step)),
        Kind::Pass => Step::pass(&name, &help, move |ir, step| own.transform(ir, step)),
        Kind::Backend => Step::backend(&name, &help, move |ir, step| own.emit(ir, step)),
    };
    let step = argument.iter().fold(step, |step, argument| step.with_argument(argument));
    options.into_iter().fold(step.with_roots(takes, gives), Step::with_option)
}

impl PluginStep {
    fn read(&self, input: &Input, step: &StepContext<'_>) -> Result<Ir, Diagnostics> {
        let reply = self.call(step, |out| out.write_all(input.bytes()))?;
        self.accept(reply, Some(input), self.description.gives.as_deref(), step)
    }

    fn transform(&self, ir: &mut Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
        // The pipeline may not have checked the passes before, and the plugin must not be blamed for them.
        let advice =
            format!("a pass before `--{}` left the IR invalid; --verify-each finds which", self.description.name);
        ir.verify().map_err(|faults| with_help(faults, &advice))?;
        let (trip, reply) = self.send(ir, step)?;
        let root = ir.root().name(ir).into_owned();
        *ir = self.accept(reply, None, Some(self.description.gives.as_deref().unwrap_or(&root)), step)?;
        trip.unpack(ir);
        Ok(())
    }

    fn emit(&self, ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
        let (_, reply) = self.send(ir, step)?;
        let path = if self.description.argument.is_some() { step.argument() } else { Path::new("-") };
        Ok(write_output(path, |out| out.write_all(&reply))?)
    }

    fn blame(&self, fault: &str) -> String {
        format!("the plugin `{}` (`--{}`) {fault}", self.plugin.name, self.description.name)
    }

    fn call(
        &self,
        step: &StepContext<'_>,
        feed: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Vec<u8>, Diagnostic> {
        let mut arguments: Vec<OsString> = vec!["run".into(), self.description.name.clone().into()];
        for option in &self.description.options {
            arguments.extend(step.settings().options.get(&option.name).map(|value| match option.value {
                Some(_) => format!("--{}={value}", option.name).into(),
                None => format!("--{}", option.name).into(),
            }));
        }
        if self.description.argument.is_some() || self.description.kind == Kind::Frontend {
            arguments.extend(["--".into(), step.argument().into()]);
        }
        Ok(self.plugin.exchange(&arguments, feed).map_err(|fault| self.blame(&fault))?)
    }

    fn send(&self, ir: &Ir, step: &StepContext<'_>) -> Result<(Trip, Vec<u8>), Diagnostic> {
        let root = ir.root().name(ir);
        if let Some(wanted) = self.description.takes.as_ref().filter(|&wanted| *wanted != root) {
            return Err(self.blame(&format!("takes a `{wanted}`, but the IR at that point is a `{root}`")).into());
        }
        let trip = Trip::new(ir)?;
        let ir = trip.copy.as_ref().unwrap_or(ir);
        let reply = self.call(step, |out| match self.description.format {
            Format::Ir => ir.root().write_text(ir, &PrintOptions::new().with_locations(true).with_verified(true), out),
            Format::Json => ir.write_json(out),
        })?;
        Ok((trip, reply))
    }

    /// Reads and verifies a reply. `input` is the file that a frontend made it from.
    fn accept(
        &self,
        reply: Vec<u8>,
        input: Option<&Input>,
        root: Option<&str>,
        step: &StepContext<'_>,
    ) -> Result<Ir, Diagnostics> {
        // As text that would be an empty module, and everything would be lost.
        if reply.iter().all(u8::is_ascii_whitespace) {
            return Err(self.blame("printed no IR").into());
        }
        let name = match self.replies.fetch_add(1, Ordering::Relaxed) {
            0 => format!("<output of --{}>", self.description.name),
            earlier => format!("<output {} of --{}>", earlier + 1, self.description.name),
        };
        let read = || {
            let mut text = returned_text(step, &name, reply)?;
            if let Some(input) = input {
                text.folder = input.folder().map(Path::to_owned);
            }
            let options =
                irloom::syntax::ParseOptions::new().with_allow_unregistered(step.settings().parse.allow_unregistered);
            let ir = match self.description.format {
                Format::Ir => Ir::parse_unverified(step, &text, &options),
                Format::Json => Ir::from_json_unverified(step, &text, &options),
            }?;
            ir.verify().map(|()| ir)
        };
        let summary = Diagnostic::from(self.blame("returned invalid IR"));
        let ir = read().map_err(|faults| faults.into_iter().chain([summary]).collect::<Diagnostics>())?;
        let found = ir.root().name(&ir).into_owned();
        match root.filter(|&wanted| wanted != found) {
            Some(wanted) => Err(self.blame(&format!("returned a `{found}`, where a `{wanted}` was due")).into()),
            None => Ok(ir),
        }
    }
}

fn with_help(faults: Diagnostics, help: &str) -> Diagnostics {
    faults.into_iter().map(|fault| fault.with_help(help)).collect()
}
