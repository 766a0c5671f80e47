//! Gives each virtual register one home for its whole life.
//!
//! `rax`, `rcx`, `xmm14` and `xmm15` are never given out: the emitter uses them to reach spilled values, so no
//! instruction needs its operands in registers, and no edge needs fixing up.

mod liveness;
mod priority;
mod quick;

pub(super) use priority::by_priority;
pub(super) use quick::quickly;

use super::encoder::Gpr;
use super::machine::Home;

/// `rdx` is last, because division clobbers it.
const CALLER_SAVED: [Gpr; 7] = [Gpr::Rsi, Gpr::Rdi, Gpr::R8, Gpr::R9, Gpr::R10, Gpr::R11, Gpr::Rdx];
/// `rbp` is last, because it may be the frame pointer.
const CALLEE_SAVED: [Gpr; 6] = [Gpr::Rbx, Gpr::R14, Gpr::R15, Gpr::R12, Gpr::R13, Gpr::Rbp];
const XMM_COUNT: usize = 14;

#[derive(Debug, Default)]
pub(super) struct Allocation {
    pub(super) homes: Vec<Home>,
    pub(super) spill_count: u32,
    /// The callee-saved registers in use.
    pub(super) preserved: Vec<Gpr>,
    /// Sorted: the index of a call, a register that must survive it, and the slot that keeps it meanwhile.
    pub(super) saves: Vec<(u32, Home, u32)>,
}

impl Allocation {
    fn new_slot(&mut self) -> u32 {
        self.spill_count += 1;
        self.spill_count - 1
    }
}
