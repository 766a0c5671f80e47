//! Joining two modules, as a linker does.

use irloom::pipeline::Merge;
use irloom::prelude::*;

use super::{ExternGlobal, Func, Global, Layout, Linkage, Module};

/// How firmly a symbol holds its name. The firmer of two stays.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Local,
    WeakDeclaration,
    Declaration,
    /// With its size.
    Common(u64),
    Weak,
    Definition,
}

fn claim(ir: &Ir, op: Op) -> Claim {
    let function = op.cast::<Func>(ir).map(|function| (function.linkage.get(ir), function.body.entry(ir).map(|_| 0)));
    let global = op
        .cast::<Global>(ir)
        .map(|global| (global.linkage.get(ir), Some(Layout::of(ir, global.value.get(ir).ty(ir)).size)));
    let declared = op
        .cast::<ExternGlobal>(ir)
        .map(|global| (if global.weak.get(ir) { Linkage::Weak } else { Linkage::External }, None));
    match function.or(global).or(declared) {
        Some((linkage, _)) if linkage.is_local() => Claim::Local,
        Some((Linkage::Weak, None)) => Claim::WeakDeclaration,
        Some((_, None)) => Claim::Declaration,
        Some((Linkage::Common, Some(size))) => Claim::Common(size),
        Some((Linkage::Weak, _)) => Claim::Weak,
        _ => Claim::Definition,
    }
}

impl Merge for Module {
    /// A definition takes the place of a declaration or a weak one, and a local symbol gives way by a new name.
    fn merge(&self, ir: &mut Ir, other: Op) -> Result<(), Diagnostics> {
        let (theirs, mut faults) = (Module::from_op(other).body, Diagnostics::new());
        let clash = |op: Op| Some((self.body.lookup(ir, op.symbol_name(ir)?)?, op));
        for (old, new) in theirs.ops(ir).filter_map(clash).collect::<Vec<_>>() {
            let name = old.symbol_name(ir).map(|name| name.text(ir).into_owned()).unwrap_or_default();
            match (claim(ir, old), claim(ir, new)) {
                (Claim::Definition, Claim::Definition) => {
                    faults.push(
                        Diagnostic::error(new.location(ir), format!("`@{name}` is defined twice"))
                            .with_note(old.location(ir), "it is first defined here"),
                    );
                }
                (first, second) if first == Claim::Local || second == Claim::Local => {
                    let is_free = |name: &Name| self.body.lookup(ir, *name).or(theirs.lookup(ir, *name)).is_none();
                    let fresh = (1u64..)
                        .map(|number| ir.name(format!("{name}.{number}")))
                        .find(is_free)
                        .ok_or("no name is free")?;
                    if second == Claim::Local { new } else { old }.rename_symbol(ir, fresh)?;
                }
                (first, second) => if second > first { old } else { new }.erase(ir),
            }
        }
        theirs.block(ir).move_ops_to(ir, InsertPoint::End(self.body.block(ir)));
        faults.into_result()
    }
}
