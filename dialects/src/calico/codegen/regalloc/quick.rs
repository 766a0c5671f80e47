//! Registers for values that die before the next call or branch, and a slot of its own for every other.

use smallvec::SmallVec;

use super::target::{Allocatable, Allocation, Class, Role};

#[derive(Clone, Copy)]
struct Life {
    start: u32,
    end: u32,
    is_short: bool,
}

pub(crate) fn quickly<F: Allocatable>(function: &F) -> Allocation<F::Home> {
    const UNWRITTEN: u32 = u32::MAX;
    let mut lives = vec![Life { start: UNWRITTEN, end: 0, is_short: true }; function.classes().len()];
    let mut stretch = 0;
    for index in 0..function.instruction_count() as u32 {
        let role = function.role(index as usize);
        function.reads(index as usize, |register| {
            let life = &mut lives[register as usize];
            life.is_short &= (stretch..index).contains(&life.start);
            life.end = index;
        });
        if role == Role::Call {
            stretch = index;
        }
        let can_be_short = role != Role::Copies;
        function.writes(index as usize, |register| {
            let life = &mut lives[register as usize];
            *life = Life { start: index, end: index + 1, is_short: life.is_short && can_be_short };
        });
        if role == Role::Terminator {
            stretch = index + 1;
        }
    }
    let mut allocation = Allocation::new();
    allocation.homes.reserve(lives.len());
    // For each class, its registers and the instruction from which each is free.
    let mut classes = Class::BANKS.map(|bank| {
        let usable =
            function.machine_registers(bank).filter(|register| !register.is_preserved && !register.is_clobbered);
        usable.map(|register| (register.home, 0)).collect::<SmallVec<[_; 16]>>()
    });
    for (life, &own_class) in lives.iter().zip(function.classes()) {
        let class = &mut classes[own_class.bank()];
        let home = match class.iter_mut().find(|(_, free_from)| life.is_short && *free_from <= life.start) {
            // Its instruction was removed, so it must not disturb the register's present holder.
            _ if life.start == UNWRITTEN && life.is_short => F::NOWHERE,
            Some((home, free_from)) => {
                *free_from = life.end;
                *home
            }
            None => allocation.new_slot::<F>(own_class),
        };
        allocation.homes.push(home);
    }
    allocation
}
