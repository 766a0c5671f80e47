//! What the allocators ask of a machine, and what they answer.

use std::ops::Range;

use smallvec::SmallVec;

/// A virtual register.
pub(crate) type Reg = u32;
pub(crate) type BlockId = u32;

/// What a virtual register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// Up to 64 bits, in a general register.
    Int,
    /// Up to 64 bits, in a register for floats.
    Float,
    /// 128 bits, in the same registers.
    Vector,
}

impl Class {
    /// A class of each set of machine registers, by [`Self::bank`].
    pub(super) const BANKS: [Self; 2] = [Self::Int, Self::Float];

    #[inline]
    pub(super) fn bank(self) -> usize {
        usize::from(self != Self::Int)
    }

    /// How many 8-byte slots it takes in the frame. The first is aligned to all of them.
    #[inline]
    pub(crate) fn slot_count(self) -> u32 {
        1 + u32::from(self == Self::Vector)
    }
}

/// What a block's terminator tells of how often it and its successors run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Returns,
    /// It goes to the successor with this index if two integers are equal.
    TestsEquality(usize),
    /// It goes to its first successor for NaN.
    TestsNan,
    Other,
}

/// What an instruction means to the allocators.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It was removed.
    Nothing,
    Plain,
    /// It overwrites the registers that are [`MachineRegister::is_clobbered`].
    Clobbering,
    Call,
    /// Moves that happen at once. Only these may write a register a second time.
    Copies,
    Terminator,
}

/// A choice of homes that would save an instruction, or a `share` of one.
pub(crate) enum Preference<Home> {
    /// The two may become one register, if their lives do not overlap.
    Copy {
        dst: Reg,
        src: Reg,
    },
    Beside {
        dst: Reg,
        src: Reg,
        share: f32,
    },
    In(Reg, Home),
}

/// A register that may be given out.
#[derive(Clone, Copy)]
pub(crate) struct MachineRegister<Home> {
    pub(crate) home: Home,
    /// A callee keeps its value.
    pub(crate) is_preserved: bool,
    pub(crate) is_clobbered: bool,
}

/// A function of machine instructions, which are named by their indices.
pub(crate) trait Allocatable {
    /// A machine register or a slot in the frame.
    type Home: Copy + Eq + std::fmt::Debug;
    /// A scratch register, for a virtual one that nothing uses.
    const NOWHERE: Self::Home;

    /// The slots from `number` on.
    fn slot(number: u32, class: Class) -> Self::Home;
    /// The slots that a home takes, unless it is a register.
    fn slots_of(home: Self::Home) -> Option<Range<u32>>;
    /// The registers of one class, in the order in which they are to be tried.
    fn machine_registers(&self, class: Class) -> impl Iterator<Item = MachineRegister<Self::Home>>;
    /// By virtual register.
    fn classes(&self) -> &[Class];
    /// The blocks in the order in which they are emitted.
    fn layout(&self) -> &[BlockId];
    fn block_count(&self) -> usize;
    fn block_predecessors(&self) -> Vec<SmallVec<[BlockId; 4]>>;
    fn block_successors(&self, block: BlockId) -> &[BlockId];
    fn ending(&self, block: BlockId) -> Ending;
    fn instruction_count(&self) -> usize;
    fn instructions(&self, block: BlockId) -> Range<usize>;
    fn role(&self, index: usize) -> Role;
    fn reads(&self, index: usize, visit: impl FnMut(Reg));
    fn writes(&self, index: usize, visit: impl FnMut(Reg));
    fn preferences(&self, index: usize, visit: impl FnMut(Preference<Self::Home>));
}

#[derive(Debug)]
pub(crate) struct Allocation<Home> {
    pub(crate) homes: Vec<Home>,
    pub(crate) spill_count: u32,
    /// The callee-saved registers in use.
    pub(crate) preserved: Vec<Home>,
    /// Sorted: the index of a call, a register that must survive it, and the slot that keeps it meanwhile.
    pub(crate) saves: Vec<(u32, Home, Home)>,
}

impl<Home> Allocation<Home> {
    pub(super) fn new() -> Self {
        Self { homes: Vec::new(), spill_count: 0, preserved: Vec::new(), saves: Vec::new() }
    }

    #[inline]
    pub(super) fn new_slot<F: Allocatable<Home = Home>>(&mut self, class: Class) -> Home {
        let first = self.spill_count.next_multiple_of(class.slot_count());
        self.spill_count = first + class.slot_count();
        F::slot(first, class)
    }
}
