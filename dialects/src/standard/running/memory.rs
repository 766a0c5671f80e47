//! The ops of `memref` that work on buffers and views.

use std::rc::Rc;

use irloom::builtin::MemRef;
use irloom::prelude::*;

use super::super::memref::{
    Alignment, Alloc, Alloca, AssumeAlignment, AtomicRmw, Cast, CopyOp, Dealloc, Dim, DistinctObjects,
    ExtractAlignedPointerAsIndex, ExtractStridedMetadata, GetGlobal, Global, Initializer, Load, MemorySpaceCast,
    Prefetch, Rank, Realloc, Reshape, Store, View as ByteView,
};
use super::super::scalar::Format;
use super::buffer::{Origin, View, element_size};
use super::datum::Datum;
use super::geometry::{Geometry, Indices};
use super::library::initial_elements;
use super::machine::{Data, Machine, compute};

irloom::op_set!(
    enum Memory {
        Alloc,
        Alloca,
        Realloc,
        Dealloc,
        GetGlobal,
        Load,
        Store,
        CopyOp,
        AtomicRmw,
        Prefetch,
        Dim,
        Rank,
        ExtractAlignedPointerAsIndex,
        ExtractStridedMetadata,
        Cast,
        MemorySpaceCast,
        AssumeAlignment,
        DistinctObjects,
        ByteView,
        Reshape,
    }
);

