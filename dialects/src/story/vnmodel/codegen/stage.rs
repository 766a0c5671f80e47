//! What is on stage, how cues change it, and what happens where paths meet.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::cast::Cast;
use super::flow::Cue;
use super::layout::{CROWD, Hold, Place, Screen, spread};
use super::speakers::Request;
use crate::story::common::language::{Language, Mistake};
use crate::story::common::names::folded;
use crate::story::vnast::{Picture, Side, Transition};
use crate::story::vnmodel::messages::*;
use crate::story::vnmodel::{Image, Rectangle, Say};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Actor {
    Member(usize),
    Figure(usize),
}

#[derive(Clone, Copy, PartialEq)]
struct Presence {
    actor: Actor,
    /// Which of a member's sprites it shows.
    leaf: usize,
    place: Place,
    /// Another function put it there. This one may not know of it, so it is no mistake to ignore it.
    is_inherited: bool,
    /// The screen may show another sprite, so the next request is carried out even if it changes nothing.
    is_unsure: bool,
    /// It is there on only some of the paths through an `If`, so nothing may show it unasked.
    is_optional: bool,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Stage {
    present: Vec<Presence>,
    /// The leaf of each member whose states this function has set.
    states: BTreeMap<usize, usize>,
    has_background: bool,
}

pub(super) enum Change {
    Show(Image, Rectangle, Option<Transition>),
    Hide(Image, Option<Transition>),
    Scene(Option<Image>, Option<Transition>),
    Portrait(Say, Image),
    Report(Mistake),
}

impl Presence {
    fn new(actor: Actor, leaf: usize, place: Place) -> Self {
        Self { actor, leaf, place, is_inherited: false, is_unsure: false, is_optional: false }
    }

    fn looks_like(&self, other: &Presence) -> bool {
        self.leaf == other.leaf && self.place == other.place
    }
}

impl Stage {
    fn by_actor(&self) -> HashMap<Actor, &Presence> {
        self.present.iter().map(|presence| (presence.actor, presence)).collect()
    }

    /// The stage as a function that is called from here finds it.
    pub(super) fn handed_over(&self) -> Stage {
        let present = self.present.iter().map(|&presence| Presence { is_inherited: true, ..presence }).collect();
        Stage { present, states: BTreeMap::new(), has_background: self.has_background }
    }

    /// Keeps what another caller agrees on. Repeating this ends, since it only ever takes knowledge away.
    pub(super) fn narrow(&mut self, other: &Stage) {
        self.has_background |= other.has_background;
        let other = other.by_actor();
        self.present.retain_mut(|own| {
            let theirs = other.get(&own.actor);
            own.is_unsure |= theirs.is_some_and(|theirs| theirs.is_unsure || !theirs.looks_like(own));
            own.is_optional |= theirs.is_some_and(|theirs| theirs.is_optional);
            theirs.is_some()
        });
    }

    /// The stage after an `If`. Each path keeps what it has shown, so this knows less where they differ.
    pub(super) fn blend(arrivals: &[&Stage]) -> Stage {
        let (mut stage, mut seen) = (Stage::default(), HashSet::new());
        let all = Vec::from_iter(arrivals.iter().map(|arrival| arrival.by_actor()));
        for arrival in arrivals {
            for presence in &arrival.present {
                if seen.insert(presence.actor) {
                    let theirs = || all.iter().map(|other| other.get(&presence.actor));
                    stage.present.push(Presence {
                        is_unsure: theirs()
                            .any(|other| other.is_none_or(|other| other.is_unsure || !other.looks_like(presence))),
                        is_optional: theirs().any(|other| other.is_none_or(|other| other.is_optional)),
                        ..*presence
                    });
                }
            }
            stage.states.extend(&arrival.states);
            stage.has_background |= arrival.has_background;
        }
        stage
    }

    /// The places of all but this actor.
    fn places_beside(&self, actor: Actor) -> Vec<Place> {
        self.present.iter().filter(|other| other.actor != actor).map(|other| other.place).collect()
    }

