//! MLIR's types that hold other types.

use super::affine::AffineMap;
use super::layout::{DYNAMIC, Strided};
use crate::core::{Attribute, AttributeKind, Context, Diagnostic, DialectType, Type, TypeKind};
use crate::ensure;

/// An array that is a value, written `tensor<4x?xf32>`, or without a rank `tensor<*xf32>`.
#[derive(Type, Clone, Debug, PartialEq, Eq)]
#[ty(name = "builtin.tensor", verify = Self::check, constants = is_kept_as_text)]
#[syntax(custom)]
pub struct Tensor {
    /// Each size, which may be [`DYNAMIC`]; `None` if the rank is not known.
    pub shape: Option<Vec<i64>>,
    /// What it holds.
    pub element: Type,
    /// Whatever a dialect wants to say of it.
    pub encoding: Option<Attribute>,
}

/// A view of a buffer in memory, written `memref<4x?xf32, strided<[?, 1]>, 3>`, or without a rank `memref<*xf32>`.
#[derive(Type, Clone, Debug, PartialEq, Eq)]
#[ty(name = "builtin.memref", verify = Self::check, constants = is_kept_as_text)]
#[syntax(custom)]
pub struct MemRef {
    /// Each size, which may be [`DYNAMIC`]; `None` if the rank is not known.
    pub shape: Option<Vec<i64>>,
    /// What it holds.
    pub element: Type,
    /// A [`Strided`] or an [`AffineMap`]; `None` if the elements lie in order without gaps.
    pub layout: Option<Attribute>,
    /// The kind of memory, if it is not the usual one.
    pub space: Option<Attribute>,
}

/// An array for registers, written `vector<4x[8]xf32>`.
#[derive(Type, Clone, Debug, PartialEq, Eq)]
#[ty(name = "builtin.vector", verify = Self::check, constants = is_kept_as_text)]
#[syntax(custom)]
pub struct Vector {
    /// Each size.
    pub shape: Vec<i64>,
    /// For each size, whether the processor multiplies it. Such a one is written in brackets.
    pub scalable: Vec<bool>,
    /// What it holds.
    pub element: Type,
}

/// A complex number, written `complex<f32>`.
#[derive(Type, Clone, Debug, PartialEq, Eq)]
#[ty(name = "builtin.complex", verify = Self::check, constants = |_, _| true)]
pub struct Complex {
    /// The type of each part.
    pub element: Type,
}

/// A fixed list of values, written `tuple<i32, f32>`.
#[derive(Type, Clone, Debug, PartialEq, Eq)]
#[ty(name = "builtin.tuple", constants = |_, _| true)]
pub struct Tuple {
    /// Their types.
    pub members: Vec<Type>,
}

/// `dense<...>` and its like.
fn is_kept_as_text(context: &Context, constant: Attribute) -> bool {
    matches!(constant.kind(context), AttributeKind::Opaque(_))
}

/// Refuses the builtin types that a container cannot hold. Of a dialect's own, only that dialect knows.
fn check_element(context: &Context, container: &str, element: Type, allowed: &[&str]) -> Result<(), Diagnostic> {
    let fits = match element.kind(context) {
        TypeKind::None | TypeKind::Function { .. } => false,
        TypeKind::Dialect(definition, _) if definition.dialect() == "builtin" => {
            allowed.contains(&definition.short_name())
        }
        _ => true,
    };
    ensure!(fits, "a {container} cannot hold `{}`", element.display(context));
    Ok(())
}

fn check_sizes(shape: Option<&Vec<i64>>) -> Result<(), Diagnostic> {
    ensure!(shape.into_iter().flatten().all(|&size| size >= 0 || size == DYNAMIC), "a size cannot be negative");
    Ok(())
}

impl Tensor {
    /// One with a rank, and no encoding.
    pub fn new(shape: impl Into<Vec<i64>>, element: Type) -> Self {
        Self { shape: Some(shape.into()), element, encoding: None }
    }

    fn check(&self, context: &Context) -> Result<(), Diagnostic> {
        ensure!(self.shape.is_some() || self.encoding.is_none(), "a tensor without a rank has no encoding");
        check_sizes(self.shape.as_ref())?;
        check_element(context, "tensor", self.element, &["complex", "vector"])
    }
}

impl MemRef {
    /// One with a rank, whose elements lie in order in the usual memory.
    pub fn new(shape: impl Into<Vec<i64>>, element: Type) -> Self {
        Self { shape: Some(shape.into()), element, layout: None, space: None }
    }

