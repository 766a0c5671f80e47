//! Removing aliases and resources. They are spellings that only the text shows, so this edits the text.

use std::collections::HashMap;
use std::ops::Range;

use irloom::Context;
use irloom::io::SourceText;
use irloom::syntax::ParseOptions;
use irloom::syntax::outline::{EntryKind, Outline};

pub(super) struct Preamble {
    outline: Outline,
    /// The entries that can go, each with its one use, if it has one.
    removable: Vec<(usize, Option<usize>)>,
}

impl Preamble {
    pub(super) fn new(context: &Context, text: SourceText, options: &ParseOptions) -> Preamble {
        let outline = Outline::new(context, text, options);
        let mut uses = HashMap::<usize, Vec<usize>>::new();
        for (index, lexeme) in outline.lexemes.iter().enumerate() {
            if let Some(definition) = lexeme.definition.filter(|&definition| definition != index) {
                uses.entry(definition).or_default().push(index);
            }
        }
        let removable = outline.entries.iter().enumerate().filter_map(|(index, entry)| {
            let uses = entry.name.and_then(|name| uses.get(&name)).map_or(&[][..], Vec::as_slice);
            match (entry.kind, uses) {
                (EntryKind::Alias | EntryKind::Resources, []) => Some((index, None)),
                // A location is spelt differently where it is used.
                (EntryKind::Alias, &[only]) if outline.slice(entry.lexemes.start + 2) != "loc" => {
                    Some((index, Some(only)))
                }
                _ => None,
            }
        });
        Preamble { removable: removable.collect(), outline }
    }

    pub(super) fn count(&self) -> usize {
        self.removable.len()
    }

    /// The text without these of the removable entries. An alias that is used is written out there.
    pub(super) fn without(&self, targets: Range<usize>) -> String {
        let Outline { text, lexemes, entries, .. } = &self.outline;
        let targets = &self.removable[targets];
        let mut changes = Vec::new();
        for &(index, only_use) in targets {
            let range = self.outline.range_of(&entries[index]);
            if let Some(only_use) = only_use.map(|only_use| &lexemes[only_use]) {
                // The text of another target is about to move or go.
                if only_use.entry.is_some_and(|user| targets.binary_search_by_key(&user, |target| target.0).is_ok()) {
                    continue;
                }
                let meaning = lexemes[entries[index].lexemes.start + 2].range.start..range.end;
                changes.push((only_use.range.clone(), &text[meaning]));
            }
            changes.push((range, ""));
        }
        changes.sort_by_key(|(range, _)| range.start);
        let mut edited = String::new();
        let mut done = 0;
        for (range, new) in changes {
            edited.extend([&text[done..range.start], new]);
            done = range.end;
        }
        edited + &text[done..]
    }
}
