//! Writes a program as a position-independent ELF object, with symbols and unwind tables.

use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, EndianVec, FrameDescriptionEntry, FrameTable,
    RelocateWriter,
};
use gimli::{LittleEndian, X86_64};
use irloom::{Diagnostic, Diagnostics};
use object::write::{Object, Relocation, SectionId, StandardSection, Symbol, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionFlags, SymbolFlags, SymbolKind,
    SymbolScope, elf,
};

use crate::calico::codegen::program::{self, Definition, Fixup, FixupKind, Program, RelocationKind, SectionKind};
use crate::calico::ir::{Linkage, Visibility};

fn unwritable(fault: impl std::fmt::Display) -> Diagnostic {
    format!("cannot write the object: {fault}").into()
}

pub(super) fn write(program: &Program) -> Result<Vec<u8>, Diagnostics> {
    let mut object = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    let sections = SectionKind::ALL.map(|kind| {
        let section = &program.sections[kind as usize];
        let id = object.section_id(match kind {
            SectionKind::Code => StandardSection::Text,
            SectionKind::Constants => StandardSection::ReadOnlyData,
            SectionKind::Relocated => StandardSection::ReadOnlyDataWithRel,
            SectionKind::Data => StandardSection::Data,
            SectionKind::Zeroed => StandardSection::UninitializedData,
        });
        match kind {
            SectionKind::Zeroed => _ = object.append_section_bss(id, section.size, section.align.max(1)),
            _ => object.set_section_data(id, &section.bytes[..], section.align.max(1)),
        }
        if section.is_retained {
            let own = object.section_flags(object.section(id));
            if let SectionFlags::Elf { sh_flags } = own {
                object.section_mut(id).flags =
                    SectionFlags::Elf { sh_flags: sh_flags | u64::from(elf::SHF_GNU_RETAIN) };
            }
            // The flag means this only in GNU's flavour of ELF.
            object.flags = FileFlags::Elf { os_abi: elf::ELFOSABI_GNU, abi_version: 0, e_flags: 0 };
        }
        id
    });
    // Without this note the linker warns, and makes the stack executable.
    object.add_section(Vec::new(), b".note.GNU-stack".to_vec(), object::SectionKind::Other);
    let targets = add_symbols(&mut object, program, &sections);
    for kind in SectionKind::ALL {
        for fixup in &program.sections[kind as usize].fixups {
            let (r_type, addend) =
                relocation(program, kind, fixup).map_err(|fault| Diagnostic::error(fixup.location, fault))?;
            let (symbol, start) = targets[fixup.symbol as usize].ok_or("a symbol was left out of the object")?;
            let (offset, flags) = (fixup.offset, RelocationFlags::Elf { r_type });
            let relocation = Relocation { offset, symbol, addend: addend.wrapping_add(start), flags };
            object.add_relocation(sections[kind as usize], relocation).map_err(unwritable)?;
        }
    }
    add_unwind_tables(&mut object, program, sections[SectionKind::Code as usize])?;
    Ok(object.write().map_err(unwritable)?)
}

/// Gives, for each of the program's symbols, an ELF symbol and the distance from it.
fn add_symbols(object: &mut Object<'_>, program: &Program, sections: &[SectionId; 5]) -> Vec<Option<(SymbolId, i64)>> {
    let symbols = program.symbols.list.iter().zip(&program.definitions).zip(program.referenced());
    let add = |((symbol, &definition), is_referenced): ((&program::Symbol, &Option<_>), bool)| {
        let (section, value, size) = match definition {
            None if !is_referenced => return None,
            None => (SymbolSection::Undefined, 0, 0),
            Some(Definition { section, offset, size, align }) => match symbol.linkage {
                Linkage::Private => return Some((object.section_symbol(sections[section as usize]), offset as i64)),
                Linkage::Common => (SymbolSection::Common, align, size),
                _ => (SymbolSection::Section(sections[section as usize]), offset, size),
            },
        };
        let (kind, elf_kind) = match definition {
            None => (SymbolKind::Unknown, elf::STT_NOTYPE),
            Some(_) if symbol.is_function => (SymbolKind::Text, elf::STT_FUNC),
            Some(_) => (SymbolKind::Data, elf::STT_OBJECT),
        };
        let (scope, binding) = match symbol.linkage {
            Linkage::Internal => (SymbolScope::Compilation, elf::STB_LOCAL),
            Linkage::Weak => (SymbolScope::Dynamic, elf::STB_WEAK),
            _ => (SymbolScope::Dynamic, elf::STB_GLOBAL),
        };
        let st_other = match symbol.visibility {
            Some(Visibility::Hidden) => elf::STV_HIDDEN,
            Some(Visibility::Protected) => elf::STV_PROTECTED,
            None => elf::STV_DEFAULT,
        };
        let flags = SymbolFlags::Elf { st_info: binding << 4 | elf_kind, st_other };
        let weak = binding == elf::STB_WEAK;
        Some((
            object.add_symbol(Symbol { name: symbol.name.clone(), value, size, kind, scope, weak, section, flags }),
            0,
        ))
    };
    symbols.map(add).collect()
}

