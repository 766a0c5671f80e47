//! List items read as `key: value`.

use std::collections::HashSet;

use irloom::prelude::*;

use super::Parser;
use crate::story::common::regions::copy;
use crate::story::common::text::{clean_name, is_space, trim};
use crate::story::input::command_syntax::parse_arguments;
use crate::story::input::{Argument, Command, List, ListItem, Paragraph};
use crate::story::vnast::messages::{REPEATED_SETTING, UNKNOWN_SETTING};
use crate::story::vnast::vocabulary::{SETTINGS, Setting};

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
    const SEPARATORS: [char; 4] = [':', '：', '=', '＝'];
    let quotes: [&[char]; 3] = [&['"'], &['\''], &['“', '”']];
    let quoted = quotes.into_iter().find_map(|quotes| line.strip_prefix(quotes)?.split_once(quotes));
    let (key, rest) = quoted
        .unwrap_or_else(|| line.split_at(line.find(|c| is_space(c) || SEPARATORS.contains(&c)).unwrap_or(line.len())));
    (key, trim(trim(rest).strip_prefix(SEPARATORS).unwrap_or(rest)))
}

impl Parser<'_> {
    /// An item's first paragraph as plain text, even if it looks like commands; its media; and all the rest.
    pub(super) fn head(&self, item: ListItem) -> (String, Vec<Asset>, Vec<Op>) {
        let ir = self.source;
        let mut rest: Vec<Op> = item.body.ops(ir).collect();
        let start = rest.iter().take_while(|op| op.has(ir, Trait::Metadata)).count();
        if let Some(paragraph) = rest.get(start).and_then(|op| op.cast::<Paragraph>(ir)) {
            rest.remove(start);
            return (paragraph.text.get(ir).plain(), paragraph.media.iter(ir).collect(), rest);
        }
        let commands: Vec<Command> = rest[start..].iter().map_while(|op| op.cast(ir)).collect();
        rest.splice(start..start + commands.len(), commands.iter().flat_map(|command| command.attachment.ops(ir)));
        (commands.iter().map(|command| command.source.get(ir)).collect(), Vec::new(), rest)
    }

    /// The items as entries. Comments among them are kept.
    pub(super) fn entries(&mut self, items: &[ListItem]) -> Vec<Entry> {
        let (ir, mut entries) = (self.source, Vec::new());
        for &item in items {
            let (line, media, rest) = self.head(item);
            let mut children = Vec::new();
            for op in rest {
                children.extend(self.items(op.cast::<List>(ir)));
                if op.has(ir, Trait::Metadata) {
                    copy(ir, op, &mut self.out);
                }
            }
            let (key, value) = key_and_value(trim(&line));
            if !key.is_empty() || !children.is_empty() {
                let (key, value, location) = (clean_name(key), value.to_owned(), item.location(ir));
                entries.push(Entry { key, value, media, line: clean_name(&line), children, location });
            }
        }
        entries
    }

    /// The entries whose keys are among `allowed`. The others, and repeats, are reported.
    pub(super) fn settings(&mut self, items: &[ListItem], allowed: &[Setting]) -> Vec<(Setting, Entry)> {
        let known = || SETTINGS.iter().filter(|setting| allowed.contains(&setting.kind));
        let (mut settings, mut seen) = (Vec::new(), HashSet::new());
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
