//! The simplest loop: a header that only tests a counter, and one block without branches that adds 1 to it.

use irloom::prelude::*;

use crate::calico::ir::*;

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
        let is_bare = header.ops(ir).all(|op| op.is::<Phi>(ir) || op == *test || op == *branch)
            && body.branches(ir).count() == 1
            && header.branches(ir).count() == 2
            && counter.block(ir) == Some(header)
            && test.result.value(ir).has_one_use(ir);
        let entry = header.branches(ir).find(|edge| is_bare && edge.op.block(ir) != Some(body))?;
        let this = Self { header, body, entry, counter, test };
        let step = this.next(ir, counter)?.defined_by::<Add>(ir)?;
        let counts = step.lhs.get(ir) == test.lhs.get(ir)
            && step.rhs.constant::<i64>(ir) == Some(1)
            && matches!(test.lhs.ty(ir).int_width(), Some(8..=64))
            && matches!(test.predicate.get(ir), Slt | Sle | Ult | Ule | Ne);
        let has_plain_entry =
            matches!(entry.op.cast(ir), Some(Inst::Branch(_) | Inst::CondBranch(_) | Inst::Switch(_)));
        (counts && has_plain_entry && this.is_invariant(ir, test.rhs.get(ir))).then_some(this)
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
        let (limit, is_signed) = (self.test.rhs.get(b), self.test.predicate.get(b).is_signed());
        let runs =
            ICmp::build(b, if is_signed { IntPredicate::Slt } else { IntPredicate::Ult }, start, limit).result.value(b);
        let distance = BinaryKind::Sub.build(b, limit, start).into();
        (
            runs.into(),
            if start.ty(b) == Type::I64 { distance } else { CastKind::ZExt.build(b, distance, Type::I64).into() },
        )
    }

    /// Builds the loop's own test for its first round.
    pub(super) fn first_test(&self, b: &mut Builder<'_>, start: Item) -> Item {
        let (predicate, limit) = (self.test.predicate.get(b), self.test.rhs.get(b));
        ICmp::build(b, predicate, start, limit).result.value(b).into()
    }

    /// The rounds that it runs at least, if its bounds are numbers.
    pub(super) fn known_rounds(&self, ir: &Ir) -> Option<i64> {
        let start = self.counter.incoming(ir).find(|pair| pair.1 != self.body)?.0.constant::<i64>(ir)?;
        self.test.rhs.constant::<i64>(ir)?.checked_sub(start)
    }

    pub(super) fn location(&self, ir: &Ir) -> Location {
        self.test.location(ir)
    }
}
