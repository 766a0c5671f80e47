//! Selects addressing modes and memory operands, and drops what that leaves unused.

use super::encoder::{Alu, Scale, Shift, Size, Sse};
use super::machine::{Addr, Base, Comparison, Function, Inst, IntOp, Test, Val, VectorOp, commutes};

pub(super) fn refine(function: &mut Function) {
    let mut definitions = vec![None; function.classes.len()];
    for (index, inst) in function.insts.iter().enumerate() {
        if let Some(result) = inst.result() {
            definitions[result as usize] = Some(index);
        }
    }
    let uses = remove_unused(function);
    fold_addresses(function, &definitions, uses);
    let uses = remove_unused(function);
    for block in &function.blocks {
        let mut folder = Folder { insts: &mut function.insts, definitions: &definitions, uses: &uses, since: 0 };
        folder.since = block.insts.start as usize;
        for index in block.insts.range() {
            folder.fold(index);
        }
    }
}

/// Gives the number of uses of each register.
fn remove_unused(function: &mut Function) -> Vec<u32> {
    let mut uses = vec![0u32; function.classes.len()];
    for inst in function.insts.iter() {
        function.uses(inst, |register| uses[register as usize] += 1);
    }
    for index in (0..function.insts.len()).rev() {
        let inst = &function.insts[index];
        if inst.is_pure() && inst.result().is_some_and(|result| uses[result as usize] == 0) {
            function.uses(inst, |register| uses[register as usize] -= 1);
            function.insts[index] = Inst::Nop;
        }
    }
    uses
}

fn address_of(inst: &mut Inst) -> Option<&mut Addr> {
    match inst {
        Inst::Load { address, .. }
        | Inst::Store { address, .. }
        | Inst::LoadVector { address, .. }
        | Inst::StoreVector { address, .. }
        | Inst::Move { src: Val::Addr(address), .. } => Some(address),
        _ => None,
    }
}

/// A sum that is also needed as a value stays in its register, or its parts would have to live on beside it.
fn fold_addresses(function: &mut Function, definitions: &[Option<usize>], mut value_uses: Vec<u32>) {
    for address in function.insts.iter_mut().filter_map(address_of) {
        address.registers(|register| value_uses[register as usize] -= 1);
    }
    let blocks = function.order.iter().map(|&block| function.blocks[block as usize].insts.range());
    for (start, index) in blocks.flat_map(|insts| insts.clone().map(move |index| (insts.start, index))) {
        let Some(&mut mut address) = address_of(&mut function.insts[index]) else { continue };
        let source = |register: u32| {
            definitions[register as usize].filter(|_| value_uses[register as usize] == 0).map(|at| function.insts[at])
        };
        if let Base::Reg(base) = address.base
            && let Some(Inst::Move { src: Val::Addr(inner), .. }) = source(base)
            && (address.index.is_none() || inner.index.is_none() && !matches!(inner.base, Base::Symbol(_)))
            // Further away, such as in a loop, one register is better than two.
&& (inner.index.is_none() || definitions[base as usize] >= Some(start))
&& let Some(sum) = inner.plus(address.offset.into())
        {
            address = Addr { index: address.index.or(inner.index), ..sum };
        }
        if let Some((register, scale)) = address.index
            && let Some(Inst::Int { op, size: Size::Qword, lhs: Val::Reg(inner), rhs: Val::Imm(number), .. }) =
                source(register)
        {
            let folded = match op {
                IntOp::Shift(Shift::Shl) if (0..4).contains(&number) => Scale::from_factor(scale.factor() << number)
                    .map(|scale| Addr { index: Some((inner, scale)), ..address }),
                IntOp::Alu(Alu::Add) => (address.plus(number.wrapping_mul(scale.factor())))
                    .map(|sum| Addr { index: Some((inner, scale)), ..sum }),
                _ => None,
            };
            address = folded.unwrap_or(address);
        }
        if let Some(place) = address_of(&mut function.insts[index]) {
            *place = address;
        }
    }
}

struct Folder<'a> {
    insts: &'a mut [Inst],
    definitions: &'a [Option<usize>],
    uses: &'a [u32],
    /// From this instruction on, memory has not changed.
    since: usize,
}

