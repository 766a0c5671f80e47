//! One line on standard error that says what is going on. It appears only on a terminal, and only after a second.

use std::io::Write;
use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use irloom::pipeline::{Step, StepKind};

const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);
/// In columns. A line that wraps cannot be erased.
const WIDTH: usize = 78;

struct Line {
    task: Option<String>,
    /// How many columns are on the screen.
    drawn: usize,
}

static LINE: Mutex<Line> = Mutex::new(Line { task: None, drawn: 0 });

/// Whether the thread that draws the line runs.
static IS_ON: LazyLock<bool> = LazyLock::new(|| {
    let start = Instant::now();
    let draw = move || {
        std::thread::sleep(PATIENCE);
        loop {
            line().draw(start.elapsed());
            std::thread::sleep(TICK);
        }
    };
    super::streams::is_watched(&std::io::stderr()) && std::thread::Builder::new().spawn(draw).is_ok()
});

fn line() -> MutexGuard<'static, Line> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Line {
    fn draw(&mut self, elapsed: Duration) {
        let Some(task) = &self.task else { return };
        let (mut text, mut columns) = (String::from("\r"), 0);
        for character in format!("[{} s] {task}", elapsed.as_secs()).chars().filter(|next| !next.is_control()) {
            // Too wide a guess does no harm.
            let width = if character.is_ascii() { 1 } else { 2 };
            if columns + width > WIDTH {
                break;
            }
            text.push(character);
            columns += width;
        }
        self.erase();
        let _ = std::io::stderr().write_all(text.as_bytes());
        self.drawn = columns;
    }

    fn erase(&mut self) {
        if self.drawn > 0 {
            let blank = format!("\r{}\r", " ".repeat(std::mem::take(&mut self.drawn)));
            let _ = std::io::stderr().write_all(blank.as_bytes());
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
