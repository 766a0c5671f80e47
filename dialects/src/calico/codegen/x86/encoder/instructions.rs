//! The forms of the instructions, and the prefixes, ModRM and SIB bytes that they share.

use super::labels::{Assembler, Label, Target};
use super::operands::{Base, Gpr, Mem, Rm, Size, Xmm, XmmRm};
use super::tables::{
    Alu, Binary, Condition, Opcode, Plain, Precision, Shift, Sse, SseImm, SseShift, SseStore, Unary, X87, X87Memory,
};
use crate::calico::codegen::program::RelocationKind;

const LOCK: u8 = 0xf0;
const REX: u8 = 0x40;
const REX_W: u8 = 0x48;

/// The value of an immediate, and how many bytes it takes.
type Immediate = (i32, u32);
const NO_IMMEDIATE: Immediate = (0, 0);

/// Without a REX prefix, the numbers of `spl` to `dil` mean `ah` to `bh`.
fn byte_rex(size: Size, operand: impl Into<Rm>) -> u8 {
    match operand.into() {
        Rm::Register(register) if size == Size::Byte && register >= Gpr::Rsp => REX,
        _ => 0,
    }
}

fn size_prefixes(size: Size) -> (u8, u8) {
    (if size == Size::Word { 0x66 } else { 0 }, if size == Size::Qword { REX_W } else { 0 })
}

/// The byte form of an instruction is even, and the wider forms follow it.
fn sized(opcode: u16, size: Size) -> u16 {
    opcode | u16::from(size != Size::Byte)
}

fn full_immediate(value: i32, size: Size) -> Immediate {
    (value, size.bytes().min(4))
}

#[track_caller]
fn require(size: Size, least: Size) {
    assert!(size >= least, "the instruction has no form of {} bits", size.bits());
}

fn numbered(operand: impl Into<XmmRm>) -> Rm {
    match operand.into() {
        XmmRm::Register(register) => Rm::Register(Gpr::ALL[register as usize]),
        XmmRm::Memory(memory) => Rm::Memory(memory),
    }
}

impl Assembler {
    fn encode(&mut self, (prefix, opcode): Opcode, mut rex: u8, reg: u8, rm: Rm, (value, length): Immediate) {
        let extension = |register: Gpr, bit: u8| if register >= Gpr::R8 { REX | bit } else { 0 };
        rex |= if reg >= 8 { REX | 4 } else { 0 };
        rex |= match rm {
            Rm::Register(register) => extension(register, 1),
            Rm::Memory(Mem { base, index, .. }) => {
                let base = if let Base::Register(base) = base { extension(base, 1) } else { 0 };
                base | index.map_or(0, |(index, _)| extension(index, 2))
            }
        };
        if prefix != 0 {
            self.bytes.push(prefix);
        }
        if rex != 0 {
            self.bytes.push(rex);
        }
        if opcode > 0xff {
            self.bytes.push(0x0f);
        }
        let reg = (reg & 7) << 3;
        match rm {
            Rm::Register(register) => self.bytes.extend_from_slice(&[opcode as u8, 0xc0 | reg | register as u8 & 7]),
            Rm::Memory(memory) => {
                self.bytes.push(opcode as u8);
                self.address(reg, memory, length);
            }
        }
        match length {
            0 => {}
            1 => self.bytes.push(value as u8),
            2 => self.bytes.extend_from_slice(&(value as u16).to_le_bytes()),
            _ => self.bytes.extend_from_slice(&value.to_le_bytes()),
        }
    }

    fn address(&mut self, reg: u8, memory: Mem, immediate_length: u32) {
        let Mem { base, index, displacement } = memory;
        let scaled_index = index.map_or(4 << 3, |(index, scale)| (scale as u8) << 6 | (index as u8 & 7) << 3);
        let target = match base {
            Base::Register(base) => {
                let base = base as u8 & 7;
                // With no displacement, the number of `rbp` means that there is no base.
                let mode = match displacement {
                    0 if base != 5 => 0,
                    -128..=127 => 0x40,
                    _ => 0x80,
                };
                if index.is_some() || base == 4 {
                    self.bytes.extend_from_slice(&[mode | reg | 4, scaled_index | base]);
                } else {
                    self.bytes.push(mode | reg | base);
                }
                match mode {
                    0x40 => self.bytes.push(displacement as u8),
                    0x80 => self.bytes.extend_from_slice(&displacement.to_le_bytes()),
                    _ => {}
                }
                return;
            }
            Base::None => {
                self.bytes.extend_from_slice(&[reg | 4, scaled_index | 5]);
                return self.bytes.extend_from_slice(&displacement.to_le_bytes());
            }
            Base::Label(label) => Target::Label(label),
            Base::Symbol(symbol) => Target::Symbol(symbol, RelocationKind::Address),
            Base::TableEntry(symbol) => Target::Symbol(symbol, RelocationKind::TableEntry),
        };
        self.bytes.push(reg | 5);
        self.field(target, i64::from(displacement) - 4 - i64::from(immediate_length));
    }

