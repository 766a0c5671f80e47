//! Compiles a module's functions, and puts them and its globals into sections.

use hashbrown::HashMap;
use irloom::limits::with_stack;
use irloom::{Attribute, Diagnostic, Diagnostics, Ir, Location, ensure};
use rayon::prelude::*;

use super::limits::{MAX_ADDRESSES, MAX_CONTENT, MAX_SIZE};
use super::options::{Destination, Options};
use super::sections::{Definition, Fixup, FixupKind, PlacedFunction, Program, Section, SectionKind};
use super::symbols::Symbols;
use super::target::{CompiledFunction, Target};
use crate::calico::ir::{Address, Alias, BlockDistance, Constant, Func, Global, Layout, Linkage, Relocation};

struct Assembly<'a> {
    ir: &'a Ir,
    program: Program,
    /// The index of each section that has a name.
    named: HashMap<String, usize>,
    /// Of all sections, of those that are not zeroed, and the addresses in globals, as far as the limits go.
    size: u64,
    content: u64,
    address_count: usize,
}

impl Program {
    pub(crate) fn compile(
        ir: &Ir,
        target: &'static dyn Target,
        destination: Destination,
        options: Options,
    ) -> Result<Self, Diagnostics> {
        let mut symbols = Symbols::collect(ir, destination)?;
        let (functions, globals) = (std::mem::take(&mut symbols.functions), std::mem::take(&mut symbols.globals));
        let compile = |&(_, function): &(u32, Func)| with_stack(|| target.compile(ir, &symbols, function, options));
        let compiled: Vec<_> = functions.par_iter().map(compile).collect();
        // Which function used up the budget depends on the threads, so the fault is the module's.
        symbols.members.check().map_err(|fault| Diagnostic::error(ir.root().location(ir), fault))?;

        let (first_import, aliases) = (symbols.list.len() as u32, std::mem::take(&mut symbols.aliases));
        let program = Self {
            target,
            debug_info: options.debug_info,
            definitions: vec![None; symbols.list.len()],
            symbols,
            sections: SectionKind::ALL.map(|kind| Section::new(kind, None)).into(),
            functions: Vec::with_capacity(functions.len()),
        };
        let mut assembly = Assembly { ir, program, named: HashMap::new(), size: 0, content: 0, address_count: 0 };
        let mut faults = Diagnostics::new();
        for ((symbol, function), compiled) in functions.into_iter().zip(compiled) {
            let at = |fault| Diagnostic::error(function.location(ir), fault);
            faults.extend(
                compiled
                    .and_then(|compiled| assembly.add_function(symbol, function, compiled, first_import).map_err(at))
                    .err(),
            );
        }
        faults.into_result()?;
        // Past a limit, each further global would only repeat it.
        for (symbol, global) in globals {
            with_stack(|| assembly.add_global(symbol, global))
                .map_err(|fault| Diagnostic::error(global.location(ir), fault))?;
        }
        for (symbol, alias) in aliases {
            assembly.add_alias(symbol, alias).map_err(|fault| Diagnostic::error(alias.location(ir), fault))?;
        }
        let mut program = assembly.program;
        program.definitions.resize(program.symbols.list.len(), None);
        Ok(program)
    }
}

