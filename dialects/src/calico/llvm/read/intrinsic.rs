//! LLVM's intrinsics, as calico's ops.

use irloom::prelude::*;

use super::importer::Importer;
use super::vectors::{choose, first_set_lane, number_in};
use crate::calico::ir::*;
use crate::calico::semantics::eval::Bits;

/// Whether calls of `llvm.NAME` only inform the optimiser or the debugger.
pub(super) fn is_hint(name: &str) -> bool {
    [
        "lifetime.",
        "dbg.",
        "assume",
        "experimental.noalias.scope.decl",
        "prefetch",
        "donothing",
        "var.annotation",
        "fake.use",
        "sideeffect",
        "clear_cache",
        "x86.sse2.pause",
    ]
    .iter()
    .any(|hint| name.starts_with(hint))
}

/// The name without the types that LLVM appends, as in `memcpy.p0.p0.i64`.
pub(super) fn stem(name: &str) -> &str {
    let is_type = |part: &str| {
        part.starts_with(['i', 'f', 'p', 'v']) && part[1..].starts_with(|next: char| next.is_ascii_digit())
    };
    match name.rsplit_once('.') {
        Some((rest, last)) if is_type(last) => stem(&rest[..rest.len().min(64)]),
        _ => name,
    }
}

impl Importer<'_> {
    /// Builds `llvm.NAME`, and returns its value if it has one. `None` if calico has no such intrinsic.
    pub(super) fn intrinsic(&mut self, name: &str, arguments: &[Item], result: Option<Type>) -> Option<Option<Item>> {
        let name = stem(name.is_ascii().then_some(name)?);
        match result {
            Some(ty) => self.intrinsic_value(name, arguments, ty).filter(|value| value.ty(&self.b) == ty).map(Some),
            None => self.intrinsic_effect(name, arguments).map(|()| None),
        }
    }

    fn intrinsic_effect(&mut self, name: &str, arguments: &[Item]) -> Option<()> {
        let b = &mut self.b;
        match (name, arguments) {
            ("memcpy.inline" | "memset.inline", &[destination, source, length, volatile]) => {
                return inline_block(
                    b,
                    destination,
                    source,
                    length.constant(self.context)?,
                    volatile != Attribute::FALSE.into(),
                );
            }
            (name @ ("memcpy" | "memmove" | "memset"), &[destination, source, length, volatile]) => {
                let length =
                    if length.ty(b) == Type::I64 { length } else { CastKind::ZExt.build(b, length, Type::I64).into() };
                let volatile = volatile != Attribute::FALSE.into();
                match name {
                    "memcpy" => *MemCopy::builder(b, destination, source, length).volatile(volatile).build(),
                    "memmove" => *MemMove::builder(b, destination, source, length).volatile(volatile).build(),
                    _ => *MemSet::builder(b, destination, source, length).volatile(volatile).build(),
                }
            }
            ("va_start", &[list]) => *VaStart::build(b, list),
            ("va_end", &[list]) => *VaEnd::build(b, list),
            ("va_copy", &[destination, source]) => *VaCopy::build(b, destination, source),
            ("stackrestore", &[top]) => *StackRestore::build(b, top),
            ("x86.sse.sfence" | "x86.sse2.lfence" | "x86.sse2.mfence", []) => *Fence::build(b, Ordering::SeqCst),
            ("eh.sjlj.longjmp", &[buffer]) => *LongJump::build(b, buffer),
            ("trap" | "ubsantrap", _) => *Trap::build(b),
            _ => return None,
        };
        Some(())
    }

    pub(super) fn intrinsic_value(&mut self, name: &str, arguments: &[Item], ty: Type) -> Option<Item> {
        let b = &mut self.b;
        let value = match (name, arguments) {
            ("threadlocal.address", &[variable @ Item::Constant(_)]) => return Some(variable),
            (
                "expect"
                | "expect.with.probability"
                | "annotation"
                | "ptr.annotation"
                | "arithmetic.fence"
                | "canonicalize",
                &[input, ..],
            ) => self.renamed(input),
            (_, _) if let Some(name) = name.strip_prefix("vector.reduce.") => return self.reduction(name, arguments),
            (_, _) if let Some(name) = name.strip_prefix("x86.sse2.").or(name.strip_prefix("x86.sse.")) => {
                return super::sse::spell_out(b, name, arguments);
            }
            ("experimental.cttz.elts", &[vector, _]) => return first_set_lane(b, vector, ty),
            ("frameaddress" | "returnaddress", &[depth]) => {
                let depth: u32 = depth.constant(self.context)?;
                self.walks_frames |= depth > 0;
                if name == "frameaddress" {
                    FrameAddress::build(b, depth).address.value(b)
                } else {
                    ReturnAddress::build(b, depth).address.value(b)
                }
            }
            ("eh.sjlj.setjmp", &[buffer]) => SetJump::build(b, buffer).result.value(b),
            ("get.rounding", []) => RoundingMode::build(b).mode.value(b),
            ("minimum" | "maximum" | "minimumnum" | "maximumnum", &[lhs, rhs]) => {
                return extreme(b, name.starts_with("max"), name.ends_with("mnum"), lhs, rhs);
            }
            // Both may always answer that they do not know.
            ("is.constant", [_]) => return Some(Attribute::FALSE.into()),
            ("objectsize", &[_, wants_least, ..]) => {
                return Some(Attribute::int(b, if wants_least == Attribute::TRUE.into() { 0 } else { -1 }, ty).into());
            }
            ("fptosi.sat", &[input]) => CastKind::FpToSi.build(b, input, ty),
            ("fptoui.sat", &[input]) => CastKind::FpToUi.build(b, input, ty),
            ("ptrmask", &[pointer, mask]) => {
                let address = PtrToInt::build(b, pointer, Type::I64);
                let masked = And::build(b, address.result, mask);
                let distance = Sub::build(b, masked.result, address.result);
                Gep::builder(b, pointer).indices([distance.result]).scales(vec![1]).build().result.value(b)
            }
            ("stacksave", []) => StackSave::build(b).top.value(b),
            ("is.fpclass", &[input, classes]) => return is_float_class(b, input, classes.constant(self.context)?),
            ("load.relative", &[table, offset]) => {
                let entry = Gep::builder(b, table).indices([offset]).scales(vec![1]).build();
                let distance = Load::build(b, entry.result, Type::I32);
                // As integers, because the result lies outside the table.
                let start = PtrToInt::build(b, table, Type::I64);
                let distance = SExt::build(b, distance.result, Type::I64);
                let target = Add::build(b, start.result, distance.result);
                CastKind::IntToPtr.build(b, target.result.value(b).into(), ty)
            }
            _ => {
                let function = MathFunction::named(b, &name.replace('.', "_").replace("llr", "lr"))?;
                // What follows only says for which inputs the result may be poison.
                let inputs = arguments.get(..function.arity())?;
                if !function.is_uniform() && lanes(b, inputs[0].ty(b)).is_some() {
                    return self.math_by_lanes(function, inputs, ty);
                }
                // An `int` that is in range is the low half of the `long`.
                let is_cut = matches!(function, MathFunction::Lround | MathFunction::Lrint) && ty == Type::I32;
                let value = Math::build(b, function, inputs.iter().copied(), if is_cut { Type::I64 } else { ty })
                    .result
                    .value(b);
                if is_cut { CastKind::Trunc.build(b, value.into(), ty) } else { value }
            }
        };
        Some(value.into())
    }
}

