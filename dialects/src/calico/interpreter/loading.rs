//! What a linker and a loader do before a program starts.

use irloom::prelude::*;

use super::entry_points;
use super::machine::{Argument, Datum, Machine, Run, at};
use super::memory::Kind;
use crate::calico::host;
use crate::calico::ir::*;

/// The most that all globals whose members are spelled out may take. Memory that stays zero costs nothing.
const MAX_CONTENT: u64 = 256 << 20;
/// Blocks are numbered from here on. No real address is this high.
const FIRST_LABEL: u64 = 1 << 62;

impl Machine<'_> {
    pub(super) fn module(&self) -> Run<Module> {
        Ok(self.ir.root().cast(self.ir).ok_or("only a `calico.module` can be interpreted")?)
    }

    /// Gives each symbol an address, and each global its first value. Entry points lead to `dispatcher`.
    pub(super) fn load_module(&mut self, dispatcher: usize) -> Run {
        let ir = self.ir;
        let module = self.module()?;
        host::check_allocator(ir, module)?;
        self.place_sections(module)?;
        for (op, name) in module.body.ops(ir).filter_map(|op| Some((op, op.symbol_name(ir)?))) {
            let function = op.cast::<Func>(ir);
            let bound =
                section_bound(name.bytes(ir)).and_then(|(section, is_end)| Some((self.sections.get(section)?, is_end)));
            if op.is::<Alias>(ir) || self.addresses.contains_key(&name) {
                continue;
            } else if let Some(global) = op.cast::<Global>(ir) {
                let kind = if global.constant.get(ir) { Kind::Constant } else { Kind::Global };
                let size = Layout::of(ir, global.value.get(ir).ty(ir)).size;
                let address = self.allocate(size, global.alignment(ir), kind).map_err(|stop| at(ir, op, stop))?;
                self.addresses.insert(name, address);
            } else if let Some(function) = function
                && (function.body.entry(ir).is_some() || Self::replaces(name.bytes(ir)))
            {
                self.entry_points.push(function);
            } else if let Some((section, is_end)) = bound {
                self.addresses.insert(name, if is_end { section.end } else { section.start });
            } else if let Some(address) = host::find_symbol(name.bytes(ir)) {
                self.addresses.insert(name, address as u64);
            } else if function.is_some_and(|function| function.linkage.get(ir) == Linkage::Weak)
                || op.cast::<ExternGlobal>(ir).is_some_and(|global| global.weak.get(ir))
            {
                self.addresses.insert(name, 0);
            }
        }
        let alignment = |function: &Func| function.align.get(ir).unwrap_or(0).max(16) as usize;
        let alignments: Vec<usize> = self.entry_points.iter().map(alignment).collect();
        let (code, addresses) = entry_points::build(&alignments, dispatcher)?;
        for (&function, address) in self.entry_points.iter().zip(addresses) {
            self.addresses.insert(function.name.get(ir), address);
            self.functions.insert(address, function);
        }
        self.code = Some(code);
        for alias in module.body.ops(ir).filter_map(|op| op.cast::<Alias>(ir)) {
            if let Some((target, offset)) = alias.resolve(ir)
                && let Some(name) = target.symbol_name(ir)
            {
                self.addresses.insert(alias.name.get(ir), self.address_of(name)?.wrapping_add_signed(offset));
            }
        }
        let mut budget = MAX_CONTENT;
        for global in module.body.ops(ir).filter_map(|op| op.cast::<Global>(ir)) {
            let value = global.value.get(ir);
            if matches!(Constant::of(ir, value), Some(Constant::Aggregate(_) | Constant::Bytes(_))) {
                let too_large = || {
                    format!("the initial values of the module's globals pass the limit of {} MiB", MAX_CONTENT >> 20)
                };
                budget = budget
                    .checked_sub(Layout::of(ir, value.ty(ir)).size)
                    .ok_or_else(|| at(ir, *global, too_large().into()))?;
            }
            let address = self.address_of(global.name.get(ir))?;
            self.write_constant(global.value.get(ir), address).map_err(|stop| at(ir, *global, stop))?;
        }
        Ok(())
    }

    pub(super) fn address_of(&self, name: Name) -> Run<u64> {
        Ok(*self
            .addresses
            .get(&name)
            .ok_or_else(|| format!("`@{}` is defined neither here nor in the C library", name.text(self.ir)))?)
    }

    pub(super) fn write_constant(&mut self, constant: Attribute, address: u64) -> Run {
        let ir = self.ir;
        let mut relocations = Vec::new();
        Constant::encode(
            ir,
            constant,
            self.memory.unchecked(address, Layout::of(ir, constant.ty(ir)).stored),
            &mut relocations,
        );
        for Relocation { offset, size, target } in relocations {
            let value = match target {
                Constant::Address(Address { base, offset, relative_to }) => {
                    let [base, origin] =
                        [base, relative_to].map(|symbol| symbol.map_or(Ok(0), |symbol| self.address_of(symbol.name())));
                    base?.wrapping_add_signed(offset).wrapping_sub(origin?)
                }
                Constant::BlockAddress(BlockAddress { function, label }) => self.label_address(function, label)?,
                Constant::BlockDistance(BlockDistance { function, label, origin }) => {
                    self.label_address(function, label)?.wrapping_sub(self.label_address(function, origin)?)
                }
                _ => 0,
            };
            Datum::word(value).write(self.memory.unchecked(address + offset as u64, size as u64));
        }
        Ok(())
    }

    /// Lays the globals of each named section side by side.
    fn place_sections(&mut self, module: Module) -> Run {
        let ir = self.ir;
        let globals = module.body.ops(ir).filter_map(|op| op.cast::<Global>(ir));
        let mut placed = Vec::from_iter(globals.filter_map(|global| Some((global.section.get(ir)?, global))));
        placed.sort_by(|first, second| first.0.cmp(&second.0));
        for members in placed.chunk_by(|first, second| first.0 == second.0) {
            let mut size = 0u64;
            let mut offsets = Vec::new();
            for (_, global) in members {
                let offset = size.checked_next_multiple_of(global.alignment(ir)).ok_or("a section is too large")?;
                offsets.push(offset);
                size = offset.saturating_add(Layout::of(ir, global.value.get(ir).ty(ir)).size);
            }
            let align = members.iter().fold(1, |align, (_, global)| global.alignment(ir).max(align));
            let is_constant = members.iter().all(|(_, global)| global.constant.get(ir));
            let start = self.allocate(size, align, if is_constant { Kind::Constant } else { Kind::Global })?;
            self.addresses
                .extend(members.iter().zip(offsets).map(|((_, global), offset)| (global.name.get(ir), start + offset)));
            self.sections.insert(members[0].0.clone(), start..start + size);
        }
        Ok(())
    }

    fn label_address(&mut self, function: SymbolRef<Func>, label: u32) -> Run<u64> {
        let ir = self.ir;
        let block = function
            .resolve(ir, ir.root())
            .and_then(|function| function.labelled_block(ir, label))
            .ok_or("there is no such label")?;
        if self.label_addresses[block] == 0 {
            self.label_addresses[block] = FIRST_LABEL + self.labels.len() as u64;
            self.labels.insert(self.label_addresses[block], block);
        }
        Ok(self.label_addresses[block])
    }

    fn handlers(&mut self, phase: Phase) -> Vec<u64> {
        let mut lists =
            Vec::from_iter(self.sections.iter().filter_map(|(name, place)| Some((phase.rank(name)?, place.clone()))));
        lists.sort_by_key(|list| list.0);
        let places = lists.into_iter().flat_map(|(_, place)| (place.start..place.end.saturating_sub(7)).step_by(8));
        places.map(|place| Datum::read(self.ir, Type::I64, self.memory.unchecked(place, 8)).as_u64()).collect()
    }

    /// Has the destructors run at exit, and runs the constructors on `main`'s arguments.
    pub(super) fn start_up(&mut self, arguments: &[u64; 3]) -> Run {
        for destructor in self.handlers(Phase::End) {
            self.call_library(b"__cxa_atexit", &[destructor, 0, self.owner()].map(Argument::word), Type::I32)?;
        }
        for constructor in self.handlers(Phase::Start) {
            match self.functions.get(&constructor) {
                Some(&function) if function.body.entry(self.ir).is_some() => {
                    self.invoke(function, arguments.map(Datum::word).into())?
                }
                _ => self.call_address(constructor, &arguments.map(Argument::word), None)?,
            };
        }
        Ok(())
    }
}
