//! Calls, branches, and the ways into and out of regions.
//!
//! A loop needs no state beside the values: its counters are the arguments of its body, and an `scf.parallel` keeps its
//! totals in its results.

use irloom::prelude::*;

use super::super::cf::{self, Assert, Br, CondBr, Switch};
use super::super::func::{Call, CallIndirect, Constant, Return};
use super::super::memref::{AllocaScope, AllocaScopeReturn, AtomicYield, GenericAtomicRmw};
use super::super::scalar::Scalar;
use super::super::scf::{
    Condition, ExecuteRegion, For, Forall, If, InParallel, IndexSwitch, Parallel, Reduce, ReduceReturn, While, Yield,
};
use super::datum::Datum;
use super::machine::{Data, Machine, Next};

irloom::op_set!(
    enum Control {
        Call,
        CallIndirect,
        Constant,
        Return,
        Assert,
        Br,
        CondBr,
        Switch,
        If,
        IndexSwitch,
        ExecuteRegion,
        For,
        While,
        Parallel,
        Forall,
        Yield,
        Condition,
        Reduce,
        ReduceReturn,
        InParallel,
        AllocaScope,
        AllocaScopeReturn,
        GenericAtomicRmw,
        AtomicYield,
    }
);

impl Machine<'_> {
    pub(super) fn control_op(&mut self, op: Op) -> Next {
        let (ir, mut operands) = (self.ir, self.data(op.operands(self.ir))?);
        let parent = op.parent(ir).unwrap_or(op);
        let function =
            |name: Name| op.find_symbol(ir, name).and_then(|symbol| symbol.cast(ir)).ok_or("there is no such function");
        match op.cast::<Control>(ir).ok_or_else(|| self.unknown(op))? {
            Control::Call(call) => self.call(Some(op), function(call.callee.get(ir).name())?, operands),
            Control::CallIndirect(_) => match operands.remove(0) {
                Datum::Function(callee) => self.call(Some(op), callee, operands),
                other => Err(other.misfit()),
            },
            Control::Constant(constant) => self.finish(op, [Datum::Function(function(constant.value.get(ir).name())?)]),
            Control::Return(last) => self.leave(last),
            Control::Assert(assert) => {
                ensure!(holds(&operands[0])?, "an assertion failed: {}", assert.msg.get(ir).text(ir));
                self.after(op)
            }
            Control::Br(branch) => self.enter(branch.target.get(ir), operands),
            Control::CondBr(_) => self.branch(op, usize::from(!holds(&operands[0])?)),
            Control::Switch(switch) => {
                let flag = Some(operands[0].number()?);
                let case = switch.values(ir).into_iter().position(|case| Scalar::from_constant(ir, case) == flag);
                self.branch(op, case.map_or(0, |case| case + 1))
            }
            Control::If(_) => self.enter_region(op, usize::from(!holds(&operands[0])?), Data::new()),
            Control::IndexSwitch(switch) => {
                let index = operands[0].number()?.signed();
                let case = switch.cases.get(ir).0.into_iter().position(|case| i128::from(case) == index);
                self.enter_region(op, case.map_or(0, |case| case + 1), Data::new())
            }
            Control::ExecuteRegion(_) | Control::While(_) => self.enter_region(op, 0, operands),
            Control::For(counted) => self.round(counted, operands[0].number()?, operands.drain(3..).collect()),
            Control::Condition(_) if holds(&operands.remove(0))? => self.enter_region(parent, 1, operands),
            Control::Yield(_) if parent.is::<While>(ir) => self.enter_region(parent, 0, operands),
            Control::Yield(_) | Control::Condition(_) => match parent.cast::<For>(ir).zip(op.block(ir)) {
                Some((counted, body)) => {
                    let (counter, step) = (self.number(body.argument(ir, 0))?, self.number(counted.step.get(ir))?);
                    self.round(counted, sum(counter, step), operands)
                }
                None => self.finish(parent, operands),
            },
            Control::Parallel(parallel) => {
                self.set_results(op, self.data(parallel.starts.iter(ir))?);
                self.first_round(op)
            }
            Control::Forall(forall) if forall.fills_tensors(ir) => Err("the interpreter has no tensors".into()),
            Control::Forall(_) => self.first_round(op),
            Control::Reduce(_) => self.reduce(op, 0),
            Control::ReduceReturn(_) => {
                let done = parent.regions(ir).take_while(|&region| Some(region) != op.parent_region(ir)).count();
                self.set(parent.parent(ir).unwrap_or(parent).result(ir, done), operands.remove(0));
                self.reduce(parent, done + 1)
            }
            Control::InParallel(_) => self.next_round(parent),
            Control::AllocaScope(_) => {
                self.stack.push(None);
                self.enter_region(op, 0, operands)
            }
            Control::AllocaScopeReturn(_) => {
                self.unwind(self.stack.iter().rposition(Option::is_none).unwrap_or(0), op)?;
                self.finish(parent, operands)
            }
            Control::GenericAtomicRmw(_) => {
                let (view, position) = self.element(op, 0)?;
                self.enter_region(op, 0, Data::from_elem(view.read(position)?, 1))
            }
            Control::AtomicYield(_) => {
                let (view, position) = self.element(parent, 0)?;
                let old = view.read(position)?;
                view.write(position, operands.remove(0))?;
                self.finish(parent, [old])
            }
        }
    }

    fn finish(&mut self, op: Op, results: impl IntoIterator<Item = Datum>) -> Next {
        self.set_results(op, results);
        self.after(op)
    }

    fn branch(&mut self, op: Op, successor: usize) -> Next {
        let (block, arguments) = cf::target(self.ir, op, successor);
        self.enter(block, self.data(arguments)?)
    }

    /// An empty region is done at once.
    fn enter_region(&mut self, op: Op, region: usize, arguments: Data) -> Next {
        match op.region(self.ir, region).entry(self.ir) {
            Some(entry) => self.enter(entry, arguments),
            None => self.after(op),
        }
    }

    fn round(&mut self, op: For, counter: Scalar, mut carried: Data) -> Next {
        let (ir, is_unsigned) = (self.ir, op.unsigned.get(self.ir));
        let (upper, step) = (self.number(op.upper.get(ir))?, self.number(op.step.get(ir))?);
        if if is_unsigned { counter.bits() >= upper.bits() } else { counter.signed() >= upper.signed() } {
            return self.finish(*op, carried);
        }
        ensure!(step.signed() > 0 || is_unsigned && step.bits() > 0, "the step must be above 0, not {}", step.signed());
        carried.insert(0, Datum::Number(counter));
        self.enter_region(*op, 0, carried)
    }

    /// The lower bound, upper bound and step of each counter of an `scf.parallel` or `scf.forall`.
    fn ranges(&self, op: Op) -> Result<Vec<[Scalar; 3]>, Diagnostic> {
        let ir = self.ir;
        let ranges =
            op.cast::<Parallel>(ir).map(|op| op.ranges(ir)).or_else(|| Some(op.cast::<Forall>(ir)?.ranges(ir)));
        let numbers =
            |[lower, upper, step]: [Item; 3]| Ok([self.number(lower)?, self.number(upper)?, self.number(step)?]);
        ranges.into_iter().flatten().map(numbers).collect()
    }

    fn first_round(&mut self, op: Op) -> Next {
        let ranges = self.ranges(op)?;
        if ranges.iter().any(|[lower, upper, _]| lower.signed() >= upper.signed()) {
            return self.after(op);
        }
        ensure!(ranges.iter().all(|[.., step]| step.signed() > 0), "each step must be above 0");
        self.enter_region(op, 0, ranges.iter().map(|&[lower, ..]| Datum::Number(lower)).collect())
    }

    fn next_round(&mut self, op: Op) -> Next {
        let body = op.region(self.ir, 0).entry(self.ir).ok_or("the loop has no body")?;
        let mut counters = self.data(body.arguments(self.ir))?;
        for (index, [lower, upper, step]) in self.ranges(op)?.into_iter().enumerate().rev() {
            let next = sum(counters[index].number()?, step);
            if next.signed() < upper.signed() {
                counters[index] = Datum::Number(next);
                return self.enter(body, counters);
            }
            counters[index] = Datum::Number(lower);
        }
        self.after(op)
    }

    /// Goes on with the reduction of this index, or else with the next round.
    fn reduce(&mut self, op: Op, index: usize) -> Next {
        let (ir, parallel) = (self.ir, op.parent(self.ir).unwrap_or(op));
        if index == op.operands(ir).len() {
            return self.next_round(parallel);
        }
        self.enter_region(op, index, self.data([parallel.result(ir, index).into(), op.operand(ir, index)])?)
    }
}

fn holds(condition: &Datum) -> Result<bool, Diagnostic> {
    Ok(condition.number()?.bits() != 0)
}

fn sum(a: Scalar, b: Scalar) -> Scalar {
    Scalar::new(a.bits().wrapping_add(b.bits()), a.format())
}
