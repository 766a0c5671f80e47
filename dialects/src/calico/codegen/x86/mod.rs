//! x86-64: instruction selection, the System V ABI and encoding.
//!
//! Both tiers lower each function to the same machine instructions, with the same calling convention, frame
//! and emitter. Between lowering and emitting, the optimised tier folds addresses and loads, lays out blocks
//! and allocates registers over the whole function.

mod emit;
pub mod encoder;
mod flow;
mod lower;
mod machine;
mod refine;
mod registers;

use irloom::{Diagnostic, Diagnostics, Ir};

use super::program::{CompiledFunction, Destination, Program, Symbols, Tier};
use super::regalloc;
use crate::calico::ir::Func;

pub(super) fn compile(ir: &Ir, tier: Tier, destination: Destination) -> Result<Program, Diagnostics> {
    Program::compile(ir, destination, |symbols, function| compile_function(ir, symbols, function, tier))
}

fn compile_function(ir: &Ir, symbols: &Symbols, function: Func, tier: Tier) -> Result<CompiledFunction, Diagnostic> {
    let mut machine = lower::lower(ir, symbols, function, tier == Tier::Optimized)?;
    // After a second return from `setjmp`, only a slot that no other value shares can be trusted.
    let optimizes = tier == Tier::Optimized && !machine.calls_returns_twice;
    if tier == Tier::Optimized {
        refine::refine(&mut machine);
    }
    let allocation = if optimizes {
        let frequencies = flow::arrange(&mut machine);
        regalloc::by_priority(&machine, &frequencies)
    } else {
        regalloc::quickly(&machine)
    };
    emit::emit(&machine, allocation, optimizes).map_err(|fault| Diagnostic::error(function.location(ir), fault))
}
