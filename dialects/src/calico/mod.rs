//! An LLVM-like SSA IR, with an optimiser, an interpreter and its own x86-64 back end.
//!
//! It differs from LLVM's in a few ways that keep passes small. Constants are operands. A phi lists each
//! predecessor once. [`Gep`] counts in bytes. Integer arithmetic always wraps, and there is no poison: a
//! shift count is taken modulo the width, and a float that an integer cannot hold gives the nearest that it can.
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

mod codegen;
#[cfg(unix)]
mod host;
#[cfg(unix)]
mod interpreter;
mod ir;
mod llvm;
mod opt;
mod semantics;

#[cfg(unix)]
pub use interpreter::interpret;
pub use ir::*;
use irloom::Dialect;
pub use llvm::{from_llvm, to_llvm};

/// The x86-64 back end: a [`Jit`](x86::Jit), ELF objects through [`emit_object`](x86::emit_object), and the
/// [`encoder`](x86::encoder) under both.
pub mod x86 {
    pub use super::codegen::jit::{Function, Jit, JitBuilder, Returned, Scalar, Signature};
    pub use super::codegen::object::{emit_object, emit_object_with};
    pub use super::codegen::program::{DebugInfo, Tier};
    pub use super::codegen::x86::encoder;
}

/// The dialect, with its steps.
pub fn dialect() -> Dialect {
    let dialect = irloom::dialect!(
        "calico",
        "An LLVM-like SSA IR for x86-64: what clang emits for C.",
        ops: [Module, Func, Global, ExternGlobal, Alias, Inst],
        types: [Ptr, F16, F80, F128, Array, Struct, Vector, Float2, FunctionType],
        attributes: [Undef, Zero, FloatBits, Address, BlockAddress, BlockDistance, Linkage, Visibility, StackProtector, Passing, PassingMode, Extension, IntPredicate, FloatPredicate, MathFunction, Ordering, AtomicOperation],
    );
    #[cfg(unix)]
    let dialect = dialect.with_step(interpreter::step());
    llvm::steps()
        .into_iter()
        .chain(opt::steps())
        .chain(codegen::steps())
        .fold(opt::with_rules(dialect), Dialect::with_step)
}
