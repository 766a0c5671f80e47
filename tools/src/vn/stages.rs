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
    match subcommand {
        "build" => &STAGES,
        "play" => &STAGES[..7],
        _ => &STAGES[..6],
    }
}

pub(super) fn of_task(task: &Task) -> &'static [&'static str] {
    of(match task {
        Task::Build(_) => "build",
        Task::BuildWeb(_) | Task::Play => "play",
        Task::Check | Task::Graph(_) => "check",
    })
}

/// Adds all that comes after reading.
pub(super) fn add(pipeline: &mut Pipeline<'_>, task: &Task, extras: &[Extra]) -> Result<(), Diagnostic> {
    if let Some(late) = extras.iter().find(|extra| !of_task(task).contains(&extra.after.as_str())) {
        let (name, stage) = (late.step.name(), &late.after);
        return Err(format!("`--{name}` runs after `{stage}`, which only `vn build` reaches, for Ren'Py").into());
    }
    for &stage in of_task(task) {
        if stage != READ {
            pipeline.add(stage)?;
        }
        for extra in extras.iter().filter(|extra| extra.after == stage && !extra.is_reader()) {
            pipeline.add_step(extra.step.clone(), &extra.argument)?;
        }
    }
    match task {
        Task::Build(folder) => pipeline.add_with_argument("renpy-export", folder)?.check(),
        Task::BuildWeb(folder) => pipeline.add_with_argument("web-export", folder)?.check(),
        Task::Graph(file) => pipeline.add_with_argument("vn-graph", file)?.check(),
        Task::Check | Task::Play => pipeline.check(),
    }
}
