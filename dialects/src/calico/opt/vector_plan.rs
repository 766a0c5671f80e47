//! Whether a counted loop can run on vectors, and what has to be tested before it does.

use hashbrown::HashMap;
use irloom::prelude::*;

use super::counted_loop::CountedLoop;
use crate::calico::ir::*;

/// Beyond these, the tests and the copy cost more than they are likely to save.
const MAX_OPS: usize = 128;
const MAX_PAIRS: usize = 16;
const REGISTER_BITS: u32 = 128;

/// A load or a store.
pub(super) struct Access {
    pub(super) op: Op,
    pub(super) address: Item,
    pub(super) size: i64,
    /// It moves on by its size in each round. Any other is a load from one place.
    pub(super) walks: bool,
}

pub(super) struct Plan {
    pub(super) accesses: Vec<Access>,
    /// The accesses that must not overlap, by their indices.
    pub(super) pairs: Vec<(usize, usize)>,
    /// The phis that change by a number in each round, with that number.
    pub(super) inductions: Vec<(Op, i64)>,
    /// The phis that gather a result, and by what.
    pub(super) reductions: Vec<(Op, Operator)>,
    /// The ops that are needed for each lane, and not only for addresses, in order.
    pub(super) ops: Vec<Op>,
    pub(super) lanes: u32,
}

pub(super) fn is_lane(ty: Type) -> bool {
    ty.is_float() || matches!(ty.int_width(), Some(1 | 8 | 16 | 32 | 64))
}

/// The logarithm of the divisor, if that is a power of two from 2 on.
pub(super) fn power_of_two(ir: &Ir, divide: SDiv) -> Option<u32> {
    divide.rhs.constant::<i64>(ir).filter(|&divisor| divisor > 1 && divisor.count_ones() == 1).map(i64::ilog2)
}

/// Whether SSE2 does it for all lanes in a few instructions.
fn is_quick(ir: &Ir, inst: Inst) -> bool {
    use MathFunction::*;
    let width = || scalar_width(ir, inst.operand(ir, 0).ty(ir));
    let has_lanes =
        inst.operands(ir).all(|item| is_lane(item.ty(ir))) && inst.results(ir).all(|own| is_lane(own.ty(ir)));
    has_lanes
        && match inst {
            Inst::And(_)
            | Inst::Or(_)
            | Inst::Xor(_)
            | Inst::Select(_)
            | Inst::Trunc(_)
            | Inst::ZExt(_)
            | Inst::SExt(_) => true,
            Inst::FAdd(_)
            | Inst::FSub(_)
            | Inst::FMul(_)
            | Inst::FDiv(_)
            | Inst::FNeg(_)
            | Inst::FCmp(_)
            | Inst::FpExt(_)
            | Inst::FpTrunc(_) => true,
            Inst::Add(_) | Inst::Sub(_) => width() > 1,
            Inst::Mul(_) | Inst::ICmp(_) | Inst::SiToFp(_) => (8..=32).contains(&width()),
            Inst::SDiv(divide) => width() <= 32 && power_of_two(ir, divide).is_some(),
            Inst::UiToFp(_) => (8..=16).contains(&width()),
            Inst::Shl(_) | Inst::LShr(_) | Inst::AShr(_) => {
                width() > 1 && inst.operand(ir, 1).constant::<i64>(ir).is_some()
            }
            Inst::Math(math) => match math.function.get(ir) {
                Abs | Smax | Smin | Umax | Umin => (8..=32).contains(&width()),
                function => matches!(function, Fabs | Sqrt | Fmuladd | Minnum | Maxnum),
            },
            _ => false,
        }
}

