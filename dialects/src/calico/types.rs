//! The types beside the builtin integers and floats, and the constraints that ops name.

use irloom::prelude::*;

use super::Layout;

/// The widest integer, in bits.
pub const MAX_INT_WIDTH: u32 = 256;
/// No type is larger than x86-64's address space.
const MAX_SIZE: u64 = 1 << 47;

/// A 64-bit address.
#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[ty(name = "calico.ptr")]
pub struct Ptr;

/// A fixed number of elements of one type.
#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[ty(name = "calico.array", verify = |array, context| check_members(context, &[array.element], array.length))]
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
#[ty(name = "calico.struct", verify = |record, context| check_members(context, &record.fields, 1))]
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
#[ty(name = "calico.float2")]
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
fn is_int(ty: Type) -> bool {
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
