//! The simplest loop: a header that tests a counter, and one block without branches. The counter moves by a number.

use irloom::Mapping;
use irloom::prelude::*;

use crate::calico::ir::*;

/// Of a header, with its phis.
const MAX_HEADER_OPS: usize = 32;

pub(super) struct CountedLoop {
    pub(super) header: Block,
    pub(super) body: Block,
    /// The one edge into the header from outside.
    entry: irloom::Use,
    /// A phi of the header.
    pub(super) counter: Op,
    test: ICmp,
}

impl CountedLoop {
    pub(super) fn with_body(ir: &Ir, body: Block) -> Option<Self> {
        use IntPredicate::*;
        let header = body.terminator(ir)?.cast::<Branch>(ir)?.target.get(ir);
        let branch = header.terminator(ir)?.cast::<CondBranch>(ir).filter(|branch| branch.if_true.get(ir) == body)?;
        let test = branch.condition.defined_by::<ICmp>(ir)?;
        let counter = *test.lhs.defined_by::<Phi>(ir)?;
        let only_reads = |op: Op| {
            op.is::<Phi>(ir)
                || op == *branch
                || op.has(ir, Trait::Pure)
                || op.cast::<Load>(ir).is_some_and(|load| load.is_plain(ir))
        };
        let is_bare = header.ops(ir).nth(MAX_HEADER_OPS).is_none()
            && header.ops(ir).all(only_reads)
            && test.block(ir) == Some(header)
            && body.branches(ir).count() == 1
            && header.branches(ir).count() == 2
            && counter.block(ir) == Some(header)
            && test.result.value(ir).has_one_use(ir);
        let entry = header.branches(ir).find(|edge| is_bare && edge.op.block(ir) != Some(body))?;
        let this = Self { header, body, entry, counter, test };
        let counts = match (test.lhs.ty(ir).int_width(), this.step(ir, counter)?, test.predicate.get(ir)) {
            (Some(8..=64), 1, Slt | Sle | Ult | Ule | Ne) | (Some(8..=64), -1, Sgt | Sge | Ugt | Uge | Ne) => true,
            (None, 1.., Ult | Ule | Ne) => test.lhs.ty(ir).is::<Ptr>(ir),
            _ => false,
        };
        let has_plain_entry =
            matches!(entry.op.cast(ir), Some(Inst::Branch(_) | Inst::CondBranch(_) | Inst::Switch(_)));
        (counts && has_plain_entry && this.limit_ops(ir).iter().all(|op| !op.is_phi(ir))).then_some(this)
    }

    /// The header's ops that compute the limit, in order. It is the same in each round unless a store changes what they load.
    fn limit_ops(&self, ir: &Ir) -> Vec<Op> {
        needed_for(ir, self.header.ops_reversed(ir), vec![self.test.rhs.get(ir)])
    }

    /// Builds the limit as it is in the first round.
    fn limit(&self, b: &mut Builder<'_>) -> Item {
        let mut mapping = Mapping::new();
        copy_all(b, self.limit_ops(b), &mut mapping);
        mapping.item(self.test.rhs.get(b))
    }

    /// What runs in each round, but for the phis, the test and the branches.
    pub(super) fn ops(&self, ir: &Ir) -> Vec<Op> {
        let all = self.header.ops(ir).chain(self.body.ops(ir));
        all.filter(|&op| !op.is_phi(ir) && op != *self.test && op.next(ir).is_some()).collect()
    }

    /// The number by which a phi of the header, an integer or an address, changes in each round.
    pub(super) fn step(&self, ir: &Ir, phi: Op) -> Option<i64> {
        let next = self.next(ir, phi)?.defined_by::<Inst>(ir)?;
        let step = match next {
            Inst::Add(add) if add.result.ty(ir).int_width().is_some_and(|width| (8..=64).contains(&width)) => {
                add.rhs.constant(ir)?
            }
            Inst::Gep(gep) if gep.indices.count(ir) == 0 && gep.result.ty(ir).is::<Ptr>(ir) => gep.offset.get(ir),
            _ => return None,
        };
        (next.operand(ir, 0) == phi.result(ir, 0).into()).then_some(step)
    }

