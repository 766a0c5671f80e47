//! The root of a program.

use irloom::interfaces::Merge;
use irloom::prelude::*;

/// A translation unit.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.module", implements(Merge), is(TopLevel), verify = Self::check)]
#[syntax("[target $triple] $body")]
#[non_exhaustive]
pub struct Module {
    /// The target, which must be x86-64 Linux.
    #[default("x86_64-pc-linux-gnu")]
    pub triple: Attr<String>,
    /// Its functions and globals.
    pub body: SymbolTable,
}

impl Module {
    /// Makes a new module the root of `ir`, and moves the old root's ops into it, as a lowering to calico does last.
    #[track_caller]
    pub fn replace_root(ir: &mut Ir) -> Self {
        let (old, location) = (ir.root(), ir.root().location(ir));
        let new = Self::build(Builder::detached(ir).set_location(location));
        let blocks = old.regions(ir).flat_map(|region| region.blocks(ir));
        let end = InsertPoint::End(new.body.block(ir));
        for block in Vec::from_iter(blocks) {
            block.move_ops_to(ir, end);
        }
        ir.set_root(*new);
        new
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let triple = self.triple.get(ir);
        ensure!(
            triple.starts_with("x86_64-") && triple.contains("linux") && !triple.ends_with("x32"),
            "the target `{triple}` is not x86-64 Linux"
        );
        Ok(())
    }
}
