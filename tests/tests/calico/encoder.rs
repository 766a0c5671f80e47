//! iced-x86 decodes what the encoder writes.

use iced_x86::{Decoder, DecoderOptions, Instruction, OpKind, Register};
use irloom_dialects::calico::x86::encoder::*;

const SIZES: [Size; 4] = [Size::Byte, Size::Word, Size::Dword, Size::Qword];
const CONDITIONS: [&str; 16] = ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operand {
    Register(Register),
    /// The base, index, scale and displacement, and the bytes accessed if the test knows them.
    Memory(Register, Register, u32, i32, Option<usize>),
    Immediate(i64),
}

fn gpr(register: Gpr, size: Size) -> Operand {
    Operand::Register(match size {
        Size::Byte if register < Gpr::Rsp => Register::AL + register as u32,
        Size::Byte => Register::SPL + (register as u32 - 4),
        Size::Word => Register::AX + register as u32,
        Size::Dword => Register::EAX + register as u32,
        Size::Qword => Register::RAX + register as u32,
    })
}

fn xmm(register: Xmm) -> Operand {
    Operand::Register(Register::XMM0 + register as u32)
}

fn memory(base: Option<Gpr>, index: Option<(Gpr, Scale)>, offset: i32, size: Option<Size>) -> (Mem, Operand) {
    let name = |register: Option<Gpr>| register.map_or(Register::None, |register| Register::RAX + register as u32);
    let encoded = match (base, index) {
        (_, Some((index, scale))) => Mem::indexed(base, index, scale, offset),
        (Some(base), None) => Mem::at(base, offset),
        (None, None) => Mem::absolute(offset),
    };
    let (scale, bytes) = (index.map_or(1, |index| index.1.factor() as u32), size.map(|size| size.bytes() as usize));
    (encoded, Operand::Memory(name(base), name(index.map(|index| index.0)), scale, offset, bytes))
}

/// One for each way in which an address changes the prefix or the length.
fn memories(size: Option<Size>) -> [(Mem, Operand); 4] {
    [
        memory(Some(Gpr::Rax), None, 0, size),
        memory(Some(Gpr::R12), None, -8, size),
        memory(Some(Gpr::Rbp), Some((Gpr::R9, Scale::Four)), 4096, size),
        memory(None, None, 64, size),
    ]
}

fn rms(size: Size) -> Vec<(Rm, Operand)> {
    let registers = Gpr::ALL.map(|register| (register.into(), gpr(register, size)));
    registers.into_iter().chain(memories(Some(size)).map(|(own, seen)| (own.into(), seen))).collect()
}

fn xmm_rms() -> Vec<(XmmRm, Operand)> {
    let registers = Xmm::ALL.map(|register| (register.into(), xmm(register)));
    registers.into_iter().chain(memories(None).map(|(own, seen)| (own.into(), seen))).collect()
}

fn decode(bytes: &[u8]) -> Vec<Instruction> {
    Decoder::new(64, bytes, DecoderOptions::NONE).into_iter().collect()
}

fn name(row: impl std::fmt::Debug) -> String {
    format!("{row:?}").to_lowercase()
}

#[track_caller]
fn check(mnemonic: &str, expected: &[Operand], write: impl FnOnce(&mut Assembler)) {
    let mut asm = Assembler::new();
    write(&mut asm);
    let bytes = asm.finish().unwrap().bytes;
    let [decoded] = decode(&bytes)[..] else { panic!("{mnemonic} {expected:?} is not one instruction: {bytes:x?}") };
    let operand = |at: u32| match decoded.op_kind(at) {
        OpKind::Register => Operand::Register(decoded.op_register(at)),
        OpKind::Memory => {
            let is_sized = matches!(expected.get(at as usize), Some(Operand::Memory(.., Some(_))));
            // The decoder's names for these sizes end with their bits, as `UInt32` does.
            let bits = name(decoded.memory_size())
                .replace("qwordoffset", "64")
                .trim_start_matches(char::is_alphabetic)
                .parse();
            let (offset, bytes) = (decoded.memory_displacement64() as i32, bits.unwrap_or(0usize) / 8);
            let (base, index, scale) = (decoded.memory_base(), decoded.memory_index(), decoded.memory_index_scale());
            Operand::Memory(base, index, scale, offset, is_sized.then_some(bytes))
        }
        OpKind::Immediate8 => Operand::Immediate((decoded.immediate(at) as i8).into()),
        OpKind::Immediate16 => Operand::Immediate((decoded.immediate(at) as i16).into()),
        OpKind::Immediate32 => Operand::Immediate((decoded.immediate(at) as i32).into()),
        _ => Operand::Immediate(decoded.immediate(at) as i64),
    };
    let found: Vec<_> = (0..decoded.op_count()).map(operand).collect();
    assert_eq!((name(decoded.mnemonic()).as_str(), &found[..]), (mnemonic, expected), "{bytes:x?}");
}