impl Machine<'_> {
    /// Gives the op's results.
    pub(super) fn memory_op(&mut self, op: Op) -> Result<Data, Diagnostic> {
        let (ir, mut results) = (self.ir, Data::new());
        for index in op.operands(ir).skip(usize::from(op.is::<Store>(ir))).filter(|item| item.ty(ir) == Type::INDEX) {
            self.number(index)?;
        }
        let source = || self.view(op.operand(ir, 0));
        match op.cast::<Memory>(ir) {
            Some(Memory::Load(_)) => {
                let (view, position) = self.element(op, 0)?;
                results.push(view.read(position)?);
            }
            Some(Memory::Store(store)) => {
                let (view, position) = self.element(op, 1)?;
                view.write(position, self.datum(store.value.get(ir))?)?;
            }
            Some(Memory::AtomicRmw(update)) => {
                let (view, position) = self.element(op, 1)?;
                let (old, mut new) = (view.read(position)?, self.datum(update.value.get(ir))?);
                if let Some(meaning) = update.kind.get(ir).meaning() {
                    new = compute(meaning, &[old.clone(), new], view.element, op.location(ir))?;
                }
                view.write(position, new)?;
                results.push(old);
            }
            Some(Memory::CopyOp(copy)) => {
                let (source, target) = (source()?, self.view(copy.target.get(ir))?);
                let [from, to] = [&source, &target].map(|view| &view.geometry.sizes);
                ensure!(from == to, "the source has the sizes {from:?}, but the target {to:?}");
                self.copy(&source, &target)?;
                self.op_count += source.geometry.count(self).cast_unsigned();
            }
            Some(Memory::Dealloc(_)) => self.free(&*source()?, op)?,
            Some(Memory::Prefetch(_)) => {}
            Some(Memory::GetGlobal(get)) => {
                let global = get.name.get(ir).resolve(ir, op).ok_or("there is no such global")?;
                if !self.globals.contains_key(&*global) {
                    let view = self.global(global)?;
                    self.globals.insert(*global, Datum::View(Rc::new(view)));
                }
                results.push(self.globals[&*global].clone());
            }
            Some(Memory::Dim(dim)) => {
                let (view, wanted) = (source()?, self.index(dim.index.get(ir)));
                let (sizes, rank) = (&view.geometry.sizes, view.geometry.sizes.len());
                let size = usize::try_from(wanted).ok().and_then(|dimension| sizes.get(dimension));
                results.push(Datum::index(
                    *size.ok_or_else(|| format!("a memref of rank {rank} has no dimension {wanted}"))?,
                ));
            }
            Some(Memory::Rank(_)) => results.push(Datum::index(source()?.geometry.sizes.len() as i64)),
            Some(Memory::ExtractAlignedPointerAsIndex(_)) => {
                results.push(Datum::index(source()?.address().cast_signed()))
            }
            Some(Memory::ExtractStridedMetadata(_)) => {
                let mut view = Rc::unwrap_or_clone(source()?);
                let Geometry { offset, sizes, strides } =
                    std::mem::replace(&mut view.geometry, Geometry::contiguous(self, Vec::new()));
                results.push(Datum::View(Rc::new(view)));
                results.extend([offset].into_iter().chain(sizes).chain(strides).map(Datum::index));
            }
            Some(Memory::MemorySpaceCast(_) | Memory::AssumeAlignment(_) | Memory::DistinctObjects(_)) => {
                results = self.data(op.operands(ir))?;
            }
            known => {
                let mut view = self.new_view(op, known)?;
                view.geometry = view.geometry.settled(ir, self, op.result(ir, 0).ty(ir));
                results.push(Datum::View(Rc::new(view)));
            }
        }
        Ok(results)
    }

    fn new_view(&mut self, op: Op, known: Option<Memory>) -> Result<View, Diagnostic> {
        let ir = self.ir;
        let ty = op.results(ir).next().ok_or_else(|| self.unknown(op))?.ty(ir);
        match known {
            Some(Memory::Alloc(alloc)) => {
                return self.allocate(ty, op.operands(ir), alloc.alignment.get(ir), Origin::Heap);
            }
            Some(Memory::Alloca(alloca)) => {
                let view = self.allocate(ty, op.operands(ir), alloca.alignment.get(ir), Origin::Stack)?;
                self.stack.push(Some(view.buffer.clone()));
                return Ok(view);
            }
            _ => {}
        }
        let mut view = Rc::unwrap_or_clone(self.view(op.operands(ir).next().ok_or_else(|| self.unknown(op))?)?);
        match known {
            Some(Memory::Realloc(realloc)) => {
                let new = self.allocate(ty, realloc.size.get(ir), realloc.alignment.get(ir), Origin::Heap)?;
                view.geometry.sizes[0] = view.geometry.sizes[0].min(new.geometry.sizes[0]);
                self.copy(&view, &new)?;
                return self.free(&view, op).map(|()| new);
            }
            Some(Memory::Cast(_)) => self.check_cast(&view.geometry, ty)?,
            Some(Memory::ByteView(bytes)) => {
                view.start = view.start.wrapping_add(self.index(bytes.byte_shift.get(ir)));
                view.element = self.element_format(ty)?;
                // Buffers could then hold each other, in a chain of any length.
                ensure!(view.element.is_some(), "the interpreter cannot see bytes as memrefs");
                view.geometry = Geometry::of_type(ir, self, ty, bytes.sizes.iter(ir))?;
            }
            Some(Memory::Reshape(reshape)) => {
                let (shape, mut sizes) = (self.view(reshape.shape.get(ir))?, Vec::new());
                shape.each_index(|indices| {
                    sizes.push(self.read(&shape, indices)?.number()?.signed() as i64);
                    Ok(())
                })?;
                view.geometry = Geometry::contiguous(self, sizes);
            }
            _ => view.geometry = view.geometry.after(ir, self, op).ok_or_else(|| self.unknown(op))?,
        }
        Ok(view)
    }

    fn view(&self, memref: Item) -> Result<Rc<View>, Diagnostic> {
        self.datum(memref)?.view().cloned()
    }

    pub(super) fn read(&self, view: &View, indices: &[i64]) -> Result<Datum, Diagnostic> {
        view.read(view.geometry.position(self, indices.iter().copied()))
    }

    /// The memref that is the operand at `first`, and the position of the element whose indices follow it.
    pub(super) fn element(&self, op: Op, first: usize) -> Result<(Rc<View>, i64), Diagnostic> {
        let view = self.view(op.operand(self.ir, first))?;
        let indices = op.operands(self.ir).skip(first + 1);
        for (dimension, (index, &size)) in indices.clone().zip(&view.geometry.sizes).enumerate() {
            let index = self.number(index)?.signed();
            ensure!(
                (0..size.into()).contains(&index),
                "the index {index} is out of bounds: dimension {dimension} has {size} elements"
            );
        }
        let position = view.geometry.position(self, indices.map(|index| self.index(index)));
        Ok((view, position))
    }

    fn copy(&self, source: &View, target: &View) -> Result<(), Diagnostic> {
        source.each_index(|indices| {
            target.write(target.geometry.position(self, indices.iter().copied()), self.read(source, indices)?)
        })
    }

    fn free(&self, view: &View, op: Op) -> Result<(), Diagnostic> {
        ensure!(view.buffer.origin == Origin::Heap, "only a buffer from `memref.alloc` can be freed");
        view.buffer.free(op.location(self.ir))
    }

    /// A cast promises what its result's type states.
    fn check_cast(&self, found: &Geometry<i64>, ty: Type) -> Result<(), Diagnostic> {
        let Geometry { offset, sizes, strides } = found;
        let rank = ty.shaped(self.ir).and_then(|shaped| shaped.shape).map_or(sizes.len(), <[i64]>::len);
        let stated = found.clone().settled(self.ir, self, ty);
        let is_empty = sizes.contains(&0);
        let strides_agree = (0..sizes.len()).all(|at| sizes[at] == 1 || strides[at] == stated.strides[at]);
        ensure!(
            rank == sizes.len() && stated.sizes == *sizes && (is_empty || stated.offset == *offset && strides_agree),
            "a memref with the sizes {sizes:?}, the strides {strides:?} and the offset {offset} is no `{}`",
            ty.display(self.ir)
        );
        Ok(())
    }

    /// `None` if the elements are memrefs.
    fn element_format(&self, memref: Type) -> Result<Option<Format>, Diagnostic> {
        let element = memref.element(self.ir);
        let format = Format::of(self.ir, element);
        ensure!(
            format.is_some() || element.is::<MemRef>(self.ir),
            "the interpreter cannot compute with `{}`",
            element.display(self.ir)
        );
        Ok(format)
    }

    fn allocate(
        &mut self,
        ty: Type,
        operands: impl IntoIterator<Item = Item>,
        alignment: Option<Alignment>,
        origin: Origin,
    ) -> Result<View, Diagnostic> {
        let (geometry, element) = (Geometry::of_type(self.ir, self, ty, operands)?, self.element_format(ty)?);
        let sizes = &geometry.sizes;
        ensure!(sizes.iter().all(|&size| size >= 0), "a size cannot be negative, but they are {sizes:?}");
        let overflows =
            !sizes.contains(&0) && sizes.iter().try_fold(1_i64, |count, &size| count.checked_mul(size)).is_none();
        let length = if overflows { u64::MAX } else { geometry.span(self).cast_unsigned() };
        let (bytes, alignment) =
            (length.saturating_mul(element_size(element) as u64), alignment.map_or(1, |bytes| bytes.0));
        Ok(View {
            buffer: self.allocator.allocate(bytes, alignment.cast_unsigned(), origin)?,
            start: 0,
            element,
            geometry,
        })
    }

    fn global(&mut self, global: Global) -> Result<View, Diagnostic> {
        let ir = self.ir;
        let numbers = match global.initial_value.get(ir) {
            Initializer::External => {
                return Err(format!("`@{}` is defined elsewhere", global.sym_name.get(ir).text(ir)).into());
            }
            Initializer::Uninitialized => Vec::new(),
            Initializer::Elements(elements) => initial_elements(ir, elements)?,
        };
        let origin = if global.constant.get(ir) { Origin::Constant } else { Origin::Global };
        let view = self.allocate(global.ty.get(ir), [], global.alignment.get(ir), origin)?;
        if numbers.iter().any(|number| number.bits() != 0) {
            let mut numbers = numbers.into_iter().map(Datum::Number).cycle();
            view.each_index(|indices| {
                let position = view.geometry.position(self, indices.iter().copied());
                numbers.next().map_or(Ok(()), |number| view.initialize(position, number))
            })?;
        }
        Ok(view)
    }
}
