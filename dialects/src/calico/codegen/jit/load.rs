//! Lays a program out in memory and resolves its symbols.

use std::ops::Range;

use hashbrown::HashMap;
use irloom::{Diagnostic, Diagnostics, Ir, Location};

use super::system::{self, Pages};
use crate::calico::codegen::program::{FixupKind, Program, RelocationKind, SectionKind};
use crate::calico::ir::{Linkage, Phase, section_bound};

const PAGE: usize = 4096;
const STUB_SIZE: usize = 32;

pub(super) struct Loaded {
    pub(super) pages: Pages,
    /// The address of each symbol, and of each section.
    pub(super) symbols: Vec<usize>,
    pub(super) sections: Vec<usize>,
    pub(super) constructors: Vec<usize>,
    pub(super) destructors: Vec<usize>,
}

/// Where a symbol is.
#[derive(Clone, Copy)]
enum Place {
    Outside(usize),
    /// In the section with this index, at this offset.
    Inside(usize, usize),
    /// It is the stand-in with this number.
    Stub(usize),
}

/// Offsets in the memory: code and the stand-ins; constants and the table of addresses; variables. Each group starts a page.
struct Plan {
    sections: Vec<usize>,
    stubs: usize,
    table: usize,
    executable: Range<usize>,
    constant: Range<usize>,
    size: usize,
}

impl Plan {
    fn new(program: &Program, stub_count: usize) -> Self {
        let mut sections = vec![0; program.sections.len()];
        let mut place = |kinds: &[SectionKind], mut end: usize| {
            for (section, start) in
                program.sections.iter().zip(&mut sections).filter(|(own, _)| kinds.contains(&own.kind))
            {
                *start = end.next_multiple_of(section.align as usize);
                end = *start + section.size as usize;
            }
            end.next_multiple_of(8)
        };
        let stubs = place(&[SectionKind::Code], 0);
        let constants = (stubs + STUB_SIZE * stub_count).next_multiple_of(PAGE);
        let table = place(&[SectionKind::Constants, SectionKind::Relocated], constants);
        let variables = (table + 8 * program.definitions.len()).next_multiple_of(PAGE);
        let size = place(&[SectionKind::Data, SectionKind::Zeroed], variables);
        Self { sections, stubs, table, executable: 0..constants, constant: constants..variables, size }
    }
}

fn find_symbols(ir: &Ir, program: &Program, host: &HashMap<Vec<u8>, usize>) -> Result<Vec<Place>, Diagnostics> {
    let mut missing = Diagnostics::new();
    let mut places = Vec::with_capacity(program.definitions.len());
    let mut stub_count = 0;
    let bound = |name: &[u8]| {
        let (name, is_end) = section_bound(name)?;
        let index = program.sections.iter().position(|section| section.name.as_deref() == Some(name))?;
        Some(Place::Inside(index, if is_end { program.sections[index].size as usize } else { 0 }))
    };
    for ((symbol, definition), is_referenced) in
        program.symbols.list.iter().zip(&program.definitions).zip(program.referenced())
    {
        let mut refuse = |reason: &str| {
            let location = symbol.op.map_or(Location::UNKNOWN, |op| op.location(ir));
            missing.push(Diagnostic::error(location, format!("`@{}` {reason}", String::from_utf8_lossy(&symbol.name))));
            Place::Outside(0)
        };
        places.push(match definition {
            Some(definition) => Place::Inside(definition.section, definition.offset as usize),
            None if !is_referenced => Place::Outside(0),
            None if symbol.is_thread_local => refuse("is `thread_local`, so the JIT needs the module to define it"),
            None if let Some(&address) = host.get(&symbol.name) => Place::Outside(address),
            None if let Some(place) = bound(&symbol.name) => place,
            None if system::stand_in(&symbol.name, 0).is_some() => {
                stub_count += 1;
                Place::Stub(stub_count - 1)
            }
            None if let Some(address) = system::find_symbol(&symbol.name) => Place::Outside(address),
            None if symbol.linkage == Linkage::Weak => Place::Outside(0),
            None => refuse("is not defined in the module, by the host or in the C library"),
        });
    }
    missing.into_result().map(|()| places)
}

