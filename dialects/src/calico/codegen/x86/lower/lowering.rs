//! What is known while one function is lowered, and how instructions, registers and blocks are added to it.

use hashbrown::HashMap;
use irloom::{Block, Ir, Item, SideTable, Value};
use smallvec::SmallVec;

use super::super::machine::{self, BlockId, Class, Function, Inst, Reg, Span, Val};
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
    /// Sixteen bytes of the frame, through which values reach the x87.
    pub(super) scratch: Option<Val>,
    /// The number of each of the function's constant vectors.
    pub(super) vectors: HashMap<u128, u32>,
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
    #[inline]
    pub(super) fn define(&mut self, value: Value, parts: &[Val]) {
        let start = self.parts.len() as u32;
        match *parts {
            [only] => self.parts.push(only),
            _ => self.parts.extend_from_slice(parts),
        }
        self.values[value] = Span { start, end: self.parts.len() as u32 };
    }

    pub(super) fn register(&mut self, class: Class) -> Reg {
        self.out.classes.push(class);
        self.origins.push((None, 64));
        self.origins.len() as Reg - 1
    }

    #[inline]
    pub(super) fn push(&mut self, inst: Inst) {
        self.out.insts.push(inst);
    }

    #[inline]
    pub(super) fn result(&mut self, class: Class, set_bits: u32, inst: impl FnOnce(Reg) -> Inst) -> Reg {
        let dst = self.origins.len() as Reg;
        self.out.classes.push(class);
        self.origins.push((Some(self.out.insts.len() as u32), set_bits as u8));
        self.push(inst(dst));
        dst
    }

    /// Adds an instruction whose result is zero above its `set_bits` lowest bits.
    #[inline]
    pub(super) fn int_result(&mut self, set_bits: u32, inst: impl FnOnce(Reg) -> Inst) -> Val {
        Val::Reg(self.result(Class::Int, set_bits, inst))
    }

    pub(super) fn float_result(&mut self, inst: impl FnOnce(Reg) -> Inst) -> Val {
        Val::Reg(self.result(Class::Float, 64, inst))
    }

    /// The same bits in a register of the given class.
    pub(super) fn in_register(&mut self, class: Class, src: Val) -> Reg {
        match src {
            Val::Reg(register) if self.out.classes[register as usize] == class => register,
            _ => self.result(class, self.set_bits(src), |dst| Inst::Move { dst, src }),
        }
    }

    /// The same bits as an operand of the given class.
    pub(super) fn in_class(&mut self, class: Class, src: Val) -> Val {
        match src {
            Val::Imm(_) => src,
            Val::Addr(_) if class != Class::Int => {
                let number = Val::Reg(self.in_register(Class::Int, src));
                Val::Reg(self.in_register(class, number))
            }
            _ => Val::Reg(self.in_register(class, src)),
        }
    }

    pub(super) fn scratch(&mut self) -> Val {
        let scratch = self.scratch.unwrap_or_else(|| self.local(16, 16));
        *self.scratch.insert(scratch)
    }

    /// The symbol of a function of the C library or the compiler's.
    pub(super) fn library(&mut self, name: &str) -> u32 {
        self.symbols.declared(self.ir.name(name)).unwrap_or_else(|| {
            let imports = &mut self.out.imports;
            let position = imports.iter().position(|known| known == name).unwrap_or(imports.len());
            if position == imports.len() {
                imports.push(name.into());
            }
            (self.symbols.list.len() + position) as u32
        })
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
        block.successors = match *successors {
            [only] => SmallVec::from_buf_and_len([only; 2], 1),
            [first, second] => SmallVec::from_buf([first, second]),
            _ => SmallVec::from_slice(successors),
        };
    }

    pub(super) fn copy_all(&mut self, copies: impl IntoIterator<Item = (Reg, Val)>) {
        let span = Span::append(&mut self.out.copies, copies);
        if !span.range().is_empty() {
            self.push(Inst::Copies(span));
        }
    }
}
