//! Encodes the instructions inside a block. The flags never live from one to the next.

use super::super::encoder::{
    Alu, Binary, Condition, Gpr, Mem, Plain, Rm, Scale, Shift, Size, Sse, SseStore, Unary, X87, XmmRm,
};
use super::super::machine::{BitOp, Comparison, Home, Inst, IntOp, Reg, Test, Val};
use super::emitter::Emitter;
use super::operands::{FLOAT_SPARE, FLOAT_WORK, SPARE, WORK};

const Q: Size = Size::Qword;

/// The value as an immediate of an instruction of this size.
fn immediate(value: Val, size: Size) -> Option<i32> {
    match value {
        Val::Imm(number) if size == Q => number.try_into().ok(),
        Val::Imm(number) => Some(number as i32),
        _ => None,
    }
}

impl Emitter<'_> {
    pub(super) fn instruction(&mut self, index: usize) {
        let function = self.function;
        match function.insts[index] {
            Inst::Move { dst, src } => self.put(self.home(dst), src),
            Inst::Copies(span) => {
                let homes = &self.allocation.homes;
                self.put_all(function.copies[span.range()].iter().map(|&(dst, src)| (homes[dst as usize], src)));
            }
            Inst::Enter(outputs) => self.receive(outputs),
            Inst::Load { dst, size, address, .. } => {
                let memory = self.memory(address);
                if let Home::Xmm(target) = self.home(dst) {
                    return self.asm.sse(if size == Q { Sse::Movsd } else { Sse::Movss }, target, memory);
                }
                self.asm.zero_extend(size, self.work(dst), memory);
                self.finish(dst, self.work(dst));
            }
            Inst::Store { size, address, src } => {
                let memory = self.memory(address);
                if let Some(Home::Xmm(source)) = self.home_of(src) {
                    self.asm.sse_store(if size == Q { SseStore::Movsd } else { SseStore::Movss }, memory, source);
                } else if let Some(number) = immediate(src, size) {
                    self.asm.store_imm(size, memory, number);
                } else {
                    let source = self.gpr(src, WORK);
                    self.asm.store(size, memory, source);
                }
            }
            Inst::Update { op, size, address, rhs } => {
                let memory = self.memory(address);
                self.operate_on(op, size, memory.into(), rhs, WORK);
            }
            Inst::ZeroExtend { dst, from, src } => {
                let source = self.rm(src, SPARE);
                self.asm.zero_extend(from, self.work(dst), source);
                self.finish(dst, self.work(dst));
            }
            Inst::SignExtend { dst, from, to, src } => {
                let source = self.rm(src, SPARE);
                self.asm.sign_extend(from, to, self.work(dst), source);
                self.finish(dst, self.work(dst));
            }
            Inst::Int { op: IntOp::Shift(op), size, dst, lhs, rhs } => self.shift(op, size, dst, lhs, rhs),
            Inst::Int { op, size, dst, lhs, rhs } => self.arithmetic(op, size, dst, lhs, rhs),
            Inst::Bit { op, size, dst, src } => {
                let work = self.work(dst);
                self.load(work, src);
                match op {
                    BitOp::SwapBytes => self.asm.swap_bytes(size, work),
                    BitOp::LowestSet => self.asm.binary(Binary::Bsf, size, work, work),
                    BitOp::HighestSet => self.asm.binary(Binary::Bsr, size, work, work),
                }
                self.finish(dst, work);
            }
            Inst::Divide { size, is_remainder, dst, high, is_signed, lhs, rhs } => {
                let divisor = self.rm(rhs, SPARE);
                self.load(Gpr::Rax, lhs);
                match is_signed {
                    true => self.asm.plain(if size == Q { Plain::Cqo } else { Plain::Cdq }),
                    false => self.load(Gpr::Rdx, high.map_or(Val::Imm(0), Val::Reg)),
                }
                self.asm.unary(if is_signed { Unary::Idiv } else { Unary::Div }, size, divisor);
                self.finish(dst, if is_remainder { Gpr::Rdx } else { Gpr::Rax });
            }
            Inst::MulHigh { is_signed, dst, lhs, rhs } => {
                let factor = self.rm(lhs, SPARE);
                self.load(Gpr::Rax, rhs);
                self.asm.unary(if is_signed { Unary::Imul } else { Unary::Mul }, Q, factor);
                self.finish(dst, Gpr::Rdx);
            }
            Inst::Set { dst, test } => {
                self.compare(test);
                self.asm.set_if(test.condition, WORK);
                if test.comparison == Comparison::FloatEquality {
                    let is_equal = test.condition == Condition::Equal;
                    self.asm.set_if(if is_equal { Condition::NoParity } else { Condition::Parity }, SPARE);
                    self.asm.alu(if is_equal { Alu::And } else { Alu::Or }, Size::Byte, WORK, SPARE);
                }
                self.asm.zero_extend(Size::Byte, self.work(dst), WORK);
                self.finish(dst, self.work(dst));
            }
            Inst::Select { dst, test, if_true, if_false } => {
                self.compare(test);
                let work = self.work(dst);
                let (condition, taken, kept) = match self.home(if_true) == Home::Gpr(work) {
                    true => (test.condition.negated(), if_false, if_true),
                    false => (test.condition, if_true, if_false),
                };
                self.load(work, Val::Reg(kept));
                let taken = self.rm(Val::Reg(taken), SPARE);
                self.asm.mov_if(condition, Q, work, taken);
                self.finish(dst, work);
            }
            Inst::Float { op, dst, lhs, rhs, .. } => self.float(op, dst, lhs, rhs),
            Inst::FloatUnary { op, dst, src } => {
                // In place, so that it does not wait for the target's old upper lanes.
                let work = self.float_work(dst);
                self.put(Home::Xmm(work), src);
                self.asm.sse(op, work, work);
                self.finish_float(dst, work);
            }
            Inst::IntToFloat { precision, size, dst, src } => {
                let (source, work) = (self.rm(src, SPARE), self.float_work(dst));
                self.asm.sse(Sse::Xorps, work, work);
                self.asm.int_to_float(precision, size, work, source);
                self.finish_float(dst, work);
            }
            Inst::FloatToInt { precision, dst, src } => {
                let source = self.xmm_rm(src);
                self.asm.float_to_int(precision, Q, self.work(dst), source);
                self.finish(dst, self.work(dst));
            }
            Inst::Call { callee, inputs, outputs, vector_count } => {
                self.call(index as u32, callee, inputs, outputs, vector_count);
            }
            Inst::Allocate { dst, size } => {
                let size = self.rm(size, SPARE);
                self.asm.mov(Q, WORK, Gpr::Rsp);
                self.asm.alu(Alu::Sub, Q, WORK, size);
                self.lower_stack_to(WORK);
                self.asm.lea(Q, WORK, Mem::at(Gpr::Rsp, self.frame.outgoing_size));
                self.finish(dst, WORK);
            }
            Inst::StackSave { dst } => self.finish(dst, Gpr::Rsp),
            Inst::StackRestore { src } => self.load(Gpr::Rsp, src),
            Inst::LoadVector { dst, address, .. } => self.load_vector(dst, address),
            Inst::StoreVector { address, src } => self.store_vector(address, src),
            Inst::Vector { op, dst, lhs, rhs } => self.vector(op, dst, lhs, rhs),
            Inst::SignBits { dst, src } => {
                let source = self.xmm(src, FLOAT_WORK);
                self.asm.sign_bits(self.work(dst), source);
                self.finish(dst, self.work(dst));
            }
            Inst::X87(op) => self.asm.x87(op),
            Inst::X87Memory { op, address } => {
                let memory = self.memory(address);
                self.asm.x87_memory(op, memory);
            }
            Inst::X87Compare { dst } => {
                self.asm.x87(X87::Fucompp);
                self.asm.x87(X87::Fnstsw);
                self.finish(dst, Gpr::Rax);
            }
            Inst::Exchange { adds, size, dst, address, src } => {
                let memory = self.memory(address);
                self.load(WORK, src);
                if adds {
                    self.asm.locked_add(size, memory, WORK);
                } else {
                    self.asm.exchange(size, memory, WORK);
                }
                self.finish(dst, WORK);
            }
            Inst::CompareExchange { size, dst, address, expected, new } => {
                let new = self.gpr(new, Gpr::Rdx);
                let memory = self.memory(address);
                self.load(Gpr::Rax, expected);
                self.asm.locked_compare_exchange(size, memory, new);
                self.finish(dst, Gpr::Rax);
            }
            Inst::ThreadAddress { dst, variable, getter } => self.thread_address(index as u32, dst, variable, getter),
            Inst::SetJump { dst, buffer } => self.set_jump(dst, buffer),
            Inst::LongJump { buffer } => self.long_jump(buffer),
            Inst::Fence => self.asm.plain(Plain::Mfence),
            Inst::Trap => self.asm.plain(Plain::Ud2),
            Inst::Nop
            | Inst::Barrier { .. }
            | Inst::TailCall { .. }
            | Inst::Jump
            | Inst::Branch(_)
            | Inst::Table { .. }
            | Inst::Indirect { .. }
            | Inst::Return(_)
            | Inst::Unreachable => {}
        }
    }

    fn operate_on(&mut self, op: Alu, size: Size, target: Rm, rhs: Val, scratch: Gpr) {
        match (immediate(rhs, size), target) {
            (Some(number), _) => self.asm.alu_imm(op, size, target, number),
            (None, Rm::Register(target)) => {
                let source = self.rm(rhs, scratch);
                self.asm.alu(op, size, target, source);
            }
            (None, Rm::Memory(target)) => {
                let source = self.gpr(rhs, scratch);
                self.asm.alu_memory(op, size, target, source);
            }
        }
    }

    fn shift(&mut self, op: Shift, size: Size, dst: Reg, lhs: Val, rhs: Val) {
        let work = self.work(dst);
        if let Val::Imm(count) = rhs {
            self.load(work, lhs);
            let count = (count as u32 % size.bits()) as u8;
            self.asm.shift_imm(op, size, work, count);
        } else {
            self.load(Gpr::Rcx, rhs);
            self.load(work, lhs);
            self.asm.shift_cl(op, size, work);
        }
        self.finish(dst, work);
    }

    fn arithmetic(&mut self, op: IntOp, size: Size, dst: Reg, lhs: Val, rhs: Val) {
        let mut work = self.work(dst);
        let is_in_place =
            op.is_commutative() && self.home_of(rhs) == Some(Home::Gpr(work)) && !matches!(lhs, Val::Mem(_));
        let (lhs, rhs) = if is_in_place { (rhs, lhs) } else { (lhs, rhs) };
        match (op, self.home_of(lhs), self.home_of(rhs), immediate(rhs, size)) {
            (IntOp::Alu(Alu::Add), Some(Home::Gpr(left)), Some(Home::Gpr(right)), _) if left != work => {
                self.asm.lea(size, work, Mem::indexed(Some(left), right, Scale::One, 0));
            }
            (IntOp::Alu(Alu::Add), Some(Home::Gpr(left)), _, Some(number)) if left != work => {
                self.asm.lea(size, work, Mem::at(left, number));
            }
            (IntOp::Alu(Alu::Sub), _, Some(_), _) if lhs == Val::Imm(0) => {
                self.load(work, rhs);
                self.asm.unary(Unary::Neg, size, work);
            }
            (IntOp::Alu(Alu::And), _, _, Some(mask @ (0xff | 0xffff))) => {
                let source = self.rm(lhs, WORK);
                self.asm.zero_extend(if mask == 0xff { Size::Byte } else { Size::Word }, work, source);
            }
            (IntOp::Alu(op), _, _, Some(number)) => {
                self.load(work, lhs);
                self.asm.alu_imm(op, size, work, number);
            }
            (_, _, _, Some(factor)) => {
                let source = self.rm(lhs, WORK);
                self.asm.imul_imm(size, work, source, factor);
            }
            (_, left, ..) => {
                let source = self.rm(rhs, SPARE);
                if source.reads(work) && left != Some(Home::Gpr(work)) {
                    work = WORK;
                }
                self.load(work, lhs);
                match op {
                    IntOp::Alu(op) => self.asm.alu(op, size, work, source),
                    _ => self.asm.binary(Binary::Imul, size, work, source),
                }
            }
        }
        self.finish(dst, work);
    }

    fn float(&mut self, op: Sse, dst: Reg, lhs: Val, rhs: Val) {
        let (lhs, rhs) = self.in_place_first(op, dst, lhs, rhs);
        // The bitwise instructions read 16 aligned bytes from memory.
        let source: XmmRm = match op {
            Sse::Andps | Sse::Andnps | Sse::Orps | Sse::Xorps => self.xmm(rhs, FLOAT_SPARE).into(),
            _ => self.xmm_rm(rhs),
        };
        let mut work = self.float_work(dst);
        if source == work.into() && self.home_of(lhs) != Some(Home::Xmm(work)) {
            work = FLOAT_WORK;
        }
        self.put(Home::Xmm(work), lhs);
        self.asm.sse(op, work, source);
        self.finish_float(dst, work);
    }

    pub(super) fn compare(&mut self, Test { comparison, size, lhs, rhs, .. }: Test) {
        match (comparison, immediate(rhs, size)) {
            (Comparison::Float | Comparison::FloatEquality, _) => {
                let (right, left) = (self.xmm_rm(rhs), self.xmm(lhs, FLOAT_WORK));
                self.asm.sse(if size == Q { Sse::Ucomisd } else { Sse::Ucomiss }, left, right);
            }
            (Comparison::Bits, Some(mask)) => {
                let left = self.rm(lhs, WORK);
                self.asm.test_imm(size, left, mask);
            }
            (Comparison::Bits, None) => {
                let (left, right) = (self.rm(lhs, SPARE), self.gpr(rhs, WORK));
                self.asm.test(size, left, right);
            }
            (Comparison::Int, None) if matches!(rhs, Val::Mem(_)) => {
                let (right, left) = (self.rm(rhs, SPARE), self.gpr(lhs, WORK));
                self.asm.alu(Alu::Cmp, size, left, right);
            }
            (Comparison::Int, number) => match self.rm(lhs, SPARE) {
                Rm::Register(left) if number == Some(0) => self.asm.test(size, left, left),
                left => self.operate_on(Alu::Cmp, size, left, rhs, WORK),
            },
        }
    }
}