/// The functions that the sections of a phase list, once `memory` is relocated.
fn handlers(program: &Program, plan: &Plan, memory: &[u8], phase: Phase) -> Vec<usize> {
    let sections = program.sections.iter().zip(&plan.sections);
    let mut lists = Vec::from_iter(sections.filter_map(|(section, &start)| {
        Some((phase.rank(section.name.as_ref()?)?, &memory[start..][..section.size as usize]))
    }));
    lists.sort_by_key(|list| list.0);
    lists.iter().flat_map(|list| list.1.as_chunks().0).map(|&word| u64::from_le_bytes(word) as usize).collect()
}

/// Copies the sections into `memory`, which is at `base`, and gives them the addresses of the symbols.
fn relocate(
    program: &Program,
    plan: &Plan,
    symbols: &[usize],
    base: usize,
    memory: &mut [u8],
) -> Result<(), Diagnostics> {
    let mut faults = Diagnostics::new();
    for (entry, &address) in memory[plan.table..].as_chunks_mut().0.iter_mut().zip(symbols) {
        *entry = (address as u64).to_le_bytes();
    }
    for (section, &start) in program.sections.iter().zip(&plan.sections) {
        memory[start..][..section.bytes.len()].copy_from_slice(&section.bytes);
        for fixup in &section.fixups {
            let place = start + fixup.offset as usize;
            let target = match fixup.kind {
                FixupKind::Code(RelocationKind::TableEntry) => base + plan.table + 8 * fixup.symbol as usize,
                _ => symbols[fixup.symbol as usize],
            };
            let from = |origin: usize| (target.wrapping_sub(origin) as i64).wrapping_add(fixup.addend);
            match fixup.kind {
                FixupKind::Code(kind) => program.target.patch(kind, &mut memory[place..], from(base + place)),
                FixupKind::Data { size, origin } => {
                    let value = from(origin.map_or(0, |origin| symbols[origin as usize]));
                    if size == 4 && origin.is_some() && i32::try_from(value).is_err() {
                        faults.push(Diagnostic::error(fixup.location, "it holds a distance that does not fit 32 bits"));
                    }
                    memory[place..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
                }
            }
        }
    }
    faults.into_result()
}

pub(super) fn load(ir: &Ir, program: &Program, host: &HashMap<Vec<u8>, usize>) -> Result<Loaded, Diagnostics> {
    let places = find_symbols(ir, program, host)?;
    let plan = Plan::new(program, places.iter().filter(|place| matches!(place, Place::Stub(_))).count());
    let align = program.sections.iter().fold(PAGE, |align, section| align.max(section.align as usize));
    let [mut symbols, mut sections, mut constructors, mut destructors] = [const { Vec::new() }; 4];
    let mut relocated = Ok(());
    let pages = Pages::new(plan.size + align, |owner, memory| {
        let base = owner.next_multiple_of(align);
        let memory = &mut memory[base - owner..];
        sections.extend(plan.sections.iter().map(|start| base + start));
        for (place, symbol) in places.iter().zip(&program.symbols.list) {
            symbols.push(match *place {
                Place::Outside(address) => address,
                Place::Inside(section, offset) => sections[section] + offset,
                Place::Stub(number) => {
                    let start = plan.stubs + STUB_SIZE * number;
                    let code = system::stand_in(&symbol.name, owner)
                        .map(|own| program.target.forwarder(&own))
                        .unwrap_or_default();
                    memory[start..][..code.len()].copy_from_slice(&code);
                    base + start
                }
            });
        }
        relocated = relocate(program, &plan, &symbols, base, memory);
        constructors = handlers(program, &plan, memory, Phase::Start);
        destructors = handlers(program, &plan, memory, Phase::End);
        [&plan.executable, &plan.constant].map(|part| base - owner + part.start..base - owner + part.end)
    })?;
    relocated.map(|()| Loaded { pages, symbols, sections, constructors, destructors })
}
