//! A compiled module, whatever the machine: its symbols, sections and relocations, and what it asks of a [`Target`].

mod assembling;
mod limits;
mod options;
mod relocation;
mod sections;
mod symbols;
mod target;

pub use options::{DebugInfo, Tier};
pub(super) use options::{Destination, Options};
pub use relocation::{Relocation, RelocationKind};
pub(super) use sections::{Definition, Fixup, FixupKind, PlacedFunction, Program, Section, SectionKind};
pub(super) use symbols::{Symbol, Symbols};
pub(super) use target::{CompiledFunction, Field, Forwarder, Target};
