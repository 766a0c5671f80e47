//! Addresses, loads, stores, the stack and blocks of bytes.

use irloom::{Block, Op, Type};

use super::super::encoder::{Alu, Scale, Shift, Size};
use super::super::machine::{Addr, Base, Class, Inst, Val};
use super::forms::Form;
use super::integers::exact_size;
use super::lowering::{Lowered, Lowering, Parts};
use crate::calico::ir::{self as calico, Alloca, Func, Gep, Layout, Load, StackProtector, Store, member_count};

const Q: Size = Size::Qword;

/// Longer copies and fills call the C library.
const MAX_INLINE_BYTES: i64 = 128;

/// Locals beyond this are allocated as if their size were not known, so that offsets stay small.
const MAX_LOCALS: u64 = 1 << 28;

/// Covers exactly `length` bytes with the fewest accesses.
fn pieces(length: u32) -> impl Iterator<Item = (u32, Size)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let size = [Q, Size::Dword, Size::Word, Size::Byte].into_iter().find(|size| offset + size.bytes() <= length)?;
        offset += size.bytes();
        Some((offset - size.bytes(), size))
    })
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn address(&mut self, pointer: Val, offset: i64) -> Addr {
        let start = match pointer {
            Val::Addr(address) => address,
            _ => Addr::new(Base::Reg(self.in_register(Class::Int, pointer)), 0),
        };
        start.plus(offset).unwrap_or_else(|| {
            let sum = self.alu(Alu::Add, Q, pointer, Val::Imm(offset));
            Addr::new(Base::Reg(self.in_register(Class::Int, sum)), 0)
        })
    }

    fn address_value(&mut self, address: Addr) -> Val {
        match address {
            Addr { base: Base::Reg(base), index: None, offset: 0 } => Val::Reg(base),
            Addr { base: Base::Reg(_), .. } | Addr { index: Some(_), .. } => {
                self.int_result(64, |dst| Inst::Move { dst, src: Val::Addr(address) })
            }
            _ => Val::Addr(address),
        }
    }

    pub(super) fn offset_by(&mut self, pointer: Val, offset: i64) -> Val {
        if offset == 0 {
            return pointer;
        }
        let address = self.address(pointer, offset);
        self.address_value(address)
    }

    pub(super) fn element_address(&mut self, gep: Gep) -> Lowered<Val> {
        let mut pointer = self.scalar(gep.base.get(self.ir))?;
        let mut offset = gep.offset.get(self.ir);
        let mut pending = None;
        for (item, factor) in gep.terms(self.ir) {
            let index = self.scalar(item)?;
            let index = self.sign_extend(self.width(item).min(64), Q, index);
            if let Val::Imm(index) = index {
                offset = offset.wrapping_add(index.wrapping_mul(factor));
                continue;
            }
            if pending.is_some() {
                pointer = self.indexed(pointer, pending, 0);
            }
            let power = factor.trailing_zeros().min(3);
            let (rest, scale) = match factor >> power {
                rest @ (1 | 3 | 5 | 9) => (rest, Scale::from_factor(1 << power)),
                _ => (factor, None),
            };
            let index = self.multiply(Q, index, Val::Imm(rest));
            pending = Some((self.in_register(Class::Int, index), scale.unwrap_or(Scale::One)));
        }
        Ok(if pending.is_some() { self.indexed(pointer, pending, offset) } else { self.offset_by(pointer, offset) })
    }

    fn indexed(&mut self, mut pointer: Val, index: Option<(u32, Scale)>, offset: i64) -> Val {
        if let Val::Addr(Addr { base: Base::Symbol(_), .. }) = pointer {
            pointer = Val::Reg(self.in_register(Class::Int, pointer));
        }
        let address = self.address(pointer, offset);
        self.address_value(Addr { index, ..address })
    }

    /// Room in the frame, aligned to at most 16 bytes.
    pub(super) fn local(&mut self, size: u64, align: u64) -> Val {
        let offset = self.out.locals_size.next_multiple_of(align.min(16));
        self.out.locals_size = offset + size.max(1);
        Val::Addr(Addr::new(Base::Locals, offset as i32))
    }

    /// Asks for a canary above the locals, and places the scalars first: a buffer overflows upwards, away from them.
    pub(super) fn protect_stack(&mut self, function: Func, entry: Block) -> Lowered {
        let ir = self.ir;
        let Some(protector) = function.stack_protector.get(ir) else { return Ok(()) };
        let is_buffer =
            |alloca: Alloca| alloca.count.get(ir).is_some() || member_count(ir, alloca.ty.get(ir)).is_some();
        let mut allocas = function.body.ops(ir).filter_map(|op| op.cast::<Alloca>(ir));
        let is_at_risk = match protector {
            StackProtector::Ssp => allocas.any(is_buffer),
            StackProtector::Sspstrong => allocas.next().is_some(),
            StackProtector::Sspreq => true,
        };
        if is_at_risk {
            self.out.on_smashed_stack = Some(self.library("__stack_chk_fail"));
            self.out.has_calls = true;
            for scalar in entry.ops(ir).filter_map(|op| op.cast::<Alloca>(ir)).filter(|&alloca| !is_buffer(alloca)) {
                let address = self.alloca(scalar, true)?;
                self.define(scalar.address.value(ir), &[address]);
            }
        }
        Ok(())
    }

    pub(super) fn alloca(&mut self, alloca: Alloca, is_entry: bool) -> Lowered<Val> {
        let align = alloca.alignment(self.ir);
        let slack = align.saturating_sub(16);
        let is_fixed = |size: &u64| is_entry && size.saturating_add(slack + self.out.locals_size) < MAX_LOCALS;
        let start = if let Some(size) = alloca.size(self.ir).filter(is_fixed) {
            self.local(size + slack, align)
        } else {
            let mut count = Val::Imm(1);
            if let Some(item) = alloca.count.get(self.ir) {
                count = self.scalar(item)?;
                count = self.zero_extend(self.width(item).min(64), count);
            }
            let size = self.multiply(Q, count, Val::Imm(Layout::of(self.ir, alloca.ty.get(self.ir)).size as i64));
            let size = self.alu(Alu::Add, Q, size, Val::Imm(slack as i64 + 15));
            let size = self.alu(Alu::And, Q, size, Val::Imm(-16));
            self.out.needs_frame_pointer = true;
            self.int_result(64, |dst| Inst::Allocate { dst, size })
        };
        if slack == 0 {
            return Ok(start);
        }
        let end = self.offset_by(start, slack as i64);
        Ok(self.alu(Alu::And, Q, end, Val::Imm(-(align as i64))))
    }

    #[inline]
    pub(super) fn load(&mut self, class: Class, size: Size, pointer: Val, offset: i64, is_volatile: bool) -> Val {
        let address = self.address(pointer, offset);
        let set_bits = if class == Class::Int { size.bits() } else { 64 };
        Val::Reg(self.result(class, set_bits, |dst| Inst::Load { dst, size, address, is_volatile }))
    }

    #[inline]
    pub(super) fn store(&mut self, size: Size, pointer: Val, offset: i64, src: Val) {
        let address = self.address(pointer, offset);
        self.push(Inst::Store { size, address, src });
    }

    #[inline]
    pub(super) fn word_size(&self, ty: Type) -> Option<Size> {
        if ty == self.symbols.pointer { Some(Q) } else { exact_size(ty.int_width()?) }
    }

    fn load_words(&mut self, length: u32, pointer: Val, start: i64, is_volatile: bool) -> Parts {
        let mut words = Parts::new();
        for (offset, size) in pieces(length) {
            let piece = self.load(Class::Int, size, pointer, start + i64::from(offset), is_volatile);
            match words.last_mut().filter(|_| offset % 8 != 0) {
                Some(word) => {
                    let raised = self.shift(Shift::Shl, Q, piece, Val::Imm((offset % 8 * 8).into()));
                    *word = self.alu(Alu::Or, Q, *word, raised);
                }
                None => words.push(piece),
            }
        }
        words
    }

    fn store_words(&mut self, length: u32, pointer: Val, start: i64, words: &[Val]) {
        for (offset, size) in pieces(length) {
            let piece = self.shift(Shift::Shr, Q, words[offset as usize / 8], Val::Imm((offset % 8 * 8).into()));
            self.store(size, pointer, start + i64::from(offset), piece);
        }
    }

    /// Reads up to 16 bytes into an SSE register.
    fn load_sse(&mut self, class: Class, length: u32, pointer: Val, offset: i64, is_volatile: bool) -> Val {
        match length {
            16 => {
                let address = self.address(pointer, offset);
                Val::Reg(self.result(class, 64, |dst| Inst::LoadVector { dst, address, is_volatile }))
            }
            4 | 8 => self.load(class, if length == 4 { Size::Dword } else { Q }, pointer, offset, is_volatile),
            _ => {
                let words = self.load_words(length, pointer, offset, is_volatile);
                if class == Class::Vector { self.chunk_of_lanes(64, &words) } else { self.in_class(class, words[0]) }
            }
        }
    }

    pub(super) fn store_sse(&mut self, length: u32, pointer: Val, offset: i64, part: Val) {
        match length {
            16 => {
                let (address, src) = (self.address(pointer, offset), self.in_register(Class::Vector, part));
                self.push(Inst::StoreVector { address, src });
            }
            4 | 8 => self.store(if length == 4 { Size::Dword } else { Q }, pointer, offset, part),
            _ => {
                let words = self.words_of(Form::float(if length > 8 { 128 } else { 64 }), &[part]);
                self.store_words(length, pointer, offset, &words);
            }
        }
    }

    pub(super) fn load_form(&mut self, form: Form, pointer: Val, start: i64, is_volatile: bool) -> Parts {
        let length = form.total_bits().div_ceil(8);
        if form.is_in_chunks() || form.class() == Class::Float {
            let load = |offset: u32| {
                self.load_sse(form.class(), (length - offset).min(16), pointer, start + i64::from(offset), is_volatile)
            };
            return (0..length).step_by(16).map(load).collect();
        }
        let words = self.load_words(length, pointer, start, is_volatile);
        self.parts_of(form, &words)
    }

    pub(super) fn store_form(&mut self, form: Form, pointer: Val, start: i64, parts: &[Val]) {
        let length = form.total_bits().div_ceil(8);
        if form.is_in_chunks() || form.class() == Class::Float {
            for (offset, &part) in (0..length).step_by(16).zip(parts) {
                self.store_sse((length - offset).min(16), pointer, start + i64::from(offset), part);
            }
            return;
        }
        let words = self.words_of(form, parts);
        let words = self.resize(false, form.total_bits(), 8 * length, &words);
        self.store_words(length, pointer, start, &words);
    }

    pub(super) fn load_value(&mut self, ty: Type, pointer: Val, is_volatile: bool) -> Lowered<Parts> {
        Ok(self
            .leaves(ty)?
            .into_iter()
            .flat_map(|leaf| self.load_form(leaf.form, pointer, leaf.offset as i64, is_volatile))
            .collect())
    }

    pub(super) fn store_value(&mut self, ty: Type, pointer: Val, mut parts: &[Val]) -> Lowered {
        for leaf in self.leaves(ty)? {
            let own;
            (own, parts) = parts.split_at(leaf.form.part_count());
            self.store_form(leaf.form, pointer, leaf.offset as i64, own);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn load_op(&mut self, load: Load) -> Lowered {
        let (ir, result) = (self.ir, load.result.value(self.ir));
        let (ty, pointer) = (result.ty(ir), self.scalar(load.address.get(ir))?);
        if let Some(size) = self.word_size(ty) {
            // Only the optimised tier moves or drops loads.
            let word = self.load(Class::Int, size, pointer, 0, self.selects && !load.is_plain(ir));
            self.define(result, &[word]);
            return Ok(());
        }
        let parts = match load.atomic.get(ir) {
            Some(_) => self.atomic_load(self.form(ty), pointer),
            None => self.load_value(ty, pointer, load.volatile.get(ir))?,
        };
        self.define(result, &parts);
        Ok(())
    }

    pub(super) fn store_op(&mut self, store: Store) -> Lowered {
        if let Some(ordering) = store.atomic.get(self.ir) {
            return self.atomic_store(store, ordering);
        }
        let value = store.value.get(self.ir);
        if let Some(size) = self.word_size(value.ty(self.ir)) {
            let (src, pointer) = (self.scalar(value)?, self.scalar(store.address.get(self.ir))?);
            self.store(size, pointer, 0, src);
            return Ok(());
        }
        let parts = self.item(value)?;
        let pointer = self.scalar(store.address.get(self.ir))?;
        self.store_value(value.ty(self.ir), pointer, &parts)
    }

    pub(super) fn copy_bytes(&mut self, destination: Val, source: Val, length: Val, may_overlap: bool) {
        match length {
            Val::Imm(length @ 0..=MAX_INLINE_BYTES) if !may_overlap || length <= 8 && length.count_ones() == 1 => {
                let whole = length / 16 * 16;
                for offset in (0..whole).step_by(16) {
                    let chunk = self.load_sse(Class::Vector, 16, source, offset, true);
                    self.store_sse(16, destination, offset, chunk);
                }
                for (offset, size) in pieces(length as u32 % 16) {
                    let piece = self.load(Class::Int, size, source, whole + i64::from(offset), true);
                    self.store(size, destination, whole + i64::from(offset), piece);
                }
            }
            _ => {
                let routine = if may_overlap { "memmove" } else { "memcpy" };
                self.call_block_routine(routine, [destination, source, length]);
            }
        }
    }

    fn call_block_routine(&mut self, name: &str, arguments: [Val; 3]) {
        self.call_library(
            name,
            &arguments.each_ref().map(|argument| (Form::WORD, std::slice::from_ref(argument))),
            None,
        );
    }

    pub(super) fn block_op(&mut self, op: Op, inst: calico::Inst) -> Lowered {
        let [destination, source, length] = [0, 1, 2].map(|index| self.scalar(op.operand(self.ir, index)));
        let destination = destination?;
        let source = source?;
        let length = length?;
        match (inst, source, length) {
            (calico::Inst::MemSet(_), Val::Imm(byte), Val::Imm(length @ 0..=MAX_INLINE_BYTES)) => {
                let word = Val::Imm(i64::from_le_bytes([byte as u8; 8]));
                let whole = length / 16 * 16;
                if whole > 0 {
                    let chunk = self.repeated(8, byte as u64);
                    (0..whole).step_by(16).for_each(|offset| self.store_sse(16, destination, offset, chunk));
                }
                for (offset, size) in pieces(length as u32 % 16) {
                    self.store(size, destination, whole + i64::from(offset), word);
                }
            }
            (calico::Inst::MemSet(_), ..) => self.call_block_routine("memset", [destination, source, length]),
            _ => self.copy_bytes(destination, source, length, matches!(inst, calico::Inst::MemMove(_))),
        }
        Ok(())
    }
}
