//! Which bits of an integer are sure to be zero.

use irloom::prelude::*;

use crate::calico::ir::*;
use crate::calico::semantics::eval::bits_of;

/// How many ops deep the search goes.
const DEPTH: u32 = 4;

fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shr(64 - count.min(64)).unwrap_or(0)
}

/// The bits that `item` may have set. `None` if it is no integer of at most 64 bits.
fn possible_ones(ir: &Ir, item: Item, depth: u32) -> Option<u64> {
    let width = item.ty(ir).int_width().filter(|&width| width <= 64)?;
    let known = match item {
        Item::Constant(_) => bits_of(ir, item).map(|bits| bits.as_u64()),
        Item::Value(_) if depth == 0 => None,
        Item::Value(_) => item.defined_by::<Inst>(ir).and_then(|op| of_result(ir, op, width, depth - 1)),
    };
    Some(known.unwrap_or(u64::MAX) & low_bits(width))
}

fn of_result(ir: &Ir, op: Inst, width: u32, depth: u32) -> Option<u64> {
    let operand = |index| possible_ones(ir, op.operand(ir, index), depth);
    let count = || Some((bits_of(ir, op.operand(ir, 1))?.as_u64() % u64::from(width)) as u32);
    // With no bit above the highest of `most`.
    let up_to = |most: u64| low_bits(64 - most.leading_zeros());
    Some(match op {
        Inst::And(_) => operand(0)? & operand(1)?,
        Inst::Or(_) | Inst::Xor(_) => operand(0)? | operand(1)?,
        Inst::Select(_) => operand(1)? | operand(2)?,
        Inst::ZExt(_) | Inst::Trunc(_) => operand(0)?,
        Inst::Shl(_) => count().and_then(|count| Some(operand(0)? << count))?,
        Inst::LShr(_) => count().map_or_else(|| operand(0).map(up_to), |count| Some(operand(0)? >> count))?,
        Inst::UDiv(_) => up_to(operand(0)?),
        Inst::URem(_) => up_to(operand(0)?.min(operand(1)?.saturating_sub(1))),
        Inst::Add(_) => {
            let (first, second) = (operand(0)?, operand(1)?);
            up_to(first.saturating_add(second)) & !low_bits((first | second).trailing_zeros())
        }
        Inst::Mul(_) => {
            let (first, second) = (operand(0)?, operand(1)?);
            up_to(first.saturating_mul(second)) & !low_bits(first.trailing_zeros() + second.trailing_zeros())
        }
        _ => return None,
    })
}

pub(super) const HAS_ZEROS: &str = "has_zeros(%x, MASK) implies %x & MASK == 0";

pub(super) fn has_zeros(ir: &Ir, items: &[Item]) -> bool {
    possible_ones(ir, items[0], DEPTH).zip(bits_of(ir, items[1])).is_some_and(|(ones, mask)| ones & mask.as_u64() == 0)
}
