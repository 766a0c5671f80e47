//! Edits inside an op: its operands, its attributes, and the arguments of its blocks.

use irloom::definition::{Arity, Role};
use irloom::transform::regions_in;
use irloom::{Attribute, AttributeKind, Block, InsertPoint, Ir, Item, Name, Op, OpParts, Type, TypeKind};

use super::editor::{Editor, mentions_symbol};

/// An op's place, which outlasts the op being made anew: its block, and its position there.
#[derive(Clone, Copy)]
pub(super) struct Slot(Option<(Block, usize)>);

impl Slot {
    fn op(self, ir: &Ir) -> Op {
        self.0.and_then(|(block, position)| block.ops(ir).nth(position)).unwrap_or_else(|| ir.root())
    }
}

/// Every op, with the root first.
fn slots(ir: &Ir) -> impl Iterator<Item = (Slot, Op)> {
    let blocks = regions_in(ir, ir.root()).into_iter().flat_map(|region| region.blocks(ir));
    let inner = blocks.flat_map(|block| block.ops(ir).enumerate().map(move |(at, op)| (Slot(Some((block, at))), op)));
    [(Slot(None), ir.root())].into_iter().chain(inner)
}

/// Puts an op with changed parts in the place of `old`. Its blocks stay the same ones.
fn remake(ir: &mut Ir, old: Op, change: impl FnOnce(&Ir, &mut OpParts)) {
    let mut parts = old.to_parts(ir);
    change(ir, &mut parts);
    for region in &mut parts.regions {
        let new = ir.detached_region();
        for block in Vec::from_iter(region.blocks(ir)) {
            block.move_to_end(ir, new);
        }
        *region = new;
    }
    let new = ir.create_from_parts(&parts);
    match old.block(ir) {
        Some(_) => new.move_to(ir, InsertPoint::Before(old)),
        None => ir.set_root(new),
    }
    for (from, to) in old.results(ir).zip(new.results(ir)) {
        to.inherit_name(ir, from);
        from.replace_all_uses(ir, to);
    }
    old.erase(ir);
}

/// The group that holds an operand, if it may have one fewer.
fn shrinkable_group(ir: &Ir, op: Op, index: usize) -> Option<usize> {
    let fields = op.definition(ir).filter(|_| !op.is_phi(ir))?.fields(Role::Operand);
    let group = (0..fields.len()).find(|&group| op.group(ir, Role::Operand, group).contains(&index))?;
    fields[group].arity().allows(op.group(ir, Role::Operand, group).len() - 1).then_some(group)
}

pub(super) fn optional_operands(ir: &Ir) -> Vec<(Slot, usize)> {
    let of_op = |(slot, op): (Slot, Op)| {
        let may_go = move |&index: &usize| op.definition(ir).is_none() || shrinkable_group(ir, op, index).is_some();
        (0..op.operands(ir).len()).filter(may_go).map(move |index| (slot, index))
    };
    slots(ir).flat_map(of_op).collect()
}

pub(super) fn drop_operand(editor: &mut Editor<'_>, (slot, index): (Slot, usize)) {
    let op = slot.op(&editor.ir);
    remove_operand(&mut editor.ir, op, index);
}

fn remove_operand(ir: &mut Ir, op: Op, index: usize) {
    if op.definition(ir).is_none() {
        remake(ir, op, |_, parts| _ = parts.operands.remove(index));
    } else if let Some(group) = shrinkable_group(ir, op, index) {
        let others = op.group(ir, Role::Operand, group).filter(|&other| other != index);
        op.set_operand_group(ir, group, &Vec::from_iter(others.map(|other| op.operand(ir, other))));
    }
}

/// The operands that are values, or that could be but name a symbol.
pub(super) fn references(ir: &Ir) -> Vec<(Op, usize)> {
    let refers = |item: Item| item.as_constant().is_none_or(|own| own.ty(ir) != Type::NONE && mentions_symbol(ir, own));
    let of_op =
        |op: Op| op.operands(ir).enumerate().filter(|&(_, item)| refers(item)).map(move |(index, _)| (op, index));
    ir.root().walk(ir).flat_map(of_op).collect()
}

pub(super) fn make_constant(editor: &mut Editor<'_>, (op, index): (Op, usize)) {
    if let Some(constant) = editor.constant(op.operand(&editor.ir, index).ty(&editor.ir)) {
        op.set_operand(&mut editor.ir, index, constant);
    }
}

pub(super) fn unused_arguments(ir: &Ir) -> Vec<(Block, usize)> {
    let blocks = regions_in(ir, ir.root()).into_iter().flat_map(|region| region.blocks(ir));
    let of_block = |block: Block| {
        let unused = block.arguments(ir).enumerate().filter(|(_, argument)| !argument.is_used(ir));
        unused.map(move |(index, _)| (block, index))
    };
    blocks.flat_map(of_block).collect()
}

