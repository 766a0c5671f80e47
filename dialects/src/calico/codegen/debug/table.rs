//! A section of DWARF, with the places in it that wait for an address.

use gimli::LittleEndian;
use gimli::write::{Address, EndianVec, RelocateWriter, Relocation, RelocationTarget};

use crate::calico::codegen::program::Definition;

#[derive(Clone)]
pub(crate) struct Table {
    pub(crate) bytes: EndianVec<LittleEndian>,
    /// The number of a symbol is that of one of the program's sections.
    pub(crate) relocations: Vec<Relocation>,
}

pub(super) fn address_of(definition: Definition) -> Address {
    Address::Symbol { symbol: definition.section, addend: definition.offset as i64 }
}

impl Table {
    pub(super) fn new() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }

    /// Its bytes for a program whose sections are at these addresses. It must hold no distances.
    pub(crate) fn resolve(self, sections: &[usize]) -> Vec<u8> {
        let mut bytes = self.bytes.into_vec();
        for Relocation { offset, size, target, addend, .. } in self.relocations {
            let start = if let RelocationTarget::Symbol(section) = target { sections[section] } else { 0 };
            bytes[offset..][..size.into()].copy_from_slice(&(start as i64 + addend).to_le_bytes()[..size.into()]);
        }
        bytes
    }
}

impl RelocateWriter for Table {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}
