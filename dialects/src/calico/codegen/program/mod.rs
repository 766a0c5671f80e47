//! A compiled module, whatever the machine: its symbols, sections and relocations.

mod relocation;
mod sections;
mod symbols;
mod tier;

pub use relocation::{Relocation, RelocationKind};
pub(super) use sections::{CompiledFunction, Definition, Fixup, FixupKind, Program, SectionKind};
pub(super) use symbols::{BlockRoutine, Destination, Symbol, Symbols};
pub use tier::Tier;
