//! The ops that look at the machine's own state.

use super::super::encoder::{Alu, Shift, Size, X87Memory};
use super::super::machine::{Addr, Base, Class, Inst, Val};
use super::lowering::{Lowered, Lowering};
use crate::calico::ir::SetJump;

const Q: Size = Size::Qword;

impl Lowering<'_> {
    /// A frame pointer points to the caller's, which the return address follows.
    pub(super) fn frame_address(&mut self, depth: u32) -> Val {
        self.out.needs_frame_pointer = true;
        (0..depth).fold(Val::Addr(Addr::new(Base::Frame, 0)), |frame, _| self.load(Class::Int, Q, frame, 0, false))
    }

    pub(super) fn return_address(&mut self, depth: u32) -> Val {
        let frame = self.frame_address(depth);
        self.load(Class::Int, Q, frame, 8, false)
    }

    pub(super) fn set_jump(&mut self, jump: SetJump) -> Lowered<Val> {
        let buffer = self.scalar(jump.buffer.get(self.ir))?;
        self.out.needs_frame_pointer = true;
        self.out.calls_returns_twice = true;
        self.out.saves_all_registers = true;
        Ok(self.int_result(1, |dst| Inst::SetJump { dst, buffer }))
    }

    /// Bits 10 and 11 of the x87's control word choose from a table of two bits each.
    pub(super) fn rounding_mode(&mut self) -> Val {
        self.x87_access(X87Memory::Fnstcw);
        let scratch = self.scratch();
        let control = self.load(Class::Int, Size::Word, scratch, 0, false);
        let doubled = self.shift(Shift::Shr, Size::Dword, control, Val::Imm(9));
        let place = self.alu(Alu::And, Size::Dword, doubled, Val::Imm(6));
        let mode = self.shift(Shift::Shr, Size::Dword, Val::Imm(0b00_10_11_01), place);
        self.zero_extend(2, mode)
    }
}
