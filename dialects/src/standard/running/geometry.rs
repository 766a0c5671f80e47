//! Where the elements of a view lie, in whatever kind of number an interpreter or a lowering computes with.

use irloom::builtin::{DYNAMIC, MemRef, Strided};
use irloom::prelude::*;

use super::super::memref::{CollapseShape, ExpandShape, ReinterpretCast, SubView, Transpose};

/// Arithmetic on `index`, which wraps.
pub trait Indices {
    /// A number, or the code that computes it.
    type Number: Copy;
    /// A known one.
    fn known(&self, number: i64) -> Self::Number;
    /// An operand or constant of type `index`.
    fn index(&self, item: Item) -> Self::Number;
    /// The sum.
    fn sum(&self, a: Self::Number, b: Self::Number) -> Self::Number;
    /// The product.
    fn product(&self, a: Self::Number, b: Self::Number) -> Self::Number;
    /// `then` if `a` equals `b`, and else `otherwise`.
    fn if_equal(&self, a: Self::Number, b: i64, then: Self::Number, otherwise: Self::Number) -> Self::Number;
}

/// The offset, sizes and strides of a view, counted in elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Geometry<N> {
    /// Of the first element.
    pub offset: N,
    /// One for each dimension.
    pub sizes: Vec<N>,
    /// One for each dimension.
    pub strides: Vec<N>,
}

impl<N: Copy> Geometry<N> {
    /// Elements in order, without gaps.
    pub fn contiguous(with: &impl Indices<Number = N>, sizes: Vec<N>) -> Self {
        Self { offset: with.known(0), strides: strides_within(with, &sizes, with.known(1)), sizes }
    }

    /// That of a new view of type `ty`, given an operand for each `?` among its sizes, and then in its layout.
    ///
    /// # Errors
    /// If the layout has no strides, or symbols that are none.
    pub fn of_type(
        context: &Context,
        with: &impl Indices<Number = N>,
        ty: Type,
        operands: impl IntoIterator<Item = Item>,
    ) -> Result<Self, Diagnostic> {
        let unknown = || Diagnostic::from(format!("the strides of `{}` are not known", ty.display(context)));
        let memref = ty.get::<MemRef>(context).ok_or_else(unknown)?;
        let mut operands = operands.into_iter().map(|item| with.index(item));
        let mut fill = |numbers: &[i64]| {
            let number = |&number: &i64| if number == DYNAMIC { operands.next() } else { Some(with.known(number)) };
            numbers.iter().map(number).collect::<Option<Vec<N>>>().ok_or_else(unknown)
        };
        let sizes = fill(memref.shape.as_deref().ok_or_else(unknown)?)?;
        let Some(layout) = memref.layout else { return Ok(Self::contiguous(with, sizes)) };
        let Strided { strides, offset } = memref.strided(context).ok_or_else(unknown)?;
        if layout.get::<Strided>(context).is_none() && (offset == DYNAMIC || strides.contains(&DYNAMIC)) {
            return Err(unknown());
        }
        Ok(Self { offset: fill(&[offset])?[0], strides: fill(&strides)?, sizes })
    }

    /// The same, with each number that the type `ty` states taken from there.
    #[must_use]
    pub fn settled(mut self, context: &Context, with: &impl Indices<Number = N>, ty: Type) -> Self {
        let stated = ty.get::<MemRef>(context).and_then(|memref| memref.shape.as_ref().zip(memref.strided(context)));
        if let Some((shape, layout)) = stated {
            let places = self.sizes.iter_mut().zip(shape).chain(self.strides.iter_mut().zip(&layout.strides));
            for (place, &number) in places.chain([(&mut self.offset, &layout.offset)]) {
                if number != DYNAMIC {
                    *place = with.known(number);
                }
            }
        }
        self
    }

    /// Where the element at these indices lies.
    pub fn position(&self, with: &impl Indices<Number = N>, indices: impl IntoIterator<Item = N>) -> N {
        let steps = indices.into_iter().zip(&self.strides);
        steps.fold(self.offset, |position, (index, &stride)| with.sum(position, with.product(index, stride)))
    }

    /// How many elements it has.
    pub fn count(&self, with: &impl Indices<Number = N>) -> N {
        self.sizes.iter().fold(with.known(1), |count, &size| with.product(count, size))
    }

    /// How many elements a buffer for it needs.
    pub fn span(&self, with: &impl Indices<Number = N>) -> N {
        let last = self.position(with, self.sizes.iter().map(|&size| with.sum(size, with.known(-1))));
        with.if_equal(self.count(with), 0, with.known(0), with.sum(last, with.known(1)))
    }

    /// What `op` makes of it, if that is a `subview`, `reinterpret_cast`, `transpose`, `expand_shape` or
    /// `collapse_shape`.
    pub fn after(&self, ir: &Ir, with: &impl Indices<Number = N>, op: Op) -> Option<Self> {
        let numbers = |items: Vec<Item>| Vec::from_iter(items.into_iter().map(|item| with.index(item)));
        let picked = |list: &[N], order: &[usize]| Vec::from_iter(order.iter().map(|&dimension| list[dimension]));
        let (mut offset, mut sizes, mut strides) = (self.offset, Vec::new(), Vec::new());
        if let Some(op) = op.cast::<SubView>(ir) {
            let [offsets, shape, steps] = op.lists().map(|list| numbers(list.items(ir)));
            let kept = op.kept_dimensions(ir).ok()?;
            offset = self.position(with, offsets);
            sizes = picked(&shape, &kept);
            strides.extend(kept.iter().map(|&dimension| with.product(self.strides[dimension], steps[dimension])));
        } else if let Some(op) = op.cast::<ReinterpretCast>(ir) {
            let [offsets, shape, steps] = op.lists().map(|list| numbers(list.items(ir)));
            (offset, sizes, strides) = (offsets[0], shape, steps);
        } else if let Some(op) = op.cast::<Transpose>(ir) {
            let order = op.permutation.get(ir).permutation()?;
            (sizes, strides) = (picked(&self.sizes, &order), picked(&self.strides, &order));
        } else if let Some(op) = op.cast::<ExpandShape>(ir) {
            sizes = numbers(op.shape().items(ir));
            for (group, &stride) in op.reassociation.get(ir).0.iter().zip(&self.strides) {
                strides.extend(strides_within(with, &sizes[strides.len()..][..group.len()], stride));
            }
            strides.resize(sizes.len(), with.known(1));
        } else {
            for group in op.cast::<CollapseShape>(ir)?.reassociation.get(ir).0 {
                let mut parts = group.iter().map(|&part| (self.sizes[part as usize], self.strides[part as usize]));
                let (mut size, mut stride) = parts.next()?;
                for (inner_size, inner_stride) in parts {
                    size = with.product(size, inner_size);
                    // The stride of a dimension with one element may be anything.
                    stride = with.if_equal(inner_size, 1, stride, inner_stride);
                }
                sizes.push(size);
                strides.push(stride);
            }
        }
        Some(Self { offset, sizes, strides })
    }
}

/// The strides of dimensions without gaps, of which the last has the stride `innermost`.
fn strides_within<N: Copy>(with: &impl Indices<Number = N>, sizes: &[N], innermost: N) -> Vec<N> {
    let mut strides = vec![innermost; sizes.len()];
    for dimension in (1..sizes.len()).rev() {
        strides[dimension - 1] = with.product(strides[dimension], sizes[dimension]);
    }
    strides
}