    /// The stage where paths meet: what they all agree on, and for the rest what `base` has.
    pub(super) fn meeting(base: &Stage, arrivals: &[&Stage]) -> Stage {
        let mut stage = base.clone();
        let Some(first) = arrivals.first() else { return stage };
        let all = Vec::from_iter(arrivals.iter().map(|arrival| arrival.by_actor()));
        stage.present.retain(|own| all.iter().any(|arrival| arrival.contains_key(&own.actor)));
        let positions: HashMap<Actor, usize> = stage.present.iter().map(|own| own.actor).zip(0..).collect();
        for shared in first.present.iter().filter(|own| all.iter().all(|other| other.contains_key(&own.actor))) {
            let theirs = || all.iter().filter_map(|arrival| arrival.get(&shared.actor));
            let position = positions.get(&shared.actor).copied().unwrap_or_else(|| {
                stage.present.push(*shared);
                stage.present.len() - 1
            });
            let own = &mut stage.present[position];
            own.leaf = if theirs().all(|other| other.leaf == shared.leaf) { shared.leaf } else { own.leaf };
            own.place = if theirs().all(|other| other.place == shared.place) { shared.place } else { own.place };
            own.is_unsure = theirs().any(|other| other.is_unsure);
            own.is_optional = theirs().any(|other| other.is_optional);
        }
        let is_agreed =
            |(member, leaf): &(&usize, &usize)| arrivals.iter().all(|other| other.states.get(member) == Some(leaf));
        stage.states.extend(first.states.iter().filter(is_agreed));
        stage.has_background = arrivals.iter().any(|arrival| arrival.has_background);
        stage
    }
}

/// Carries out cues, and lists the changes that they make.
pub(super) struct Crew<'a> {
    pub(super) cast: &'a Cast,
    pub(super) screen: Screen,
    pub(super) language: Language,
    pub(super) changes: Vec<Change>,
}

