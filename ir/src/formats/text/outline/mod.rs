//! Where everything stands in `.ir` text, and what each name refers to: for editors and viewers.
//!
//! The lexer gives the lexemes, and the reader the statements, regions and ops, also for faulty text.

mod lexemes;
mod links;
mod structure;

use std::borrow::Cow;
use std::ops::Range;

use hashbrown::HashMap;

use super::read::{ParseOptions, Reader};
use crate::core::spelling::{unquote, write_quoted};
use crate::core::{Context, Diagnostics, Ir, Op, Value};
use crate::io::SourceText;

/// What a [`Lexeme`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LexemeKind {
    /// `%name` or `%name#1`.
    Value,
    /// `^name`.
    Block,
    /// `@name`, or the string that names a symbol.
    Symbol,
    /// `!name` or `#name`: an alias, or a dialect's type or attribute.
    Named,
    /// An op's name, bare or in quotes.
    OpName,
    /// A keyword, key or type.
    Word,
    /// A number.
    Number,
    /// A string, with its quotes.
    String,
    /// `<...>`. The lexemes inside it follow it.
    Angle,
    /// A bracket or other mark.
    Punctuation,
    /// From `//` to the end of the line.
    Comment,
    /// `{-# ... #-}`.
    Resources,
    /// A character that begins no lexeme.
    Stray,
}

/// The smallest piece of text. Only white space stands between two.
#[derive(Clone, Debug)]
pub struct Lexeme {
    /// What it is.
    pub kind: LexemeKind,
    /// Its bytes.
    pub range: Range<usize>,
    /// Whether it is inside a [`LexemeKind::Angle`].
    pub is_nested: bool,
    /// The entry that it is part of. A comment belongs to none.
    pub entry: Option<usize>,
    /// The scope that it stands in. A region's braces stand outside it.
    pub scope: usize,
    /// The lexeme that defines this name, which may be itself.
    pub definition: Option<usize>,
}

/// What an [`Entry`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// An op, with its regions.
    Op,
    /// A block's label and arguments.
    Label,
    /// The definition of an alias.
    Alias,
    /// `{-# ... #-}`.
    Resources,
}

/// Something that a region or the file lists.
#[derive(Clone, Debug)]
pub struct Entry {
    /// What it is.
    pub kind: EntryKind,
    /// Its lexemes, with those of its regions.
    pub lexemes: Range<usize>,
    /// The lexeme that names the op, block or alias.
    pub name: Option<usize>,
    /// The lexeme that names the symbol which the op is.
    pub symbol: Option<usize>,
    /// The scope that it stands in.
    pub scope: usize,
    /// The op, if it could be read.
    pub op: Option<Op>,
}

/// The text between a region's braces. Scope 0 is the file.
#[derive(Clone, Debug)]
pub struct Scope {
    /// Its bytes.
    pub range: Range<usize>,
    /// The entry whose region it is.
    pub owner: Option<usize>,
    /// How many regions it is inside of, itself included.
    pub depth: usize,
}

/// A text, taken apart. Each list is in the order of the text.
#[derive(Debug)]
pub struct Outline {
    /// The text.
    pub text: String,
    /// What could be read. It has a root only if there are no errors. Locations point into the text, whatever it says.
    pub ir: Ir,
    /// The syntax errors.
    pub errors: Diagnostics,
    /// All of the text but its white space.
    pub lexemes: Vec<Lexeme>,
    /// The ops, labels and aliases.
    pub entries: Vec<Entry>,
    /// The file and its regions.
    pub scopes: Vec<Scope>,
    /// Where each line starts.
    pub line_starts: Vec<usize>,
    /// The definition of each value, block and alias, by its scope and its name with the sigil.
    names: HashMap<(usize, Box<str>), usize>,
    /// The block argument that a lexeme defines.
    arguments: HashMap<usize, Value>,
}

