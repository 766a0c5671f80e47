//! The ops that group the same elements into other dimensions.

use irloom::builtin::{DYNAMIC, I64Array, MemRef, Strided, dynamic_product};
use irloom::definition::{CustomKind, ValueKind};
use irloom::interfaces::{Effect, Effects};
use irloom::prelude::*;
use irloom::syntax::{Directive, DirectiveFields, DirectiveSlots, OpParser, OpPrinter};

use super::super::common::{Mixed, MixedList, RankedMemRef, StridedMemRef, is_integer};
use super::shape::{
    check_plain_layout, check_same_element, is_plain, memref, sizes, source_and_result, spelled, strided, with_layout,
};

/// For each dimension of the lower rank, the dimensions of the higher rank that make it up: `[[0, 1], [2]]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reassociation(pub Vec<Vec<u32>>);

impl AttrValue for Reassociation {
    const KIND: &'static ValueKind = &ValueKind::Custom(&CustomKind {
        description: "lists of dimensions like `[[0, 1], [2]]`",
        accepts: |context, attribute| Self::from_attribute(context, attribute).is_some(),
    });

    fn to_attribute(&self, context: &Context) -> Attribute {
        self.0.to_attribute(context)
    }

    fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
        attribute.get(context).map(Self).filter(|groups| groups.to_attribute(context) == attribute)
    }
}

impl Directive for Reassociation {
    fn parse(parser: &mut OpParser<'_, '_>, slots: &mut DirectiveSlots<'_>) -> Result<(), Diagnostic> {
        slots.attribute(0, parser.constant::<Self>()?.to_attribute(parser));
        Ok(())
    }

    /// Without the type of each number.
    fn print(printer: &mut OpPrinter<'_, '_>, fields: &DirectiveFields<'_>) {
        printer.constant(&fields.attribute(0).get::<Vec<Vec<u32>>>(printer.ir()).unwrap_or_default());
    }
}

impl Reassociation {
    /// The sizes in each group, once the groups are known to fit both shapes.
    fn checked<'a>(&self, collapsed: &[i64], expanded: &'a [i64]) -> Result<Vec<&'a [i64]>, Diagnostic> {
        let (count, rank) = (self.0.len(), collapsed.len());
        ensure!(count == rank, "it needs a group for each dimension of the lower rank: {rank}, not {count}");
        let (mut groups, mut next) = (Vec::new(), 0);
        for (group, &size) in self.0.iter().zip(collapsed) {
            let is_in_order =
                !group.is_empty() && group.iter().zip(next..).all(|(&found, wanted)| found as usize == wanted);
            ensure!(is_in_order, "the groups must list the dimensions in order, without gaps");
            let parts = expanded
                .get(next..next + group.len())
                .ok_or("the groups list more dimensions than the higher rank has")?;
            let product =
                if parts.contains(&DYNAMIC) { DYNAMIC } else { parts.iter().copied().fold(1, dynamic_product) };
            ensure!(
                product == size,
                "the sizes of a group make {}, but its dimension has the size {}",
                spelled(product),
                spelled(size)
            );
            groups.push(parts);
            next += group.len();
        }
        ensure!(
            rank > 0 || expanded.iter().all(|&size| size == 1),
            "only dimensions of size 1 can stand for the rank 0"
        );
        ensure!(rank == 0 || next == expanded.len(), "the groups leave out the dimension {next}");
        Ok(groups)
    }
}

fn check_result(
    ir: &Ir,
    op: Op,
    layout: impl FnOnce(Strided) -> Result<Strided, Diagnostic>,
) -> Result<(), Diagnostic> {
    let (source, result) = source_and_result(ir, op)?;
    let layout = (!is_plain(ir, source)).then(|| layout(strided(ir, source, "the source")?)).transpose()?;
    let wanted = with_layout(ir, source, sizes(result), layout)?;
    ensure!(op.result(ir, 0).ty(ir) == wanted, "its result must be `{}`", wanted.display(ir));
    Ok(())
}

/// Splits dimensions.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.expand_shape", is(Pure), verify = Self::check)]
#[syntax(
    "$source custom<Reassociation>($reassociation) output_shape custom<MixedList>($output_shape, $static_output_shape) attr-dict \
     : type($source) into type($result)"
)]
pub struct ExpandShape {
    pub source: Operand<StridedMemRef>,
    pub reassociation: Attr<Reassociation>,
    pub output_shape: Variadic<Index>,
    pub static_output_shape: Attr<I64Array>,
    pub result: Output<StridedMemRef>,
}

