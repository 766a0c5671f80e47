//! What one op does.

use irloom::interfaces::Interpret;
use irloom::prelude::*;

use super::machine::{Datum, MAX_AGGREGATE, Machine, Run};
use crate::calico::ir::*;
use crate::calico::semantics::eval::{self, Bits};

/// The size of a `va_list`, and the offsets that say that no argument is left in a register.
const VA_LIST: u64 = 24;
const REGISTERS_USED_UP: u64 = 176 << 32 | 48;

impl Machine<'_> {
    #[inline]
    pub(super) fn operand(&mut self, op: Op, index: usize) -> Run<Datum> {
        self.get(op.operand(self.ir, index))
    }

    #[inline]
    pub(super) fn bits(&mut self, op: Op, index: usize) -> Run<Bits> {
        self.operand(op, index).map(|datum| datum.bits())
    }

    #[inline]
    pub(super) fn memory_at(&mut self, op: Op, index: usize, size: u64, writes: bool) -> Run<&mut [u8]> {
        let pointer = self.operand(op, index)?;
        Ok(self.memory.bytes(pointer.as_u64(), pointer.origin(), size, writes)?)
    }

    /// Runs an op other than a return, and gives the next to run.
    #[inline]
    pub(super) fn step(&mut self, op: Op) -> Run<Op> {
        let ir = self.ir;
        match op.cast::<Inst>(ir) {
            Some(Inst::Call(call)) => return self.call(call),
            Some(Inst::LongJump(_)) => {
                return self.operand(op, 0).and_then(|buffer| self.builtin_long_jump(buffer.as_u64()));
            }
            Some(branch) if op.has(ir, Trait::Terminator) => {
                return self.destination(branch).and_then(|target| self.jump(op, target));
            }
            Some(instruction) => match op.results(ir).next() {
                Some(result) => {
                    let place = self.place(result);
                    self.values[place] = self.compute(instruction, result.ty(ir))?;
                }
                None => self.perform(instruction)?,
            },
            None if op.has(ir, Trait::Metadata) => {}
            None => self.other_dialect(op)?,
        }
        Ok(op.next(ir).ok_or("this op's way of ending a block is not known")?)
    }

    fn destination(&mut self, branch: Inst) -> Run<Block> {
        let (ir, op) = (self.ir, *branch);
        Ok(match branch {
            Inst::Branch(branch) => branch.target.get(ir),
            Inst::CondBranch(_) => op.successor(ir, usize::from(self.bits(op, 0)? == 0)),
            Inst::Switch(switch) => {
                let value = Some(self.bits(op, 0)?);
                op.successor(
                    ir,
                    switch.cases.iter(ir).position(|case| eval::bits_of(ir, case) == value).map_or(0, |case| case + 1),
                )
            }
            Inst::IndirectBranch(_) => {
                let address = self.bits(op, 0)?.as_u64();
                *self
                    .labels
                    .get(&address)
                    .filter(|&&block| op.successors(ir).any(|target| target == block))
                    .ok_or("the address is none of the targets")?
            }
            _ => return Err("control came where it never may".into()),
        })
    }

    fn perform(&mut self, instruction: Inst) -> Run {
        let (ir, op) = (self.ir, *instruction);
        match instruction {
            Inst::Store(store) => {
                self.operand(op, 0)?.write(self.memory_at(op, 1, Layout::of(ir, store.value.ty(ir)).stored, true)?)
            }
            Inst::MemCopy(_) | Inst::MemMove(_) | Inst::VaCopy(_) => {
                let size = if op.is::<VaCopy>(ir) { VA_LIST } else { self.bits(op, 2)?.as_u64() };
                self.memory_at(op, 1, size, false)?;
                self.memory_at(op, 0, size, true)?;
                let to = self.operand(op, 0)?.as_u64();
                let from = self.operand(op, 1)?.as_u64();
                self.memory.copy_unchecked(to, from, size);
            }
            Inst::MemSet(_) => {
                let byte = self.bits(op, 1)?.as_u8();
                let size = self.bits(op, 2)?.as_u64();
                self.memory_at(op, 0, size, true)?.fill(byte);
            }
            Inst::VaStart(_) => {
                let area = self.frames.last().map_or(0, |frame| frame.variadic);
                Datum::Scalar(Bits::new(u128::from(area) << 64 | u128::from(REGISTERS_USED_UP)))
                    .write(self.memory_at(op, 0, VA_LIST, true)?);
            }
            Inst::StackRestore(_) => {
                let saved = self.bits(op, 0)?.as_usize();
                let own = self.frames.last().map_or(0, |frame| frame.first_slot);
                self.free_slots_from(saved.max(own));
            }
            Inst::Trap(_) => return Err("the program trapped".into()),
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn compute(&mut self, instruction: Inst, ty: Type) -> Run<Datum> {
        let (ir, op) = (self.ir, *instruction);
        let input_type = || op.operand(ir, 0).ty(ir);
        Ok(match instruction {
            Inst::Load(_) => {
                let size = Layout::of(ir, ty).stored;
                ensure!(size <= MAX_AGGREGATE, "the interpreter cannot hold a value of {size} bytes");
                Datum::read(ir, ty, self.memory_at(op, 0, size, false)?)
            }
            Inst::Gep(gep) => {
                let base = self.operand(op, 0)?;
                let mut address = base.as_u64().wrapping_add_signed(gep.offset.get(ir));
                for (index, scale) in gep.terms(ir) {
                    address = address.wrapping_add_signed(
                        eval::signed(self.get(index)?.bits(), scalar_width(ir, index.ty(ir)))
                            .as_i64()
                            .wrapping_mul(scale),
                    );
                }
                let inside = || {
                    self.memory
                        .around(base.as_u64())
                        .filter(|found| base.as_u64() - found.start <= found.size)
                        .map(|found| found.start)
                };
                Datum::Derived {
                    address,
                    origin: Some(base.origin()).filter(|&origin| origin != 0).or_else(inside).unwrap_or(0),
                }
            }
            Inst::Alloca(alloca) => {
                let count = alloca.count.get(ir).map_or(Ok(1), |count| self.get(count).map(|count| count.as_u64()))?;
                Datum::word(self.allocate_slot(
                    Layout::of(ir, alloca.ty.get(ir)).size.saturating_mul(count),
                    alloca.alignment(ir),
                )?)
            }
            Inst::StackSave(_) => Datum::word(self.slots.len() as u64),
            Inst::FrameAddress(FrameAddress { depth, .. }) => Datum::word(self.frame_address(depth.get(ir))),
            Inst::ReturnAddress(ReturnAddress { depth, .. }) => Datum::word(self.return_address(depth.get(ir))),
            Inst::SetJump(_) => {
                let buffer = self.operand(op, 0)?.as_u64();
                self.builtin_set_jump(buffer, op)?;
                Datum::word(0)
            }
            Inst::RoundingMode(_) => {
                let mode = self.call_library(b"fegetround", &[], Type::I32)?.as_u64();
                Datum::word([1, 3, 2, 0][(mode >> 10 & 3) as usize])
            }
            Inst::AtomicUpdate(update) => self.atomic_update(update)?,
            Inst::CompareExchange(exchange) => self.compare_exchange(exchange)?,
            Inst::Shuffle(shuffle) => self.shuffle(shuffle)?,
            Inst::Select(_) => {
                self.bits(op, 0).and_then(|condition| self.operand(op, if condition == 0 { 2 } else { 1 }))?
            }
            Inst::Freeze(_) | Inst::Opaque(_) => self.operand(op, 0)?,
            Inst::ExtractValue(ExtractValue { index, .. }) | Inst::InsertValue(InsertValue { index, .. }) => {
                let (Datum::Aggregate(whole), index) = (self.operand(op, 0)?, index.get(ir)) else {
                    return Err("this is no aggregate".into());
                };
                if let Some(vector) = lanes(ir, input_type()) {
                    let width = scalar_width(ir, vector.element) as usize;
                    if op.is::<ExtractValue>(ir) {
                        return Ok(Datum::Scalar(read_bits(&whole, index as usize * width, width)));
                    }
                    let mut changed = whole.to_vec();
                    write_bits(&mut changed, index as usize * width, width, self.bits(op, 1)?);
                    return Ok(Datum::Aggregate(changed.into()));
                }
                let (start, member) = member_offset(ir, input_type(), index)
                    .zip(member_type(ir, input_type(), index))
                    .ok_or("there is no such member")?;
                let part = start as usize..(start + Layout::of(ir, member).stored) as usize;
                if op.is::<ExtractValue>(ir) {
                    return Ok(Datum::read(ir, ty, &whole[part]));
                }
                let mut changed = whole.to_vec();
                self.operand(op, 1)?.write(&mut changed[part]);
                Datum::Aggregate(changed.into())
            }
            Inst::Bitcast(_) => {
                let mut bytes = vec![0; Layout::of(ir, ty).stored as usize];
                self.operand(op, 0)?.write(&mut bytes);
                Datum::read(ir, ty, &bytes)
            }
            _ => self.arithmetic(instruction, ty)?,
        })
    }

    fn other_dialect(&mut self, op: Op) -> Run {
        let ir = self.ir;
        let own = ir.interface::<dyn Interpret>(op).ok_or("the op does not implement `Interpret`")?;
        let is_scalar = |ty: Type| {
            ty.int_width().is_some_and(|width| (1..=MAX_INT_WIDTH).contains(&width))
                || float_width(ir, ty).is_some()
                || ty.is::<Ptr>(ir)
        };
        let constant = |item: Item| match item {
            Item::Constant(constant) => Ok(constant),
            _ if is_scalar(item.ty(ir)) => self.get(item).map(|datum| eval::constant_of(ir, datum.bits(), item.ty(ir))),
            _ => Err("only numbers and pointers can pass to another dialect's op".into()),
        };
        let results = own.interpret(ir, &op.operands(ir).map(constant).collect::<Run<Vec<_>>>()?)?;
        let fits =
            |(constant, result): (&Attribute, Value)| constant.ty(ir) == result.ty(ir) && is_scalar(result.ty(ir));
        ensure!(
            results.len() == op.results(ir).len() && results.iter().zip(op.results(ir)).all(fits),
            "`interpret` must give a number for each result"
        );
        for (&constant, result) in results.iter().zip(op.results(ir)) {
            let place = self.place(result);
            self.values[place] = self.get(constant.into())?;
        }
        Ok(())
    }
}