impl Outline {
    /// Reads as much as can be read. The IR is not verified.
    pub fn new(context: &Context, input: SourceText, options: &ParseOptions) -> Outline {
        let options = ParseOptions { lines_before: 0, ..options.clone() };
        let mut reader = Reader::new(context, &input.text, input.source, input.folder.as_deref(), &options);
        reader.events = Some(Vec::new());
        let errors = reader.file().err().unwrap_or_default();
        let ir = std::mem::replace(&mut reader.ir, Ir::new(context));
        let events = reader.events.take().unwrap_or_default();
        drop(reader);
        let text = input.text;
        let mut outline = Outline {
            line_starts: [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)).collect(),
            scopes: vec![Scope { range: 0..text.len(), owner: None, depth: 0 }],
            lexemes: lexemes::split(&text),
            text,
            ir,
            errors,
            entries: Vec::new(),
            names: HashMap::new(),
            arguments: HashMap::new(),
        };
        outline.find_structure(&events);
        outline.link();
        outline
    }

    /// The text of a lexeme.
    pub fn slice(&self, lexeme: usize) -> &str {
        &self.text[self.lexemes[lexeme].range.clone()]
    }

    /// The bytes of an entry.
    pub fn range_of(&self, entry: &Entry) -> Range<usize> {
        let last = self.lexemes[entry.lexemes.clone()].iter().rfind(|lexeme| !lexeme.is_nested);
        let start = self.lexemes[entry.lexemes.start].range.start;
        start..last.map_or(start, |last| last.range.end)
    }

    /// The last lexeme that starts at or before `offset`.
    pub fn lexeme_from(&self, offset: usize) -> Option<usize> {
        self.lexemes.partition_point(|lexeme| lexeme.range.start <= offset).checked_sub(1)
    }

    /// The line that holds `offset`, counted from 0.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// `scope`, and then each one around it.
    pub fn scopes_around(&self, scope: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(scope), |&scope| Some(self.entries[self.scopes[scope].owner?].scope))
    }

    /// The values, blocks and aliases that are defined in one of `scopes`, as lexemes in no order.
    pub fn definitions_in<'a>(&'a self, scopes: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
        self.names.iter().filter(|((scope, _), _)| scopes.contains(scope)).map(|(_, &lexeme)| lexeme)
    }

    /// The name that a lexeme spells, without its sigil, quotes and result number.
    pub fn name(&self, lexeme: usize) -> Cow<'_, [u8]> {
        let text = self.slice(lexeme);
        let text = text.strip_prefix(['%', '^', '@', '!', '#']).unwrap_or(text);
        match text.starts_with('"') && text.len() > 1 {
            true => unquote(text).unwrap_or_default(),
            false => text.split('#').next().unwrap_or(text).as_bytes().into(),
        }
    }

    /// `name` as a string literal.
    pub fn quoted(name: &str) -> String {
        let mut literal = String::new();
        write_quoted(&mut literal, name.as_bytes());
        literal
    }

    /// The value that a lexeme defines or uses.
    pub fn value(&self, lexeme: usize) -> Option<Value> {
        let definition = self.lexemes[lexeme].definition.filter(|_| self.lexemes[lexeme].kind == LexemeKind::Value)?;
        if let Some(&argument) = self.arguments.get(&definition) {
            return Some(argument);
        }
        let entry = &self.entries[self.lexemes[definition].entry?];
        // `%name:3` stands for three results.
        let count = |lexeme: usize| match self.lexemes[lexeme].kind {
            LexemeKind::Value => 1,
            LexemeKind::Number => self.slice(lexeme).parse::<u32>().map_or(0, |count| count.saturating_sub(1) as usize),
            _ => 0,
        };
        let number = self.slice(lexeme).split_once('#').map_or(Some(0), |(_, number)| number.parse::<u32>().ok())?;
        entry.op?.results(&self.ir).nth((entry.lexemes.start..definition).map(count).sum::<usize>() + number as usize)
    }
}