    /// An integer instruction with a register in the `reg` field.
    #[inline]
    fn with_register(&mut self, opcode: u16, size: Size, register: Gpr, rm: Rm, immediate: Immediate) {
        let (prefix, rex) = size_prefixes(size);
        let rex = rex | byte_rex(size, register) | byte_rex(size, rm);
        self.encode((prefix, opcode), rex, register as u8, rm, immediate);
    }

    /// An integer instruction with more of its opcode in the `reg` field.
    #[inline]
    fn with_digit(&mut self, opcode: u16, digit: u8, size: Size, rm: Rm, immediate: Immediate) {
        let (prefix, rex) = size_prefixes(size);
        self.encode((prefix, opcode), rex | byte_rex(size, rm), digit, rm, immediate);
    }

    /// An instruction with the register in the last byte of its opcode.
    fn in_opcode(&mut self, opcode: u16, size: Size, register: Gpr) {
        let (prefix, rex) = size_prefixes(size);
        let rex = rex | byte_rex(size, register) | if register >= Gpr::R8 { REX | 1 } else { 0 };
        self.bytes.extend([prefix, rex, (opcode >> 8) as u8].into_iter().filter(|&byte| byte != 0));
        self.bytes.push(opcode as u8 | register as u8 & 7);
    }

    /// An instruction without operands.
    pub fn plain(&mut self, op: Plain) {
        self.bytes.extend_from_slice(op.row());
    }

    /// `ret`.
    pub fn ret(&mut self) {
        self.plain(Plain::Ret);
    }

    /// `op target, source`.
    pub fn alu(&mut self, op: Alu, size: Size, target: Gpr, source: impl Into<Rm>) {
        self.with_register(sized(u16::from(op.row()) << 3 | 2, size), size, target, source.into(), NO_IMMEDIATE);
    }

    /// `op [target], source`.
    pub fn alu_memory(&mut self, op: Alu, size: Size, target: Mem, source: Gpr) {
        self.with_register(sized(u16::from(op.row()) << 3, size), size, source, target.into(), NO_IMMEDIATE);
    }

    /// `op target, value`. The value is cut or sign-extended to `size`.
    pub fn alu_imm(&mut self, op: Alu, size: Size, target: impl Into<Rm>, value: i32) {
        if size != Size::Byte && i8::try_from(value).is_ok() {
            self.with_digit(0x83, op.row(), size, target.into(), (value, 1));
        } else {
            self.with_digit(sized(0x80, size), op.row(), size, target.into(), full_immediate(value, size));
        }
    }

    /// `test left, right`.
    pub fn test(&mut self, size: Size, left: impl Into<Rm>, right: Gpr) {
        self.with_register(sized(0x84, size), size, right, left.into(), NO_IMMEDIATE);
    }

    /// `test left, mask`.
    pub fn test_imm(&mut self, size: Size, left: impl Into<Rm>, mask: i32) {
        self.with_digit(sized(0xf6, size), 0, size, left.into(), full_immediate(mask, size));
    }

    /// `mov target, source`.
    pub fn mov(&mut self, size: Size, target: Gpr, source: impl Into<Rm>) {
        self.with_register(sized(0x8a, size), size, target, source.into(), NO_IMMEDIATE);
    }

    /// Sets the whole register with the shortest `mov`. The flags stay as they are.
    pub fn mov_imm(&mut self, target: Gpr, value: i64) {
        if let Ok(value) = u32::try_from(value) {
            self.in_opcode(0xb8, Size::Dword, target);
            self.bytes.extend_from_slice(&value.to_le_bytes());
        } else if let Ok(value) = i32::try_from(value) {
            self.with_digit(0xc7, 0, Size::Qword, target.into(), (value, 4));
        } else {
            self.in_opcode(0xb8, Size::Qword, target);
            self.bytes.extend_from_slice(&value.to_le_bytes());
        }
    }

    /// `mov [target], source`.
    pub fn store(&mut self, size: Size, target: Mem, source: Gpr) {
        self.with_register(sized(0x88, size), size, source, target.into(), NO_IMMEDIATE);
    }

    /// `mov [target], value`.
    pub fn store_imm(&mut self, size: Size, target: Mem, value: i32) {
        self.with_digit(sized(0xc6, size), 0, size, target.into(), full_immediate(value, size));
    }

    /// Fills `target` with a source of size `from` and zeros: `movzx`, or `mov` from 32 or 64 bits.
    pub fn zero_extend(&mut self, from: Size, target: Gpr, source: impl Into<Rm>) {
        let source = source.into();
        match from {
            Size::Dword | Size::Qword => self.mov(from, target, source),
            _ => self.encode((0, sized(0x0fb6, from)), byte_rex(from, source), target as u8, source, NO_IMMEDIATE),
        }
    }

