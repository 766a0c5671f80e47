//! Symbols that nothing refers to.

use super::regions_in;
use crate::definition::RegionKind;
use crate::interfaces::Discardable;
use crate::{AttributeKind, Ir, Op, SideTable};

fn is_discardable(ir: &Ir, op: Op) -> bool {
    let is_private_in_mlir = || {
        op.attribute(ir, ir.name("sym_visibility")).and_then(|visibility| visibility.get(ir))
            == Some(ir.name("private"))
    };
    op.symbol_name(ir).is_some()
        && op.results(ir).len() == 0
        && ir.interface::<dyn Discardable>(op).map_or_else(is_private_in_mlir, |symbol| symbol.is_discardable(ir))
}

/// Erases the [`Discardable`] symbols that no other op reaches through references, and those marked
/// `sym_visibility = "private"` as in MLIR.
#[track_caller]
pub fn eliminate_dead_symbols(ir: &mut Ir, root: Op) -> usize {
    let tables = regions_in(ir, root).into_iter().filter(|region| region.kind(ir) == RegionKind::SymbolTable);
    let candidates: Vec<Op> = tables.flat_map(|table| table.ops(ir)).filter(|&op| is_discardable(ir, op)).collect();
    let (mut is_dead, mut pending) = (SideTable::<Op, bool>::new(), vec![root]);
    candidates.iter().for_each(|&op| is_dead[op] = true);
    while let Some(live) = pending.pop() {
        let mut cursor = live.cursor();
        while let Some(op) = cursor.next(ir) {
            if is_dead[op] {
                cursor.skip_regions();
                continue;
            }
            op.for_each_symbol_reference(ir, |reference, kind| {
                let AttributeKind::Symbol(first, nested) = reference.kind(ir) else { return };
                let mut rest = nested.iter();
                let path = std::iter::successors(op.find_symbol_of(ir, first, kind), |scope| {
                    scope.member(ir, *rest.next()?, None)
                });
                pending.extend(path.filter(|&found| std::mem::take(&mut is_dead[found])));
            });
        }
    }
    let dead: Vec<Op> =
        candidates.into_iter().filter(|&op| is_dead[op] && !op.ancestors(ir).any(|around| is_dead[around])).collect();
    ir.erase(&dead, &[]);
    dead.len()
}
