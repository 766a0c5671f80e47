//! Machine instructions over virtual registers: what lowering writes, and both tiers turn into bytes.
//!
//! Instructions have three addresses. Only [`Inst::Copies`] may write a register a second time.

use irloom::Location;
use smallvec::SmallVec;

use super::encoder::{Alu, Condition, Gpr, Precision, Scale, Shift, Size, Sse, SseImm, SseShift, X87, X87Memory, Xmm};

pub(super) use crate::calico::codegen::regalloc::{BlockId, Class, Reg};

/// Where a virtual register lives, or where the ABI wants a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Home {
    Gpr(Gpr),
    Xmm(Xmm),
    /// The number of an 8-byte slot in the frame.
    Spill(u32),
    /// The first of two, for a vector.
    WideSpill(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    Reg(Reg),
    /// The function's local variables.
    Locals,
    /// The arguments that the caller put on the stack.
    Incoming,
    /// The arguments of the next call.
    Outgoing,
    /// The frame pointer.
    Frame,
    /// These three take no index. This is one of [`Function::vectors`].
    Vector(u32),
    Symbol(u32),
    TableEntry(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Addr {
    pub(super) base: Base,
    pub(super) index: Option<(Reg, Scale)>,
    pub(super) offset: i32,
}

impl Addr {
    pub(super) fn new(base: Base, offset: i32) -> Self {
        Self { base, index: None, offset }
    }

    pub(super) fn plus(self, offset: i64) -> Option<Self> {
        let offset = i32::try_from(offset.checked_add(self.offset.into())?).ok()?;
        // Leaves room for the frame's own offsets, and for the distance to a symbol.
        (offset.unsigned_abs() < 1 << 29).then_some(Self { offset, ..self })
    }

    #[inline]
    pub(super) fn registers(self, mut visit: impl FnMut(Reg)) {
        if let Base::Reg(base) = self.base {
            visit(base);
        }
        if let Some((index, _)) = self.index {
            visit(index);
        }
    }
}

/// Up to 64 bits of input. Bits above the width of its type are undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Val {
    Reg(Reg),
    /// An integer, sign-extended, or the bits of a float.
    Imm(i64),
    /// The address itself. Only that of an [`Inst::Move`] may read registers.
    Addr(Addr),
    /// What is at the address. At most one in an instruction reads registers.
    Mem(Addr),
}

/// What sets the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Comparison {
    Int,
    /// The operands' common bits against zero.
    Bits,
    Float,
    /// Equality of floats, which is false for NaN and so needs the parity flag too.
    FloatEquality,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    pub(super) comparison: Comparison,
    pub(super) size: Size,
    pub(super) condition: Condition,
    pub(super) lhs: Val,
    pub(super) rhs: Val,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum IntOp {
    Alu(Alu),
    Mul,
    Shift(Shift),
}

impl IntOp {
    pub(super) fn is_commutative(self) -> bool {
        matches!(self, Self::Mul | Self::Alu(Alu::Add | Alu::And | Alu::Or | Alu::Xor))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BitOp {
    SwapBytes,
    /// These two give any number for zero.
    LowestSet,
    HighestSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum VectorOp {
    Binary(Sse),
    BinaryWith(SseImm, u8),
    /// These three have no right operand.
    Unary(Sse),
    UnaryWith(SseImm, u8),
    Shift(SseShift, u8),
}

/// Whether the operands may change places. It is left open which NaN a sum or a product gives.
pub(super) fn commutes(op: Sse) -> bool {
    use Sse::*;
    matches!(
        op,
        Addss
            | Addsd
            | Addps
            | Addpd
            | Mulss
            | Mulsd
            | Mulps
            | Mulpd
            | Paddb
            | Paddw
            | Paddd
            | Paddq
            | Pmullw
            | Pmuludq
            | Pmaddwd
            | Pand
            | Por
            | Pxor
    )
}

/// A range of [`Function::copies`], [`Function::inputs`] or [`Function::outputs`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    pub(super) fn append<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = list.len() as u32;
        list.extend(items);
        Self { start, end: list.len() as u32 }
    }

    pub(super) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Inst {
    Nop,
    Move {
        dst: Reg,
        src: Val,
    },
    /// Moves that happen at once.
    Copies(Span),
    /// Takes the parameters from their registers.
    Enter(Span),
    /// An integer is widened with zeros.
    Load {
        dst: Reg,
        size: Size,
        address: Addr,
        is_volatile: bool,
    },
    Store {
        size: Size,
        address: Addr,
        src: Val,
    },
    /// These two move 128 bits.
    LoadVector {
        dst: Reg,
        address: Addr,
        is_volatile: bool,
    },
    StoreVector {
        address: Addr,
        src: Reg,
    },
    /// Atomically adds `src` to memory or puts it there, and gives what was there.
    Exchange {
        adds: bool,
        size: Size,
        dst: Reg,
        address: Addr,
        src: Val,
    },
    /// Gives what was in memory. It clobbers `rdx`.
    CompareExchange {
        size: Size,
        dst: Reg,
        address: Addr,
        expected: Val,
        new: Val,
    },
    Update {
        op: Alu,
        size: Size,
        address: Addr,
        rhs: Val,
    },
    ZeroExtend {
        dst: Reg,
        from: Size,
        src: Val,
    },
    SignExtend {
        dst: Reg,
        from: Size,
        to: Size,
        src: Val,
    },
    Int {
        op: IntOp,
        size: Size,
        dst: Reg,
        lhs: Val,
        rhs: Val,
    },
    Bit {
        op: BitOp,
        size: Size,
        dst: Reg,
        src: Val,
    },
    /// Without `high`, the dividend's upper half is its sign. It clobbers `rdx`, as does `MulHigh`.
    Divide {
        size: Size,
        is_remainder: bool,
        dst: Reg,
        high: Option<Reg>,
        is_signed: bool,
        lhs: Val,
        rhs: Val,
    },
    MulHigh {
        is_signed: bool,
        dst: Reg,
        lhs: Val,
        rhs: Val,
    },
    Set {
        dst: Reg,
        test: Test,
    },
    /// The test's operands are not in memory.
    Select {
        dst: Reg,
        test: Test,
        if_true: Reg,
        if_false: Reg,
    },
    Float {
        op: Sse,
        size: Size,
        dst: Reg,
        lhs: Val,
        rhs: Val,
    },
    FloatUnary {
        op: Sse,
        dst: Reg,
        src: Val,
    },
    IntToFloat {
        precision: Precision,
        size: Size,
        dst: Reg,
        src: Val,
    },
    FloatToInt {
        precision: Precision,
        dst: Reg,
        src: Val,
    },
    /// In memory, an operand is aligned.
    Vector {
        op: VectorOp,
        dst: Reg,
        lhs: Val,
        rhs: Val,
    },
    /// The top bit of each byte of a vector.
    SignBits {
        dst: Reg,
        src: Val,
    },
    /// The x87's stack is empty outside a run of these, and the call or return at its end.
    X87(X87),
    X87Memory {
        op: X87Memory,
        address: Addr,
    },
    /// Compares and pops the two values on the x87's stack, and gives its status word.
    X87Compare {
        dst: Reg,
    },
    /// A call of `getter`, which gives the address of the running thread's `variable`.
    ThreadAddress {
        dst: Reg,
        variable: u32,
        getter: u32,
    },
    /// Like a call, it keeps nothing in registers. It gives 0, and 1 after a jump.
    SetJump {
        dst: Reg,
        buffer: Val,
    },
    LongJump {
        buffer: Val,
    },
    /// No access moves across it, and `src` must have been computed.
    Barrier {
        src: Val,
    },
    /// `vector_count` is present for a variadic callee.
    Call {
        callee: Val,
        inputs: Span,
        outputs: Span,
        vector_count: Option<u8>,
    },
    /// `size` is a multiple of 16.
    Allocate {
        dst: Reg,
        size: Val,
    },
    StackSave {
        dst: Reg,
    },
    StackRestore {
        src: Val,
    },
    Fence,
    Trap,
    /// The terminators. Their targets are the block's successors.
    Jump,
    Branch(Test),
    Table {
        index: Val,
    },
    Indirect {
        address: Val,
    },
    Return(Span),
    TailCall {
        callee: Val,
        inputs: Span,
    },
    Unreachable,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub(super) insts: Span,
    pub(super) successors: SmallVec<[BlockId; 2]>,
}

#[derive(Debug, Default)]
pub(super) struct Function {
    pub(super) insts: Vec<Inst>,
    pub(super) blocks: Vec<Block>,
    /// The blocks in the order in which they are emitted. Lowering leaves them in reverse post-order.
    pub(super) order: Vec<BlockId>,
    /// By register.
    pub(super) classes: Vec<Class>,
    /// By instruction, where in the source it comes from. Empty without debug information.
    pub(super) locations: Vec<Location>,
    /// The constants of 128 bits.
    pub(super) vectors: Vec<u128>,
    /// See [`CompiledFunction::imports`](crate::calico::codegen::program::CompiledFunction::imports).
    pub(super) imports: Vec<String>,
    pub(super) copies: Vec<(Reg, Val)>,
    pub(super) inputs: Vec<(Home, Val)>,
    pub(super) outputs: Vec<(Reg, Home)>,
    /// The symbols that name blocks.
    pub(super) labels: Vec<(u32, BlockId)>,
    pub(super) locals_size: u64,
    pub(super) outgoing_size: u64,
    /// If the frame has a canary, the symbol to call when that has changed.
    pub(super) on_smashed_stack: Option<u32>,
    pub(super) has_calls: bool,
    pub(super) needs_frame_pointer: bool,
    /// A jump may come back to it past frames that would have restored the callee-saved registers.
    pub(super) saves_all_registers: bool,
    pub(super) calls_returns_twice: bool,
}

impl Inst {
    /// Visits the operands that the instruction itself holds.
    #[inline]
    pub(super) fn operands_mut(&mut self, mut visit: impl FnMut(&mut Val)) {
        let mut visit_address = |address: &mut Addr| {
            let mut memory = Val::Mem(*address);
            visit(&mut memory);
            if let Val::Mem(changed) = memory {
                *address = changed;
            }
        };
        match self {
            Self::Load { address, .. }
            | Self::LoadVector { address, .. }
            | Self::StoreVector { address, .. }
            | Self::X87Memory { address, .. } => visit_address(address),
            Self::CompareExchange { address, expected, new, .. } => {
                visit_address(address);
                visit(expected);
                visit(new);
            }
            Self::Store { address, src, .. }
            | Self::Exchange { address, src, .. }
            | Self::Update { address, rhs: src, .. } => {
                visit_address(address);
                visit(src);
            }
            Self::Move { src, .. }
            | Self::ZeroExtend { src, .. }
            | Self::SignExtend { src, .. }
            | Self::Bit { src, .. }
            | Self::FloatUnary { src, .. }
            | Self::IntToFloat { src, .. }
            | Self::FloatToInt { src, .. }
            | Self::Call { callee: src, .. }
            | Self::TailCall { callee: src, .. }
            | Self::SignBits { src, .. }
            | Self::Barrier { src }
            | Self::SetJump { buffer: src, .. }
            | Self::LongJump { buffer: src }
            | Self::Allocate { size: src, .. }
            | Self::StackRestore { src }
            | Self::Table { index: src }
            | Self::Indirect { address: src } => visit(src),
            Self::Int { lhs, rhs, .. }
            | Self::Divide { lhs, rhs, .. }
            | Self::MulHigh { lhs, rhs, .. }
            | Self::Float { lhs, rhs, .. }
            | Self::Vector { lhs, rhs, .. }
            | Self::Set { test: Test { lhs, rhs, .. }, .. }
            | Self::Select { test: Test { lhs, rhs, .. }, .. }
            | Self::Branch(Test { lhs, rhs, .. }) => {
                visit(lhs);
                visit(rhs);
            }
            _ => {}
        }
    }

    /// The register that it writes, unless it has a list of them.
    #[inline]
    pub(super) fn result(&self) -> Option<Reg> {
        match *self {
            Self::Move { dst, .. }
            | Self::Load { dst, .. }
            | Self::ZeroExtend { dst, .. }
            | Self::SignExtend { dst, .. }
            | Self::Int { dst, .. }
            | Self::Bit { dst, .. }
            | Self::Divide { dst, .. }
            | Self::MulHigh { dst, .. }
            | Self::Set { dst, .. }
            | Self::Select { dst, .. }
            | Self::Float { dst, .. }
            | Self::FloatUnary { dst, .. }
            | Self::IntToFloat { dst, .. }
            | Self::FloatToInt { dst, .. }
            | Self::LoadVector { dst, .. }
            | Self::Exchange { dst, .. }
            | Self::CompareExchange { dst, .. }
            | Self::Vector { dst, .. }
            | Self::SignBits { dst, .. }
            | Self::X87Compare { dst }
            | Self::ThreadAddress { dst, .. }
            | Self::SetJump { dst, .. }
            | Self::Allocate { dst, .. }
            | Self::StackSave { dst } => Some(dst),
            _ => None,
        }
    }

    /// Whether it does nothing but give its result.
    pub(super) fn is_pure(&self) -> bool {
        self.result().is_some()
            && !matches!(
                self,
                Self::Load { is_volatile: true, .. }
                    | Self::LoadVector { is_volatile: true, .. }
                    | Self::Divide { .. }
                    | Self::Allocate { .. }
                    | Self::Exchange { .. }
                    | Self::CompareExchange { .. }
                    | Self::X87Compare { .. }
                    | Self::SetJump { .. }
            )
    }
}

impl Function {
    pub(super) fn insts_of(&self, block: BlockId) -> &[Inst] {
        &self.insts[self.blocks[block as usize].insts.range()]
    }

    pub(super) fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.blocks[block as usize].successors
    }

    pub(super) fn predecessors(&self) -> Vec<SmallVec<[BlockId; 4]>> {
        let mut predecessors = vec![SmallVec::new(); self.blocks.len()];
        for &block in &self.order {
            for &next in self.successors(block).iter() {
                predecessors[next as usize].push(block);
            }
        }
        predecessors
    }

    #[inline]
    pub(super) fn uses(&self, inst: &Inst, mut visit: impl FnMut(Reg)) {
        let mut read = |value: Val| match value {
            Val::Reg(register) => visit(register),
            Val::Addr(address) | Val::Mem(address) => address.registers(&mut visit),
            Val::Imm(_) => {}
        };
        { *inst }.operands_mut(|value| read(*value));
        match *inst {
            Inst::Copies(span) => self.copies[span.range()].iter().for_each(|copy| read(copy.1)),
            Inst::Call { inputs, .. } | Inst::TailCall { inputs, .. } | Inst::Return(inputs) => {
                self.inputs[inputs.range()].iter().for_each(|input| read(input.1))
            }
            Inst::Select { if_true, if_false, .. } => [if_true, if_false].into_iter().map(Val::Reg).for_each(read),
            Inst::Divide { high: Some(src), .. } | Inst::StoreVector { src, .. } => read(Val::Reg(src)),
            _ => {}
        }
    }

    #[inline]
    pub(super) fn definitions(&self, inst: &Inst, mut visit: impl FnMut(Reg)) {
        match *inst {
            Inst::Copies(span) => self.copies[span.range()].iter().for_each(|copy| visit(copy.0)),
            Inst::Call { outputs, .. } | Inst::Enter(outputs) => {
                self.outputs[outputs.range()].iter().for_each(|output| visit(output.0))
            }
            _ => {
                if let Some(result) = inst.result() {
                    visit(result);
                }
            }
        }
    }
}
