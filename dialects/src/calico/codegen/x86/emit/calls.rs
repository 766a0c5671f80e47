//! Calls, and the other ways to leave a function or come back to it.

use super::super::encoder::{Gpr, Mem, Size};
use super::super::machine::{Addr, Base, Home, Reg, Span, Val};
use super::emitter::Emitter;
use super::operands::{SPARE, WORK};

const Q: Size = Size::Qword;

/// The words of a `__builtin_setjmp` buffer.
const SAVED_FRAME: i32 = 0;
const SAVED_PLACE: i32 = 8;
const SAVED_STACK: i32 = 16;

enum Callee {
    Symbol(u32),
    TableEntry(u32),
    Register(Gpr),
}

impl Emitter<'_> {
    pub(super) fn receive(&mut self, outputs: Span) {
        let outputs = &self.function.outputs[outputs.range()];
        let homes = &self.allocation.homes;
        self.transfer_all(outputs.iter().map(|&(register, from)| (homes[register as usize], from)));
    }

    /// Keeps the registers that must survive the call with this index, while `call` makes it.
    #[inline]
    fn around_call(&mut self, index: u32, call: impl FnOnce(&mut Self)) {
        let saves = &self.allocation.saves[self.allocation.saves.partition_point(|save| save.0 < index)..];
        let saves = saves.iter().take_while(|save| save.0 == index);
        for &(_, register, slot) in saves.clone() {
            self.transfer(slot, register);
        }
        call(self);
        for &(_, register, slot) in saves {
            self.transfer(register, slot);
        }
    }

    /// Puts the arguments in their registers, and the callee in `spare` unless it has a name.
    #[inline]
    fn pass(&mut self, callee: Val, inputs: Span, spare: Gpr) -> Callee {
        let named = match callee {
            Val::Addr(Addr { base: Base::Symbol(symbol), offset: 0, .. }) => Some(Callee::Symbol(symbol)),
            Val::Mem(Addr { base: Base::TableEntry(symbol), .. }) => Some(Callee::TableEntry(symbol)),
            _ => None,
        };
        let target = if named.is_none() { Some((Home::Gpr(spare), callee)) } else { None };
        self.put_all(self.function.inputs[inputs.range()].iter().copied().chain(target));
        named.unwrap_or(Callee::Register(spare))
    }

    pub(super) fn call(&mut self, index: u32, callee: Val, inputs: Span, outputs: Span, vector_count: Option<u8>) {
        self.around_call(index, |this| {
            let callee = this.pass(callee, inputs, Gpr::R11);
            if let Some(count) = vector_count {
                this.load(Gpr::Rax, Val::Imm(count.into()));
            }
            match callee {
                Callee::Symbol(symbol) => this.asm.call_symbol(symbol),
                Callee::TableEntry(symbol) => this.asm.call_indirect(Mem::table_entry(symbol)),
                Callee::Register(register) => this.asm.call_indirect(register),
            }
            this.receive(outputs);
        });
    }

    /// The epilogue needs `r11` for the canary.
    pub(super) fn tail_call(&mut self, callee: Val, inputs: Span) {
        let callee = self.pass(callee, inputs, Gpr::R10);
        self.epilogue(|asm| match callee {
            Callee::Symbol(symbol) => asm.jump_symbol(symbol),
            Callee::TableEntry(symbol) => asm.jump_indirect(Mem::table_entry(symbol)),
            Callee::Register(register) => asm.jump_indirect(register),
        });
    }

    pub(super) fn thread_address(&mut self, index: u32, dst: Reg, variable: u32, getter: u32) {
        self.around_call(index, |this| {
            this.asm.thread_address(variable, getter);
            this.finish(dst, Gpr::Rax);
        });
    }

    pub(super) fn set_jump(&mut self, dst: Reg, buffer: Val) {
        let (buffer, again) = (self.gpr(buffer, SPARE), self.asm.label());
        self.asm.lea(Q, WORK, Mem::label(again, 0));
        self.asm.store(Q, Mem::at(buffer, SAVED_PLACE), WORK);
        let done = self.asm.label();
        self.asm.mov_imm(WORK, 0);
        self.asm.jump(done);
        self.asm.bind(again);
        self.asm.mov_imm(WORK, 1);
        self.asm.bind(done);
        self.finish(dst, WORK);
    }

    pub(super) fn long_jump(&mut self, buffer: Val) {
        self.load(SPARE, buffer);
        self.asm.mov(Q, WORK, Mem::at(SPARE, SAVED_PLACE));
        self.asm.mov(Q, Gpr::Rbp, Mem::at(SPARE, SAVED_FRAME));
        self.asm.mov(Q, Gpr::Rsp, Mem::at(SPARE, SAVED_STACK));
        self.asm.jump_indirect(WORK);
    }
}