impl Crew<'_> {
    pub(super) fn perform(&mut self, stage: &mut Stage, cue: &Cue) {
        match cue {
            Cue::State(request) => _ = self.take_states(stage, request),
            Cue::Enter(requests, side, transition) => self.enter(stage, requests, *side, transition),
            Cue::Move(requests, side, transition) => self.send(stage, requests, *side, transition),
            Cue::Exit(requests, transition) => self.exit(stage, requests, transition),
            &Cue::Portrait(member, say) => {
                let known = &self.cast.members[member];
                let leaf = current_leaf(stage, member);
                let portrait = match known.sprites.0.get(leaf) {
                    Some(sprite) => known.portraits.longest_prefix(&sprite.states),
                    None => known.portraits.0.get(leaf),
                };
                self.changes.extend(portrait.map(|portrait| Change::Portrait(say, portrait.image)));
            }
            Cue::Scene(background, transition) => {
                let is_clear =
                    !stage.has_background && stage.present.iter().all(|presence| self.image(presence).is_none());
                if background.is_some() || !is_clear {
                    self.changes.push(Change::Scene(*background, transition.clone()));
                }
                stage.present.clear();
                stage.has_background = background.is_some();
            }
            &Cue::ShowFigure(figure) => {
                stage.present.retain(|presence| presence.actor != Actor::Figure(figure));
                let place = Place::figure(&self.cast.figures[figure].picture, self.screen);
                self.admit(
                    stage,
                    vec![Presence::new(Actor::Figure(figure), 0, place)],
                    &Some(Transition::new("dissolve")),
                );
            }
            Cue::HideFigures(part, transition) => {
                let figures = &self.cast.figures;
                let part_folded = folded(part);
                let is_meant = |presence: &mut Presence| match presence.actor {
                    Actor::Figure(figure) => folded(&figures[figure].names.join(": ")).contains(&part_folded),
                    Actor::Member(_) => false,
                };
                let leavers: Vec<Presence> = stage.present.extract_if(.., is_meant).collect();
                if leavers.is_empty() {
                    self.changes.push(Change::Report(PICTURE_NOT_SHOWN.with(self.language, &[part])));
                }
                self.dismiss(stage, &leavers, transition);
            }
            Cue::Call(_) => stage.present.iter_mut().for_each(|presence| presence.is_unsure = true),
            Cue::TailCall(_) => {}
        }
    }

    /// Absent for a member without sprites.
    fn look(&self, presence: &Presence) -> Option<(Image, &Picture)> {
        match presence.actor {
            Actor::Member(member) => {
                self.cast.members[member].sprites.0.get(presence.leaf).map(|leaf| (leaf.image, &leaf.picture))
            }
            Actor::Figure(figure) => Some((self.cast.figures[figure].image, &self.cast.figures[figure].picture)),
        }
    }

    fn image(&self, presence: &Presence) -> Option<Image> {
        self.look(presence).map(|(image, _)| image)
    }

    fn show(&mut self, presence: &Presence, transition: Option<Transition>) {
        let show = |(image, picture)| Change::Show(image, presence.place.rectangle_for(picture), transition);
        self.changes.extend(self.look(presence).map(show));
    }

    fn hide(&mut self, presence: &Presence, transition: Option<Transition>) {
        self.changes.extend(self.image(presence).map(|image| Change::Hide(image, transition)));
    }

    /// Gives the member's leaf afterwards.
    fn take_states(&mut self, stage: &mut Stage, &Request { member, ref states }: &Request) -> usize {
        let known = &self.cast.members[member];
        let current = current_leaf(stage, member);
        if states.is_empty() {
            return current;
        }
        let tree = known.states();
        let (leaf, misfit) = tree.apply(current, states);
        if let Some(state) = misfit {
            let near = self.language.suggestion(state, tree.all_states());
            self.changes.push(Change::Report(UNKNOWN_STATE.with(self.language, &[&known.name, &state, &near])));
        }
        stage.states.insert(member, leaf);
        let presence = stage.present.iter_mut().find(|presence| presence.actor == Actor::Member(member));
        if let Some(presence) = presence.filter(|presence| presence.leaf != leaf || presence.is_unsure) {
            presence.leaf = leaf;
            presence.is_unsure = false;
            presence.is_optional = false;
            self.show(presence, None);
        }
        leaf
    }

    fn enter(&mut self, stage: &mut Stage, requests: &[Request], side: Option<Side>, transition: &Option<Transition>) {
        let mut newcomers: Vec<Presence> = Vec::new();
        for request in requests {
            let actor = Actor::Member(request.member);
            let known = &self.cast.members[request.member];
            stage.present.retain(|presence| presence.actor != actor || !presence.is_inherited && !presence.is_optional);
            let leaf = self.take_states(stage, request);
            if stage.present.iter().chain(&newcomers).any(|presence| presence.actor == actor) {
                self.changes.push(Change::Report(ALREADY_ON_STAGE.with(self.language, &[&known.name])));
                continue;
            }
            let place = known.sprites.0.get(leaf).map(|sprite| match &known.anchor {
                Some(anchor) => Place::anchored(&sprite.picture, anchor),
                None => Place::standing(
                    &sprite.picture,
                    &known.stance.clone().unwrap_or_default(),
                    known.full_height,
                    self.screen,
                ),
            });
            let mut place = place.unwrap_or_default();
            if let Some(side) = side {
                let others: Vec<Place> = stage.present.iter().chain(&newcomers).map(|other| other.place).collect();
                place.send(side, &others, self.screen);
            }
            newcomers.push(Presence::new(actor, leaf, place));
        }
        self.admit(stage, newcomers, transition);
    }

    fn send(&mut self, stage: &mut Stage, requests: &[Request], side: Side, transition: &Option<Transition>) {
        let mut moved = Vec::new();
        for request in requests {
            self.take_states(stage, request);
            let Some(position) = self.position_on_stage(stage, request.member) else { continue };
            let others = stage.places_beside(Actor::Member(request.member));
            stage.present[position].place.send(side, &others, self.screen);
            stage.present[position].is_optional = false;
            moved.push(position);
        }
        self.rearrange(stage, stage.present.len());
        moved.into_iter().for_each(|position| self.show(&stage.present[position], transition.clone()));
    }

    /// Reports a member who is not there.
    fn position_on_stage(&mut self, stage: &Stage, member: usize) -> Option<usize> {
        let position = stage.present.iter().position(|presence| presence.actor == Actor::Member(member));
        if position.is_none() {
            self.changes.push(Change::Report(NOT_ON_STAGE.with(self.language, &[&self.cast.members[member].name])));
        }
        position
    }

    fn exit(&mut self, stage: &mut Stage, requests: &[Request], transition: &Option<Transition>) {
        let mut leavers = Vec::new();
        for request in requests {
            self.take_states(stage, request);
            leavers
                .extend(self.position_on_stage(stage, request.member).map(|position| stage.present.remove(position)));
        }
        self.dismiss(stage, &leavers, transition);
    }

    fn admit(&mut self, stage: &mut Stage, newcomers: Vec<Presence>, transition: &Option<Transition>) {
        let old = stage.present.len();
        stage.present.extend(&newcomers);
        if newcomers.iter().any(|presence| self.image(presence).is_some()) {
            self.rearrange(stage, old);
        }
        stage.present[old..].iter().for_each(|presence| self.show(presence, transition.clone()));
    }

    fn dismiss(&mut self, stage: &mut Stage, leavers: &[Presence], transition: &Option<Transition>) {
        leavers.iter().for_each(|presence| self.hide(presence, transition.clone()));
        if leavers.iter().any(|presence| self.image(presence).is_some()) {
            self.rearrange(stage, stage.present.len());
        }
    }

    /// Spreads out all that can move, and shows again those of the first `old` that did. In a crowd, those stay put.
    fn rearrange(&mut self, stage: &mut Stage, old: usize) {
        if stage.present.iter().filter(|presence| self.image(presence).is_some()).nth(CROWD).is_some() {
            let newcomers = stage.present.iter_mut().enumerate().skip(old);
            for (number, newcomer) in newcomers.filter(|(_, newcomer)| newcomer.place.hold == Hold::Free) {
                newcomer.place.join_crowd(number, self.screen);
            }
            return;
        }
        let is_seen = |&index: &usize| {
            stage.present[index].place.hold != Hold::Anchored && self.image(&stage.present[index]).is_some()
        };
        let can_move =
            |&index: &usize| stage.present[index].place.hold == Hold::Free && !stage.present[index].is_optional;
        let (movable, staying): (Vec<usize>, Vec<usize>) = (0..stage.present.len()).filter(is_seen).partition(can_move);
        let taken: Vec<Place> = staying.iter().map(|&index| stage.present[index].place).collect();
        let mut places: Vec<Place> = movable.iter().map(|&index| stage.present[index].place).collect();
        for position in spread(&mut places, movable.partition_point(|&index| index < old), &taken, self.screen) {
            let presence = &mut stage.present[movable[position]];
            if std::mem::replace(&mut presence.place, places[position]) != places[position] && movable[position] < old {
                self.show(presence, None);
            }
        }
    }

    /// Hides what a path has beyond the stage that it leads to.
    pub(super) fn hide_surplus(&mut self, path: &Stage, meeting: &Stage) {
        let kept = meeting.by_actor();
        for surplus in path.present.iter().filter(|presence| !kept.contains_key(&presence.actor)) {
            self.hide(surplus, Some(Transition::new("dissolve")));
        }
    }

    /// Makes a path's stage that of the place where it meets others, and reports what it lacks.
    pub(super) fn reconcile(&mut self, path: &Stage, meeting: &Stage) {
        self.hide_surplus(path, meeting);
        let path = path.by_actor();
        for wanted in &meeting.present {
            match (path.get(&wanted.actor), wanted.actor) {
                _ if wanted.is_optional => {}
                (Some(own), _) if own.looks_like(wanted) => {}
                (Some(_), _) => self.show(wanted, None),
                (None, _) if wanted.is_inherited => {}
                (None, Actor::Member(member)) => {
                    self.changes.push(Change::Report(
                        CHARACTER_MISSING.with(self.language, &[&self.cast.members[member].name]),
                    ));
                }
                (None, Actor::Figure(figure)) => {
                    let name = self.cast.figures[figure].names.join(": ");
                    self.changes.push(Change::Report(PICTURE_MISSING.with(self.language, &[&name])));
                }
            }
        }
    }
}

fn current_leaf(stage: &Stage, member: usize) -> usize {
    let on_stage = stage.present.iter().find(|presence| presence.actor == Actor::Member(member));
    on_stage.map(|presence| presence.leaf).or(stage.states.get(&member).copied()).unwrap_or(0)
}
