//! Reaches values wherever they live, through the scratch registers, and moves them.

use smallvec::SmallVec;

use super::super::encoder::{Alu, Gpr, Mem, Rm, Size, Sse, SseStore, Xmm, XmmRm};
use super::super::machine::{Addr, Base, Home, Reg, Val};
use super::emitter::Emitter;

const Q: Size = Size::Qword;
/// Holds a left operand or a result.
pub(super) const WORK: Gpr = Gpr::Rax;
/// Holds a right operand or an address. Computing an address may also overwrite `WORK`, so that comes first.
pub(super) const SPARE: Gpr = Gpr::Rcx;
pub(super) const FLOAT_WORK: Xmm = Xmm::Xmm15;
pub(super) const FLOAT_SPARE: Xmm = Xmm::Xmm14;

impl Emitter<'_> {
    #[inline]
    pub(super) fn home(&self, register: Reg) -> Home {
        self.allocation.homes[register as usize]
    }

    #[inline]
    pub(super) fn home_of(&self, value: Val) -> Option<Home> {
        if let Val::Reg(register) = value { Some(self.home(register)) } else { None }
    }

    fn slot(&self, number: u32) -> Mem {
        Mem::at(self.frame.base, self.frame.spills + 8 * number as i32)
    }

    /// The register in which to compute `dst`.
    #[inline]
    pub(super) fn work(&self, dst: Reg) -> Gpr {
        if let Home::Gpr(register) = self.home(dst) { register } else { WORK }
    }

    pub(super) fn float_work(&self, dst: Reg) -> Xmm {
        if let Home::Xmm(register) = self.home(dst) { register } else { FLOAT_WORK }
    }

    #[inline]
    pub(super) fn finish(&mut self, dst: Reg, register: Gpr) {
        self.transfer(self.home(dst), Home::Gpr(register));
    }

    pub(super) fn finish_float(&mut self, dst: Reg, register: Xmm) {
        self.transfer(self.home(dst), Home::Xmm(register));
    }

    #[inline]
    pub(super) fn memory(&mut self, Addr { base, index, offset }: Addr) -> Mem {
        let (base, offset) = match base {
            Base::Symbol(symbol) => return Mem::symbol(symbol, offset),
            Base::TableEntry(symbol) => return Mem::table_entry(symbol),
            Base::Reg(register) => (self.gpr(Val::Reg(register), SPARE), offset),
            Base::Locals => (self.frame.base, self.frame.locals + offset),
            Base::Incoming => (self.frame.base, self.frame.incoming + offset),
            Base::Outgoing => (Gpr::Rsp, offset),
            Base::Frame => (Gpr::Rbp, offset),
            Base::Vector(number) => {
                return Mem::label(*self.vectors[number as usize].get_or_insert_with(|| self.asm.label()), offset);
            }
        };
        let Some((index, scale)) = index else { return Mem::at(base, offset) };
        let index = self.gpr(Val::Reg(index), if base == SPARE { WORK } else { SPARE });
        let memory = Mem::indexed(Some(base), index, scale, offset);
        if index != WORK {
            return memory;
        }
        self.asm.lea(Q, SPARE, memory);
        Mem::at(SPARE, 0)
    }

    /// The register that holds a value, which is `scratch` if it was in none.
    #[inline]
    pub(super) fn gpr(&mut self, value: Val, scratch: Gpr) -> Gpr {
        if let Some(Home::Gpr(register)) = self.home_of(value) {
            return register;
        }
        self.load(scratch, value);
        scratch
    }

    /// A table entry is always loaded whole, which is the form that a linker can rewrite.
    #[inline]
    pub(super) fn rm(&mut self, value: Val, scratch: Gpr) -> Rm {
        match (value, self.home_of(value)) {
            (_, Some(Home::Spill(number))) => self.slot(number).into(),
            (Val::Mem(address), _) if !matches!(address.base, Base::TableEntry(_)) => self.memory(address).into(),
            _ => self.gpr(value, scratch).into(),
        }
    }

    /// May change the flags.
    pub(super) fn load(&mut self, target: Gpr, value: Val) {
        match value {
            Val::Reg(register) => self.transfer(Home::Gpr(target), self.home(register)),
            Val::Imm(0) => self.asm.alu(Alu::Xor, Size::Dword, target, target),
            Val::Imm(number) => self.asm.mov_imm(target, number),
            Val::Addr(address) => {
                let memory = self.memory(address);
                self.asm.lea(Q, target, memory);
            }
            Val::Mem(address) => {
                let memory = self.memory(address);
                self.asm.mov(Q, target, memory);
            }
        }
    }

    pub(super) fn xmm_rm(&mut self, value: Val) -> XmmRm {
        match (value, self.home_of(value)) {
            (_, Some(Home::Spill(number) | Home::WideSpill(number))) => self.slot(number).into(),
            (Val::Mem(address), _) => self.memory(address).into(),
            (Val::Imm(bits), _) => {
                let index = *self.constant_indices.entry(bits).or_insert(self.constants.len());
                if index == self.constants.len() {
                    self.constants.push((self.asm.label(), bits));
                }
                Mem::label(self.constants[index].0, 0).into()
            }
            _ => self.xmm(value, FLOAT_SPARE).into(),
        }
    }

    pub(super) fn xmm(&mut self, value: Val, scratch: Xmm) -> Xmm {
        if let Some(Home::Xmm(register)) = self.home_of(value) {
            return register;
        }
        self.put(Home::Xmm(scratch), value);
        scratch
    }

    /// Moves 128 bits if both homes hold that many, and else 64. It leaves the flags alone.
    #[inline]
    pub(super) fn transfer(&mut self, to: Home, from: Home) {
        if to != from {
            self.transfer_apart(to, from);
        }
    }

    fn transfer_apart(&mut self, to: Home, from: Home) {
        match (to, from) {
            (Home::Gpr(to), Home::Gpr(from)) => self.asm.mov(Q, to, from),
            (Home::Gpr(to), Home::Xmm(from)) => self.asm.mov_from_xmm(Q, to, from),
            (Home::Gpr(to), Home::Spill(from) | Home::WideSpill(from)) => self.asm.mov(Q, to, self.slot(from)),
            (Home::Xmm(to), Home::Gpr(from)) => self.asm.mov_to_xmm(Q, to, from),
            (Home::Xmm(to), Home::Xmm(from)) => self.asm.sse(Sse::Movaps, to, from),
            (Home::Xmm(to), Home::Spill(from)) => self.asm.sse(Sse::Movsd, to, self.slot(from)),
            (Home::Spill(to) | Home::WideSpill(to), Home::Gpr(from)) => self.asm.store(Q, self.slot(to), from),
            (Home::Spill(to), Home::Xmm(from)) => self.asm.sse_store(SseStore::Movsd, self.slot(to), from),
            (Home::Xmm(to), Home::WideSpill(from)) => self.asm.sse(Sse::Movaps, to, self.slot(from)),
            (Home::WideSpill(to), Home::Xmm(from)) => self.asm.sse_store(SseStore::Movaps, self.slot(to), from),
            (Home::WideSpill(_), Home::WideSpill(_)) => {
                self.transfer_apart(Home::Xmm(FLOAT_SPARE), from);
                self.transfer_apart(to, Home::Xmm(FLOAT_SPARE));
            }
            (Home::Spill(to) | Home::WideSpill(to), Home::Spill(from) | Home::WideSpill(from)) => {
                self.asm.mov(Q, WORK, self.slot(from));
                self.asm.store(Q, self.slot(to), WORK);
            }
        }
    }

    pub(super) fn put(&mut self, to: Home, value: Val) {
        match (to, value) {
            (_, Val::Reg(register)) => self.transfer(to, self.home(register)),
            (Home::Gpr(to), _) => self.load(to, value),
            (Home::Xmm(to), Val::Imm(0)) => self.asm.sse(Sse::Xorps, to, to),
            (Home::Xmm(to), Val::Imm(_)) => {
                let constant = self.xmm_rm(value);
                self.asm.sse(Sse::Movsd, to, constant);
            }
            (Home::Spill(to), Val::Imm(number)) if i32::try_from(number).is_ok() => {
                self.asm.store_imm(Q, self.slot(to), number as i32);
            }
            _ => {
                self.load(WORK, value);
                self.transfer(to, Home::Gpr(WORK));
            }
        }
    }

    pub(super) fn put_all(&mut self, moves: impl Iterator<Item = (Home, Val)> + Clone) {
        let homes = &self.allocation.homes;
        self.transfer_all(moves.clone().filter_map(|(to, value)| match value {
            Val::Reg(register) => Some((to, homes[register as usize])),
            _ => None,
        }));
        moves.filter(|(_, value)| !matches!(value, Val::Reg(_))).for_each(|(to, value)| self.put(to, value));
    }

    /// Moves that happen at once: each waits until nothing else reads its target.
    pub(super) fn transfer_all(&mut self, moves: impl Iterator<Item = (Home, Home)>) {
        let mut moves: SmallVec<[(Home, Home); 8]> = moves.filter(|(to, from)| to != from).collect();
        match moves[..] {
            [] => return,
            [(to, from)] => return self.transfer(to, from),
            _ => {}
        }
        moves.sort_unstable();
        let writers: SmallVec<[Option<usize>; 8]> =
            moves.iter().map(|&(_, from)| moves.binary_search_by_key(&from, |other| other.0).ok()).collect();
        let mut readers: SmallVec<[u32; 8]> = smallvec::smallvec![0; moves.len()];
        for &writer in writers.iter().flatten() {
            readers[writer] += 1;
        }
        const DONE: u32 = u32::MAX;
        for start in 0..moves.len() {
            let mut next = Some(start);
            while let Some(index) = next.filter(|&index| readers[index] == 0) {
                self.transfer(moves[index].0, moves[index].1);
                (readers[index], next) = (DONE, writers[index]);
                if let Some(writer) = next {
                    readers[writer] -= 1;
                }
            }
        }
        // Only cycles are left. `SPARE` may hold an argument, and `WORK` serves moves between slots.
        for start in 0..moves.len() {
            if readers[start] == DONE {
                continue;
            }
            let in_registers = moves.iter().all(|(to, _)| matches!(to, Home::Gpr(to) if *to != WORK));
            let parked = if in_registers { Home::Gpr(WORK) } else { Home::Xmm(FLOAT_WORK) };
            self.transfer(parked, moves[start].0);
            let mut next = Some(start);
            while let Some(index) = next {
                (readers[index], next) = (DONE, writers[index].filter(|&writer| writer != start));
                self.transfer(moves[index].0, if next.is_some() { moves[index].1 } else { parked });
            }
        }
    }
}
