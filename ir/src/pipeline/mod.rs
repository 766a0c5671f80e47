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
mod local;
mod merge;
mod plan;
mod run;
mod settings;
mod step;

pub(crate) use builtin_steps::builtin_steps;
pub use plan::{Observer, Pipeline};
pub use run::Outcome;
pub use settings::{Settings, StepContext};
pub use step::{Step, StepKind, StepOption};
