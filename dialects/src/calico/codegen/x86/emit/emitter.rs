//! What the emitter knows while it writes one function.

use std::collections::BTreeMap;

use gimli::write::CallFrameInstruction;
use hashbrown::HashMap;
use irloom::Location;

use super::super::encoder::{Assembler, Gpr, Label};
use super::super::machine::{BlockId, Function};
use super::super::registers::Allocation;

/// Offsets are from `base`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub(super) base: Gpr,
    pub(super) spills: i32,
    pub(super) locals: i32,
    pub(super) incoming: i32,
    pub(super) outgoing_size: i32,
    pub(super) canary: i32,
    /// What the prologue subtracts from `rsp` after its pushes.
    pub(super) reserved: i32,
}

pub(super) struct Emitter<'a> {
    pub(super) function: &'a Function,
    pub(super) allocation: &'a Allocation,
    pub(super) optimizes: bool,
    /// How often each block runs for one call. Empty unless it optimises.
    pub(super) frequencies: &'a [f32],
    /// What the function's start must be aligned to.
    pub(super) align: u32,
    pub(super) frame: Frame,
    pub(super) asm: Assembler,
    pub(super) labels: Vec<Label>,
    /// Present if the frame has a canary.
    pub(super) smashed_stack: Option<Label>,
    pub(super) is_placed: Vec<bool>,
    /// For a block that only jumps, where to; otherwise itself.
    pub(super) forwards: Vec<BlockId>,
    pub(super) constants: Vec<(Label, i64)>,
    pub(super) constant_indices: HashMap<i64, usize>,
    /// By the number of the function's vector, if it is used.
    pub(super) vectors: Vec<Option<Label>>,
    pub(super) places: Vec<(Label, Location)>,
    pub(super) tables: BTreeMap<BlockId, Label>,
    pub(super) unwind: Vec<(Label, CallFrameInstruction)>,
}
