//! Finding the op of each entry, and the definition of each name.

use hashbrown::HashMap;

use super::{EntryKind, LexemeKind, Outline};
use crate::core::definition::OpDef;
use crate::core::{AttributeKind, Location, LocationKind, Name};

/// The entries that are symbols, by the entry that holds them and their name.
type Symbols = HashMap<(Option<usize>, Name), Vec<usize>>;

impl Outline {
    pub(super) fn link(&mut self) {
        self.find_ops();
        self.define_names();
        let symbols = self.define_symbols();
        // For each op, the kinds of symbol that its references want and that no lexeme has claimed yet.
        let mut wanted = HashMap::new();
        for index in 0..self.lexemes.len() {
            let (lexeme, name) = (&self.lexemes[index], self.key(index));
            let find = |scope: usize| self.names.get(&(scope, name.into())).copied();
            self.lexemes[index].definition = lexeme.definition.or_else(|| match lexeme.kind {
                LexemeKind::Value => self.scopes_around(lexeme.scope).find_map(find),
                LexemeKind::Block => find(lexeme.scope),
                LexemeKind::Named => find(0),
                LexemeKind::Symbol => {
                    let entry = lexeme.entry?;
                    self.find_symbol(index, &symbols, wanted.entry(entry).or_insert_with(|| self.references(entry)))
                }
                _ => None,
            });
        }
    }

    /// A name with its sigil, but without a result number.
    fn key(&self, lexeme: usize) -> &str {
        let text = self.slice(lexeme);
        text.split_once('#').filter(|_| text.starts_with('%')).map_or(text, |(name, _)| name)
    }

    fn lexeme_at(&self, location: Location) -> Option<usize> {
        let LocationKind::Span { line, column, length: 1.., .. } = location.kind(&self.ir) else { return None };
        self.lexeme_from(self.line_starts.get(line as usize - 1)? + column as usize - 1)
    }

    /// An op's location is its name, and a block argument's is its own.
    fn find_ops(&mut self) {
        for op in self.ir.all_ops() {
            let name = self.lexeme_at(op.location(&self.ir)).map(|name| &self.lexemes[name]);
            if let Some(entry) = name.filter(|name| name.kind == LexemeKind::OpName).and_then(|name| name.entry) {
                self.entries[entry].op = Some(op);
            }
            // The block's own op may have failed.
            let around = op.block(&self.ir).filter(|_| op.previous(&self.ir).is_none());
            let blocks = op.regions(&self.ir).flat_map(|region| region.blocks(&self.ir)).chain(around);
            for argument in blocks.flat_map(|block| block.arguments(&self.ir)) {
                let name = self.lexeme_at(argument.location(&self.ir));
                let name = name.filter(|&name| self.lexemes[name].kind == LexemeKind::Value);
                self.arguments.extend(name.map(|name| (name, argument)));
            }
        }
    }

    fn define_names(&mut self) {
        for index in 0..self.lexemes.len() {
            let lexeme = &self.lexemes[index];
            let Some(entry) = lexeme.entry.map(|entry| &self.entries[entry]) else { continue };
            let is_result = || match entry.name {
                Some(name) => index < name,
                None => self.slice(entry.lexemes.end - 1) == "=",
            };
            let scope = match (lexeme.kind, entry.kind) {
                (LexemeKind::Block | LexemeKind::Named, _) if entry.name == Some(index) => lexeme.scope,
                (LexemeKind::Value, EntryKind::Label) => lexeme.scope,
                (LexemeKind::Value, EntryKind::Op) if is_result() => lexeme.scope,
                // An argument that comes before its region.
                (LexemeKind::Value, _) if self.arguments.contains_key(&index) => {
                    self.scopes.partition_point(|scope| scope.range.start <= lexeme.range.start)
                }
                _ => continue,
            };
            let key = (scope, self.key(index).into());
            self.names.entry(key).or_insert(index);
            self.lexemes[index].definition = Some(index);
        }
    }

    fn define_symbols(&mut self) -> Symbols {
        let mut symbols = Symbols::new();
        for index in 0..self.entries.len() {
            let entry = &self.entries[index];
            let Some(name) = entry.op.and_then(|op| op.symbol_name(&self.ir)) else { continue };
            let lexemes = &self.lexemes;
            let spelling = |kind| {
                let is_own = move |&at: &usize| lexemes[at].kind == kind && lexemes[at].entry == Some(index);
                entry.lexemes.clone().filter(is_own).filter(|&at| *self.name(at) == *name.bytes(&self.ir))
            };
            let found = spelling(LexemeKind::String)
                .find(|&at| at >= 2 && *self.name(at - 2) == *b"sym_name")
                .or_else(|| spelling(LexemeKind::Symbol).next())
                .or_else(|| spelling(LexemeKind::String).next());
            let Some(found) = found else { continue };
            symbols.entry((self.scopes[entry.scope].owner, name)).or_default().push(index);
            self.entries[index].symbol = Some(found);
            (self.lexemes[found].kind, self.lexemes[found].definition) = (LexemeKind::Symbol, Some(found));
        }
        symbols
    }

    /// The names that an op's references begin with, each with the kind of op that it must find.
    fn references(&self, entry: usize) -> Vec<(Name, &'static OpDef)> {
        let mut references = Vec::new();
        if let Some(op) = self.entries[entry].op {
            op.for_each_symbol_reference(&self.ir, |reference, kind| {
                if let (AttributeKind::Symbol(name, _), Some(kind)) = (reference.kind(&self.ir), kind) {
                    references.push((name, kind));
                }
            });
        }
        references
    }

    fn find_symbol(&self, index: usize, symbols: &Symbols, wanted: &mut Vec<(Name, &'static OpDef)>) -> Option<usize> {
        let (lexeme, name) = (&self.lexemes[index], self.ir.name(self.name(index)));
        let member = |owner: Option<usize>, kind: Option<&'static OpDef>| {
            let mut found = symbols.get(&(owner, name))?.iter().map(|&entry| &self.entries[entry]);
            found.find(|entry| kind.is_none() || entry.op.and_then(|op| op.definition(&self.ir)) == kind)?.symbol
        };
        if index >= 2 && self.slice(index - 1) == "::" {
            return member(self.lexemes[self.lexemes[index - 2].definition?].entry, None);
        }
        let kind = wanted.iter().position(|wanted| wanted.0 == name).map(|position| wanted.remove(position).1);
        let around = self.scopes_around(lexeme.scope).find_map(|scope| member(self.scopes[scope].owner, kind));
        around.or_else(|| member(lexeme.entry, kind).filter(|_| lexeme.scope == 0))
    }
}
