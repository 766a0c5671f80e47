//! The ops that give another view of a buffer by strides and offsets.

use irloom::builtin::{AffineMap, DYNAMIC, I64Array, MemRef, Strided, dynamic_product, dynamic_sum};
use irloom::prelude::*;
use irloom::syntax::{CustomParameters, Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter};

use super::super::common::{Mixed, MixedList, RankedMemRef, StridedMemRef};
use super::shape::{
    check_dynamic_sizes, check_plain_layout, check_same_element_and_space, check_same_space, sizes, source_and_result,
    spelled, strided, with_layout,
};

macro_rules! strided_views {
    ($($(#[doc = $doc:literal])* $name:ident $text:literal $source:ident $syntax:literal;)*) => {$(
        $(#[doc = $doc])*
        #[derive(Operation, Clone, Copy, Debug)]
        #[op(name = $text, is(Pure), verify = Self::check)]
        #[syntax($syntax)]
        pub struct $name {
            pub source: Operand<$source>,
            pub offsets: Variadic<Index>,
            pub sizes: Variadic<Index>,
            pub strides: Variadic<Index>,
            pub static_offsets: Attr<I64Array>,
            pub static_sizes: Attr<I64Array>,
            pub static_strides: Attr<I64Array>,
            pub result: Output<RankedMemRef>,
        }

        impl $name {
            /// Its offsets, sizes and strides.
            pub fn lists(self) -> [Mixed; 3] {
                [
                    Mixed(self.static_offsets, self.offsets),
                    Mixed(self.static_sizes, self.sizes),
                    Mixed(self.static_strides, self.strides),
                ]
            }
        }
    )*};
}

strided_views! {
    /// A part of a view: in each dimension, so many elements from an offset on, so many apart. The result may leave out
    /// dimensions of size 1.
    SubView "memref.subview" RankedMemRef
        "$source``custom<MixedList>($offsets, $static_offsets) custom<MixedList>($sizes, $static_sizes) \
         custom<MixedList>($strides, $static_strides) attr-dict : type($source) to type($result)";
    /// A view of the same buffer with this offset, these sizes and these strides.
    ReinterpretCast "memref.reinterpret_cast" MemRef
        "$source to offset: custom<MixedList>($offsets, $static_offsets), sizes: custom<MixedList>($sizes, $static_sizes), \
         strides: custom<MixedList>($strides, $static_strides) attr-dict : type($source) to type($result)";
}

fn checked_lists(
    ir: &Ir,
    [offsets, sizes, strides]: [Mixed; 3],
    offset_count: usize,
    rank: usize,
) -> Result<[Vec<i64>; 3], Diagnostic> {
    let lists = [
        offsets.checked(ir, "offsets", offset_count)?,
        sizes.checked(ir, "sizes", rank)?,
        strides.checked(ir, "strides", rank)?,
    ];
    for (list, what) in lists.iter().zip(["an offset", "a size"]) {
        ensure!(list.iter().all(|&number| number >= 0 || number == DYNAMIC), "{what} cannot be negative");
    }
    Ok(lists)
}

impl SubView {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        self.kept_dimensions(ir).map(drop)
    }

    /// For each dimension of the result, that of the source.
    ///
    /// # Errors
    /// If the op is not valid.
    pub fn kept_dimensions(self, ir: &Ir) -> Result<Vec<usize>, Diagnostic> {
        let (source, result) = source_and_result(ir, *self)?;
        let rank = sizes(source).len();
        let [offsets, shape, steps] = checked_lists(ir, self.lists(), rank, rank)?;
        check_same_element_and_space(ir, source, result)?;
        ensure!(sizes(result).len() <= rank, "the result cannot have more dimensions than the source");
        let (outer, found) = (strided(ir, source, "the source")?, strided(ir, result, "the result")?);
        let scaled =
            |list: &[i64]| Vec::from_iter(list.iter().zip(&outer.strides).map(|(&a, &b)| dynamic_product(a, b)));
        let layout =
            Strided { strides: scaled(&steps), offset: scaled(&offsets).into_iter().fold(outer.offset, dynamic_sum) };
        let (mut kept, mut fits) = (Vec::new(), layout.offset == found.offset);
        for (dimension, wanted) in shape.iter().zip(&layout.strides).enumerate() {
            if sizes(result).get(kept.len()).zip(found.strides.get(kept.len())) == Some(wanted) {
                kept.push(dimension);
            } else {
                fits &= *wanted.0 == 1;
            }
        }
        if !fits || kept.len() != sizes(result).len() {
            let wanted = with_layout(ir, source, &shape, Some(layout))?.display(ir);
            return Err(format!("its result must be `{wanted}`, or that without some dimensions of size 1").into());
        }
        for (dimension, &limit) in sizes(source).iter().enumerate().filter(|&(_, &limit)| limit != DYNAMIC) {
            let last =
                dynamic_sum(offsets[dimension], dynamic_product(dynamic_sum(shape[dimension], -1), steps[dimension]));
            let is_outside = |position: i64| position != DYNAMIC && !(0..limit).contains(&position);
            ensure!(
                shape[dimension] == 0 || !is_outside(offsets[dimension]) && !is_outside(last),
                "in dimension {dimension} it reaches outside the source's {limit} elements"
            );
        }
        Ok(kept)
    }
}

impl ReinterpretCast {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (source, result) = source_and_result(ir, *self)?;
        let given = checked_lists(ir, self.lists(), 1, sizes(result).len())?;
        check_same_element_and_space(ir, source, result)?;
        let layout = strided(ir, result, "the result")?;
        for ((given, typed), what) in
            given.iter().zip([&[layout.offset], sizes(result), &layout.strides]).zip(["offset", "size", "stride"])
        {
            if let Some((&given, typed)) =
                given.iter().zip(typed).find(|&(given, &typed)| typed != DYNAMIC && typed != *given)
            {
                return Err(
                    format!("it gives the {what} {}, where the result's type has {typed}", spelled(given)).into()
                );
            }
        }
        Ok(())
    }
}

