//! Joining two modules, as a linker does.

use irloom::interfaces::Merge;
use irloom::prelude::*;

use super::layout::Layout;
use super::linkage::{Linkage, Visibility};
use super::ops::{Alias, ExternGlobal, Func, Global, Module, used_flag};

/// How firmly a symbol holds its name. The firmer of two stays.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Local,
    WeakDeclaration,
    Declaration,
    Weak,
    /// With its size.
    Common(u64),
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
    let alias = op.cast::<Alias>(ir).map(|alias| (alias.linkage.get(ir), Some(0)));
    match function.or(global).or(declared).or(alias) {
        Some((linkage, _)) if linkage.is_local() => Claim::Local,
        Some((Linkage::Weak, None)) => Claim::WeakDeclaration,
        Some((_, None)) => Claim::Declaration,
        Some((Linkage::Common, Some(size))) => Claim::Common(size),
        Some((Linkage::Weak, _)) => Claim::Weak,
        _ => Claim::Definition,
    }
}

fn visibility(ir: &Ir, op: Op) -> Option<Attr<Option<Visibility>>> {
    let of_function = op.cast::<Func>(ir).map(|function| function.visibility);
    let of_global = op.cast::<Global>(ir).map(|global| global.visibility);
    let of_alias = op.cast::<Alias>(ir).map(|alias| alias.visibility);
    of_function.or(of_global).or(of_alias).or(op.cast::<ExternGlobal>(ir).map(|global| global.visibility))
}

/// Erases `loser`. What it asked of the symbol now holds for `winner`.
fn absorb(ir: &mut Ir, winner: Op, loser: Op) {
    if let (Some(kept), Some(lost)) = (visibility(ir, winner), visibility(ir, loser)) {
        let wanted = lost.get(ir);
        if kept.get(ir).is_none() || wanted == Some(Visibility::Hidden) {
            kept.set(ir, wanted);
        }
    }
    if let (Some(kept), Some(lost)) = (used_flag(ir, winner), used_flag(ir, loser))
        && lost.get(ir)
    {
        kept.set(ir, true);
    }
    if let (Some(kept), Some(lost)) = (winner.cast::<Global>(ir), loser.cast::<Global>(ir))
        && lost.linkage.get(ir) == Linkage::Common
        && lost.alignment(ir) > kept.alignment(ir)
    {
        let align = lost.alignment(ir) as u32;
        kept.align.set(ir, Some(align));
    }
    loser.erase(ir);
}

/// A number from 1 on that is free: the first, if those that are taken have no gap.
///
/// Each module that is joined may bring the same local name, so trying them in turn would be quadratic.
fn free_number(is_taken: impl Fn(u64) -> bool) -> u64 {
    let mut taken = 0_u64;
    let mut free = 1_u64;
    while is_taken(free) {
        // A file may have taken just the powers of two.
        taken = free;
        free = if free < 1 << 32 { free * 2 } else { free + 1 };
    }
    while free - taken > 1 {
        let middle = taken.midpoint(free);
        if is_taken(middle) {
            taken = middle;
        } else {
            free = middle;
        }
    }
    free
}

impl Merge for Module {
    /// A definition takes the place of a declaration or a weak one, and a local symbol gives way by a new name.
    fn merge(&self, ir: &mut Ir, other: Op) -> Result<(), Diagnostics> {
        let theirs = Module::from_op(other).body;
        let mut faults = Diagnostics::new();
        let mut renamings = Vec::new();
        let mut contests = Vec::new();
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
                    let numbered = |number| ir.name(format!("{name}.{number}"));
                    let is_taken = |name| self.body.lookup(ir, name).or(theirs.lookup(ir, name)).is_some();
                    let fresh = numbered(free_number(|number| is_taken(numbered(number))));
                    renamings.push((if second == Claim::Local { new } else { old }, fresh));
                }
                (first, second) => contests.push(if second > first { (new, old) } else { (old, new) }),
            }
        }
        ir.rename_symbols(&renamings)?;
        for (winner, loser) in contests {
            absorb(ir, winner, loser);
        }
        theirs.block(ir).move_ops_to(ir, InsertPoint::End(self.body.block(ir)));
        faults.into_result()
    }
}
