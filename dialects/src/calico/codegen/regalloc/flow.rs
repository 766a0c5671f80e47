//! Guesses how often each block runs, and lays blocks out so that likely paths fall through.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::target::{Allocatable, BlockId, Ending, Role};

const LOOP_TRIPS: f32 = 8.0;
const MAX_FREQUENCY: f32 = 1e12;
const MIN_FREQUENCY: f32 = 1e-6;

/// For each block, the header of its innermost loop, and how many loops hold it.
fn loops(function: &impl Allocatable, position: &[usize]) -> (Vec<Option<BlockId>>, Vec<u32>) {
    let (count, predecessors) = (function.block_count(), function.block_predecessors());
    let mut headers = vec![None; count];
    let mut parents = vec![None; count];
    let mut outermost: Vec<BlockId> = (0..count as BlockId).collect();
    for &header in function.layout().iter().rev() {
        let is_later = |block: &BlockId| position[*block as usize] >= position[header as usize];
        let mut pending: Vec<BlockId> = predecessors[header as usize].iter().copied().filter(is_later).collect();
        if !pending.is_empty() {
            headers[header as usize] = Some(header);
        }
        while let Some(mut block) = pending.pop() {
            while outermost[block as usize] != block {
                outermost[block as usize] = outermost[outermost[block as usize] as usize];
                block = outermost[block as usize];
            }
            if block != header {
                outermost[block as usize] = header;
                parents[block as usize] = Some(header);
                headers[block as usize].get_or_insert(header);
                pending.extend(predecessors[block as usize].iter().copied().filter(is_later));
            }
        }
    }
    let mut depths = vec![0; count];
    for &block in function.layout() {
        let outer = parents[block as usize].map_or(0, |parent| depths[parent as usize]);
        depths[block as usize] = outer + u32::from(headers[block as usize] == Some(block));
    }
    (headers, depths)
}

/// A better order for the blocks, which are in reverse post-order, and how often each runs for one call of the function.
pub(crate) fn arrange(function: &impl Allocatable) -> (Vec<BlockId>, Vec<f32>) {
    let count = function.block_count();
    let mut position = vec![0; count];
    for (index, &block) in function.layout().iter().enumerate() {
        position[block as usize] = index;
    }
    let is_forward = |from: BlockId, to: BlockId| position[to as usize] > position[from as usize];
    let (headers, depths) = loops(function, &position);

    let mut is_cold = vec![false; count];
    let mut calls = vec![false; count];
    for &block in function.layout().iter().rev() {
        is_cold[block as usize] = function.ending(block) != Ending::Returns
            && function.block_successors(block).iter().all(|&next| is_cold[next as usize]);
        calls[block as usize] = function.instructions(block).any(|index| function.role(index) == Role::Call);
    }

    let mut frequencies = vec![0.0f32; count];
    let mut waiting = vec![0u32; count];
    frequencies[function.layout()[0] as usize] = 1.0;
    for &block in function.layout() {
        let (own, successors) = (block as usize, function.block_successors(block));
        let trips = if headers[own] == Some(block) { LOOP_TRIPS } else { 1.0 };
        frequencies[own] = (frequencies[own] * trips).clamp(MIN_FREQUENCY, MAX_FREQUENCY);
        let leaves =
            |next: BlockId| depths[next as usize] - u32::from(headers[next as usize] == Some(next)) < depths[own];
        let ending = function.ending(block);
        let weights: SmallVec<[f32; 2]> = (successors.iter().enumerate())
            .map(|(index, &next)| {
                let is_equal_side = ending == Ending::TestsEquality(index);
                let factors = [
                    (is_cold[next as usize], 1e-3),
                    (is_forward(block, next) && leaves(next), 1.0 / LOOP_TRIPS),
                    (calls[next as usize], 0.4),
                    (is_equal_side, 0.8),
                    (index == 0 && ending == Ending::TestsNan, 1e-3),
                ];
                factors.into_iter().filter(|factor| factor.0).map(|factor| factor.1).product()
            })
            .collect();
        let total: f32 = weights.iter().sum();
        for (&next, weight) in successors.iter().zip(weights).filter(|&(&next, _)| is_forward(block, next)) {
            let entries = headers[own].filter(|_| leaves(next)).map(|header| frequencies[header as usize] / LOOP_TRIPS);
            frequencies[next as usize] += (frequencies[own] * weight / total).min(entries.unwrap_or(MAX_FREQUENCY));
            waiting[next as usize] += 1;
        }
    }

    // A block is placed once all its forward predecessors are, the likeliest first. A call on a side path
    // that rejoins at once is moved out of line.
    let mut order = Vec::with_capacity(count);
    let mut ready = vec![function.layout()[0]];
    let mut deferred = VecDeque::new();
    let mut is_aside = vec![false; count];
    while let Some(block) = ready.pop().or_else(|| deferred.pop_front()) {
        order.push(block);
        let start = ready.len();
        let mut sources = SmallVec::<[BlockId; 4]>::new();
        if !is_aside[block as usize] {
            sources.push(block);
        }
        while let Some(source) = sources.pop() {
            for &next in function.block_successors(source).iter().rev().filter(|&&next| is_forward(source, next)) {
                let own = next as usize;
                waiting[own] -= 1;
                if waiting[own] > 0 {
                    continue;
                }
                let is_side_path = function.block_successors(source).len() == 2
                    && function.block_successors(next).len() == 1
                    && calls[own]
                    && frequencies[own] < 0.4 * frequencies[source as usize];
                if is_side_path {
                    is_aside[own] = true;
                    sources.push(next);
                }
                if is_side_path || is_cold[own] && !is_cold[source as usize] {
                    deferred.push_back(next);
                } else {
                    ready.push(next);
                }
            }
        }
        let rank = |block: &BlockId| (depths[*block as usize], frequencies[*block as usize].to_bits());
        ready[start..].sort_by_key(rank);
    }
    (order, frequencies)
}