impl Folder<'_> {
    fn only_for(&self, value: Val) -> Option<usize> {
        let Val::Reg(register) = value else { return None };
        self.definitions[register as usize].filter(|&at| at >= self.since && self.uses[register as usize] == 1)
    }

    /// Replaces an operand by the memory that it was loaded from.
    fn take_load(&mut self, operand: &mut Val, needed: Size) -> bool {
        if let Some(at) = self.only_for(*operand)
            && let Inst::Load { size, address, is_volatile: false, .. } = self.insts[at]
            && size >= needed
        {
            *operand = Val::Mem(address);
            self.insts[at] = Inst::Nop;
            return true;
        }
        false
    }

    /// Only a constant is known to be aligned.
    fn take_vector_constant(&mut self, operand: &mut Val) {
        if let Some(at) = self.only_for(*operand)
            && let Inst::LoadVector { address: address @ Addr { base: Base::Vector(_), .. }, .. } = self.insts[at]
        {
            *operand = Val::Mem(address);
            self.insts[at] = Inst::Nop;
        }
    }

    fn take_either(&mut self, lhs: &mut Val, rhs: &mut Val, size: Size, is_commutative: bool) {
        if !self.take_load(rhs, size) && is_commutative && matches!(rhs, Val::Reg(_)) && self.take_load(lhs, size) {
            std::mem::swap(lhs, rhs);
        }
    }

    fn fold_test(&mut self, test: &mut Test) {
        let is_int = matches!(test.comparison, Comparison::Int | Comparison::Bits);
        let is_small = matches!(test.rhs, Val::Imm(number) if i32::try_from(number).is_ok());
        if is_int && (is_small || matches!(test.rhs, Val::Reg(_))) && self.take_load(&mut test.lhs, test.size) {
            return;
        }
        if test.comparison != Comparison::Bits {
            self.take_load(&mut test.rhs, test.size);
        }
    }

    /// A load, an operation and a store to the same place as one instruction.
    fn update(&mut self, size: Size, address: Addr, src: Val) -> Option<Inst> {
        let at = self.only_for(src)?;
        let Inst::Int { op: kind @ IntOp::Alu(op), size: own, lhs, rhs, .. } = self.insts[at] else { return None };
        let rhs = if own < size {
            return None;
        } else if rhs == Val::Mem(address) && kind.is_commutative() {
            lhs
        } else {
            let load = self.only_for(lhs).filter(|_| !matches!(rhs, Val::Mem(_)))?;
            let Inst::Load { size: loaded, address: source, is_volatile: false, .. } = self.insts[load] else {
                return None;
            };
            if (loaded, source) != (size, address) {
                return None;
            }
            self.insts[load] = Inst::Nop;
            rhs
        };
        self.insts[at] = Inst::Nop;
        Some(Inst::Update { op, size, address, rhs })
    }

    fn fold(&mut self, index: usize) {
        let mut inst = self.insts[index];
        match &mut inst {
            Inst::Int { op: op @ (IntOp::Alu(_) | IntOp::Mul), size, lhs, rhs, .. } => {
                self.take_either(lhs, rhs, *size, op.is_commutative());
            }
            Inst::Float { op: Sse::Andps | Sse::Andnps | Sse::Orps | Sse::Xorps, .. } => {}
            Inst::Float { op, size, lhs, rhs, .. } => self.take_either(lhs, rhs, *size, commutes(*op)),
            Inst::ZeroExtend { from, src, .. } | Inst::SignExtend { from, src, .. } => _ = self.take_load(src, *from),
            Inst::Vector { op: VectorOp::Binary(_) | VectorOp::BinaryWith(..), rhs, .. } => {
                self.take_vector_constant(rhs)
            }
            Inst::Indirect { address } => _ = self.take_load(address, Size::Qword),
            Inst::Set { test, .. } | Inst::Branch(test) => self.fold_test(test),
            &mut Inst::Store { size, address, src } => inst = self.update(size, address, src).unwrap_or(inst),
            _ => {}
        }
        self.insts[index] = inst;
        if !inst.is_pure() && !matches!(inst, Inst::Nop) {
            self.since = index + 1;
        }
    }
}
