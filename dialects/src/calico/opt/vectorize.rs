//! Puts a loop on vectors before a counted loop, which then runs only the rounds that are left over.
//!
//! Nothing is assumed of the pointers or of overflow. Before the new loop, tests show that each access walks through
//! consecutive elements, and that no store touches what another access does. If one fails, the old loop does it all.

use hashbrown::HashMap;
use irloom::Mapping;
use irloom::prelude::*;

use super::counted_loop::CountedLoop;
use super::phis::item_for;
use crate::calico::ir::*;

/// Beyond these, the tests and the copy cost more than they are likely to save.
const MAX_OPS: usize = 128;
const MAX_PAIRS: usize = 16;
const REGISTER_BITS: u32 = 128;

/// A load or a store.
struct Access {
    op: Op,
    address: Item,
    size: i64,
    /// It moves on by its size in each round. Any other is a load from one place.
    walks: bool,
}

struct Plan {
    accesses: Vec<Access>,
    /// The accesses that must not overlap, by their indices.
    pairs: Vec<(usize, usize)>,
    /// The phis that gather a result, and by what.
    reductions: Vec<(Op, Operator)>,
    /// The ops that are needed for each lane, and not only for addresses, in order.
    ops: Vec<Op>,
    lanes: u32,
}

fn is_lane(ty: Type) -> bool {
    ty.is_float() || matches!(ty.int_width(), Some(1 | 8 | 16 | 32 | 64))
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
fn strides(ir: &Ir, counted: &CountedLoop) -> HashMap<Item, i64> {
    let mut strides = HashMap::new();
    strides.insert(counted.counter.result(ir, 0).into(), 1);
    let mut has_stored = false;
    for inst in counted.body.ops(ir).filter_map(|op| op.cast::<Inst>(ir)) {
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

fn plan(ir: &Ir, counted: &CountedLoop) -> Option<Plan> {
    if counted.body.ops(ir).nth(MAX_OPS).is_some() {
        return None;
    }
    let others = counted.header.phis(ir).filter(|&phi| phi != counted.counter);
    let reductions = others.map(|phi| Some((phi, reduction(ir, counted, phi)?))).collect::<Option<Vec<_>>>()?;
    let strides = strides(ir, counted);
    let mut needed: Vec<Item> = reductions.iter().filter_map(|&(phi, _)| counted.next(ir, phi)).collect();
    let (mut ops, mut accesses) = (Vec::new(), Vec::new());
    for op in counted.body.ops_reversed(ir).skip(1) {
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
        && widest <= 4 * narrowest
        && counted.known_rounds(ir).is_none_or(|rounds| rounds >= 2 * i64::from(lanes));
    is_worth_it.then_some(Plan { accesses, pairs, reductions, ops, lanes })
}

struct Widener<'a> {
    b: Builder<'a>,
    counted: &'a CountedLoop,
    lanes: u32,
    /// Runs once before the new loop.
    setup: Block,
    /// What each scalar of the old loop has become.
    vectors: HashMap<Item, Item>,
}

impl Widener<'_> {
    fn number(&self, number: i64) -> Item {
        Attribute::int(&self.b, number, Type::I64).into()
    }

    fn binary(&mut self, kind: BinaryKind, lhs: Item, rhs: Item) -> Item {
        kind.build(&mut self.b, lhs, rhs).into()
    }

    fn compare(&mut self, predicate: IntPredicate, lhs: Item, rhs: Item) -> Item {
        ICmp::build(&mut self.b, predicate, lhs, rhs).result.value(&self.b).into()
    }

    fn element(&mut self, base: Item, index: Item, size: i64) -> Item {
        Gep::builder(&mut self.b, base).indices([index]).scales(vec![size]).build().result.value(&self.b).into()
    }

    /// What the counter is after `rounds`, an `i64`.
    fn counter_after(&mut self, start: Item, rounds: Item) -> Item {
        let ty = start.ty(&self.b);
        let rounds = if ty == Type::I64 { rounds } else { CastKind::Trunc.build(&mut self.b, rounds, ty).into() };
        self.binary(BinaryKind::Add, start, rounds)
    }

    fn copy(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let (copy, point) = (self.b.clone_op(op, mapping), self.b.point());
        copy.move_to(&mut self.b, point);
        copy
    }

    /// Where each access is when the counter is `counter`.
    fn addresses_at(&mut self, accesses: &[Access], counter: Item) -> Vec<Item> {
        let mut mapping = Mapping::new();
        mapping.map_value(self.counted.counter.result(&self.b, 0), counter);
        let mut needed = Vec::from_iter(accesses.iter().map(|access| access.address));
        let mut ops = Vec::new();
        for op in self.counted.body.ops_reversed(&self.b) {
            if op.results(&self.b).any(|result| needed.contains(&result.into())) {
                needed.extend(op.operands(&self.b));
                ops.push(op);
            }
        }
        for &op in ops.iter().rev() {
            self.copy(op, &mut mapping);
        }
        accesses.iter().map(|access| mapping.item(access.address)).collect()
    }

    /// Gives where each access starts, and whether `rounds` of them are as the plan assumes.
    fn test_accesses(&mut self, plan: &Plan, start: Item, rounds: Item) -> (Vec<Item>, Item) {
        let steps = self.binary(BinaryKind::Add, rounds, self.number(-1));
        let last_counter = self.counter_after(start, steps);
        let (firsts, lasts) =
            (self.addresses_at(&plan.accesses, start), self.addresses_at(&plan.accesses, last_counter));
        let (mut tests, mut ends) = (Vec::new(), Vec::new());
        for ((access, &first), last) in plan.accesses.iter().zip(&firsts).zip(lasts) {
            if access.walks {
                let expected = self.element(first, steps, access.size);
                tests.push(self.compare(IntPredicate::Eq, last, expected));
            }
            ends.push(Gep::builder(&mut self.b, last).offset(access.size).build().result.value(&self.b).into());
        }
        for &(one, other) in &plan.pairs {
            let [below, above] = [(one, other), (other, one)]
                .map(|(low, high)| self.compare(IntPredicate::Ule, ends[low], firsts[high]));
            tests.push(self.binary(BinaryKind::Or, below, above));
        }
        let all = tests.into_iter().reduce(|all, test| self.binary(BinaryKind::And, all, test));
        (firsts, all.unwrap_or(Attribute::TRUE.into()))
    }

    fn vector_type(&self, element: Type) -> Type {
        Vector::new(self.lanes, element).intern(&self.b)
    }

    fn in_setup(&mut self, build: impl FnOnce(&mut Self) -> Item) -> Item {
        let point = self.b.point();
        self.b.set_point(InsertPoint::End(self.setup));
        let item = build(self);
        self.b.set_point(point);
        item
    }

    fn splat(&mut self, scalar: Item) -> Item {
        let ty = self.vector_type(scalar.ty(&self.b));
        match scalar {
            Item::Constant(lane) => Constant::splat(&self.b, lane, ty).into(),
            Item::Value(_) => self.in_setup(|this| Shuffle::splat(&mut this.b, scalar, ty)),
        }
    }

    /// What is not yet known to be a vector is the same in each round.
    fn vector(&mut self, scalar: Item) -> Item {
        let vector = self.vectors.get(&scalar).copied().unwrap_or_else(|| self.splat(scalar));
        *self.vectors.entry(scalar).or_insert(vector)
    }

    /// Builds the access for the lanes from round `round` on, given where it is in the first round.
    fn widen_access(&mut self, access: &Access, first: Item, round: Item) -> Option<Item> {
        if !access.walks {
            let ty = access.op.result(&self.b, 0).ty(&self.b);
            let scalar = self
                .in_setup(|this| Load::builder(&mut this.b, first, ty).align(1).build().result.value(&this.b).into());
            return Some(self.splat(scalar));
        }
        let address = self.element(first, round, access.size);
        let Some(store) = access.op.cast::<Store>(&self.b) else {
            let ty = self.vector_type(access.op.result(&self.b, 0).ty(&self.b));
            return Some(Load::builder(&mut self.b, address, ty).align(1).build().result.value(&self.b).into());
        };
        let value = self.vector(store.value.get(&self.b));
        Store::builder(&mut self.b, value, address).align(1).build();
        None
    }

    fn widen(&mut self, inst: Inst) -> Option<Item> {
        let scalars = Vec::from_iter(inst.operands(&self.b));
        let inputs = Vec::from_iter(scalars.into_iter().map(|scalar| self.vector(scalar)));
        let (ty, b) = (self.vector_type(inst.result(&self.b, 0).ty(&self.b)), &mut self.b);
        let op = match inst {
            Inst::ICmp(compare) => {
                let predicate = compare.predicate.get(b);
                *ICmp::build(b, predicate, inputs[0], inputs[1])
            }
            Inst::FCmp(compare) => {
                let predicate = compare.predicate.get(b);
                *FCmp::build(b, predicate, inputs[0], inputs[1])
            }
            Inst::Math(math) => {
                let function = math.function.get(b);
                *Math::build(b, function, inputs, ty)
            }
            Inst::FNeg(_) => *FNeg::build(b, inputs[0]),
            Inst::Select(_) => *Blend::build(b, inputs[0], inputs[1], inputs[2]),
            _ if let Some(kind) = inst.binary_kind() => return Some(kind.build(b, inputs[0], inputs[1]).into()),
            _ => return Some(inst.cast_kind()?.build(b, inputs[0], ty).into()),
        };
        Some(op.result(b, 0).into())
    }

    /// A phi of the new loop, with its first value.
    fn phi(&mut self, first: Item) -> (Op, Item) {
        let ty = first.ty(&self.b);
        let phi = Phi::builder(&mut self.b, ty).incoming([(first, self.setup)]).build();
        (*phi, phi.result.value(&self.b).into())
    }

    /// Fills `block` with the new loop, but for its branch. Gives the rounds that are done after it.
    fn fill(&mut self, block: Block, plan: &Plan, firsts: &[(Op, Item)], starts: &[Item]) -> Option<Item> {
        let (counted, counter) = (self.counted, self.counted.counter.result(&self.b, 0));
        let (round_phi, round) = self.phi(self.number(0));
        let mut phis = Vec::new();
        for &(phi, operator) in &plan.reductions {
            // The first value is combined with the lanes at the end. For the other operators, twice does no harm.
            let first = item_for(firsts, phi)?;
            let is_counted_once = matches!(operator, Operator::Binary(BinaryKind::Add | BinaryKind::Xor));
            let first =
                self.splat(if is_counted_once { Constant::zero(&self.b, first.ty(&self.b)).into() } else { first });
            let (new, vector) = self.phi(first);
            self.vectors.insert(phi.result(&self.b, 0).into(), vector);
            phis.push((new, counted.next(&self.b, phi)?));
        }
        if plan.ops.iter().any(|op| op.operands(&self.b).any(|item| item == counter.into())) {
            let (ty, start) = (counter.ty(&self.b), self.splat(item_for(firsts, counted.counter)?));
            let places = Vec::from_iter((0..self.lanes).map(|lane| Attribute::int(&self.b, lane, ty)));
            let places = Attribute::new(&self.b, AttributeKind::List(&places), self.vector_type(ty)).into();
            let first = self.in_setup(|this| this.binary(BinaryKind::Add, start, places));
            let ((new, counters), step) = (self.phi(first), self.splat(Attribute::int(&self.b, self.lanes, ty).into()));
            let next = self.binary(BinaryKind::Add, counters, step);
            new.add_incoming(&mut self.b, next, block);
            self.vectors.insert(counter.into(), counters);
        }
        for &op in &plan.ops {
            let location = op.location(&self.b);
            self.b.set_location(location);
            let vector = match plan.accesses.iter().position(|access| access.op == op) {
                Some(index) => self.widen_access(&plan.accesses[index], starts[index], round),
                None => self.widen(op.cast(&self.b)?),
            };
            self.vectors.extend(op.results(&self.b).map(Item::from).zip(vector));
        }
        for (phi, next) in phis {
            let next = self.vector(next);
            phi.add_incoming(&mut self.b, next, block);
        }
        let location = counted.location(&self.b);
        self.b.set_location(location);
        let done = self.binary(BinaryKind::Add, round, self.number(self.lanes.into()));
        round_phi.add_incoming(&mut self.b, done, block);
        Some(done)
    }
}

pub(super) fn vectorize(ir: &mut Ir, counted: &CountedLoop) -> Option<()> {
    let plan = plan(ir, counted)?;
    let (guard, firsts) = counted.detach(ir);
    let [tests, setup, block, after] = [(); 4].map(|()| counted.new_block(ir));
    let (start, location) = (item_for(&firsts, counted.counter)?, counted.location(ir));
    let mut w = Widener { b: Builder::at_end(ir, guard), counted, lanes: plan.lanes, setup, vectors: HashMap::new() };

    let (runs, rounds) = counted.rounds(w.b.set_location(location), start);
    let is_long = w.compare(IntPredicate::Uge, rounds, w.number(2 * i64::from(plan.lanes)));
    let is_long = w.binary(BinaryKind::And, runs, is_long);
    CondBranch::build(&mut w.b, is_long, tests, counted.header);

    w.b.set_point(InsertPoint::End(tests));
    let rounds = w.binary(BinaryKind::And, rounds, w.number(-i64::from(plan.lanes)));
    let (starts, is_safe) = w.test_accesses(&plan, start, rounds);
    CondBranch::build(&mut w.b, is_safe, setup, counted.header);

    w.b.set_point(InsertPoint::End(block));
    let done = w.fill(block, &plan, &firsts, &starts)?;
    let goes_on = w.compare(IntPredicate::Ne, done, rounds);
    CondBranch::build(&mut w.b, goes_on, block, after);

    w.b.set_point(InsertPoint::End(after));
    for (phi, first) in firsts {
        let reached = match plan.reductions.iter().find(|reduction| reduction.0 == phi) {
            Some(&(_, operator)) => {
                let lanes = w.vector(counted.next(&w.b, phi)?);
                let total = operator.reduce(&mut w.b, lanes);
                operator.build(&mut w.b, first, total)
            }
            None => w.counter_after(first, rounds),
        };
        for (item, from) in [(first, guard), (first, tests), (reached, after)] {
            phi.add_incoming(&mut w.b, item, from);
        }
    }
    Branch::build(&mut w.b, counted.header);
    Branch::build(w.b.set_point(InsertPoint::End(setup)), block);
    Some(())
}
