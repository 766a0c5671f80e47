//! Turns machine instructions and their registers' homes into bytes. Both tiers use it.

mod calls;
mod emitter;
mod frame;
mod instructions;
mod operands;
mod vectors;

use std::collections::BTreeMap;

use hashbrown::HashMap;
use irloom::Location;

use super::encoder::{Alu, Assembler, Condition, Gpr, Label, Mem, Plain, Scale, Size};
use super::machine::{BlockId, Class, Comparison, Function, Home, Inst, Test, Val};
use super::registers::Allocation;
use crate::calico::codegen::program::CompiledFunction;
use emitter::{Emitter, Frame};
use operands::{SPARE, WORK};

/// A block of at most this many instructions may be repeated in place of a jump to it.
const MAX_REPEATED: usize = 8;
const MAX_REPEAT_DEPTH: u32 = 3;
const FUNCTION_ALIGN: u32 = 16;
/// A loop is aligned if it runs this often for one call.
const HOT: f32 = 1.5;
/// From here on, more padding is worth it.
const BUSY: f32 = 30.0;

/// It optimises if it is told how often each block runs.
pub(super) fn emit(
    mut function: Function,
    mut allocation: Allocation,
    frequencies: &[f32],
) -> Result<CompiledFunction, String> {
    let optimizes = !frequencies.is_empty();
    let imports = std::mem::take(&mut function.imports);
    let function = &function;
    if optimizes {
        keep_results_in_rax(function, &mut allocation);
    }
    let mut asm = Assembler::with_room(function.insts.len(), function.blocks.len());
    let mut emitter = Emitter {
        function,
        allocation: &allocation,
        optimizes,
        frequencies,
        align: FUNCTION_ALIGN,
        frame: Frame::new(function, &allocation, !optimizes || function.needs_frame_pointer)?,
        labels: function.blocks.iter().map(|_| asm.label()).collect(),
        smashed_stack: function.on_smashed_stack.map(|_| asm.label()),
        asm,
        is_placed: vec![false; function.blocks.len()],
        forwards: (0..function.blocks.len() as BlockId).collect(),
        constants: Vec::new(),
        constant_indices: HashMap::new(),
        tables: BTreeMap::new(),
        vectors: vec![None; function.vectors.len()],
        places: Vec::new(),
        unwind: Vec::with_capacity(8),
    };
    if optimizes {
        emitter.skip_empty_blocks();
    }
    emitter.prologue();
    let order: Vec<BlockId> = function.order.iter().copied().filter(|&block| emitter.resolve(block) == block).collect();
    for (position, &block) in order.iter().enumerate() {
        let label = emitter.labels[block as usize];
        if emitter.is_hot(block) {
            emitter.asm.bind_after_padding(label);
        } else {
            emitter.asm.bind(label);
        }
        emitter.is_placed[block as usize] = true;
        emitter.block(block, order.get(position + 1).copied(), 0);
    }
    emitter.report_smashed_stack();
    emitter.data();
    let labels: Vec<_> = function.labels.iter().map(|&(symbol, block)| (symbol, emitter.label(block))).collect();
    let code = emitter.asm.finish().map_err(|fault| fault.to_string())?;
    Ok(CompiledFunction {
        unwind: emitter.unwind.into_iter().filter_map(|(label, rule)| Some((code.offset(label)?, rule))).collect(),
        labels: labels.into_iter().filter_map(|(symbol, label)| Some((symbol, code.offset(label)?))).collect(),
        places: emitter.places.into_iter().filter_map(|(label, place)| Some((code.offset(label)?, place))).collect(),
        imports,
        align: emitter.align,
        bytes: code.bytes,
        relocations: code.relocations,
    })
}

/// `rax` is scratch, but a value may stay there from the instruction that writes it to the return after it.
fn keep_results_in_rax(function: &Function, allocation: &mut Allocation) {
    for &block in &function.order {
        let mut insts = function.insts_of(block).iter().rev().filter(|inst| !matches!(inst, Inst::Nop));
        if let (Some(Inst::Return(span)), Some(last)) = (insts.next(), insts.next())
            && let [(Home::Gpr(Gpr::Rax), Val::Reg(result))] = function.inputs[span.range()]
            && last.result() == Some(result)
            && function.classes[result as usize] == Class::Int
        {
            allocation.homes[result as usize] = Home::Gpr(Gpr::Rax);
        }
    }
}

