//! Checks an allocation, with none of the code that made it.
//!
//! From each read it follows every path backwards. The first thing on it that touches the register's home must be a
//! write of that register, and not of another, or a call that does not keep it.

use std::ops::Range;

use irloom::ensure;

use super::target::{Allocatable, Allocation, BlockId, Class, MachineRegister, Reg, Role};

/// Stands for the writer of what belongs to no virtual register.
const JUNK: Reg = Reg::MAX;

/// A *cell* is 8 bytes of a home. Each machine register has two, and the slots follow.
struct Checker<'a, F: Allocatable> {
    function: &'a F,
    allocation: &'a Allocation<F::Home>,
    /// With their banks.
    registers: Vec<(usize, MachineRegister<F::Home>)>,
    /// For each cell, the instructions that change it and what they put there, in order.
    changes: Vec<Vec<(usize, Reg)>>,
}

pub(crate) fn check<F: Allocatable>(function: &F, allocation: &Allocation<F::Home>) -> Result<(), String> {
    let of_bank = |bank: Class| function.machine_registers(bank).map(move |register| (bank.bank(), register));
    let registers = Vec::from_iter(Class::BANKS.into_iter().flat_map(of_bank));
    let changes = vec![Vec::new(); 2 * registers.len() + allocation.spill_count as usize];
    let mut checker = Checker { function, allocation, registers, changes };
    let mut blocks = function.layout().to_vec();
    blocks.sort_unstable_by_key(|&block| function.instructions(block).start);
    let mut reads = Vec::new();
    for block in blocks {
        for index in function.instructions(block) {
            function.reads(index, |register| reads.push((register, block, index)));
            checker.note_changes(index)?;
        }
    }
    reads.sort_unstable();
    checker.check_reads(&reads)
}

