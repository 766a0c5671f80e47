//! What is known of some functions of the C library.

use irloom::interfaces::Effect;
use irloom::prelude::*;

use crate::calico::ir::*;

fn calls_any(ir: &Ir, op: Op, names: &[&str]) -> bool {
    op.cast::<Call>(ir).is_some_and(|call| call.calls_library(ir, names))
}

/// The op's effect, which for some calls is less than the op's kind says.
pub(super) fn effect(ir: &Ir, op: Op) -> Effect {
    // `isdigit`, `toupper` and their kin ask these where the thread's tables are.
    const CONSTANT: &[&str] = &["__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc"];
    const READING: &[&str] = &["memchr", "memcmp", "strchr", "strcmp", "strlen", "strncmp"];
    match op.effect(ir) {
        Effect::Unknown if calls_any(ir, op, CONSTANT) => Effect::None,
        Effect::Unknown if calls_any(ir, op, READING) => Effect::Reads,
        own => own,
    }
}

/// Whether the address is of memory that no other name leads to.
pub(super) fn is_allocation(ir: &Ir, address: Item) -> bool {
    address.defined_by::<Call>(ir).is_some_and(|call| call.calls_library(ir, &["malloc", "calloc"]))
}

/// `pow(x, 2)` → `x * x`
pub(super) fn square(call: Call, rw: &mut Rewriter<'_>) -> Option<()> {
    let mut arguments = call.arguments.iter(rw);
    let (base, exponent) = (arguments.next()?, arguments.next().filter(|_| arguments.next().is_none())?);
    drop(arguments);
    let ty = call.result.value(rw)?.ty(rw);
    let is_square = ty.is_float() && base.ty(rw) == ty && exponent.constant::<f64>(rw) == Some(2.0);
    if !is_square || !call.calls_library(rw, &[if ty == Type::F32 { "powf" } else { "pow" }]) {
        return None;
    }
    let product = BinaryKind::FMul.build(rw, base, base);
    rw.replace_root(product);
    Some(())
}
