//! `.eh_frame`.

use gimli::write::{EhFrame, FrameDescriptionEntry, FrameTable};

use super::table::{Table, address_of};
use crate::calico::codegen::program::{Destination, Program};

/// It takes the functions' rules out of the program.
pub(crate) fn unwind_table(program: &mut Program) -> Result<Table, String> {
    let encoding = gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 1 };
    let mut common = program.target.unwinding_at_entry(encoding);
    if program.symbols.destination == Destination::Object {
        common.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    }
    let mut frames = FrameTable::default();
    let common = frames.add_cie(common);
    for function in &mut program.functions {
        let mut entry = FrameDescriptionEntry::new(address_of(function.definition), function.definition.size as u32);
        for (offset, rule) in std::mem::take(&mut function.unwind) {
            entry.add_instruction(offset, rule);
        }
        frames.add_fde(common, entry);
    }
    let mut table = EhFrame(Table::new());
    frames.write_eh_frame(&mut table).map_err(|fault| format!("cannot write the unwind table: {fault}"))?;
    Ok(table.0)
}
