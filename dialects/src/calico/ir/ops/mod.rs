//! The ops. Each instruction follows the LLVM instruction of its name, unless its doc says otherwise.

mod aggregates;
mod arithmetic;
mod casts;
mod comparisons;
mod control;
mod function;
mod globals;
mod inst;
mod math;
mod memory;
mod module;
mod patterns;

pub use aggregates::*;
pub use arithmetic::*;
pub use casts::*;
pub use comparisons::*;
pub use control::*;
pub use function::*;
pub use globals::*;
pub use inst::*;
pub use math::*;
pub use memory::*;
pub use module::*;
pub(crate) use patterns::Combine;
