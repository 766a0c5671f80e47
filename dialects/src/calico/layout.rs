//! Sizes, alignments and offsets, by the System V ABI for x86-64.

use irloom::{Context, Type};

use super::{Array, Struct};

/// How a type lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The distance between two in an array.
    pub size: u64,
    /// The bytes that a load or store touches: three for `i24`, whose `size` is four.
    pub stored: u64,
    /// Its natural alignment.
    pub align: u64,
}

/// The structs measured so far, once there have been more than a few. Aliases can repeat one exponentially often.
#[derive(Default)]
struct Known {
    count: usize,
    layouts: hashbrown::HashMap<Type, Layout>,
}

impl Known {
    const FEW: usize = 16;
}

impl Layout {
    /// The layout of a [first-class](super::FirstClass) type. It costs time in step with the number of fields.
    ///
    /// For any other type the answer means nothing. That is no panic, since readers ask before the IR is verified.
    pub fn of(context: &Context, ty: Type) -> Layout {
        Self::remembering(context, ty, &mut Known::default())
    }

    #[inline]
    fn remembering(context: &Context, ty: Type, known: &mut Known) -> Layout {
        let whole = |size, align| Layout { size, stored: size, align };
        if let Some(width) = ty.int_width() {
            let stored = u64::from(width.div_ceil(8));
            let align = stored.next_power_of_two().min(16);
            Layout { size: stored.next_multiple_of(align), stored, align }
        } else if let Some(array) = ty.get::<Array>(context) {
            let element = Self::remembering(context, array.element, known);
            whole(element.size * array.length, element.align)
        } else if let Some(record) = ty.get::<Struct>(context) {
            if let Some(&layout) = known.layouts.get(&ty) {
                return layout;
            }
            let (end, align) = placed(record, |field| Self::remembering(context, field, known))
                .fold((0, 1), |(_, align), (offset, field)| (offset + field.size, field.align.max(align)));
            let layout = whole(end.next_multiple_of(align), align);
            known.count += 1;
            known.layouts.extend((known.count > Known::FEW).then_some((ty, layout)));
            layout
        } else if ty == Type::F32 {
            whole(4, 4)
        } else {
            whole(8, 8)
        }
    }
}

/// Each field's offset and layout. In a packed struct every alignment is 1.
pub(super) fn fields<'a>(context: &'a Context, record: &'a Struct) -> impl Iterator<Item = (u64, Layout)> + 'a {
    placed(record, |field| Layout::of(context, field))
}

fn placed(record: &Struct, mut layout_of: impl FnMut(Type) -> Layout) -> impl Iterator<Item = (u64, Layout)> {
    record.fields.iter().scan(0u64, move |end, &field| {
        let natural = layout_of(field);
        let layout = if record.packed { Layout { align: 1, ..natural } } else { natural };
        let offset = end.next_multiple_of(layout.align);
        *end = offset + layout.size;
        Some((offset, layout))
    })
}

/// Where a member of an array, struct or `float2` begins, in bytes.
pub fn member_offset(context: &Context, ty: Type, index: u64) -> Option<u64> {
    match ty.get::<Struct>(context) {
        Some(record) => fields(context, record).nth(index as usize).map(|(offset, _)| offset),
        None => super::member_type(context, ty, index).map(|element| index * Layout::of(context, element).size),
    }
}
