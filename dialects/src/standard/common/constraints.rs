//! Sets of types.

use irloom::builtin::{DYNAMIC, MemRef, ShapedKind, Tensor};
use irloom::prelude::*;
use irloom::{Signedness, TypeKind, constraint};

/// Whether it is an integer type like `i32`, and not like `si32`, `ui32` or `index`.
#[inline]
pub fn is_signless(context: &Context, ty: Type) -> bool {
    matches!(ty.kind(context), TypeKind::Int(_, Signedness::Signless))
}

/// Whether it is such a type, or `index`.
#[inline]
pub fn is_integer(context: &Context, ty: Type) -> bool {
    ty == Type::INDEX || is_signless(context, ty)
}

/// Whether it is a float type of any width.
#[inline]
pub fn is_float(context: &Context, ty: Type) -> bool {
    ty.is_float() || ty.float_width(context).is_some()
}

/// What an op computes with, element by element: the element of a vector or tensor, or else the type itself.
#[inline]
fn lane(context: &Context, ty: Type) -> Type {
    ty.shaped(context).filter(|shaped| shaped.kind != ShapedKind::MemRef).map_or(ty, |shaped| shaped.element)
}

/// Whether two shapes can be the same when the program runs.
pub fn shapes_agree(first: Option<&[i64]>, second: Option<&[i64]>) -> bool {
    first.zip(second).is_none_or(|(first, second)| {
        first.len() == second.len() && first.iter().zip(second).all(|(&first, &second)| sizes_agree(first, second))
    })
}

/// Whether two sizes, strides or offsets can be the same when the program runs.
pub fn sizes_agree(first: i64, second: i64) -> bool {
    first == second || first == DYNAMIC || second == DYNAMIC
}

constraint!(pub Integer, "a signless integer or `index`", is_integer);
constraint!(pub IntLike, "a signless integer or `index`, or a vector or tensor of them", |context, ty| {
    is_integer(context, lane(context, ty))
});
constraint!(pub FixedIntLike, "a signless integer of a fixed width, or a vector or tensor of them", |context, ty| {
    is_signless(context, lane(context, ty))
});
constraint!(pub FloatLike, "a float, or a vector or tensor of floats", |context, ty| is_float(context, lane(context, ty)));
constraint!(pub BoolLike, "`i1`, or a vector or tensor of `i1`", |context, ty| lane(context, ty) == Type::I1);
constraint!(pub IntContainer, "a signless integer or `index`, or a vector, tensor or memref of them", |context, ty| {
    is_integer(context, ty.element(context))
});
constraint!(pub BitsLike, "a signless integer or a float, or a vector, tensor or memref of them", |context, ty| {
    is_signless(context, ty.element(context)) || is_float(context, ty.element(context))
});
constraint!(pub Number, "a signless integer or a float", |context, ty| is_signless(context, ty) || is_float(context, ty));
constraint!(pub RankedMemRef, "a memref with a rank", |context, ty| {
    ty.get::<MemRef>(context).is_some_and(|memref| memref.shape.is_some())
});
constraint!(pub StridedMemRef, "a memref with a rank, whose layout has strides", |context, ty| {
    ty.get::<MemRef>(context).is_some_and(|memref| memref.strided(context).is_some())
});
constraint!(pub RankedTensor, "a tensor with a rank", |context, ty| {
    ty.get::<Tensor>(context).is_some_and(|tensor| tensor.shape.is_some())
});
constraint!(pub FunctionType, "a function type", |context, ty| matches!(ty.kind(context), TypeKind::Function { .. }));

/// Who may refer to a symbol.
pub(in super::super) const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

pub(in super::super) fn check_visibility(visibility: Option<String>) -> Result<(), Diagnostic> {
    let unknown = visibility.filter(|visibility| !VISIBILITIES.contains(&visibility.as_str()));
    unknown.map_or(Ok(()), |word| {
        Err(format!("the visibility must be `public`, `private` or `nested`, not `{word}`").into())
    })
}
