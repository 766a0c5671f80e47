//! Object files.

mod elf;

use irloom::{Diagnostics, Ir};

use super::program::{Destination, Tier};
use super::x86;

/// Verifies a `calico.module`, and compiles it to a position-independent ELF object. It works on any host.
pub fn emit_object(ir: &Ir, tier: Tier) -> Result<Vec<u8>, Diagnostics> {
    ir.verify()?;
    of_verified(ir, tier)
}

pub(super) fn of_verified(ir: &Ir, tier: Tier) -> Result<Vec<u8>, Diagnostics> {
    elf::write(&x86::compile(ir, tier, Destination::Object)?)
}
