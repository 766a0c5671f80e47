//! The parts that stand for a value.
//!
//! A memref is the address that was allocated, that of its data, its offset, its sizes and its strides. One without a
//! rank has its rank in front, and is padded to the highest rank that the module can give it. So it needs no memory,
//! and can outlive the function that made it.

use irloom::TypeKind;
use irloom::builtin::{DYNAMIC, MemRef};
use irloom::prelude::*;

use super::lowering::Lowering;
use crate::calico::{Layout, Struct};
use crate::standard::memref::{Cast, Reshape};
use crate::standard::running::Geometry;
use crate::standard::scalar::Format;

/// The least room for a rank that is known only when the program runs.
const OPEN_RANK: usize = 8;

/// The highest rank that an unranked memref of this module needs room for.
pub(super) fn highest_rank(ir: &Ir) -> usize {
    let shape = |ty: Type| ty.get::<MemRef>(ir).and_then(|memref| memref.shape.as_deref());
    let rank = |op: Op| {
        if let Some(cast) = op.cast::<Cast>(ir) {
            let shapes = [cast.source.ty(ir), cast.result.ty(ir)].map(shape);
            return shapes.into_iter().flatten().map(<[i64]>::len).max().filter(|_| shapes.contains(&None));
        }
        let reshape = op.cast::<Reshape>(ir).filter(|reshape| shape(reshape.result.ty(ir)).is_none())?;
        let length = shape(reshape.shape.ty(ir))?[0];
        Some(if length == DYNAMIC { OPEN_RANK } else { (length as usize).min(8 * OPEN_RANK) })
    };
    ir.root().walk(ir).filter_map(rank).max().unwrap_or(0)
}

pub(super) fn is_unranked(context: &Context, ty: Type) -> bool {
    ty.get::<MemRef>(context).is_some_and(|memref| memref.shape.is_none())
}

/// calico has no floats of 16 bits, so those are held as their bits.
pub(super) fn number_type(format: Format) -> Type {
    match format {
        Format::F32 => Type::F32,
        Format::F64 => Type::F64,
        Format::Int(_) | Format::F16 | Format::BF16 => Type::int(format.width()),
    }
}

/// The parts of a memref.
#[derive(Clone)]
pub(super) struct Descriptor {
    pub(super) rank: Item,
    pub(super) allocated: Item,
    pub(super) data: Item,
    pub(super) geometry: Geometry<Item>,
}

impl Lowering<'_> {
    pub(super) fn format(&self, ty: Type) -> Result<Format, Diagnostic> {
        Format::of(self.ir, ty).ok_or_else(|| format!("calico has nothing for `{}`", ty.display(self.ir)).into())
    }

    pub(super) fn part_types(&self, types: impl IntoIterator<Item = Type>) -> Result<Vec<Type>, Diagnostic> {
        let (mut parts, pointer) = (Vec::new(), self.emit.pointer);
        for ty in types {
            if let Some(memref) = ty.get::<MemRef>(self.ir) {
                let has_strides = memref.shape.is_none() || memref.strided(self.ir).is_some();
                ensure!(has_strides, "the layout of `{}` has no strides", ty.display(self.ir));
                parts.extend(memref.shape.is_none().then_some(Type::I64));
                parts.extend([pointer, pointer]);
                parts.extend(vec![Type::I64; 1 + 2 * self.stated_rank(ty).unwrap_or(self.highest_rank)]);
            } else if matches!(ty.kind(self.ir), TypeKind::Function { .. }) {
                parts.push(pointer);
            } else {
                parts.push(number_type(self.format(ty)?));
            }
        }
        Ok(parts)
    }

    fn stated_rank(&self, ty: Type) -> Option<usize> {
        ty.shaped(self.ir)?.shape.map(<[i64]>::len)
    }

    /// The type that holds these parts in memory.
    pub(super) fn record(&self, parts: &[Type]) -> Type {
        if let [only] = *parts { only } else { Struct::new(parts.iter().copied()).intern(self.ir) }
    }

    /// The bytes from one element of a memref type to the next.
    pub(super) fn element_size(&self, memref: Type) -> Result<i64, Diagnostic> {
        Ok(Layout::of(self.ir, self.record(&self.part_types([memref.element(self.ir)])?)).size.cast_signed())
    }

    /// The address of each part in a [record](Self::record).
    fn part_addresses(&self, record: Item, parts: &[Type]) -> Vec<Item> {
        let mut end = 0_u64;
        let address = |&part: &Type| {
            let layout = Layout::of(self.ir, part);
            let start = end.next_multiple_of(layout.align);
            end = start + layout.size;
            self.emit.step_from(record, self.emit.word(start.cast_signed()), 1)
        };
        parts.iter().map(address).collect()
    }

    pub(super) fn load_parts(&self, record: Item, parts: &[Type]) -> Vec<Item> {
        self.part_addresses(record, parts).into_iter().zip(parts).map(|(at, &ty)| self.emit.load(at, ty)).collect()
    }

    pub(super) fn store_parts(&self, parts: &[Item], record: Item) {
        let types = Vec::from_iter(parts.iter().map(|&part| self.emit.ty(part)));
        self.part_addresses(record, &types).into_iter().zip(parts).for_each(|(at, &part)| self.emit.store(part, at));
    }

    /// Reads the parts of a memref of type `ty`.
    pub(super) fn descriptor_of(&self, ty: Type, parts: &[Item]) -> Descriptor {
        let (rank, parts) = match self.stated_rank(ty) {
            Some(rank) => (self.emit.word(rank as i64), parts),
            None => (parts[0], &parts[1..]),
        };
        let (sizes, strides) = parts[3..].split_at((parts.len() - 3) / 2);
        let geometry = Geometry { offset: parts[2], sizes: sizes.to_vec(), strides: strides.to_vec() };
        Descriptor { rank, allocated: parts[0], data: parts[1], geometry: geometry.settled(self.ir, self, ty) }
    }

    pub(super) fn descriptor(&self, memref: Item) -> Descriptor {
        self.descriptor_of(memref.ty(self.ir), &self.parts([memref]))
    }

    /// The parts of a memref of type `ty`.
    pub(super) fn parts_of(&self, ty: Type, descriptor: Descriptor) -> Vec<Item> {
        let (Descriptor { rank, allocated, data, mut geometry }, stated) = (descriptor, self.stated_rank(ty));
        geometry.sizes.resize(stated.unwrap_or(self.highest_rank), self.emit.word(1));
        geometry.strides.resize(geometry.sizes.len(), self.emit.word(0));
        let Geometry { offset, sizes, strides } = geometry.settled(self.ir, self, ty);
        let rank = stated.is_none().then_some(rank);
        rank.into_iter().chain([allocated, data, offset]).chain(sizes).chain(strides).collect()
    }
}
