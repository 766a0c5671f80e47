//! Lays blocks out so that likely paths fall through.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::flow::Flow;
use super::target::{Allocatable, BlockId};

/// A better order for the blocks, which are in reverse post-order, and how often each runs for one call of the function.
pub(crate) fn arrange(function: &impl Allocatable) -> (Vec<BlockId>, Vec<f32>) {
    let (count, flow) = (function.block_count(), Flow::of(function));
    let (frequencies, Flow { depths, is_cold, calls, .. }) = (flow.frequencies(function), &flow);
    let mut waiting = vec![0u32; count];
    for &block in function.layout() {
        for &next in function.block_successors(block).iter().filter(|&&next| flow.is_forward(block, next)) {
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
            for &next in function.block_successors(source).iter().rev().filter(|&&next| flow.is_forward(source, next)) {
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
