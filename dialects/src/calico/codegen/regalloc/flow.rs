//! Guesses how often each block runs, after Wu and Larus, "Static branch frequency and program profile analysis".
//!
//! Inner loops come first. To the loop around it, each is then one block, which is left as often as it is entered.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::target::{Allocatable, BlockId, Ending, Role};

const LOOP_TRIPS: f32 = 8.0;
const MAX_FREQUENCY: f32 = 1e12;
const MIN_FREQUENCY: f32 = 1e-6;
/// A loop's less likely exits are forgotten, and a jump into a deeper nest counts as an exit. That keeps the time linear.
const MAX_EXITS: usize = 32;
const MAX_ENTERED_LOOPS: usize = 8;

/// Where control goes next, and how likely each place is.
type Targets = SmallVec<[(BlockId, f32); 2]>;

/// What is known of each block of a function whose blocks are in reverse post-order.
pub(super) struct Flow {
    position: Vec<usize>,
    parents: Vec<Option<BlockId>>,
    pub(super) depths: Vec<u32>,
    /// No return follows it.
    pub(super) is_cold: Vec<bool>,
    pub(super) calls: Vec<bool>,
}

/// For each block, the innermost loop that holds it and that it does not head, and how many loops hold it.
fn loops(function: &impl Allocatable, position: &[usize]) -> (Vec<Option<BlockId>>, Vec<u32>) {
    let (count, predecessors) = (function.block_count(), function.block_predecessors());
    let mut is_header = vec![false; count];
    let mut parents = vec![None; count];
    let mut outermost: Vec<BlockId> = (0..count as BlockId).collect();
    for &header in function.layout().iter().rev() {
        let is_later = |block: &BlockId| position[*block as usize] >= position[header as usize];
        let mut pending: Vec<BlockId> = predecessors[header as usize].iter().copied().filter(is_later).collect();
        is_header[header as usize] = !pending.is_empty();
        while let Some(mut block) = pending.pop() {
            while outermost[block as usize] != block {
                outermost[block as usize] = outermost[outermost[block as usize] as usize];
                block = outermost[block as usize];
            }
            if block != header {
                outermost[block as usize] = header;
                parents[block as usize] = Some(header);
                pending.extend(predecessors[block as usize].iter().copied().filter(is_later));
            }
        }
    }
    let mut depths = vec![0; count];
    for &block in function.layout() {
        let outer = parents[block as usize].map_or(0, |parent| depths[parent as usize]);
        depths[block as usize] = outer + u32::from(is_header[block as usize]);
    }
    (parents, depths)
}

impl Flow {
    pub(super) fn of(function: &impl Allocatable) -> Self {
        let count = function.block_count();
        let mut position = vec![0; count];
        for (index, &block) in function.layout().iter().enumerate() {
            position[block as usize] = index;
        }
        let (parents, depths) = loops(function, &position);
        let (mut is_cold, mut calls) = (vec![false; count], vec![false; count]);
        for &block in function.layout().iter().rev() {
            is_cold[block as usize] = function.ending(block) != Ending::Returns
                && function.block_successors(block).iter().all(|&next| is_cold[next as usize]);
            calls[block as usize] = function.instructions(block).any(|index| function.role(index) == Role::Call);
        }
        Self { position, parents, depths, is_cold, calls }
    }

    pub(super) fn is_forward(&self, from: BlockId, to: BlockId) -> bool {
        self.position[to as usize] > self.position[from as usize]
    }

    fn outer_depth(&self, block: BlockId) -> u32 {
        self.parents[block as usize].map_or(0, |parent| self.depths[parent as usize])
    }

    fn is_header(&self, block: BlockId) -> bool {
        self.depths[block as usize] > self.outer_depth(block)
    }

