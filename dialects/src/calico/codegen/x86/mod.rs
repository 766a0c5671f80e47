//! x86-64: instruction selection, the System V ABI and encoding.
//!
//! Both tiers lower each function to the same machine instructions, with the same calling convention, frame
//! and emitter. Between lowering and emitting, the optimised tier folds addresses and loads, lays out blocks
//! and allocates registers over the whole function.

mod emit;
pub mod encoder;
mod lower;
mod machine;
mod refine;
mod registers;

use gimli::X86_64;
use gimli::write::{CallFrameInstruction, CommonInformationEntry};
use irloom::{Diagnostic, Ir};
use object::elf;

use self::encoder::{Assembler, Gpr};
use super::program::{CompiledFunction, Field, Forwarder, Options, RelocationKind, Symbols, Target, Tier};
use super::regalloc;
use crate::calico::ir::Func;

pub(super) struct X86;

impl Target for X86 {
    fn compile(
        &self,
        ir: &Ir,
        symbols: &Symbols,
        function: Func,
        options: Options,
    ) -> Result<CompiledFunction, Diagnostic> {
        let at = |fault: String| Diagnostic::error(function.location(ir), fault);
        let selects = options.tier == Tier::Optimized;
        let is_located = options.debug_info.place(ir, function.location(ir)).is_some();
        let mut machine = lower::lower(ir, symbols, function, selects, is_located)?;
        // After a second return from `setjmp`, only a slot that no other value shares can be trusted.
        let optimizes = selects && !machine.calls_returns_twice;
        if selects {
            refine::refine(&mut machine);
        }
        let mut frequencies = Vec::new();
        let mut allocation = if optimizes {
            (machine.order, frequencies) = regalloc::arrange(&machine);
            regalloc::by_priority(&machine, &frequencies)
        } else {
            regalloc::quickly(&machine)
        };
        if options.checks || cfg!(debug_assertions) {
            regalloc::check(&machine, &allocation)
                .map_err(|fault| at(format!("the register allocator has a bug: {fault}")))?;
        }
        if machine.saves_all_registers {
            allocation.preserved = registers::all_preserved();
        }
        emit::emit(machine, allocation, &frequencies).map_err(at)
    }

    fn architecture(&self) -> object::Architecture {
        object::Architecture::X86_64
    }

    fn padding(&self) -> u8 {
        0xcc
    }

    fn unwinding_at_entry(&self, encoding: gimli::Encoding) -> CommonInformationEntry {
        let mut common = CommonInformationEntry::new(encoding, 1, -8, X86_64::RA);
        common.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, 8));
        common.add_instruction(CallFrameInstruction::Offset(X86_64::RA, -8));
        common
    }

    fn relocation_type(&self, field: Field<'_>) -> u32 {
        match field {
            Field::Code(RelocationKind::Address, _) | Field::Distance { size: 4 } => elf::R_X86_64_PC32,
            Field::Code(RelocationKind::Call, _) => elf::R_X86_64_PLT32,
            // Only `call`, `jmp` and a 64-bit `mov` read the table. The linker may turn each into a direct form.
            Field::Code(RelocationKind::TableEntry, [.., 0xff, _]) => elf::R_X86_64_GOTPCRELX,
            Field::Code(RelocationKind::TableEntry, _) => elf::R_X86_64_REX_GOTPCRELX,
            Field::Code(RelocationKind::ThreadEntry, _) => elf::R_X86_64_TLSGD,
            Field::Distance { .. } => elf::R_X86_64_PC64,
            Field::Address { size: 4 } => elf::R_X86_64_32,
            Field::Address { .. } => elf::R_X86_64_64,
        }
    }

    fn patch(&self, _: RelocationKind, code: &mut [u8], distance: i64) {
        code[..4].copy_from_slice(&(distance as i32).to_le_bytes());
    }

    fn forwarder(&self, Forwarder { arguments, address }: &Forwarder) -> Vec<u8> {
        let mut asm = Assembler::new();
        for &(position, value) in arguments {
            asm.mov_imm(lower::INT_ARGUMENTS[position], value as i64);
        }
        asm.mov_imm(Gpr::Rax, *address as i64);
        asm.jump_indirect(Gpr::Rax);
        asm.finish().expect("it has no labels").bytes
    }
}
