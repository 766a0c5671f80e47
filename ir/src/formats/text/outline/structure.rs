//! Sorting the lexemes into entries and scopes, as the reader found them.

use super::super::read::Event;
use super::{Entry, EntryKind, LexemeKind, Outline, Scope};

impl Outline {
    pub(super) fn find_structure(&mut self, events: &[Event]) {
        let (mut events, mut scope, mut entry) = (events.iter().copied().peekable(), 0, None);
        for index in 0..self.lexemes.len() {
            let range = self.lexemes[index].range.clone();
            // A region's braces stand outside it.
            while let Some(event) = events.next_if(|&event| match event {
                Event::Statement(at) | Event::RegionCloses(at) => at <= range.start,
                Event::RegionOpens(at) => at < range.start,
            }) {
                match event {
                    Event::Statement(_) => entry = Some(self.add_entry(index, scope)),
                    Event::RegionOpens(at) => scope = self.add_scope(at + 1, entry.take(), scope),
                    Event::RegionCloses(at) => {
                        self.scopes[scope].range.end = at;
                        entry = self.scopes[scope].owner;
                        scope = entry.map_or(0, |owner| self.entries[owner].scope);
                    }
                }
            }
            self.lexemes[index].scope = scope;
            if let Some(entry) = entry.filter(|_| self.lexemes[index].kind != LexemeKind::Comment) {
                self.add_to_entry(index, entry);
            }
        }
        // Regions that are never closed. The last may have nothing in it.
        if let Some(Event::RegionOpens(at)) = events.next() {
            scope = self.add_scope(at + 1, entry, scope);
        }
        while let Some(owner) = self.scopes[scope].owner {
            self.entries[owner].lexemes.end = self.lexemes.len();
            scope = self.entries[owner].scope;
        }
    }

    fn add_scope(&mut self, start: usize, owner: Option<usize>, outer: usize) -> usize {
        self.scopes.push(Scope { range: start..self.text.len(), owner, depth: self.scopes[outer].depth + 1 });
        self.scopes.len() - 1
    }

    fn add_entry(&mut self, first: usize, scope: usize) -> usize {
        let (kind, name) = match self.lexemes[first].kind {
            LexemeKind::Block => (EntryKind::Label, Some(first)),
            LexemeKind::Named => (EntryKind::Alias, Some(first)),
            LexemeKind::Resources => (EntryKind::Resources, None),
            _ => (EntryKind::Op, None),
        };
        self.entries.push(Entry { kind, lexemes: first..first + 1, name, symbol: None, scope, op: None });
        self.entries.len() - 1
    }

    fn add_to_entry(&mut self, index: usize, entry: usize) {
        let lexeme = &mut self.lexemes[index];
        lexeme.entry = Some(entry);
        let entry = &mut self.entries[entry];
        entry.lexemes.end = index + 1;
        if entry.kind == EntryKind::Op
            && entry.name.is_none()
            && matches!(lexeme.kind, LexemeKind::Word | LexemeKind::String)
        {
            lexeme.kind = LexemeKind::OpName;
            entry.name = Some(index);
        }
    }
}
