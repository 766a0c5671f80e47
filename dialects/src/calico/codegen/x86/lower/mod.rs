//! Turns a function into machine instructions, in one pass over its ops. Both tiers use it.
//!
//! A value is held as parts of up to 64 bits: one for each float, and one for each word of each integer.

mod calls;
mod control;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod values;
mod wide;

use irloom::analysis::reverse_post_order;
use irloom::{Block, Diagnostic, Ir, Item, Op, SideTable, Trait, Value};
use smallvec::{SmallVec, smallvec};

use super::machine::{self, BlockId, Function, Inst, Reg, Span, Val};
use crate::calico::codegen::program::Symbols;
use crate::calico::ir::{self as calico, BinaryKind, Func};

type Parts = SmallVec<[Val; 2]>;
type Lowered<T = ()> = Result<T, String>;

struct Lowering<'a> {
    ir: &'a Ir,
    symbols: &'a Symbols,
    /// Whether to look at the instruction behind an operand, for a better one.
    selects: bool,
    out: Function,
    current: BlockId,
    values: SideTable<Value, Span>,
    parts: Vec<Val>,
    /// For each register, the only instruction that writes it, and how many of its low bits can be set.
    origins: Vec<(Option<u32>, u8)>,
    blocks: SideTable<Block, control::BlockState>,
    signature: calls::OwnSignature,
}

pub(super) fn lower(ir: &Ir, symbols: &Symbols, function: Func, selects: bool) -> Result<Function, Diagnostic> {
    let mut lowering = Lowering {
        ir,
        symbols,
        selects,
        out: Function::default(),
        current: 0,
        values: SideTable::new(),
        parts: Vec::with_capacity(128),
        origins: Vec::with_capacity(128),
        blocks: SideTable::new(),
        signature: calls::OwnSignature::default(),
    };
    lowering.out.insts.reserve(128);
    let order = reverse_post_order(ir, function.body.region(ir));
    let at = |op: Op| move |fault: String| Diagnostic::error(op.location(ir), fault);
    lowering.prepare_blocks(&order).map_err(at(*function))?;
    for (position, &block) in order.iter().enumerate() {
        lowering.begin(lowering.blocks[block].id);
        if position == 0 {
            lowering.enter(function, block).map_err(at(*function))?;
            lowering.protect_stack(function, block).map_err(at(*function))?;
        }
        lowering.receive_phis(block);
        for op in block.ops(ir) {
            match op.cast::<calico::Inst>(ir) {
                Some(inst) => lowering.instruction(function, block, position == 0, op, inst).map_err(at(op))?,
                None if op.is_phi(ir) || op.has(ir, Trait::Metadata) => {}
                None => return Err(at(op)(format!("cannot generate code for `{}`", op.name(ir)))),
            }
        }
    }
    Ok(lowering.out)
}