/// The bytes of a buffer from `byte_shift` on, seen as other elements.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.view", is(Pure), verify = Self::check)]
#[syntax("$source`[`$byte_shift`]``[`$sizes`]` attr-dict : type($source) to type($result)")]
pub struct View {
    pub source: Operand<RankedMemRef>,
    pub byte_shift: Operand<Index>,
    pub sizes: Variadic<Index>,
    pub result: Output<RankedMemRef>,
}

impl View {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (source, result) = source_and_result(ir, *self)?;
        ensure!(sizes(source).len() == 1 && source.element == Type::I8, "the source must be one dimension of `i8`");
        check_plain_layout(ir, source, "the source")?;
        check_plain_layout(ir, result, "the result")?;
        check_same_space(source, result)?;
        check_dynamic_sizes(result, self.sizes.count(ir))
    }
}

/// The same elements with the dimensions in another order.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.transpose", is(Pure), verify = Self::check)]
#[syntax("$source custom<Permutation>($permutation) attr-dict : type($source) to type($result)")]
pub struct Transpose {
    pub source: Operand<StridedMemRef>,
    pub permutation: Attr<AffineMap>,
    pub result: Output<StridedMemRef>,
}

impl Transpose {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (source, result) = source_and_result(ir, *self)?;
        let order =
            self.permutation.get(ir).permutation().ok_or("the map must only put its dimensions in another order")?;
        ensure!(order.len() == sizes(source).len(), "the map must have as many dimensions as the source");
        check_same_element_and_space(ir, source, result)?;
        let (from, permuted) =
            (strided(ir, source, "the source")?, |list: &[i64]| Vec::from_iter(order.iter().map(|&at| list[at])));
        let (shape, layout) =
            (permuted(sizes(source)), Strided { strides: permuted(&from.strides), offset: from.offset });
        let fits = sizes(result) == shape && result.strided(ir).as_ref() == Some(&layout);
        ensure!(fits, "its result must be `{}`", with_layout(ir, source, &shape, Some(layout))?.display(ir));
        Ok(())
    }
}

/// A map without `affine_map<` and `>` around it.
struct Permutation;

impl Directive for Permutation {
    fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
        slots.attribute(0, AffineMap::parse(parser)?.to_attribute(parser));
        Ok(())
    }

    fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
        let order =
            fields.attribute(0).get::<AffineMap>(printer.ir()).and_then(|map| map.permutation()).unwrap_or_default();
        printer.text("(").list(0..order.len(), |printer, at| printer.text(&format!("d{at}"))).text(") -> (");
        printer.list(order, |printer, at| printer.text(&format!("d{at}"))).text(")");
    }
}
