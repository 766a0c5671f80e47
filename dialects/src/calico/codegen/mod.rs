//! Machine code. Each folder knows only those before it:
//!
//! | Folder | Holds |
//! |---|---|
//! | `program` | Symbols, sections and relocations |
//! | `regalloc` | Liveness and register allocation, for any machine |
//! | `x86` | Instruction selection, the ABI and encoding |
//! | `object` | The ELF writer |
//! | `jit` | The loader that runs code in this process |

pub(super) mod jit;
pub(super) mod object;
pub(super) mod program;
mod regalloc;
pub(super) mod x86;

use irloom::pipeline::{Step, StepContext, StepOption};
use irloom::{Diagnostics, Ir};

use self::program::Tier;
use crate::calico::ir::Module;

fn write_object(ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let object = object::of_verified(ir, step.option("codegen").unwrap_or_default())?;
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
