//! Loops that may go round without showing anything. Every player counts the same ops, and so stops at the same place.

use std::collections::{HashMap, HashSet};

use irloom::prelude::*;

use crate::story::vnmodel::map::{Passage, StoryMap};
use crate::story::vnmodel::ops::{Call, Instruction};

/// The story stops when the count since its last line, menu or question passes this.
pub(crate) const MOST_ROUNDS: u32 = 20_000;
/// What a round counts if it pauses or has a transition, and so takes the player's time.
const SLOW_ROUND: u32 = 100;

/// The start of a passage, up to where it shows something.
#[derive(Default)]
struct Silence {
    /// Each op that leads on from there, with where it leads.
    ways: Vec<(Op, usize)>,
    is_slow: bool,
}

impl Silence {
    fn of(passage: &Passage, ir: &Ir) -> Self {
        let mut silence = Self::default();
        let mut calls = passage.calls.iter().copied();
        for instruction in passage.block.ops(ir).filter_map(|op| op.cast::<Instruction>(ir)) {
            let op = *instruction;
            match instruction {
                Instruction::Say(_) | Instruction::Ask(_) => break,
                Instruction::Call(_) => silence.ways.extend(calls.next().map(|callee| (op, callee))),
                Instruction::Menu(menu) => {
                    silence.ways.extend(passage.next.get(menu.options.count(ir)).map(|&next| (op, next)))
                }
                Instruction::Pause(_) => silence.is_slow = true,
                Instruction::Scene(scene) => silence.is_slow |= scene.transition.get(ir).is_some(),
                Instruction::Show(show) => silence.is_slow |= show.transition.get(ir).is_some(),
                _ if op.has(ir, Trait::Terminator) => silence.ways.extend(passage.next.iter().map(|&next| (op, next))),
                _ => {}
            }
        }
        silence
    }
}

/// The ops that count as a round, each with how much. Every silent loop passes one of them.
pub(crate) fn counted(ir: &Ir) -> HashMap<Op, u32> {
    let map = StoryMap::new(ir);
    let silences: Vec<Silence> = map.passages.iter().map(|passage| Silence::of(passage, ir)).collect();
    let mut counted = HashMap::new();
    let mut is_seen = vec![false; silences.len()];
    // For each passage on the path in hand, how many slow ones come before it.
    let mut slow_before: Vec<Option<usize>> = vec![None; silences.len()];
    for root in 0..silences.len() {
        let mut path = Vec::new();
        let mut slow = 0;
        let mut next = Some(root);
        loop {
            if let Some(passage) = next.filter(|&passage| !std::mem::replace(&mut is_seen[passage], true)) {
                slow_before[passage] = Some(slow);
                slow += usize::from(silences[passage].is_slow);
                path.push((passage, silences[passage].ways.iter()));
            }
            let Some((passage, ways)) = path.last_mut() else { break };
            let way = ways.next();
            next = way.map(|&(_, target)| target);
            match way {
                Some(&(op, target)) => {
                    counted.extend(slow_before[target].map(|before| (op, if slow > before { SLOW_ROUND } else { 1 })))
                }
                None => {
                    slow = slow_before[*passage].take().unwrap_or_default();
                    path.pop();
                }
            }
        }
    }

    // Calls that each make several calls can take for ever without any loop.
    let is_call = |op: Op| op.is::<Call>(ir);
    let callers: HashSet<Op> = silences
        .iter()
        .zip(&map.passages)
        .filter(|(own, _)| own.ways.iter().any(|way| is_call(way.0)))
        .map(|(_, passage)| *passage.function)
        .collect();
    for &(op, callee) in silences.iter().flat_map(|silence| &silence.ways) {
        if is_call(op) && !silences[callee].ways.is_empty() && callers.contains(&*map.passages[callee].function) {
            counted.entry(op).or_insert(1);
        }
    }
    counted
}
