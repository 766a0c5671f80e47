//! The ops. Each instruction follows the LLVM instruction of its name, unless its doc says otherwise.

mod aggregates;
mod arithmetic;
mod casts;
mod comparisons;
mod control;
mod function;
mod globals;
mod math;
mod memory;
mod module;

pub use aggregates::*;
pub use arithmetic::*;
pub use casts::*;
pub use comparisons::*;
pub use control::*;
pub use function::*;
pub use globals::*;
pub use math::*;
pub use memory::*;
pub use module::*;

irloom::op_set! {
    /// Any op of calico that stands in a function. Phis and metadata are `builtin`'s.
    #[non_exhaustive]
    pub enum Inst {
        Add, Sub, Mul, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, LShr, AShr, FAdd, FSub, FMul, FDiv, FRem, FNeg,
        ICmp, FCmp, Select, Freeze, ExtractValue, InsertValue, Math,
        Trunc, ZExt, SExt, FpTrunc, FpExt, FpToSi, FpToUi, SiToFp, UiToFp, PtrToInt, IntToPtr, Bitcast,
        Alloca, Load, Store, Gep, MemCopy, MemMove, MemSet, StackSave, StackRestore, VaStart, VaCopy, VaEnd,
        Call, Branch, CondBranch, Switch, IndirectBranch, Label, Return, Unreachable, Trap,
    }
}

/// An op's canonical patterns. The optimiser implements it, as the semantics implement `Fold`.
pub(crate) trait Combine {
    /// Applies the first pattern that matches.
    fn combine(self, rewriter: &mut irloom::prelude::Rewriter<'_>) -> Option<()>;
}
