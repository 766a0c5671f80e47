//! Floats under C's `#pragma STDC FENV_ACCESS ON`, where the program may change how they round and test their flags.
//!
//! Each op gets its operands through `calico.opaque`, and its result goes through another. So it is neither folded nor
//! moved nor dropped.

use irloom::prelude::*;

use super::importer::Importer;
use super::intrinsic::stem;
use super::scanner::{Read, Scanner};
use super::vectors::{choose, number_in};
use crate::calico::ir::*;

fn float_in(context: &Context, value: f64, ty: Type) -> Item {
    Constant::splat(context, Constant::float(context, value, lane_type(context, ty)), ty).into()
}

impl Importer<'_> {
    /// What a call takes or gives. LLVM knows functions such as `sqrt`, and would move them past a change of rounding.
    pub(super) fn pinned(&mut self, item: Item) -> Item {
        let is_float = float_width(self.context, lane_type(self.context, item.ty(&self.b))).is_some();
        if is_float { self.opaque(item) } else { item }
    }

    /// The arguments of `llvm.experimental.constrained.NAME`, which stands at `start`.
    pub(super) fn strict_float_op(&mut self, start: Scanner<'_>, name: &str, result: Option<Type>) -> Read<Item> {
        let name = stem(name);
        let (mut inputs, mut predicate) = (Vec::new(), None);
        self.at.expect(b'(')?;
        self.list(b')', |this| {
            if !this.at.eat_word("metadata") {
                let (input, _) = this.typed_item()?;
                inputs.push(this.opaque(input));
                return Ok(());
            }
            this.at.expect(b'!')?;
            let mut inside = this.at;
            this.at.raw_string()?;
            // The others only tell what may be assumed.
            if name.starts_with("fcmp") && predicate.is_none() && inside.eat(b'"') {
                let after = std::mem::replace(&mut this.at, inside);
                predicate = Some(this.keyword::<FloatPredicate>()?);
                this.at = after;
            }
            Ok(())
        })?;
        while self.at.peek() == b'#' {
            self.at.name(b'#')?;
        }
        self.at.eat_word("strictfp");
        let value =
            result.and_then(|ty| self.plain_float_op(name, &inputs, predicate, ty)).ok_or_else(|| start.refuse())?;
        Ok(self.opaque(value))
    }

    fn plain_float_op(
        &mut self,
        name: &str,
        inputs: &[Item],
        predicate: Option<FloatPredicate>,
        ty: Type,
    ) -> Option<Item> {
        let b = &mut self.b;
        Some(match *inputs {
            [lhs, rhs] if let Some(predicate) = predicate => {
                if name == "fcmps" {
                    self.signal_nan(lhs, rhs);
                }
                FCmp::build(&mut self.b, predicate, lhs, rhs).result.value(&self.b).into()
            }
            [lhs, rhs] if let Some(kind) = BinaryKind::named(name) => kind.build(b, lhs, rhs).into(),
            [input] if name == "fptoui" && lane_type(b, ty) == Type::I64 => {
                // The back end would try both halves of the range, and one of them is invalid.
                let [half, zero] = [2f64.powi(63), 0.0].map(|value| float_in(b, value, input.ty(b)));
                let is_large = FCmp::build(b, FloatPredicate::Oge, input, half).result.value(b).into();
                let excess = choose(b, is_large, half, zero);
                let rest = BinaryKind::FSub.build(b, input, excess).into();
                let (low, [top, none]) =
                    (CastKind::FpToSi.build(b, rest, ty), [1 << 63, 0u64].map(|number| number_in(b, number, ty)));
                let top = choose(b, is_large, top, none);
                BinaryKind::Or.build(b, low.into(), top).into()
            }
            [input]
                if name != "trunc"
                    && let Some(kind) = CastKind::named(name) =>
            {
                kind.build(b, input, ty).into()
            }
            _ => self.intrinsic_value(name, inputs, ty)?,
        })
    }

    /// Raises the flag for an invalid operation if either is NaN, as infinity times zero does.
    fn signal_nan(&mut self, lhs: Item, rhs: Item) {
        let b = &mut self.b;
        let is_nan = FCmp::build(b, FloatPredicate::Uno, lhs, rhs).result.value(b).into();
        let ty = with_lane_type(b, lhs.ty(b), Type::F64);
        let [infinity, zero] = [f64::INFINITY, 0.0].map(|value| float_in(b, value, ty));
        let factor = choose(b, is_nan, infinity, zero);
        let zero = self.opaque(zero);
        let product = BinaryKind::FMul.build(&mut self.b, factor, zero);
        self.opaque(product.into());
    }
}