impl<F: Allocatable> Checker<'_, F> {
    fn cells(&self, home: F::Home, class: Class) -> Result<Range<usize>, String> {
        let count = class.slot_count();
        let first = match F::slots_of(home) {
            Some(slots) => {
                let fits = slots.len() == count as usize
                    && slots.start % count == 0
                    && slots.end <= self.allocation.spill_count;
                fits.then_some(2 * self.registers.len() + slots.start as usize)
            }
            None => {
                let is_usable = |&(bank, register): &(usize, MachineRegister<F::Home>)| {
                    register.home == home
                        && bank == class.bank()
                        && (!register.is_preserved || self.allocation.preserved.contains(&home))
                };
                self.registers.iter().position(is_usable).map(|position| 2 * position)
            }
        };
        first
            .map(|first| first..first + count as usize)
            .ok_or_else(|| format!("{home:?} cannot hold a value of class {class:?}"))
    }

    fn cells_of(&self, register: Reg) -> Result<Range<usize>, String> {
        self.cells(self.allocation.homes[register as usize], self.function.classes()[register as usize])
    }

    fn is_changed_at(&self, cell: usize, index: usize) -> bool {
        self.changes[cell].last().is_some_and(|last| last.0 == index)
    }

    fn change(&mut self, cells: Range<usize>, index: usize, writer: Reg) -> Result<(), String> {
        for cell in cells {
            ensure!(!self.is_changed_at(cell, index), "instruction {index} puts two things in one place");
            self.changes[cell].push((index, writer));
        }
        Ok(())
    }

    fn note_changes(&mut self, index: usize) -> Result<(), String> {
        let mut written = Vec::new();
        self.function.writes(index, |register| written.push(register));
        for register in written {
            if self.allocation.homes[register as usize] != F::NOWHERE {
                self.change(self.cells_of(register)?, index, register)?;
            }
        }
        let role = self.function.role(index);
        if role != Role::Call && role != Role::Clobbering {
            return Ok(());
        }
        let saves = &self.allocation.saves[self.allocation.saves.partition_point(|save| (save.0 as usize) < index)..];
        for position in 0..self.registers.len() {
            let register = self.registers[position].1;
            let mut lost = 2 * position..2 * position + 2;
            if let Some(save) =
                saves.iter().take_while(|save| save.0 as usize == index).find(|save| save.1 == register.home)
            {
                ensure!(
                    !self.is_changed_at(lost.start, index),
                    "instruction {index} restores {:?} over its result",
                    register.home
                );
                let class =
                    if F::slots_of(save.2).is_some_and(|slots| slots.len() > 1) { Class::Vector } else { Class::Int };
                self.change(self.cells(save.2, class)?, index, JUNK)?;
                lost.start += class.slot_count() as usize;
            }
            if if role == Role::Call { !register.is_preserved } else { register.is_clobbered } {
                for cell in lost {
                    if !self.is_changed_at(cell, index) {
                        self.changes[cell].push((index, JUNK));
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether these instructions write `register`, with nothing after that spoiling it.
    fn is_written(&self, register: Reg, cells: &Range<usize>, within: Range<usize>) -> Result<bool, String> {
        let mut is_written = false;
        for changes in &self.changes[cells.clone()] {
            let last = changes[..changes.partition_point(|change| change.0 < within.end)].last();
            if let Some(&(index, writer)) = last.filter(|last| last.0 >= within.start) {
                let home = self.allocation.homes[register as usize];
                ensure!(
                    writer == register,
                    "instruction {index} overwrites {home:?} while register {register} is needed from there"
                );
                is_written = true;
            }
        }
        Ok(is_written)
    }

    /// Each read is a register, a block and an instruction. They are sorted.
    fn check_reads(&self, reads: &[(Reg, BlockId, usize)]) -> Result<(), String> {
        let function = self.function;
        let predecessors = function.block_predecessors();
        let mut seen_for = vec![JUNK; function.block_count()];
        for reads in reads.chunk_by(|first, second| first.0 == second.0) {
            let register = reads[0].0;
            let (home, cells) = (self.allocation.homes[register as usize], self.cells_of(register)?);
            // A slot of its own needs no search, which keeps the check quick for values that live long.
            let is_own =
                |changes: &Vec<(usize, Reg)>| !changes.is_empty() && changes.iter().all(|change| change.1 == register);
            if self.changes[cells.clone()].iter().all(is_own) && F::slots_of(home).is_some() {
                continue;
            }
            let is_clobbered = self.registers.iter().any(|(_, own)| own.home == home && own.is_clobbered);
            let mut pending = Vec::new();
            for &(_, block, index) in reads {
                ensure!(
                    !is_clobbered || function.role(index) != Role::Clobbering,
                    "instruction {index} overwrites its operand in {home:?}"
                );
                pending.push((block, index));
            }
            while let Some((block, end)) = pending.pop() {
                if self.is_written(register, &cells, function.instructions(block).start..end)? {
                    continue;
                }
                ensure!(block != function.layout()[0], "register {register} is read before it is written");
                for &source in &predecessors[block as usize] {
                    if std::mem::replace(&mut seen_for[source as usize], register) != register {
                        pending.push((source, function.instructions(source).end));
                    }
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use smallvec::{SmallVec, smallvec};

    use super::super::target::{Ending, Preference};
    use super::*;

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    enum Home {
        Nowhere,
        Volatile(Class),
        Preserved,
        Slots(u32, u32),
    }

    /// An entry, a loop and an exit. Register 0 is an integer that lives through all, 1 one that the loop writes and
    /// reads, and 2 a vector that lives across the loop's call.
    struct Looping;

    const CODE: [(Role, &[Reg], &[Reg]); 5] = [
        (Role::Plain, &[], &[0, 2]),
        (Role::Plain, &[0], &[1]),
        (Role::Call, &[1], &[]),
        (Role::Terminator, &[], &[]),
        (Role::Terminator, &[2], &[]),
    ];

    impl Allocatable for Looping {
        type Home = Home;
        const NOWHERE: Home = Home::Nowhere;

        fn slot(number: u32, class: Class) -> Home {
            Home::Slots(number, class.slot_count())
        }
        fn slots_of(home: Home) -> Option<Range<u32>> {
            if let Home::Slots(first, count) = home { Some(first..first + count) } else { None }
        }
        fn machine_registers(&self, class: Class) -> impl Iterator<Item = MachineRegister<Home>> {
            let homes = [Home::Volatile(class), Home::Preserved].into_iter().take(2 - class.bank());
            homes.map(|home| MachineRegister { home, is_preserved: home == Home::Preserved, is_clobbered: false })
        }
        fn classes(&self) -> &[Class] {
            &[Class::Int, Class::Int, Class::Vector]
        }
        fn layout(&self) -> &[BlockId] {
            &[0, 1, 2]
        }
        fn block_count(&self) -> usize {
            3
        }
        fn block_predecessors(&self) -> Vec<SmallVec<[BlockId; 4]>> {
            vec![smallvec![], smallvec![0, 1], smallvec![1]]
        }
        fn block_successors(&self, block: BlockId) -> &[BlockId] {
            [&[1][..], &[1, 2], &[]][block as usize]
        }
        fn ending(&self, block: BlockId) -> Ending {
            if block == 2 { Ending::Returns } else { Ending::Other }
        }
        fn instruction_count(&self) -> usize {
            CODE.len()
        }
        fn instructions(&self, block: BlockId) -> Range<usize> {
            [0..1, 1..4, 4..5][block as usize].clone()
        }
        fn role(&self, index: usize) -> Role {
            CODE[index].0
        }
        fn reads(&self, index: usize, visit: impl FnMut(Reg)) {
            CODE[index].1.iter().copied().for_each(visit);
        }
        fn writes(&self, index: usize, visit: impl FnMut(Reg)) {
            CODE[index].2.iter().copied().for_each(visit);
        }
        fn preferences(&self, _: usize, _: impl FnMut(Preference<Home>)) {}
    }

    #[test]
    fn it_accepts_sound_allocations_and_finds_each_kind_of_fault() {
        use Home::*;
        const INT: Home = Volatile(Class::Int);
        const FLOAT: Home = Volatile(Class::Float);
        let verdict = |homes: [Home; 3], preserved: &[Home], saves: &[(u32, Home, Home)]| {
            let allocation =
                Allocation { homes: homes.into(), spill_count: 4, preserved: preserved.into(), saves: saves.into() };
            check(&Looping, &allocation).err().unwrap_or_default()
        };
        assert_eq!(verdict([Preserved, INT, Slots(0, 2)], &[Preserved], &[]), "");
        assert_eq!(verdict([INT, Slots(2, 1), FLOAT], &[], &[(2, INT, Slots(3, 1)), (2, FLOAT, Slots(0, 2))]), "");
        let faults = [
            // Only the loop's second round shows these two.
            (verdict([Slots(2, 1), Slots(2, 1), Slots(0, 2)], &[], &[]), "instruction 1 overwrites"),
            (verdict([INT, Slots(2, 1), Slots(0, 2)], &[], &[]), "instruction 2 overwrites"),
            (verdict([Slots(2, 1), Slots(1, 1), Slots(0, 2)], &[], &[]), "instruction 1 overwrites"),
            (verdict([Slots(2, 1), INT, FLOAT], &[], &[(2, FLOAT, Slots(0, 1))]), "instruction 2 overwrites"),
            (verdict([Slots(0, 1), INT, FLOAT], &[], &[(2, FLOAT, Slots(0, 2))]), "instruction 2 overwrites"),
            (verdict([Slots(0, 1), INT, Slots(0, 2)], &[], &[]), "two things in one place"),
            (verdict([Preserved, INT, Slots(0, 2)], &[], &[]), "cannot hold"),
            (verdict([Slots(0, 1), INT, Slots(1, 2)], &[], &[]), "cannot hold"),
            (verdict([Slots(2, 1), FLOAT, Slots(0, 2)], &[], &[]), "cannot hold"),
            (verdict([Slots(2, 1), Nowhere, Slots(0, 2)], &[], &[]), "cannot hold"),
        ];
        for (found, wanted) in faults {
            assert!(found.contains(wanted), "`{found}` lacks `{wanted}`");
        }
    }
}