    /// `movsx` or `movsxd`.
    ///
    /// # Panics
    /// Unless `to` is wider than `from`.
    #[track_caller]
    pub fn sign_extend(&mut self, from: Size, to: Size, target: Gpr, source: impl Into<Rm>) {
        assert!(to > from, "an extension must widen");
        let source = source.into();
        let (prefix, rex) = size_prefixes(to);
        let opcode = if from == Size::Dword { 0x63 } else { sized(0x0fbe, from) };
        self.encode((prefix, opcode), rex | byte_rex(from, source), target as u8, source, NO_IMMEDIATE);
    }

    /// `lea target, [address]`. Panics for bytes.
    #[track_caller]
    pub fn lea(&mut self, size: Size, target: Gpr, address: Mem) {
        require(size, Size::Word);
        self.with_register(0x8d, size, target, address.into(), NO_IMMEDIATE);
    }

    /// `xchg left, right`.
    pub fn exchange(&mut self, size: Size, left: impl Into<Rm>, right: Gpr) {
        self.with_register(sized(0x86, size), size, right, left.into(), NO_IMMEDIATE);
    }

    /// `lock xadd [target], source`.
    pub fn locked_add(&mut self, size: Size, target: Mem, source: Gpr) {
        self.bytes.push(LOCK);
        self.with_register(sized(0x0fc0, size), size, source, target.into(), NO_IMMEDIATE);
    }

    /// `lock cmpxchg [target], source`, which expects what is in `rax`.
    pub fn locked_compare_exchange(&mut self, size: Size, target: Mem, source: Gpr) {
        self.bytes.push(LOCK);
        self.with_register(sized(0x0fb0, size), size, source, target.into(), NO_IMMEDIATE);
    }

    /// Puts the address of the running thread's `variable` in `rax`, by a call of `getter`, which is `__tls_get_addr`. The
    /// prefixes are padding, in which a linker may write a faster way.
    pub fn thread_address(&mut self, variable: u32, getter: u32) {
        self.bytes.extend_from_slice(&[0x66, REX_W, 0x8d, 0x3d]);
        self.field(Target::Symbol(variable, RelocationKind::ThreadEntry), -4);
        self.bytes.extend_from_slice(&[0x66, 0x66, REX_W]);
        self.call_symbol(getter);
    }

    /// An x87 instruction without operands.
    pub fn x87(&mut self, op: X87) {
        self.bytes.extend_from_slice(&op.row());
    }

    /// `op [address]`.
    pub fn x87_memory(&mut self, op: X87Memory, address: Mem) {
        let (opcode, digit) = op.row();
        self.encode((0, opcode), 0, digit, address.into(), NO_IMMEDIATE);
    }

    /// `pmovmskb target, source`, which collects the top bit of each byte.
    pub fn sign_bits(&mut self, target: Gpr, source: Xmm) {
        self.encode((0x66, 0x0fd7), 0, target as u8, numbered(source), NO_IMMEDIATE);
    }

    /// `op operand`.
    pub fn unary(&mut self, op: Unary, size: Size, operand: impl Into<Rm>) {
        let (opcode, digit) = op.row();
        self.with_digit(sized(opcode, size), digit, size, operand.into(), NO_IMMEDIATE);
    }

    /// `op target, source`. Panics for bytes.
    #[track_caller]
    pub fn binary(&mut self, op: Binary, size: Size, target: Gpr, source: impl Into<Rm>) {
        require(size, Size::Word);
        self.with_register(op.row(), size, target, source.into(), NO_IMMEDIATE);
    }

    /// `imul target, source, factor`. Panics for bytes.
    #[track_caller]
    pub fn imul_imm(&mut self, size: Size, target: Gpr, source: impl Into<Rm>, factor: i32) {
        require(size, Size::Word);
        let (opcode, immediate) =
            if i8::try_from(factor).is_ok() { (0x6b, (factor, 1)) } else { (0x69, full_immediate(factor, size)) };
        self.with_register(opcode, size, target, source.into(), immediate);
    }

    /// `op target, count`.
    pub fn shift_imm(&mut self, op: Shift, size: Size, target: impl Into<Rm>, count: u8) {
        let (opcode, immediate) = if count == 1 { (0xd0, NO_IMMEDIATE) } else { (0xc0, (count.into(), 1)) };
        self.with_digit(sized(opcode, size), op.row(), size, target.into(), immediate);
    }

    /// `op target, cl`.
    pub fn shift_cl(&mut self, op: Shift, size: Size, target: impl Into<Rm>) {
        self.with_digit(sized(0xd2, size), op.row(), size, target.into(), NO_IMMEDIATE);
    }

