//! An x86-64 encoder for the integer, SSE2 and some x87 instructions. It knows nothing of the IR.
//!
//! Instructions that share an encoding are rows of one table, such as [`Alu`] or [`Sse`], and one method of
//! [`Assembler`] encodes each of their forms.
//!
//! ```
//! use irloom_dialects::calico::x86::encoder::{Alu, Assembler, Condition, Gpr, Size};
//!
//! let mut asm = Assembler::new();
//! let again = asm.label();
//! asm.bind(again);
//! asm.alu_imm(Alu::Sub, Size::Dword, Gpr::Rdi, 1);
//! asm.jump_if(Condition::NotEqual, again);
//! asm.ret();
//! assert_eq!(asm.finish()?.bytes, [0x83, 0xef, 0x01, 0x75, 0xfb, 0xc3]);
//! # Ok::<(), irloom_dialects::calico::x86::encoder::EncodeError>(())
//! ```

mod instructions;
mod labels;
mod operands;
mod tables;

pub use crate::calico::codegen::program::{Relocation, RelocationKind};
pub use labels::{Assembler, Code, EncodeError, Label};
pub use operands::{Gpr, Mem, Rm, Scale, Size, Xmm, XmmRm};
pub use tables::{
    Alu, Binary, Condition, Plain, Precision, Shift, Sse, SseImm, SseShift, SseStore, Unary, X87, X87Memory,
};
