//! Affine maps: functions from indices to indices.

use super::layout::{DYNAMIC, Strided, dynamic_product, dynamic_sum};
use crate::core::definition::ValueKind;
use crate::core::{AttrValue, Attribute, Context, Diagnostic};
use crate::ensure;

/// One step of an [`AffineExpr`]: a leaf is pushed, and an operator takes its operands from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AffineTerm {
    /// `d0`, `d1` and so on.
    Dimension(u32),
    /// `s0`, `s1` and so on.
    Symbol(u32),
    /// A number.
    Constant(i64),
    /// `-a`.
    Negate,
    /// `a + b`.
    Add,
    /// `a - b`.
    Subtract,
    /// `a * b`.
    Multiply,
    /// `a floordiv b`.
    FloorDivide,
    /// `a ceildiv b`.
    CeilDivide,
    /// `a mod b`.
    Modulo,
}

const OPERATORS: [AffineTerm; 7] = {
    use AffineTerm::{Add, CeilDivide, FloorDivide, Modulo, Multiply, Negate, Subtract};
    [Negate, Add, Subtract, Multiply, FloorDivide, CeilDivide, Modulo]
};

/// An expression in postfix order, so that nothing has to recurse over it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AffineExpr(pub Vec<AffineTerm>);

impl AffineExpr {
    /// Evaluates it from the leaves up. `step` gets a term and its operands; `None` from it, or a malformed expression,
    /// gives `None`.
    pub fn evaluate<T>(&self, mut step: impl FnMut(AffineTerm, Option<T>, Option<T>) -> Option<T>) -> Option<T> {
        let mut stack = Vec::new();
        for &term in &self.0 {
            let value = match term {
                AffineTerm::Dimension(_) | AffineTerm::Symbol(_) | AffineTerm::Constant(_) => step(term, None, None),
                AffineTerm::Negate => step(term, Some(stack.pop()?), None),
                _ => {
                    let right = stack.pop()?;
                    step(term, Some(stack.pop()?), Some(right))
                }
            };
            stack.push(value?);
        }
        stack.pop().filter(|_| stack.is_empty())
    }

    /// It as a stride for each of so many dimensions and an offset, if it is linear in them.
    fn to_strided(&self, rank: usize) -> Option<Strided> {
        let constant = |offset| Strided { strides: vec![0; rank], offset };
        let scaled = |form: Strided, factor: i64| Strided {
            strides: form.strides.into_iter().map(|stride| dynamic_product(stride, factor)).collect(),
            offset: dynamic_product(form.offset, factor),
        };
        let sum = |a: Strided, b: Strided| Strided {
            strides: a.strides.into_iter().zip(b.strides).map(|(a, b)| dynamic_sum(a, b)).collect(),
            offset: dynamic_sum(a.offset, b.offset),
        };
        let is_constant = |form: &Strided| form.strides.iter().all(|&stride| stride == 0);
        self.evaluate(|term, left: Option<Strided>, right| {
            Some(match (term, left, right) {
                (AffineTerm::Constant(value), ..) => constant(value),
                (AffineTerm::Symbol(_), ..) => constant(DYNAMIC),
                (AffineTerm::Dimension(dimension), ..) => {
                    let mut form = constant(0);
                    *form.strides.get_mut(dimension as usize)? = 1;
                    form
                }
                (AffineTerm::Negate, Some(only), _) => scaled(only, -1),
                (AffineTerm::Add, Some(a), Some(b)) => sum(a, b),
                (AffineTerm::Subtract, Some(a), Some(b)) => sum(a, scaled(b, -1)),
                (AffineTerm::Multiply, Some(a), Some(b)) if is_constant(&b) => scaled(a, b.offset),
                (AffineTerm::Multiply, Some(a), Some(b)) if is_constant(&a) => scaled(b, a.offset),
                (_, Some(a), Some(b)) if is_constant(&a) && is_constant(&b) => constant(DYNAMIC),
                _ => return None,
            })
        })
    }
}