#[test]
fn every_addressing_form() {
    let scales = [Scale::One, Scale::Two, Scale::Four, Scale::Eight];
    let indices = Gpr::ALL.into_iter().filter(|&index| index != Gpr::Rsp);
    for index in indices.flat_map(|index| scales.map(|scale| Some((index, scale)))).chain([None]) {
        for base in Gpr::ALL.map(Some).into_iter().chain([None]) {
            for offset in [0, 1, 127, 128, -128, -129, i32::MAX, i32::MIN] {
                let (own, seen) = memory(base, index, offset, Some(Size::Dword));
                check("mov", &[gpr(Gpr::Rdx, Size::Dword), seen], |asm| asm.mov(Size::Dword, Gpr::Rdx, own));
            }
        }
    }
}

#[test]
fn integer_instructions_with_two_operands() {
    for (size, register) in SIZES.into_iter().flat_map(|size| Gpr::ALL.map(|register| (size, register))) {
        let named = gpr(register, size);
        for (own, seen) in rms(size) {
            Alu::ALL.iter().for_each(|&op| check(&name(op), &[named, seen], |asm| asm.alu(op, size, register, own)));
            check("mov", &[named, seen], |asm| asm.mov(size, register, own));
            check("test", &[seen, named], |asm| asm.test(size, own, register));
            check("xchg", &[seen, named], |asm| asm.exchange(size, own, register));
            let (zeros, wide) = (if size < Size::Dword { "movzx" } else { "mov" }, size.max(Size::Dword));
            check(zeros, &[gpr(register, wide), seen], |asm| asm.zero_extend(size, register, own));
            for to in SIZES.into_iter().filter(|&to| to > size) {
                let mnemonic = if size == Size::Dword { "movsxd" } else { "movsx" };
                check(mnemonic, &[gpr(register, to), seen], |asm| asm.sign_extend(size, to, register, own));
            }
            if size == Size::Byte {
                continue;
            }
            for &op in Binary::ALL {
                check(&name(op), &[named, seen], |asm| asm.binary(op, size, register, own));
            }
            for (&condition, suffix) in Condition::ALL.iter().zip(CONDITIONS) {
                check(&format!("cmov{suffix}"), &[named, seen], |asm| asm.mov_if(condition, size, register, own));
            }
            for factor in [-3, 1000] {
                let operands = [named, seen, Operand::Immediate(factor.into())];
                check("imul", &operands, |asm| asm.imul_imm(size, register, own, factor));
            }
        }
        for (own, seen) in memories(Some(size)) {
            for &op in Alu::ALL {
                check(&name(op), &[seen, named], |asm| asm.alu_memory(op, size, own, register));
            }
            check("mov", &[seen, named], |asm| asm.store(size, own, register));
        }
        for (own, seen) in memories(None).into_iter().filter(|_| size > Size::Byte) {
            check("lea", &[named, seen], |asm| asm.lea(size, register, own));
        }
    }
}

