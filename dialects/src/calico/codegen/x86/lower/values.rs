//! Splits types and constants into parts, and lowers the ops that only move parts about.

use irloom::{Attribute, Item, Type};
use smallvec::{SmallVec, smallvec};

use super::super::encoder::{Alu, Size};
use super::super::machine::{Addr, Base, Class, Inst, Val};
use super::forms::Form;
use super::lowering::{Lowered, Lowering, Parts};
use crate::calico::codegen::program::Destination;
use crate::calico::ir::{
    Address, Constant, ExtractValue, InsertValue, Layout, Select, Struct, Undef, field_layouts, member_count,
    member_type,
};

/// A larger array or struct must stay in memory.
const MAX_MEMBERS: u64 = 1 << 16;

/// A scalar or a vector inside a value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    pub(super) offset: u64,
    pub(super) form: Form,
}

pub(super) type Leaves = SmallVec<[Leaf; 2]>;

impl Lowering<'_> {
    /// The width of an integer or pointer.
    pub(super) fn width(&self, item: Item) -> u32 {
        item.ty(self.ir).int_width().unwrap_or(64)
    }

    #[inline]
    pub(super) fn leaves(&self, ty: Type) -> Lowered<Leaves> {
        let mut leaves = Leaves::new();
        let mut budget = MAX_MEMBERS;
        self.collect_leaves(ty, 0, &mut leaves, &mut budget)?;
        self.symbols.members.spend(MAX_MEMBERS - budget)?;
        Ok(leaves)
    }

    /// Refuses a value of too many members.
    fn check_size(&self, ty: Type) -> Lowered {
        self.leaves(ty).map(drop)
    }

    fn collect_leaves(&self, ty: Type, offset: u64, leaves: &mut Leaves, budget: &mut u64) -> Lowered {
        let ir = self.ir;
        *budget = budget
            .checked_sub(1)
            .ok_or_else(|| format!("a value cannot have more than {MAX_MEMBERS} members; keep it in memory"))?;
        if let Some(form) = self.try_form(ty) {
            leaves.push(Leaf { offset, form });
            *budget = budget.saturating_sub(form.part_count() as u64 - 1);
        } else if let Some(record) = ty.get::<Struct>(ir) {
            for (&field, (start, _)) in record.fields.iter().zip(field_layouts(ir, record)) {
                self.collect_leaves(field, offset + start, leaves, budget)?;
            }
        } else if let Some(element) = member_type(ir, ty, 0) {
            let stride = Layout::of(ir, element).size;
            for index in 0..member_count(ir, ty).unwrap_or(0) {
                self.collect_leaves(element, offset + index * stride, leaves, budget)?;
            }
        }
        Ok(())
    }

    /// Of each part of a value.
    pub(super) fn classes(&self, ty: Type) -> Lowered<SmallVec<[Class; 8]>> {
        Ok(self
            .leaves(ty)?
            .iter()
            .flat_map(|leaf| std::iter::repeat_n(leaf.form.class(), leaf.form.part_count()))
            .collect())
    }

    #[inline]
    pub(super) fn item(&mut self, item: Item) -> Lowered<Parts> {
        match item {
            Item::Value(value) => Ok(match &self.parts[self.values[value].range()] {
                &[only] => smallvec![only],
                parts => {
                    self.symbols.members.spend(parts.len() as u64)?;
                    Parts::from_slice(parts)
                }
            }),
            Item::Constant(constant) => self.constant(constant),
        }
    }

    /// The lowest part.
    #[inline]
    pub(super) fn scalar(&mut self, item: Item) -> Lowered<Val> {
        match item {
            Item::Value(value) => Ok(self.parts[self.values[value].start as usize]),
            Item::Constant(constant) => Ok(self.constant(constant)?[0]),
        }
    }

    fn constant(&mut self, constant: Attribute) -> Lowered<Parts> {
        let (ir, ty) = (self.ir, constant.ty(self.ir));
        Ok(match Constant::of(ir, constant).ok_or_else(|| format!("`{}` is not calico's", constant.display(ir)))? {
            Constant::Int(words) => {
                let count = ty.int_width().unwrap_or(64).div_ceil(64) as usize;
                words[..count].iter().map(|&word| Val::Imm(word as i64)).collect()
            }
            Constant::Float(bits) => smallvec![Val::Imm(bits as i64)],
            Constant::OtherFloat(bits) => {
                let form = self.form(ty);
                self.parts_of(
                    form,
                    &[bits, bits >> 64].map(|word| Val::Imm(word as i64))[..form.bits.div_ceil(64) as usize],
                )
            }
            Constant::Zero if ty == self.symbols.pointer => smallvec![Val::Imm(0)],
            Constant::Undef | Constant::Zero => {
                self.leaves(ty)?.into_iter().flat_map(|leaf| self.zero(leaf.form)).collect()
            }
            Constant::Bytes(bytes) => {
                self.check_size(ty)?;
                bytes.iter().map(|&byte| Val::Imm((byte as i8).into())).collect()
            }
            Constant::Aggregate(members) => {
                self.check_size(ty)?;
                let members = members.iter().map(|&member| self.constant(member)).collect::<Lowered<Vec<_>>>()?;
                match self.try_form(ty) {
                    Some(form) => self.assemble(form, &members),
                    None => members.into_iter().flatten().collect(),
                }
            }
            Constant::Address(Address { base, offset, relative_to }) => {
                let mut address = Val::Imm(offset);
                if let Some(base) = base {
                    let start = self.symbol_address(self.symbols.named(base.name())?);
                    address = self.offset_by(start, offset);
                }
                if let Some(origin) = relative_to {
                    let origin = self.symbol_address(self.symbols.named(origin.name())?);
                    address = self.alu(Alu::Sub, Size::Qword, address, origin);
                }
                smallvec![address]
            }
            Constant::BlockAddress(block) => {
                smallvec![self.symbol_address(self.symbols.label(block.function.name(), block.label)?)]
            }
            Constant::BlockDistance(distance) => {
                let to = self.symbol_address(self.symbols.label(distance.function.name(), distance.label)?);
                let from = self.symbol_address(self.symbols.label(distance.function.name(), distance.origin)?);
                smallvec![self.alu(Alu::Sub, Size::Qword, to, from)]
            }
        })
    }

    pub(super) fn symbol_address(&mut self, symbol: u32) -> Val {
        match self.symbols.list.get(symbol as usize) {
            Some(own) if own.is_thread_local => self.thread_address(symbol),
            Some(own) if own.is_near => Val::Addr(Addr::new(Base::Symbol(symbol), 0)),
            _ => Val::Mem(Addr::new(Base::TableEntry(symbol), 0)),
        }
    }

    /// The dynamic loader has no room for the variables of code that it did not load, so in memory a library keeps them.
    #[cold]
    fn thread_address(&mut self, variable: u32) -> Val {
        if self.symbols.destination == Destination::Memory {
            let record = Val::Addr(Addr::new(Base::Symbol(variable), 0));
            return self.call_library("__emutls_get_address", &[(Form::WORD, &[record])], Some(Form::WORD))[0];
        }
        let getter = self.library("__tls_get_addr");
        self.out.has_calls = true;
        self.int_result(64, |dst| Inst::ThreadAddress { dst, variable, getter })
    }

    /// Selects by an `i1`, in registers of any class.
    pub(super) fn choose_in(&mut self, class: Class, condition: Val, if_true: Val, if_false: Val) -> Val {
        if class != Class::Vector {
            let chosen = self.choose(condition, if_true, if_false);
            return self.in_class(class, chosen);
        }
        let word = self.choose(condition, Val::Imm(-1), Val::Imm(0));
        let half = self.chunk_of_lanes(64, &[word]);
        let mask = self.permute(half, 0);
        self.blend(mask, if_true, if_false)
    }

    pub(super) fn select_op(&mut self, select: Select) -> Lowered<Parts> {
        let ir = self.ir;
        if let Some(end) = self.float_end(select)? {
            return Ok(Parts::from_slice(&[end]));
        }
        let condition = self.scalar(select.condition.get(ir))?;
        let if_true = self.item(select.if_true.get(ir))?;
        let if_false = self.item(select.if_false.get(ir))?;
        let classes = self.classes(select.result.ty(ir))?;
        Ok((0..classes.len())
            .map(|index| self.choose_in(classes[index], condition, if_true[index], if_false[index]))
            .collect())
    }

    fn member_parts(&self, ty: Type, index: u64) -> Lowered<std::ops::Range<usize>> {
        let member = member_type(self.ir, ty, index).ok_or("there is no such member")?;
        let count = self.classes(member)?.len();
        let mut start = 0;
        match ty.get::<Struct>(self.ir) {
            Some(record) => {
                for &field in &record.fields[..index as usize] {
                    start += self.classes(field)?.len();
                }
            }
            None => start = count * index as usize,
        }
        Ok(start..start + count)
    }

    pub(super) fn extract(&mut self, extract: ExtractValue) -> Lowered<Parts> {
        let ty = extract.aggregate.ty(self.ir);
        let index = extract.index.get(self.ir);
        let whole = self.item(extract.aggregate.get(self.ir))?;
        Ok(match self.try_form(ty) {
            Some(form) => self.lane(form, &whole, index as u32),
            None => Parts::from_slice(&whole[self.member_parts(ty, index)?]),
        })
    }

    pub(super) fn insert(&mut self, insert: InsertValue) -> Lowered<Parts> {
        let ty = insert.aggregate.ty(self.ir);
        let index = insert.index.get(self.ir);
        let mut whole = self.item(insert.aggregate.get(self.ir))?;
        let member = self.item(insert.member.get(self.ir))?;
        if let Some(form) = self.try_form(ty) {
            let is_defined = insert.aggregate.constant::<Undef>(self.ir).is_none();
            return Ok(self.with_lane(form, whole, index as u32, &member, is_defined));
        }
        whole[self.member_parts(ty, index)?].copy_from_slice(&member);
        Ok(whole)
    }
}