fn relocation(program: &Program, section: SectionKind, fixup: &Fixup) -> Result<(u32, i64), &'static str> {
    let kind = match fixup.kind {
        FixupKind::Code(RelocationKind::Address) => elf::R_X86_64_PC32,
        FixupKind::Code(RelocationKind::Call) => elf::R_X86_64_PLT32,
        // Only `call` and a 64-bit `mov` read the table. The linker may turn either into a direct form.
        FixupKind::Code(RelocationKind::TableEntry) => {
            let is_call = program.sections[section as usize].bytes[fixup.offset as usize - 2] == 0xff;
            if is_call { elf::R_X86_64_GOTPCRELX } else { elf::R_X86_64_REX_GOTPCRELX }
        }
        FixupKind::Data { size: 8, origin: None } => elf::R_X86_64_64,
        FixupKind::Data { origin: None, .. } => {
            return Err("a position-independent object cannot hold half an address");
        }
        FixupKind::Data { size, origin: Some(origin) } => {
            let origin = program.definitions[origin as usize].filter(|origin| origin.section == section).ok_or(
                "an object can hold a distance only from a symbol in the same section, such as the global itself",
            )?;
            let addend = fixup.addend.wrapping_add(fixup.offset as i64 - origin.offset as i64);
            return Ok((if size == 8 { elf::R_X86_64_PC64 } else { elf::R_X86_64_PC32 }, addend));
        }
    };
    Ok((kind, fixup.addend))
}

struct UnwindWriter {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<gimli::write::Relocation>,
}

impl RelocateWriter for UnwindWriter {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: gimli::write::Relocation) {
        self.relocations.push(relocation);
    }
}

fn add_unwind_tables(object: &mut Object<'_>, program: &Program, code: SectionId) -> Result<(), Diagnostic> {
    let encoding = gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 1 };
    let mut common = CommonInformationEntry::new(encoding, 1, -8, X86_64::RA);
    common.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    common.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, 8));
    common.add_instruction(CallFrameInstruction::Offset(X86_64::RA, -8));
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for (function, rules) in &program.unwind {
        let start = Address::Symbol { symbol: 0, addend: function.offset as i64 };
        let mut entry = FrameDescriptionEntry::new(start, function.size as u32);
        for (offset, rule) in rules.iter() {
            entry.add_instruction(*offset, rule.clone());
        }
        table.add_fde(common, entry);
    }
    let mut frames = EhFrame(UnwindWriter { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    table.write_eh_frame(&mut frames).map_err(unwritable)?;
    let section = object.add_section(Vec::new(), b".eh_frame".to_vec(), object::SectionKind::ReadOnlyData);
    object.set_section_data(section, frames.0.bytes.into_vec(), 8);
    let symbol = object.section_symbol(code);
    let flags = RelocationFlags::Elf { r_type: elf::R_X86_64_PC32 };
    for gimli::write::Relocation { offset, addend, .. } in frames.0.relocations {
        object
            .add_relocation(section, Relocation { offset: offset as u64, symbol, addend, flags })
            .map_err(unwritable)?;
    }
    Ok(())
}
