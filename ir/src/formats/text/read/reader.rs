//! The state of one reading, and the steps that all its parts take.

use std::ops::Range;
use std::path::Path;

use super::super::lex::{GroupFault, Kind, Lexer, group_end};
use super::caches::{Caches, LONGEST_KEY};
use super::repeats::Repeats;
use super::scopes::{BlockScope, ValueScopes};
use crate::core::{Context, Diagnostic, Ir, Location, Name, OpParts, Source, did_you_mean, limits};

/// How to read text or JSON.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ParseOptions {
    /// Accept ops, types and attributes of dialects that are not registered, and keep them as they are.
    pub allow_unregistered: bool,
    /// Keep a `memref`, `tensor`, `affine_map` or the like as its text if it is invalid, where otherwise that is an error.
    pub keep_invalid: bool,
    /// How many lines of the file come before the text, when it is a piece of one.
    pub lines_before: u32,
}

impl ParseOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`ParseOptions::allow_unregistered`].
    #[must_use]
    pub fn with_allow_unregistered(self, allow_unregistered: bool) -> Self {
        Self { allow_unregistered, ..self }
    }
}

pub(in super::super) type Parsed<T> = Result<T, Diagnostic>;

/// Where the reader found a part of the text's structure. Each holds the offset of a token.
#[derive(Clone, Copy)]
pub(in super::super) enum Event {
    Statement(usize),
    RegionOpens(usize),
    RegionCloses(usize),
}

pub(in super::super) struct Reader<'t> {
    pub(in super::super) ir: Ir,
    pub(in super::super) lexer: Lexer<'t>,
    source: Source,
    pub(super) folder: Option<&'t Path>,
    pub(super) allow_unregistered: bool,
    pub(super) keep_invalid: bool,
    /// Kept for an outline. Then everything is located in this text, whatever its `loc(...)` says.
    pub(in super::super) events: Option<Vec<Event>>,
    pub(super) errors: Vec<Diagnostic>,
    pub(super) line: Line,
    pub(super) values: ValueScopes<'t>,
    /// One for each open region.
    pub(super) blocks: Vec<BlockScope<'t>>,
    /// The dialect whose types and attributes may be written without their prefix.
    pub(super) dialect: &'static str,
    pub(super) constant_depth: usize,
    pub(super) caches: Caches<'t>,
    pub(super) repeats: Repeats,
    /// Reused for each generic op.
    pub(super) parts: OpParts,
}

/// The line that holds the offset `counted`.
#[derive(Clone, Copy)]
pub(super) struct Line {
    number: u32,
    pub(super) start: usize,
    counted: usize,
}

impl Line {
    #[inline]
    fn move_to(&mut self, text: &[u8], offset: usize) {
        if offset >= self.counted {
            for at in memchr::memchr_iter(b'\n', &text[self.counted..offset]) {
                (self.number, self.start) = (self.number + 1, self.counted + at + 1);
            }
        } else if offset < self.start {
            self.number -= memchr::memchr_iter(b'\n', &text[offset..self.start]).count() as u32;
            self.start = memchr::memrchr(b'\n', &text[..offset]).map_or(0, |at| at + 1);
        }
        self.counted = offset;
    }
}

/// Why `name` is refused, when the registry lacks it. `None` if it may be kept as unregistered.
pub(in crate::formats) fn unknown_name(
    context: &Context,
    what: &str,
    name: &str,
    allow_unregistered: bool,
) -> Option<String> {
    let prefix = name.split('.').next().unwrap_or(name);
    let Some(dialect) = context.registry().dialect(prefix) else {
        let refusal = || {
            format!(
                "the {what} `{name}` is of no registered dialect; pass --allow-unregistered-dialect to keep it as it is"
            )
        };
        return (!allow_unregistered).then(refusal);
    };
    if dialect.is_open && (allow_unregistered || what == "attribute") {
        return None;
    }
    let known: Vec<_> = match what {
        "op" => dialect.ops().iter().map(|op| op.name()).collect(),
        "type" => dialect.types().iter().map(|ty| ty.name()).collect(),
        _ => dialect.attributes().iter().map(|attribute| attribute.name()).collect(),
    };
    let near = did_you_mean(&name[prefix.len()..], known.iter().map(|known| &known[prefix.len()..]));
    Some(format!(
        "the dialect `{prefix}` has no {what} `{name}`{}",
        near.map(|near| format!("; did you mean `{prefix}{near}`?")).unwrap_or_default()
    ))
}

