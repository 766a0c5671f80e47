//! The LLVM IR reader, and calico's passes and back ends.

use irloom::Ir;
use irloom::io::Input;
use irloom_dialects::calico::x86::{Tier, emit_object};
use irloom_dialects::calico::{Module, from_llvm, to_llvm};

use super::{accepted, assert_reads_back, context, from_text, run_passes};

/// Any bytes as LLVM IR.
pub fn llvm(data: &[u8]) {
    let context = context();
    let Some(ir) = accepted(&context, from_llvm(&context, Input::from_bytes("input.ll", data))) else { return };
    assert_reads_back(&ir);
    if accepted(&context, ir.verify()).is_some() {
        assert_llvm_reads_back(&ir);
        compile(&ir, Tier::Fast);
    }
}

/// Any `.ir` text that is a valid calico module, through the passes and the back ends.
pub fn calico(data: &[u8]) {
    let Ok(ir) = from_text(&context(), data) else { return };
    if !ir.root().is::<Module>(&ir) || ir.verify().is_err() {
        return;
    }
    assert_llvm_reads_back(&ir);
    compile(&ir, Tier::Fast);
    compile(&ir, Tier::Optimized);
    // Within the standard pipeline, a pass never sees what those before it clean up.
    let alone = [
        "sroa",
        "mem2reg",
        "simplify-cfg",
        "gvn",
        "skip-tests",
        "licm",
        "optimize-loops",
        "sccp",
        "inline",
        "cse",
        "dce",
    ];
    run_passes(ir.compact(), &[alone[data.len() % alone.len()]]);
    if let Some(optimized) = run_passes(ir, &["calico-optimize"]) {
        compile(&optimized, Tier::Optimized);
    }
}

fn compile(ir: &Ir, tier: Tier) {
    accepted(ir, emit_object(ir, tier));
}

/// Writing may expand an op into several, so the copy need not be equal.
fn assert_llvm_reads_back(ir: &Ir) {
    let Some(first) = accepted(ir, to_llvm(ir)) else { return };
    let read = from_llvm(ir, Input::from_bytes("output.ll", first.as_str()));
    let copy = read.unwrap_or_else(|fault| panic!("its LLVM IR is refused: {fault}\n{first}"));
    copy.verify().unwrap_or_else(|faults| panic!("its LLVM IR is invalid: {faults}\n{first}"));
    to_llvm(&copy).unwrap_or_else(|fault| panic!("its LLVM IR cannot be written again: {fault}\n{first}"));
}