#[test]
fn integer_instructions_with_one_operand() {
    for size in SIZES {
        let fits = |value: &i32| i64::from(*value) >> (size.bits() - 1) == i64::from(*value >> 31);
        for (own, seen) in rms(size) {
            for value in [0, -1, 127, -128, 128, -32768, 32768, i32::MIN].into_iter().filter(fits) {
                let operands = [seen, Operand::Immediate(value.into())];
                Alu::ALL.iter().for_each(|&op| check(&name(op), &operands, |asm| asm.alu_imm(op, size, own, value)));
                check("test", &operands, |asm| asm.test_imm(size, own, value));
                if let Rm::Memory(own) = own {
                    check("mov", &operands, |asm| asm.store_imm(size, own, value));
                }
            }
            Unary::ALL.iter().for_each(|&op| check(&name(op), &[seen], |asm| asm.unary(op, size, own)));
            for &op in Shift::ALL {
                check(&name(op), &[seen, Operand::Register(Register::CL)], |asm| asm.shift_cl(op, size, own));
                for count in [1, 7] {
                    check(&name(op), &[seen, Operand::Immediate(count.into())], |asm| {
                        asm.shift_imm(op, size, own, count)
                    });
                }
            }
        }
    }
    for (own, seen) in rms(Size::Byte) {
        for (&condition, suffix) in Condition::ALL.iter().zip(CONDITIONS) {
            check(&format!("set{suffix}"), &[seen], |asm| asm.set_if(condition, own));
        }
    }
    for (own, seen) in rms(Size::Qword) {
        check("call", &[seen], |asm| asm.call_indirect(own));
        check("jmp", &[seen], |asm| asm.jump_indirect(own));
    }
    for register in Gpr::ALL {
        check("push", &[gpr(register, Size::Qword)], |asm| asm.push(register));
        check("pop", &[gpr(register, Size::Qword)], |asm| asm.pop(register));
        for size in [Size::Dword, Size::Qword] {
            check("bswap", &[gpr(register, size)], |asm| asm.swap_bytes(size, register));
        }
        for (size, value, seen) in
            [(Size::Dword, 0xffff_ffff, -1), (Size::Qword, -5, -5), (Size::Qword, 1 << 40, 1 << 40)]
        {
            check("mov", &[gpr(register, size), Operand::Immediate(seen)], |asm| asm.mov_imm(register, value));
        }
    }
    Plain::ALL.iter().for_each(|&op| check(&name(op), &[], |asm| asm.plain(op)));
}

#[test]
fn atomic_and_x87_instructions() {
    let only = |write: &dyn Fn(&mut Assembler)| {
        let mut asm = Assembler::new();
        write(&mut asm);
        let [decoded] = decode(&asm.finish().unwrap().bytes)[..] else { panic!("it is not one instruction") };
        decoded
    };
    for &op in X87::ALL {
        assert_eq!(name(only(&|asm| asm.x87(op)).mnemonic()), name(op));
    }
    for (own, seen) in memories(None) {
        for &op in X87Memory::ALL {
            let decoded = only(&|asm| asm.x87_memory(op, own));
            let mnemonic = name(op).trim_end_matches(char::is_numeric).to_owned();
            assert!(
                op == X87Memory::Fnstcw || name(decoded.memory_size()).ends_with(&name(op)[mnemonic.len()..]),
                "{op:?}"
            );
            check(&mnemonic, &[seen], |asm| asm.x87_memory(op, own));
        }
        for (size, register) in SIZES.into_iter().flat_map(|size| Gpr::ALL.map(|register| (size, register))) {
            check("xadd", &[seen, gpr(register, size)], |asm| asm.locked_add(size, own, register));
            check("cmpxchg", &[seen, gpr(register, size)], |asm| asm.locked_compare_exchange(size, own, register));
            assert!(only(&|asm| asm.locked_add(size, own, register)).has_lock_prefix());
            assert!(only(&|asm| asm.locked_compare_exchange(size, own, register)).has_lock_prefix());
        }
    }
    for (target, source) in Gpr::ALL.into_iter().zip(Xmm::ALL.into_iter().rev()) {
        check("pmovmskb", &[gpr(target, Size::Dword), xmm(source)], |asm| asm.sign_bits(target, source));
    }
}

#[test]
fn sse_instructions() {
    for register in Xmm::ALL {
        let (named, three) = (xmm(register), Operand::Immediate(3));
        for (own, seen) in xmm_rms() {
            Sse::ALL.iter().for_each(|&op| check(&name(op), &[named, seen], |asm| asm.sse(op, register, own)));
            for &op in SseImm::ALL {
                check(&name(op), &[named, seen, three], |asm| asm.sse_imm(op, register, own, 3));
            }
        }
        SseShift::ALL.iter().for_each(|&op| check(&name(op), &[named, three], |asm| asm.sse_shift(op, register, 3)));
        for (own, seen) in memories(None) {
            SseStore::ALL
                .iter()
                .for_each(|&op| check(&name(op), &[seen, named], |asm| asm.sse_store(op, own, register)));
        }
        for (size, mov) in [(Size::Dword, "movd"), (Size::Qword, "movq")] {
            for (own, seen) in rms(size) {
                check(mov, &[named, seen], |asm| asm.mov_to_xmm(size, register, own));
                check(mov, &[seen, named], |asm| asm.mov_from_xmm(size, own, register));
                check("cvtsi2ss", &[named, seen], |asm| asm.int_to_float(Precision::Single, size, register, own));
                check("cvtsi2sd", &[named, seen], |asm| asm.int_to_float(Precision::Double, size, register, own));
            }
            let target = Gpr::ALL[register as usize];
            for (own, seen) in xmm_rms() {
                check("cvttss2si", &[gpr(target, size), seen], |asm| {
                    asm.float_to_int(Precision::Single, size, target, own)
                });
                check("cvttsd2si", &[gpr(target, size), seen], |asm| {
                    asm.float_to_int(Precision::Double, size, target, own)
                });
            }
        }
    }
}

