//! Where each register is live. The `n`th instruction in the layout reads at `2n` and writes at `2n + 1`.

use smallvec::SmallVec;

use super::target::{Allocatable, BlockId, Role};

/// Sorted half-open ranges of positions that do not overlap.
pub(super) type Segments = SmallVec<[(u32, u32); 2]>;

/// Steps through the graph for each instruction. Past that, values that cross blocks stay in memory, which
/// keeps the time linear.
const BUDGET: usize = 200;

pub(super) struct CallSite {
    pub(super) position: u32,
    pub(super) inst: u32,
    /// The summed frequencies of this call and those before it.
    pub(super) total: f64,
}

pub(super) struct Liveness {
    /// Empty for a register that is unused, or was given up on.
    pub(super) segments: Vec<Segments>,
    /// How often each register is read or written.
    pub(super) weights: Vec<f32>,
    pub(super) calls: Vec<CallSite>,
    pub(super) clobbers: Vec<u32>,
    pub(super) length: u32,
}

impl Liveness {
    pub(super) fn of(function: &impl Allocatable, frequencies: &[f32]) -> Self {
        let count = function.classes().len();
        let mut liveness = Self {
            segments: vec![Segments::new(); count],
            weights: vec![0.0; count],
            calls: Vec::new(),
            clobbers: Vec::new(),
            length: 0,
        };
        let mut bounds = vec![(0, 0); function.block_count()];
        // The register and block of each read that no write in the same block precedes.
        let mut exposed: Vec<(u32, BlockId)> = Vec::new();
        let mut total = 0.0;
        for &block in function.layout() {
            let (start, frequency) = (liveness.length, frequencies[block as usize]);
            for index in function.instructions(block) {
                let position = liveness.length;
                match function.role(index) {
                    Role::Nothing => continue,
                    Role::Call => {
                        total += f64::from(frequency);
                        liveness.calls.push(CallSite { position, inst: index as u32, total });
                    }
                    Role::Clobbering => liveness.clobbers.push(position),
                    _ => {}
                }
                function.reads(index, |register| {
                    liveness.weights[register as usize] += frequency;
                    let segments = &mut liveness.segments[register as usize];
                    match segments.last_mut().filter(|last| last.0 >= start) {
                        Some(last) => last.1 = position + 1,
                        None => {
                            segments.push((start, position + 1));
                            exposed.push((register, block));
                        }
                    }
                });
                function.writes(index, |register| {
                    liveness.weights[register as usize] += frequency;
                    liveness.segments[register as usize].push((position + 1, position + 2));
                });
                liveness.length += 2;
            }
            bounds[block as usize] = (start, liveness.length);
        }
        exposed.sort_unstable();
        liveness.extend_backwards(function, &bounds, &exposed);
        liveness
    }

    fn extend_backwards(&mut self, function: &impl Allocatable, bounds: &[(u32, u32)], exposed: &[(u32, BlockId)]) {
        let predecessors = function.block_predecessors();
        let mut live_out = vec![u32::MAX; bounds.len()];
        let mut budget = BUDGET * self.length as usize / 2;
        let mut pending = Vec::new();
        for reads in exposed.chunk_by(|first, second| first.0 == second.0) {
            let register = reads[0].0;
            let segments = &mut self.segments[register as usize];
            if budget == 0 {
                segments.clear();
                continue;
            }
            let local_count = segments.len();
            pending.extend(reads.iter().map(|read| read.1));
            while let Some(block) = pending.pop() {
                budget = budget.saturating_sub(predecessors[block as usize].len());
                for &source in &predecessors[block as usize] {
                    if std::mem::replace(&mut live_out[source as usize], register) == register {
                        continue;
                    }
                    let (start, end) = bounds[source as usize];
                    let after = segments[..local_count].partition_point(|segment| segment.0 < end);
                    match segments[..after].last_mut().filter(|last| last.0 >= start) {
                        Some(last) => last.1 = end,
                        None => {
                            segments.push((start, end));
                            pending.push(source);
                        }
                    }
                }
            }
            segments.sort_unstable();
            segments.dedup_by(|next, kept| {
                let touches = kept.1 == next.0;
                kept.1 = if touches { next.1 } else { kept.1 };
                touches
            });
            segments.shrink_to_fit();
        }
    }

    /// The calls that a segment is live both before and after.
    pub(super) fn calls_within(&self, (start, end): (u32, u32)) -> std::ops::Range<usize> {
        let first = self.calls.partition_point(|call| call.position < start);
        first..first + self.calls[first..].partition_point(|call| call.position + 1 < end)
    }

    pub(super) fn call_frequency(&self, segments: &Segments) -> f32 {
        let before = |index: usize| index.checked_sub(1).map_or(0.0, |last| self.calls[last].total);
        let ranges = segments.iter().map(|&segment| self.calls_within(segment));
        ranges.map(|calls| before(calls.end) - before(calls.start)).sum::<f64>() as f32
    }
}
