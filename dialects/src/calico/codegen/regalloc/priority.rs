//! Priority-based colouring, after Chow and Hennessy, "The priority-based coloring approach to register
//! allocation", without splitting.
//!
//! Registers that phis copy to each other are joined where their lives do not overlap. The most used choose
//! first, and take the cheapest of a callee-saved register, one that is saved around calls, and memory.

use super::liveness::{Liveness, Segments};
use super::target::{Allocatable, Allocation, Class, MachineRegister, Preference, Reg};

/// Segments that joining may handle, for each instruction.
const JOIN_BUDGET: usize = 400;

#[derive(Clone, Copy)]
enum Wish<Home> {
    Beside(Reg),
    In(Home),
}

/// The positions at which one machine register is taken.
struct Occupancy(Vec<u64>);

impl Occupancy {
    fn words(&(start, end): &(u32, u32)) -> impl Iterator<Item = (usize, u64)> + use<> {
        (start / 64..end.div_ceil(64)).map(move |word| {
            let low = start.saturating_sub(64 * word);
            let high = (end - 64 * word).min(64);
            (word as usize, u64::MAX << low & u64::MAX >> (64 - high))
        })
    }

    fn is_free(&self, segments: &[(u32, u32)]) -> bool {
        segments.iter().all(|segment| Self::words(segment).all(|(word, mask)| self.0[word] & mask == 0))
    }

    fn take(&mut self, segments: &[(u32, u32)]) {
        for (word, mask) in segments.iter().flat_map(Self::words) {
            self.0[word] |= mask;
        }
    }
}

struct Candidate<Home> {
    home: Home,
    is_preserved: bool,
    is_used: bool,
    occupancy: Occupancy,
}

/// The positions of `keys`, from the least key up; equal keys keep their order. It sorts plain pairs, so
/// that one compiled sort serves every caller.
fn ascending(keys: impl Iterator<Item = f32>) -> impl Iterator<Item = usize> {
    let ordered_bits = |key: f32| if key.is_sign_negative() { !key.to_bits() } else { key.to_bits() | 1 << 31 };
    let mut pairs: Vec<(u32, u32)> = keys.map(ordered_bits).zip(0..).collect();
    pairs.sort_unstable();
    pairs.into_iter().map(|(_, position)| position as usize)
}

fn leader(leaders: &mut [Reg], mut register: Reg) -> usize {
    while leaders[register as usize] != register {
        leaders[register as usize] = leaders[leaders[register as usize] as usize];
        register = leaders[register as usize];
    }
    register as usize
}

/// Segments that only touch stay apart, so that a call's argument and result never seem to cross it.
fn joined(first: &Segments, second: &Segments) -> Option<Segments> {
    let (long, short) = if first.len() >= second.len() { (first, second) } else { (second, first) };
    let mut all = Segments::with_capacity(long.len() + short.len());
    let mut rest = &long[..];
    for &segment in short {
        let before;
        (before, rest) = rest.split_at(rest.partition_point(|other| other.1 <= segment.0));
        if rest.first().is_some_and(|other| other.0 < segment.1) {
            return None;
        }
        all.extend_from_slice(before);
        all.push(segment);
    }
    all.extend_from_slice(rest);
    Some(all)
}

type Copies = Vec<(Reg, Reg, f32)>;
type Wishes<Home> = Vec<(Reg, Wish<Home>, f32)>;

/// The copies between registers, and what sharing a home would save.
fn survey<F: Allocatable>(function: &F, frequencies: &[f32]) -> (Copies, Wishes<F::Home>) {
    let mut copies = Vec::new();
    let mut wishes = Vec::with_capacity(2 * function.classes().len());
    for &block in function.layout() {
        let frequency = frequencies[block as usize];
        let pair = |dst, src, share: f32| {
            [(dst, Wish::Beside(src), share * frequency), (src, Wish::Beside(dst), share * frequency)]
        };
        for index in function.instructions(block) {
            function.preferences(index, |preference| match preference {
                Preference::Copy { dst, src } => {
                    wishes.extend(pair(dst, src, 0.5));
                    copies.push((dst, src, frequency));
                }
                Preference::Beside { dst, src, share } => wishes.extend(pair(dst, src, share)),
                Preference::In(register, home) => wishes.push((register, Wish::In(home), 0.5 * frequency)),
            });
        }
    }
    (copies, wishes)
}

