//! Edits of branches and blocks. New terminators are modelled on the region's own, or found among the dialect's ops.

use std::collections::HashSet;

use irloom::analysis::reverse_post_order;
use irloom::definition::Role;
use irloom::transform::regions_in;
use irloom::{Block, InsertPoint, Ir, Item, Op, OpParts, Region, Trait};

use super::editor::{Editor, Place};

/// The regions whose branches have been edited.
#[derive(Default)]
pub(super) struct Rerouted {
    regions: Vec<RegionNotes>,
    /// Blocks that were unreachable before. They stay, since they may be what the test is after.
    strays: HashSet<Block>,
}

struct RegionNotes {
    region: Region,
    entry: Block,
    /// The region's own plainest terminators, with no successor and with one.
    models: [Option<Model>; 2],
}

/// A terminator, with the types of its operands in place of the values, which may go.
#[derive(Clone)]
struct Model {
    parts: OpParts,
    operand_types: Vec<irloom::Type>,
}

fn blocks(ir: &Ir) -> impl Iterator<Item = Block> {
    let regions = regions_in(ir, ir.root()).into_iter().filter(|region| region.has_control_flow(ir));
    regions.flat_map(|region| region.blocks(ir))
}

fn unreachable_in(ir: &Ir, region: Region) -> Vec<Block> {
    let reached: HashSet<Block> = reverse_post_order(ir, region).into_iter().collect();
    region.blocks(ir).filter(|block| !reached.contains(block)).collect()
}

fn model(ir: &Ir, region: Region, successors: usize) -> Option<Model> {
    let is_plain = |op: &Op| {
        let mut refers = false;
        op.for_each_symbol_reference(ir, |_, _| refers = true);
        !refers && op.successors(ir).len() == successors && op.regions(ir).len() == 0 && op.results(ir).len() == 0
    };
    let terminators = region.blocks(ir).filter_map(|block| block.terminator(ir)).filter(is_plain);
    // A return says more than `unreachable`, and lets a program run.
    let op = terminators.min_by_key(|op| (!op.has(ir, Trait::Return), op.operands(ir).len()))?;
    Some(Model { parts: op.to_parts(ir), operand_types: op.operands(ir).map(|item| item.ty(ir)).collect() })
}

/// Call this before the first edit to the branches of `block`'s region.
fn notes<'e>(editor: &'e mut Editor<'_>, block: Block) -> &'e RegionNotes {
    let (ir, Rerouted { regions, strays }) = (&editor.ir, &mut editor.rerouted);
    let region = block.parent_region(ir).expect("the block is in the IR");
    let position = regions.iter().rposition(|notes| notes.region == region).unwrap_or_else(|| {
        strays.extend(unreachable_in(ir, region));
        let entry = region.entry(ir).unwrap_or(block);
        regions.push(RegionNotes { region, entry, models: [0, 1].map(|count| model(ir, region, count)) });
        regions.len() - 1
    });
    &regions[position]
}

/// A detached terminator of `old`'s dialect that needs nothing but these operands and successors.
fn from_dialect(ir: &mut Ir, old: Op, operands: &[Item], successors: &[Block]) -> Option<Op> {
    let context = ir.context().clone();
    let mut kinds = context.registry().dialect(old.definition(ir)?.dialect())?.ops().to_vec();
    kinds.retain(|kind| kind.has(Trait::Terminator) && kind.fields(Role::Successor).len() == successors.len());
    kinds.sort_by_key(|kind| (kind.has(Trait::Return), kind.all_fields().count()));
    kinds.into_iter().find_map(|kind| {
        let mut parts = OpParts::new(ir.name(kind.name()));
        parts.operands = operands.to_vec();
        parts.blocks = successors.to_vec();
        parts.location = old.location(ir);
        let op = ir.create_from_parts(&parts);
        op.definition(ir).map(|_| op).or_else(|| {
            op.erase(ir);
            None
        })
    })
}

