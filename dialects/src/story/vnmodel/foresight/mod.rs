//! What the variables rule out, whatever the player does.

mod ranges;
mod solver;

use std::collections::HashMap;

use irloom::Severity;
use irloom::builtin::Error;
use irloom::prelude::*;

use self::solver::{Effect, Node};
use super::formula::{Formula, Variables};
use super::map::StoryMap;
use super::messages::*;
use super::ops::{Character, Code, Instruction, Label, Story};
use crate::story::common::language::Language;

/// The story as nodes. The first are the starts of the passages, in their order.
struct Drawing<'a> {
    ir: &'a Ir,
    map: &'a StoryMap,
    variables: &'a Variables,
    /// Whether some condition depends on each variable. The others are not followed.
    matters: Vec<bool>,
    nodes: Vec<Node>,
    /// For each function's entry, the node through which it goes back to its callers.
    returns: HashMap<usize, usize>,
    /// For each passage, its last node and that of each way out of a branch or a menu.
    ends: Vec<(usize, Vec<usize>)>,
}

/// What is known of a story before it is played.
pub(super) struct Foresight {
    /// For each passage, whether some play may come to it.
    pub(super) reached: Vec<bool>,
    /// For each passage whose end some play may come to, whether each way out of its branch or menu may be taken.
    ways: Vec<Option<Vec<bool>>>,
}

/// What a review and a graph both start from.
pub(super) struct Survey {
    pub(super) map: StoryMap,
    pub(super) variables: Variables,
    pub(super) foresight: Foresight,
}

impl Survey {
    pub(super) fn of(ir: &Ir) -> Self {
        let (map, variables) = (StoryMap::new(ir), Variables::of(ir));
        Self { foresight: Foresight::of(ir, &map, &variables), map, variables }
    }
}

impl Foresight {
    fn of(ir: &Ir, map: &StoryMap, variables: &Variables) -> Self {
        let story = Story::of(ir);
        // After a faulty formula every finding would be its echo, and engine code may do anything.
        let has_faults = has_faulty_formula(ir);
        let steers = |line: String| ["$", "python", "jump", "call", "return"].iter().any(|word| line.contains(word));
        let is_steered = story.walk_as::<Code>(ir).any(|code| code.lines.iter(ir).any(steers));
        let has_conditions =
            story.walk_as::<Instruction>(ir).any(|op| matches!(op, Instruction::Branch(_) | Instruction::Offer(_)));
        let Some(start) = map.start.filter(|_| has_conditions && !has_faults && !is_steered) else {
            return Self { reached: map.reached(), ways: Vec::new() };
        };
        let nodes = map.passages.iter().map(|_| Node::default()).collect();
        let matters = deciding_variables(ir, variables);
        let mut drawing = Drawing { ir, map, variables, matters, nodes, returns: HashMap::new(), ends: Vec::new() };
        let mut entry = 0;
        for (index, passage) in map.passages.iter().enumerate() {
            entry = if passage.is_entry { index } else { entry };
            drawing.passage(index, entry);
        }
        let passable = solver::passable(&drawing.nodes, start, &variables.initial);
        let ways = |(last, ways): &(usize, Vec<usize>)| {
            passable[*last].then(|| ways.iter().map(|&way| passable[way]).collect())
        };
        Self { ways: drawing.ends.iter().map(ways).collect(), reached: passable[..map.passages.len()].to_vec() }
    }