    /// `bswap target`. Panics below 32 bits.
    #[track_caller]
    pub fn swap_bytes(&mut self, size: Size, target: Gpr) {
        require(size, Size::Dword);
        self.in_opcode(0x0fc8, size, target);
    }

    /// `cmovCC target, source`. Panics for bytes.
    #[track_caller]
    pub fn mov_if(&mut self, condition: Condition, size: Size, target: Gpr, source: impl Into<Rm>) {
        require(size, Size::Word);
        self.with_register(0x0f40 | u16::from(condition.row()), size, target, source.into(), NO_IMMEDIATE);
    }

    /// `setCC target`, which writes one byte.
    pub fn set_if(&mut self, condition: Condition, target: impl Into<Rm>) {
        self.with_digit(0x0f90 | u16::from(condition.row()), 0, Size::Byte, target.into(), NO_IMMEDIATE);
    }

    /// `push register`.
    pub fn push(&mut self, register: Gpr) {
        self.in_opcode(0x50, Size::Dword, register);
    }

    /// `pop register`.
    pub fn pop(&mut self, register: Gpr) {
        self.in_opcode(0x58, Size::Dword, register);
    }

    /// Calls a label.
    pub fn call(&mut self, label: Label) {
        self.bytes.push(0xe8);
        self.field(Target::Label(label), -4);
    }

    /// Calls a symbol.
    pub fn call_symbol(&mut self, symbol: u32) {
        self.bytes.push(0xe8);
        self.field(Target::Symbol(symbol, RelocationKind::Call), -4);
    }

    /// Jumps to a symbol.
    pub fn jump_symbol(&mut self, symbol: u32) {
        self.bytes.push(0xe9);
        self.field(Target::Symbol(symbol, RelocationKind::Call), -4);
    }

    /// Calls the address that the operand holds.
    pub fn call_indirect(&mut self, target: impl Into<Rm>) {
        self.with_digit(0xff, 2, Size::Dword, target.into(), NO_IMMEDIATE);
    }

    /// Jumps to the address that the operand holds.
    pub fn jump_indirect(&mut self, target: impl Into<Rm>) {
        self.with_digit(0xff, 4, Size::Dword, target.into(), NO_IMMEDIATE);
    }

    /// `op target, source`.
    pub fn sse(&mut self, op: Sse, target: Xmm, source: impl Into<XmmRm>) {
        self.encode(op.row(), 0, target as u8, numbered(source), NO_IMMEDIATE);
    }

    /// `op target, source, selector`.
    pub fn sse_imm(&mut self, op: SseImm, target: Xmm, source: impl Into<XmmRm>, selector: u8) {
        self.encode(op.row(), 0, target as u8, numbered(source), (selector.into(), 1));
    }

    /// `op target, count`.
    pub fn sse_shift(&mut self, op: SseShift, target: Xmm, count: u8) {
        let (opcode, digit) = op.row();
        self.encode((0x66, opcode), 0, digit, numbered(target), (count.into(), 1));
    }

    /// `op [target], source`.
    pub fn sse_store(&mut self, op: SseStore, target: Mem, source: Xmm) {
        self.encode(op.row(), 0, source as u8, target.into(), NO_IMMEDIATE);
    }

    /// An SSE instruction whose integer operand has 32 or 64 bits.
    #[track_caller]
    fn mixed(&mut self, opcode: Opcode, size: Size, reg: u8, rm: Rm) {
        require(size, Size::Dword);
        self.encode(opcode, size_prefixes(size).1, reg, rm, NO_IMMEDIATE);
    }

    /// `movd` or `movq` to an SSE register. Panics below 32 bits.
    #[track_caller]
    pub fn mov_to_xmm(&mut self, size: Size, target: Xmm, source: impl Into<Rm>) {
        self.mixed((0x66, 0x0f6e), size, target as u8, source.into());
    }

    /// `movd` or `movq` from an SSE register. Panics below 32 bits.
    #[track_caller]
    pub fn mov_from_xmm(&mut self, size: Size, target: impl Into<Rm>, source: Xmm) {
        self.mixed((0x66, 0x0f7e), size, source as u8, target.into());
    }

    /// `cvtsi2ss` or `cvtsi2sd`. Panics below 32 bits.
    #[track_caller]
    pub fn int_to_float(&mut self, precision: Precision, size: Size, target: Xmm, source: impl Into<Rm>) {
        self.mixed((precision.row(), 0x0f2a), size, target as u8, source.into());
    }

    /// `cvttss2si` or `cvttsd2si`, which round towards zero. Panics below 32 bits.
    #[track_caller]
    pub fn float_to_int(&mut self, precision: Precision, size: Size, target: Gpr, source: impl Into<XmmRm>) {
        self.mixed((precision.row(), 0x0f2c), size, target as u8, numbered(source));
    }
}
