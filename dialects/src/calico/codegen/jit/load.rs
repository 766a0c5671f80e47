//! Lays a program out in memory and resolves its symbols.

use hashbrown::HashMap;
use irloom::{Diagnostic, Diagnostics, Ir, Location};

use super::system::{self, Pages};
use crate::calico::codegen::program::{FixupKind, Program, RelocationKind, SectionKind};

use crate::calico::ir::Linkage;

const PAGE: u64 = 4096;
const STUB_SIZE: u64 = 32;

/// Gives the memory, and the address of each symbol.
pub(super) fn load(
    ir: &Ir,
    program: &Program,
    host: &HashMap<Vec<u8>, usize>,
) -> Result<(Pages, Vec<usize>), Diagnostics> {
    let mut addresses = vec![0; program.definitions.len()];
    let mut missing = Diagnostics::new();
    let mut stand_ins = Vec::new();
    for (number, (symbol, is_referenced)) in program.symbols.list.iter().zip(program.referenced()).enumerate() {
        if !is_referenced || program.definitions[number].is_some() {
            continue;
        }
        let offered = host.get(&symbol.name).copied();
        if offered.is_none() && system::stand_in(&symbol.name, 0).is_some() {
            stand_ins.push(number);
            continue;
        }
        match offered.or_else(|| system::find_symbol(&symbol.name)) {
            Some(address) => addresses[number] = address,
            None if symbol.linkage == Linkage::Weak => {}
            None => missing.push(Diagnostic::error(
                symbol.op.map_or(Location::UNKNOWN, |op| op.location(ir)),
                format!(
                    "`@{}` is not defined in the module, by the host or in the C library",
                    String::from_utf8_lossy(&symbol.name)
                ),
            )),
        }
    }
    missing.into_result()?;

    // Code and the stand-ins; constants and the table of addresses; variables. Each group starts a page.
    let mut starts = [0; 5];
    let mut end = 0u64;
    let mut stub = 0;
    let mut table = 0;
    for kind in SectionKind::ALL {
        let section = &program.sections[kind as usize];
        let boundary = if matches!(kind, SectionKind::Constants | SectionKind::Data) { PAGE } else { 1 };
        starts[kind as usize] = end.next_multiple_of(section.align.max(boundary)) as usize;
        end = starts[kind as usize] as u64 + section.size;
        if kind == SectionKind::Code {
            stub = end as usize;
            end += STUB_SIZE * stand_ins.len() as u64;
        } else if kind == SectionKind::Relocated {
            table = end.next_multiple_of(8) as usize;
            end = (table + 8 * addresses.len()) as u64;
        }
    }
    let align = program.sections.iter().fold(PAGE, |align, section| align.max(section.align)) as usize;
    let mut faults = Diagnostics::new();
    let pages = Pages::new(end as usize + align, |owner, memory| {
        let base = owner.next_multiple_of(align);
        let memory = &mut memory[base - owner..];
        let mut write = |offset: usize, bytes: &[u8]| memory[offset..][..bytes.len()].copy_from_slice(bytes);
        for (&number, place) in stand_ins.iter().zip((stub..).step_by(STUB_SIZE as usize)) {
            write(place, &system::stand_in(&program.symbols.list[number].name, owner).unwrap_or_default());
            addresses[number] = base + place;
        }
        for (number, definition) in program.definitions.iter().enumerate() {
            if let Some(definition) = definition {
                addresses[number] = base + starts[definition.section as usize] + definition.offset as usize;
            }
            write(table + 8 * number, &(addresses[number] as u64).to_le_bytes());
        }
        for (section, start) in program.sections.iter().zip(starts) {
            write(start, &section.bytes);
            for fixup in &section.fixups {
                let place = start + fixup.offset as usize;
                let target = addresses[fixup.symbol as usize];
                let (target, origin, size) = match fixup.kind {
                    FixupKind::Code(RelocationKind::TableEntry) => {
                        (base + table + 8 * fixup.symbol as usize, base + place, 4)
                    }
                    FixupKind::Code(_) => (target, base + place, 4),
                    FixupKind::Data { size, origin } => {
                        (target, origin.map_or(0, |origin| addresses[origin as usize]), size)
                    }
                };
                let value = (target.wrapping_sub(origin) as i64).wrapping_add(fixup.addend);
                if size == 4 && origin != 0 && i32::try_from(value).is_err() {
                    faults.push(Diagnostic::error(fixup.location, "it holds a distance that does not fit 32 bits"));
                }
                write(place, &value.to_le_bytes()[..size]);
            }
        }
        let [code, constants, _, data, _] = starts.map(|start| base - owner + start);
        [code..constants, constants..data]
    })?;
    faults.into_result().map(|()| (pages, addresses))
}