    pub(super) fn is_invariant(&self, ir: &Ir, item: Item) -> bool {
        item.as_value().and_then(|value| value.block(ir)).is_none_or(|block| block != self.header && block != self.body)
    }

    /// What a phi of the header is in the next round.
    pub(super) fn next(&self, ir: &Ir, phi: Op) -> Option<Item> {
        phi.incoming(ir).find(|pair| pair.1 == self.body).map(|pair| pair.0)
    }

    /// Leads the edge into the loop to a new, empty block. Gives that, and each phi with its first value, which it no
    /// longer has. The caller makes the block lead to the header.
    pub(super) fn detach(&self, ir: &mut Ir) -> (Block, Vec<(Op, Item)>) {
        let guard = self.new_block(ir);
        let mut firsts = Vec::new();
        for phi in Vec::from_iter(self.header.phis(ir)) {
            let outer = phi.incoming(ir).enumerate().find(|(_, pair)| pair.1 != self.body);
            if let Some((index, (first, _))) = outer {
                phi.remove_incoming(ir, index);
                firsts.push((phi, first));
            }
        }
        self.entry.op.set_successor(ir, self.entry.index, guard);
        (guard, firsts)
    }

    pub(super) fn new_block(&self, ir: &mut Ir) -> Block {
        let block = ir.detached_block();
        if let Some(region) = self.header.parent_region(ir) {
            block.move_to_end(ir, region);
        }
        block
    }

    /// Builds the test whether the loop runs at all, and as an `i64` how many rounds it then runs at least.
    pub(super) fn rounds(&self, b: &mut Builder<'_>, start: Item) -> (Item, Item) {
        let (limit, is_signed) = (self.limit(b), self.test.predicate.get(b).is_signed());
        let step = self.step(b, self.counter).unwrap_or(1);
        let ends = if step < 0 { [limit, start] } else { [start, limit] };
        let [low, high] = ends.map(|end| match end.ty(b).int_width() {
            Some(_) => end,
            None => CastKind::PtrToInt.build(b, end, Type::I64).into(),
        });
        let runs =
            ICmp::build(b, if is_signed { IntPredicate::Slt } else { IntPredicate::Ult }, low, high).result.value(b);
        let mut rounds: Item = BinaryKind::Sub.build(b, high, low).into();
        if rounds.ty(b) != Type::I64 {
            rounds = CastKind::ZExt.build(b, rounds, Type::I64).into();
        }
        if step > 1 {
            let step = Attribute::int(b, step, Type::I64);
            rounds = BinaryKind::UDiv.build(b, rounds, step.into()).into();
        }
        (runs.into(), rounds)
    }

    /// Builds the loop's own test for its first round.
    pub(super) fn first_test(&self, b: &mut Builder<'_>, start: Item) -> Item {
        let (predicate, limit) = (self.test.predicate.get(b), self.limit(b));
        ICmp::build(b, predicate, start, limit).result.value(b).into()
    }

    /// The rounds that it runs at least, if its bounds are numbers.
    pub(super) fn known_rounds(&self, ir: &Ir) -> Option<i64> {
        let start = self.counter.incoming(ir).find(|pair| pair.1 != self.body)?.0.constant::<i64>(ir)?;
        self.test.rhs.constant::<i64>(ir)?.checked_sub(start)?.checked_div(self.step(ir, self.counter)?)
    }

    pub(super) fn location(&self, ir: &Ir) -> Location {
        self.test.location(ir)
    }
}

/// Those of `ops`, which come last first, that `items` are computed by, in the order in which they run.
pub(super) fn needed_for(ir: &Ir, ops: impl Iterator<Item = Op>, mut items: Vec<Item>) -> Vec<Op> {
    let mut needed = Vec::new();
    for op in ops {
        if op.results(ir).any(|result| items.contains(&result.into())) {
            items.extend(op.operands(ir));
            needed.push(op);
        }
    }
    needed.reverse();
    needed
}

pub(super) fn copy_all(b: &mut Builder<'_>, ops: Vec<Op>, mapping: &mut Mapping) {
    for op in ops {
        let copy = b.clone_op(op, mapping);
        b.insert(copy);
    }
}
