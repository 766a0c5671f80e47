//! What the verifier needs to know of nearly every op, gathered with one lookup of each record.

use super::pool::NONE;
use super::storage::{OP_NAME, OWNED_BY_BLOCK};
use super::{Block, Ir, Item, Op};
use crate::core::Type;
use crate::core::definition::OpDef;

/// The types of an op's operands and then its results, if there are few.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Signature {
    pub(crate) types: [Type; Signature::MOST],
    pub(crate) operand_count: u16,
    pub(crate) result_count: u16,
}

impl Signature {
    const MOST: usize = 5;
}

pub(crate) struct Glance {
    pub(crate) signature: Signature,
    /// Each operand is a constant, or is defined above the op in its block, or in the entry block of its region.
    pub(crate) sees_its_operands: bool,
    /// Only such a constant can have an unsuitable type.
    pub(crate) has_interned_operand: bool,
    pub(crate) refers_to_symbols: bool,
    pub(crate) may_have_blocks_or_regions: bool,
}

impl Op {
    /// `None` if it has many operands and results, or no block.
    #[inline]
    pub(crate) fn glance(self, ir: &Ir) -> Option<Glance> {
        let data = ir.op_data(self);
        let (operands, results) = (ir.slots.run(data.operands), ir.values.run(data.results));
        if operands.len() + results.len() > Signature::MOST || data.block == NONE {
            return None;
        }
        let (mut types, mut sees_its_operands, mut has_interned_operand) = ([Type::NONE; Signature::MOST], true, false);
        let (mut entry, mut refers_to_symbols) = (None, false);
        let mut is_entry = |home: u32| {
            let first_block = || ir.regions.get(ir.blocks[data.block].region).map_or(NONE, |region| region.first_block);
            home != NONE && home == *entry.get_or_insert_with(first_block)
        };
        for (ty, slot) in types.iter_mut().zip(operands) {
            match ir.decode(slot.target) {
                Item::Constant(constant) => {
                    *ty = constant.ty(ir);
                    has_interned_operand |= constant.is_interned();
                    refers_to_symbols |= constant.has_symbols(ir);
                }
                Item::Value(value) => {
                    let value = &ir.values[value.index];
                    *ty = value.ty;
                    let (home, is_above) = match value.owner {
                        NONE => (NONE, false),
                        owner if owner & OWNED_BY_BLOCK == 0 => {
                            let definer = &ir.ops[owner];
                            (definer.block, definer.order < data.order)
                        }
                        owner => (owner & !OWNED_BY_BLOCK, true),
                    };
                    sees_its_operands &= if home == data.block { is_above } else { is_entry(home) };
                }
            }
        }
        types[operands.len()..].iter_mut().zip(results).for_each(|(ty, result)| *ty = result.ty);
        let attributes = ir.attributes.run(data.attributes);
        Some(Glance {
            signature: Signature { types, operand_count: operands.len() as u16, result_count: results.len() as u16 },
            sees_its_operands: sees_its_operands && !data.definition.is_phi(),
            has_interned_operand,
            refers_to_symbols: refers_to_symbols
                || attributes.iter().any(|entry| entry.key != OP_NAME && entry.value.has_symbols(ir)),
            may_have_blocks_or_regions: data.extra != NONE,
        })
    }
}

impl Block {
    /// Each op with its table, which for an unregistered op is a stand-in, and whether it may branch.
    #[inline]
    pub(crate) fn glances(self, ir: &Ir) -> impl Iterator<Item = (Op, &'static OpDef, bool)> + '_ {
        let mut next = ir.block_data(self).first_op;
        std::iter::from_fn(move || {
            let op = ir.op(next)?;
            let data = &ir.ops[next];
            next = data.next;
            Some((op, data.definition, data.extra != NONE))
        })
    }
}
