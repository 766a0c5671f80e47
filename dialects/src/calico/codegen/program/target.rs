//! The boundary between what any machine needs and what one machine does.

use gimli::write::{CallFrameInstruction, CommonInformationEntry};
use irloom::{Diagnostic, Ir, Location};

use super::options::Options;
use super::relocation::{Relocation, RelocationKind};
use super::symbols::Symbols;
use crate::calico::ir::Func;

/// What a target makes of one function. Offsets are from its start.
pub(crate) struct CompiledFunction {
    pub(crate) bytes: Vec<u8>,
    pub(crate) align: u32,
    pub(crate) relocations: Vec<Relocation>,
    /// The library functions that it calls of its own accord. Their numbers follow those of the module's symbols.
    pub(crate) imports: Vec<String>,
    pub(crate) unwind: Vec<(u32, CallFrameInstruction)>,
    /// Where the code of each place in the source begins, after the prologue. Empty without debug information.
    pub(crate) places: Vec<(u32, Location)>,
    /// The symbol and offset of each labelled block.
    pub(crate) labels: Vec<(u32, u32)>,
}

/// What a linker is to fill in. Sizes are in bytes.
#[derive(Clone, Copy)]
pub(crate) enum Field<'a> {
    /// A part of an instruction, with the code before it.
    Code(RelocationKind, &'a [u8]),
    Address {
        size: usize,
    },
    /// From the field itself.
    Distance {
        size: usize,
    },
}

/// A function that sets some of its integer arguments, and jumps on.
pub(crate) struct Forwarder {
    /// The position and value of each.
    pub(crate) arguments: Vec<(usize, usize)>,
    pub(crate) address: usize,
}

/// A processor with its calling convention.
pub(crate) trait Target: Sync {
    fn compile(
        &self,
        ir: &Ir,
        symbols: &Symbols,
        function: Func,
        options: Options,
    ) -> Result<CompiledFunction, Diagnostic>;

    fn architecture(&self) -> object::Architecture;

    /// What fills the gaps between functions.
    fn padding(&self) -> u8;

    /// How to unwind a function that has just been called.
    fn unwinding_at_entry(&self, encoding: gimli::Encoding) -> CommonInformationEntry;

    /// ELF's number for a relocation.
    fn relocation_type(&self, field: Field<'_>) -> u32;

    /// Fills in the part of an instruction that `code` begins with, given the distance from there to its target.
    fn patch(&self, kind: RelocationKind, code: &mut [u8], distance: i64);

    /// At most 32 bytes.
    fn forwarder(&self, forwarder: &Forwarder) -> Vec<u8>;
}
