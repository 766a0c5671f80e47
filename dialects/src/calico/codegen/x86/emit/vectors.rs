//! The instructions on whole SSE registers.

use super::super::encoder::{Sse, SseStore, XmmRm};
use super::super::machine::{Addr, Base, Home, Reg, Val, VectorOp, commutes};
use super::emitter::Emitter;
use super::operands::FLOAT_WORK;

impl Emitter<'_> {
    pub(super) fn load_vector(&mut self, dst: Reg, address: Addr) {
        let work = self.float_work(dst);
        match address.base {
            Base::Vector(number) if self.function.vectors[number as usize] == 0 => self.asm.sse(Sse::Xorps, work, work),
            _ => {
                let memory = self.memory(address);
                self.asm.sse(Sse::Movups, work, memory);
            }
        }
        self.finish_float(dst, work);
    }

    pub(super) fn store_vector(&mut self, address: Addr, src: Reg) {
        let (memory, source) = (self.memory(address), self.xmm(Val::Reg(src), FLOAT_WORK));
        self.asm.sse_store(SseStore::Movups, memory, source);
    }

    /// The operands, exchanged if that saves a copy.
    pub(super) fn in_place_first(&self, op: Sse, dst: Reg, lhs: Val, rhs: Val) -> (Val, Val) {
        if commutes(op) && self.home_of(rhs) == Some(self.home(dst)) { (rhs, lhs) } else { (lhs, rhs) }
    }

    pub(super) fn vector(&mut self, op: VectorOp, dst: Reg, lhs: Val, rhs: Val) {
        let (lhs, rhs) =
            if let VectorOp::Binary(op) = op { self.in_place_first(op, dst, lhs, rhs) } else { (lhs, rhs) };
        let mut work = self.float_work(dst);
        let source: XmmRm =
            self.xmm_rm(if matches!(op, VectorOp::Binary(_) | VectorOp::BinaryWith(..)) { rhs } else { lhs });
        if !matches!(op, VectorOp::Unary(_) | VectorOp::UnaryWith(..)) {
            if source == work.into() && self.home_of(lhs) != Some(Home::Xmm(work)) {
                work = FLOAT_WORK;
            }
            self.put(Home::Xmm(work), lhs);
        }
        match op {
            VectorOp::Binary(op) | VectorOp::Unary(op) => self.asm.sse(op, work, source),
            VectorOp::BinaryWith(op, byte) | VectorOp::UnaryWith(op, byte) => self.asm.sse_imm(op, work, source, byte),
            VectorOp::Shift(op, count) => self.asm.sse_shift(op, work, count),
        }
        self.finish_float(dst, work);
    }
}
