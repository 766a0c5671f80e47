//! The text of rules, and the rules and predicates that dialects hold.

use crate::core::{Context, Diagnostic, Dialect, Ir, Item, Location, Source};

/// Rules that are written in Rust source, as [`rules!`](crate::rules!) makes them.
#[derive(Clone, Copy, Debug)]
pub struct RuleText {
    file: &'static str,
    first_line: u32,
    pub(super) text: &'static str,
}

impl RuleText {
    /// Rules that begin on this line of this file: `RuleText::new("toy.rules", 1, include_str!("toy.rules"))`.
    pub const fn new(file: &'static str, first_line: u32, text: &'static str) -> Self {
        Self { file, first_line, text }
    }

    /// Lets messages quote these lines. One Rust file may hold several texts.
    pub(super) fn places(self, context: &Context) -> Places<'_> {
        let source = context.source(self.file);
        let known = source.text(context).unwrap_or_default();
        let mut lines: Vec<&str> = known.lines().collect();
        for (number, line) in (self.first_line.saturating_sub(1) as usize..).zip(self.text.lines()) {
            lines.resize(lines.len().max(number + 1), "");
            lines[number] = line;
        }
        source.set_text(context, lines.join("\n"));
        Places::new(context, source, self.first_line, self.text)
    }
}

/// A Rust function that rules may call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Predicate {
    pub(super) declaration: &'static str,
    pub(super) test: Test,
}

pub(super) type Test = fn(&Ir, &[Item]) -> bool;

impl Predicate {
    pub(super) fn name(&self) -> &'static str {
        self.declaration.split('(').next().unwrap_or_default().trim()
    }
}

impl Dialect {
    /// Adds rules for `--canonicalize` to run. The outermost op of each must be this dialect's, and needs no prefix.
    #[must_use]
    pub fn with_rules(mut self, text: RuleText) -> Self {
        self.rule_texts.edit(|texts| texts.push(text));
        self
    }

    /// Lets rules call `test` in their conditions, with an item for each argument.
    ///
    /// `declaration` is `name(%x, C)`, and then what a proof may assume when `test` gives true, as in
    /// `"is_small(%x) implies %x u< 256"`.
    #[must_use]
    pub fn with_predicate(mut self, declaration: &'static str, test: fn(&Ir, &[Item]) -> bool) -> Self {
        self.predicates.edit(|predicates| predicates.push(Predicate { declaration, test }));
        self
    }

    pub(super) fn rule_texts(&self) -> &[RuleText] {
        self.rule_texts.items()
    }

    pub(super) fn predicates(&self) -> &[Predicate] {
        self.predicates.items()
    }
}

/// A stretch of a text, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    pub(super) fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub(super) fn of(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }

    pub(super) fn fault(self, message: impl Into<String>) -> Fault {
        Fault { span: self, message: message.into(), help: None }
    }
}

/// An error whose place is still a [`Span`].
#[derive(Debug)]
pub(super) struct Fault {
    pub(super) span: Span,
    pub(super) message: String,
    pub(super) help: Option<String>,
}

impl Fault {
    pub(super) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Names the nearest of `known`, if one is near `word`.
    pub(super) fn suggesting<'k>(mut self, word: &str, known: impl IntoIterator<Item = &'k str>) -> Self {
        if let Some(near) = crate::core::did_you_mean(word, known) {
            self.message += &format!("; did you mean `{near}`?");
        }
        self
    }
}

/// Turns the spans of one text into locations.
pub(super) struct Places<'c> {
    context: &'c Context,
    source: Source,
    first_line: u32,
    line_starts: Vec<u32>,
}

impl<'c> Places<'c> {
    pub(super) fn new(context: &'c Context, source: Source, first_line: u32, text: &str) -> Self {
        let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        Self { context, source, first_line, line_starts: [0].into_iter().chain(starts).collect() }
    }

    /// That of the span's first line.
    pub(super) fn location(&self, span: Span) -> Location {
        let line = self.line_starts.partition_point(|&start| start <= span.start) - 1;
        let end = self.line_starts.get(line + 1).map_or(span.end, |&next| span.end.min(next - 1));
        let column = span.start - self.line_starts[line] + 1;
        Location::span(self.context, self.source, self.first_line + line as u32, column, end.saturating_sub(span.start))
    }

    pub(super) fn diagnostic(&self, Fault { span, message, help }: Fault) -> Diagnostic {
        help.into_iter().fold(Diagnostic::error(self.location(span), message), Diagnostic::with_help)
    }
}
