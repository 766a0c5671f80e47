//! The blocks of all functions as one graph.

use std::collections::HashMap;

use irloom::prelude::*;

use super::ops::{Function, Story, callee};
use crate::story::common::regions::members;

pub(crate) struct Passage {
    pub(crate) block: Block,
    pub(crate) function: Function,
    pub(crate) is_entry: bool,
    /// The entries of the functions that it calls and comes back from.
    pub(crate) calls: Vec<usize>,
    /// Where it goes at its end.
    pub(crate) next: Vec<usize>,
}

pub(crate) struct StoryMap {
    pub(crate) passages: Vec<Passage>,
    pub(crate) start: Option<usize>,
}

impl Passage {
    pub(crate) fn targets(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        self.calls.iter().chain(&self.next).copied()
    }
}

impl StoryMap {
    pub(crate) fn new(ir: &Ir) -> Self {
        let story = Story::of(ir);
        let functions = members::<Function>(story.functions.region(ir), ir);
        let blocks: Vec<(Function, Block)> = functions
            .flat_map(|function| function.body.region(ir).blocks(ir).map(move |block| (function, block)))
            .collect();
        let numbers: HashMap<Block, usize> = blocks.iter().map(|&(_, block)| block).zip(0..).collect();
        let entry = |function: Function| function.body.entry(ir).map(|block| numbers[&block]);
        let target = |op: Op| entry(story.functions.lookup(ir, callee(op, ir)?)?.cast(ir)?);
        let passages = blocks.into_iter().map(|(function, block)| Passage {
            block,
            function,
            is_entry: block.previous(ir).is_none(),
            calls: block.ops(ir).filter(|op| !op.has(ir, Trait::Terminator)).filter_map(target).collect(),
            next: block
                .successors(ir)
                .map(|next| numbers[&next])
                .chain(block.terminator(ir).and_then(target))
                .collect(),
        });
        Self { passages: passages.collect(), start: story.start(ir).and_then(entry) }
    }

    /// For each passage, whether some path from the start reaches it.
    pub(crate) fn reached(&self) -> Vec<bool> {
        let mut reached = vec![false; self.passages.len()];
        let mut pending = Vec::from_iter(self.start);
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                pending.extend(self.passages[index].targets());
            }
        }
        reached
    }

    /// For each passage, the passages that lead to it.
    pub(crate) fn sources(&self) -> Vec<Vec<usize>> {
        let mut sources = vec![Vec::new(); self.passages.len()];
        for (index, passage) in self.passages.iter().enumerate() {
            passage.targets().for_each(|target| sources[target].push(index));
        }
        sources
    }
}
