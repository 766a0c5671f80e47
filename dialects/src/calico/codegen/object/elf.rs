//! Writes a program as a position-independent ELF object, with symbols, unwind tables and line tables.

use gimli::write::RelocationTarget;
use irloom::{Context, Diagnostic, Diagnostics};
use object::write::{Object, Relocation, SectionId, Symbol, SymbolId, SymbolSection};
use object::{
    BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionFlags, SymbolFlags, SymbolKind, SymbolScope, elf,
};

use crate::calico::codegen::debug::{self, Table};
use crate::calico::codegen::program::{
    self, Definition, Destination, Field, Fixup, FixupKind, Program, Section, SectionKind,
};
use crate::calico::ir::{Linkage, Phase, Visibility};

fn unwritable(fault: impl std::fmt::Display) -> Diagnostic {
    format!("cannot write the object: {fault}").into()
}

/// Adds a section with no content yet. If `is_hollow`, it is to have none.
fn add_section(object: &mut Object<'_>, section: &Section, is_hollow: bool) -> SectionId {
    use object::SectionKind as Kind;
    let (usual_name, flags) = match section.kind {
        SectionKind::Code => (".text", elf::SHF_EXECINSTR),
        SectionKind::Constants => (".rodata", 0),
        SectionKind::Relocated => (".data.rel.ro", elf::SHF_WRITE),
        SectionKind::Data => (".data", elf::SHF_WRITE),
        SectionKind::Zeroed => (".bss", elf::SHF_WRITE),
        SectionKind::ThreadData => (".tdata", elf::SHF_WRITE | elf::SHF_TLS),
        SectionKind::ThreadZeroed => (".tbss", elf::SHF_WRITE | elf::SHF_TLS),
    };
    let name = section.name.as_deref().unwrap_or(usual_name);
    let kind = match (Phase::Start.rank(name), Phase::End.rank(name)) {
        _ if is_hollow => Kind::UninitializedData,
        (Some(..0), _) => Kind::Elf(elf::SHT_PREINIT_ARRAY),
        (Some(_), _) => Kind::Elf(elf::SHT_INIT_ARRAY),
        (_, Some(_)) => Kind::Elf(elf::SHT_FINI_ARRAY),
        _ => Kind::Data,
    };
    let id = object.add_section(Vec::new(), name.into(), kind);
    let retention = if section.is_retained { elf::SHF_GNU_RETAIN } else { 0 };
    object.section_mut(id).flags = SectionFlags::Elf { sh_flags: (elf::SHF_ALLOC | flags | retention).into() };
    if section.is_retained {
        // The flag means this only in GNU's flavour of ELF.
        object.flags = FileFlags::Elf { os_abi: elf::ELFOSABI_GNU, abi_version: 0, e_flags: 0 };
    }
    if is_hollow {
        object.append_section_bss(id, section.size, section.align);
    }
    id
}

/// By their indices in the program. A section for threads' variables is left out if it is empty.
type SectionIds = Vec<Option<SectionId>>;

fn add_sections(object: &mut Object<'_>, program: &Program, are_hollow: bool) -> SectionIds {
    let add = |section: &Section| {
        let is_needed = section.size > 0 || section.kind < SectionKind::ThreadData;
        is_needed.then(|| add_section(object, section, are_hollow || section.kind.is_zeroed()))
    };
    program.sections.iter().map(add).collect()
}

pub(super) fn write(context: &Context, mut program: Program) -> Result<Vec<u8>, Diagnostics> {
    let unwind = debug::unwind_table(&mut program)?;
    let program = &program;
    let mut object = Object::new(BinaryFormat::Elf, program.target.architecture(), Endianness::Little);
    let sections = add_sections(&mut object, program, false);
    // Without this note the linker warns, and makes the stack executable.
    object.add_section(Vec::new(), b".note.GNU-stack".to_vec(), object::SectionKind::Other);
    let targets = add_symbols(&mut object, program, &sections, program.referenced());
    for (index, section) in program.sections.iter().enumerate() {
        let Some(id) = sections[index].filter(|_| !section.kind.is_zeroed()) else { continue };
        object.set_section_data(id, &section.bytes[..], section.align);
        for fixup in &section.fixups {
            let (field, addend) =
                field_of(program, index, fixup).map_err(|fault| Diagnostic::error(fixup.location, fault))?;
            let (symbol, start) = targets[fixup.symbol as usize].ok_or("a symbol was left out of the object")?;
            let flags = RelocationFlags::Elf { r_type: program.target.relocation_type(field) };
            let relocation = Relocation { offset: fixup.offset, symbol, addend: addend.wrapping_add(start), flags };
            object.add_relocation(id, relocation).map_err(unwritable)?;
        }
    }
    let mut tables = debug::line_tables(context, program)?;
    tables.push((gimli::SectionId::EhFrame, unwind));
    add_tables(&mut object, program, &sections, tables)?;
    Ok(object.write().map_err(unwritable)?)
}

