//! LLVM IR as text, both ways, with no link to LLVM.

mod attributes;
mod constant;
mod export;
mod export_instruction;
mod function;
mod instruction;
mod intrinsic;
mod module;
mod scanner;
mod types;

pub use export::to_llvm;
use irloom::io::write_output;
use irloom::pipeline::Step;
pub use module::from_llvm;

use crate::calico::ir::Module;

pub(super) fn steps() -> [Step; 2] {
    [
        Step::frontend("from-llvm", "Read LLVM IR text", |input, step| Ok(from_llvm(step, input)?)).gives::<Module>(),
        Step::backend("to-llvm", "Write LLVM IR text", |ir, step| {
            let pieces = export::pieces(ir)?;
            Ok(write_output(step.argument(), |out| {
                pieces.iter().try_for_each(|piece| out.write_all(piece.as_bytes()))
            })?)
        })
        .with_argument("FILE")
        .takes::<Module>(),
    ]
}
