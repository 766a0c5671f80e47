//! What calico's programs are made of: types, constants and ops, with their syntax and their checks.

mod constants;
mod link;
mod linkage;
mod ops;
mod passing;
mod types;

pub(crate) use constants::Relocation;
pub use constants::{Address, BlockAddress, Constant, Undef, Zero};
pub use irloom::builtin::Phi;
pub use linkage::{Linkage, Visibility};
pub use ops::*;
pub use passing::{Extension, Passing, PassingMode};
pub(crate) use types::field_layouts;
pub use types::{
    Array, FirstClass, Float2, FunctionType, Int, IntOrPtr, Layout, MAX_INT_WIDTH, Ptr, Struct, member_count,
    member_offset, member_type,
};