fn coalesce(liveness: &mut Liveness, copies: Copies) -> Vec<Reg> {
    let mut leaders: Vec<Reg> = (0..liveness.segments.len() as Reg).collect();
    let mut budget = JOIN_BUDGET * liveness.length as usize / 2;
    for position in ascending(copies.iter().map(|copy| -copy.2)) {
        let (dst, src, frequency) = copies[position];
        let dst = leader(&mut leaders, dst);
        let src = leader(&mut leaders, src);
        let (first, second) = (&liveness.segments[dst], &liveness.segments[src]);
        if dst != src {
            if first.is_empty() || second.is_empty() || budget == 0 {
                continue;
            }
            budget = budget.saturating_sub(first.len() + second.len());
            let Some(all) = joined(first, second) else { continue };
            (liveness.segments[dst], liveness.segments[src], leaders[src]) = (all, Segments::new(), dst as Reg);
            liveness.weights[dst] += std::mem::take(&mut liveness.weights[src]);
        }
        // The copy is gone, wherever the value lives.
        liveness.weights[dst] = (liveness.weights[dst] - 2.0 * frequency).max(f32::MIN_POSITIVE);
    }
    leaders
}

/// The machine's registers for integers, and for floats.
fn candidates<F: Allocatable>(function: &F, liveness: &Liveness) -> [Vec<Candidate<F::Home>>; 2] {
    let candidate = |MachineRegister { home, is_preserved, is_clobbered }| {
        let mut occupancy = Occupancy(vec![0; liveness.length.div_ceil(64) as usize]);
        if is_clobbered {
            for &position in liveness.clobbers.iter() {
                occupancy.take(&[(position, position + 1)]);
            }
        }
        Candidate { home, is_preserved, is_used: false, occupancy }
    };
    Class::BANKS.map(|bank| match function.classes().iter().any(|class| class.bank() == bank.bank()) {
        true => function.machine_registers(bank).map(candidate).collect(),
        false => Vec::new(),
    })
}

pub(crate) fn by_priority<F: Allocatable>(function: &F, frequencies: &[f32]) -> Allocation<F::Home> {
    let mut liveness = Liveness::of(function, frequencies);
    let (copies, mut wishes) = survey(function, frequencies);
    let mut leaders = coalesce(&mut liveness, copies);
    for wish in wishes.iter_mut() {
        wish.0 = leader(&mut leaders, wish.0) as Reg;
    }
    wishes.sort_by_key(|wish| wish.0);
    let mut offers = Vec::new();

    let queue =
        ascending(liveness.weights.iter().map(|weight| -weight)).filter(|&register| liveness.weights[register] > 0.0);
    let mut allocation = Allocation::new();
    let mut classes = candidates(function, &liveness);
    let mut homes: Vec<Option<F::Home>> = vec![None; leaders.len()];
    for register in queue {
        let segments = &liveness.segments[register];
        let own_class = function.classes()[register];
        let class = &mut classes[own_class.bank()];
        let weight = liveness.weights[register];
        let saving = 2.0 * liveness.call_frequency(segments);
        let price = |candidate: &Candidate<F::Home>| match candidate {
            Candidate { is_preserved: false, .. } => saving,
            Candidate { is_used: false, .. } => 1.0,
            // Left for values that cross calls, if another will do.
            _ => 0.02 * weight.min(1.0),
        };
        offers.clear();
        offers.extend(class.iter().map(price));
        let own_wishes = &wishes[wishes.partition_point(|wish| (wish.0 as usize) < register)..];
        for &(_, wish, gain) in own_wishes.iter().take_while(|wish| wish.0 as usize == register) {
            let wanted = match wish {
                Wish::Beside(other) => homes[leader(&mut leaders, other)],
                Wish::In(home) => Some(home),
            };
            if let Some(at) = class.iter().position(|offer| Some(offer.home) == wanted) {
                offers[at] -= gain;
            }
        }
        let mut chosen = None::<usize>;
        for (at, &offer) in offers.iter().enumerate().filter(|_| !segments.is_empty()) {
            if offer <= weight
                && chosen.is_none_or(|best| offer < offers[best])
                && class[at].occupancy.is_free(segments)
            {
                chosen = Some(at);
            }
        }
        let Some(at) = chosen else {
            homes[register] = Some(allocation.new_slot::<F>(own_class));
            continue;
        };
        let candidate = &mut class[at];
        candidate.occupancy.take(segments);
        (candidate.is_used, homes[register]) = (true, Some(candidate.home));
        let mut slot = None;
        for call in segments.iter().filter(|_| !candidate.is_preserved).flat_map(|&part| liveness.calls_within(part)) {
            let slot = *slot.get_or_insert_with(|| allocation.new_slot::<F>(own_class));
            allocation.saves.push((liveness.calls[call].inst, candidate.home, slot));
        }
    }
    allocation.saves.sort_by_key(|save| save.0);
    allocation.preserved =
        classes.iter().flatten().filter(|offer| offer.is_preserved && offer.is_used).map(|offer| offer.home).collect();
    allocation.homes =
        (0..leaders.len() as Reg).map(|register| homes[leader(&mut leaders, register)].unwrap_or(F::NOWHERE)).collect();
    allocation
}
