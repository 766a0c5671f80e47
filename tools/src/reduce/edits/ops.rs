//! Edits of whole ops and regions.

use irloom::definition::RegionKind;
use irloom::transform::regions_in;
use irloom::{Block, InsertPoint, Ir, Op, Region, Trait};

use super::editor::{Editor, Place, is_terminator};

/// The ops that the root holds, then those that they hold, and so on.
fn levels(ir: &Ir) -> impl Iterator<Item = Vec<Op>> {
    let inside = move |ops: &Vec<Op>| {
        let inner: Vec<Op> = ops.iter().flat_map(|op| op.regions(ir)).flat_map(|region| region.ops(ir)).collect();
        (!inner.is_empty()).then_some(inner)
    };
    std::iter::successors(inside(&vec![ir.root()]), inside)
}

pub(super) fn depth(ir: &Ir) -> usize {
    levels(ir).count()
}

/// Erasing such an op would spoil every batch that it is part of, so they get a turn of their own.
fn may_be_terminator(ir: &Ir, op: Op) -> bool {
    let is_last_unknown = op.definition(ir).is_none() && op.next(ir).is_none();
    is_terminator(ir, op)
        || is_last_unknown && op.parent_region(ir).is_some_and(|region| region.kind(ir) != RegionKind::SymbolTable)
}

pub(super) fn at_depth(ir: &Ir, depth: usize) -> Vec<Op> {
    levels(ir).nth(depth - 1).into_iter().flatten().filter(|&op| !may_be_terminator(ir, op)).collect()
}

pub(super) fn possible_terminators(ir: &Ir) -> Vec<Op> {
    let may_go = |op: Op| op.parent_region(ir).is_some_and(|region| !region.has_control_flow(ir));
    ir.root().walk(ir).filter(|&op| may_go(op) && may_be_terminator(ir, op)).collect()
}

pub(super) fn erase(editor: &mut Editor<'_>, op: Op) {
    let ir = &editor.ir;
    if op.is_erased(ir) {
        return;
    }
    // A cast in the place of an op that depends on nothing would gain nothing.
    let is_leaf = op.regions(ir).len() == 0
        && op.operands(ir).all(|item| item.as_constant().is_some_and(|own| !super::editor::mentions_symbol(ir, own)));
    let needs_cast = |result: irloom::Value| {
        result.is_used(ir) && editor.existing_stand_in(result.ty(ir), Place::before(ir, op), None).is_none()
    };
    if !(is_leaf && op.results(ir).any(needs_cast)) {
        editor.erase(op);
    }
}

/// Each with its first block, by which one can tell whether it is still there.
pub(super) fn filled_regions(ir: &Ir) -> Vec<(Region, Block)> {
    let may_be_empty = |region: &Region| matches!(region.kind(ir), RegionKind::ControlFlow | RegionKind::Unknown);
    let regions = regions_in(ir, ir.root()).into_iter().filter(may_be_empty);
    regions.filter_map(|region| Some((region, region.entry(ir)?))).collect()
}

pub(super) fn empty_region(editor: &mut Editor<'_>, (region, entry): (Region, Block)) {
    if !entry.is_erased(&editor.ir) {
        editor.erase_blocks(&Vec::from_iter(region.blocks(&editor.ir)));
    }
}

/// Each block that is a whole region, and whether its last op is to be kept.
pub(super) fn wrappers(ir: &Ir) -> Vec<(Block, bool)> {
    let inner = ir.root().walk(ir).skip(1).filter(|&op| !is_terminator(ir, op)).flat_map(|op| op.regions(ir));
    let blocks = inner.filter_map(|region| region.entry(ir).filter(|entry| entry.next(ir).is_none()));
    let lasts: Vec<(Block, Op)> = blocks.filter_map(|block| Some((block, block.last_op(ir)?))).collect();
    let dropping = lasts.iter().filter(|(_, last)| may_be_terminator(ir, *last)).map(|&(block, _)| (block, false));
    let keeping = lasts.iter().filter(|(_, last)| !last.has(ir, Trait::Terminator)).map(|&(block, _)| (block, true));
    dropping.chain(keeping).collect()
}

/// Replaces an op by what one of its regions holds.
pub(super) fn unwrap(editor: &mut Editor<'_>, (block, keeps_last): (Block, bool)) {
    let Some(owner) = Some(block).filter(|block| !block.is_erased(&editor.ir)).and_then(|own| own.parent(&editor.ir))
    else {
        return;
    };
    if let Some(last) = block.last_op(&editor.ir).filter(|_| !keeps_last) {
        editor.erase(last);
    }
    let place = Place::before(&editor.ir, owner);
    for argument in Vec::from_iter(block.arguments(&editor.ir)) {
        editor.release(argument, place);
    }
    block.move_ops_to(&mut editor.ir, InsertPoint::Before(owner));
    editor.erase(owner);
}