/// It is stored as two numbers for each term.
impl AttrValue for AffineExpr {
    const KIND: &'static ValueKind = Vec::<i64>::KIND;

    fn to_attribute(&self, context: &Context) -> Attribute {
        let numbers = |&term: &AffineTerm| match term {
            AffineTerm::Dimension(number) => [0, number.into()],
            AffineTerm::Symbol(number) => [1, number.into()],
            AffineTerm::Constant(value) => [2, value],
            _ => [3, OPERATORS.iter().take_while(|&&operator| operator != term).count() as i64],
        };
        Vec::from_iter(self.0.iter().flat_map(numbers)).to_attribute(context)
    }

    fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
        let term = |pair: &[i64]| match *pair {
            [0, number] => number.try_into().ok().map(AffineTerm::Dimension),
            [1, number] => number.try_into().ok().map(AffineTerm::Symbol),
            [2, value] => Some(AffineTerm::Constant(value)),
            [3, operator] => OPERATORS.get(usize::try_from(operator).ok()?).copied(),
            _ => None,
        };
        attribute.get::<Vec<i64>>(context)?.chunks(2).map(term).collect::<Option<_>>().map(Self)
    }
}

/// A function from dimensions and symbols to indices, written `affine_map<(d0, d1)[s0] -> (d0 * s0 + d1)>`.
#[derive(Attribute, Clone, Debug, PartialEq, Eq)]
#[attribute(name = "builtin.affine_map", verify = Self::check)]
#[syntax(custom)]
pub struct AffineMap {
    /// How many indices it takes.
    pub dimensions: u16,
    /// How many further numbers it takes, which do not change from element to element.
    pub symbols: u16,
    /// What it gives.
    pub results: Vec<AffineExpr>,
}

impl AffineMap {
    fn check(&self, _: &Context) -> Result<(), Diagnostic> {
        // The value is whether a part depends on a dimension.
        let step = |term, left: Option<bool>, right: Option<bool>| match term {
            AffineTerm::Dimension(number) => (number < self.dimensions.into()).then_some(true),
            AffineTerm::Symbol(number) => (number < self.symbols.into()).then_some(false),
            AffineTerm::Multiply if left == Some(true) && right == Some(true) => None,
            AffineTerm::FloorDivide | AffineTerm::CeilDivide | AffineTerm::Modulo if right == Some(true) => None,
            _ => Some(left == Some(true) || right == Some(true)),
        };
        let is_affine = self.results.iter().all(|result| result.evaluate(step).is_some());
        ensure!(
            is_affine,
            "this map is not affine: a dimension may be multiplied or divided only by constants and symbols"
        );
        Ok(())
    }

    /// For each result, the dimension that it is, if the map only reorders its dimensions.
    pub fn permutation(&self) -> Option<Vec<usize>> {
        let mut is_taken = vec![false; self.dimensions.into()];
        let dimension = |result: &AffineExpr| match result.0[..] {
            [AffineTerm::Dimension(number)] => {
                (!std::mem::replace(is_taken.get_mut(number as usize)?, true)).then_some(number as usize)
            }
            _ => None,
        };
        let order = self.results.iter().map(dimension).collect::<Option<Vec<_>>>()?;
        (order.len() == usize::from(self.dimensions)).then_some(order)
    }

    /// Whether it gives its dimensions as they are.
    pub fn is_identity(&self) -> bool {
        self.permutation().is_some_and(|order| order.is_sorted())
    }

    /// The same as the layout of a buffer with this shape, if it is one with strides.
    pub fn to_strided(&self, shape: &[i64]) -> Option<Strided> {
        match &self.results[..] {
            _ if self.is_identity() => Some(Strided::contiguous(shape)),
            [only] => only.to_strided(shape.len()),
            _ => None,
        }
    }
}
