//! Puts a loop on vectors before a counted loop, which then runs only the rounds that are left over.
//!
//! Nothing is assumed of the pointers or of overflow. Before the new loop, tests show that each access walks through
//! consecutive elements, and that no store touches what another access does. If one fails, the old loop does it all.

use hashbrown::HashMap;
use irloom::Mapping;
use irloom::prelude::*;

use super::counted_loop::{CountedLoop, copy_all, needed_for};
use super::phis::item_for;
use super::vector_plan::{Access, Plan, is_lane, plan, power_of_two};
use crate::calico::ir::*;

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

    /// What a phi that begins as `start` and changes by `step` is after `rounds`, an `i64`.
    fn after(&mut self, start: Item, step: i64, rounds: Item) -> Item {
        let ty = start.ty(&self.b);
        if ty.int_width().is_none() {
            return self.element(start, rounds, step);
        }
        let way = if step == 1 { rounds } else { self.binary(BinaryKind::Mul, rounds, self.number(step)) };
        let way = if ty == Type::I64 { way } else { CastKind::Trunc.build(&mut self.b, way, ty).into() };
        self.binary(BinaryKind::Add, start, way)
    }

    /// Where each access is after `rounds`, or else in the first round.
    fn addresses_after(&mut self, plan: &Plan, firsts: &[(Op, Item)], rounds: Option<Item>) -> Option<Vec<Item>> {
        let mut mapping = Mapping::new();
        for &(phi, step) in &plan.inductions {
            let first = item_for(firsts, phi)?;
            mapping.map_value(phi.result(&self.b, 0), rounds.map_or(first, |rounds| self.after(first, step, rounds)));
        }
        let addresses = Vec::from_iter(plan.accesses.iter().map(|access| access.address));
        let ops = needed_for(&self.b, self.counted.ops(&self.b).into_iter().rev(), addresses.clone());
        copy_all(&mut self.b, ops, &mut mapping);
        Some(addresses.into_iter().map(|address| mapping.item(address)).collect())
    }

    /// Gives where each access starts, and whether `rounds` of them are as the plan assumes.
    fn test_accesses(&mut self, plan: &Plan, phis: &[(Op, Item)], rounds: Item) -> Option<(Vec<Item>, Item)> {
        let steps = self.binary(BinaryKind::Add, rounds, self.number(-1));
        let (firsts, lasts) = (self.addresses_after(plan, phis, None)?, self.addresses_after(plan, phis, Some(steps))?);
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
        Some((firsts, all.unwrap_or(Attribute::TRUE.into())))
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

    /// A shift rounds down, so a negative dividend is raised first.
    fn widen_division(&mut self, divide: SDiv) -> Option<Item> {
        let (log, ty) = (power_of_two(&self.b, divide)?, divide.result.ty(&self.b));
        let (dividend, width) = (self.vector(divide.lhs.get(&self.b)), ty.int_width()?);
        let [top, rest, log] =
            [width - 1, width - log, log].map(|count| self.splat(Attribute::int(&self.b, count, ty).into()));
        let sign = self.binary(BinaryKind::AShr, dividend, top);
        let bias = self.binary(BinaryKind::LShr, sign, rest);
        let raised = self.binary(BinaryKind::Add, dividend, bias);
        Some(self.binary(BinaryKind::AShr, raised, log))
    }

    fn widen(&mut self, inst: Inst) -> Option<Item> {
        if let Inst::SDiv(divide) = inst {
            return self.widen_division(divide);
        }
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
        let counted = self.counted;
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
        for &(phi, step) in &plan.inductions {
            let (counter, ty) = (phi.result(&self.b, 0), phi.result(&self.b, 0).ty(&self.b));
            let is_used = |item: Item| item == counter.into();
            if !is_lane(ty) || !plan.ops.iter().any(|op| op.operands(&self.b).any(is_used)) {
                continue;
            }
            let way = |rounds: u32| Attribute::int(&self.b, step.wrapping_mul(rounds.into()), ty);
            let (places, step) = (Vec::from_iter((0..self.lanes).map(way)), way(self.lanes));
            let start = self.splat(item_for(firsts, phi)?);
            let places = Attribute::new(&self.b, AttributeKind::List(&places), self.vector_type(ty)).into();
            let first = self.in_setup(|this| this.binary(BinaryKind::Add, start, places));
            let ((new, counters), step) = (self.phi(first), self.splat(step.into()));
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
    let (starts, is_safe) = w.test_accesses(&plan, &firsts, rounds)?;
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
            None => w.after(first, plan.inductions.iter().find(|own| own.0 == phi)?.1, rounds),
        };
        for (item, from) in [(first, guard), (first, tests), (reached, after)] {
            phi.add_incoming(&mut w.b, item, from);
        }
    }
    Branch::build(&mut w.b, counted.header);
    Branch::build(w.b.set_point(InsertPoint::End(setup)), block);
    Some(())
}
