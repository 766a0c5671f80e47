//! `--view`: the IR as one HTML page that needs nothing else.
//!
//! The page holds the printed lines as data, and its script draws only those in sight, so size costs little.

mod changes;
mod graphs;
mod media;
mod page;
mod stage;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use irloom::io::write_output;
use irloom::pipeline::{Observer, Step, StepContext};
use irloom::{Diagnostics, Ir, Registry};

use self::page::Page;

pub(crate) const STEP: &str = "view";

/// The IR after each pass of a run, if this observes it. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct History(Arc<Mutex<Page>>);

impl History {
    /// Adds `--view`, which shows this history, or else the IR that it is given.
    pub(crate) fn add_step(&self, registry: Registry) -> Registry {
        if registry.step(STEP).is_some() {
            return registry;
        }
        let history = self.clone();
        let help = "Write an HTML page to explore the IR in; with --print-ir-after-all, what each pass changed too";
        let step = Step::backend(STEP, help, move |ir, step| {
            let observed = history.page();
            let mut alone = Page::default();
            if observed.is_empty() {
                alone.add("input", ir, step)?;
            }
            let page = if observed.is_empty() { &alone } else { &*observed };
            Ok(write_output(step.argument(), |out| page.write(out))?)
        });
        registry.with_step(step.with_argument("FILE"))
    }

    /// Forgets the run before, and gives the observer for the next.
    pub(crate) fn restart(&self) -> History {
        *self.page() = Page::default();
        self.clone()
    }

    fn page(&self) -> MutexGuard<'_, Page> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for History {
    fn observe(&mut self, pass: Option<&str>, ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
        Ok(self.page().add(&pass.map_or("input".to_owned(), |pass| format!("--{pass}")), ir, step)?)
    }
}
