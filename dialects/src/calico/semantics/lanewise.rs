//! The ops that treat a vector as so many scalars.

use irloom::prelude::*;

use super::eval::{self, Bits, bits_of, constant_of};
use crate::calico::ir::*;

/// Whether each lane of its result depends only on the same lane of its operands.
pub(crate) fn applies_to(inst: Inst) -> bool {
    match inst {
        Inst::ICmp(_) | Inst::FCmp(_) | Inst::FNeg(_) | Inst::Math(_) | Inst::Blend(_) => true,
        Inst::Bitcast(_) => false,
        _ => inst.binary_kind().is_some() || inst.cast_kind().is_some(),
    }
}

/// What such an op gives for scalars, or for one lane, or why it traps. `None` if that is the C library's affair.
#[inline]
pub(crate) fn compute(ir: &Ir, inst: Inst, inputs: &[Bits]) -> Result<Option<Bits>, &'static str> {
    let width_of = |ty| scalar_width(ir, lane_type(ir, ty));
    let width = width_of(inst.operand(ir, 0).ty(ir));
    let result_width = || width_of(inst.result(ir, 0).ty(ir));
    Ok(match inst {
        Inst::ICmp(compare) => Some(eval::compare(compare.predicate.get(ir), inputs[0], inputs[1], width).into()),
        Inst::FCmp(compare) => {
            Some(eval::compare_floats(compare.predicate.get(ir), inputs[0], inputs[1], width).into())
        }
        Inst::FNeg(_) => Some(inputs[0] ^ Bits::ONE << (width - 1)),
        Inst::Blend(_) => Some(if inputs[0] == 0 { inputs[2] } else { inputs[1] }),
        Inst::Math(math) => {
            eval::math(math.function.get(ir), inputs, width).map(|(bits, _)| eval::truncate(bits, result_width()))
        }
        _ if let Some(kind) = inst.binary_kind() => Some(eval::binary(kind, inputs[0], inputs[1], width)?),
        _ => inst.cast_kind().map(|kind| eval::cast(kind, inputs[0], width, result_width())),
    })
}

/// The lanes of a constant vector.
pub(crate) fn members(context: &Context, item: Item) -> Option<Vec<Attribute>> {
    let constant = item.as_constant()?;
    let Vector { length, element, .. } = lanes(context, constant.ty(context))?;
    Some(match Constant::of(context, constant)? {
        Constant::Aggregate(members) => members.to_vec(),
        Constant::Zero => vec![Constant::zero(context, element); length as usize],
        _ => vec![Undef.intern(context, element); length as usize],
    })
}

/// The lanes of a constant vector, if each is a number.
pub(crate) fn numbers(context: &Context, item: Item) -> Option<Vec<Bits>> {
    members(context, item)?.into_iter().map(|lane| bits_of(context, lane.into())).collect()
}

/// The number in all the lanes of a constant vector of integers.
pub(crate) fn same_in_each_lane(context: &Context, item: Item) -> Option<i64> {
    let numbers = numbers(context, item)?;
    let width = lane_type(context, item.as_constant()?.ty(context)).int_width()?;
    let first = numbers.first().filter(|first| numbers.iter().all(|number| number == *first))?;
    Some(eval::signed(*first, width).as_i64())
}

/// Folds such an op on vectors of numbers.
pub(super) fn fold(known: &Known<'_>, op: Op) -> Option<Item> {
    let inst = op.cast(known).filter(|&inst| applies_to(inst))?;
    let count = op.operands(known).len();
    let inputs = (0..count).map(|index| numbers(known, known.at(index))).collect::<Option<Vec<_>>>()?;
    let ty = op.result(known, 0).ty(known);
    let element = lane_type(known, ty);
    let lane = |index: usize| {
        let bits = compute(known, inst, &Vec::from_iter(inputs.iter().map(|input| input[index]))).ok()??;
        let is_nan = float_width(known, element).is_some_and(|width| eval::is_nan(bits, width));
        (!is_nan).then(|| constant_of(known, bits, element))
    };
    let members = (0..inputs[0].len()).map(lane).collect::<Option<Vec<_>>>()?;
    Some(Attribute::new(known, AttributeKind::List(&members), ty).into())
}

impl Fold for Blend {
    fn fold(&self, known: &Known<'_>) -> Option<Item> {
        let (if_true, if_false) = (known.get(self.if_true), known.get(self.if_false));
        match numbers(known, known.get(self.mask)) {
            _ if if_true == if_false => Some(if_true),
            Some(mask) if !mask.contains(&Bits::ZERO) => Some(if_true),
            Some(mask) if !mask.contains(&Bits::ONE) => Some(if_false),
            _ => fold(known, **self),
        }
    }
}

impl Fold for Shuffle {
    fn fold(&self, known: &Known<'_>) -> Option<Item> {
        let (picks, ty) = (self.picks.get(known), self.result.ty(known));
        if ty == self.first.ty(known) && (0..).zip(&picks).all(|(place, &pick)| pick == place) {
            return Some(known.get(self.first));
        }
        let sources = [members(known, known.get(self.first))?, members(known, known.get(self.second))?].concat();
        let zero = Constant::zero(known, lane_type(known, ty));
        let picked = Vec::from_iter(picks.iter().map(|&pick| sources.get(pick as usize).copied().unwrap_or(zero)));
        Some(Attribute::new(known, AttributeKind::List(&picked), ty).into())
    }
}