    /// The options and branches that no play takes, and the menus that some play may find empty.
    pub(super) fn findings(
        &self,
        ir: &Ir,
        map: &StoryMap,
        variables: &Variables,
        language: Language,
    ) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for (passage, ways) in map.passages.iter().zip(&self.ways) {
            let Some(ways) = ways else { continue };
            let described = |condition: Item| variables.describe(&variables.formula(condition, ir));
            match passage.block.terminator(ir).and_then(|end| end.cast(ir)) {
                Some(Instruction::Branch(branch)) => {
                    let condition = described(branch.condition.raw(ir));
                    // Where the writer gave no `Else`, its block stands at the `If`.
                    let written_else = branch.otherwise.get(ir).first_op(ir).filter(|first| first.is::<Label>(ir));
                    let written_else =
                        written_else.map(|label| label.location(ir)).filter(|&own| own != branch.location(ir));
                    if !ways[0] {
                        findings.push((NEVER_TRUE.with(language, &[&condition]), branch.location(ir)));
                    } else if let Some(location) = written_else.filter(|_| !ways[1]) {
                        findings.push((NEVER_FALSE.with(language, &[&condition]), location));
                    }
                }
                Some(Instruction::Menu(menu)) => {
                    let offers = menu.offers(ir);
                    for ((text, offer), &is_taken) in menu.options.iter(ir).zip(&offers).zip(ways) {
                        if let Some(offer) = offer.filter(|_| !is_taken) {
                            let condition = described(offer.condition.raw(ir));
                            findings.push((NEVER_OFFERED.with(language, &[&text, &condition]), offer.location(ir)));
                        }
                    }
                    if ways.get(offers.len()) == Some(&true) {
                        findings.push((NO_OPTION_LEFT.with(language, &[]), menu.location(ir)));
                    }
                }
                _ => {}
            }
        }
        findings.into_iter().map(|(fault, location)| fault.diagnostic(Severity::Warning, location)).collect()
    }
}

impl Drawing<'_> {
    fn node(&mut self, effects: Vec<Effect>, next: Vec<usize>) -> usize {
        self.nodes.push(Node { effects, next });
        self.nodes.len() - 1
    }

    fn return_of(&mut self, entry: usize) -> usize {
        let nodes = &mut self.nodes;
        *self.returns.entry(entry).or_insert_with(|| {
            nodes.push(Node::default());
            nodes.len() - 1
        })
    }

    /// `entry` is the first passage of its function.
    fn passage(&mut self, index: usize, entry: usize) {
        let Self { ir, map, variables, .. } = *self;
        let passage = &map.passages[index];
        let mut calls = passage.calls.iter().copied();
        let mut node = index;
        // What each way out of a branch or a menu takes for granted.
        let mut ways: Vec<Vec<Effect>> = Vec::new();
        for instruction in passage.block.ops(ir).filter_map(|op| op.cast(ir)) {
            match instruction {
                Instruction::Store(store) if self.matters[variables.position(store.variable.get(ir))] => {
                    let formula = variables.formula(store.value.raw(ir), ir);
                    self.nodes[node].effects.push(Effect::Set(variables.position(store.variable.get(ir)), formula));
                }
                Instruction::Ask(ask) => {
                    self.nodes[node].effects.push(Effect::Ask(variables.position(ask.variable.get(ir))))
                }
                Instruction::Call(_) => {
                    let callee = calls.next().expect("the map lists each call");
                    self.nodes[node].next.push(callee);
                    node = self.node(Vec::new(), Vec::new());
                    let back = self.return_of(callee);
                    self.nodes[back].next.push(node);
                }
                Instruction::TailCall(_) => {
                    self.nodes[node].next.push(passage.next[0]);
                    let [theirs, own] = [passage.next[0], entry].map(|function| self.return_of(function));
                    self.nodes[theirs].next.push(own);
                }
                Instruction::Return(_) => {
                    let back = self.return_of(entry);
                    self.nodes[node].next.push(back);
                }
                Instruction::Jump(_) => self.nodes[node].next.push(passage.next[0]),
                Instruction::Branch(branch) => {
                    let condition = variables.formula(branch.condition.raw(ir), ir);
                    ways.extend([true, false].map(|truth| vec![Effect::Assume(condition.clone(), truth)]));
                }
                Instruction::Menu(menu) => {
                    let offers = menu.offers(ir).into_iter();
                    let conditions: Vec<_> =
                        offers.map(|offer| Some(variables.formula(offer?.condition.raw(ir), ir))).collect();
                    let assume = |condition: &Formula, truth| Effect::Assume(condition.clone(), truth);
                    ways.extend(conditions.iter().map(|own| Vec::from_iter(own.iter().map(|own| assume(own, true)))));
                    let all: Vec<&Formula> = conditions.iter().flatten().collect();
                    if menu.fallback(ir).is_some() && !has_opposites(&all) {
                        ways.push(all.iter().map(|condition| assume(condition, false)).collect());
                    }
                }
                _ => {}
            }
        }
        let ways: Vec<usize> =
            ways.into_iter().zip(&passage.next).map(|(way, &next)| self.node(way, vec![next])).collect();
        self.nodes[node].next.extend(&ways);
        self.ends.push((node, ways));
    }
}

