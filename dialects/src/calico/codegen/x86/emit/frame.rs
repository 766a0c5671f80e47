//! Building the stack frame and taking it down, and how to unwind it.

use gimli::write::CallFrameInstruction as Unwind;
use gimli::{Register, X86_64};

use super::super::encoder::{Alu, Assembler, Condition, Gpr, Mem, Plain, Size};
use super::super::machine::{Function, Home};
use super::super::registers::Allocation;
use super::emitter::{Emitter, Frame};
use crate::calico::codegen::regalloc::{FrameLayout, FrameNeeds};

const Q: Size = Size::Qword;
pub(super) const PAGE: i32 = 4096;

impl Frame {
    pub(super) fn new(function: &Function, allocation: &Allocation, has_pointer: bool) -> Result<Self, String> {
        let saved = 8 * (1 + allocation.preserved.len() as u64 + u64::from(has_pointer));
        let FrameLayout { spills, locals, canary, size } = FrameLayout::new(&FrameNeeds {
            saved,
            has_canary: function.on_smashed_stack.is_some(),
            locals: function.locals_size,
            spill_count: allocation.spill_count,
            outgoing: function.outgoing_size,
            is_built_on: function.has_calls || function.needs_frame_pointer,
        })?;
        let (base, origin) = if has_pointer { (Gpr::Rbp, size - 16) } else { (Gpr::Rsp, 0) };
        Ok(Self {
            base,
            spills: spills - origin,
            locals: locals - origin,
            incoming: size - origin,
            outgoing_size: spills,
            canary: canary - origin,
            reserved: size - saved as i32,
        })
    }
}

/// The callee-saved registers in use. The ABI has only general ones.
fn pushed(allocation: &Allocation) -> impl DoubleEndedIterator<Item = Gpr> {
    allocation.preserved.iter().filter_map(|home| if let Home::Gpr(register) = *home { Some(register) } else { None })
}

fn dwarf(register: Gpr) -> Register {
    Register([0, 2, 1, 3, 7, 6, 4, 5].get(register as usize).copied().unwrap_or(register as u16))
}

impl Emitter<'_> {
    fn describe(&mut self, rule: Unwind) {
        let here = self.asm.here();
        self.unwind.push((here, rule));
    }

    fn describe_depth(&mut self, depth: i32) {
        if self.frame.base == Gpr::Rsp {
            self.describe(Unwind::CfaOffset(depth));
        }
    }

    pub(super) fn prologue(&mut self) {
        let mut depth = 8;
        if self.frame.base == Gpr::Rbp {
            depth += 8;
            self.asm.push(Gpr::Rbp);
            self.describe(Unwind::CfaOffset(depth));
            self.describe(Unwind::Offset(X86_64::RBP, -depth));
            self.asm.mov(Q, Gpr::Rbp, Gpr::Rsp);
            self.describe(Unwind::CfaRegister(X86_64::RBP));
        }
        for register in pushed(self.allocation) {
            depth += 8;
            self.asm.push(register);
            self.describe_depth(depth);
            self.describe(Unwind::Offset(dwarf(register), -depth));
        }
        let reserved = self.frame.reserved;
        if reserved >= PAGE {
            self.asm.lea(Q, Gpr::R11, Mem::at(Gpr::Rsp, -reserved));
            if self.frame.base == Gpr::Rsp {
                self.describe(Unwind::Cfa(X86_64::R11, depth + reserved));
            }
            self.lower_stack_to(Gpr::R11);
            if self.frame.base == Gpr::Rsp {
                self.describe(Unwind::CfaRegister(X86_64::RSP));
            }
        } else if reserved > 0 {
            self.asm.alu_imm(Alu::Sub, Q, Gpr::Rsp, reserved);
            self.describe_depth(depth + reserved);
        }
        if self.smashed_stack.is_some() {
            self.load_canary_into_r11();
            self.asm.store(Q, Mem::at(self.frame.base, self.frame.canary), Gpr::R11);
            self.asm.alu(Alu::Xor, Size::Dword, Gpr::R11, Gpr::R11);
        }
    }

    /// The C library keeps each thread's secret at `fs:0x28`. No argument or result is in `r11`.
    fn load_canary_into_r11(&mut self) {
        self.asm.data(&[0x64, 0x4c, 0x8b, 0x1c, 0x25, 0x28, 0, 0, 0]);
    }

    /// Where a return goes if the canary has changed.
    pub(super) fn report_smashed_stack(&mut self) {
        if let (Some(label), Some(symbol)) = (self.smashed_stack, self.function.on_smashed_stack) {
            self.asm.bind(label);
            self.asm.call_indirect(Mem::table_entry(symbol));
            self.asm.plain(Plain::Ud2);
        }
    }

    /// Touches each page on the way, so as not to step over a guard page.
    pub(super) fn lower_stack_to(&mut self, target: Gpr) {
        let again = self.asm.here();
        self.asm.test(Q, Mem::at(Gpr::Rsp, 0), Gpr::Rsp);
        self.asm.alu_imm(Alu::Sub, Q, Gpr::Rsp, PAGE);
        self.asm.alu(Alu::Cmp, Q, Gpr::Rsp, target);
        self.asm.jump_if(Condition::Above, again);
        self.asm.mov(Q, Gpr::Rsp, target);
        self.asm.test(Q, Mem::at(Gpr::Rsp, 0), Gpr::Rsp);
    }

    /// Takes the frame down, and has `leave` return or jump.
    pub(super) fn epilogue(&mut self, leave: impl FnOnce(&mut Assembler)) {
        if let Some(smashed) = self.smashed_stack {
            self.load_canary_into_r11();
            self.asm.alu(Alu::Sub, Q, Gpr::R11, Mem::at(self.frame.base, self.frame.canary));
            self.asm.jump_if(Condition::NotEqual, smashed);
        }
        let preserved = &self.allocation.preserved;
        let has_pointer = self.frame.base == Gpr::Rbp;
        let mut depth = 8 + 8 * preserved.len() as i32;
        if !has_pointer && preserved.is_empty() && self.frame.reserved == 0 {
            return leave(&mut self.asm);
        }
        self.describe(Unwind::RememberState);
        if has_pointer && !preserved.is_empty() {
            self.asm.lea(Q, Gpr::Rsp, Mem::at(Gpr::Rbp, 8 - depth));
        } else if !has_pointer && self.frame.reserved > 0 {
            self.asm.alu_imm(Alu::Add, Q, Gpr::Rsp, self.frame.reserved);
            self.describe_depth(depth);
        }
        for register in pushed(self.allocation).rev() {
            depth -= 8;
            self.asm.pop(register);
            self.describe_depth(depth);
        }
        if has_pointer {
            self.asm.plain(Plain::Leave);
            self.describe(Unwind::Cfa(X86_64::RSP, 8));
        }
        leave(&mut self.asm);
        self.describe(Unwind::RestoreState);
    }
}
