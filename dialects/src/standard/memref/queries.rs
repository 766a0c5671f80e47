//! The ops that ask about a view, and touch no element.

use irloom::builtin::{DYNAMIC, MemRef};
use irloom::interfaces::{Effect, Effects};
use irloom::prelude::*;

use super::super::common::StridedMemRef;
use super::allocation::{Alloc, Alloca};
use super::casts::Cast;
use super::shape::{memref, sizes, source_and_result, with_layout};

/// The size of one dimension.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.dim", implements(Effects, Fold), verify = Self::check)]
#[syntax("attr-dict $source, $index : type($source)")]
pub struct Dim {
    pub source: Operand<MemRef>,
    pub index: Operand<Index>,
    pub result: Output<Index>,
}

impl Dim {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(memref(ir, self.source.ty(ir))?.shape.as_deref() != Some(&[]), "a memref of rank 0 has no dimension");
        Ok(())
    }
}

impl Effects for Dim {
    fn effect(&self, ir: &Ir) -> Effect {
        let rank = memref(ir, self.source.ty(ir)).map_or(0, |source| sizes(source).len());
        let exists = self.index.get(ir).folded(ir).constant::<u32>(ir).is_some_and(|index| (index as usize) < rank);
        if exists { Effect::None } else { Effect::Partial }
    }
}

impl Fold for Dim {
    fn fold(&self, known: &Known<'_>) -> Option<Item> {
        let dimension = known.constant::<u32>(self.index)? as usize;
        let size_in = |view: Item| {
            let shape = view.ty(known).shaped(known)?.shape?;
            if *shape.get(dimension)? != DYNAMIC {
                return Some(Attribute::int(known, shape[dimension], Type::INDEX).into());
            }
            let maker =
                view.as_value()?.defining_op(known).filter(|op| op.is::<Alloc>(known) || op.is::<Alloca>(known))?;
            Some(maker.operand(known, shape[..dimension].iter().filter(|&&size| size == DYNAMIC).count()))
        };
        size_in(self.source.get(known)).or_else(|| size_in(self.source.defined_by::<Cast>(known)?.source.get(known)))
    }
}

/// The number of dimensions.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.rank", is(Pure), implements(Fold))]
#[syntax("$memref attr-dict : type($memref)")]
pub struct Rank {
    pub memref: Operand<MemRef>,
    pub result: Output<Index>,
}

impl Fold for Rank {
    fn fold(&self, known: &Known<'_>) -> Option<Item> {
        Some(Attribute::int(known, self.memref.ty(known).shaped(known)?.shape?.len() as i64, Type::INDEX).into())
    }
}

/// The address of the buffer, without the view's offset.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.extract_aligned_pointer_as_index", is(Pure))]
#[syntax("$source : type($source) -> type($result) attr-dict")]
pub struct ExtractAlignedPointerAsIndex {
    pub source: Operand<MemRef>,
    pub result: Output<Index>,
}

/// The parts of a view: its buffer, its offset, each size, and then each stride.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.extract_strided_metadata", is(Pure), verify = Self::check)]
#[syntax("$source : type($source) -> type($buffer), type($offset)[, type($sizes_and_strides)] attr-dict")]
pub struct ExtractStridedMetadata {
    pub source: Operand<StridedMemRef>,
    pub buffer: Output<MemRef>,
    pub offset: Output<Index>,
    pub sizes_and_strides: Outputs<Index>,
}

impl ExtractStridedMetadata {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (source, _) = source_and_result(ir, *self)?;
        let (buffer, rank) = (with_layout(ir, source, &[], None)?, sizes(source).len());
        ensure!(self.buffer.ty(ir) == buffer, "its first result must be `{}`", buffer.display(ir));
        ensure!(
            self.sizes_and_strides.iter(ir).len() == 2 * rank,
            "after the offset it must give {rank} sizes and {rank} strides"
        );
        Ok(())
    }
}
