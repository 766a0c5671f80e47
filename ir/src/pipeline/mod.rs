//! Frontends, passes and backends, and running them in order.
//!
//! ```
//! use irloom::pipeline::Pipeline;
//! use irloom::{Context, Ir, Registry};
//!
//! let context = Context::new(Registry::new());
//! let ir = Ir::parse(&context, "comment \"kept\"")?;
//! let mut pipeline = Pipeline::new(&context);
//! pipeline.add("clone")?;
//! assert!(pipeline.run_on(ir).result?.to_string().contains("kept"));
//! # Ok::<(), irloom::Diagnostics>(())
//! ```

mod builtin_steps;
mod dot;
mod failure;
mod local;
mod merge;
mod options;
mod plan;
mod reference;
mod registration;
mod run;
mod settings;
mod step;

pub(crate) use builtin_steps::builtin_steps;
pub use irloom_macros::StepOptions;
pub use options::{StepOption, StepOptions};
pub use plan::Pipeline;
pub use run::Outcome;
pub use settings::{Observer, Settings, StepContext};
pub use step::{Step, StepKind};
