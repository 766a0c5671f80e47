//! What threads use to share memory, and what keeps the optimiser from seeing through code.

use irloom::prelude::*;

use super::arithmetic::BinaryKind;
use super::math::MathFunction;
use super::vectors::Operator;
use crate::calico::ir::types::{FirstClass, IntOrPtr, Ptr, Struct, bit_width, check_align, lanes};

/// What an atomic access promises to other threads.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.ordering")]
#[allow(missing_docs, reason = "the cases are LLVM's")]
#[non_exhaustive]
pub enum Ordering {
    Unordered,
    Monotonic,
    Acquire,
    Release,
    SeqCst,
    AcqRel,
}

fn check_word(ir: &Ir, ty: Type) -> Result<(), Diagnostic> {
    let is_word = lanes(ir, ty).is_none() && matches!(bit_width(ir, ty), Some(8 | 16 | 32 | 64 | 128));
    ensure!(is_word, "an atomic access must be of one word or two, not `{}`", ty.display(ir));
    Ok(())
}

/// Checks a load or a store, which cannot have the `forbidden` ordering.
pub(super) fn check_access(
    ir: &Ir,
    ty: impl Fn() -> Type,
    align: Option<u32>,
    ordering: Option<Ordering>,
    forbidden: Ordering,
) -> Result<(), Diagnostic> {
    if let Some(ordering) = ordering {
        check_word(ir, ty())?;
        ensure!(
            ordering != forbidden && ordering != Ordering::AcqRel,
            "only a load can be `acquire`, and only a store `release`"
        );
    }
    check_align(align)
}

/// What [`AtomicUpdate`] writes: its operand for `xchg`, and else that combined with what was there.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "calico.atomic_operation")]
#[allow(missing_docs, reason = "the cases are LLVM's")]
#[non_exhaustive]
pub enum AtomicOperation {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    Umax,
    Umin,
    Fadd,
    Fsub,
    Fmax,
    Fmin,
}

impl AtomicOperation {
    /// How the old value and the operand are combined. `nand` then flips each bit.
    pub(crate) fn operator(self) -> Option<Operator> {
        use Operator::{Binary, Math};
        Some(match self {
            Self::Xchg => return None,
            Self::Add => Binary(BinaryKind::Add),
            Self::Sub => Binary(BinaryKind::Sub),
            Self::And | Self::Nand => Binary(BinaryKind::And),
            Self::Or => Binary(BinaryKind::Or),
            Self::Xor => Binary(BinaryKind::Xor),
            Self::Max => Math(MathFunction::Smax),
            Self::Min => Math(MathFunction::Smin),
            Self::Umax => Math(MathFunction::Umax),
            Self::Umin => Math(MathFunction::Umin),
            Self::Fadd => Binary(BinaryKind::FAdd),
            Self::Fsub => Binary(BinaryKind::FSub),
            Self::Fmax => Math(MathFunction::Maxnum),
            Self::Fmin => Math(MathFunction::Minnum),
        })
    }
}

/// Reads memory and writes it, with no other thread's access between. The address is aligned to the size.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.atomicrmw", same_type(value, old), verify = Self::check)]
#[syntax("$volatile $operation $ordering $address, $value : type($old)")]
#[non_exhaustive]
pub struct AtomicUpdate {
    /// What is written.
    pub operation: Attr<AtomicOperation>,
    /// What it promises.
    pub ordering: Attr<Ordering>,
    /// Where.
    pub address: Operand<Ptr>,
    /// The operand.
    pub value: Operand<FirstClass>,
    /// It must happen, exactly once and in order.
    pub volatile: Flag,
    /// What was there.
    pub old: Output<FirstClass>,
}

impl AtomicUpdate {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let ty = self.old.ty(ir);
        let fits = self.operation.get(ir).operator().is_none_or(|operator| operator.applies_to(ir, ty));
        ensure!(fits, "its operation does not apply to `{}`", ty.display(ir));
        ensure!(self.ordering.get(ir) != Ordering::Unordered, "it cannot be `unordered`");
        check_word(ir, ty)
    }
}

/// Writes memory if that holds what is expected, with no other thread's access between. It never fails without cause.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.cmpxchg", same_type(expected, new), verify = Self::check, infer = |op, ir| Struct::new([op.new.ty(ir), Type::I1]).try_intern(ir).ok())]
#[syntax("$volatile $ordering $failure $address, $expected, $new : type($new)")]
#[non_exhaustive]
pub struct CompareExchange {
    /// What it promises if it writes.
    pub ordering: Attr<Ordering>,
    /// What it promises if it only reads.
    pub failure: Attr<Ordering>,
    /// Where, aligned to the size.
    pub address: Operand<Ptr>,
    /// What must be there.
    pub expected: Operand<IntOrPtr>,
    /// What is then written.
    pub new: Operand<IntOrPtr>,
    /// It must happen, exactly once and in order.
    pub volatile: Flag,
    /// A struct of what was there, and whether it wrote.
    pub result: Output<FirstClass>,
}

impl CompareExchange {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        use Ordering::*;
        ensure!(self.ordering.get(ir) != Unordered, "it cannot be `unordered`");
        ensure!(
            matches!(self.failure.get(ir), Monotonic | Acquire | SeqCst),
            "a failure is `monotonic`, `acquire` or `seq_cst`"
        );
        check_word(ir, self.new.ty(ir))
    }
}

/// Orders the accesses before it and after it, as other threads see them.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.fence", verify = Self::check)]
#[syntax("$single_thread $ordering")]
#[non_exhaustive]
pub struct Fence {
    /// What it promises.
    pub ordering: Attr<Ordering>,
    /// It binds only the compiler, as a signal handler needs.
    pub single_thread: Flag,
}

impl Fence {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let is_weak = matches!(self.ordering.get(ir), Ordering::Unordered | Ordering::Monotonic);
        ensure!(!is_weak, "a fence is `acquire`, `release`, `acq_rel` or `seq_cst`");
        Ok(())
    }
}

/// Its input, which the optimiser must compute and cannot see through. Empty inline assembly and floats under
/// `FENV_ACCESS` are made of it.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "calico.opaque", same_type(input, result))]
#[syntax("$input : type($result)")]
#[non_exhaustive]
pub struct Opaque {
    /// The item.
    pub input: Operand<FirstClass>,
    /// The same.
    pub result: Output<FirstClass>,
}
