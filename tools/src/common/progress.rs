//! One line on standard error that says what is going on. It appears only on a terminal, and only after a second.

use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use irloom::pipeline::{Step, StepKind};

const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);

/// What is going on, and the line that says so once it has been drawn.
struct Line {
    task: Option<String>,
    bar: Option<ProgressBar>,
}

static LINE: Mutex<Line> = Mutex::new(Line { task: None, bar: None });

/// Whether the thread that draws the line runs.
static IS_ON: LazyLock<bool> = LazyLock::new(|| {
    let start = Instant::now();
    let draw = move || {
        std::thread::sleep(PATIENCE);
        loop {
            line().draw(start);
            std::thread::sleep(TICK);
        }
    };
    super::streams::is_watched(&std::io::stderr()) && std::thread::Builder::new().spawn(draw).is_ok()
});

fn line() -> MutexGuard<'static, Line> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Line {
    fn draw(&mut self, start: Instant) {
        let Some(task) = &self.task else { return };
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
            ProgressBar::no_length().with_style(style)
        });
        bar.set_message(format!("[{} s] {}", start.elapsed().as_secs(), task.replace(char::is_control, "")));
    }

    fn erase(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

pub(crate) fn set(task: impl FnOnce() -> String) {
    if *IS_ON {
        line().task = Some(task());
    }
}

/// Call this before anything writes to standard output, which may be the same terminal.
pub(crate) fn hide() {
    let mut line = line();
    line.task = None;
    line.erase();
}

/// Erases the line while `write` runs. It comes back at the next tick.
pub(crate) fn out_of_the_way(write: impl FnOnce()) {
    let mut line = line();
    line.erase();
    write();
}

/// Names the steps of a pipeline that start now, unless they may use the terminal themselves.
pub(crate) fn of_steps(steps: &[&Step], argument: &Path) {
    let is_backend = steps.iter().any(|step| step.kind() == StepKind::Backend);
    if argument == Path::new("-") || is_backend && argument.as_os_str().is_empty() {
        return hide();
    }
    set(|| {
        let flags: String = steps.iter().map(|step| format!("--{} ", step.name())).collect();
        format!("{flags}{}", argument.display())
    });
}
