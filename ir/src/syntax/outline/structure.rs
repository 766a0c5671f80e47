//! Sorting the lexemes into entries and scopes.

use std::ops::Range;

use super::lexemes::statements;
use super::{Entry, EntryKind, LexemeKind, Outline, Scope};
use crate::limits;

impl Outline {
    pub(super) fn find_structure(&mut self) {
        let mut scope = 0;
        for statement in statements(&self.text) {
            let start = self.lexemes.len();
            statement.split(&self.text, &mut self.lexemes);
            let is_code = |&index: &usize| self.lexemes[index].kind != LexemeKind::Comment;
            let all = start..self.lexemes.len();
            let code = all.clone().find(is_code).zip(all.clone().rfind(is_code)).map(|(first, last)| first..last + 1);
            self.lexemes[all].iter_mut().for_each(|lexeme| lexeme.scope = scope);
            let Some(code) = code else { continue };
            let entry = match self.scopes[scope].owner.filter(|_| self.slice(code.start) == "}") {
                Some(owner) => {
                    self.scopes[scope].range.end = self.lexemes[code.start].range.start;
                    scope = self.entries[owner].scope;
                    owner
                }
                None => self.add_entry(code.clone(), scope),
            };
            self.entries[entry].lexemes.end = code.end;
            for lexeme in &mut self.lexemes[code.start..] {
                (lexeme.entry, lexeme.scope) = ((lexeme.kind != LexemeKind::Comment).then_some(entry), scope);
            }
            let depth = self.scopes[scope].depth + 1;
            if statement.opens_region && depth <= limits::NESTING + 2 {
                let range = self.lexemes[code.end - 1].range.end..self.text.len();
                scope = self.scopes.len();
                self.scopes.push(Scope { range, owner: Some(entry), depth });
                self.lexemes[code.end..].iter_mut().for_each(|comment| comment.scope = scope);
            }
        }
        // Regions that are never closed.
        while let Some(owner) = self.scopes[scope].owner {
            self.entries[owner].lexemes.end = self.lexemes.len();
            scope = self.entries[owner].scope;
        }
    }

    fn add_entry(&mut self, lexemes: Range<usize>, scope: usize) -> usize {
        let (kind, name) = match self.lexemes[lexemes.start].kind {
            LexemeKind::Block => (EntryKind::Label, Some(lexemes.start)),
            LexemeKind::Named => (EntryKind::Alias, Some(lexemes.start)),
            LexemeKind::Resources => (EntryKind::Resources, None),
            _ => {
                let is_name =
                    |&index: &usize| matches!(self.lexemes[index].kind, LexemeKind::Word | LexemeKind::String);
                let name = lexemes.clone().find(is_name);
                name.inspect(|&name| self.lexemes[name].kind = LexemeKind::OpName);
                (EntryKind::Op, name)
            }
        };
        self.entries.push(Entry { kind, lexemes, name, symbol: None, scope, op: None });
        self.entries.len() - 1
    }
}
