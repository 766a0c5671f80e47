//! The intrinsics behind `<emmintrin.h>` that libraries use wherever the compiler says `__SSE2__`, as plain vector ops.

use irloom::prelude::*;

use super::vectors::{choose, number_in, resized};
use crate::calico::ir::*;

/// Builds ops on vectors whose types suit them.
struct Speller<'a, 'i>(&'a mut Builder<'i>);

impl Speller<'_, '_> {
    fn shape(&self, vector: Item) -> Vector {
        lanes(self.0, vector.ty(self.0)).expect("the operands were checked")
    }

    fn apply(&mut self, kind: BinaryKind, lhs: Item, rhs: Item) -> Item {
        kind.build(self.0, lhs, rhs).into()
    }

    fn with_number(&mut self, operator: Operator, vector: Item, number: i64) -> Item {
        let number = number_in(self.0, number as u64, vector.ty(self.0));
        operator.build(self.0, vector, number)
    }

    fn cast(&mut self, kind: CastKind, vector: Item, bits: u32) -> Item {
        let ty = with_lane_type(self.0, vector.ty(self.0), Type::int(bits));
        kind.build(self.0, vector, ty).into()
    }

    fn pick(&mut self, first: Item, second: Item, picks: impl Iterator<Item = u32>) -> Item {
        Shuffle::builder(self.0, first, second)
            .picks(Vec::from_iter(picks.map(i64::from)))
            .build()
            .result
            .value(self.0)
            .into()
    }

    /// The sums of neighbouring lanes.
    fn add_pairs(&mut self, vector: Item) -> Item {
        let length = self.shape(vector).length;
        let [even, odd] = [0, 1].map(|start| self.pick(vector, vector, (start..length).step_by(2)));
        self.apply(BinaryKind::Add, even, odd)
    }

    /// A count of the width or more leaves nothing but the fill.
    fn shift(&mut self, kind: BinaryKind, vector: Item, count: Item) -> Option<Item> {
        let (ty, element) = (vector.ty(self.0), self.shape(vector).element);
        let width = element.int_width()?;
        if let Some(count) = count.constant::<u64>(self.0) {
            let is_void = count >= width.into() && kind != BinaryKind::AShr;
            let count = count.min(u64::from(width) - 1) as i64;
            return Some(if is_void {
                Constant::zero(self.0, ty).into()
            } else {
                self.with_number(Operator::Binary(kind), vector, count)
            });
        }
        let clamped = self.with_number(Operator::Math(MathFunction::Umin), count, i64::from(width) - 1);
        let lane = resized(self.0, clamped, element);
        let counts = Shuffle::splat(self.0, lane, ty);
        let shifted = self.apply(kind, vector, counts);
        let is_in_range = ICmp::build(self.0, IntPredicate::Eq, clamped, count).result.value(self.0).into();
        let zero = Constant::zero(self.0, ty).into();
        Some(if kind == BinaryKind::AShr { shifted } else { choose(self.0, is_in_range, shifted, zero) })
    }

    fn pack(&mut self, lhs: Item, rhs: Item, range: [i64; 2], bits: u32) -> Item {
        let both = self.pick(lhs, rhs, 0..2 * self.shape(lhs).length);
        let raised = self.with_number(Operator::Math(MathFunction::Smax), both, range[0]);
        let clamped = self.with_number(Operator::Math(MathFunction::Smin), raised, range[1]);
        self.cast(CastKind::Trunc, clamped, bits)
    }

    /// The exact result of an op on 8 or 16 bits, in lanes of twice that.
    fn widely(&mut self, kind: BinaryKind, extension: CastKind, lhs: Item, rhs: Item, bits: u32) -> Item {
        let [lhs, rhs] = [lhs, rhs].map(|side| self.cast(extension, side, 2 * bits));
        self.apply(kind, lhs, rhs)
    }

