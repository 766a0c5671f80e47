//! LLVM's intrinsics, as calico's ops.

use irloom::definition::Parametric;
use irloom::prelude::*;

use super::importer::Importer;
use crate::calico::ir::*;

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
    ]
    .iter()
    .any(|hint| name.starts_with(hint))
}

/// The name without the types that LLVM appends, as in `memcpy.p0.p0.i64`.
fn stem(name: &str) -> &str {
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
            ("trap" | "ubsantrap", _) => *Trap::build(b),
            _ => return None,
        };
        Some(())
    }

    fn intrinsic_value(&mut self, name: &str, arguments: &[Item], ty: Type) -> Option<Item> {
        let b = &mut self.b;
        let value = match (name, arguments) {
            ("expect" | "expect.with.probability", &[input, ..]) => self.renamed(input),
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
                let keyword = name.replace('.', "_").replace("llr", "lr");
                let index = MathFunction::definition().cases().iter().position(|&case| case == keyword)?;
                let function: MathFunction =
                    Attribute::untyped(b, AttributeKind::Case(MathFunction::definition(), index)).get(b)?;
                // What follows only says for which inputs the result may be poison.
                let inputs = arguments.get(..function.arity())?;
                let scalar = if ty.is::<Float2>(b) { Type::F32 } else { ty };
                return Some(self.by_lanes(ty, inputs, |b, inputs| {
                    Math::build(b, function, inputs.iter().copied(), scalar).result.value(b)
                }));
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

/// `llvm.is.fpclass`: each class is a range of the float's bits.
fn is_float_class(b: &mut Builder<'_>, input: Item, classes: u32) -> Option<Item> {
    let (width, fraction) =
        Some(input.ty(b)).filter(|ty| ty.is_float()).map(|ty| if ty == Type::F32 { (32, 23) } else { (64, 52) })?;
    let (sign, normal) = (1i128 << (width - 1), 1i128 << fraction);
    let (infinity, ty) = (sign - normal, Type::int(width));
    let positive = [0..1, 1..normal, normal..infinity, infinity..infinity + 1];
    let nans = [infinity + 1..infinity + normal / 2, infinity + normal / 2..sign];
    let negated = |range: &std::ops::Range<i128>| range.start + sign..range.end + sign;
    let ranges = (0..).zip(&nans).flat_map(|(class, range)| [(class, range.clone()), (class, negated(range))]);
    let ranges = ranges
        .chain((0..).zip(&positive).flat_map(|(step, range)| [(6 + step, range.clone()), (5 - step, negated(range))]));
    let bits = CastKind::Bitcast.build(b, input, ty);
    Some(ranges.filter(|(class, _)| classes >> class & 1 == 1).fold(
        Attribute::FALSE.into(),
        |found: Item, (_, range)| {
            let start = Attribute::int(b, range.start, ty);
            let length = Attribute::int(b, range.end - range.start, ty);
            let distance = Sub::build(b, bits, start);
            let is_inside = ICmp::build(b, IntPredicate::Ult, distance.result, length);
            Or::build(b, is_inside.result, found).result.value(b).into()
        },
    ))
}
