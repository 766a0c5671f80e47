//! The types beside the builtin integers and floats, the constraints that ops name, and how each type
//! lies in memory by the System V ABI for x86-64.

use irloom::prelude::*;

/// The widest integer, in bits.
pub const MAX_INT_WIDTH: u32 = 256;
/// No type is larger than x86-64's address space.
const MAX_SIZE: u64 = 1 << 47;

/// A 64-bit address.
#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[ty(name = "calico.ptr", constants = |context, constant| matches!(constant.kind(context), AttributeKind::Symbol(..)))]
pub struct Ptr;

/// A fixed number of elements of one type.
#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[ty(name = "calico.array", constants = is_aggregate)]
#[ty(verify = |array, context| check_members(context, &[array.element], array.length))]
#[syntax("$length x $element")]
#[non_exhaustive]
pub struct Array {
    /// How many.
    pub length: u64,
    /// Of what.
    pub element: Type,
}

/// Fields laid out as in C. Two with the same fields are the same type; a name is only an alias.
#[derive(Type, Clone, Debug, PartialEq, Eq, Hash)]
#[ty(name = "calico.struct", constants = is_aggregate)]
#[ty(verify = |record, context| check_members(context, &record.fields, 1))]
#[syntax("$fields[; packed $packed]")]
#[non_exhaustive]
pub struct Struct {
    /// Their types.
    pub fields: Vec<Type>,
    /// There is no padding, and the alignment is 1.
    #[default(false)]
    pub packed: bool,
}

/// Two `f32` in one vector register: LLVM's `<2 x float>`. Its members are read and written like an array's.
#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[ty(name = "calico.float2", constants = is_aggregate)]
pub struct Float2;

/// What a function takes and gives.
#[derive(Type, Clone, Debug, PartialEq, Eq, Hash)]
#[ty(name = "calico.fn", verify = |function, context| function.parameters.iter().chain(&function.result).try_for_each(|&ty| check_members(context, &[ty], 1)))]
#[syntax("($parameters) [variadic $variadic] [-> $result]")]
#[non_exhaustive]
pub struct FunctionType {
    /// The fixed parameters.
    pub parameters: Vec<Type>,
    /// More arguments may follow them.
    #[default(false)]
    pub variadic: bool,
    /// Absent for `void`.
    pub result: Option<Type>,
}

impl Array {
    /// `length` elements of one type.
    pub fn new(length: u64, element: Type) -> Self {
        Self { length, element }
    }
}

impl Struct {
    /// A struct that is not packed.
    pub fn new(fields: impl IntoIterator<Item = Type>) -> Self {
        Self { fields: fields.into_iter().collect(), packed: false }
    }

    /// The same fields, packed or not.
    #[must_use]
    pub fn with_packed(self, packed: bool) -> Self {
        Self { packed, ..self }
    }
}

impl FunctionType {
    /// A function that is not variadic.
    pub fn new(parameters: impl IntoIterator<Item = Type>, result: Option<Type>) -> Self {
        Self { parameters: parameters.into_iter().collect(), variadic: false, result }
    }

    /// The same signature, variadic or not.
    #[must_use]
    pub fn with_variadic(self, variadic: bool) -> Self {
        Self { variadic, ..self }
    }
}

/// The function or global that holds it checks its members.
fn is_aggregate(context: &Context, constant: Attribute) -> bool {
    matches!(constant.kind(context), AttributeKind::List(_) | AttributeKind::String(_))
}

fn check_members(context: &Context, members: &[Type], repeats: u64) -> Result<(), Diagnostic> {
    let mut size = 0u64;
    for &member in members {
        ensure!(is_first_class(context, member), "`{}` is no type of calico's values", member.display(context));
        size = size.saturating_add(Layout::of(context, member).size);
    }
    ensure!(size.saturating_mul(repeats) <= MAX_SIZE, "this type is larger than the address space");
    Ok(())
}

#[inline]
pub(super) fn is_int(ty: Type) -> bool {
    ty.int_width().is_some_and(|width| (1..=MAX_INT_WIDTH).contains(&width))
}

#[inline]
pub(super) fn is_first_class(context: &Context, ty: Type) -> bool {
    is_int(ty) || ty.is::<Ptr>(context) || ty.is_float() || member_count(context, ty).is_some()
}

irloom::constraint!(pub Int, "an integer of 1 to 256 bits", |_, ty| is_int(ty));
irloom::constraint!(pub IntOrPtr, "an integer or a pointer", |context, ty| is_int(ty) || ty.is::<Ptr>(context));
irloom::constraint!(pub FirstClass, "an integer, float, pointer, array or struct", is_first_class);

/// How many members an [`Array`], [`Struct`] or [`Float2`] has. `None` for any other type.
pub fn member_count(context: &Context, ty: Type) -> Option<u64> {
    let array = || ty.get::<Array>(context).map(|array| array.length);
    ty.get::<Struct>(context)
        .map(|record| record.fields.len() as u64)
        .or_else(array)
        .or_else(|| ty.is::<Float2>(context).then_some(2))
}

/// The type of one member of an [`Array`], [`Struct`] or [`Float2`].
pub fn member_type(context: &Context, ty: Type, index: u64) -> Option<Type> {
    match ty.get::<Struct>(context) {
        Some(record) => record.fields.get(index as usize).copied(),
        None => (index < member_count(context, ty)?)
            .then(|| ty.get::<Array>(context).map_or(Type::F32, |array| array.element)),
    }
}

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
    /// The layout of a [first-class](FirstClass) type. It costs time in step with the number of fields.
    ///
    /// For any other type the answer means nothing. That is no panic, since readers ask before the IR is verified.
    pub fn of(context: &Context, ty: Type) -> Layout {
        Self::remembering(context, ty, &mut Measured::default())
    }

    #[inline]
    fn remembering(context: &Context, ty: Type, known: &mut Measured) -> Layout {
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
            if known.count > Measured::FEW {
                known.layouts.insert(ty, layout);
            }
            layout
        } else if ty == Type::F32 {
            whole(4, 4)
        } else {
            whole(8, 8)
        }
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

/// Where a member of an array, struct or `float2` begins, in bytes.
pub fn member_offset(context: &Context, ty: Type, index: u64) -> Option<u64> {
    match ty.get::<Struct>(context) {
        Some(record) => field_layouts(context, record).nth(index as usize).map(|(offset, _)| offset),
        None => member_type(context, ty, index).map(|element| index * Layout::of(context, element).size),
    }
}

pub(super) fn check_align(align: Option<u32>) -> Result<(), Diagnostic> {
    ensure!(align.is_none_or(u32::is_power_of_two), "an alignment must be a power of two");
    Ok(())
}
