//! The names of values and blocks while text is read. Either may be used before its definition.

use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashMap};

use super::super::lex::{Kind, Token};
use super::reader::{Parsed, Reader};
use super::unresolved::Arguments;
use crate::core::context::{IdTable, hash_name};
use crate::core::diagnostic::count;
use crate::core::graph::legal_name;
use crate::core::spelling::is_block_number;
use crate::core::{Block, Name, Op, Region, Type, Value};

/// A value's name is visible from its region and those inside, and cannot be defined again there.
#[derive(Default)]
pub(super) struct ValueScopes<'t> {
    by_text: IdTable,
    hasher: DefaultHashBuilder,
    entries: Vec<Entry<'t>>,
    /// The entries that the open regions have defined.
    defined: Vec<u32>,
    /// Where the innermost open region begins.
    region_start: usize,
    /// The end of the file was not read, so names may be defined there.
    pub(super) is_cut_short: bool,
    /// Stretches in which an undefined name follows from another error.
    pub(super) excused: Vec<Range<u32>>,
}

struct Entry<'t> {
    text: &'t str,
    name: Name,
    binding: Option<Binding>,
    /// Uses that wait for a definition, in the order read, each with its placeholder.
    waiting: Vec<(Token, Value)>,
}

#[derive(Clone, Copy)]
struct Binding {
    first: Value,
    /// `%name:count`; 0 for the results of an op that could not be read.
    count: u32,
    token: Token,
}

pub(super) struct Scope {
    defined: usize,
    region_start: usize,
}

impl ValueScopes<'_> {
    pub(super) fn open(&mut self, start: usize) -> Scope {
        Scope { defined: self.defined.len(), region_start: std::mem::replace(&mut self.region_start, start) }
    }

    /// The value that `%name` or `%name#1` stands for, if its definition has been read.
    #[inline]
    pub(super) fn defined(&self, token: &str) -> Option<Value> {
        let (name, number) = split(token, b'#');
        let entry = self
            .by_text
            .find(hash_name(&self.hasher, name.as_bytes()) as u32, |index| self.entries[index as usize].text == name)?;
        let Binding { first, count, .. } = self.entries[entry as usize].binding?;
        Some(number.unwrap_or(0)).filter(|&number| number < count).map(|number| first.sibling(number))
    }

    pub(super) fn close(&mut self, scope: Scope) {
        for entry in self.defined.drain(scope.defined..) {
            self.entries[entry as usize].binding = None;
        }
        self.region_start = scope.region_start;
    }
}

/// The labels of one region. Each has the token of its first use, until it is defined.
pub(super) type BlockScope<'t> = HashMap<&'t str, (Block, Option<Token>)>;

/// Splits `%name#2` or `%name:2`.
#[inline]
fn split(text: &str, separator: u8) -> (&str, Option<u32>) {
    match text.bytes().position(|byte| byte == separator) {
        Some(at) => (&text[1..at], Some(text[at + 1..].parse().unwrap_or(u32::MAX))),
        None => (&text[1..], None),
    }
}

impl<'t> Reader<'t> {
    #[inline]
    fn entry(&mut self, name: &'t str) -> usize {
        let ValueScopes { by_text, hasher, entries, .. } = &mut self.values;
        let hash = hash_name(hasher, name.as_bytes()) as u32;
        if let Some(index) = by_text.find(hash, |index| entries[index as usize].text == name) {
            return index as usize;
        }
        by_text.insert(hash, entries.len() as u32);
        entries.push(Entry {
            text: name,
            name: legal_name(&self.ir, name.as_bytes()),
            binding: None,
            waiting: Vec::new(),
        });
        entries.len() - 1
    }

    /// The value that `token` names, which the text says has the type `ty`.
    #[inline]
    pub(super) fn use_value(&mut self, token: Token, ty: Option<Type>) -> Parsed<Value> {
        let (name, number) = split(self.lexer.slice(token), b'#');
        let entry = self.entry(name);
        match self.values.entries[entry].binding {
            Some(binding) => self.select(binding, token, number.unwrap_or(0), ty),
            None => {
                let placeholder = self.ir.placeholder(ty.unwrap_or(Type::PENDING));
                self.values.entries[entry].waiting.push((token, placeholder));
                Ok(placeholder)
            }
        }
    }

    #[inline]
    fn select(&mut self, binding: Binding, token: Token, number: u32, ty: Option<Type>) -> Parsed<Value> {
        let fault = if binding.count == 0 {
            return Ok(self.ir.placeholder(ty.unwrap_or(Type::PENDING)));
        } else if number >= binding.count {
            format!(
                "`{}` does not exist: that name has {}",
                self.lexer.slice(token),
                count(binding.count as usize, "result")
            )
        } else {
            let value = binding.first.sibling(number);
            let Some(ty) = ty.filter(|&ty| ty != value.ty(&self.ir)) else { return Ok(value) };
            let (used, defined) = (ty.display(&self.ir), value.ty(&self.ir).display(&self.ir));
            format!("`{}` is used as `{used}`, but its type is `{defined}`", self.lexer.slice(token))
        };
        let definition = self.locate(binding.token.range());
        Err(self.error(token.range(), fault).with_note(definition, "it is defined here"))
    }

