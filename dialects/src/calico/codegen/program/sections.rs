//! A program's sections and relocations, for the JIT to load or the ELF writer to save.

use gimli::write::CallFrameInstruction;
use irloom::Location;

use super::options::DebugInfo;
use super::relocation::RelocationKind;
use super::symbols::Symbols;
use super::target::Target;

/// Of those that a named section can have, each allows what the one before it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SectionKind {
    Code,
    Constants,
    /// Constant once the loader has written addresses into it.
    Relocated,
    Data,
    Zeroed,
    /// What each thread's variables start as. Only an object has these two.
    ThreadData,
    ThreadZeroed,
}

impl SectionKind {
    pub(crate) const ALL: [Self; 7] =
        [Self::Code, Self::Constants, Self::Relocated, Self::Data, Self::Zeroed, Self::ThreadData, Self::ThreadZeroed];

    pub(crate) fn is_zeroed(self) -> bool {
        matches!(self, Self::Zeroed | Self::ThreadZeroed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FixupKind {
    Code(RelocationKind),
    /// So many bytes of the symbol's address, less that of `origin`.
    Data {
        size: usize,
        origin: Option<u32>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fixup {
    pub(crate) offset: u64,
    pub(crate) kind: FixupKind,
    pub(crate) symbol: u32,
    pub(crate) addend: i64,
    /// Of the function or global that holds it.
    pub(crate) location: Location,
}

#[derive(Debug)]
pub(crate) struct Section {
    pub(crate) kind: SectionKind,
    /// Absent for the usual section of its kind.
    pub(crate) name: Option<String>,
    /// Empty if it [is zeroed](SectionKind::is_zeroed).
    pub(crate) bytes: Vec<u8>,
    pub(crate) size: u64,
    pub(crate) align: u64,
    pub(crate) fixups: Vec<Fixup>,
    /// It holds a `used` symbol, so a linker must keep it.
    pub(crate) is_retained: bool,
}

impl Section {
    pub(super) fn new(kind: SectionKind, name: Option<String>) -> Self {
        Self { kind, name, bytes: Vec::new(), size: 0, align: 1, fixups: Vec::new(), is_retained: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Definition {
    /// An index into [`Program::sections`].
    pub(crate) section: usize,
    pub(crate) offset: u64,
    pub(crate) size: u64,
    pub(crate) align: u64,
}

/// What an unwinder and a debugger need to know of a function.
pub(crate) struct PlacedFunction {
    pub(crate) symbol: u32,
    pub(crate) definition: Definition,
    pub(crate) location: Location,
    pub(crate) unwind: Vec<(u32, CallFrameInstruction)>,
    pub(crate) places: Vec<(u32, Location)>,
}

pub(crate) struct Program {
    pub(crate) target: &'static dyn Target,
    pub(crate) debug_info: DebugInfo,
    pub(crate) symbols: Symbols,
    /// By symbol.
    pub(crate) definitions: Vec<Option<Definition>>,
    /// The usual one of each kind, in the order of the kinds, and then those that have names.
    pub(crate) sections: Vec<Section>,
    pub(crate) functions: Vec<PlacedFunction>,
}

impl Program {
    /// For each symbol, whether code or data refers to it.
    pub(crate) fn referenced(&self) -> Vec<bool> {
        let mut referenced = vec![false; self.definitions.len()];
        for fixup in self.sections.iter().flat_map(|section| &section.fixups) {
            referenced[fixup.symbol as usize] = true;
            if let FixupKind::Data { origin: Some(origin), .. } = fixup.kind {
                referenced[origin as usize] = true;
            }
        }
        referenced
    }
}
