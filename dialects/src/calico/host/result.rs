//! `--print-result`.
#![allow(unsafe_code, reason = "it prints through the stream that the program has used")]

use irloom::prelude::*;

/// Whether [`print_result`] takes this type.
pub(crate) fn is_printable(ty: Type) -> bool {
    ty.is_float() || ty.int_width().is_some_and(|width| width <= 64)
}

/// Prints the number with the lowest of these bits on a line, after all that the program has printed.
pub(crate) fn print_result(bits: u64, ty: Type) {
    let float = if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
    let int = |width: u32| {
        if width == 1 { bits.cast_signed() & 1 } else { bits.cast_signed() << (64 - width) >> (64 - width) }
    };
    // SAFETY: each format suits its argument.
    unsafe {
        match ty.int_width() {
            Some(width) => libc::printf(c"%lld\n".as_ptr(), int(width)),
            None => libc::printf(c"%e\n".as_ptr(), float),
        }
    };
}
