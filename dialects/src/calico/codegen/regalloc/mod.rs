//! Gives each virtual register one home for its whole life, on any machine that implements [`Allocatable`].
//!
//! The target keeps a few scratch registers back, through which it reaches spilled values. So no instruction needs
//! its operands in registers, and no edge needs fixing up.

mod liveness;
mod priority;
mod quick;
mod target;

pub(super) use priority::by_priority;
pub(super) use quick::quickly;
pub(super) use target::{Allocatable, Allocation, BlockId, MachineRegister, Preference, Reg, Role};
