//! Who is meant: aliases, say modes and the last speaker. All of these follow the text, not the paths through it.

use std::collections::BTreeMap;
use std::rc::Rc;

use irloom::prelude::*;

use super::Generator;
use super::cast::Speaker;
use crate::story::common::language::Message;
use crate::story::common::text::SharedText;
use crate::story::vnast::{self, SayMode, Subject};
use crate::story::vnmodel::messages::*;
use crate::story::vnmodel::ops::Image;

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
    aliases: Rc<BTreeMap<String, String>>,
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
    pub(super) fn add_alias(&mut self, alias: vnast::Alias, ir: &Ir) {
        Rc::make_mut(&mut self.aliases).insert(alias.alias.get(ir), alias.target.get(ir));
    }

    fn resolve<'n>(&'n self, name: &'n str) -> &'n str {
        self.aliases.get(name).map_or(name, String::as_str)
    }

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
    fn known(&self, name: &str, scope: &Scope) -> Option<Speaker> {
        self.cast.speakers.get(scope.resolve(name)).copied()
    }

    fn near_character(&self, name: &str, scope: &Scope) -> String {
        let aliases = scope.aliases.iter().filter(|(_, target)| self.cast.speakers.contains_key(*target));
        let aliases = aliases.map(|(alias, _)| alias.as_str());
        self.language
            .suggestion(scope.resolve(name), self.cast.character_names.iter().map(String::as_str).chain(aliases))
    }

    fn speaker(&mut self, name: &str, scope: &Scope, undeclared: &Message) -> Speaker {
        self.known(name, scope).unwrap_or_else(|| {
            self.report(undeclared, &[&name, &self.near_character(name, scope)]);
            self.improvise(scope.resolve(name))
        })
    }

    /// The request, without states if the member has none to take.
    fn request(&mut self, member: usize, mut states: Vec<String>) -> Request {
        let known = &self.cast.members[member];
        if !states.is_empty() && (member == 0 || known.sprites.0.is_empty() && known.portraits.0.is_empty()) {
            let (name, is_declared) = (known.name.clone(), known.is_declared);
            if member == 0 {
                self.report(&NARRATOR_STATES, &[&states.join(", ")]);
            } else if is_declared && self.told_spriteless.insert(member) {
                self.report(&NO_SPRITES, &[&name]);
            }
            states.clear();
        }
        Request { member, states }
    }

    /// Who says a line, in which states, and what.
    pub(super) fn attribute(&mut self, say: vnast::Say, scope: &mut Scope) -> (Speaker, Request, SharedText<'a>) {
        let ir = self.source;
        let (name, states, is_quoted) = (say.speaker.get(ir), say.states.get(ir), say.quoted.get(ir));
        let (speaker, is_raw) = match (&scope.mode, &name) {
            (&Mode::LongSpeech(speaker), _) => (speaker, true),
            (_, Some(name)) if say.tentative.get(ir) && self.known(name, scope).is_none() => (Speaker::NARRATOR, true),
            (_, Some(name)) => (self.speaker(name, scope, &IMPLICIT_SPEAKER), false),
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
        (speaker, self.request(speaker.member, if is_raw { Vec::new() } else { states }), text)
    }

    /// Sets the mode, and gives the states that its speaker takes.
    pub(super) fn set_mode(&mut self, op: vnast::SetMode, scope: &mut Scope) -> Request {
        let subjects = op.speakers.get(self.source);
        let speakers: Vec<Speaker> =
            subjects.iter().map(|subject| self.speaker(&subject.name, scope, &IMPLICIT_MODE_SPEAKER)).collect();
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
        self.request(scope.last.member, states)
    }

    /// The requests of those subjects who exist.
    pub(super) fn requests(&mut self, subjects: Vec<Subject>, scope: &Scope) -> Vec<Request> {
        let request = |Subject { name, states }| match self.known(&name, scope) {
            Some(speaker) => Some(self.request(speaker.member, states)),
            None => {
                self.report(&UNKNOWN_CHARACTER, &[&name, &self.near_character(&name, scope)]);
                None
            }
        };
        subjects.into_iter().filter_map(request).collect()
    }

    /// Bare words are states of the last speaker, and together make one request.
    pub(super) fn state_requests(&mut self, subjects: Vec<Subject>, scope: &Scope) -> Vec<Request> {
        let sprites = &self.cast.members[scope.last.member].sprites;
        let is_state =
            |name: &str| self.known(name, scope).is_none() || sprites.all_states().any(|state| state == name);
        let (bare, named): (Vec<_>, _) =
            subjects.into_iter().partition(|subject| subject.states.is_empty() && is_state(&subject.name));
        let own = self.request(scope.last.member, bare.into_iter().map(|subject| subject.name).collect());
        [vec![own], self.requests(named, scope)].concat()
    }

    pub(super) fn background(&mut self, Subject { name, states }: Subject, scope: &Scope) -> Option<Image> {
        let name = scope.resolve(&name);
        let Some(tree) = self.cast.scenes.get(name) else {
            let near = self.language.suggestion(name, self.cast.scene_names.iter().map(String::as_str));
            self.report(&UNKNOWN_SCENE, &[&name, &near]);
            self.cast.scenes.insert(name.to_owned(), Default::default());
            return None;
        };
        let (leaf, misfit) = tree.apply(0, &states);
        let image = tree.0.get(leaf).map(|leaf| leaf.image);
        if let Some(state) = misfit {
            self.report(&UNKNOWN_SCENE_STATE, &[&name, &state, &self.language.suggestion(state, tree.all_states())]);
        }
        image
    }
}
