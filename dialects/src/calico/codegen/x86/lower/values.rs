//! Splits types and constants into parts, and lowers the ops that only move parts about.

use irloom::{Attribute, Item, Type};
use smallvec::{SmallVec, smallvec};

use super::super::encoder::{Alu, Shift, Size};
use super::super::machine::{Addr, Base, Val};
use super::floats;
use super::lowering::{Lowered, Lowering, Parts};
use crate::calico::ir::{
    Address, CastKind, Constant, ExtractValue, Float2, InsertValue, Layout, Select, Struct, field_layouts,
    member_count, member_type,
};

/// A larger array or struct must stay in memory.
const MAX_MEMBERS: u64 = 1 << 16;

/// An integer, pointer, float or `float2` inside a value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    pub(super) offset: u64,
    pub(super) bits: u32,
    pub(super) is_float: bool,
}

impl Leaf {
    pub(super) fn part_count(self) -> usize {
        self.bits.div_ceil(64) as usize
    }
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
        if let Some(bits) = ty.int_width().or((ty == self.symbols.pointer).then_some(64)) {
            leaves.push(Leaf { offset, bits, is_float: false });
        } else if ty.is_float() || ty.is::<Float2>(ir) {
            leaves.push(Leaf { offset, bits: floats::size_of(ty).bits(), is_float: true });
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

    /// For each part of a value, whether it is a float.
    pub(super) fn classes(&self, ty: Type) -> Lowered<SmallVec<[bool; 8]>> {
        Ok(self.leaves(ty)?.iter().flat_map(|leaf| std::iter::repeat_n(leaf.is_float, leaf.part_count())).collect())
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
            Constant::Undef | Constant::Zero => smallvec![Val::Imm(0); self.classes(ty)?.len()],
            Constant::Bytes(bytes) => {
                self.check_size(ty)?;
                bytes.iter().map(|&byte| Val::Imm((byte as i8).into())).collect()
            }
            Constant::Aggregate(members) => {
                self.check_size(ty)?;
                let mut parts = Parts::new();
                for &member in members {
                    parts.extend(self.constant(member)?);
                }
                match parts[..] {
                    [Val::Imm(low), Val::Imm(high)] if ty.is::<Float2>(ir) => smallvec![Val::Imm(low | high << 32)],
                    _ => parts,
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
        })
    }

    pub(super) fn symbol_address(&self, symbol: u32) -> Val {
        if self.symbols.list[symbol as usize].is_near {
            Val::Addr(Addr::new(Base::Symbol(symbol), 0))
        } else {
            Val::Mem(Addr::new(Base::TableEntry(symbol), 0))
        }
    }

    pub(super) fn select_op(&mut self, select: Select) -> Lowered<Parts> {
        let ir = self.ir;
        let condition = self.scalar(select.condition.get(ir))?;
        let if_true = self.item(select.if_true.get(ir))?;
        let if_false = self.item(select.if_false.get(ir))?;
        let classes = self.classes(select.result.ty(ir))?;
        Ok((0..classes.len())
            .map(|index| {
                let chosen = self.choose(condition, if_true[index], if_false[index]);
                self.in_class(classes[index], chosen)
            })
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
        if !ty.is::<Float2>(self.ir) {
            return Ok(Parts::from_slice(&whole[self.member_parts(ty, index)?]));
        }
        let lanes = self.in_class(false, whole[0]);
        let lane = self.shift(Shift::Shr, Size::Qword, lanes, Val::Imm(32 * index as i64));
        Ok(smallvec![self.in_class(true, lane)])
    }

    pub(super) fn insert(&mut self, insert: InsertValue) -> Lowered<Parts> {
        let ty = insert.aggregate.ty(self.ir);
        let index = insert.index.get(self.ir);
        let mut whole = self.item(insert.aggregate.get(self.ir))?;
        let member = self.item(insert.member.get(self.ir))?;
        if !ty.is::<Float2>(self.ir) {
            whole[self.member_parts(ty, index)?].copy_from_slice(&member);
            return Ok(whole);
        }
        let lanes = self.in_class(false, whole[0]);
        let lane = self.in_class(false, member[0]);
        let lane = self.zero_extend(32, lane);
        let lane = self.shift(Shift::Shl, Size::Qword, lane, Val::Imm(32 * index as i64));
        let kept = self.alu(Alu::And, Size::Qword, lanes, Val::Imm(!(0xffff_ffff << (32 * index))));
        let joined = self.alu(Alu::Or, Size::Qword, kept, lane);
        Ok(smallvec![self.in_class(true, joined)])
    }

    pub(super) fn cast(&mut self, kind: CastKind, input: Item, to: Type) -> Lowered<Parts> {
        let from = input.ty(self.ir);
        let parts = self.item(input)?;
        let before = self.width(input);
        let after = to.int_width().unwrap_or(64);
        Ok(match kind {
            CastKind::Trunc | CastKind::ZExt | CastKind::PtrToInt | CastKind::IntToPtr => {
                self.resize(false, before, after, &parts)
            }
            CastKind::SExt => self.resize(true, before, after, &parts),
            CastKind::FpTrunc | CastKind::FpExt => smallvec![self.convert_float(floats::size_of(to), parts[0])],
            CastKind::FpToSi | CastKind::FpToUi => {
                self.float_to_int(kind == CastKind::FpToSi, floats::size_of(from), after, parts[0])
            }
            CastKind::SiToFp | CastKind::UiToFp => {
                smallvec![self.int_to_float(kind == CastKind::SiToFp, before, floats::size_of(to), &parts)]
            }
            CastKind::Bitcast if from == to => parts,
            CastKind::Bitcast => smallvec![self.in_class(to.int_width().is_none(), parts[0])],
        })
    }
}