/// `llvm.memcpy.inline` and `llvm.memset.inline` must call no function, so they become loads and stores.
fn inline_block(b: &mut Builder<'_>, destination: Item, source: Item, length: i64, is_volatile: bool) -> Option<()> {
    const MAX_LENGTH: i64 = 1024;
    if !(0..=MAX_LENGTH).contains(&length) {
        return None;
    }
    let mut offset = 0;
    while offset < length {
        let size = 1 << (length - offset).min(8).ilog2();
        let ty = Type::int(8 * size);
        let word: Item = if source.ty(b) != Type::I8 {
            let place = Gep::builder(b, source).offset(offset).build();
            Load::builder(b, place.result, ty).align(1).volatile(is_volatile).build().result.value(b).into()
        } else if size == 1 {
            source
        } else {
            let ones = Attribute::int(b, 0x0101_0101_0101_0101_u64 >> (64 - 8 * size), ty);
            let byte = ZExt::build(b, source, ty);
            Mul::build(b, byte.result, ones).result.value(b).into()
        };
        let place = Gep::builder(b, destination).offset(offset).build();
        Store::builder(b, word, place.result).align(1).volatile(is_volatile).build();
        offset += i64::from(size);
    }
    Some(())
}

/// The bits of a float or a vector of them, and the width of one.
fn float_bits(b: &mut Builder<'_>, input: Item) -> Option<(Item, u32)> {
    let width = float_width(b, lane_type(b, input.ty(b)))?;
    let ty = with_lane_type(b, input.ty(b), Type::int(width));
    Some((CastKind::Bitcast.build(b, input, ty).into(), width))
}

