//! Compiles a module into sections and relocations, for the JIT to load or the ELF writer to save.

use gimli::write::CallFrameInstruction;
use irloom::limits::with_stack;
use irloom::{Diagnostic, Diagnostics, Ir, Location};
use rayon::prelude::*;

use super::limits::{MAX_ADDRESSES, MAX_CONTENT, MAX_SIZE};
use super::relocation::{Relocation, RelocationKind};
use super::symbols::{Destination, Symbols};
use crate::calico::ir::{Address, Constant, Func, Global, Layout, Linkage};

const FUNCTION_ALIGN: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SectionKind {
    Code,
    Constants,
    /// Constant once the loader has written addresses into it.
    Relocated,
    Data,
    Zeroed,
}

impl SectionKind {
    pub(crate) const ALL: [Self; 5] = [Self::Code, Self::Constants, Self::Relocated, Self::Data, Self::Zeroed];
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

#[derive(Debug, Default)]
pub(crate) struct Section {
    /// Empty for [`SectionKind::Zeroed`].
    pub(crate) bytes: Vec<u8>,
    pub(crate) size: u64,
    pub(crate) align: u64,
    pub(crate) fixups: Vec<Fixup>,
    /// It holds a `used` symbol, so a linker must keep it.
    pub(crate) is_retained: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Definition {
    pub(crate) section: SectionKind,
    pub(crate) offset: u64,
    pub(crate) size: u64,
    pub(crate) align: u64,
}

pub(crate) struct Program {
    pub(crate) symbols: Symbols,
    /// By symbol.
    pub(crate) definitions: Vec<Option<Definition>>,
    /// By kind.
    pub(crate) sections: [Section; 5],
    pub(crate) unwind: Vec<(Definition, Vec<(u32, CallFrameInstruction)>)>,
}

/// What a target makes of one function.
pub(crate) struct CompiledFunction {
    pub(crate) bytes: Vec<u8>,
    pub(crate) relocations: Vec<Relocation>,
    pub(crate) unwind: Vec<(u32, CallFrameInstruction)>,
    /// The symbol and offset of each labelled block.
    pub(crate) labels: Vec<(u32, u32)>,
}

impl Program {
    pub(crate) fn compile(
        ir: &Ir,
        destination: Destination,
        compile_function: impl Fn(&Symbols, Func) -> Result<CompiledFunction, Diagnostic> + Sync,
    ) -> Result<Self, Diagnostics> {
        let symbols = Symbols::collect(ir, destination)?;
        let compiled: Vec<_> = symbols
            .functions
            .par_iter()
            .map(|&(_, function)| with_stack(|| compile_function(&symbols, function)))
            .collect();
        // Which function used up the budget depends on the threads, so the fault is the module's.
        symbols.members.check().map_err(|fault| Diagnostic::error(ir.root().location(ir), fault))?;
        let definitions = vec![None; symbols.list.len()];
        let mut program = Self { symbols, definitions, sections: Default::default(), unwind: Vec::new() };
        let mut faults = Diagnostics::new();
        for ((symbol, function), emitted) in std::mem::take(&mut program.symbols.functions).into_iter().zip(compiled) {
            faults.extend(emitted.and_then(|emitted| program.add_function(ir, symbol, function, emitted)).err());
        }
        for (symbol, global) in std::mem::take(&mut program.symbols.globals) {
            let added = with_stack(|| program.add_global(ir, symbol, global, destination));
            if let Err(fault) = added {
                // Past a limit, each further global would only repeat it.
                faults.push(Diagnostic::error(global.location(ir), fault));
                break;
            }
        }
        faults.into_result().map(|()| program)
    }

    fn reserve(&mut self, symbol: u32, kind: SectionKind, size: u64, align: u64) -> Result<Definition, String> {
        let total: u64 = self.sections.iter().map(|section| section.size + section.align).sum();
        if total + size + 2 * align > MAX_SIZE {
            return Err("the module's code and data do not fit 2 GiB".into());
        }
        let content: u64 = self.sections.iter().map(|section| section.bytes.len() as u64).sum();
        if kind != SectionKind::Zeroed && content + size + align > MAX_CONTENT {
            return Err(format!(
                "the module's code, constants and initial values pass the limit of {} MiB; only a variable that starts as zero may be larger",
                MAX_CONTENT >> 20
            ));
        }
        let section = &mut self.sections[kind as usize];
        let definition = Definition { section: kind, offset: section.size.next_multiple_of(align), size, align };
        (section.size, section.align) = (definition.offset + size.max(1), section.align.max(align));
        if kind != SectionKind::Zeroed {
            section.bytes.resize(section.size as usize, if kind == SectionKind::Code { 0xcc } else { 0 });
        }
        self.definitions[symbol as usize] = Some(definition);
        Ok(definition)
    }