/// By how much each integer or address of the body grows in a round, unless it wraps around. Wrapping can only make
/// it less, so if the whole way from the first round to the last is as long as it should be, each step is.
fn strides(ir: &Ir, counted: &CountedLoop, inductions: &[(Op, i64)]) -> HashMap<Item, i64> {
    let grows = |&&(phi, step): &&(Op, i64)| step == 1 || step > 1 && phi.result(ir, 0).ty(ir).is::<Ptr>(ir);
    let mut strides: HashMap<Item, i64> =
        inductions.iter().filter(grows).map(|&(phi, step)| (phi.result(ir, 0).into(), step)).collect();
    let mut has_stored = false;
    for inst in counted.ops(ir).into_iter().filter_map(|op| op.cast::<Inst>(ir)) {
        has_stored |= matches!(inst, Inst::Store(_));
        let of = |item: Item| if counted.is_invariant(ir, item) { Some(0) } else { strides.get(&item).copied() };
        let operand = |index| of(inst.operand(ir, index));
        let stride = match inst {
            // The tests see that no store touches it. They load it before the loop, so it must not wait for a store.
            Inst::Load(_) if !has_stored || counted.is_invariant(ir, inst.operand(ir, 0)) => {
                operand(0).filter(|&own| own == 0)
            }
            _ if inst.has(ir, Trait::Pure) && inst.operands(ir).all(|item| of(item) == Some(0)) => Some(0),
            Inst::Add(_) => operand(0).zip(operand(1)).map(|(lhs, rhs)| lhs + rhs).filter(|&sum| sum <= 1),
            Inst::Sub(_) if operand(1) == Some(0) => operand(0),
            Inst::SExt(_) | Inst::ZExt(_) if inst.result(ir, 0).ty(ir).int_width() <= Some(64) => operand(0),
            Inst::Gep(gep) => operand(0).and_then(|base| {
                gep.terms(ir).try_fold(base, |sum: i64, (index, scale)| {
                    sum.checked_add(of(index)?.checked_mul(scale).filter(|step| *step >= 0)?)
                })
            }),
            _ => None,
        };
        if let Some(stride) = stride {
            strides.insert(inst.result(ir, 0).into(), stride);
        }
    }
    strides
}

/// How a phi's value is combined with others on its way to the next round, if nothing else in the loop looks at it.
fn reduction(ir: &Ir, counted: &CountedLoop, phi: Op) -> Option<Operator> {
    use {IntPredicate::*, MathFunction::*};
    let (next, mut partial) = (counted.next(ir, phi)?, phi.result(ir, 0));
    let users = |value: Value| {
        Vec::from_iter(
            value
                .users(ir)
                .filter(|user| user.block(ir).is_some_and(|own| own == counted.body || own == counted.header)),
        )
    };
    let mut operator = None;
    while Item::from(partial) != next {
        let (own, op) = match users(partial)[..] {
            [op] => match op.cast::<Inst>(ir)? {
                Inst::Sub(sub) if sub.lhs.get(ir) == partial.into() => (Operator::Binary(BinaryKind::Add), op),
                inst @ (Inst::Add(_) | Inst::And(_) | Inst::Or(_) | Inst::Xor(_)) => {
                    (Operator::Binary(inst.binary_kind()?), op)
                }
                Inst::Math(math) if matches!(math.function.get(ir), Smax | Smin | Umax | Umin) => {
                    (Operator::Math(math.function.get(ir)), op)
                }
                _ => return None,
            },
            [first, second] => {
                let select = first.cast::<Select>(ir).or(second.cast(ir))?;
                let compare = select
                    .condition
                    .defined_by::<ICmp>(ir)
                    .filter(|own| [first, second].contains(own) && own.result.value(ir).has_one_use(ir))?;
                let predicate = match (compare.lhs.get(ir), compare.rhs.get(ir)) {
                    sides if sides == (select.if_true.get(ir), select.if_false.get(ir)) => compare.predicate.get(ir),
                    sides if sides == (select.if_false.get(ir), select.if_true.get(ir)) => {
                        compare.predicate.get(ir).swapped()
                    }
                    _ => return None,
                };
                let function = match predicate {
                    Sgt | Sge => Smax,
                    Slt | Sle => Smin,
                    Ugt | Uge => Umax,
                    Ult | Ule => Umin,
                    Eq | Ne => return None,
                };
                (Operator::Math(function), *select)
            }
            _ => return None,
        };
        if *operator.get_or_insert(own) != own {
            return None;
        }
        partial = op.result(ir, 0);
    }
    operator.filter(|_| users(partial) == [phi])
}

