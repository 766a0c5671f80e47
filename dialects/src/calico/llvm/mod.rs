//! LLVM IR as text, both ways, with no link to LLVM.

mod read;
mod write;

use irloom::io::write_output;
use irloom::pipeline::Step;
pub use read::from_llvm;
pub use write::to_llvm;

use crate::calico::ir::Module;

pub(super) fn steps() -> [Step; 2] {
    [
        Step::frontend("from-llvm", "Read LLVM IR text", |input, step| Ok(from_llvm(step, input)?)).gives::<Module>(),
        Step::backend("to-llvm", "Write LLVM IR text", |ir, step| {
            let text = write::Text::new(ir)?;
            Ok(write_output(step.argument(), |out| text.write(out))?)
        })
        .with_argument("FILE")
        .takes::<Module>(),
    ]
}
