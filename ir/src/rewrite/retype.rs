//! The pattern for an op that stays what it is, and only gets new types.

use super::Rewriter;
use super::types::TypeConverter;
use crate::core::definition::{OpDef, Role};
use crate::core::{AttrValue, Block, InsertPoint, Ir, Op, Trait, Type};

/// The attributes that are types, such as a function's signature, each with its index.
fn type_attributes(ir: &Ir, op: Op) -> impl Iterator<Item = (usize, Type)> {
    let count = op.definition(ir).map_or(0, |definition| definition.fields(Role::Attribute).len());
    (0..count).filter_map(move |index| Some((index, op.field_attribute(ir, index).get(ir)?)))
}

fn blocks(ir: &Ir, op: Op) -> impl Iterator<Item = Block> {
    op.regions(ir).flat_map(|region| region.blocks(ir))
}

fn is_block_converted(ir: &Ir, block: Block, converter: &TypeConverter) -> bool {
    let phis = block.phis(ir).flat_map(|phi| phi.results(ir));
    block.arguments(ir).chain(phis).all(|value| converter.keeps(ir, value.ty(ir)))
}

/// Whether [`retype`] has nothing to do.
pub(super) fn has_converted_types(ir: &Ir, op: Op, converter: &TypeConverter) -> bool {
    let (operands, results) = (op.operands(ir).map(|item| item.ty(ir)), op.results(ir).map(|result| result.ty(ir)));
    operands.chain(results).chain(type_attributes(ir, op).map(|(_, ty)| ty)).all(|ty| converter.keeps(ir, ty))
        && blocks(ir, op).all(|block| is_block_converted(ir, block, converter))
}

/// Why the op's fields cannot hold what their types become.
fn misfit(rw: &Rewriter<'_>, op: Op, definition: &OpDef) -> Option<String> {
    let operands = Vec::from_iter(op.operands(rw).map(|item| item.ty(rw)));
    let results = Vec::from_iter(op.results(rw).map(|result| result.ty(rw)));
    for (role, types) in [(Role::Operand, operands), (Role::Result, results)] {
        for (group, field) in definition.fields(role).iter().enumerate() {
            let count = op.group(rw, role, group).map(|index| rw.parts_of(types[index]).len()).sum();
            if !field.arity().allows(count) {
                return Some(format!("`{}` cannot hold the {count} values that it would become", field.name()));
            }
        }
    }
    let (_, ty) = type_attributes(rw, op).find(|&(_, ty)| rw.parts_of(ty).len() != 1)?;
    Some(format!("an attribute cannot hold the parts of `{}`", ty.display(rw)))
}

pub(super) fn retype(op: Op, rw: &mut Rewriter<'_>) -> Option<()> {
    let converter = rw.conversion?;
    let Some(definition) = op.definition(rw) else { return rw.decline("it is not registered") };
    if let Some(reason) = misfit(rw, op, definition) {
        return rw.decline(reason);
    }
    if op.successors(rw).any(|block| !is_block_converted(rw, block, converter)) {
        return rw.decline("it branches to a block that was not converted");
    }
    let operand_count = op.operands(rw).len();
    rw.convert_operands(op, 0..operand_count);
    for (index, ty) in Vec::from_iter(type_attributes(rw, op)) {
        let converted = rw.converted_type(ty).to_attribute(rw);
        op.set_field_attribute(rw, index, converted);
    }
    if op.has(rw, Trait::Constant) {
        let converted = converter.convert_constant(rw, op.field_attribute(rw, 0));
        op.set_field_attribute(rw, 0, converted);
    }
    for block in Vec::from_iter(blocks(rw, op)) {
        rw.convert_block(block);
    }
    if op.results(rw).all(|result| rw.parts_of(result.ty(rw)).len() == 1) {
        op.results(rw).for_each(|result| rw.retype(result, InsertPoint::after(rw, op)));
    } else {
        replace_with_split_results(op, rw);
    }
    Some(())
}

/// An op cannot gain or lose results, so a new one takes over its regions.
fn replace_with_split_results(op: Op, rw: &mut Rewriter<'_>) {
    let mut parts = op.to_parts(rw);
    parts.results = rw.converted_types(parts.results);
    let old_regions = std::mem::take(&mut parts.regions);
    parts.regions = old_regions.iter().map(|_| rw.detached_region()).collect();
    let new = rw.create_from_parts(&parts);
    rw.insert(new);
    for (index, from) in old_regions.into_iter().enumerate() {
        let into = new.region(rw, index);
        Vec::from_iter(from.blocks(rw)).into_iter().for_each(|block| block.move_to_end(rw, into));
    }
    rw.replace_root_with_op(new);
}