impl Emitter<'_> {
    fn does_nothing(&self, inst: &Inst) -> bool {
        match inst {
            Inst::Nop | Inst::Jump => true,
            Inst::Copies(span) => {
                self.function.copies[span.range()].iter().all(|&(dst, src)| self.home_of(src) == Some(self.home(dst)))
            }
            _ => false,
        }
    }

    fn skip_empty_blocks(&mut self) {
        for &block in self.function.order[1..].iter().rev() {
            if self.function.insts_of(block).iter().all(|inst| self.does_nothing(inst)) {
                self.forwards[block as usize] = self.resolve(self.function.successors(block)[0]);
            }
        }
    }

    fn resolve(&self, mut block: BlockId) -> BlockId {
        while self.forwards[block as usize] != block {
            block = self.forwards[block as usize];
        }
        block
    }

    fn is_hot(&self, block: BlockId) -> bool {
        self.frequencies.get(block as usize).is_some_and(|&frequency| frequency >= HOT)
    }

    fn label(&self, block: BlockId) -> Label {
        self.labels[self.resolve(block) as usize]
    }

    /// Notes where in the source the code that follows comes from.
    #[inline(always)]
    fn mark(&mut self, index: usize) {
        if let Some(&location) = self.function.locations.get(index) {
            self.mark_at(index, location);
        }
    }

    fn mark_at(&mut self, index: usize, location: Location) {
        if location != Location::UNKNOWN
            && self.places.last().is_none_or(|last| last.1 != location)
            && !matches!(self.function.insts[index], Inst::Nop)
        {
            self.places.push((self.asm.here(), location));
        }
    }

    fn block(&mut self, block: BlockId, next: Option<BlockId>, depth: u32) {
        let function = self.function;
        let insts = function.blocks[block as usize].insts.range();
        let successors = function.successors(block);
        let terminator = function.insts[insts.end - 1];
        for index in insts.start..insts.end - 1 {
            self.mark(index);
            self.instruction(index);
        }
        self.mark(insts.end - 1);
        match terminator {
            Inst::Jump => self.go_to(successors[0], next, depth),
            Inst::Branch(test) => self.branch(test, [successors[0], successors[1]], next, depth),
            Inst::Table { index } => {
                let table = *self.tables.entry(block).or_insert_with(|| self.asm.label());
                let index = self.gpr(index, WORK);
                self.asm.lea(Size::Qword, SPARE, Mem::label(table, 0));
                self.asm.sign_extend(Size::Dword, Size::Qword, WORK, Mem::indexed(Some(SPARE), index, Scale::Four, 0));
                self.asm.alu(Alu::Add, Size::Qword, WORK, SPARE);
                self.asm.jump_indirect(WORK);
            }
            Inst::Indirect { address } => {
                let target = self.rm(address, SPARE);
                self.asm.jump_indirect(target);
            }
            Inst::Return(results) => {
                self.put_all(function.inputs[results.range()].iter().copied());
                self.epilogue(Assembler::ret);
            }
            Inst::TailCall { callee, inputs } => self.tail_call(callee, inputs),
            _ => self.asm.plain(Plain::Ud2),
        }
    }

    fn branch(&mut self, test: Test, targets: [BlockId; 2], next: Option<BlockId>, depth: u32) {
        self.compare(test);
        let [if_true, if_false] = targets.map(|target| self.resolve(target));
        if test.comparison == Comparison::FloatEquality {
            let unequal = if test.condition == Condition::Equal { if_false } else { if_true };
            self.asm.jump_if(Condition::Parity, self.label(unequal));
        }
        let goes_back = |block: BlockId| self.is_placed[block as usize];
        // A table is repeated after its test, which saves a jump.
        let is_table = matches!(self.function.insts_of(if_true).last(), Some(Inst::Table { .. }));
        let is_inverted =
            Some(if_true) == next || is_table || Some(if_false) != next && goes_back(if_false) && !goes_back(if_true);
        let (condition, taken, other) = if is_inverted {
            (test.condition.negated(), if_false, if_true)
        } else {
            (test.condition, if_true, if_false)
        };
        if self.is_placed[taken as usize] && self.is_hot(taken) {
            let is_busy = self.frequencies[taken as usize] >= BUSY;
            self.align = self.align.max(self.asm.align_loop(self.label(taken), is_busy));
        }
        self.asm.jump_if(condition, self.label(taken));
        self.go_to(other, next, if depth > 0 && !is_table { MAX_REPEAT_DEPTH } else { 0 });
    }

    /// Repeating a small block moves a loop's test to its end, and gives each handler of an interpreter its own
    /// indirect jump.
    fn go_to(&mut self, target: BlockId, next: Option<BlockId>, depth: u32) {
        let target = self.resolve(target);
        if Some(target) == next {
            return;
        }
        let insts = self.function.insts_of(target);
        let is_repeated = self.optimizes
            && depth < MAX_REPEAT_DEPTH
            && insts.len() <= 4 * MAX_REPEATED
            && match insts.last() {
                Some(Inst::Indirect { .. } | Inst::Table { .. }) => true,
                Some(Inst::Return(_)) => self.allocation.preserved.len() <= 2,
                Some(Inst::Branch(_) | Inst::Jump) => self.is_placed[target as usize],
                _ => false,
            }
            && !insts.iter().any(|inst| matches!(inst, Inst::Call { .. } | Inst::ThreadAddress { .. }))
            && insts.iter().filter(|inst| !self.does_nothing(inst)).count() <= MAX_REPEATED;
        if is_repeated { self.block(target, next, depth + 1) } else { self.asm.jump(self.label(target)) }
    }

    fn data(&mut self) {
        if self.vectors.iter().any(Option::is_some) {
            self.asm.align(16);
        } else if !self.constants.is_empty() || !self.tables.is_empty() {
            self.asm.align(8);
        }
        for (label, bits) in self.vectors.iter().zip(&self.function.vectors) {
            if let Some(label) = *label {
                self.asm.bind(label);
                self.asm.data(&bits.to_le_bytes());
            }
        }
        for &(label, bits) in &self.constants {
            self.asm.bind(label);
            self.asm.data(&bits.to_le_bytes());
        }
        for (&block, &table) in &self.tables {
            self.asm.bind(table);
            for &target in self.function.successors(block) {
                self.asm.distance(table, self.label(target));
            }
        }
    }
}
