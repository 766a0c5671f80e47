//! The types beside the builtin integers and floats, and the constraints that ops name.

use irloom::prelude::*;

use super::layout::Layout;

/// The most lanes that a [`Vector`] has.
pub const MAX_LANES: u32 = 4096;

/// The widest integer, in bits.
pub const MAX_INT_WIDTH: u32 = 256;
/// No type is larger than x86-64's address space.
const MAX_SIZE: u64 = 1 << 47;

/// A 64-bit address.
#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[ty(name = "calico.ptr", constants = |context, constant| matches!(constant.kind(context), AttributeKind::Symbol(..)))]
pub struct Ptr;

/// IEEE 754's 16-bit float: C's `_Float16`.
#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[ty(name = "calico.f16")]
pub struct F16;

/// The x87's 80-bit float: C's `long double`. In memory it takes 16 bytes.
#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[ty(name = "calico.f80")]
pub struct F80;

/// IEEE 754's 128-bit float: C's `__float128`.
#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[ty(name = "calico.f128")]
pub struct F128;

/// Numbers or pointers, its *lanes*, on which arithmetic works one by one. In memory no bit lies between two lanes.
#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[ty(name = "calico.vector", constants = is_aggregate, verify = Self::check)]
#[syntax("$length x $element")]
#[non_exhaustive]
pub struct Vector {
    /// How many, from 1 to 4096.
    pub length: u32,
    /// Of what.
    pub element: Type,
}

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

/// A [`Vector`] of two `f32`, which is how clang passes a struct of two floats.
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

impl Vector {
    /// `length` lanes of one type.
    pub fn new(length: u32, element: Type) -> Self {
        Self { length, element }
    }

    fn check(&self, context: &Context) -> Result<(), Diagnostic> {
        ensure!((1..=MAX_LANES).contains(&self.length), "a vector has 1 to {MAX_LANES} lanes");
        ensure!(
            is_scalar(context, self.element),
            "a lane is a number or a pointer, not `{}`",
            self.element.display(context)
        );
        Ok(())
    }

    /// This type, or [`Float2`] if that is the same.
    pub(crate) fn canonical(self, context: &Context) -> Result<Type, Diagnostic> {
        if self == Self::new(2, Type::F32) { Ok(Float2.intern(context)) } else { self.try_intern(context) }
    }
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
fn is_scalar(context: &Context, ty: Type) -> bool {
    is_int(ty) || ty.is::<Ptr>(context) || float_width(context, ty).is_some()
}

#[inline]
pub(super) fn is_first_class(context: &Context, ty: Type) -> bool {
    is_scalar(context, ty) || member_count(context, ty).is_some()
}

irloom::constraint!(pub Int, "an integer of 1 to 256 bits", |_, ty| is_int(ty));
irloom::constraint!(pub IntOrPtr, "an integer or a pointer", |context, ty| is_int(ty) || ty.is::<Ptr>(context));
irloom::constraint!(pub FirstClass, "an integer, float, pointer, vector, array or struct", is_first_class);
irloom::constraint!(pub Ints, "an integer of 1 to 256 bits, or a vector of them", |context, ty| is_int(ty) || is_int(lane_type(context, ty)));
irloom::constraint!(pub Floats, "a float, or a vector of them", |context, ty| float_width(context, lane_type(context, ty)).is_some());
irloom::constraint!(pub Ptrs, "a pointer, or a vector of them", |context, ty| lane_type(context, ty).is::<Ptr>(context));
irloom::constraint!(pub IntsOrPtrs, "an integer or a pointer, or a vector of them", |context, ty| {
    let lane = lane_type(context, ty);
    is_int(lane) || lane.is::<Ptr>(context)
});
irloom::constraint!(pub Masks, "`i1`, or a vector of them", |context, ty| lane_type(context, ty) == Type::I1);
irloom::constraint!(pub Lanes, "a vector", |context, ty| lanes(context, ty).is_some());

/// The width of a float type, which also tells the five apart. `None` for any other type.
#[inline]
pub fn float_width(context: &Context, ty: Type) -> Option<u32> {
    match ty {
        Type::F32 => Some(32),
        Type::F64 => Some(64),
        _ if ty.int_width().is_some() => None,
        _ if ty.is::<F80>(context) => Some(80),
        _ if ty.is::<F16>(context) => Some(16),
        _ if ty.is::<F128>(context) => Some(128),
        _ => None,
    }
}

/// The width of an integer, a float or a pointer.
#[inline]
pub(crate) fn scalar_width(context: &Context, ty: Type) -> u32 {
    match ty.int_width() {
        Some(width) => width,
        None if ty.is::<Ptr>(context) => 64,
        None => float_width(context, ty).unwrap_or(64),
    }
}

/// The width of a scalar or a vector. `None` for any other type.
pub(crate) fn bit_width(context: &Context, ty: Type) -> Option<u32> {
    let Vector { length, element } = lanes(context, ty).unwrap_or(Vector::new(1, ty));
    is_scalar(context, element).then(|| length * scalar_width(context, element))
}

/// The lanes of a [`Vector`] or [`Float2`]. `None` for any other type.
#[inline]
pub fn lanes(context: &Context, ty: Type) -> Option<Vector> {
    if ty.int_width().is_some() || ty.is::<Ptr>(context) {
        None
    } else if ty.is::<Float2>(context) {
        Some(Vector::new(2, Type::F32))
    } else {
        ty.get(context).copied()
    }
}

/// The type of a vector's lanes. For any other type, that type.
#[inline]
pub fn lane_type(context: &Context, ty: Type) -> Type {
    lanes(context, ty).map_or(ty, |vector| vector.element)
}

/// The scalar `element`, or a vector of it if `ty` is one.
#[inline]
pub(crate) fn with_lane_type(context: &Context, ty: Type, element: Type) -> Type {
    let vector = lanes(context, ty).and_then(|vector| Vector { element, ..vector }.canonical(context).ok());
    vector.unwrap_or(element)
}

/// How many members an [`Array`], [`Struct`] or vector has. `None` for any other type.
pub fn member_count(context: &Context, ty: Type) -> Option<u64> {
    let array = || ty.get::<Array>(context).map(|array| array.length);
    let vector = || lanes(context, ty).map(|vector| vector.length.into());
    ty.get::<Struct>(context).map(|record| record.fields.len() as u64).or_else(array).or_else(vector)
}

/// The type of one member of an [`Array`], [`Struct`] or vector.
pub fn member_type(context: &Context, ty: Type, index: u64) -> Option<Type> {
    match ty.get::<Struct>(context) {
        Some(record) => record.fields.get(index as usize).copied(),
        None => (index < member_count(context, ty)?)
            .then(|| ty.get::<Array>(context).map_or_else(|| lane_type(context, ty), |array| array.element)),
    }
}

pub(super) fn check_align(align: Option<u32>) -> Result<(), Diagnostic> {
    ensure!(align.is_none_or(u32::is_power_of_two), "an alignment must be a power of two");
    Ok(())
}