/// IEEE 754's `minimum` and its kin, for which -0 is less than 0.
fn extreme(b: &mut Builder<'_>, is_maximum: bool, skips_nan: bool, lhs: Item, rhs: Item) -> Option<Item> {
    let ((left, _), (right, _), ty) = (float_bits(b, lhs)?, float_bits(b, rhs)?, lhs.ty(b));
    let merged = if is_maximum { BinaryKind::And } else { BinaryKind::Or }.build(b, left, right);
    let merged = CastKind::Bitcast.build(b, merged.into(), ty).into();
    let mut result =
        Operator::Math(if is_maximum { MathFunction::Maxnum } else { MathFunction::Minnum }).build(b, lhs, rhs);
    let mut except = |b: &mut Builder<'_>, predicate: FloatPredicate, value| {
        let holds = FCmp::build(b, predicate, lhs, rhs).result.value(b).into();
        result = choose(b, holds, value, result);
    };
    except(b, FloatPredicate::Oeq, merged);
    if !skips_nan {
        let nan = BinaryKind::FAdd.build(b, lhs, rhs).into();
        except(b, FloatPredicate::Uno, nan);
    }
    Some(result)
}

/// `llvm.is.fpclass`: each class is a range of the float's bits.
fn is_float_class(b: &mut Builder<'_>, input: Item, classes: u32) -> Option<Item> {
    let (bits, width) = float_bits(b, input)?;
    let fraction: u32 = match width {
        16 => 10,
        32 => 23,
        64 => 52,
        80 => 63,
        _ => 112,
    };
    let (sign, normal, ty) = (Bits::ONE << (width - 1), Bits::ONE << fraction, bits.ty(b));
    // An `f80` stores the leading 1 that the others leave out, so this holds for it too.
    let infinity = sign - normal;
    let positive = [Bits::ZERO..Bits::ONE, Bits::ONE..normal, normal..infinity, infinity..infinity + 1];
    let nans = [infinity + 1..infinity + normal / 2, infinity + normal / 2..sign];
    let negated = |range: &std::ops::Range<Bits>| range.start + sign..range.end + sign;
    let ranges = (0..).zip(&nans).flat_map(|(class, range)| [(class, range.clone()), (class, negated(range))]);
    let ranges = ranges
        .chain((0..).zip(&positive).flat_map(|(step, range)| [(6 + step, range.clone()), (5 - step, negated(range))]));
    let mut found = number_in(b, 0u8, with_lane_type(b, ty, Type::I1));
    for (_, range) in ranges.filter(|(class, _)| classes >> class & 1 == 1) {
        let start = number_in(b, range.start, ty);
        let length = number_in(b, range.end - range.start, ty);
        let distance = Sub::build(b, bits, start);
        let is_inside = ICmp::build(b, IntPredicate::Ult, distance.result, length);
        found = Or::build(b, is_inside.result, found).result.value(b).into();
    }
    Some(found)
}
