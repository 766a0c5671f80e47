//! The ops of `memref` that work on buffers and views.

use irloom::builtin::MemRef;
use irloom::prelude::*;

use super::lowering::{Lowered, Lowering};
use super::types::Descriptor;
use crate::calico::{self, BinaryKind, CastKind, IntPredicate, MemCopy};
use crate::standard::memref::{self, Alignment};
use crate::standard::running::{Geometry, Indices};

/// What the heap gives without being asked.
const USUAL_ALIGNMENT: u32 = 16;

impl Lowering<'_> {
    pub(super) fn memory_op(&mut self, op: Op) -> Lowered {
        let ir = self.ir;
        if op.definition(ir).is_none_or(|definition| !definition.name().starts_with("memref.")) {
            return Ok(None);
        }
        if let Some(descriptor) = self.view(op)? {
            return Ok(Some(self.parts_of(op.result(ir, 0).ty(ir), descriptor)));
        }
        self.access(op)?.map_or_else(|| self.query(op), |parts| Ok(Some(parts)))
    }

    /// The ops that give one memref.
    fn view(&self, op: Op) -> Result<Option<Descriptor>, Diagnostic> {
        let (ir, emit) = (self.ir, self.emit);
        let Some(ty) = op.results(ir).next().map(|result| result.ty(ir)).filter(|ty| ty.is::<MemRef>(ir)) else {
            return Ok(None);
        };
        if let Some(alloc) = op.cast::<memref::Alloc>(ir) {
            return self.allocate(op, op.operands(ir), alloc.alignment.get(ir)).map(Some);
        } else if let Some(alloca) = op.cast::<memref::Alloca>(ir) {
            return self.allocate(op, op.operands(ir), alloca.alignment.get(ir)).map(Some);
        }
        let Some(operand) = op.operands(ir).next() else { return Ok(None) };
        let source = self.descriptor(operand);
        let with = |data: Item, geometry: Geometry<Item>| Descriptor {
            rank: emit.word(geometry.sizes.len() as i64),
            allocated: source.allocated,
            data,
            geometry,
        };
        Ok(Some(if op.is::<memref::Cast>(ir) || op.is::<memref::MemorySpaceCast>(ir) {
            source
        } else if let Some(view) = op.cast::<memref::View>(ir) {
            let data = emit.step_from(source.data, self.part(view.byte_shift.get(ir)), 1);
            with(data, Geometry::of_type(ir, self, ty, view.sizes.iter(ir))?)
        } else if let Some(reshape) = op.cast::<memref::Reshape>(ir) {
            let (rank, sizes) = self.read_shape(reshape)?;
            Descriptor { rank, ..with(source.data, Geometry::contiguous(self, sizes)) }
        } else if let Some(realloc) = op.cast::<memref::Realloc>(ir) {
            let new = self.allocate(op, realloc.size.get(ir), realloc.alignment.get(ir))?;
            let kept = emit.math(calico::MathFunction::Smin, &[source.geometry.sizes[0], new.geometry.sizes[0]]);
            self.copy_bytes(new.data, source.data, emit.multiply(kept, emit.word(self.element_size(ty)?)));
            emit.call_c("free", &[source.allocated], None, None);
            new
        } else {
            return Ok(source.geometry.after(ir, self, op).map(|geometry| with(source.data, geometry)));
        }))
    }

    pub(super) fn alignment(&self, alignment: Option<Alignment>) -> Result<Option<u32>, Diagnostic> {
        let bytes = alignment.map(|Alignment(bytes)| bytes);
        ensure!(bytes.is_none_or(|bytes| bytes <= 1 << 30), "its alignment passes the limit of 1 GiB");
        Ok(bytes.map(|bytes| bytes as u32))
    }

    /// A buffer for the result of `op`: on the stack for a `memref.alloca`, and otherwise on the heap.
    fn allocate(
        &self,
        op: Op,
        operands: impl IntoIterator<Item = Item>,
        alignment: Option<Alignment>,
    ) -> Result<Descriptor, Diagnostic> {
        let (ir, emit, ty) = (self.ir, self.emit, op.result(self.ir, 0).ty(self.ir));
        let (geometry, alignment) = (Geometry::of_type(ir, self, ty, operands)?, self.alignment(alignment)?);
        let is_plain = ty.get::<MemRef>(ir).is_some_and(|memref| memref.layout.is_none());
        let length = if is_plain { geometry.count(self) } else { geometry.span(self) };
        let (allocated, data) = if op.is::<memref::Alloca>(ir) {
            let element = self.record(&self.part_types([ty.element(ir)])?);
            let data =
                emit.value(|b| *calico::Alloca::builder(b, element).count(length).maybe_align(alignment).build());
            (data, data)
        } else {
            let slack = alignment.filter(|&bytes| bytes > USUAL_ALIGNMENT).map_or(0, |bytes| i64::from(bytes) - 1);
            let bytes = emit.add(emit.multiply(length, emit.word(self.element_size(ty)?)), emit.word(slack));
            // Zeros, as in the interpreter, so that a program which reads too early does the same in each run.
            let allocated = emit.call_c("calloc", &[bytes, emit.word(1)], None, Some(emit.pointer))[0];
            let null = calico::Constant::zero(ir, emit.pointer).into();
            emit.require(emit.compare(IntPredicate::Ne, allocated, null), b"there is no memory left for a buffer");
            let mut data = allocated;
            if slack > 0 {
                let negated =
                    emit.binary(BinaryKind::Sub, emit.word(0), emit.cast(CastKind::PtrToInt, data, Type::I64));
                data = emit.step_from(data, emit.with(BinaryKind::And, negated, slack), 1);
            }
            (allocated, data)
        };
        Ok(Descriptor { rank: emit.word(geometry.sizes.len() as i64), allocated, data, geometry })
    }

    /// The rank and sizes that the operand `shape` holds.
    fn read_shape(&self, op: memref::Reshape) -> Result<(Item, Vec<Item>), Diagnostic> {
        let (ir, emit, shape) = (self.ir, self.emit, op.shape.get(self.ir));
        let (list, size) = (self.descriptor(shape), self.element_size(shape.ty(ir))?);
        let (rank, element) = (list.geometry.sizes[0], self.part_types([shape.ty(ir).element(ir)])?[0]);
        let read = |dimension: usize| {
            let address = emit.step_from(list.data, list.geometry.position(self, [emit.word(dimension as i64)]), size);
            emit.resize(CastKind::SExt, emit.load(address, element), Type::I64)
        };
        if let Some(stated) = op.result.ty(ir).shaped(ir).and_then(|result| result.shape) {
            return Ok((rank, (0..stated.len()).map(read).collect()));
        }
        let message = format!("`memref.reshape` passes the limit of {} dimensions", self.highest_rank);
        emit.require(emit.is(rank, IntPredicate::Sle, self.highest_rank as i64), message.as_bytes());
        let read_if_there = |dimension: usize| {
            emit.when(emit.is(rank, IntPredicate::Sgt, dimension as i64), &[emit.word(1)], || vec![read(dimension)])[0]
        };
        Ok((rank, (0..self.highest_rank).map(read_if_there).collect()))
    }

    /// The address of an element. The memref is the operand at `first`, and the indices follow it.
    fn element(&self, op: Op, first: usize) -> Result<Item, Diagnostic> {
        let memref = op.operand(self.ir, first);
        let Descriptor { data, geometry, .. } = self.descriptor(memref);
        let position = geometry.position(self, self.parts(op.operands(self.ir).skip(first + 1)));
        Ok(self.emit.step_from(data, position, self.element_size(memref.ty(self.ir))?))
    }

    /// The ops that read, write or free elements.
    fn access(&mut self, op: Op) -> Lowered {
        let (ir, emit) = (self.ir, self.emit);
        let mut results = Vec::new();
        if op.is::<memref::Load>(ir) {
            results = self.load_parts(self.element(op, 0)?, &self.result_types(op)?);
        } else if let Some(store) = op.cast::<memref::Store>(ir) {
            self.store_parts(&self.parts([store.value.get(ir)]), self.element(op, 1)?);
        } else if let Some(update) = op.cast::<memref::AtomicRmw>(ir) {
            let (address, format) = (self.element(op, 1)?, self.format(update.result.ty(ir))?);
            results = self.load_parts(address, &self.result_types(op)?);
            let mut new = self.part(update.value.get(ir));
            if let Some(meaning) = update.kind.get(ir).meaning() {
                new = emit.compute(meaning, &[results[0], new], format, format)?;
            }
            emit.store(new, address);
        } else if op.is::<memref::GenericAtomicRmw>(ir) {
            let address = self.element(op, 0)?;
            results = self.load_parts(address, &self.result_types(op)?);
            emit.store(self.region(op.region(ir, 0), &results)?[0], address);
        } else if let Some(copy) = op.cast::<memref::CopyOp>(ir) {
            self.copy(copy)?;
        } else if let Some(dealloc) = op.cast::<memref::Dealloc>(ir) {
            emit.call_c("free", &[self.descriptor(dealloc.memref.get(ir)).allocated], None, None);
        } else if !op.is::<memref::Prefetch>(ir) {
            return Ok(None);
        }
        Ok(Some(results))
    }

    fn copy_bytes(&self, target: Item, source: Item, count: Item) {
        self.emit.relies_on("memcpy");
        self.emit.build(|b| MemCopy::build(b, target, source, count));
    }

    fn copy(&self, op: memref::CopyOp) -> Result<(), Diagnostic> {
        let (ir, emit, size) = (self.ir, self.emit, self.element_size(op.source.ty(self.ir))?);
        let [source, target] = [op.source, op.target].map(|field| self.descriptor(field.get(ir)));
        let is_plain = |ty: Type| ty.get::<MemRef>(ir).is_some_and(|own| own.shape.is_some() && own.layout.is_none());
        if is_plain(op.source.ty(ir)) && is_plain(op.target.ty(ir)) {
            self.copy_bytes(target.data, source.data, emit.multiply(source.geometry.count(self), emit.word(size)));
            return Ok(());
        }
        let sizes = source.geometry.sizes.iter().take(target.geometry.sizes.len());
        let loops = Vec::from_iter(sizes.map(|&count| emit.open_count(count)));
        let [from, to] = [source, target].map(|Descriptor { data, geometry, .. }| {
            emit.step_from(data, geometry.position(self, loops.iter().map(|open| open.counter)), size)
        });
        self.store_parts(&self.load_parts(from, &self.part_types([op.source.ty(ir).element(ir)])?), to);
        for open in loops.into_iter().rev() {
            emit.close_loop(open, &[]);
        }
        Ok(())
    }

    /// The ops that only ask about a view, or promise something of it.
    fn query(&self, op: Op) -> Lowered {
        let (ir, emit) = (self.ir, self.emit);
        let source = || self.descriptor(op.operand(ir, 0));
        Ok(Some(if op.is::<memref::AssumeAlignment>(ir) || op.is::<memref::DistinctObjects>(ir) {
            self.parts(op.operands(ir))
        } else if op.is::<memref::Rank>(ir) {
            vec![source().rank]
        } else if let Some(dim) = op.cast::<memref::Dim>(ir) {
            let (wanted, sizes) = (self.part(dim.index.get(ir)), source().geometry.sizes);
            let first = sizes.first().copied().unwrap_or(emit.word(0));
            vec![(0..).zip(sizes).fold(first, |other, (dimension, size)| self.if_equal(wanted, dimension, size, other))]
        } else if op.is::<memref::ExtractAlignedPointerAsIndex>(ir) {
            vec![emit.cast(CastKind::PtrToInt, source().data, Type::I64)]
        } else if op.is::<memref::ExtractStridedMetadata>(ir) {
            let Descriptor { allocated, data, geometry: Geometry { offset, sizes, strides }, .. } = source();
            [vec![allocated, data, emit.word(0), offset], sizes, strides].concat()
        } else {
            return Ok(None);
        }))
    }
}