    fn add_function(
        &mut self,
        ir: &Ir,
        symbol: u32,
        function: Func,
        emitted: CompiledFunction,
    ) -> Result<(), Diagnostic> {
        let (bytes, location) = (&emitted.bytes, function.location(ir));
        let align = FUNCTION_ALIGN.max(function.align.get(ir).unwrap_or(0).into());
        let definition = (self.reserve(symbol, SectionKind::Code, bytes.len() as u64, align))
            .map_err(|fault| Diagnostic::error(location, fault))?;
        let section = &mut self.sections[SectionKind::Code as usize];
        section.is_retained |= function.used.get(ir);
        section.bytes[definition.offset as usize..][..bytes.len()].copy_from_slice(bytes);
        section.fixups.extend(emitted.relocations.iter().map(|relocation| Fixup {
            offset: definition.offset + u64::from(relocation.offset),
            kind: FixupKind::Code(relocation.kind),
            symbol: relocation.symbol,
            addend: relocation.addend,
            location,
        }));
        // A labelled block that nothing reaches has no code, but still needs an address.
        let unreached = self.symbols.labels_of(symbol).map(|label| (label, 0));
        for (label, offset) in unreached.chain(emitted.labels) {
            let offset = definition.offset + u64::from(offset);
            self.definitions[label as usize] = Some(Definition { offset, size: 0, ..definition });
        }
        self.unwind.push((definition, emitted.unwind));
        Ok(())
    }

    fn add_global(&mut self, ir: &Ir, symbol: u32, global: Global, destination: Destination) -> Result<(), String> {
        let value = global.value.get(ir);
        let align = global.alignment(ir);
        let is_constant = global.constant.get(ir);
        let size = Layout::of(ir, value.ty(ir)).size;
        let is_zero =
            matches!(Constant::of(ir, value), Some(Constant::Zero | Constant::Undef | Constant::Int([0, 0, 0, 0])));
        if destination == Destination::Object && global.linkage.get(ir) == Linkage::Common {
            self.definitions[symbol as usize] =
                Some(Definition { section: SectionKind::Zeroed, offset: 0, size, align });
            return Ok(());
        }
        let kind = match is_constant {
            false if is_zero => SectionKind::Zeroed,
            false => SectionKind::Data,
            true if size > 0 && Constant::needs_relocation(ir, value) => SectionKind::Relocated,
            true => SectionKind::Constants,
        };
        let start = self.reserve(symbol, kind, size, align)?.offset;
        let section = &mut self.sections[kind as usize];
        section.is_retained |= global.used.get(ir);
        let mut relocations = Vec::new();
        if !is_zero {
            Constant::encode(ir, value, &mut section.bytes[start as usize..], &mut relocations);
        }
        if section.fixups.len() + relocations.len() > MAX_ADDRESSES {
            return Err(format!("the module's globals pass the limit of {MAX_ADDRESSES} addresses"));
        }
        for relocation in relocations {
            let (symbol, addend, origin) = match relocation.target {
                Constant::Address(Address { base: Some(base), offset, relative_to }) => {
                    let origin = relative_to.map(|origin| self.symbols.named(origin.name())).transpose()?;
                    (self.symbols.named(base.name())?, offset, origin)
                }
                Constant::BlockAddress(block) => (self.symbols.label(block.function.name(), block.label)?, 0, None),
                _ => return Err("it holds an address without a symbol".into()),
            };
            let offset = start + relocation.offset as u64;
            let kind = FixupKind::Data { size: relocation.size, origin };
            section.fixups.push(Fixup { offset, kind, symbol, addend, location: global.location(ir) });
        }
        Ok(())
    }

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
