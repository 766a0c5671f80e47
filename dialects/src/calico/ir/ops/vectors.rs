//! The ops that only vectors have, and ways to build what takes several.

use irloom::prelude::*;

use super::aggregates::{ExtractValue, InsertValue};
use super::arithmetic::BinaryKind;
use super::math::{Math, MathFunction};
use crate::calico::ir::constants::Undef;
use crate::calico::ir::types::{Lanes, Masks, Vector, float_width, lanes};

/// Picks lanes of two vectors.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.shuffle", implements(Fold), is(Pure), same_type(first, second), infer = Self::result_type, verify = Self::check)]
#[syntax("$first, $second, `[`$picks`]` : type($first)")]
#[non_exhaustive]
pub struct Shuffle {
    /// Its lanes are numbered from 0.
    pub first: Operand<Lanes>,
    /// Its lanes are numbered after those.
    pub second: Operand<Lanes>,
    /// The number of a lane for each of the result's, or -1 where any value will do.
    pub picks: Attr<Vec<i64>>,
    /// The lanes that were picked.
    pub result: Output<Lanes>,
}

impl Shuffle {
    fn result_type(self, ir: &Ir) -> Option<Type> {
        let length = self.picks.get(ir).len().try_into().ok()?;
        Vector { length, ..lanes(ir, self.first.ty(ir))? }.canonical(ir).ok()
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let count = 2 * lanes(ir, self.first.ty(ir)).map_or(0, |vector| i64::from(vector.length));
        ensure!(
            self.picks.get(ir).iter().all(|pick| (-1..count).contains(pick)),
            "each pick must be from -1 to {}",
            count - 1
        );
        Ok(())
    }

    /// Inserts the ops that put `lane` in each place of a vector of type `ty`.
    #[track_caller]
    pub fn splat(b: &mut Builder<'_>, lane: Item, ty: Type) -> Item {
        let length = lanes(b, ty).expect("the type must be a vector's").length;
        let undefined = Undef.intern(b, ty);
        let first = InsertValue::build(b, undefined, 0, lane);
        Self::builder(b, first.result, undefined).picks(vec![0; length as usize]).build().result.value(b).into()
    }
}

/// Chooses each lane from one of two vectors.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.blend", implements(Fold), is(Pure), same_type(if_true, if_false, result), verify = Self::check)]
#[syntax("$mask, $if_true, $if_false : type($result)")]
#[non_exhaustive]
pub struct Blend {
    /// Which, for each lane.
    pub mask: Operand<Masks>,
    /// The lanes where it is true.
    pub if_true: Operand<Lanes>,
    /// The lanes where it is false.
    pub if_false: Operand<Lanes>,
    /// The chosen lanes.
    pub result: Output<Lanes>,
}

impl Blend {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let length = |ty| lanes(ir, ty).map(|vector| vector.length);
        ensure!(
            length(self.mask.ty(ir)) == length(self.result.ty(ir)),
            "its mask must have a lane for each of the result's"
        );
        Ok(())
    }
}

/// An op that makes one number of two, all of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operator {
    /// Such as `add`.
    Binary(BinaryKind),
    /// Such as `smax`.
    Math(MathFunction),
}

impl Operator {
    /// The one that LLVM's `vector.reduce.NAME` combines lanes by.
    pub fn reducing(context: &Context, name: &str) -> Option<Self> {
        Some(match name {
            "fmax" => Self::Math(MathFunction::Maxnum),
            "fmin" => Self::Math(MathFunction::Minnum),
            "smax" | "smin" | "umax" | "umin" => Self::Math(MathFunction::named(context, name)?),
            "add" | "mul" | "and" | "or" | "xor" | "fadd" | "fmul" => Self::Binary(BinaryKind::named(name)?),
            _ => return None,
        })
    }

    /// Whether it takes scalars of this type.
    pub fn applies_to(self, context: &Context, ty: Type) -> bool {
        let takes_floats = match self {
            Self::Binary(kind) => kind as u8 >= BinaryKind::FAdd as u8,
            Self::Math(function) => function.takes_floats(),
        };
        if takes_floats { float_width(context, ty).is_some() } else { ty.int_width().is_some() }
    }

    /// Inserts the op.
    #[track_caller]
    pub fn build(self, b: &mut Builder<'_>, lhs: Item, rhs: Item) -> Item {
        let ty = lhs.ty(b);
        match self {
            Self::Binary(kind) => kind.build(b, lhs, rhs).into(),
            Self::Math(function) => Math::build(b, function, [lhs, rhs], ty).result.value(b).into(),
        }
    }

    /// Inserts the ops that combine a vector's lanes into one number, in any order.
    #[track_caller]
    pub fn reduce(self, b: &mut Builder<'_>, mut vector: Item) -> Item {
        let mut length = i64::from(lanes(b, vector.ty(b)).expect("only a vector can be reduced").length);
        while length % 2 == 0 && length > 2 {
            length /= 2;
            let [low, high] = [0, length].map(|start| {
                Shuffle::builder(b, vector, vector)
                    .picks(Vec::from_iter(start..start + length))
                    .build()
                    .result
                    .value(b)
                    .into()
            });
            vector = self.build(b, low, high);
        }
        self.reduce_in_order(b, None, vector)
    }

    /// The same, from `start` or else the first lane to the last.
    #[track_caller]
    pub fn reduce_in_order(self, b: &mut Builder<'_>, mut start: Option<Item>, vector: Item) -> Item {
        for index in 0..lanes(b, vector.ty(b)).map_or(0, |vector| u64::from(vector.length)) {
            let lane = ExtractValue::build(b, vector, index).result.value(b).into();
            start = Some(start.map_or(lane, |total| self.build(b, total, lane)));
        }
        start.expect("only a vector can be reduced")
    }
}