fn add_tables(
    object: &mut Object<'_>,
    program: &Program,
    sections: &SectionIds,
    tables: Vec<(gimli::SectionId, Table)>,
) -> Result<(), Diagnostic> {
    let add = |name: gimli::SectionId| {
        let kind = if name == gimli::SectionId::EhFrame {
            object::SectionKind::ReadOnlyData
        } else {
            object::SectionKind::Debug
        };
        (name, object.add_section(Vec::new(), name.name().into(), kind))
    };
    let ids = Vec::from_iter(tables.iter().map(|table| table.0).map(add));
    for ((name, table), &(_, id)) in tables.into_iter().zip(&ids) {
        object.set_section_data(id, table.bytes.into_vec(), if name == gimli::SectionId::EhFrame { 8 } else { 1 });
        for gimli::write::Relocation { offset, size, target, addend, eh_pe } in table.relocations {
            let section = match target {
                RelocationTarget::Symbol(index) => sections[index],
                RelocationTarget::Section(wanted) => ids.iter().find(|own| own.0 == wanted).map(|own| own.1),
            };
            let symbol = object.section_symbol(section.ok_or("a section was left out of the object")?);
            let field = if eh_pe.is_some() {
                Field::Distance { size: size.into() }
            } else {
                Field::Address { size: size.into() }
            };
            let flags = RelocationFlags::Elf { r_type: program.target.relocation_type(field) };
            object
                .add_relocation(id, Relocation { offset: offset as u64, symbol, addend, flags })
                .map_err(unwritable)?;
        }
    }
    Ok(())
}

/// An object with no code or data, which tells a debugger of a program whose sections are at these addresses.
pub(crate) fn describe_loaded(
    context: &Context,
    program: &Program,
    addresses: &[usize],
    unwind: &[u8],
) -> Result<Vec<u8>, Diagnostic> {
    let mut object = Object::new(BinaryFormat::Elf, program.target.architecture(), Endianness::Little);
    let sections = add_sections(&mut object, program, true);
    add_symbols(&mut object, program, &sections, vec![false; program.definitions.len()]);
    let id = object.add_section(Vec::new(), gimli::SectionId::EhFrame.name().into(), object::SectionKind::Debug);
    object.set_section_data(id, unwind, 8);
    for (name, table) in debug::line_tables(context, program)? {
        let id = object.add_section(Vec::new(), name.name().into(), object::SectionKind::Debug);
        object.set_section_data(id, table.resolve(addresses), 1);
    }
    let mut bytes = object.write().map_err(unwritable)?;
    // The writer has no way to give a section an address. Their headers are in the order of adding, after an empty one.
    type Header = elf::SectionHeader64<Endianness>;
    let first = &bytes[std::mem::offset_of!(elf::FileHeader64<Endianness>, e_shoff)..];
    let first = u64::from_le_bytes(first.as_chunks().0[0]) as usize;
    let headers = bytes[first..].chunks_mut(size_of::<Header>()).skip(1);
    for (header, (_, &address)) in headers.zip(sections.iter().zip(addresses).filter(|(id, _)| id.is_some())) {
        header[std::mem::offset_of!(Header, sh_addr)..][..8].copy_from_slice(&(address as u64).to_le_bytes());
    }
    Ok(bytes)
}

/// Gives, for each of the program's symbols, an ELF symbol and the distance from it.
fn add_symbols(
    object: &mut Object<'_>,
    program: &Program,
    sections: &SectionIds,
    referenced: Vec<bool>,
) -> Vec<Option<(SymbolId, i64)>> {
    let symbols = program.symbols.list.iter().zip(&program.definitions).zip(referenced);
    let add = |((symbol, &definition), is_referenced): ((&program::Symbol, &Option<_>), bool)| {
        let (section, value, size) = match definition {
            None if !is_referenced => return None,
            None => (SymbolSection::Undefined, 0, 0),
            Some(Definition { section, offset, size, align }) => match symbol.linkage {
                // The way to a thread's variable needs a symbol of its own.
                Linkage::Private if !symbol.is_thread_local => {
                    return Some((object.section_symbol(sections[section]?), offset as i64));
                }
                Linkage::Common => (SymbolSection::Common, align, size),
                _ => (SymbolSection::Section(sections[section]?), offset, size),
            },
        };
        let (kind, elf_kind) = match definition {
            _ if symbol.is_thread_local && program.symbols.destination == Destination::Object => {
                (SymbolKind::Tls, elf::STT_TLS)
            }
            None => (SymbolKind::Unknown, elf::STT_NOTYPE),
            Some(_) if symbol.is_function => (SymbolKind::Text, elf::STT_FUNC),
            Some(_) => (SymbolKind::Data, elf::STT_OBJECT),
        };
        let (scope, binding) = match symbol.linkage {
            Linkage::Internal | Linkage::Private => (SymbolScope::Compilation, elf::STB_LOCAL),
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

fn field_of<'a>(program: &'a Program, section: usize, fixup: &Fixup) -> Result<(Field<'a>, i64), &'static str> {
    Ok(match fixup.kind {
        FixupKind::Code(kind) => {
            (Field::Code(kind, &program.sections[section].bytes[..fixup.offset as usize]), fixup.addend)
        }
        FixupKind::Data { size: 8, origin: None } => (Field::Address { size: 8 }, fixup.addend),
        FixupKind::Data { origin: None, .. } => {
            return Err("a position-independent object cannot hold half an address");
        }
        FixupKind::Data { size, origin: Some(origin) } => {
            let origin = program.definitions[origin as usize].filter(|origin| origin.section == section).ok_or(
                "an object can hold a distance only from a symbol in the same section, such as the global itself",
            )?;
            (Field::Distance { size }, fixup.addend.wrapping_add(fixup.offset as i64 - origin.offset as i64))
        }
    })
}