impl Assembly<'_> {
    /// The index of the section with this name, or else of the usual one. A named one is made to allow `kind`.
    fn section(&mut self, kind: SectionKind, name: Option<String>) -> Result<usize, String> {
        let Some(name) = name else { return Ok(kind as usize) };
        let (kind, sections) = (kind.min(SectionKind::Data), &mut self.program.sections);
        let index = *self.named.entry(name.clone()).or_insert(sections.len());
        if index == sections.len() {
            sections.push(Section::new(kind, Some(name.clone())));
        }
        let own = &mut sections[index].kind;
        ensure!(
            (*own == SectionKind::Code) == (kind == SectionKind::Code),
            "the section `{name}` cannot hold both functions and globals"
        );
        *own = kind.max(*own);
        Ok(index)
    }

    fn reserve(&mut self, symbol: u32, index: usize, size: u64, align: u64) -> Result<Definition, String> {
        let program = &mut self.program;
        let section = &mut program.sections[index];
        let definition = Definition { section: index, offset: section.size.next_multiple_of(align), size, align };
        // A program may walk over a named section as an array, so there an empty global takes no room.
        let end = definition.offset + if section.name.is_some() { size } else { size.max(1) };
        self.size += end - section.size + align.saturating_sub(section.align);
        ensure!(self.size + align <= MAX_SIZE, "the module's code and data do not fit 2 GiB");
        if !section.kind.is_zeroed() {
            self.content += end - section.size;
            ensure!(
                self.content + align <= MAX_CONTENT,
                "the module's code, constants and initial values pass the limit of {} MiB; only a variable that starts as zero may be larger",
                MAX_CONTENT >> 20
            );
            section
                .bytes
                .resize(end as usize, if section.kind == SectionKind::Code { program.target.padding() } else { 0 });
        }
        section.size = end;
        section.align = section.align.max(align);
        program.definitions.resize(program.symbols.list.len(), None);
        program.definitions[symbol as usize] = Some(definition);
        Ok(definition)
    }

    fn add_function(
        &mut self,
        symbol: u32,
        function: Func,
        compiled: CompiledFunction,
        first_import: u32,
    ) -> Result<(), String> {
        let CompiledFunction { bytes, align, relocations, imports, unwind, places, labels } = compiled;
        let (ir, location) = (self.ir, function.location(self.ir));
        let align = align.max(function.align.get(ir).unwrap_or(0)).into();
        let index = self.section(SectionKind::Code, function.section.get(ir))?;
        let definition = self.reserve(symbol, index, bytes.len() as u64, align)?;
        let program = &mut self.program;
        let imports = Vec::from_iter(imports.into_iter().map(|name| program.symbols.import(name)));
        let section = &mut program.sections[index];
        section.is_retained |= function.used.get(ir);
        section.bytes[definition.offset as usize..][..bytes.len()].copy_from_slice(&bytes);
        section.fixups.extend(
            relocations.iter().map(|relocation| Fixup {
                offset: definition.offset + u64::from(relocation.offset),
                kind: FixupKind::Code(relocation.kind),
                symbol: relocation
                    .symbol
                    .checked_sub(first_import)
                    .map_or(relocation.symbol, |import| imports[import as usize]),
                addend: relocation.addend,
                location,
            }),
        );
        // A labelled block that nothing reaches has no code, but still needs an address.
        let unreached = program.symbols.labels_of(symbol).map(|label| (label, 0));
        for (label, offset) in unreached.chain(labels) {
            let offset = definition.offset + u64::from(offset);
            program.definitions[label as usize] = Some(Definition { offset, size: 0, ..definition });
        }
        program.functions.push(PlacedFunction { symbol, definition, location, unwind, places });
        Ok(())
    }

    fn add_global(&mut self, mut symbol: u32, global: Global) -> Result<(), String> {
        let ir = self.ir;
        let (value, align) = (global.value.get(ir), global.alignment(ir));
        let size = Layout::of(ir, value.ty(ir)).size;
        let is_zero =
            matches!(Constant::of(ir, value), Some(Constant::Zero | Constant::Undef | Constant::Int([0, 0, 0, 0])));
        let is_in_object = self.program.symbols.destination == Destination::Object;
        if is_in_object && global.linkage.get(ir) == Linkage::Common {
            self.program.definitions[symbol as usize] =
                Some(Definition { section: SectionKind::Zeroed as usize, offset: 0, size, align });
            return Ok(());
        }
        let kind = match (global.thread_local.get(ir) && is_in_object, global.constant.get(ir)) {
            (true, _) if is_zero => SectionKind::ThreadZeroed,
            (true, _) => SectionKind::ThreadData,
            (_, false) if is_zero => SectionKind::Zeroed,
            (_, false) => SectionKind::Data,
            _ if size > 0 && Constant::needs_relocation(ir, value) => SectionKind::Relocated,
            _ => SectionKind::Constants,
        };
        if global.thread_local.get(ir) && !is_in_object {
            symbol = self.add_thread_record(symbol, size, align, global.location(ir))?;
        }
        let index = self.section(kind, global.section.get(ir))?;
        let definition = self.reserve(symbol, index, size, align)?;
        self.program.sections[index].is_retained |= global.used.get(ir);
        if is_zero { Ok(()) } else { self.write(definition, value, global.location(ir)) }
    }

    /// In memory, a thread-local symbol is the record from which the compiler's library makes each thread's variable: a
    /// size, an alignment, a word of its own, and the address of the first value. Gives a symbol for that value.
    fn add_thread_record(&mut self, symbol: u32, size: u64, align: u64, location: Location) -> Result<u32, String> {
        let first_value = self.program.symbols.add_implied(Vec::new(), Linkage::Private);
        let Definition { section, offset, .. } = self.reserve(symbol, SectionKind::Data as usize, 32, 8)?;
        let section = &mut self.program.sections[section];
        section.bytes[offset as usize..][..16].copy_from_slice([size, align].map(u64::to_le_bytes).as_flattened());
        let kind = FixupKind::Data { size: 8, origin: None };
        section.fixups.push(Fixup { offset: offset + 24, kind, symbol: first_value, addend: 0, location });
        Ok(first_value)
    }

    fn write(
        &mut self,
        Definition { section, offset: start, .. }: Definition,
        value: Attribute,
        location: Location,
    ) -> Result<(), String> {
        let Program { symbols, definitions, sections, .. } = &mut self.program;
        let section = &mut sections[section];
        let mut relocations = Vec::new();
        Constant::encode(self.ir, value, &mut section.bytes[start as usize..], &mut relocations);
        self.address_count += relocations.len();
        ensure!(
            self.address_count <= MAX_ADDRESSES,
            "the module's globals pass the limit of {MAX_ADDRESSES} addresses"
        );
        for Relocation { offset, size, target } in relocations {
            let offset = start + offset as u64;
            let (symbol, addend, origin) = match target {
                Constant::Address(Address { base: Some(base), offset, relative_to }) => {
                    let origin = relative_to.map(|origin| symbols.named(origin.name())).transpose()?;
                    (symbols.named(base.name())?, offset, origin)
                }
                Constant::BlockAddress(block) => (symbols.label(block.function.name(), block.label)?, 0, None),
                Constant::BlockDistance(BlockDistance { function, label, origin }) => {
                    let place = |label| {
                        symbols
                            .label(function.name(), label)
                            .map(|own| definitions[own as usize].map_or(0, |own| own.offset))
                    };
                    let distance = place(label)?.wrapping_sub(place(origin)?);
                    section.bytes[offset as usize..][..size].copy_from_slice(&distance.to_le_bytes()[..size]);
                    continue;
                }
                _ => return Err("it holds an address without a symbol".into()),
            };
            let is_thread_local = |symbol: u32| symbols.list[symbol as usize].is_thread_local;
            ensure!(
                !is_thread_local(symbol) && !origin.is_some_and(is_thread_local),
                "it cannot hold the address of a `thread_local` global, which each thread has its own of"
            );
            section.fixups.push(Fixup { offset, kind: FixupKind::Data { size, origin }, symbol, addend, location });
        }
        Ok(())
    }

    fn add_alias(&mut self, symbol: u32, alias: Alias) -> Result<(), String> {
        let Program { symbols, definitions, .. } = &mut self.program;
        let target = alias.resolve(self.ir).and_then(|(target, offset)| Some((target.symbol_name(self.ir)?, offset)));
        let (name, offset) = target.ok_or("it leads to no definition")?;
        let target = symbols.named(name)? as usize;
        let whole = definitions[target].filter(|_| symbols.list[target].linkage != Linkage::Common);
        let whole = whole.ok_or("it must lead to a definition that is not `common`")?;
        let offset = u64::try_from(offset)
            .ok()
            .filter(|&offset| offset <= whole.size)
            .ok_or("it lies outside what it leads to")?;
        ensure!(
            offset == 0 || !symbols.list[target].is_thread_local,
            "it cannot name a part of a `thread_local` global"
        );
        definitions[symbol as usize] =
            Some(Definition { offset: whole.offset + offset, size: whole.size - offset, ..whole });
        symbols.list[symbol as usize].is_function = symbols.list[target].is_function;
        Ok(())
    }
}
