//! DWARF's line table, and an entry for each function in it.

use gimli::SectionId;
use gimli::write::{Address, AttributeValue, DwarfUnit, FileId, LineProgram, LineString, Range, RangeList, Sections};
use hashbrown::HashMap;
use irloom::{Context, Source};

use super::table::{Table, address_of};
use crate::calico::codegen::program::{PlacedFunction, Program};

const ENCODING: gimli::Encoding = gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 4 };

struct Describer<'a> {
    context: &'a Context,
    program: &'a Program,
    dwarf: DwarfUnit,
    files: HashMap<Source, FileId>,
}

/// The sections that describe the functions which have places. If none has, there are none.
pub(crate) fn line_tables(context: &Context, program: &Program) -> Result<Vec<(SectionId, Table)>, String> {
    let place = |function: &PlacedFunction| program.debug_info.place(context, function.location);
    let Some((first_source, ..)) = program.functions.iter().find_map(place) else { return Ok(Vec::new()) };
    let name = first_source.name(context);
    // A debugger looks for relative names from here.
    let folder = std::env::current_dir().map_or(b".".into(), |folder| folder.into_os_string().into_encoded_bytes());
    let mut dwarf = DwarfUnit::new(ENCODING);
    let (own_folder, own_name) = (LineString::String(folder.clone()), LineString::String(name.into()));
    dwarf.unit.line_program =
        LineProgram::new(ENCODING, gimli::LineEncoding::default(), own_folder, None, own_name, None);
    let mut describer = Describer { context, program, dwarf, files: HashMap::new() };
    let mut ranges = Vec::new();
    for function in &program.functions {
        if let Some((source, line, _)) = place(function) {
            describer.add_rows(function, source, line);
            describer.add_entry(function, source, line);
            ranges
                .push(Range::StartLength { begin: address_of(function.definition), length: function.definition.size });
        }
    }
    let mut dwarf = describer.dwarf;
    let ranges = dwarf.unit.ranges.add(RangeList(ranges));
    let root = dwarf.unit.root();
    let unit = dwarf.unit.get_mut(root);
    unit.set(gimli::DW_AT_producer, AttributeValue::String(b"calico".into()));
    unit.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_C99));
    unit.set(gimli::DW_AT_name, AttributeValue::String(name.into()));
    unit.set(gimli::DW_AT_comp_dir, AttributeValue::String(folder));
    unit.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    unit.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    let mut sections = Sections::new(Table::new());
    let mut tables = Vec::new();
    let keep = |id, table: &mut Table| {
        if !table.bytes.slice().is_empty() {
            tables.push((id, std::mem::replace(table, Table::new())));
        }
        Ok(())
    };
    let written = dwarf.write(&mut sections).and_then(|()| sections.for_each_mut(keep));
    written.map(|()| tables).map_err(|fault| format!("cannot write the line table: {fault}"))
}

impl Describer<'_> {
    fn file(&mut self, source: Source) -> FileId {
        let lines = &mut self.dwarf.unit.line_program;
        *self.files.entry(source).or_insert_with(|| {
            lines.add_file(LineString::String(source.name(self.context).into()), lines.default_directory(), None)
        })
    }

    fn add_row(&mut self, offset: u32, (source, line, column): (Source, u32, u32), ends_prologue: bool) {
        let file = self.file(source);
        let lines = &mut self.dwarf.unit.line_program;
        let row = lines.row();
        row.address_offset = offset.into();
        row.file = file;
        row.line = line.into();
        row.column = column.into();
        row.prologue_end = ends_prologue;
        lines.generate_row();
    }

    fn add_rows(&mut self, function: &PlacedFunction, source: Source, line: u32) {
        self.dwarf.unit.line_program.begin_sequence(Some(address_of(function.definition)));
        self.add_row(0, (source, line, 0), false);
        let mut is_first = true;
        // Of several places that begin at one offset, only the last has code.
        for same_start in function.places.chunk_by(|first, second| first.0 == second.0) {
            let place = same_start.iter().rev().find_map(|place| self.program.debug_info.place(self.context, place.1));
            if let Some(place) = place {
                self.add_row(same_start[0].0, place, std::mem::take(&mut is_first));
            }
        }
        self.dwarf.unit.line_program.end_sequence(function.definition.size);
    }

    fn add_entry(&mut self, function: &PlacedFunction, source: Source, line: u32) {
        let (file, symbol) = (self.file(source), &self.program.symbols.list[function.symbol as usize]);
        let unit = &mut self.dwarf.unit;
        let entry = unit.add(unit.root(), gimli::DW_TAG_subprogram);
        let entry = unit.get_mut(entry);
        entry.set(gimli::DW_AT_name, AttributeValue::String(symbol.name.clone()));
        entry.set(gimli::DW_AT_external, AttributeValue::Flag(!symbol.linkage.is_local()));
        entry.set(gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
        entry.set(gimli::DW_AT_decl_line, AttributeValue::Udata(line.into()));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(address_of(function.definition)));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(function.definition.size));
    }
}