fn replace_terminator(editor: &mut Editor<'_>, old: Op, new: Op) {
    new.move_to(&mut editor.ir, InsertPoint::Before(old));
    // Stand-ins for its results must come before the new one.
    let place = Place::before(&editor.ir, new);
    for result in old.results(&editor.ir) {
        editor.release(result, place);
    }
    editor.erase(old);
}

/// Replaces a terminator by one that has no successor.
pub(super) fn leave_instead(editor: &mut Editor<'_>, old: Op) {
    let place = Place::before(&editor.ir, old);
    let new = match notes(editor, place.0).models[0].clone() {
        Some(Model { mut parts, operand_types }) => {
            for (item, ty) in parts.operands.iter_mut().zip(operand_types).filter(|(item, _)| item.as_value().is_some())
            {
                *item = editor.stand_in(ty, place, None);
            }
            Some(editor.ir.create_from_parts(&parts))
        }
        None => from_dialect(&mut editor.ir, old, &[], &[]),
    };
    if let Some(new) = new {
        replace_terminator(editor, old, new);
    }
}

pub(super) fn branching_blocks(ir: &Ir) -> Vec<Block> {
    blocks(ir).filter(|block| block.successors(ir).next().is_some()).collect()
}

pub(super) fn return_early(editor: &mut Editor<'_>, block: Block) {
    if let Some(old) =
        Some(block).filter(|block| !block.is_erased(&editor.ir)).and_then(|own| own.terminator(&editor.ir))
    {
        leave_instead(editor, old);
    }
}

/// Each successor of each terminator that has several.
pub(super) fn choices(ir: &Ir) -> Vec<(Op, usize)> {
    let terminators = blocks(ir).filter_map(|block| block.terminator(ir)).filter(|op| op.successors(ir).len() > 1);
    terminators.flat_map(|op| (0..op.successors(ir).len()).map(move |index| (op, index))).collect()
}

/// What a branch passes to a successor. Where that is not known, stand-ins.
fn arguments_passed(editor: &mut Editor<'_>, branch: Op, index: usize) -> Vec<Item> {
    let ir = &editor.ir;
    let types: Vec<_> = branch.successor(ir, index).arguments(ir).map(|argument| argument.ty(ir)).collect();
    let passes_all = branch.operands(ir).map(|item| item.ty(ir)).eq(types.iter().copied());
    match branch.successor_arguments(ir, index).or(passes_all.then_some(0..types.len())) {
        Some(range) => range.map(|index| branch.operand(ir, index)).collect(),
        None => {
            let place = Place::before(ir, branch);
            types.into_iter().map(|ty| editor.stand_in(ty, place, None)).collect()
        }
    }
}

/// Makes a terminator always take one successor.
pub(super) fn settle(editor: &mut Editor<'_>, (old, index): (Op, usize)) {
    if old.is_erased(&editor.ir) {
        return;
    }
    let block = Place::before(&editor.ir, old).0;
    let target = old.successor(&editor.ir, index);
    let model = notes(editor, block).models[1].clone();
    let arguments = arguments_passed(editor, old, index);
    let ir = &mut editor.ir;
    let new = from_dialect(ir, old, &arguments, &[target]).or_else(|| {
        let mut parts = model?.parts;
        parts.operands = arguments;
        parts.blocks = vec![target];
        Some(ir.create_from_parts(&parts))
    });
    match new {
        Some(new) => replace_terminator(editor, old, new),
        None => {
            let count = old.successors(ir).len();
            for index in 0..count {
                old.set_successor(ir, index, target);
            }
        }
    }
}

fn only_predecessor(ir: &Ir, block: Block) -> Option<Block> {
    let first = block.predecessors(ir).next().filter(|&first| first != block)?;
    block.predecessors(ir).all(|other| other == first).then_some(first)
}

pub(super) fn blocks_with_one_predecessor(ir: &Ir) -> Vec<Block> {
    blocks(ir).filter(|&block| only_predecessor(ir, block).is_some()).collect()
}

