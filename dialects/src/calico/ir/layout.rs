//! How each type lies in memory, by the System V ABI for x86-64.

use irloom::prelude::*;

use super::types::{Array, Ptr, Struct, bit_width, lanes, member_type, scalar_width};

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
struct Measured {
    count: usize,
    layouts: hashbrown::HashMap<Type, Layout>,
}

impl Measured {
    const FEW: usize = 16;
}

impl Layout {
    /// The layout of a [first-class](super::types::FirstClass) type. It costs time in step with the number of fields.
    ///
    /// For any other type the answer means nothing. That is no panic, since readers ask before the IR is verified.
    #[inline]
    pub fn of(context: &Context, ty: Type) -> Layout {
        match ty.int_width() {
            Some(width) => Self::of_bits(width, 16),
            None if ty.is::<Ptr>(context) => Self::of_bits(64, 8),
            None => Self::of_other(context, ty),
        }
    }

    fn of_other(context: &Context, ty: Type) -> Layout {
        Self::remembering(context, ty, &mut Measured::default())
    }

    #[inline]
    fn remembering(context: &Context, ty: Type, known: &mut Measured) -> Layout {
        let whole = |size, align| Layout { size, stored: size, align };
        if ty.int_width().is_some() || ty.is::<Ptr>(context) {
            Self::of(context, ty)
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
            if known.count > Measured::FEW {
                known.layouts.insert(ty, layout);
            }
            layout
        } else {
            Self::of_bits(bit_width(context, ty).unwrap_or(64), u64::MAX)
        }
    }

    #[inline]
    fn of_bits(width: u32, greatest_align: u64) -> Layout {
        let stored = u64::from(width.div_ceil(8));
        let align = stored.next_power_of_two().min(greatest_align);
        Layout { size: stored.next_multiple_of(align), stored, align }
    }
}

/// Each field's offset and layout. In a packed struct every alignment is 1.
pub(crate) fn field_layouts<'a>(context: &'a Context, record: &'a Struct) -> impl Iterator<Item = (u64, Layout)> + 'a {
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

/// Where a member of an array, struct or vector begins, in bytes. `None` for a lane that is not of whole bytes.
pub fn member_offset(context: &Context, ty: Type, index: u64) -> Option<u64> {
    match ty.get::<Struct>(context) {
        Some(record) => field_layouts(context, record).nth(index as usize).map(|(offset, _)| offset),
        None if lanes(context, ty).is_some() => {
            let width = scalar_width(context, member_type(context, ty, index)?);
            width.is_multiple_of(8).then(|| index * u64::from(width / 8))
        }
        None => member_type(context, ty, index).map(|element| index * Layout::of(context, element).size),
    }
}
