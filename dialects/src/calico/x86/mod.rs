//! The x86-64 back end: a [`Jit`], ELF objects through [`emit_object`], and the [`encoder`] under both.
//!
//! Both tiers lower each function to the same machine instructions, with the same calling convention, frame
//! and emitter. Between lowering and emitting, the optimised tier folds addresses and loads, lays out blocks
//! and allocates registers over the whole function.

mod allocate;
mod elf;
mod emit;
pub mod encoder;
mod flow;
mod jit;
mod lower;
mod machine;
mod program;
mod refine;
mod symbols;

use irloom::pipeline::{Step, StepContext, StepOption};
use irloom::{Diagnostics, Ir};
pub use jit::{Function, Jit, JitBuilder, Returned, Scalar, Signature};

use super::Module;
use program::Program;
use symbols::Destination;

/// What code generation spends its time on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// The least compile time.
    Fast,
    /// Fast code.
    #[default]
    Optimized,
}

impl std::str::FromStr for Tier {
    type Err = irloom::Diagnostic;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "fast" => Ok(Self::Fast),
            "optimized" => Ok(Self::Optimized),
            _ => Err("expected `fast` or `optimized`".into()),
        }
    }
}

impl std::fmt::Display for Tier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Fast => "fast",
            Self::Optimized => "optimized",
        })
    }
}

/// Verifies a `calico.module`, and compiles it to a position-independent ELF object. It works on any host.
pub fn emit_object(ir: &Ir, tier: Tier) -> Result<Vec<u8>, Diagnostics> {
    ir.verify()?;
    elf::write(&Program::compile(ir, tier, Destination::Object)?)
}

fn write_object(ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let object = elf::write(&Program::compile(ir, step.option("codegen").unwrap_or_default(), Destination::Object)?)?;
    Ok(irloom::io::write_output(step.argument(), |sink| sink.write_all(&object))?)
}

fn run(ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let entry = step.option("entry").unwrap_or_else(|| "main".to_owned());
    let tier = step.option("codegen").unwrap_or_default();
    step.set_exit_code(jit::run(ir, tier, &entry, &step.settings().program_arguments)?);
    Ok(())
}

pub(super) fn steps() -> Vec<Step> {
    let codegen = StepOption::value::<Tier>("codegen", "TIER", "`fast` to compile, or `optimized` to run [default]");
    let entry = StepOption::value::<String>("entry", "NAME", "The function to run [default: main]");
    let object = Step::backend("emit-obj", "Write an x86-64 ELF object", write_object).with_argument("FILE");
    let jit = Step::backend("jit", "Compile to memory and run, with the arguments after `--`", run).with_option(entry);
    [object, jit].map(|step| step.takes::<Module>().with_option(codegen.clone())).into()
}