    #[inline]
    fn define(&mut self, name: &'t str, binding: Binding) {
        let index = self.entry(name);
        let entry = &mut self.values.entries[index];
        if let Some(earlier) = entry.binding {
            let earlier = self.locate(earlier.token.range());
            let error = self.error(binding.token.range(), format!("`%{name}` is defined twice"));
            return self.errors.push(error.with_note(earlier, "it is first defined here"));
        }
        entry.binding = Some(binding);
        (0..binding.count).for_each(|offset| binding.first.sibling(offset).set_legal_name(&mut self.ir, entry.name));
        self.values.defined.push(index as u32);
        // A use from before this region began cannot see the definition.
        let region_start = self.values.region_start;
        while let Some((token, placeholder)) =
            self.values.entries[index].waiting.pop_if(|waiting| waiting.0.start as usize >= region_start)
        {
            let ty = Some(placeholder.ty(&self.ir)).filter(|&ty| ty != Type::PENDING);
            match self.select(binding, token, split(self.lexer.slice(token), b'#').1.unwrap_or(0), ty) {
                Ok(value) => placeholder.replace_all_uses(&mut self.ir, value),
                Err(error) => self.errors.push(error),
            }
        }
    }

    #[inline]
    pub(super) fn define_results(&mut self, op: Op, names: &[Token], op_name: Token) -> Parsed<()> {
        let text = self.lexer.text;
        if let (&[token], 1) = (names, op.results(&self.ir).len())
            && let (name, None) = split(&text[token.range()], b':')
        {
            self.define(name, Binding { first: op.result(&self.ir, 0), count: 1, token });
            return Ok(());
        }
        let named: u64 = names.iter().map(|token| u64::from(split(&text[token.range()], b':').1.unwrap_or(1))).sum();
        let mut results = op.results(&self.ir);
        if !names.is_empty() && named != results.len() as u64 {
            return Err(self
                .error(op_name.range(), format!("this op has {}, but {named} named", count(results.len(), "result"))));
        }
        for &token in names {
            let (name, count) = split(&text[token.range()], b':');
            let count = count.unwrap_or(1);
            let first = results
                .clone()
                .next()
                .filter(|_| count > 0)
                .ok_or_else(|| self.error(token.range(), "this names no result"))?;
            results.nth(count as usize - 1);
            self.define(name, Binding { first, count, token });
        }
        Ok(())
    }

    /// Defines the results of an op that could not be read, so that their uses raise no more errors.
    pub(super) fn define_poison(&mut self, names: &[Token]) {
        for &token in names {
            let (name, first) = (split(self.lexer.slice(token), b':').0, self.ir.placeholder(Type::PENDING));
            self.define(name, Binding { first, count: 0, token });
        }
    }

    pub(super) fn define_arguments(&mut self, block: Block, arguments: Arguments) {
        for (token, ty, location) in arguments.0 {
            let first = block.add_argument(&mut self.ir, ty);
            first.set_argument_location(&mut self.ir, location);
            self.define(&self.lexer.slice(token)[1..], Binding { first, count: 1, token });
        }
    }

    pub(super) fn report_undefined_values(&mut self) {
        let ValueScopes { entries, excused, is_cut_short: false, .. } = &self.values else { return };
        let is_excused = |token: &Token| excused.iter().any(|range| range.contains(&token.start));
        let first_use =
            |entry: &Entry<'_>| entry.waiting.iter().map(|waiting| waiting.0).find(|token| !is_excused(token));
        self.report_all(
            entries.iter().filter_map(first_use).collect(),
            "is not defined in this region or one around it",
        );
    }

    fn report_all(&mut self, mut tokens: Vec<Token>, fault: &str) {
        tokens.sort_by_key(|token| token.start);
        for token in tokens {
            let error = self.error(token.range(), format!("`{}` {fault}", self.lexer.slice(token)));
            self.errors.push(error);
        }
    }

    fn labels(&mut self) -> &mut BlockScope<'t> {
        self.blocks.last_mut().expect("the file itself is a scope")
    }

    pub(super) fn use_block(&mut self, token: Token) -> Block {
        let label = self.lexer.slice(token);
        if let Some(&(block, _)) = self.labels().get(label) {
            return block;
        }
        let block = self.ir.detached_block();
        self.labels().insert(label, (block, Some(token)));
        block
    }

    pub(super) fn define_block(&mut self, token: Token, region: Region, existing: Option<Block>) -> Parsed<Block> {
        let label = self.lexer.slice(token);
        let block = match self.labels().get(label) {
            Some((_, None)) => return Err(self.error(token.range(), format!("`{label}` is defined twice"))),
            Some(&(used, _)) => used,
            None => existing.unwrap_or_else(|| self.ir.detached_block()),
        };
        self.labels().insert(label, (block, None));
        block.move_to_end(&mut self.ir, region);
        if !is_block_number(&label.as_bytes()[1..]) {
            block.set_name(&mut self.ir, &label[1..]);
        }
        Ok(block)
    }

    pub(super) fn close_block_scope(&mut self) {
        let undefined =
            self.blocks.pop().into_iter().flat_map(HashMap::into_values).filter_map(|(_, used)| used).collect();
        if self.blocks.is_empty() || self.lexer.peek().kind != Kind::EndOfFile {
            self.report_all(undefined, "is no block of this region");
        }
    }
}
