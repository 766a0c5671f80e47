//! The names that may speak, and the states that they may take, over all the documents.

use std::collections::{HashMap, HashSet};

use irloom::prelude::*;

use super::head::{Known, before_colon};
use crate::story::common::names::folded;
use crate::story::common::prose::is_han;
use crate::story::common::text::SharedText;
use crate::story::vnast::likeness::near_miss;
use crate::story::vnast::ops::{Alias, Character, DeclareVariable, OtherName, Say, Scene, SetMode, Story, Variant};
use crate::story::vnast::parse::names::{Likeness, is_relative, likeness};
use crate::story::vnast::parse::parser::Findings;
use crate::story::vnast::vocabulary::NARRATOR;

irloom::op_set! {
    enum Mention { Character, OtherName, Alias, SetMode, Variant, Scene, Say, DeclareVariable }
}

/// All are folded.
pub(super) struct Cast {
    /// Those that are declared, and those that speak with a colon somewhere.
    names: HashSet<String>,
    states: HashSet<String>,
    longest_name: usize,
}

impl Cast {
    pub(super) fn of(ir: &Ir, story: Story, findings: &Findings) -> Self {
        let mut declared: Vec<String> = NARRATOR.spellings().map(str::to_owned).collect();
        let mut states = HashSet::new();
        let mut heads = HashMap::<String, usize>::new();
        let mut scenes = HashSet::new();
        let mut aliases = Vec::new();
        let mut filled = HashSet::new();
        for mention in story.walk_as(ir) {
            match mention {
                Mention::Character(character) => declared.push(character.called.get(ir)),
                Mention::OtherName(other) => declared.push(other.called.get(ir)),
                // `{name}: Hello.` is said by whoever the player has named.
                Mention::DeclareVariable(variable) => {
                    _ = filled.insert(folded(&format!("{{{}}}", variable.called.get(ir))))
                }
                Mention::Alias(alias) => aliases.push(alias),
                Mention::Scene(scene) => _ = scenes.insert(folded(&scene.called.get(ir))),
                Mention::SetMode(mode) => {
                    declared.extend(mode.speakers.get(ir).into_iter().map(|subject| subject.name))
                }
                Mention::Variant(variant) => states.extend(variant.states.get(ir).iter().map(|state| folded(state))),
                Mention::Say(say) if !findings.settings.contains_key(&say) => {
                    if let Some(name) = before_colon(&SharedText::of(say.text, ir).plain()) {
                        *heads.entry(name).or_default() += 1;
                    }
                }
                Mention::Say(_) => {}
            }
        }
        let of_characters = aliases.into_iter().filter(|alias| !scenes.contains(&folded(&alias.target.get(ir))));
        declared.extend(of_characters.map(|alias| alias.alias.get(ir)));

        let mut names: HashSet<String> = declared.iter().map(|name| folded(name)).collect();
        // `小满低声：` tells how she speaks.
        let describes_someone = |head: &str| {
            let mut splits = head.char_indices().skip(2).map(|(at, _)| head.split_at(at));
            head.contains(is_han)
                && splits
                    .any(|(name, rest)| is_name(name, &names, &heads) && rest.chars().count() > 1 && !is_relative(rest))
        };
        let speaks = |(head, &count): (&String, &usize)| match likeness(head) {
            _ if filled.contains(&folded(head)) => Some(folded(head)),
            Likeness::Phrase => None,
            Likeness::Possible if count < 2 && near_miss(head, declared.iter().map(String::as_str)).is_none() => None,
            _ if describes_someone(head) => None,
            _ => Some(folded(head)),
        };
        let undeclared: Vec<String> = heads.iter().filter_map(speaks).collect();
        names.extend(undeclared);
        Self { longest_name: names.iter().map(String::len).max().unwrap_or(0), names, states }
    }
}

fn is_name(text: &str, declared: &HashSet<String>, heads: &HashMap<String, usize>) -> bool {
    declared.contains(&folded(text)) || heads.contains_key(text) && likeness(text) == Likeness::Name
}

impl Known for Cast {
    fn is_speaker(&self, name: &str) -> bool {
        self.names.contains(&folded(name))
    }

    fn longest_name(&self) -> usize {
        self.longest_name
    }

    fn is_state(&self, words: &str) -> bool {
        let words = folded(words);
        self.states.contains(&words) || words.split(' ').all(|word| self.states.contains(word))
    }
}
