//! The ops that give the same view of the same buffer, and say more or less about it.

use irloom::builtin::{Int32, MemRef};
use irloom::prelude::*;

use super::super::common::{RankedMemRef, shapes_agree, sizes_agree};
use super::shape::{
    Alignment, check_alignment, check_same_element, check_same_element_and_space, sizes, source_and_result,
};

/// The same view, with a type that knows more or less of its sizes, strides, offset or rank.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.cast", is(Pure), implements(Fold), verify = Self::check)]
#[syntax("$source attr-dict : type($source) to type($result)")]
pub struct Cast {
    pub source: Operand<MemRef>,
    pub result: Output<MemRef>,
}

impl Cast {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (source, result) = source_and_result(ir, *self)?;
        check_same_element_and_space(ir, source, result)?;
        ensure!(source.shape.is_some() || result.shape.is_some(), "the source or the result must have a rank");
        ensure!(
            shapes_agree(source.shape.as_deref(), result.shape.as_deref()),
            "the sizes of the source and the result disagree"
        );
        if source.shape.is_none() || result.shape.is_none() || source.layout == result.layout {
            return Ok(());
        }
        let layouts_agree = source.strided(ir).zip(result.strided(ir)).is_some_and(|(from, to)| {
            // Nothing depends on the stride of a dimension with one element.
            let is_idle = |dimension: usize| sizes(source)[dimension] == 1 || sizes(result)[dimension] == 1;
            let mut strides = from.strides.iter().zip(&to.strides).enumerate();
            sizes_agree(from.offset, to.offset)
                && strides.all(|(dimension, (&from, &to))| sizes_agree(from, to) || is_idle(dimension))
        });
        ensure!(layouts_agree, "the strides or offsets of the source and the result disagree");
        Ok(())
    }
}

impl Fold for Cast {
    fn fold(&self, known: &Known<'_>) -> Option<Item> {
        let earlier = self.source.defined_by::<Cast>(known).map(|inner| inner.source.get(known));
        [self.source.get(known)].into_iter().chain(earlier).find(|source| source.ty(known) == self.result.ty(known))
    }
}

/// A load or store needs no cast of its memref, which is its last operand before the indices.
pub(super) fn look_through_cast<T>(_: T, rw: &mut Rewriter<'_>) -> Option<()> {
    let op = rw.root();
    let index = op.operands(rw).rposition(|item| item.ty(rw) != Type::INDEX)?;
    let source = op.operand(rw, index).defined_by::<Cast>(rw)?.source.get(rw);
    source.ty(rw).shaped(rw)?.shape?;
    op.set_operand(rw, index, source);
    Some(())
}

/// The same view, reached through another memory space.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.memory_space_cast", is(Pure), verify = Self::check)]
#[syntax("$source attr-dict : type($source) to type($result)")]
pub struct MemorySpaceCast {
    pub source: Operand<MemRef>,
    pub result: Output<MemRef>,
}

impl MemorySpaceCast {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (source, result) = source_and_result(ir, *self)?;
        ensure!(
            (&source.shape, source.layout) == (&result.shape, result.layout),
            "it can change neither the shape nor the layout"
        );
        check_same_element(ir, source, result)
    }
}

/// The same view, with the promise that its first element lies at a multiple of `alignment` bytes.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.assume_alignment", is(Pure), same_type(memref, result))]
#[op(verify = |op, ir| check_alignment(Some(Alignment(op.alignment.get(ir).0.into()))))]
#[syntax("$memref, $alignment attr-dict : type($memref)")]
pub struct AssumeAlignment {
    pub memref: Operand<RankedMemRef>,
    pub alignment: Attr<Int32>,
    pub result: Output<RankedMemRef>,
}

/// The same views, with the promise that no two overlap.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.distinct_objects", is(Pure), same_types(memrefs, results))]
#[syntax("$memrefs attr-dict : type($memrefs)")]
pub struct DistinctObjects {
    pub memrefs: OneOrMore<RankedMemRef>,
    pub results: Outputs<RankedMemRef>,
}
