//! Splitting text into statements and lexemes, by the grammar.

use std::ops::Range;

use pest::Parser as _;

use super::{Lexeme, LexemeKind};
use crate::syntax::lexer::{Grammar, Lexer, Rule, kind_of};
use crate::syntax::reader::MAX_ERRORS;

/// A stretch of text that holds at most one statement, and comments.
pub(super) struct Statement {
    pub(super) range: Range<usize>,
    pub(super) opens_region: bool,
    resources: Option<Range<usize>>,
}

/// Stretches that together are the whole text.
pub(super) fn statements(text: &str) -> Vec<Statement> {
    let (mut lexer, mut statements, mut start, mut faults) = (Lexer::new(text), Vec::new(), 0, 0);
    // The grammar may read to the end of the text before it refuses a line.
    while faults < MAX_ERRORS {
        let first = lexer.begin_statement();
        if first.rule == Rule::batch {
            break;
        }
        let mut opens_region = false;
        while !lexer.at_end() {
            opens_region = lexer.advance().rule == Rule::region_start;
        }
        let mut end = (lexer.peek().end as usize).max(start);
        // A label's colon is no token.
        if let Some(rest) = text[end..].trim_start().strip_prefix(':').filter(|_| first.rule == Rule::block) {
            end = text.len() - rest.len();
        }
        let resources = (first.rule == Rule::resources).then(|| first.range());
        statements.push(Statement { range: start..end, opens_region, resources });
        faults += usize::from(lexer.fault.take().is_some());
        lexer.end_statement();
        start = end;
    }
    if faults < MAX_ERRORS {
        statements.push(Statement { range: start..text.len(), opens_region: false, resources: None });
    }
    statements
}

impl Statement {
    pub(super) fn split(&self, text: &str, lexemes: &mut Vec<Lexeme>) {
        let Some(resources) = self.resources.clone() else { return split(text, self.range.clone(), false, lexemes) };
        split(text, self.range.start..resources.start, false, lexemes);
        lexemes.push(lexeme(LexemeKind::Resources, resources.clone(), false));
        split(text, resources.end..self.range.end, false, lexemes);
    }
}

fn lexeme(kind: LexemeKind, range: Range<usize>, is_nested: bool) -> Lexeme {
    Lexeme { kind, range, is_nested, entry: None, scope: 0, definition: None }
}

/// The grammar bounds the nesting of angles, and so this recursion.
fn split(text: &str, mut range: Range<usize>, is_nested: bool, lexemes: &mut Vec<Lexeme>) {
    // A run ends at a stray character.
    while !range.is_empty() {
        let Some(run) = Grammar::parse(Rule::tokens, &text[range.clone()]).ok().and_then(|mut runs| runs.next()) else {
            return lexemes.push(lexeme(LexemeKind::Stray, range, is_nested));
        };
        let base = range.start;
        range.start += run.as_span().end();
        for pair in run.into_inner() {
            let (start, end) = (base + pair.as_span().start(), base + pair.as_span().end());
            let rule = if pair.as_rule() == Rule::token { kind_of(pair.as_str().as_bytes()) } else { pair.as_rule() };
            let kind = match rule {
                Rule::rest_of_line => {
                    let end = start + pair.as_str().trim_end().len();
                    lexemes.push(lexeme(LexemeKind::Comment, start - "//".len()..end, is_nested));
                    continue;
                }
                Rule::value => LexemeKind::Value,
                Rule::block => LexemeKind::Block,
                Rule::symbol => LexemeKind::Symbol,
                Rule::hash | Rule::bang => LexemeKind::Named,
                Rule::word => LexemeKind::Word,
                Rule::number => LexemeKind::Number,
                Rule::string => LexemeKind::String,
                Rule::angle => LexemeKind::Angle,
                Rule::stray => LexemeKind::Stray,
                _ => LexemeKind::Punctuation,
            };
            lexemes.push(lexeme(kind, start..end, is_nested));
            if kind == LexemeKind::Angle {
                split(text, start + 1..end - 1, true, lexemes);
            }
        }
    }
}
