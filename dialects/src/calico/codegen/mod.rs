//! Machine code. Each folder knows only those before it:
//!
//! | Folder | Holds |
//! |---|---|
//! | `program` | Symbols, sections and relocations, and the `Target` that a machine implements |
//! | `regalloc` | The order of blocks, liveness, register allocation with its checker, and frames, for any machine |
//! | `debug` | Unwind tables and line tables |
//! | `x86` | Instruction selection, the ABI and encoding |
//! | `targets` | The choice of a machine. No folder after it names one |
//! | `object` | The ELF writer |
//! | `jit` | The loader that runs code in this process |

mod debug;
pub(super) mod jit;
pub(super) mod object;
pub(super) mod program;
mod regalloc;
mod targets;
pub(super) mod x86;

use irloom::prelude::*;

use self::jit::Jit;
use self::program::{DebugInfo, Options, Tier};
use crate::calico::ir::Module;

#[derive(StepOptions)]
struct CodeOptions {
    /// `fast` to compile, or `optimized` to run
    #[option(value = "TIER", default = Tier::Optimized)]
    codegen: Tier,
    /// Write line tables: `always`, `never`, or `auto` for code from any file but LLVM IR without debug information
    #[option(value = "WHEN", default = DebugInfo::Auto)]
    debug_info: DebugInfo,
}

#[derive(StepOptions)]
struct ProfileOptions {
    /// List the functions in /tmp/perf-PID.map, so that `perf` can name them
    perf_map: bool,
}

fn options(step: &StepContext<'_>) -> Options {
    let CodeOptions { codegen, debug_info } = step.options();
    Options { tier: codegen, debug_info, checks: step.settings().verify_each }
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
    let object = object::of_verified(ir, options(step))?;
    Ok(irloom::io::write_output(step.argument(), |sink| sink.write_all(&object))?)
}

fn run(ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let EntryOptions { entry, print_result } = step.options();
    let mut builder = Jit::builder().perf_map(step.options::<ProfileOptions>().perf_map);
    builder.options = options(step);
    step.set_exit_code(jit::run(ir, &builder, &entry, print_result, &step.settings().program_arguments)?);
    Ok(())
}

pub(super) fn steps() -> Vec<Step> {
    let object = Step::backend("emit-obj", "Write an x86-64 ELF object", write_object).with_argument("FILE");
    let jit = Step::backend("jit", "Compile to memory and run, with the arguments after `--`", run)
        .with_options::<EntryOptions>()
        .with_options::<ProfileOptions>();
    [object, jit].map(|step| step.takes::<Module>().with_options::<CodeOptions>()).into()
}
