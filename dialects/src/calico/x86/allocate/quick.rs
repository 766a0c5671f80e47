//! Registers for values that die before the next call or branch, and a slot of its own for every other.

use super::super::encoder::{Gpr, Xmm};
use super::super::machine::{Function, Home, Inst};
use super::{Allocation, CALLER_SAVED, XMM_COUNT};

#[derive(Clone, Copy)]
struct Life {
    start: u32,
    end: u32,
    is_short: bool,
}

pub(in super::super) fn quickly(function: &Function) -> Allocation {
    const UNWRITTEN: u32 = u32::MAX;
    let mut lives = vec![Life { start: UNWRITTEN, end: 0, is_short: true }; function.is_float.len()];
    let mut stretch = 0;
    for (index, inst) in (0..).zip(&function.insts) {
        function.uses(inst, |register| {
            let life = &mut lives[register as usize];
            life.is_short &= (stretch..index).contains(&life.start);
            life.end = index;
        });
        if let Inst::Call { .. } = inst {
            stretch = index;
        }
        let can_be_short = !matches!(inst, Inst::Copies(_));
        function.definitions(inst, |register| {
            let life = &mut lives[register as usize];
            *life = Life { start: index, end: index + 1, is_short: life.is_short && can_be_short };
        });
        if let Inst::Jump
        | Inst::Branch(_)
        | Inst::Table { .. }
        | Inst::Indirect { .. }
        | Inst::Return(_)
        | Inst::Unreachable = inst
        {
            stretch = index + 1;
        }
    }
    let mut allocation = Allocation { homes: Vec::with_capacity(lives.len()), ..Allocation::default() };
    let (mut ints, mut floats) = ([0; CALLER_SAVED.len() - 1], [0; XMM_COUNT]);
    for (life, &is_float) in lives.iter().zip(&function.is_float) {
        let free_from = if is_float { &mut floats[..] } else { &mut ints[..] };
        let home = match free_from.iter().position(|&free| life.is_short && free <= life.start) {
            // Its instruction was removed, so it must not disturb the register's present holder.
            _ if life.start == UNWRITTEN && life.is_short => Home::Gpr(Gpr::Rax),
            Some(number) => {
                free_from[number] = life.end;
                if is_float { Home::Xmm(Xmm::ALL[number]) } else { Home::Gpr(CALLER_SAVED[number]) }
            }
            None => Home::Spill(allocation.new_slot()),
        };
        allocation.homes.push(home);
    }
    allocation
}
