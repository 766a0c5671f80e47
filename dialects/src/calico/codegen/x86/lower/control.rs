//! Branches, switches and phis.

use hashbrown::HashMap;
use irloom::{Attribute, Block, Item, Op, Value};
use smallvec::SmallVec;

use super::super::encoder::{Alu, Size};
use super::super::machine::{BlockId, Inst, Reg, Val};
use super::lowering::{Lowered, Lowering, Parts};
use crate::calico::ir::{self as calico, IndirectBranch, IntPredicate, Switch};

/// A jump table needs this many cases, and at most `MAX_TABLE_SPARSENESS` entries for each.
const MIN_TABLE_CASES: usize = 4;
const MAX_TABLE_SPARSENESS: u64 = 8;

/// The blocks that split the edges of one terminator, by their targets.
#[derive(Default)]
struct Edges {
    by_target: HashMap<BlockId, BlockId>,
    in_order: Vec<(BlockId, BlockId)>,
}

impl Lowering<'_> {
    pub(super) fn prepare_blocks(&mut self, order: &[Block]) -> Lowered {
        let ir = self.ir;
        for &block in order {
            self.blocks[block].id = self.new_block();
            if let Some(branch) = block.last_op(ir).and_then(|last| last.cast::<IndirectBranch>(ir)) {
                for target in branch.targets.iter(ir) {
                    self.blocks[target].is_indirect_target = true;
                }
            }
        }
        for &block in order {
            let id = self.blocks[block].id;
            let is_indirect_target = self.blocks[block].is_indirect_target;
            for phi in block.phis(ir) {
                let result = phi.result(ir, 0);
                let mut first = self.origins.len() as Reg;
                let parts = self.fresh_parts(result)?;
                self.define(result, &parts);
                if is_indirect_target {
                    first += self.fresh_parts(result)?.len() as Reg;
                }
                for (item, source) in phi.incoming(ir) {
                    self.blocks[source].gifts.push((id, first, item));
                }
            }
        }
        Ok(())
    }

    fn fresh_parts(&mut self, value: Value) -> Lowered<Parts> {
        Ok(self.classes(value.ty(self.ir))?.into_iter().map(|class| Val::Reg(self.register(class))).collect())
    }

    pub(super) fn receive_phis(&mut self, block: Block) {
        if !self.blocks[block].is_indirect_target {
            return;
        }
        let mut copies = Vec::new();
        for phi in block.phis(self.ir) {
            let parts = &self.parts[self.values[phi.result(self.ir, 0)].range()];
            for &part in parts {
                if let Val::Reg(register) = part {
                    copies.push((register, Val::Reg(register + parts.len() as Reg)));
                }
            }
        }
        self.copy_all(copies);
    }

    fn gifts_to(&self, block: Block, target: BlockId) -> std::ops::Range<usize> {
        let gifts = &self.blocks[block].gifts;
        gifts.partition_point(|gift| gift.0 < target)..gifts.partition_point(|gift| gift.0 <= target)
    }

    fn give(&mut self, block: Block, gifts: std::ops::Range<usize>) -> Lowered {
        let mut copies = SmallVec::<[(Reg, Val); 8]>::new();
        for index in gifts {
            let (_, first, item) = self.blocks[block].gifts[index];
            copies.extend((first..).zip(self.item(item)?));
        }
        self.copy_all(copies);
        Ok(())
    }

    fn edge(&mut self, block: Block, target: Block, edges: &mut Edges) -> BlockId {
        let target = self.blocks[target].id;
        if self.gifts_to(block, target).is_empty() {
            return target;
        }
        *edges.by_target.entry(target).or_insert_with(|| {
            let edge = self.new_block();
            edges.in_order.push((edge, target));
            edge
        })
    }

    pub(super) fn terminator(&mut self, block: Block, op: Op, inst: calico::Inst) -> Lowered {
        let ir = self.ir;
        let mut edges = Edges::default();
        match inst {
            calico::Inst::CondBranch(branch) => {
                let condition = self.scalar(branch.condition.get(ir))?;
                let targets =
                    [branch.if_true, branch.if_false].map(|target| self.edge(block, target.get(ir), &mut edges));
                match self.two_tests(branch.condition.get(ir)) {
                    Some((needs_both, [first, second])) => {
                        let (first, second, next) = (self.scalar(first)?, self.scalar(second)?, self.new_block());
                        self.end(
                            Inst::Branch(self.truth(first)),
                            &if needs_both { [next, targets[1]] } else { [targets[0], next] },
                        );
                        self.begin(next);
                        self.end(Inst::Branch(self.truth(second)), &targets);
                    }
                    None => self.end(Inst::Branch(self.truth(condition)), &targets),
                }
            }
            calico::Inst::Switch(switch) => self.switch(block, switch, &mut edges)?,
            calico::Inst::Unreachable(_) => self.end(Inst::Unreachable, &[]),
            _ => {
                let mut terminator = Inst::Jump;
                if let calico::Inst::IndirectBranch(branch) = inst {
                    terminator = Inst::Indirect { address: self.scalar(branch.address.get(ir))? };
                }
                self.give(block, 0..self.blocks[block].gifts.len())?;
                let targets: SmallVec<[_; 2]> = op.successors(ir).map(|target| self.blocks[target].id).collect();
                self.end(terminator, &targets);
            }
        }
        for (edge, target) in edges.in_order {
            self.begin(edge);
            self.give(block, self.gifts_to(block, target))?;
            self.end(Inst::Jump, &[target]);
        }
        Ok(())
    }

    /// If a condition only joins two comparisons, whether it needs both, and those. Two branches cost less than their flags do.
    fn two_tests(&self, condition: Item) -> Option<(bool, [Item; 2])> {
        let ir = self.ir;
        let inst: calico::Inst =
            condition.as_value().filter(|value| self.selects && value.has_one_use(ir))?.defining_op(ir)?.cast(ir)?;
        let operand = |index| inst.operand(ir, index);
        let (needs_both, sides) = match inst {
            calico::Inst::And(_) | calico::Inst::Or(_) => {
                (matches!(inst, calico::Inst::And(_)), [operand(0), operand(1)])
            }
            calico::Inst::Select(_) if operand(2) == Attribute::FALSE.into() => (true, [operand(0), operand(1)]),
            calico::Inst::Select(_) if operand(1) == Attribute::TRUE.into() => (false, [operand(0), operand(2)]),
            _ => return None,
        };
        let is_comparison =
            |side: &Item| side.defined_by::<calico::ICmp>(ir).is_some_and(|own| own.block(ir) == inst.block(ir));
        sides.iter().all(is_comparison).then_some((needs_both, sides))
    }

    fn switch(&mut self, block: Block, switch: Switch, edges: &mut Edges) -> Lowered {
        let ir = self.ir;
        let value = self.item(switch.value.get(ir))?;
        let bits = self.width(switch.value.get(ir));
        let default = self.edge(block, switch.default.get(ir), edges);
        let mut cases = Vec::new();
        for (case, target) in switch.cases.iter(ir).zip(switch.targets.iter(ir)) {
            let case = self.item(case)?;
            let target = self.edge(block, target, edges);
            match self.zero_extend(bits.min(64), case[0]) {
                Val::Imm(number) if bits <= 64 => cases.push((number as u64, target)),
                _ => {
                    let is_equal = self.compare(IntPredicate::Eq, bits, &value, &case);
                    let next = self.new_block();
                    self.end(Inst::Branch(self.truth(is_equal)), &[target, next]);
                    self.begin(next);
                }
            }
        }
        cases.sort_unstable();
        let value = self.zero_extend(bits.min(64), value[0]);
        self.search(value, if bits <= 32 { 32 } else { 64 }, &cases, default);
        Ok(())
    }

    /// Ends the current block with a binary search whose dense ranges are tables.
    fn search(&mut self, value: Val, bits: u32, cases: &[(u64, BlockId)], default: BlockId) {
        let (Some(&(low, first)), Some(&(high, _))) = (cases.first(), cases.last()) else {
            return self.end(Inst::Jump, &[default]);
        };
        let branch = |this: &mut Self, predicate, value, bound: u64, targets: [BlockId; 2]| {
            let test = this.narrow_test(predicate, bits, value, Val::Imm(bound as i64));
            this.end(Inst::Branch(test), &targets);
        };
        if cases.len() == 1 {
            return branch(self, IntPredicate::Eq, value, low, [first, default]);
        }
        let next = self.new_block();
        if cases.len() < MIN_TABLE_CASES {
            branch(self, IntPredicate::Eq, value, low, [first, next]);
            self.begin(next);
            self.search(value, bits, &cases[1..], default);
        } else if high - low < MAX_TABLE_SPARSENESS * cases.len() as u64 {
            let low = if low < 4 { 0 } else { low };
            let index =
                self.alu(Alu::Sub, if bits == 32 { Size::Dword } else { Size::Qword }, value, Val::Imm(low as i64));
            branch(self, IntPredicate::Ule, index, high - low, [next, default]);
            self.begin(next);
            let mut table = vec![default; (high - low) as usize + 1];
            for &(case, target) in cases.iter() {
                table[(case - low) as usize] = target;
            }
            self.end(Inst::Table { index }, &table);
        } else {
            let (below, above) = cases.split_at(cases.len() / 2);
            let other = self.new_block();
            branch(self, IntPredicate::Ult, value, above[0].0, [next, other]);
            for (block, cases) in [(next, below), (other, above)] {
                self.begin(block);
                self.search(value, bits, cases, default);
            }
        }
    }
}