/// Also drops what branches pass for it, and its place in a function type that lists the block's arguments.
pub(super) fn drop_argument(editor: &mut Editor<'_>, (block, index): (Block, usize)) {
    let ir = &mut editor.ir;
    let types: Vec<Type> = block.arguments(ir).map(|argument| argument.ty(ir)).collect();
    for branch in Vec::from_iter(block.branches(ir)) {
        let op = branch.op;
        let passes_all = |ir: &Ir| op.successors(ir).len() == 1 && op.operands(ir).len() == types.len();
        let passed = || op.successor_arguments(ir, branch.index).or(passes_all(ir).then_some(0..types.len()));
        if let Some(operand) = passed().and_then(|mut range| range.nth(index)) {
            remove_operand(ir, op, operand);
        }
    }
    block.erase_argument(ir, index);
    let Some(owner) = block.parent(ir).filter(|_| block.previous(ir).is_none()) else { return };
    for (name, value) in named_attributes(ir, &owner.to_parts(ir)) {
        if let AttributeKind::Type(ty) = value.kind(ir)
            && let TypeKind::Function { inputs, results } = ty.kind(ir)
            && inputs == types
        {
            let inputs = [&inputs[..index], &inputs[index + 1..]].concat();
            let ty = Type::function(ir, &inputs, results);
            owner.set_attribute(ir, name, Attribute::untyped(ir, AttributeKind::Type(ty)));
        }
    }
}

fn properties<'i>(ir: &'i Ir, parts: &OpParts) -> &'i [(Name, Attribute)] {
    match parts.properties.map(|properties| properties.kind(ir)) {
        Some(AttributeKind::Dictionary(entries)) => entries,
        _ => &[],
    }
}

fn named_attributes(ir: &Ir, parts: &OpParts) -> Vec<(Name, Attribute)> {
    [properties(ir, parts), &parts.attributes].concat()
}

/// Gives an attribute the value that `change` returns, or removes it.
fn change_attribute(ir: &mut Ir, op: Op, name: Name, change: impl Fn(&Ir, Attribute) -> Option<Attribute>) {
    remake(ir, op, |ir, parts| {
        let changed = |entries: &[(Name, Attribute)]| -> Vec<(Name, Attribute)> {
            let new = |&(key, value)| Some((key, if key == name { change(ir, value)? } else { value }));
            entries.iter().filter_map(new).collect()
        };
        if !properties(ir, parts).is_empty() {
            let entries = changed(properties(ir, parts));
            parts.properties =
                (!entries.is_empty()).then(|| Attribute::untyped(ir, AttributeKind::Dictionary(&entries)));
        }
        parts.attributes = changed(&parts.attributes);
    });
}

/// Those that an op's definition does not demand.
pub(super) fn attributes(ir: &Ir) -> Vec<(Slot, Name)> {
    let of_op = |(slot, op): (Slot, Op)| {
        let fields = op.definition(ir).map(|definition| definition.fields(Role::Attribute));
        let may_go = move |name: &Name| {
            let field = fields.and_then(|fields| fields.iter().find(|field| field.name() == name.text(ir)));
            field.is_none_or(|field| field.arity() != Arity::One || field.default_value(ir).is_some())
                && (fields.is_none() || name.text(ir) != "operandSegmentSizes")
        };
        let names = named_attributes(ir, &op.to_parts(ir)).into_iter().map(|(name, _)| name);
        names.filter(may_go).map(move |name| (slot, name))
    };
    slots(ir).flat_map(of_op).collect()
}

pub(super) fn drop_attribute(editor: &mut Editor<'_>, (slot, name): (Slot, Name)) {
    let op = slot.op(&editor.ir);
    change_attribute(&mut editor.ir, op, name, |_, _| None);
}

/// The elements of attributes that are lists or dictionaries.
pub(super) fn elements(ir: &Ir) -> Vec<(Slot, Name, usize)> {
    let mut elements = Vec::new();
    for (slot, op) in slots(ir) {
        for (name, value) in named_attributes(ir, &op.to_parts(ir)) {
            if matches!(value.kind(ir), AttributeKind::List(_) | AttributeKind::Dictionary(_)) {
                elements.extend((0..value.children(ir).count()).map(|index| (slot, name, index)));
            }
        }
    }
    elements
}

pub(super) fn drop_element(editor: &mut Editor<'_>, (slot, name, index): (Slot, Name, usize)) {
    fn without<T: Copy>(items: &[T], index: usize) -> Vec<T> {
        items.iter().enumerate().filter(|&(at, _)| at != index).map(|(_, &item)| item).collect()
    }
    let op = slot.op(&editor.ir);
    change_attribute(&mut editor.ir, op, name, |ir, value| {
        Some(match value.kind(ir) {
            AttributeKind::List(items) => Attribute::new(ir, AttributeKind::List(&without(items, index)), value.ty(ir)),
            AttributeKind::Dictionary(entries) => {
                Attribute::new(ir, AttributeKind::Dictionary(&without(entries, index)), value.ty(ir))
            }
            _ => value,
        })
    });
}
