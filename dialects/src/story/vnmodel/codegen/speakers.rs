//! Who is meant: aliases, say modes and the last speaker. All of these follow the text, not the paths through it.

use std::rc::Rc;

use irloom::Severity;

use super::cast::Speaker;
use super::generator::Generator;
use crate::story::common::names::NameTable;
use crate::story::common::text::SharedText;
use crate::story::vnast::likeness::near_miss;
use crate::story::vnast::{self, SayMode, Subject};
use crate::story::vnmodel::messages::*;
use crate::story::vnmodel::ops::Image;

/// In words.
const LONGEST_NAME: usize = 12;

#[derive(Clone, Default)]
enum Mode {
    #[default]
    Default,
    LongSpeech(Speaker),
    /// With the position of the one whose turn it is.
    Interleave(Rc<[Speaker]>, usize),
}

/// What holds from its place to the end of the option or function.
#[derive(Clone, Default)]
pub(super) struct Scope {
    aliases: Rc<NameTable<String>>,
    mode: Mode,
    last: Speaker,
}

/// A member of the cast, and states to apply.
#[derive(Clone)]
pub(super) struct Request {
    pub(super) member: usize,
    pub(super) states: Vec<String>,
}

impl Scope {
    fn note_speaker(&mut self, speaker: Speaker) {
        if let Mode::Interleave(speakers, turn) = &mut self.mode {
            let mut from_turn = (0..speakers.len()).map(|offset| (*turn + offset) % speakers.len());
            if let Some(position) = from_turn.find(|&position| speakers[position].member == speaker.member) {
                *turn = (position + 1) % speakers.len();
            }
        }
        if speaker != Speaker::NARRATOR {
            self.last = speaker;
        }
    }
}

impl<'a> Generator<'a> {
    pub(super) fn add_alias(&mut self, alias: vnast::Alias, scope: &mut Scope) {
        let name = alias.alias.get(self.source);
        let target = alias.target.get(self.source);
        self.cast.aliases.insert(&name, target.clone());
        Rc::make_mut(&mut scope.aliases).insert(&name, target);
    }

    /// The name that an alias stands for, or else the name itself.
    fn resolve<T>(&self, name: &str, scope: &Scope, things: &NameTable<T>) -> String {
        let own = scope.aliases.get(name).filter(|_| scope.aliases.has_exactly(name) || !things.has_exactly(name));
        let earlier = || self.cast.aliases.get(name).filter(|_| things.get(name).is_none());
        own.or_else(earlier).map_or(name, String::as_str).to_owned()
    }

    fn known(&self, name: &str, scope: &Scope) -> Option<Speaker> {
        self.cast.speakers.get(&self.resolve(name, scope, &self.cast.speakers)).copied()
    }

    /// The declared names, and the aliases of those, that `word` may be meant for.
    fn declared_names(&self, word: &str) -> impl Iterator<Item = &str> + use<'_, 'a> {
        let aliases = &self.cast.aliases;
        let speakers = &self.cast.speakers;
        let is_of_speaker = |alias: &&str| aliases.get(alias).is_some_and(|target| speakers.get(target).is_some());
        self.cast.character_names.names_near(word).chain(aliases.names_near(word).filter(is_of_speaker))
    }

    fn speaker(&mut self, name: &str, scope: &Scope) -> Speaker {
        if let Some(speaker) = self.known(name, scope) {
            return speaker;
        }
        let name = self.resolve(name, scope, &self.cast.speakers);
        let near = near_miss(&name, self.declared_names(&name).chain(["narrator"]));
        match near.map(|near| self.language.did_you_mean(near)) {
            Some(near) => self.report(&MISSPELT_SPEAKER, &[&name, &near]),
            None if name.starts_with(['{', '｛']) => {}
            None => self.step.report(
                UNDECLARED_SPEAKER.with(self.language, &[&name]).diagnostic(Severity::Note, self.out.location()),
            ),
        }
        self.improvise(&name)
    }

    /// The request of a command, without states if the member has none to take.
    fn request(&mut self, member: usize, states: &[String]) -> Request {
        let known = &self.cast.members[member];
        let mut states = known.states().respelled(states);
        if !states.is_empty() && (member == 0 || known.states().0.is_empty()) {
            let name = known.name.clone();
            let is_declared = known.is_declared;
            if member == 0 {
                self.report(&NARRATOR_STATES, &[&states.join(", ")]);
            } else if is_declared && self.told_spriteless.insert(member) {
                self.report(&NO_SPRITES, &[&name]);
            }
            states.clear();
        }
        Request { member, states }
    }

    /// The request of a line. Words that are no state of its speaker, nor nearly one, are only direction.
    fn request_of_line(&self, member: usize, words: &[String]) -> Request {
        let tree = self.cast.members[member].states();
        let mut states = if member == 0 { Vec::new() } else { tree.respelled(words) };
        states.retain(|state| tree.spelling(state).is_some() || near_miss(state, tree.all_states()).is_some());
        Request { member, states }
    }