impl<'t> Reader<'t> {
    pub(in super::super) fn new(
        context: &Context,
        text: &'t str,
        source: Source,
        folder: Option<&'t Path>,
        options: &ParseOptions,
    ) -> Self {
        Reader {
            ir: Ir::new(context),
            lexer: Lexer::new(context, text),
            source,
            folder,
            allow_unregistered: options.allow_unregistered,
            keep_invalid: options.keep_invalid,
            events: None,
            errors: Vec::new(),
            line: Line { number: options.lines_before + 1, start: 0, counted: 0 },
            values: ValueScopes::default(),
            blocks: Vec::new(),
            dialect: "",
            constant_depth: 0,
            caches: Caches::default(),
            repeats: Repeats::default(),
            parts: OpParts::new(Name::EMPTY),
        }
    }

    #[inline]
    pub(super) fn locate(&mut self, range: Range<usize>) -> Location {
        self.line.move_to(self.lexer.text.as_bytes(), range.start);
        Location::span(
            &self.ir,
            self.source,
            self.line.number,
            (range.start - self.line.start + 1) as u32,
            range.len().min(1000) as u32,
        )
    }

    #[cold]
    pub(super) fn error(&mut self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.locate(range), message)
    }

    pub(super) fn note(&mut self, event: Event) {
        if let Some(events) = &mut self.events {
            events.push(event);
        }
    }

    /// An error at the next token, which is not what is `wanted`.
    #[cold]
    pub(super) fn expected(&mut self, wanted: &str) -> Diagnostic {
        let token = self.lexer.peek();
        let text = self.lexer.slice(token);
        if let Some(bracket) = self.lexer.open_bracket() {
            let closer = [('(', ")"), ('[', "]"), ('{', "}"), ('<', ">")]
                .into_iter()
                .find(|&(opener, _)| self.lexer.text[bracket..].starts_with(opener));
            let is_own_closer = closer.is_some_and(|(_, closer)| closer == text);
            let is_cut_off = token.kind == Kind::EndOfFile || token.starts_line && self.lexer.starts_statement(0);
            if is_cut_off && !is_own_closer {
                return self.group_error(GroupFault::OpenBracket(bracket));
            }
        }
        let found = match token.kind {
            Kind::EndOfStatement | Kind::EndOfFile => {
                let end = self.lexer.last_end();
                return self.error(end..end, format!("expected {wanted}, but found nothing more"));
            }
            Kind::Stray if text.starts_with('"') || text.starts_with("@\"") => {
                return self.group_error(GroupFault::OpenString(token.start as usize));
            }
            Kind::Stray if text.starts_with('{') => return self.error(token.range(), "this `{-#` is never closed"),
            Kind::Stray if text.starts_with(char::is_control) => text.escape_debug().to_string(),
            _ => text[..text.floor_char_boundary(40)].to_owned(),
        };
        self.error(token.range(), format!("expected {wanted}, but found `{found}`"))
    }

    #[cold]
    fn group_error(&mut self, fault: GroupFault) -> Diagnostic {
        match fault {
            GroupFault::OpenBracket(at) => {
                self.error(at..at, format!("this `{}` is never closed", &self.lexer.text[at..=at]))
            }
            GroupFault::OpenString(at) => self.error(at..at, "this string is never closed"),
            GroupFault::TooDeep(at) => self.error(at..at, limits::too_deep("brackets")),
        }
    }

    /// Passes over the group that the next token opens, whatever it holds.
    pub(super) fn skip_group(&mut self) -> Parsed<()> {
        let end = group_end(self.lexer.text.as_bytes(), self.lexer.peek().start as usize);
        let end = end.map_err(|fault| self.group_error(fault))?;
        self.lexer.jump_to(end);
        Ok(())
    }

    /// The end of the group that the next token opens, if it is short enough for a cache.
    #[inline]
    pub(super) fn short_group_end(&self) -> Option<usize> {
        let (text, start) = (self.lexer.text.as_bytes(), self.lexer.peek().start as usize);
        group_end(&text[..text.len().min(start + LONGEST_KEY)], start).ok()
    }

    /// Takes the next token if it is this word or punctuation.
    #[inline]
    pub(super) fn eat(&mut self, literal: &str) -> bool {
        let found = self.is_next(literal);
        if found {
            self.lexer.advance();
        }
        found
    }

    #[inline]
    pub(in super::super) fn is_next(&self, literal: &str) -> bool {
        !literal.is_empty() && self.lexer.is(self.lexer.peek(), literal)
    }

    #[inline]
    pub(super) fn expect(&mut self, literal: &str) -> Parsed<()> {
        if self.eat(literal) { Ok(()) } else { Err(self.expected_literal(literal)) }
    }

    #[cold]
    fn expected_literal(&mut self, literal: &str) -> Diagnostic {
        self.expected(&format!("`{literal}`"))
    }

    /// Reads `open item, item close`.
    #[inline]
    pub(super) fn list(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(",") {
                return if self.eat(close) { Ok(()) } else { Err(self.expected(&format!("`,` or `{close}`"))) };
            }
        }
    }
}