fn has_faulty_formula(ir: &Ir) -> bool {
    ir.root().walk_as::<Error>(ir).any(|error| error.code.get(ir) == UNREADABLE_FORMULA.code)
}

/// Whether one condition holds just when another does not. Ranges cannot tell that of `a > b` and `a <= b`.
fn has_opposites(conditions: &[&Formula]) -> bool {
    let is_opposite = |first: &Formula, second: &Formula| match (first, second) {
        (Formula::Not(inner), _) => **inner == *second,
        (Formula::Binary(own, a, b), Formula::Binary(other, c, d)) => {
            own.opposite() == Some(*other) && (a, b) == (c, d)
                || own.opposite() == Some(other.mirrored()) && (a, b) == (d, c)
        }
        _ => false,
    };
    conditions.iter().any(|first| conditions.iter().any(|second| is_opposite(first, second)))
}

/// For each variable, whether a condition reads it, or reads a variable that is computed from it.
fn deciding_variables(ir: &Ir, variables: &Variables) -> Vec<bool> {
    let mut sources = vec![Vec::new(); variables.ops.len()];
    let mut pending = Vec::new();
    for instruction in Story::of(ir).walk_as(ir) {
        let (formula, readers) = match instruction {
            Instruction::Store(store) => {
                (store.value.raw(ir), &mut sources[variables.position(store.variable.get(ir))])
            }
            Instruction::Branch(branch) => (branch.condition.raw(ir), &mut pending),
            Instruction::Offer(offer) => (offer.condition.raw(ir), &mut pending),
            _ => continue,
        };
        readers.extend(variables.formula(formula, ir).variables());
    }
    let mut matters = vec![false; sources.len()];
    while let Some(variable) = pending.pop() {
        if !std::mem::replace(&mut matters[variable], true) {
            pending.extend(&sources[variable]);
        }
    }
    matters
}

/// The variables that nothing reads, except to change them.
pub(super) fn unread_variables(ir: &Ir, variables: &Variables, language: Language) -> Vec<Diagnostic> {
    let story = Story::of(ir);
    let mut is_read = vec![false; variables.ops.len()];
    let mut first_set = vec![None; is_read.len()];
    let mut shown: Vec<_> = story.walk_as::<Character>(ir).flat_map(|character| character.fills.get(ir)).collect();
    for instruction in story.walk_as::<Instruction>(ir) {
        let (target, formula) = match instruction {
            Instruction::Store(store) => (Some(store.variable.get(ir)), Some(store.value.raw(ir))),
            Instruction::Ask(ask) => (Some(ask.variable.get(ir)), None),
            Instruction::Branch(branch) => (None, Some(branch.condition.raw(ir))),
            Instruction::Offer(offer) => (None, Some(offer.condition.raw(ir))),
            _ => (None, None),
        };
        let target = target.map(|target| variables.position(target));
        if let Some(target) = target {
            first_set[target].get_or_insert(instruction.location(ir));
        }
        if let Some(formula) = formula.map(|formula| variables.formula(formula, ir)) {
            formula.variables().filter(|&read| Some(read) != target).for_each(|read| is_read[read] = true);
        }
        match instruction {
            Instruction::Say(say) => shown.extend(say.fills.get(ir)),
            Instruction::Menu(menu) => shown.extend(menu.fills.get(ir)),
            Instruction::Ask(ask) => shown.extend(ask.fills.get(ir)),
            _ => {}
        }
    }
    shown.into_iter().for_each(|variable| is_read[variables.position(variable)] = true);
    // A formula that could not be read may have been the one to use it.
    let has_faults = has_faulty_formula(ir);
    let finding = |index: usize| {
        let name = &variables.names[index];
        match first_set[index] {
            Some(location) => NEVER_READ.with(language, &[name]).diagnostic(Severity::Warning, location),
            None => {
                UNUSED_VARIABLE.with(language, &[name]).diagnostic(Severity::Note, variables.ops[index].location(ir))
            }
        }
    };
    (0..is_read.len()).filter(|&index| !is_read[index] && !has_faults).map(finding).collect()
}