    /// `Ann Bob(glad)` is two characters, unless one has that name.
    fn parted(&self, subjects: Vec<Subject>, scope: &Scope, must_be_several: bool) -> Vec<Subject> {
        let must_part = must_be_several && subjects.len() == 1;
        let mut parted = Vec::new();
        for subject in subjects {
            let words: Vec<&str> = subject.name.split(' ').collect();
            let mut names = Vec::new();
            let mut rest = words.as_slice();
            while !rest.is_empty() {
                let is_known = |&count: &usize| self.known(&rest[..count].join(" "), scope).is_some();
                let Some(count) = (1..=rest.len().min(LONGEST_NAME)).rev().find(is_known).or(must_part.then_some(1))
                else {
                    break;
                };
                names.push(Subject::new(&rest[..count].join(" ")));
                rest = &rest[count..];
            }
            match names.last_mut() {
                Some(last) if rest.is_empty() => last.states = subject.states,
                _ => names = vec![subject],
            }
            parted.append(&mut names);
        }
        parted
    }

    /// Who says a line, in which states, and what.
    pub(super) fn attribute(&mut self, say: vnast::Say, scope: &mut Scope) -> (Speaker, Request, SharedText<'a>) {
        let ir = self.source;
        let name = say.speaker.get(ir);
        let states = say.states.get(ir);
        let is_quoted = say.quoted.get(ir);
        let (speaker, is_raw) = match (&scope.mode, &name) {
            (&Mode::LongSpeech(speaker), _) => (speaker, true),
            (_, Some(name)) if say.tentative.get(ir) && self.known(name, scope).is_none() => (Speaker::NARRATOR, true),
            (_, Some(name)) => (self.speaker(name, scope), false),
            (Mode::Default, None) if is_quoted => (scope.last, false),
            (Mode::Interleave(speakers, turn), None) if is_quoted => (speakers[*turn], false),
            _ => (Speaker::NARRATOR, false),
        };
        // Parentheses in front of narration are more likely text than states, so they stay.
        let keeps_front = is_raw || speaker == Speaker::NARRATOR && name.is_none();
        let text = keeps_front.then(|| say.raw.get(ir)).flatten();
        let text = text.map_or_else(|| SharedText::of(say.text, ir), |raw| SharedText::new(&raw, ir));
        if speaker != Speaker::NARRATOR || !is_raw && (is_quoted || name.is_some()) {
            scope.note_speaker(speaker);
        }
        (speaker, self.request_of_line(speaker.member, if is_raw { &[] } else { &states }), text)
    }

    /// Sets the mode, and gives the states that its speaker takes.
    pub(super) fn set_mode(&mut self, op: vnast::SetMode, scope: &mut Scope) -> Request {
        let mut subjects = op.speakers.get(self.source);
        if op.mode.get(self.source) == SayMode::Interleave {
            subjects = self.parted(subjects, scope, true);
        }
        let speakers: Vec<Speaker> = subjects.iter().map(|subject| self.speaker(&subject.name, scope)).collect();
        scope.last = speakers.first().copied().unwrap_or(scope.last);
        let mut states = Vec::new();
        scope.mode = match op.mode.get(self.source) {
            SayMode::Default => Mode::Default,
            SayMode::Interleave => Mode::Interleave(speakers.into(), 0),
            SayMode::LongSpeech => {
                states.extend(subjects.into_iter().flat_map(|subject| subject.states));
                Mode::LongSpeech(scope.last)
            }
        };
        self.request(scope.last.member, &states)
    }

    /// The requests of those subjects who exist.
    pub(super) fn requests(&mut self, subjects: Vec<Subject>, scope: &Scope) -> Vec<Request> {
        let mut requests = Vec::new();
        for Subject { name, states } in self.parted(subjects, scope, false) {
            match self.known(&name, scope) {
                Some(speaker) => requests.push(self.request(speaker.member, &states)),
                None => {
                    let near = self.language.suggestion(&name, self.declared_names(&name));
                    self.report(&UNKNOWN_CHARACTER, &[&name, &near]);
                }
            }
        }
        requests
    }

    /// Bare words are states of the last speaker, and together make one request.
    pub(super) fn state_requests(&mut self, subjects: Vec<Subject>, scope: &Scope) -> Vec<Request> {
        let tree = self.cast.members[scope.last.member].states();
        let is_state = |name: &str| self.known(name, scope).is_none() || tree.spelling(name).is_some();
        let (bare, named): (Vec<_>, _) =
            subjects.into_iter().partition(|subject| subject.states.is_empty() && is_state(&subject.name));
        let own = self.request(scope.last.member, &bare.into_iter().map(|subject| subject.name).collect::<Vec<_>>());
        [vec![own], self.requests(named, scope)].concat()
    }

    pub(super) fn background(&mut self, Subject { name, states }: Subject, scope: &Scope) -> Option<Image> {
        let name = self.resolve(&name, scope, &self.cast.scenes);
        let Some(tree) = self.cast.scenes.get(&name) else {
            let near = self.language.suggestion(&name, self.cast.scene_names.names_near(&name));
            self.report(&UNKNOWN_SCENE, &[&name, &near]);
            self.cast.scenes.insert(&name, Default::default());
            return None;
        };
        let states = tree.respelled(&states);
        let (leaf, misfit) = tree.apply(0, &states);
        let image = tree.0.get(leaf).map(|leaf| leaf.image);
        if let Some(state) = misfit {
            self.report(&UNKNOWN_SCENE_STATE, &[&name, &state, &self.language.suggestion(state, tree.all_states())]);
        }
        image
    }
}
