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

use irloom::prelude::*;

use self::program::Tier;
use crate::calico::ir::Module;

#[derive(StepOptions)]
struct TierOptions {
    /// `fast` to compile, or `optimized` to run
    #[option(value = "TIER", default = Tier::Optimized)]
    codegen: Tier,
}

#[derive(StepOptions)]
struct EntryOptions {
    /// The function to run
    #[option(value = "NAME", default = "main".to_owned())]
    entry: String,
    /// Print the number that it returns, which is otherwise the exit status
    print_result: bool,
}

fn write_object(ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let TierOptions { codegen } = step.options();
    let object = object::of_verified(ir, codegen)?;
    Ok(irloom::io::write_output(step.argument(), |sink| sink.write_all(&object))?)
}

fn run(ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let EntryOptions { entry, print_result } = step.options();
    let TierOptions { codegen } = step.options();
    step.set_exit_code(jit::run(ir, codegen, &entry, print_result, &step.settings().program_arguments)?);
    Ok(())
}

pub(super) fn steps() -> Vec<Step> {
    let object = Step::backend("emit-obj", "Write an x86-64 ELF object", write_object).with_argument("FILE");
    let jit = Step::backend("jit", "Compile to memory and run, with the arguments after `--`", run)
        .with_options::<EntryOptions>();
    [object, jit].map(|step| step.takes::<Module>().with_options::<TierOptions>()).into()
}
