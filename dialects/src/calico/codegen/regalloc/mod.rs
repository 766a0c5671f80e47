//! Orders the blocks, gives each virtual register one home for its whole life, and lays out the frame, on any
//! machine that implements [`Allocatable`].
//!
//! The target keeps a few scratch registers back, through which it reaches spilled values. So no instruction needs
//! its operands in registers, and no edge needs fixing up.

mod checker;
mod flow;
mod frame;
mod liveness;
mod order;
mod priority;
mod quick;
mod target;

pub(super) use checker::check;
pub(super) use frame::{FrameLayout, FrameNeeds};
pub(super) use order::arrange;
pub(super) use priority::by_priority;
pub(super) use quick::quickly;
pub(super) use target::{Allocatable, Allocation, BlockId, Class, Ending, MachineRegister, Preference, Reg, Role};
