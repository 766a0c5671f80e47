//! `vn`: builds, plays, checks and draws a story, for writers. The command line only calls [`build`]:
//!
//! ```no_run
//! use irloom_tools::vn::{Request, Task, build};
//!
//! let request = Request::new(irloom_dialects::registry(), Task::Build("game".into()), ["story.docx"]);
//! let report = build(request.with_search_path("art"));
//! for message in &report.messages {
//!     eprint!("{}", message.render(report.language));
//! }
//! ```

mod command_line;
mod language;
mod places;
mod play;
mod preferences;
mod project;
mod report;
mod request;
mod session;
mod stages;
mod studio;
mod summary;

use std::ffi::OsString;
use std::process::ExitCode;

use irloom::Registry;

use self::command_line::Given;
pub use self::places::Place;
pub use self::report::{Message, Note, Outcome, Report};
pub use self::request::{Request, Task};
pub use self::session::build;
use crate::common::arguments::refuse;
use crate::common::interrupt;
use crate::common::plugins::Plugins;
use crate::common::terminal::on_threads;

/// The whole of a `vn`. The registry must hold the story dialects. It handles the process's interrupts.
pub fn main(registry: Registry) -> ExitCode {
    run(registry, std::env::args_os())
}

/// [`main`] with these arguments, the first of which is the program's name.
pub fn run(registry: Registry, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let (registry, plugins) = match Plugins::load(registry) {
        Ok(loaded) => loaded,
        Err(fault) => return refuse(fault),
    };
    let mut arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let is_double_click = arguments.len() == 1 && studio::has_no_terminal();
    if is_double_click {
        arguments.push("studio".into());
    }
    let given = match command_line::parse(&registry, &plugins, arguments) {
        Ok(given) => given,
        Err(status) => return status,
    };
    interrupt::guard_outputs();
    on_threads(1, || match given {
        Given::Studio(start) => studio::serve(registry, start, is_double_click),
        Given::Task { request, lists_notes, playing } => {
            let task = request.task.clone();
            let report = build(*request);
            let status = summary::print(&report, &task, lists_notes);
            if status == 0 && matches!(task, Task::Play) { play::play(&report, &playing) } else { status }
        }
    })
}
