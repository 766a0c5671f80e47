//! The ops that move memory while the program goes on.

use std::ops::Range;

use irloom::builtin::Int32;
use irloom::prelude::*;
use irloom::syntax::{CustomSyntax, Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter};

use super::super::common::RankedMemRef;
use super::shape::check_indices;

/// Asks for an element to be brought into a cache. The locality goes from 0, used once, to 3, worth keeping.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.prefetch", verify = Self::check)]
#[syntax(
    "$memref`[`$indices`]`, custom<ReadOrWrite>($is_write), locality<$locality>, custom<InstrOrData>($is_data) \
     attr-dict : type($memref)"
)]
pub struct Prefetch {
    pub memref: Operand<RankedMemRef>,
    pub indices: Variadic<Index>,
    #[key("isWrite")]
    pub is_write: Attr<bool>,
    #[key("localityHint")]
    pub locality: Attr<Int32>,
    #[key("isDataCache")]
    pub is_data: Attr<bool>,
}

impl Prefetch {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!((0..=3).contains(&self.locality.get(ir).0), "the locality must be from 0 to 3");
        check_indices(ir, self.memref.ty(ir), self.indices.count(ir))
    }
}

macro_rules! two_words {
    ($($name:ident $words:expr;)*) => {$(
        /// A boolean, as the word for false or the word for true.
        struct $name;

        impl Directive for $name {
            fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
                parser.one_of(&$words).map(|word| slots.attribute(0, Attribute::bool(word == 1)))
            }

            fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
                printer.text($words[usize::from(fields.attribute(0) == Attribute::TRUE)]);
            }
        }
    )*};
}

two_words! {
    ReadOrWrite ["read", "write"];
    InstrOrData ["instr", "data"];
}

/// Begins to copy some elements, and sets the tag when that is done. It is written
/// `memref.dma_start %source[%i], %target[%j], %count, %tag[%k] : source_type, target_type, tag_type`; a stride, and the
/// number of elements for each, may follow the tag.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.dma_start", verify = |op, ir| op.places(ir).map(drop))]
#[syntax(custom)]
pub struct DmaStart {
    /// All in one list, which the ranks of the memrefs divide.
    pub values: Variadic<Any>,
}

impl DmaStart {
    /// Where the source, the target and the tag are among the operands, each with its indices.
    fn places(self, ir: &Ir) -> Result<[Range<usize>; 3], Diagnostic> {
        let types = Vec::from_iter(self.values.iter(ir).map(|item| item.ty(ir)));
        ensure!(types.len() >= 4, "it has too few operands for a source, a target, a count and a tag");
        let place = |start: usize, what: &str| {
            let ty = types.get(start).ok_or_else(|| format!("it has too few operands: {what} is missing"))?;
            let rank = ty.get::<irloom::builtin::MemRef>(ir).and_then(|memref| memref.shape.as_ref()).map(Vec::len);
            let end = start + 1 + rank.ok_or_else(|| format!("{what} must be a memref with a rank"))?;
            let indices = types
                .get(start + 1..end)
                .ok_or_else(|| format!("it has too few operands for the indices of {what}"))?;
            ensure!(indices.iter().all(|&ty| ty == Type::INDEX), "the indices of {what} must be `index`");
            Ok::<_, Diagnostic>(start..end)
        };
        let source = place(0, "the source")?;
        let target = place(source.end, "the target")?;
        let tag = place(target.end + 1, "the tag")?;
        ensure!(matches!(types.len() - tag.end, 0 | 2), "after the tag come two operands for the stride, or none");
        ensure!(
            types[tag.end..].iter().chain([&types[target.end]]).all(|&ty| ty == Type::INDEX),
            "the count and the stride must be `index`"
        );
        Ok([source, target, tag])
    }
}

impl CustomSyntax for DmaStart {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self, Diagnostic> {
        let operands = parser.separated(|parser| {
            let item = parser.item()?;
            Ok((item, parser.is_next("[").then(|| parser.list("[", "]", |parser| parser.item())).transpose()?))
        })?;
        parser.expect(":")?;
        let (mut values, mut is_first) = (Vec::new(), true);
        for (item, indices) in operands {
            if indices.is_some() && !std::mem::take(&mut is_first) {
                parser.expect(",")?;
            }
            let ty = if indices.is_some() { parser.ty()? } else { Type::INDEX };
            values.push(parser.resolve(item, ty)?);
            for index in indices.into_iter().flatten() {
                values.push(parser.resolve(index, Type::INDEX)?);
            }
        }
        Ok(Self::builder(&mut parser.builder()).values(values).build())
    }

    /// MLIR's syntax has no place for attributes.
    fn can_print(self, ir: &Ir) -> bool {
        self.extra_attributes(ir).next().is_none()
    }

    fn print(self, printer: &mut OpPrinter<'_, '_>) {
        let ir = printer.ir();
        let (places, count) = (self.places(ir).unwrap_or_default(), self.values.count(ir));
        let mut next = 0;
        while next < count {
            printer.text(if next == 0 { "" } else { ", " }).item(self.operand(ir, next));
            next += 1;
            if let Some(place) = places.iter().find(|place| place.start + 1 == next) {
                printer
                    .text("[")
                    .list((next..place.end).map(|index| self.operand(ir, index)), OpPrinter::item)
                    .text("]");
                next = next.max(place.end);
            }
        }
        printer.text(" : ").list(places.map(|place| self.operand(ir, place.start).ty(ir)), OpPrinter::ty);
    }
}

/// Waits until the copy with this tag is done.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.dma_wait", verify = |op, ir| check_indices(ir, op.tag.ty(ir), op.indices.count(ir)))]
#[syntax("$tag`[`$indices`]`, $count attr-dict : type($tag)")]
pub struct DmaWait {
    pub tag: Operand<RankedMemRef>,
    pub indices: Variadic<Index>,
    pub count: Operand<Index>,
}
