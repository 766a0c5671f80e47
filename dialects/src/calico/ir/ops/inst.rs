//! Any op that stands in a function.

use super::aggregates::*;
use super::arithmetic::*;
use super::atomics::*;
use super::casts::*;
use super::comparisons::*;
use super::control::*;
use super::frames::*;
use super::function::Label;
use super::math::*;
use super::memory::*;
use super::vectors::*;

irloom::op_set! {
    /// Any op of calico that stands in a function. Phis and metadata are `builtin`'s.
    #[non_exhaustive]
    pub enum Inst {
        Add, Sub, Mul, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, LShr, AShr, FAdd, FSub, FMul, FDiv, FRem, FNeg,
        ICmp, FCmp, Select, Freeze, ExtractValue, InsertValue, Math,
        Trunc, ZExt, SExt, FpTrunc, FpExt, FpToSi, FpToUi, SiToFp, UiToFp, PtrToInt, IntToPtr, Bitcast,
        Alloca, Load, Store, Gep, MemCopy, MemMove, MemSet, StackSave, StackRestore, VaStart, VaCopy, VaEnd,
        Call, Branch, CondBranch, Switch, IndirectBranch, Label, Return, Unreachable, Trap,
        Shuffle, Blend, AtomicUpdate, CompareExchange, Fence, Opaque,
        FrameAddress, ReturnAddress, SetJump, LongJump, RoundingMode,
    }
}

macro_rules! kind_of {
    ($inst:expr, $kind:ident: $($op:ident)*) => {
        match $inst {
            $(Inst::$op(_) => Some($kind::$op),)*
            _ => None,
        }
    };
}

impl Inst {
    /// Its kind, if it is a binary op.
    #[inline]
    pub fn binary_kind(self) -> Option<BinaryKind> {
        kind_of!(self, BinaryKind: Add Sub Mul SDiv UDiv SRem URem And Or Xor Shl LShr AShr FAdd FSub FMul FDiv FRem)
    }

    /// Its kind, if it is a conversion.
    #[inline]
    pub fn cast_kind(self) -> Option<CastKind> {
        kind_of!(self, CastKind: Trunc ZExt SExt FpTrunc FpExt FpToSi FpToUi SiToFp UiToFp PtrToInt IntToPtr Bitcast)
    }
}