#[test]
fn jumps_are_short_exactly_where_they_fit() {
    let conditions = Condition::ALL.iter().zip(CONDITIONS).map(|(&condition, suffix)| (Some(condition), suffix));
    for (condition, suffix) in conditions.chain([(None, "mp")]) {
        for (is_forward, padding, is_short) in
            [(true, 127, true), (true, 128, false), (false, 126, true), (false, 127, false)]
        {
            let mut asm = Assembler::new();
            let (target, jump) = (asm.label(), |asm: &mut Assembler, target| match condition {
                Some(condition) => asm.jump_if(condition, target),
                None => asm.jump(target),
            });
            if is_forward {
                jump(&mut asm, target)
            } else {
                asm.bind(target)
            }
            asm.data(&vec![0x90; padding]);
            if is_forward {
                asm.bind(target)
            } else {
                jump(&mut asm, target)
            }
            let code = asm.finish().unwrap();
            let decoded = decode(&code.bytes)[if is_forward { 0 } else { padding }];
            assert_eq!((name(decoded.mnemonic()), decoded.len() == 2), (format!("j{suffix}"), is_short));
            assert_eq!(Some(decoded.near_branch_target() as u32), code.offset(target));
        }
    }
}

#[test]
fn random_jumps_calls_and_addresses_reach_their_labels() {
    for seed in 0..100 {
        let (mut random, mut asm) = (fastrand::Rng::with_seed(seed), Assembler::new());
        let (labels, mut wanted): (Vec<_>, _) = ((0..60).map(|_| asm.label()).collect(), Vec::new());
        for &label in &labels {
            asm.align(1 << random.u32(..5));
            asm.bind(label);
            let target = labels[random.usize(..labels.len())];
            match random.u8(..4) {
                0 => asm.jump(target),
                1 => asm.jump_if(Condition::Less, target),
                2 => asm.call(target),
                _ => asm.alu_imm(Alu::Cmp, Size::Dword, Mem::label(target, 0), random.i32(-300..300)),
            }
            wanted.push(target);
        }
        let code = asm.finish().unwrap();
        let real = decode(&code.bytes).into_iter().filter(|decoded| name(decoded.mnemonic()) != "nop");
        let reached = real.map(|decoded| match decoded.is_ip_rel_memory_operand() {
            true => Some(decoded.ip_rel_memory_address() as u32),
            false => Some(decoded.near_branch_target() as u32),
        });
        assert!(reached.eq(wanted.iter().map(|&label| code.offset(label))), "seed {seed}");
    }
}

#[test]
fn symbols_give_relocations_and_unbound_labels_an_error() {
    let mut asm = Assembler::new();
    asm.call_symbol(1);
    asm.jump_symbol(2);
    asm.store_imm(Size::Dword, Mem::symbol(3, 16), 7);
    asm.mov(Size::Qword, Gpr::Rax, Mem::table_entry(4));
    let code = asm.clone().finish().unwrap();
    let found: Vec<_> = code.relocations.iter().map(|own| (own.offset, own.symbol, own.kind, own.addend)).collect();
    use RelocationKind::*;
    assert_eq!(found, [(1, 1, Call, -4), (6, 2, Call, -4), (12, 3, Address, 8), (23, 4, TableEntry, -4)]);
    let mnemonics: Vec<_> = decode(&code.bytes).iter().map(|decoded| name(decoded.mnemonic())).collect();
    assert_eq!(mnemonics, ["call", "jmp", "mov", "mov"]);
    let nowhere = asm.label();
    asm.jump(nowhere);
    assert_eq!(asm.finish().unwrap_err(), EncodeError::UnboundLabel(nowhere));
}