    /// Its strides and offset, if it has a rank and its layout can be put so.
    pub fn strided(&self, context: &Context) -> Option<Strided> {
        let shape = self.shape.as_ref()?;
        match self.layout {
            None => Some(Strided::contiguous(shape)),
            Some(layout) => layout.get(context).or_else(|| layout.get::<AffineMap>(context)?.to_strided(shape)),
        }
    }

    fn check(&self, context: &Context) -> Result<(), Diagnostic> {
        check_sizes(self.shape.as_ref())?;
        if let Some(layout) = self.layout {
            let rank = self.shape.as_ref().ok_or("a memref without a rank has no layout")?.len();
            let strides = layout.get::<Strided>(context).map(|layout| layout.strides.len());
            let indices =
                strides.or_else(|| layout.get::<AffineMap>(context).map(|map| map.dimensions.into())).unwrap_or(rank);
            ensure!(indices == rank, "this memref has the rank {rank}, but its layout is for the rank {indices}");
        }
        check_element(context, "memref", self.element, &["complex", "vector", "memref"])
    }
}

impl Vector {
    /// One whose sizes are fixed.
    pub fn new(shape: impl Into<Vec<i64>>, element: Type) -> Self {
        let shape = shape.into();
        Self { scalable: vec![false; shape.len()], shape, element }
    }

    fn check(&self, context: &Context) -> Result<(), Diagnostic> {
        ensure!(self.shape.iter().all(|&size| size > 0), "a vector's sizes must be known, and above 0");
        ensure!(self.scalable.len() == self.shape.len(), "a vector says of each size whether it is scalable");
        check_element(context, "vector", self.element, &[])
    }
}

impl Complex {
    fn check(&self, context: &Context) -> Result<(), Diagnostic> {
        let is_number =
            matches!(self.element.kind(context), TypeKind::Int(..)) || self.element.float_width(context).is_some();
        ensure!(is_number, "the parts of a complex number are integers or floats");
        Ok(())
    }
}

/// Which type a [`Shaped`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShapedKind {
    /// A [`Tensor`].
    Tensor,
    /// A [`MemRef`].
    MemRef,
    /// A [`Vector`].
    Vector,
}

/// What tensors, memrefs and vectors have in common; see [`Type::shaped`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shaped<'a> {
    /// Which of the three it is.
    pub kind: ShapedKind,
    /// Each size, which may be [`DYNAMIC`]; `None` if the rank is not known.
    pub shape: Option<&'a [i64]>,
    /// For each size of a vector, whether it is scalable. Empty for the others.
    pub scalable: &'a [bool],
    /// What it holds.
    pub element: Type,
}

impl Shaped<'_> {
    /// How many elements it has, if every size is known.
    pub fn element_count(&self) -> Option<i64> {
        self.shape?.iter().try_fold(1_i64, |count, &size| if size == DYNAMIC { None } else { count.checked_mul(size) })
    }
}

impl Type {
    /// Its shape and element, if it is a tensor, a memref or a vector.
    #[inline]
    pub fn shaped(self, context: &Context) -> Option<Shaped<'_>> {
        if !self.is_interned() {
            None
        } else if let Some(Tensor { shape, element, .. }) = self.get(context) {
            Some(Shaped { kind: ShapedKind::Tensor, shape: shape.as_deref(), scalable: &[], element: *element })
        } else if let Some(MemRef { shape, element, .. }) = self.get(context) {
            Some(Shaped { kind: ShapedKind::MemRef, shape: shape.as_deref(), scalable: &[], element: *element })
        } else {
            let Vector { shape, scalable, element } = self.get(context)?;
            Some(Shaped { kind: ShapedKind::Vector, shape: Some(shape), scalable, element: *element })
        }
    }

    /// What a tensor, memref or vector holds; any other type is its own element.
    #[inline]
    pub fn element(self, context: &Context) -> Type {
        self.shaped(context).map_or(self, |shaped| shaped.element)
    }

    /// The same tensor, memref or vector of other elements; for any other type, `element` itself.
    ///
    /// # Panics
    /// If it cannot hold such elements.
    #[must_use]
    pub fn with_element(self, context: &Context, element: Type) -> Type {
        if let Some(tensor) = self.get::<Tensor>(context) {
            Tensor { element, ..tensor.clone() }.intern(context)
        } else if let Some(memref) = self.get::<MemRef>(context) {
            MemRef { element, ..memref.clone() }.intern(context)
        } else {
            self.get::<Vector>(context).map_or(element, |vector| Vector { element, ..vector.clone() }.intern(context))
        }
    }
}