    fn on_one_vector(&mut self, name: &str, input: Item) -> Option<Item> {
        let (ty, Vector { length, element, .. }) = (input.ty(self.0), self.shape(input));
        let ints = with_lane_type(self.0, ty, Type::int(scalar_width(self.0, element)));
        match name {
            "pmovmskb.128" | "movmsk.ps" | "movmsk.pd" if length <= 16 => {
                let (bits, zero) = (CastKind::Bitcast.build(self.0, input, ints), Constant::zero(self.0, ints));
                let signs = ICmp::build(self.0, IntPredicate::Slt, bits, zero).result.value(self.0);
                let mask = CastKind::Bitcast.build(self.0, signs.into(), Type::int(length));
                Some(CastKind::ZExt.build(self.0, mask.into(), Type::I32).into())
            }
            "cvttps2dq" | "cvtps2dq" if element == Type::F32 => {
                let whole = if name == "cvttps2dq" {
                    input
                } else {
                    Math::build(self.0, MathFunction::Rint, [input], ty).result.value(self.0).into()
                };
                // NaN and all that is out of range give the least integer.
                let end = Constant::splat(self.0, Attribute::float(self.0, 2f64.powi(31), element), ty);
                let fits = FCmp::build(self.0, FloatPredicate::Olt, whole, end).result.value(self.0).into();
                let (converted, least) = (self.cast(CastKind::FpToSi, whole, 32), number_in(self.0, 1u32 << 31, ints));
                Some(choose(self.0, fits, converted, least))
            }
            _ => None,
        }
    }

    fn on_two_vectors(&mut self, name: &str, lhs: Item, rhs: Item) -> Option<Item> {
        use {BinaryKind::*, CastKind::*};
        let element = self.shape(lhs).element;
        Some(match (name, element.int_width()) {
            ("packsswb.128", Some(16)) => self.pack(lhs, rhs, [-128, 127], 8),
            ("packuswb.128", Some(16)) => self.pack(lhs, rhs, [0, 255], 8),
            ("packssdw.128", Some(32)) => self.pack(lhs, rhs, [-32768, 32767], 16),
            ("pmadd.wd", Some(16)) => {
                let products = self.widely(Mul, SExt, lhs, rhs, 16);
                self.add_pairs(products)
            }
            ("pmulh.w" | "pmulhu.w", Some(16)) => {
                let products = self.widely(Mul, if name == "pmulh.w" { SExt } else { ZExt }, lhs, rhs, 16);
                let high = self.with_number(Operator::Binary(LShr), products, 16);
                self.cast(Trunc, high, 16)
            }
            ("pavg.b" | "pavg.w", Some(bits @ (8 | 16))) => {
                let sum = self.widely(Add, ZExt, lhs, rhs, bits);
                let rounded = self.with_number(Operator::Binary(Add), sum, 1);
                let half = self.with_number(Operator::Binary(LShr), rounded, 1);
                self.cast(Trunc, half, bits)
            }
            ("psad.bw", Some(8)) => {
                let [high, low] =
                    [MathFunction::Umax, MathFunction::Umin].map(|own| Operator::Math(own).build(self.0, lhs, rhs));
                let distances = self.widely(Sub, ZExt, high, low, 8);
                let sums = (0..3).fold(distances, |sums, _| self.add_pairs(sums));
                self.cast(ZExt, sums, 64)
            }
            ("min.ps" | "min.pd" | "max.ps" | "max.pd", None) if element.is_float() => {
                let beyond = if name.starts_with("min") { FloatPredicate::Olt } else { FloatPredicate::Ogt };
                let is_first = FCmp::build(self.0, beyond, lhs, rhs).result.value(self.0).into();
                choose(self.0, is_first, lhs, rhs)
            }
            _ => return None,
        })
    }
}

/// `llvm.x86.sse.NAME` or `llvm.x86.sse2.NAME`. `None` for one that calico lacks.
pub(super) fn spell_out(b: &mut Builder<'_>, name: &str, arguments: &[Item]) -> Option<Item> {
    let (&lhs, others) = arguments.split_first()?;
    if lanes(b, lhs.ty(b)).is_none() || bit_width(b, lhs.ty(b)) != Some(128) {
        return None;
    }
    let &[rhs] = others else { return Speller(b).on_one_vector(name, lhs) };
    let kind = match name.get(..4)? {
        "psll" => Some(BinaryKind::Shl),
        "psrl" => Some(BinaryKind::LShr),
        "psra" => Some(BinaryKind::AShr),
        _ => None,
    };
    let is_pair = lhs.ty(b) == rhs.ty(b);
    match kind {
        Some(kind) if rhs.ty(b) == Type::I32 => Speller(b).shift(kind, lhs, rhs),
        Some(kind) if is_pair => {
            // The count is the low half.
            let halves = Vector::new(2, Type::I64).intern(b);
            let halves = CastKind::Bitcast.build(b, rhs, halves);
            let count = ExtractValue::build(b, halves, 0).result.value(b).into();
            Speller(b).shift(kind, lhs, count)
        }
        None if is_pair => Speller(b).on_two_vectors(name, lhs, rhs),
        _ => None,
    }
}
