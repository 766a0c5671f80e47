//! An LLVM-like SSA IR, with an optimiser, an interpreter and its own x86-64 back end.
//!
//! It differs from LLVM's in a few ways that keep passes small. Constants are operands. A phi lists each
//! predecessor once. [`Gep`] counts in bytes. Integer arithmetic always wraps, and there is no poison: a
//! shift by the width or more, or a float conversion out of range, gives some value of its type.
//!
//! ```
//! use irloom::prelude::*;
//! use irloom_dialects::calico::{Add, Func, FunctionType, Module, Return};
//!
//! let mut ir = Ir::new(&Context::new(irloom_dialects::registry()));
//! let module = Module::build(&mut Builder::detached(&mut ir));
//! ir.set_root(*module);
//! let signature = FunctionType::new([Type::I32; 2], Some(Type::I32)).intern(&ir);
//! let body = module.body.block(&ir);
//! let mut b = Builder::at_end(&mut ir, body);
//! let entry = Func::build(&mut b, "add", signature).body.add_block(&mut b, &[Type::I32; 2]);
//! let (x, y, mut b) = (entry.argument(&b, 0), entry.argument(&b, 1), b.inside(entry));
//! let sum = b.checked(|b| Add::build(b, x, y))?;
//! Return::builder(&mut b).value(sum.result).build();
//! assert!(ir.verify().is_ok() && ir.to_string().contains("%2 = calico.add %0, %1 : i32"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod combine;
mod constants;
mod eval;
mod fold;
#[cfg(unix)]
mod interpreter;
mod layout;
mod link;
mod llvm;
mod ops;
mod passes;
mod types;
pub mod x86;

use constants::Relocation;
pub use constants::{Address, BlockAddress, Constant, Undef, Zero};
#[cfg(unix)]
pub use interpreter::interpret;
use irloom::Dialect;
pub use irloom::builtin::Phi;
pub use layout::{Layout, member_offset};
pub use llvm::{from_llvm, to_llvm};
pub use ops::*;
pub use types::{
    Array, FirstClass, Float2, FunctionType, Int, IntOrPtr, MAX_INT_WIDTH, Ptr, Struct, member_count, member_type,
};

/// The dialect, with its steps.
pub fn dialect() -> Dialect {
    let dialect = irloom::dialect!(
        "calico",
        "An LLVM-like SSA IR for x86-64: what clang emits for C.",
        ops: [Module, Func, Global, ExternGlobal, Inst],
        types: [Ptr, Array, Struct, Float2, FunctionType],
        attributes: [Undef, Zero, Address, BlockAddress, Linkage, Visibility, Passing, PassingMode, Extension, IntPredicate, FloatPredicate, MathFunction, Ordering],
    );
    #[cfg(unix)]
    let dialect = dialect.with_step(interpreter::step());
    llvm::steps().into_iter().chain(passes::steps()).chain(x86::steps()).fold(dialect, Dialect::with_step)
}
