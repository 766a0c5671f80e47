//! The ops that look at the machine's own state: its frames, and how it rounds.

use irloom::prelude::*;

use crate::calico::ir::types::Ptr;

/// Each level is an instruction.
const MAX_DEPTH: u32 = 1024;

macro_rules! frame_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Operation, Clone, Copy, Debug)]
        #[op(name = $name, is(Removable), verify = |op, ir| check_depth(op.depth.get(ir)))]
        #[syntax("$depth")]
        #[non_exhaustive]
        pub struct $op {
            /// 0 for this function, 1 for its caller, and so on. Those callers need `frame_pointer`.
            pub depth: Attr<u32>,
            /// The address.
            pub address: Output<Ptr>,
        }
    )*};
}

frame_ops! {
    /// Where a function's frame begins.
    FrameAddress "calico.frameaddress";
    /// Where a function will return to.
    ReturnAddress "calico.returnaddress";
}

fn check_depth(depth: u32) -> Result<(), Diagnostic> {
    ensure!(depth <= MAX_DEPTH, "its depth can be at most {MAX_DEPTH}");
    Ok(())
}

/// C's `__builtin_setjmp`. Its function keeps all its variables in memory.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.setjmp")]
#[syntax("$buffer")]
#[non_exhaustive]
pub struct SetJump {
    /// Five words. The first must hold the [`FrameAddress`], and the third a [`StackSave`](super::StackSave).
    pub buffer: Operand<Ptr>,
    /// 0 at first, and 1 after a [`LongJump`].
    pub result: Output<I32>,
}

/// C's `__builtin_longjmp`. Like LLVM's, it is no terminator.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.longjmp")]
#[syntax("$buffer")]
#[non_exhaustive]
pub struct LongJump {
    /// That of a [`SetJump`] whose function has not returned.
    pub buffer: Operand<Ptr>,
}

/// C's `FLT_ROUNDS`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.rounding_mode", is(Removable))]
#[syntax("")]
#[non_exhaustive]
pub struct RoundingMode {
    /// 0 towards zero, 1 to the nearest, 2 upwards, 3 downwards.
    pub mode: Output<I32>,
}