/// Appends a block to its only predecessor, which loses its other successors.
pub(super) fn merge(editor: &mut Editor<'_>, block: Block) {
    let ir = &editor.ir;
    if block.is_erased(ir) {
        return;
    }
    let Some(before) = only_predecessor(ir, block) else { return };
    let Some(branch) = before.terminator(ir) else { return };
    let index = branch.successors(ir).position(|target| target == block).unwrap_or(0);
    notes(editor, block);
    let passed = arguments_passed(editor, branch, index);
    let ir = &mut editor.ir;
    let through_phi =
        |phi: Op| phi.results(ir).zip(phi.incoming(ir).filter(|pair| pair.1 == before).map(|pair| pair.0));
    let replaced: Vec<_> = block.arguments(ir).zip(passed).chain(block.phis(ir).flat_map(through_phi)).collect();
    for (value, item) in replaced.into_iter().filter(|&(value, item)| item != Item::Value(value)) {
        value.replace_all_uses(ir, item);
    }
    // In an unreachable cycle the block's values can come back to it.
    let place = Place::before(ir, branch);
    for argument in Vec::from_iter(block.arguments(ir)) {
        editor.release(argument, place);
    }
    for phi in Vec::from_iter(block.phis(&editor.ir)) {
        editor.erase(phi);
    }
    editor.erase(branch);
    let ir = &mut editor.ir;
    while let Some(pair) = { before.outgoing(ir).next() } {
        pair.op.remove_incoming(ir, pair.index);
    }
    block.redirect_outgoing(ir, before);
    block.move_ops_to(ir, InsertPoint::End(before));
    if !block.arguments(ir).any(|argument| argument.is_used(ir)) {
        block.erase(ir);
    }
}

pub(super) fn unreachable_blocks(ir: &Ir) -> Vec<Block> {
    let regions = regions_in(ir, ir.root()).into_iter().filter(|region| region.has_control_flow(ir));
    regions.flat_map(|region| unreachable_in(ir, region)).collect()
}

/// Lets [`mend`] erase an unreachable block.
pub(super) fn abandon(editor: &mut Editor<'_>, block: Block) {
    notes(editor, block);
    editor.rerouted.strays.remove(&block);
}

/// Erases the blocks that the edits cut off, and the items of phis whose branches are gone.
pub(super) fn mend(editor: &mut Editor<'_>) {
    let Rerouted { regions, strays } = std::mem::take(&mut editor.rerouted);
    for RegionNotes { region, entry, .. } in regions {
        let ir = &editor.ir;
        if entry.is_erased(ir) {
            continue;
        }
        let mut pending: Vec<Block> =
            region.blocks(ir).filter(|block| *block == entry || strays.contains(block)).collect();
        let mut kept: HashSet<Block> = pending.iter().copied().collect();
        while let Some(block) = pending.pop() {
            pending.extend(block.successors(ir).filter(|&next| kept.insert(next)));
        }
        let (kept, lost): (Vec<Block>, Vec<Block>) = region.blocks(ir).partition(|block| kept.contains(block));
        // Dominance does not hold in unreachable blocks, so those that stay can use any value.
        let values =
            lost.iter().flat_map(|block| block.arguments(ir).chain(block.ops(ir).flat_map(|op| op.results(ir))));
        for value in Vec::from_iter(values) {
            editor.release(value, Place(entry, entry.first_op(&editor.ir)));
        }
        editor.erase_blocks(&lost);
        for block in kept {
            drop_stale_items(&mut editor.ir, block);
        }
    }
}

fn drop_stale_items(ir: &mut Ir, block: Block) {
    let predecessors: HashSet<Block> = block.predecessors(ir).collect();
    for phi in Vec::from_iter(block.phis(ir)) {
        while let Some(stale) = { phi.incoming(ir).position(|(_, from)| !predecessors.contains(&from)) } {
            phi.remove_incoming(ir, stale);
        }
    }
}