    fn successors(&self, function: &impl Allocatable, block: BlockId) -> Targets {
        let ending = function.ending(block);
        let weighed = |(index, &next): (usize, &BlockId)| {
            let (own, ways) = (next as usize, function.block_successors(next).len());
            let leaves = self.is_forward(block, next) && self.outer_depth(next) < self.depths[block as usize];
            let factors = [
                (self.is_cold[own], 1e-3),
                (leaves, 1.0 / LOOP_TRIPS),
                (self.calls[own], 0.4),
                (ending == Ending::TestsEquality(index), 0.8),
                (index == 0 && ending == Ending::TestsNan, 1e-3),
                // Each case of a table is as likely as a value outside it.
                (ways > 2 && index == 0, ways as f32),
            ];
            (next, factors.into_iter().filter(|factor| factor.0).map(|factor| factor.1).product())
        };
        let mut targets = function.block_successors(block).iter().enumerate().map(weighed).collect();
        normalize(&mut targets);
        targets
    }

    /// The block directly in the loop of `header`, or in none, that is or holds `block`.
    fn member(&self, header: Option<BlockId>, block: BlockId) -> Option<BlockId> {
        let around = std::iter::successors(Some(block), |&inner| self.parents[inner as usize]);
        around.take(MAX_ENTERED_LOOPS).find(|&inner| self.parents[inner as usize] == header)
    }

    /// How often each block runs for one call of the function.
    pub(super) fn frequencies(&self, function: &impl Allocatable) -> Vec<f32> {
        let layout = function.layout();
        let mut by_loop = layout.to_vec();
        by_loop.sort_by_key(|&block| Reverse(self.parents[block as usize].map(|own| self.position[own as usize])));
        let mut members = by_loop.into_iter().peekable();

        // At first, how often each block is reached in one round of the loop around it.
        let mut frequencies = vec![0.0f32; function.block_count()];
        frequencies[layout[0] as usize] = 1.0;
        let mut exits = vec![Targets::new(); function.block_count()];
        let mut trips = vec![1.0; function.block_count()];
        let headers = layout.iter().rev().filter(|&&block| self.is_header(block));
        for header in headers.copied().map(Some).chain([None]) {
            let (mut own_exits, mut own_trips) = (Targets::new(), LOOP_TRIPS);
            let inside = std::iter::from_fn(|| members.next_if(|&block| self.parents[block as usize] == header));
            for block in header.into_iter().chain(inside) {
                let (share, targets) = match Some(block) == header {
                    true => (1.0, self.successors(function, block)),
                    false if self.is_header(block) => {
                        (frequencies[block as usize], std::mem::take(&mut exits[block as usize]))
                    }
                    false => (frequencies[block as usize], self.successors(function, block)),
                };
                // An interpreter's loop runs long enough to reach each case.
                own_trips = own_trips.max(share * (function.block_successors(block).len() as f32 - 2.0));
                for (next, chance) in targets.into_iter().filter(|target| Some(target.0) != header) {
                    let reached = share.max(MIN_FREQUENCY) * chance;
                    match self.member(header, next) {
                        Some(member) => frequencies[member as usize] += reached,
                        None => own_exits.push((next, reached)),
                    }
                }
            }
            if let Some(header) = header {
                trips[header as usize] = own_trips;
                exits[header as usize] = likeliest(own_exits);
            }
        }
        for &block in layout {
            let rounds = self.parents[block as usize].map_or(1.0, |parent| frequencies[parent as usize]);
            let own = &mut frequencies[block as usize];
            *own = (*own * rounds * trips[block as usize]).clamp(MIN_FREQUENCY, MAX_FREQUENCY);
        }
        frequencies
    }
}

fn normalize(targets: &mut Targets) {
    let total = targets.iter().map(|target| target.1).sum::<f32>().max(f32::MIN_POSITIVE);
    targets.iter_mut().for_each(|target| target.1 /= total);
}

fn likeliest(mut exits: Targets) -> Targets {
    exits.sort_by_key(|exit| exit.0);
    exits.dedup_by(|next, kept| {
        kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
        next.0 == kept.0
    });
    exits.sort_by_key(|exit| Reverse(exit.1.to_bits()));
    exits.truncate(MAX_EXITS);
    normalize(&mut exits);
    exits
}
