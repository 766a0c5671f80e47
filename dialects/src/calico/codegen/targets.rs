//! The machines that there is a back end for. Another is a folder beside `x86`, and a choice here.

use irloom::{Diagnostics, Ir};

use super::program::{Destination, Options, Program};
use super::x86::X86;

/// Compiles a verified module for its target, which the verifier has seen to be x86-64.
pub(super) fn compile(ir: &Ir, destination: Destination, options: Options) -> Result<Program, Diagnostics> {
    Program::compile(ir, &X86, destination, options)
}
