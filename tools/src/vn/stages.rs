//! The passes that `vn` runs, and where the steps of plugins go among them.

use irloom::Diagnostic;
use irloom::pipeline::Pipeline;

use super::request::{Extra, READ, Task};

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

/// Adds all that comes after reading.
pub(super) fn add(pipeline: &mut Pipeline<'_>, task: &Task, extras: &[Extra]) -> Result<(), Diagnostic> {
    let subcommand = if matches!(task, Task::Build(_)) { "build" } else { "check" };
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
    match task {
        Task::Build(folder) => pipeline.add_with_argument("renpy-export", folder)?.check(),
        Task::Graph(file) => pipeline.add_with_argument("vn-graph", file)?.check(),
        Task::Check => pipeline.check(),
    }
}
