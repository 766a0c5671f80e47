//! List items read as `key: value`.

use std::collections::HashSet;

use irloom::prelude::*;

use super::menus::{Headed, headed};
use super::parser::Parser;
use super::parts::{Part, Parts, items};
use super::sequence::Within;
use crate::story::common::prose::{OPENING_PARENTHESES, STOPS};
use crate::story::common::text::{clean_name, is_space, trim};
use crate::story::input::command_syntax::parse_arguments;
use crate::story::input::{Argument, List, ListItem};
use crate::story::vnast::likeness::near_miss;
use crate::story::vnast::messages::{REPEATED_SETTING, UNKNOWN_SETTING};
use crate::story::vnast::vocabulary::{self, SETTINGS, Setting};

const SEPARATORS: [char; 4] = [':', '：', '=', '＝'];

/// One item of a list of settings.
pub(super) struct Entry {
    pub(super) key: String,
    /// As written, with any quotes.
    value: String,
    pub(super) media: Vec<Asset>,
    /// The whole text of the item.
    pub(super) line: String,
    pub(super) children: Vec<ListItem>,
    pub(super) location: Location,
}

impl Entry {
    pub(super) fn text(&self) -> &str {
        without_quotes(&self.value)
    }

    /// The value as one call, in which a bare word is a call without arguments.
    pub(super) fn call(&self) -> Option<Argument> {
        let [call] = <[Argument; 1]>::try_from(parse_arguments(&self.value, &self.media)?).ok()?;
        Some(call).filter(|call| call.key.is_none() && self.text() == self.value)
    }
}

pub(super) fn without_quotes(text: &str) -> &str {
    let pairs: [&[char]; 4] = [&['"'], &['“', '”'], &['\''], &['‘', '’']];
    pairs.into_iter().find_map(|quotes| text.strip_prefix(quotes)?.strip_suffix(quotes)).unwrap_or(text)
}

fn key_and_value(line: &str) -> (&str, &str) {
    let quotes: [&[char]; 3] = [&['"'], &['\''], &['“', '”']];
    let quoted = quotes.into_iter().find_map(|quotes| line.strip_prefix(quotes)?.split_once(quotes));
    // A key may hold spaces if a colon follows it.
    let separator =
        line.find(SEPARATORS).filter(|&at| !line[..at].contains(OPENING_PARENTHESES) && !line[..at].contains('"'));
    let (key, rest) = quoted.unwrap_or_else(|| line.split_at(separator.or(line.find(is_space)).unwrap_or(line.len())));
    (trim(key), trim(trim(rest).strip_prefix(SEPARATORS).unwrap_or(rest)))
}

/// Whether a list after a declaration is meant for it, and is not the story going on.
pub(super) fn could_be_settings(ir: &Ir, list: List) -> bool {
    items(ir, Some(list)).into_iter().filter_map(|item| headed(ir, item).head).any(|head| {
        let line = head.text.plain();
        let key = key_and_value(trim(&line)).0;
        let is_known =
            vocabulary::find(SETTINGS, key).is_some() || near_miss(key, vocabulary::names(SETTINGS)).is_some();
        let is_word = !key.is_empty() && key.chars().all(char::is_alphabetic);
        is_known || line.contains(SEPARATORS) && is_word && !line.contains(STOPS)
    })
}

impl Parser<'_> {
    /// The items as entries. Whatever else they hold is read as anywhere else.
    pub(super) fn entries(&mut self, list: &[ListItem]) -> Vec<Entry> {
        let ir = self.source;
        let mut entries = Vec::new();
        for &item in list {
            let Headed { head, rest } = headed(ir, item);
            let mut children = Vec::new();
            let mut others = Parts::new();
            for (location, part) in rest {
                match part {
                    Part::List(list) => children.extend(items(ir, Some(list))),
                    other => others.push_back((location, other)),
                }
            }
            self.sequence(others, Within::Document);
            let head = head.unwrap_or_default();
            let line = head.text.plain();
            let (key, value) = key_and_value(trim(&line));
            if !key.is_empty() || !children.is_empty() {
                let key = clean_name(key);
                let value = value.to_owned();
                let location = item.location(ir);
                entries.push(Entry { key, value, media: head.media, line: clean_name(&line), children, location });
            }
        }
        entries
    }

    /// The entries whose keys are among `allowed`. The others, and repeats, are reported.
    pub(super) fn settings(&mut self, items: &[ListItem], allowed: &[Setting]) -> Vec<(Setting, Entry)> {
        let known = || SETTINGS.iter().filter(|setting| allowed.contains(&setting.kind));
        let mut settings = Vec::new();
        let mut seen = HashSet::new();
        for entry in self.entries(items) {
            self.out.set_location(entry.location);
            match known().find(|setting| setting.name.is(&entry.key)) {
                Some(setting) if seen.insert(setting.name.0) => settings.push((setting.kind, entry)),
                Some(_) => self.report(&self.mistake(&REPEATED_SETTING, &[&entry.key])),
                None => {
                    let near =
                        self.language.suggestion(&entry.key, known().flat_map(|setting| setting.name.spellings()));
                    self.report(&self.mistake(&UNKNOWN_SETTING, &[&entry.key, &near]));
                }
            }
        }
        settings
    }
}
