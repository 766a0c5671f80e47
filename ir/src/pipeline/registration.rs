//! The steps that dialects and registries hold.

use super::Step;
use crate::core::{Dialect, Registry};

impl Dialect {
    /// Adds a frontend, pass or backend.
    #[must_use]
    pub fn with_step(mut self, step: Step) -> Self {
        self.steps.edit(|steps| steps.push(step));
        self
    }

    /// Its steps.
    pub fn steps(&self) -> &[Step] {
        self.steps.items()
    }
}

impl Registry {
    /// Adds a dialect and its steps. Adding the same one again changes nothing.
    ///
    /// # Panics
    /// If a name is taken, or lacks the dialect's prefix.
    #[must_use]
    #[track_caller]
    pub fn with_dialect(mut self, dialect: Dialect) -> Self {
        let steps = dialect.steps().to_vec();
        if self.add_definitions(dialect) {
            for step in steps {
                self = self.with_step(step);
            }
        }
        self
    }

    /// Adds a frontend, pass or backend.
    ///
    /// # Panics
    /// If its flag is taken.
    #[must_use]
    #[track_caller]
    pub fn with_step(mut self, step: Step) -> Self {
        if let Some(known) = self.step(step.name()) {
            if step.gives_way {
                return self;
            }
            assert!(known.gives_way, "two steps are called `--{}`", step.name());
            self.steps.edit(|steps: &mut Vec<Step>| steps.retain(|known| known.name() != step.name()));
        }
        self.steps.edit(|steps| steps.push(step));
        self
    }

    /// The steps, in the order in which they were added.
    pub fn steps(&self) -> &[Step] {
        self.steps.items()
    }

    /// The step whose flag is `--name`.
    pub fn step(&self, name: &str) -> Option<&Step> {
        self.steps().iter().find(|step| step.name() == name)
    }
}
