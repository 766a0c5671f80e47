//! Checks of memref types that many ops make.

use irloom::builtin::{DYNAMIC, MemRef, Strided};
use irloom::definition::{CustomKind, ValueKind};
use irloom::prelude::*;

/// An op's own check runs only once its constraints hold, so there `ty` is a memref.
pub(super) fn memref(context: &Context, ty: Type) -> Result<&MemRef, Diagnostic> {
    ty.get(context).ok_or_else(|| format!("`{}` is no memref", ty.display(context)).into())
}

/// The types of an op's first operand and first result.
pub(super) fn source_and_result(ir: &Ir, op: Op) -> Result<(&MemRef, &MemRef), Diagnostic> {
    Ok((memref(ir, op.operand(ir, 0).ty(ir))?, memref(ir, op.result(ir, 0).ty(ir))?))
}

/// Empty also if the rank is not known.
pub(super) fn sizes(memref: &MemRef) -> &[i64] {
    memref.shape.as_deref().unwrap_or_default()
}

pub(super) fn strided(context: &Context, memref: &MemRef, what: &str) -> Result<Strided, Diagnostic> {
    memref.strided(context).ok_or_else(|| format!("the layout of {what} must have strides").into())
}

/// Whether it has no layout, or in one dimension one that says the same.
pub(super) fn is_plain(context: &Context, memref: &MemRef) -> bool {
    memref.layout.is_none_or(|layout| layout.get(context) == Some(Strided { strides: vec![1], offset: 0 }))
}

pub(super) fn check_plain_layout(context: &Context, memref: &MemRef, what: &str) -> Result<(), Diagnostic> {
    ensure!(is_plain(context, memref), "{what} cannot have a layout");
    Ok(())
}

pub(super) fn check_same_space(source: &MemRef, result: &MemRef) -> Result<(), Diagnostic> {
    ensure!(source.space == result.space, "the source and the result must be in the same memory space");
    Ok(())
}

pub(super) fn check_same_element(context: &Context, source: &MemRef, result: &MemRef) -> Result<(), Diagnostic> {
    let (from, to) = (source.element, result.element);
    ensure!(from == to, "it cannot change the element from `{}` to `{}`", from.display(context), to.display(context));
    Ok(())
}

pub(super) fn check_same_element_and_space(
    context: &Context,
    source: &MemRef,
    result: &MemRef,
) -> Result<(), Diagnostic> {
    check_same_element(context, source, result).and_then(|()| check_same_space(source, result))
}

pub(super) fn check_indices(context: &Context, ty: Type, count: usize) -> Result<(), Diagnostic> {
    let rank = sizes(memref(context, ty)?).len();
    ensure!(count == rank, "`{}` takes as many indices as its rank, {rank}, not {count}", ty.display(context));
    Ok(())
}

pub(super) fn check_dynamic_sizes(memref: &MemRef, given: usize) -> Result<(), Diagnostic> {
    let open = sizes(memref).iter().filter(|&&size| size == DYNAMIC).count();
    ensure!(given == open, "it needs an operand for each `?` among the result's sizes: {open}, not {given}");
    Ok(())
}

/// A number of bytes that an address is a multiple of. It is stored as an `i64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alignment(pub i64);

impl AttrValue for Alignment {
    const KIND: &'static ValueKind = &ValueKind::Custom(&CustomKind {
        description: "a number of bytes of type `i64`",
        accepts: |context, attribute| Self::from_attribute(context, attribute).is_some(),
    });

    fn to_attribute(&self, context: &Context) -> Attribute {
        self.0.to_attribute(context)
    }

    fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
        attribute.get(context).filter(|_| attribute.ty(context) == Type::I64).map(Self)
    }
}

pub(super) fn check_alignment(alignment: Option<Alignment>) -> Result<(), Diagnostic> {
    let misfit = alignment.map(|alignment| alignment.0).filter(|&bytes| bytes <= 0 || bytes.count_ones() != 1);
    misfit.map_or(Ok(()), |bytes| Err(format!("the alignment must be a power of two, not {bytes}").into()))
}

/// A size, stride or offset as a type spells it.
pub(super) fn spelled(number: i64) -> String {
    if number == DYNAMIC { "?".into() } else { number.to_string() }
}

/// `like`, with these sizes and this layout.
pub(super) fn with_layout(
    context: &Context,
    like: &MemRef,
    shape: &[i64],
    layout: Option<Strided>,
) -> Result<Type, Diagnostic> {
    MemRef { shape: Some(shape.to_vec()), layout: layout.map(|layout| layout.to_attribute(context)), ..like.clone() }
        .try_intern(context)
}
