//! The ops. Each instruction follows the LLVM instruction of its name, unless its doc says otherwise.

mod aggregates;
mod arithmetic;
mod atomics;
mod casts;
mod comparisons;
mod control;
mod frames;
mod function;
mod globals;
mod inst;
mod kinds;
mod math;
mod memory;
mod module;
mod patterns;
mod vectors;

pub use aggregates::*;
pub use arithmetic::*;
pub use atomics::*;
pub use casts::*;
pub use comparisons::*;
pub use control::*;
pub use frames::*;
pub use function::*;
pub use globals::*;
pub use inst::*;
pub use math::*;
pub use memory::*;
pub use module::*;
pub(crate) use patterns::Combine;
pub use vectors::*;