impl ExpandShape {
    /// The sizes of the result.
    pub fn shape(self) -> Mixed {
        Mixed(self.static_output_shape, self.output_shape)
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (source, result) = source_and_result(ir, *self)?;
        ensure!(sizes(source).len() <= sizes(result).len(), "the result cannot have fewer dimensions than the source");
        let groups = self.reassociation.get(ir).checked(sizes(source), sizes(result))?;
        check_result(ir, *self, |from| {
            let within = |(group, &stride): (&&[i64], &i64)| {
                Strided::contiguous(group).strides.into_iter().map(move |part| dynamic_product(part, stride))
            };
            let mut strides = Vec::from_iter(groups.iter().zip(&from.strides).flat_map(within));
            strides.resize(sizes(result).len(), 1);
            Ok(Strided { strides, offset: from.offset })
        })?;
        let given = self.shape().checked(ir, "sizes in `output_shape`", sizes(result).len())?;
        let agrees = given.iter().zip(sizes(result)).all(|(given, typed)| given == typed || *typed == DYNAMIC);
        ensure!(agrees, "`output_shape` must give each size that the result's type has");
        Ok(())
    }
}

/// Joins neighbouring dimensions, whose elements must lie without gaps.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.collapse_shape", is(Pure), verify = Self::check)]
#[syntax("$source custom<Reassociation>($reassociation) attr-dict : type($source) into type($result)")]
pub struct CollapseShape {
    pub source: Operand<StridedMemRef>,
    pub reassociation: Attr<Reassociation>,
    pub result: Output<StridedMemRef>,
}

impl CollapseShape {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let (source, result) = source_and_result(ir, *self)?;
        ensure!(sizes(result).len() <= sizes(source).len(), "the result cannot have more dimensions than the source");
        let groups = self.reassociation.get(ir).checked(sizes(result), sizes(source))?;
        check_result(ir, *self, |from| {
            let mut rest = &from.strides[..];
            let stride = |group: &&[i64]| joined_stride(group, rest.split_off(..group.len()).unwrap_or_default());
            Ok(Strided { strides: groups.iter().map(stride).collect::<Result<_, _>>()?, offset: from.offset })
        })
    }
}

/// The stride of dimensions taken as one: that of the last with several elements. A size that is not known may be 1.
fn joined_stride(sizes: &[i64], strides: &[i64]) -> Result<i64, Diagnostic> {
    let last = sizes.iter().rposition(|&size| size != 1).unwrap_or(0);
    let joined = if last > 0 && sizes[last] == DYNAMIC { DYNAMIC } else { strides[last] };
    let without_gaps = Strided::contiguous(sizes).strides.into_iter().map(|stride| dynamic_product(stride, joined));
    for ((wanted, &found), &size) in without_gaps.zip(strides).zip(sizes) {
        ensure!(
            size == 1 || wanted == found || wanted == DYNAMIC || found == DYNAMIC,
            "the dimensions of a group must lie without gaps"
        );
    }
    Ok(joined)
}

/// The same elements, with the sizes that another memref holds.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "memref.reshape", implements(Effects), verify = Self::check)]
#[syntax("$source($shape) attr-dict : (type($source), type($shape)) -> type($result)")]
pub struct Reshape {
    pub source: Operand<MemRef>,
    pub shape: Operand<RankedMemRef>,
    pub result: Output<MemRef>,
}

impl Reshape {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let ((source, result), shape) = (source_and_result(ir, *self)?, memref(ir, self.shape.ty(ir))?);
        ensure!(sizes(shape).len() == 1 && is_integer(ir, shape.element), "`shape` must be one dimension of integers");
        check_same_element(ir, source, result)?;
        check_plain_layout(ir, source, "the source")?;
        check_plain_layout(ir, result, "the result")?;
        let (rank, length) = (sizes(result).len(), sizes(shape)[0]);
        ensure!(
            result.shape.is_none() || length == rank as i64,
            "the result has the rank {rank}, but the length of `shape` is {}",
            spelled(length)
        );
        Ok(())
    }
}

impl Effects for Reshape {
    fn effect(&self, _: &Ir) -> Effect {
        Effect::Reads
    }
}
