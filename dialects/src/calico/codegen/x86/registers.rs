//! x86-64 as the register allocators see it.
//!
//! `rax`, `rcx`, `xmm14` and `xmm15` are never given out: they are the emitter's scratch registers.

use std::ops::Range;

use smallvec::SmallVec;

use super::encoder::{Condition, Gpr, Xmm};
use super::machine::{Addr, Base, BlockId, Class, Comparison, Function, Home, Inst, Reg, Test, Val};
use crate::calico::codegen::regalloc::{self, Allocatable, Ending, MachineRegister, Preference, Role};

pub(super) type Allocation = regalloc::Allocation<Home>;

/// `rdx` is last, because division clobbers it.
const CALLER_SAVED: [Gpr; 7] = [Gpr::Rsi, Gpr::Rdi, Gpr::R8, Gpr::R9, Gpr::R10, Gpr::R11, Gpr::Rdx];
/// `rbp` is last, because it may be the frame pointer.
const CALLEE_SAVED: [Gpr; 6] = [Gpr::Rbx, Gpr::R14, Gpr::R15, Gpr::R12, Gpr::R13, Gpr::Rbp];
const XMM_COUNT: usize = 14;

/// The callee-saved registers but the frame pointer.
pub(super) fn all_preserved() -> Vec<Home> {
    CALLEE_SAVED[..CALLEE_SAVED.len() - 1].iter().copied().map(Home::Gpr).collect()
}

impl Allocatable for Function {
    type Home = Home;
    const NOWHERE: Home = Home::Gpr(Gpr::Rax);

    fn slot(number: u32, class: Class) -> Home {
        if class == Class::Vector { Home::WideSpill(number) } else { Home::Spill(number) }
    }

    fn slots_of(home: Home) -> Option<Range<u32>> {
        match home {
            Home::Spill(number) => Some(number..number + 1),
            Home::WideSpill(number) => Some(number..number + 2),
            Home::Gpr(_) | Home::Xmm(_) => None,
        }
    }

    fn machine_registers(&self, class: Class) -> impl Iterator<Item = MachineRegister<Home>> {
        let preserved = &CALLEE_SAVED[..CALLEE_SAVED.len() - usize::from(self.needs_frame_pointer)];
        let ints = CALLER_SAVED.iter().chain(preserved).map(|&gpr| MachineRegister {
            home: Home::Gpr(gpr),
            is_preserved: preserved.contains(&gpr),
            is_clobbered: gpr == Gpr::Rdx,
        });
        let floats = Xmm::ALL[..XMM_COUNT].iter().map(|&xmm| MachineRegister {
            home: Home::Xmm(xmm),
            is_preserved: false,
            is_clobbered: false,
        });
        ints.take_while(move |_| class == Class::Int).chain(floats.take_while(move |_| class != Class::Int))
    }

    fn classes(&self) -> &[Class] {
        &self.classes
    }

    fn layout(&self) -> &[BlockId] {
        &self.order
    }

    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn block_predecessors(&self) -> Vec<SmallVec<[BlockId; 4]>> {
        self.predecessors()
    }

    fn block_successors(&self, block: BlockId) -> &[BlockId] {
        self.successors(block)
    }

    fn ending(&self, block: BlockId) -> Ending {
        match self.insts_of(block).last() {
            Some(Inst::Return(_) | Inst::TailCall { .. }) => Ending::Returns,
            Some(Inst::Branch(Test { comparison: Comparison::Int, condition: Condition::Equal, .. })) => {
                Ending::TestsEquality(0)
            }
            Some(Inst::Branch(Test { comparison: Comparison::Int, condition: Condition::NotEqual, .. })) => {
                Ending::TestsEquality(1)
            }
            Some(Inst::Branch(Test { condition: Condition::Parity, .. })) => Ending::TestsNan,
            _ => Ending::Other,
        }
    }

    fn instruction_count(&self) -> usize {
        self.insts.len()
    }

    fn instructions(&self, block: BlockId) -> Range<usize> {
        self.blocks[block as usize].insts.range()
    }

    #[inline]
    fn role(&self, index: usize) -> Role {
        match self.insts[index] {
            Inst::Nop => Role::Nothing,
            Inst::Call { .. } | Inst::ThreadAddress { .. } | Inst::SetJump { .. } => Role::Call,
            Inst::Divide { .. } | Inst::MulHigh { .. } | Inst::CompareExchange { .. } => Role::Clobbering,
            Inst::Copies(_) => Role::Copies,
            Inst::Jump
            | Inst::Branch(_)
            | Inst::Table { .. }
            | Inst::Indirect { .. }
            | Inst::Return(_)
            | Inst::TailCall { .. }
            | Inst::Unreachable => Role::Terminator,
            _ => Role::Plain,
        }
    }

    #[inline]
    fn reads(&self, index: usize, visit: impl FnMut(Reg)) {
        self.uses(&self.insts[index], visit);
    }

    #[inline]
    fn writes(&self, index: usize, visit: impl FnMut(Reg)) {
        self.definitions(&self.insts[index], visit);
    }

    fn preferences(&self, index: usize, mut visit: impl FnMut(Preference<Home>)) {
        let inst = self.insts[index];
        match inst {
            Inst::Copies(span) => {
                for &(dst, src) in &self.copies[span.range()] {
                    if let Val::Reg(src) = src {
                        visit(Preference::Copy { dst, src });
                    }
                }
            }
            Inst::Int { dst, lhs: Val::Reg(src), .. }
            | Inst::Float { dst, lhs: Val::Reg(src), .. }
            | Inst::Vector { dst, lhs: Val::Reg(src), .. }
            | Inst::Bit { dst, src: Val::Reg(src), .. } => visit(Preference::Beside { dst, src, share: 0.3 }),
            Inst::Move { dst, src: Val::Addr(Addr { base: Base::Reg(src), .. }) } => {
                visit(Preference::Beside { dst, src, share: 0.01 })
            }
            Inst::Move { dst, src: Val::Reg(src) } => visit(Preference::Beside { dst, src, share: 0.3 }),
            Inst::Select { dst, if_true, if_false, .. } => {
                for src in [if_true, if_false] {
                    visit(Preference::Beside { dst, src, share: 0.3 });
                }
            }
            _ => {}
        }
        if let Inst::Call { inputs, .. } | Inst::TailCall { inputs, .. } | Inst::Return(inputs) = inst {
            for &(home, value) in &self.inputs[inputs.range()] {
                if let Val::Reg(register) = value {
                    visit(Preference::In(register, home));
                }
            }
        }
        if let Inst::Call { outputs, .. } | Inst::Enter(outputs) = inst {
            for &(register, home) in &self.outputs[outputs.range()] {
                visit(Preference::In(register, home));
            }
        }
    }
}
