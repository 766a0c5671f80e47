//! What is known while one function is lowered, and how instructions, registers and blocks are added to it.

use irloom::{Block, Ir, Item, SideTable, Value};
use smallvec::SmallVec;

use super::super::machine::{self, BlockId, Function, Inst, Reg, Span, Val};
use crate::calico::codegen::program::Symbols;
use crate::calico::ir::Extension;

pub(super) type Parts = SmallVec<[Val; 2]>;
pub(super) type Lowered<T = ()> = Result<T, String>;

pub(super) struct Lowering<'a> {
    pub(super) ir: &'a Ir,
    pub(super) symbols: &'a Symbols,
    /// Whether to look at the instruction behind an operand, for a better one.
    pub(super) selects: bool,
    pub(super) out: Function,
    pub(super) current: BlockId,
    pub(super) values: SideTable<Value, Span>,
    pub(super) parts: Vec<Val>,
    /// For each register, the only instruction that writes it, and how many of its low bits can be set.
    pub(super) origins: Vec<(Option<u32>, u8)>,
    pub(super) blocks: SideTable<Block, BlockState>,
    pub(super) signature: OwnSignature,
}

#[derive(Clone, Default)]
pub(super) struct BlockState {
    pub(super) id: BlockId,
    /// An indirect branch leads here. Its edge cannot be split, so every predecessor writes a second set of
    /// registers, which harms no other path, and the block copies those to its phis.
    pub(super) is_indirect_target: bool,
    /// What this block gives to its successors' phis, grouped by successor: the first register and the item.
    pub(super) gifts: Vec<(BlockId, Reg, Item)>,
}

/// What the arguments so far have used up.
#[derive(Clone, Copy, Default)]
pub(super) struct Arguments {
    pub(super) ints: usize,
    pub(super) floats: usize,
    pub(super) stack: u64,
}

/// What returns and `va_start` need to know of the function being lowered.
#[derive(Default)]
pub(super) struct OwnSignature {
    pub(super) fixed: Arguments,
    pub(super) saved_registers: Option<Val>,
    /// An `sret` parameter, or the hidden one for a result that does not fit the registers.
    pub(super) result_address: Option<Val>,
    pub(super) extension: Option<Extension>,
    /// It is a `main` without a result. The C library takes the register for the exit status all the same.
    pub(super) returns_zero: bool,
}

impl Lowering<'_> {
    pub(super) fn define(&mut self, value: Value, parts: &[Val]) {
        self.values[value] = Span::append(&mut self.parts, parts.iter().copied());
    }

    pub(super) fn register(&mut self, is_float: bool) -> Reg {
        self.out.is_float.push(is_float);
        self.origins.push((None, 64));
        self.origins.len() as Reg - 1
    }

    #[inline]
    pub(super) fn push(&mut self, inst: Inst) {
        self.out.insts.push(inst);
    }

    #[inline]
    pub(super) fn result(&mut self, is_float: bool, set_bits: u32, inst: impl FnOnce(Reg) -> Inst) -> Reg {
        let dst = self.origins.len() as Reg;
        self.out.is_float.push(is_float);
        self.origins.push((Some(self.out.insts.len() as u32), set_bits as u8));
        self.push(inst(dst));
        dst
    }

    /// Adds an instruction whose result is zero above its `set_bits` lowest bits.
    #[inline]
    pub(super) fn int_result(&mut self, set_bits: u32, inst: impl FnOnce(Reg) -> Inst) -> Val {
        Val::Reg(self.result(false, set_bits, inst))
    }

    pub(super) fn float_result(&mut self, inst: impl FnOnce(Reg) -> Inst) -> Val {
        Val::Reg(self.result(true, 64, inst))
    }

    /// The same bits in a register of the given class.
    pub(super) fn in_register(&mut self, is_float: bool, src: Val) -> Reg {
        match src {
            Val::Reg(register) if self.out.is_float[register as usize] == is_float => register,
            _ => self.result(is_float, self.set_bits(src), |dst| Inst::Move { dst, src }),
        }
    }

    /// The same bits as an operand of the given class.
    pub(super) fn in_class(&mut self, is_float: bool, src: Val) -> Val {
        match src {
            Val::Imm(_) => src,
            Val::Addr(_) if is_float => {
                let number = Val::Reg(self.in_register(false, src));
                Val::Reg(self.in_register(true, number))
            }
            _ => Val::Reg(self.in_register(is_float, src)),
        }
    }

    pub(super) fn origin(&self, value: Val) -> Option<Inst> {
        let Val::Reg(register) = value else { return None };
        self.origins[register as usize].0.filter(|_| self.selects).map(|index| self.out.insts[index as usize])
    }

    pub(super) fn set_bits(&self, value: Val) -> u32 {
        match value {
            Val::Reg(register) => self.origins[register as usize].1.into(),
            Val::Imm(number) => 64 - number.leading_zeros(),
            _ => 64,
        }
    }

    pub(super) fn new_block(&mut self) -> BlockId {
        self.out.blocks.push(machine::Block::default());
        self.out.blocks.len() as BlockId - 1
    }

    pub(super) fn begin(&mut self, block: BlockId) {
        self.current = block;
        self.out.order.push(block);
        self.out.blocks[block as usize].insts.start = self.out.insts.len() as u32;
    }

    pub(super) fn end(&mut self, terminator: Inst, successors: &[BlockId]) {
        self.push(terminator);
        let block = &mut self.out.blocks[self.current as usize];
        block.insts.end = self.out.insts.len() as u32;
        block.successors = SmallVec::from_slice(successors);
    }

    pub(super) fn copy_all(&mut self, copies: impl IntoIterator<Item = (Reg, Val)>) {
        let span = Span::append(&mut self.out.copies, copies);
        if !span.range().is_empty() {
            self.push(Inst::Copies(span));
        }
    }
}