fn access(ir: &Ir, strides: &HashMap<Item, i64>, op: Op) -> Option<Access> {
    let (address, ty) = match op.cast::<Inst>(ir)? {
        Inst::Load(load) if load.is_plain(ir) => (load.address.get(ir), load.result.ty(ir)),
        Inst::Store(store) if store.is_plain(ir) => (store.address.get(ir), store.value.ty(ir)),
        _ => return None,
    };
    let (size, stays) =
        (Layout::of(ir, ty).size as i64, op.results(ir).any(|own| strides.get(&Item::Value(own)) == Some(&0)));
    let walks = strides.get(&address) == Some(&size) && is_lane(ty) && ty != Type::I1;
    (walks || stays && (is_lane(ty) || ty.is::<Ptr>(ir))).then_some(Access { op, address, size, walks })
}

pub(super) fn plan(ir: &Ir, counted: &CountedLoop) -> Option<Plan> {
    if counted.body.ops(ir).nth(MAX_OPS).is_some() {
        return None;
    }
    let (mut inductions, mut reductions) = (Vec::new(), Vec::new());
    for phi in counted.header.phis(ir) {
        match counted.step(ir, phi) {
            Some(step) => inductions.push((phi, step)),
            None => reductions.push((phi, reduction(ir, counted, phi)?)),
        }
    }
    let strides = strides(ir, counted, &inductions);
    let mut needed: Vec<Item> = reductions.iter().filter_map(|&(phi, _)| counted.next(ir, phi)).collect();
    let (mut ops, mut accesses) = (Vec::new(), Vec::new());
    for op in counted.ops(ir).into_iter().rev() {
        let inst = op.cast::<Inst>(ir)?;
        if matches!(inst, Inst::Load(_) | Inst::Store(_)) {
            let access = access(ir, &strides, op)?;
            let is_wanted = access.walks || needed.contains(&op.result(ir, 0).into());
            accesses.push(access);
            if !is_wanted {
                continue;
            }
            needed.extend(op.cast::<Store>(ir).map(|store| store.value.get(ir)));
        } else if op.results(ir).any(|result| needed.contains(&result.into())) {
            needed.extend(Some(op).filter(|_| is_quick(ir, inst))?.operands(ir));
        } else if op.has(ir, Trait::Pure) {
            continue;
        } else {
            return None;
        }
        ops.push(op);
    }
    ops.reverse();
    let mut pairs = Vec::new();
    for (later, second) in accesses.iter().enumerate() {
        let may_clash = |first: &Access| {
            (first.op.is::<Store>(ir) || second.op.is::<Store>(ir))
                && (first.address, first.size) != (second.address, second.size)
        };
        pairs.extend((0..later).filter(|&earlier| may_clash(&accesses[earlier])).map(|earlier| (earlier, later)));
    }
    // The narrowest elements fill a register, and the widest values at least two.
    let narrowest = accesses.iter().filter(|access| access.walks).map(|access| 8 * access.size as u32).min()?;
    let widest = needed.iter().map(|item| scalar_width(ir, item.ty(ir))).fold(narrowest, u32::max);
    let lanes = (REGISTER_BITS / narrowest).max(2 * REGISTER_BITS / widest);
    let is_worth_it = pairs.len() <= MAX_PAIRS
        && widest <= 8 * narrowest
        && counted.known_rounds(ir).is_none_or(|rounds| rounds >= 2 * i64::from(lanes));
    is_worth_it.then_some(Plan { accesses, pairs, inductions, reductions, ops, lanes })
}
