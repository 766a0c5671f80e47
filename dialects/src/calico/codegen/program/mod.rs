//! A compiled module, whatever the machine: its symbols, sections and relocations.

mod limits;
mod relocation;
mod sections;
mod symbols;
mod tier;

pub use relocation::{Relocation, RelocationKind};
pub(super) use sections::{CompiledFunction, Definition, Fixup, FixupKind, Program, SectionKind};
pub(super) use symbols::{BlockRoutine, Destination, STACK_CHECK_FAILURE, Symbol, Symbols};
pub use tier::Tier;