impl Lowering<'_> {
    fn instruction(&mut self, function: Func, block: Block, is_entry: bool, op: Op, inst: calico::Inst) -> Lowered {
        use calico::Inst as I;
        let ir = self.ir;
        let result = match inst {
            I::Load(load) => {
                let address = self.scalar(load.address.get(ir))?;
                self.load_value(load.result.ty(ir), address, !load.is_plain(ir))?
            }
            I::Store(store) => return self.store_op(store),
            I::Gep(gep) => smallvec![self.element_address(gep)?],
            // The stack protector has placed it.
            I::Alloca(alloca) if !self.values[alloca.address.value(ir)].range().is_empty() => return Ok(()),
            I::Alloca(alloca) => smallvec![self.alloca(alloca, is_entry)?],
            I::Call(call) => return self.call_op(call),
            I::ICmp(compare) => {
                let (lhs, rhs) = (self.item(op.operand(ir, 0))?, self.item(op.operand(ir, 1))?);
                smallvec![self.compare(compare.predicate.get(ir), self.width(op.operand(ir, 0)), &lhs, &rhs)]
            }
            I::FCmp(compare) => {
                let (lhs, rhs) = (self.scalar(compare.lhs.get(ir))?, self.scalar(compare.rhs.get(ir))?);
                smallvec![self.compare_floats(compare.predicate.get(ir), floats::size_of(compare.lhs.ty(ir)), lhs, rhs)]
            }
            I::FNeg(negate) => {
                let input = self.scalar(negate.input.get(ir))?;
                smallvec![self.negate_float(floats::size_of(negate.input.ty(ir)), input)]
            }
            I::Select(select) => self.select_op(select)?,
            I::Freeze(freeze) => self.item(freeze.input.get(ir))?,
            I::ExtractValue(extract) => self.extract(extract)?,
            I::InsertValue(insert) => self.insert(insert)?,
            I::Math(math) => self.math(math)?,
            I::MemCopy(_) | I::MemMove(_) | I::MemSet(_) => return self.block_op(op, inst),
            I::StackSave(_) => {
                self.out.moves_stack = true;
                smallvec![self.int_result(64, |dst| Inst::StackSave { dst })]
            }
            I::StackRestore(restore) => {
                let src = self.scalar(restore.top.get(ir))?;
                self.out.moves_stack = true;
                self.push(Inst::StackRestore { src });
                return Ok(());
            }
            I::VaStart(start) => return self.start_variadic(start.list.get(ir)),
            I::VaCopy(copy) => {
                let (destination, source) = (self.scalar(copy.destination.get(ir))?, self.scalar(copy.source.get(ir))?);
                self.copy_bytes(destination, source, Val::Imm(24), false);
                return Ok(());
            }
            I::VaEnd(_) => return Ok(()),
            I::Trap(_) => {
                self.push(Inst::Trap);
                return Ok(());
            }
            I::Label(label) => {
                let symbol = self.symbols.label(function.name.get(ir), label.number.get(ir))?;
                self.out.labels.push((symbol, self.blocks[block].id));
                return Ok(());
            }
            I::Return(exit) => return self.leave(exit.value.get(ir)),
            I::Branch(_) | I::CondBranch(_) | I::Switch(_) | I::IndirectBranch(_) | I::Unreachable(_) => {
                return self.terminator(block, op, inst);
            }
            _ => match (inst.binary_kind(), inst.cast_kind()) {
                (Some(kind), _) => self.binary_op(kind, op.operand(ir, 0), op.operand(ir, 1))?,
                (_, Some(kind)) => self.cast(kind, op.operand(ir, 0), op.result(ir, 0).ty(ir))?,
                _ => return Err(format!("cannot generate code for `{}`", op.name(ir))),
            },
        };
        self.define(op.result(ir, 0), &result);
        Ok(())
    }

    fn binary_op(&mut self, kind: BinaryKind, lhs: Item, rhs: Item) -> Lowered<Parts> {
        let ty = lhs.ty(self.ir);
        let (lhs, rhs) = (self.item(lhs)?, self.item(rhs)?);
        Ok(match ty.int_width() {
            Some(bits) => {
                let rhs = match kind {
                    BinaryKind::Shl | BinaryKind::LShr | BinaryKind::AShr => self.shift_count(bits, &rhs),
                    BinaryKind::SDiv | BinaryKind::SRem => self.trapping_divisor(bits, &lhs, &rhs),
                    _ => rhs,
                };
                self.arithmetic(kind, bits, &lhs, &rhs)
            }
            None => smallvec![self.float_arithmetic(kind, ty, lhs[0], rhs[0])?],
        })
    }

    fn define(&mut self, value: Value, parts: &[Val]) {
        self.values[value] = Span::append(&mut self.parts, parts.iter().copied());
    }

    fn register(&mut self, is_float: bool) -> Reg {
        self.out.is_float.push(is_float);
        self.origins.push((None, 64));
        self.origins.len() as Reg - 1
    }

    #[inline]
    fn push(&mut self, inst: Inst) {
        self.out.insts.push(inst);
    }

    #[inline]
    fn result(&mut self, is_float: bool, set_bits: u32, inst: impl FnOnce(Reg) -> Inst) -> Reg {
        let dst = self.origins.len() as Reg;
        self.out.is_float.push(is_float);
        self.origins.push((Some(self.out.insts.len() as u32), set_bits as u8));
        self.push(inst(dst));
        dst
    }

    /// Adds an instruction whose result is zero above its `set_bits` lowest bits.
    #[inline]
    fn int_result(&mut self, set_bits: u32, inst: impl FnOnce(Reg) -> Inst) -> Val {
        Val::Reg(self.result(false, set_bits, inst))
    }

    fn float_result(&mut self, inst: impl FnOnce(Reg) -> Inst) -> Val {
        Val::Reg(self.result(true, 64, inst))
    }

    /// The same bits in a register of the given class.
    fn in_register(&mut self, is_float: bool, src: Val) -> Reg {
        match src {
            Val::Reg(register) if self.out.is_float[register as usize] == is_float => register,
            _ => self.result(is_float, self.set_bits(src), |dst| Inst::Move { dst, src }),
        }
    }

    /// The same bits as an operand of the given class.
    fn in_class(&mut self, is_float: bool, src: Val) -> Val {
        match src {
            Val::Imm(_) => src,
            Val::Addr(_) if is_float => {
                let number = Val::Reg(self.in_register(false, src));
                Val::Reg(self.in_register(true, number))
            }
            _ => Val::Reg(self.in_register(is_float, src)),
        }
    }

    fn origin(&self, value: Val) -> Option<Inst> {
        let Val::Reg(register) = value else { return None };
        self.origins[register as usize].0.filter(|_| self.selects).map(|index| self.out.insts[index as usize])
    }

    fn set_bits(&self, value: Val) -> u32 {
        match value {
            Val::Reg(register) => self.origins[register as usize].1.into(),
            Val::Imm(number) => 64 - number.leading_zeros(),
            _ => 64,
        }
    }

    fn new_block(&mut self) -> BlockId {
        self.out.blocks.push(machine::Block::default());
        self.out.blocks.len() as BlockId - 1
    }

    fn begin(&mut self, block: BlockId) {
        self.current = block;
        self.out.order.push(block);
        self.out.blocks[block as usize].insts.start = self.out.insts.len() as u32;
    }

    fn end(&mut self, terminator: Inst, successors: &[BlockId]) {
        self.push(terminator);
        let block = &mut self.out.blocks[self.current as usize];
        block.insts.end = self.out.insts.len() as u32;
        block.successors = SmallVec::from_slice(successors);
    }

    fn copy_all(&mut self, copies: impl IntoIterator<Item = (Reg, Val)>) {
        let span = Span::append(&mut self.out.copies, copies);
        if !span.range().is_empty() {
            self.push(Inst::Copies(span));
        }
    }
}
