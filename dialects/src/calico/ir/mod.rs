//! What calico's programs are made of: types, constants and ops, with their syntax and their checks.

mod constants;
mod layout;
mod link;
mod linkage;
mod ops;
mod passing;
mod sections;
pub(crate) mod soft_floats;
mod types;

pub use constants::{Address, BlockAddress, BlockDistance, Constant, FloatBits, Undef, Zero};
pub(crate) use constants::{Relocation, read_bits, write_bits};
pub use irloom::builtin::Phi;
pub(crate) use layout::field_layouts;
pub use layout::{Layout, member_offset};
pub use linkage::{Linkage, Visibility};
pub use ops::*;
pub use passing::{Extension, Passing, PassingMode};
pub(crate) use sections::{Phase, section_bound};
pub use types::{
    Array, F16, F80, F128, FirstClass, Float2, Floats, FunctionType, Int, IntOrPtr, Ints, IntsOrPtrs, Lanes,
    MAX_INT_WIDTH, MAX_LANES, Masks, Ptr, Ptrs, Struct, Vector, float_width, lane_type, lanes, member_count,
    member_type,
};
pub(crate) use types::{bit_width, scalar_width, with_lane_type};
