//! Turns a function into machine instructions, in one pass over its ops. Both tiers use it.
//!
//! A value is held as *parts*, each of which fits a register: one for each word of an integer, one for a float, and one
//! for each 128 bits of a vector. `forms` has the details.

mod arithmetic;
mod atomics;
mod calls;
mod control;
mod floats;
mod forms;
mod frames;
mod integers;
mod intrinsics;
mod lanes;
mod lowering;
mod memory;
mod other_floats;
mod values;
mod vectors;
mod wide;

pub(super) use calls::INT_ARGUMENTS;
use irloom::analysis::reverse_post_order;
use irloom::{Block, Diagnostic, Ir, Location, Op, SideTable, Trait};
use smallvec::smallvec;

use self::lowering::{Lowered, Lowering, OwnSignature};
use super::machine::{Function, Inst, Val};
use crate::calico::codegen::program::Symbols;
use crate::calico::ir::{self as calico, Func, Ordering};

pub(super) fn lower(
    ir: &Ir,
    symbols: &Symbols,
    function: Func,
    selects: bool,
    is_located: bool,
) -> Result<Function, Diagnostic> {
    // A guess at the number of instructions saves growing the lists. Counting also fetches the ops in the order in which
    // they lie in memory, which is quicker than in the order of the branches.
    let room = function.body.ops(ir).count() * 5 / 4 + 8;
    let order = reverse_post_order(ir, function.body.region(ir));
    let out = Function {
        insts: Vec::with_capacity(room),
        classes: Vec::with_capacity(room),
        blocks: Vec::with_capacity(order.len() + 4),
        order: Vec::with_capacity(order.len() + 4),
        inputs: Vec::with_capacity(room / 4),
        outputs: Vec::with_capacity(room / 4),
        needs_frame_pointer: function.frame_pointer.get(ir),
        ..Function::default()
    };
    let mut lowering = Lowering {
        ir,
        symbols,
        selects,
        out,
        current: 0,
        values: SideTable::new(),
        parts: Vec::with_capacity(room),
        origins: Vec::with_capacity(room),
        blocks: SideTable::new(),
        signature: OwnSignature::default(),
        scratch: None,
        vectors: hashbrown::HashMap::new(),
    };
    let at = |op: Op| move |fault: String| Diagnostic::error(op.location(ir), fault);
    lowering.prepare_blocks(&order).map_err(at(*function))?;
    for (position, &block) in order.iter().enumerate() {
        lowering.begin(lowering.blocks[block].id);
        if position == 0 {
            lowering.enter(function, block).map_err(at(*function))?;
            lowering.protect_stack(function, block).map_err(at(*function))?;
        }
        lowering.receive_phis(block);
        if is_located {
            lowering.locate(Location::UNKNOWN);
        }
        for op in block.ops(ir) {
            match op.cast::<calico::Inst>(ir) {
                // A tail call has ended the block.
                Some(calico::Inst::Return(_)) if lowering.has_ended() => {}
                Some(inst) => lowering.instruction(function, block, position == 0, op, inst).map_err(at(op))?,
                None if op.is_phi(ir) || op.has(ir, Trait::Metadata) => {}
                None => return Err(at(op)(format!("cannot generate code for `{}`", op.name(ir)))),
            }
            if is_located {
                lowering.locate(op.location(ir));
            }
        }
    }
    Ok(lowering.out)
}

impl Lowering<'_> {
    /// Gives the instructions that have no location yet this one.
    fn locate(&mut self, location: Location) {
        self.out.locations.resize(self.out.insts.len(), location);
    }

    fn has_ended(&self) -> bool {
        self.out.blocks[self.current as usize].insts.end > 0
    }

    fn instruction(&mut self, function: Func, block: Block, is_entry: bool, op: Op, inst: calico::Inst) -> Lowered {
        use calico::Inst as I;
        let ir = self.ir;
        let result = match inst {
            I::Load(load) => return self.load_op(load),
            I::Store(store) => return self.store_op(store),
            I::Gep(gep) => smallvec![self.element_address(gep)?],
            // The stack protector has placed it.
            I::Alloca(alloca) if !self.values[alloca.address.value(ir)].range().is_empty() => return Ok(()),
            I::Alloca(alloca) => smallvec![self.alloca(alloca, is_entry)?],
            I::Call(call) => return self.call_op(call),
            I::Select(select) => self.select_op(select)?,
            I::Freeze(freeze) => self.item(freeze.input.get(ir))?,
            I::Opaque(opaque) => {
                let parts = self.item(opaque.input.get(ir))?;
                self.out.insts.extend(parts.iter().map(|&src| Inst::Barrier { src }));
                parts
            }
            I::ExtractValue(extract) => self.extract(extract)?,
            I::InsertValue(insert) => self.insert(insert)?,
            I::AtomicUpdate(update) => self.atomic_update(update)?,
            I::CompareExchange(exchange) => self.compare_exchange(exchange)?,
            I::Fence(fence) => {
                // The processor keeps every other order by itself.
                let is_full = fence.ordering.get(ir) == Ordering::SeqCst && !fence.single_thread.get(ir);
                self.push(if is_full { Inst::Fence } else { Inst::Barrier { src: Val::Imm(0) } });
                return Ok(());
            }
            I::FrameAddress(frame) => smallvec![self.frame_address(frame.depth.get(ir))],
            I::ReturnAddress(frame) => smallvec![self.return_address(frame.depth.get(ir))],
            I::RoundingMode(_) => smallvec![self.rounding_mode()],
            I::SetJump(jump) => smallvec![self.set_jump(jump)?],
            I::LongJump(jump) => {
                let buffer = self.scalar(jump.buffer.get(ir))?;
                self.push(Inst::LongJump { buffer });
                return Ok(());
            }
            I::MemCopy(_) | I::MemMove(_) | I::MemSet(_) => return self.block_op(op, inst),
            I::StackSave(_) => {
                self.out.needs_frame_pointer = true;
                smallvec![self.int_result(64, |dst| Inst::StackSave { dst })]
            }
            I::StackRestore(restore) => {
                let src = self.scalar(restore.top.get(ir))?;
                self.out.needs_frame_pointer = true;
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
            _ => self.compute(inst)?,
        };
        self.define(op.result(ir, 0), &result);
        Ok(())
    }
}
