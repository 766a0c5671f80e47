//! Turns a function into machine instructions, in one pass over its ops. Both tiers use it.
//!
//! A value is held as parts of up to 64 bits: one for each float, and one for each word of each integer.

mod calls;
mod control;
mod floats;
mod integers;
mod intrinsics;
mod lowering;
mod memory;
mod values;
mod wide;

use irloom::analysis::reverse_post_order;
use irloom::{Block, Diagnostic, Ir, Item, Op, SideTable, Trait};
use smallvec::smallvec;

use self::lowering::{Lowered, Lowering, OwnSignature, Parts};
use super::machine::{Function, Inst, Val};
use crate::calico::codegen::program::Symbols;
use crate::calico::ir::{self as calico, BinaryKind, Func};

pub(super) fn lower(ir: &Ir, symbols: &Symbols, function: Func, selects: bool) -> Result<Function, Diagnostic> {
    let mut lowering = Lowering {
        ir,
        symbols,
        selects,
        out: Function::default(),
        current: 0,
        values: SideTable::new(),
        parts: Vec::with_capacity(128),
        origins: Vec::with_capacity(128),
        blocks: SideTable::new(),
        signature: OwnSignature::default(),
    };
    lowering.out.insts.reserve(128);
    let order = reverse_post_order(ir, function.body.region(ir));
    let at = |op: Op| move |fault: String| Diagnostic::error(op.location(ir), fault);
    lowering.prepare_blocks(&order).map_err(at(*function))?;
    for (position, &block) in order.iter().enumerate() {
        lowering.begin(lowering.blocks[block].id);
        if position == 0 {
            lowering.enter(function, block).map_err(at(*function))?;
            lowering.protect_stack(function, block).map_err(at(*function))?;
        }
        lowering.receive_phis(block);
        for op in block.ops(ir) {
            match op.cast::<calico::Inst>(ir) {
                Some(inst) => lowering.instruction(function, block, position == 0, op, inst).map_err(at(op))?,
                None if op.is_phi(ir) || op.has(ir, Trait::Metadata) => {}
                None => return Err(at(op)(format!("cannot generate code for `{}`", op.name(ir)))),
            }
        }
    }
    Ok(lowering.out)
}

impl Lowering<'_> {
    fn instruction(&mut self, function: Func, block: Block, is_entry: bool, op: Op, inst: calico::Inst) -> Lowered {
        use calico::Inst as I;
        let ir = self.ir;
        let result = match inst {
            I::Load(load) => {
                let address = self.scalar(load.address.get(ir))?;
                self.load_value(load.result.ty(ir), address, !load.is_plain(ir))?
            }
            I::Store(store) => return self.store_op(store),
            I::Gep(gep) => smallvec![self.element_address(gep)?],
            // The stack protector has placed it.
            I::Alloca(alloca) if !self.values[alloca.address.value(ir)].range().is_empty() => return Ok(()),
            I::Alloca(alloca) => smallvec![self.alloca(alloca, is_entry)?],
            I::Call(call) => return self.call_op(call),
            I::ICmp(compare) => {
                let lhs = self.item(op.operand(ir, 0))?;
                let rhs = self.item(op.operand(ir, 1))?;
                smallvec![self.compare(compare.predicate.get(ir), self.width(op.operand(ir, 0)), &lhs, &rhs)]
            }
            I::FCmp(compare) => {
                let lhs = self.scalar(compare.lhs.get(ir))?;
                let rhs = self.scalar(compare.rhs.get(ir))?;
                smallvec![self.compare_floats(compare.predicate.get(ir), floats::size_of(compare.lhs.ty(ir)), lhs, rhs)]
            }
            I::FNeg(negate) => {
                let input = self.scalar(negate.input.get(ir))?;
                smallvec![self.negate_float(floats::size_of(negate.input.ty(ir)), input)]
            }
            I::Select(select) => self.select_op(select)?,
            I::Freeze(freeze) => self.item(freeze.input.get(ir))?,
            I::ExtractValue(extract) => self.extract(extract)?,
            I::InsertValue(insert) => self.insert(insert)?,
            I::Math(math) => self.math(math)?,
            I::MemCopy(_) | I::MemMove(_) | I::MemSet(_) => return self.block_op(op, inst),
            I::StackSave(_) => {
                self.out.moves_stack = true;
                smallvec![self.int_result(64, |dst| Inst::StackSave { dst })]
            }
            I::StackRestore(restore) => {
                let src = self.scalar(restore.top.get(ir))?;
                self.out.moves_stack = true;
                self.push(Inst::StackRestore { src });
                return Ok(());
            }
            I::VaStart(start) => return self.start_variadic(start.list.get(ir)),
            I::VaCopy(copy) => {
                let destination = self.scalar(copy.destination.get(ir))?;
                let source = self.scalar(copy.source.get(ir))?;
                self.copy_bytes(destination, source, Val::Imm(24), false);
                return Ok(());
            }
            I::VaEnd(_) => return Ok(()),
            I::Trap(_) => {
                self.push(Inst::Trap);
                return Ok(());
            }
            I::Label(label) => {
                let symbol = self.symbols.label(function.name.get(ir), label.number.get(ir))?;
                self.out.labels.push((symbol, self.blocks[block].id));
                return Ok(());
            }
            I::Return(exit) => return self.leave(exit.value.get(ir)),
            I::Branch(_) | I::CondBranch(_) | I::Switch(_) | I::IndirectBranch(_) | I::Unreachable(_) => {
                return self.terminator(block, op, inst);
            }
            _ => match (inst.binary_kind(), inst.cast_kind()) {
                (Some(kind), _) => self.binary_op(kind, op.operand(ir, 0), op.operand(ir, 1))?,
                (_, Some(kind)) => self.cast(kind, op.operand(ir, 0), op.result(ir, 0).ty(ir))?,
                _ => return Err(format!("cannot generate code for `{}`", op.name(ir))),
            },
        };
        self.define(op.result(ir, 0), &result);
        Ok(())
    }

    fn binary_op(&mut self, kind: BinaryKind, lhs: Item, rhs: Item) -> Lowered<Parts> {
        let ty = lhs.ty(self.ir);
        let lhs = self.item(lhs)?;
        let rhs = self.item(rhs)?;
        Ok(match ty.int_width() {
            Some(bits) => {
                let rhs = match kind {
                    BinaryKind::Shl | BinaryKind::LShr | BinaryKind::AShr => self.shift_count(bits, &rhs),
                    BinaryKind::SDiv | BinaryKind::SRem => self.trapping_divisor(bits, &lhs, &rhs),
                    _ => rhs,
                };
                self.arithmetic(kind, bits, &lhs, &rhs)
            }
            None => smallvec![self.float_arithmetic(kind, ty, lhs[0], rhs[0])?],
        })
    }
}
