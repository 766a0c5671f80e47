//! Follows the stage along every path, inside functions and from one to another, and writes its changes.

use std::collections::{BTreeSet, HashMap};

use irloom::prelude::*;

use super::flow::{Cue, Script};
use super::generator::Generator;
use super::layout::Screen;
use super::stage::{Change, Crew, Stage};
use crate::story::vnmodel::ops::{Hide, Scene, Show};

/// One run through a function.
#[derive(Default)]
struct Rehearsal {
    /// Each with the op that it goes in front of.
    changes: Vec<(Op, Location, Change)>,
    handovers: Vec<Handover>,
}

/// A call or tail call, and the stage there.
struct Handover {
    callee: usize,
    stage: Stage,
    tail_call: Option<Op>,
}

pub(super) fn direct(generator: &mut Generator<'_>, scripts: &[Script], screen: Screen) {
    let ir: &Ir = &generator.out;
    let mut crew = Crew { cast: &generator.cast, screen, language: generator.language, changes: Vec::new() };
    let mut entries: Vec<Option<Stage>> = vec![None; scripts.len()];
    let mut rehearsals: Vec<Rehearsal> = scripts.iter().map(|_| Rehearsal::default()).collect();
    let start =
        generator.story.start(ir).and_then(|start| scripts.iter().position(|script| *script.function == *start));
    for root in start.into_iter().chain(0..scripts.len()) {
        if entries[root].is_some() {
            continue;
        }
        entries[root] = Some(Stage::default());
        let mut pending = BTreeSet::from([root]);
        while let Some(index) = pending.pop_first() {
            rehearsals[index] = rehearse(&mut crew, ir, &scripts[index], entries[index].clone().unwrap_or_default());
            for Handover { callee, stage, .. } in &rehearsals[index].handovers {
                let before = entries[*callee].clone();
                entries[*callee].get_or_insert_with(|| stage.clone()).narrow(stage);
                pending.extend((entries[*callee] != before).then_some(*callee));
            }
        }
    }
    for rehearsal in &mut rehearsals {
        for Handover { callee, stage, tail_call } in std::mem::take(&mut rehearsal.handovers) {
            if let Some((op, entry)) = tail_call.zip(entries[callee].as_ref()) {
                crew.hide_surplus(&stage, entry);
                rehearsal.take(&mut crew, op, op.location(ir));
            }
        }
    }
    for (before, location, change) in rehearsals.into_iter().flat_map(|rehearsal| rehearsal.changes) {
        let out = generator.out.set_point(InsertPoint::Before(before)).set_location(location);
        match change {
            Change::Show(image, place, transition) => {
                _ = Show::builder(out, image, place).maybe_transition(transition).build()
            }
            Change::Hide(image, transition) => _ = Hide::builder(out, image).maybe_transition(transition).build(),
            Change::Scene(image, transition) => {
                _ = Scene::builder(out).maybe_background(image).maybe_transition(transition).build()
            }
            Change::Portrait(say, image) => say.portrait.set(out, image),
            Change::Report(mistake) => mistake.record(out, generator.step),
        }
    }
}

impl Rehearsal {
    fn take(&mut self, crew: &mut Crew<'_>, before: Op, location: Location) {
        self.changes.extend(crew.changes.drain(..).map(|change| (before, location, change)));
    }
}

/// Takes the blocks in source order, as far as the paths allow, and then those that no path reaches.
fn rehearse(crew: &mut Crew<'_>, ir: &Ir, script: &Script, entry: Stage) -> Rehearsal {
    let blocks: Vec<Block> = script.function.body.region(ir).blocks(ir).collect();
    let numbers: HashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
    let end_of = |number: usize| blocks[number].terminator(ir).expect("every block has been ended");
    let mut arrivals: Vec<Vec<usize>> = vec![Vec::new(); blocks.len()];
    let mut starts: Vec<Option<Stage>> = vec![None; blocks.len()];
    let mut ends = vec![Stage::default(); blocks.len()];
    let mut rehearsal = Rehearsal::default();
    for root in 0..blocks.len() {
        let is_reached = root == 0;
        let mut pending = BTreeSet::from([root]);
        while let Some(number) = pending.pop_first().filter(|&number| starts[number].is_none()) {
            arrivals[number].sort_unstable();
            let paths: Vec<&Stage> = arrivals[number].iter().map(|&from| &ends[from]).collect();
            let before_menu = script.menus.get(&blocks[number]).map(|menu| &ends[numbers[menu]]);
            let mut stage;
            if script.ends_of_ifs.contains(&blocks[number]) && !paths.is_empty() {
                stage = Stage::blend(&paths);
            } else {
                stage = Stage::meeting(before_menu.or(paths.first().copied()).unwrap_or(&entry), &paths);
                for &from in &arrivals[number] {
                    crew.reconcile(&ends[from], &stage);
                    rehearsal.take(crew, end_of(from), end_of(from).location(ir));
                }
            }
            starts[number] = Some(stage.clone());
            for placed in script.cues.get(&blocks[number]).into_iter().flatten() {
                if let (&(Cue::Call(callee) | Cue::TailCall(callee)), true) = (&placed.cue, is_reached) {
                    let tail_call = matches!(placed.cue, Cue::TailCall(_)).then(|| end_of(number));
                    rehearsal.handovers.push(Handover { callee, stage: stage.handed_over(), tail_call });
                }
                crew.perform(&mut stage, &placed.cue);
                let next = placed.after.map_or(blocks[number].first_op(ir), |after| after.next(ir));
                rehearsal.take(crew, next.unwrap_or(end_of(number)), placed.location);
            }
            for target in blocks[number].successors(ir).map(|target| numbers[&target]) {
                match &starts[target] {
                    Some(fixed) if is_reached && !script.ends_of_ifs.contains(&blocks[target]) => {
                        crew.reconcile(&stage, fixed)
                    }
                    Some(_) => {}
                    None => {
                        arrivals[target].push(number);
                        pending.insert(target);
                    }
                }
            }
            rehearsal.take(crew, end_of(number), end_of(number).location(ir));
            ends[number] = stage;
        }
    }
    rehearsal
}
