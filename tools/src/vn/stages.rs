//! The passes that `vn` runs, and where the steps of plugins go among them.

use std::path::PathBuf;

use irloom::Diagnostic;
use irloom::pipeline::{Pipeline, Step, StepKind};

use super::command_line::Task;

/// Stands for reading the scripts. The other stages are passes.
const READ: &str = "read";
const STAGES: [&str; 8] = [
    READ,
    "cmdsyntax",
    "vnparse",
    "vncodegen",
    "vn-blocksorting",
    "vn-entryinference",
    "vn-longsaysplitting",
    "renpy-codegen",
];

/// The stages of the subcommand with this name.
pub(super) fn of(subcommand: &str) -> &'static [&'static str] {
    if subcommand == "build" { &STAGES } else { &STAGES[..6] }
}

/// A plugin's step.
pub(super) struct Extra {
    pub(super) step: Step,
    pub(super) argument: PathBuf,
    after: String,
}

impl Extra {
    /// Unless told where, it runs as soon as the IR is of the kind that it takes.
    pub(super) fn new(step: Step, argument: PathBuf, after: Option<String>) -> Self {
        let [takes, gives] = step.roots();
        let is_frontend = step.kind() == StepKind::Frontend;
        let natural = match if is_frontend { gives } else { takes }.map(|root| root.dialect()) {
            Some("input") => READ,
            Some("vnast") => "vnparse",
            Some("renpy") => "renpy-codegen",
            None if is_frontend => READ,
            _ => "vncodegen",
        };
        Self { after: after.unwrap_or_else(|| natural.to_owned()), step, argument }
    }

    /// Whether it gives documents, as the scripts' readers do.
    pub(super) fn is_reader(&self) -> bool {
        self.step.kind() == StepKind::Frontend && self.after == READ
    }
}

/// Adds all that comes after reading.
pub(super) fn add(pipeline: &mut Pipeline<'_>, task: &Task, extras: &[Extra]) -> Result<(), Diagnostic> {
    let (subcommand, backend, output) = match task {
        Task::Build(folder) => ("build", "renpy-export", folder.clone()),
        Task::Check => ("check", "vn-check", PathBuf::new()),
        Task::Graph(file) => ("graph", "vn-graph", file.clone()),
    };
    if let Some(late) = extras.iter().find(|extra| !of(subcommand).contains(&extra.after.as_str())) {
        return Err(
            format!("`--{}` runs after `{}`, which only `vn build` reaches", late.step.name(), late.after).into()
        );
    }
    for &stage in of(subcommand) {
        if stage != READ {
            pipeline.add(stage)?;
        }
        for extra in extras.iter().filter(|extra| extra.after == stage && !extra.is_reader()) {
            pipeline.add_step(extra.step.clone(), &extra.argument)?;
        }
    }
    pipeline.add_with_argument(backend, output)?.check()
}
