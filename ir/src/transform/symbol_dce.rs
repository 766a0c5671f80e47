//! Symbols that nothing refers to.

use crate::core::definition::RegionKind;
use crate::core::interfaces::Discardable;
use crate::core::parallel::map_pieces;
use crate::core::{AttributeKind, Ir, Op, SideTable};

fn is_discardable(ir: &Ir, op: Op) -> bool {
    let is_private_in_mlir = || {
        op.attribute(ir, ir.name("sym_visibility")).and_then(|visibility| visibility.get(ir))
            == Some(ir.name("private"))
    };
    op.symbol_name(ir).is_some()
        && op.results(ir).len() == 0
        && ir.ask::<dyn Discardable, _>(op, |symbol| symbol.is_discardable(ir)).unwrap_or_else(is_private_in_mlir)
}

/// What an op holds, short of what the members of its symbol tables hold.
#[derive(Default)]
struct Found {
    symbols: Vec<Op>,
    members: Vec<Op>,
}

fn search(ir: &Ir, holder: Op) -> Found {
    let (mut found, mut cursor) = (Found::default(), holder.cursor());
    while let Some(op) = cursor.next(ir) {
        if op != holder && op.parent_region(ir).is_some_and(|region| region.kind(ir) == RegionKind::SymbolTable) {
            found.members.push(op);
            cursor.skip_regions();
        } else if op.may_refer_to_symbols(ir) {
            op.for_each_symbol_reference(ir, |reference, kind| {
                let AttributeKind::Symbol(first, nested) = reference.kind(ir) else { return };
                let mut rest = nested.iter();
                let next = |scope: &Op| scope.member(ir, *rest.next()?, None);
                found.symbols.extend(std::iter::successors(op.find_symbol_of(ir, first, kind), next));
            });
        }
    }
    found
}

/// Erases the [`Discardable`] symbols that no other op reaches through references, and those marked
/// `sym_visibility = "private"` as in MLIR.
#[track_caller]
pub fn eliminate_dead_symbols(ir: &mut Ir, root: Op) -> usize {
    let (mut is_dead, mut reached) = (SideTable::<Op, bool>::new(), SideTable::<Op, Vec<Op>>::new());
    let (mut candidates, mut level) = (Vec::new(), vec![root]);
    // Level by level, so that the members of a table can be searched side by side.
    while !level.is_empty() {
        let found = map_pieces(&level, |ops| Vec::from_iter(ops.iter().map(|&op| search(ir, op))));
        for (op, Found { mut symbols, members }) in
            std::mem::take(&mut level).into_iter().zip(found.into_iter().flatten())
        {
            for &member in &members {
                is_dead[member] = true;
                if is_discardable(ir, member) { candidates.push(member) } else { symbols.push(member) }
            }
            reached[op] = symbols;
            level.extend(members);
        }
    }
    let mut pending = vec![root];
    while let Some(live) = pending.pop() {
        pending.extend(reached[live].iter().filter(|&&symbol| std::mem::take(&mut is_dead[symbol])));
    }
    let dead: Vec<Op> =
        candidates.into_iter().filter(|&op| is_dead[op] && !op.ancestors(ir).any(|around| is_dead[around])).collect();
    ir.erase(&dead, &[]);
    dead.len()
}
