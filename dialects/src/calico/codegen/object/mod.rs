//! Object files.

mod elf;

pub(super) use elf::describe_loaded;
use irloom::{Diagnostics, Ir};

use super::program::{DebugInfo, Destination, Options, Tier};
use super::targets;

/// Verifies a `calico.module`, and compiles it to a position-independent ELF object. It works on any host.
pub fn emit_object(ir: &Ir, tier: Tier) -> Result<Vec<u8>, Diagnostics> {
    emit_object_with(ir, tier, DebugInfo::default())
}

/// [`emit_object`], with a choice of line tables.
pub fn emit_object_with(ir: &Ir, tier: Tier, debug_info: DebugInfo) -> Result<Vec<u8>, Diagnostics> {
    ir.verify()?;
    of_verified(ir, Options { tier, debug_info, checks: false })
}

pub(super) fn of_verified(ir: &Ir, options: Options) -> Result<Vec<u8>, Diagnostics> {
    elf::write(ir, targets::compile(ir, Destination::Object, options)?)
}
