//! `--convert-to-calico`: MLIR's standard dialects become calico, and so machine code.
//!
//! It reads one IR and writes another, so a failure leaves the first as it was. Each value becomes a list of items, its
//! parts: a number or a function has one, and a memref has those that `types` describes.

mod c_interface;
mod control;
mod emitter;
mod floats;
mod functions;
mod lowering;
mod memory;
mod numbers;
mod printing;
mod symbols;
mod types;

use std::collections::BTreeSet;

use irloom::builtin::Module;
use irloom::prelude::*;

use self::emitter::Emitter;
use self::lowering::Lowering;

/// The pass `--convert-to-calico`.
pub fn step() -> Step {
    let help = "Lower MLIR's func, arith, cf, scf, memref, index and math to calico";
    let run = |ir: &mut Ir, _: &StepContext<'_>| {
        *ir = convert(ir)?;
        Ok(())
    };
    Step::pass("convert-to-calico", help, run).takes::<Module>().gives::<crate::calico::Module>().giving_way()
}

/// The `calico.module` that does what a verified module of the standard dialects does.
///
/// # Errors
/// In each function or global that cannot be lowered, at the first op that is the cause.
pub fn convert(ir: &Ir) -> Result<Ir, Diagnostics> {
    let module = ir.root().cast::<Module>(ir).ok_or("only a `builtin.module` can be lowered to calico")?;
    let lower = |renamed: &BTreeSet<String>| {
        let emitter = Emitter::new(ir, module.location(ir));
        Lowering::new(ir, &emitter, renamed).module(module)?;
        Ok::<_, Diagnostics>(emitter)
    };
    let emitter = lower(&BTreeSet::new())?;
    // A program's own `@exp` must not be taken for the C library's, which its `math.exp` calls.
    let is_defined = |name: &String| module.body.lookup(ir, ir.name(name)).is_some_and(|op| symbols::defines(ir, op));
    let clashes: BTreeSet<String> = emitter.library_names().into_iter().filter(is_defined).collect();
    Ok(if clashes.is_empty() { emitter } else { lower(&clashes)? }.finish())
}
