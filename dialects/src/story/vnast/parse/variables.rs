//! Declaring variables. Their formulas stay text here, as a name may hold spaces and signs.

use super::parser::Parser;
use crate::story::common::language::Mistake;
use crate::story::common::prose::COMMAS;
use crate::story::common::text::{clean_name, is_space, quoted, trim};
use crate::story::vnast::messages::NEEDS_FIRST_VALUE;
use crate::story::vnast::ops::DeclareVariable;
use crate::story::vnast::vocabulary::{INITIALIZER, NAME, Word};

/// The pieces between the commas that stand outside quotes.
fn pieces(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let is_in_word = text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
        if let Some((_, rest)) = quoted(&text[at..]).filter(|_| !is_in_word) {
            at = text.len() - rest.len();
            continue;
        }
        if COMMAS.contains(&c) {
            pieces.push(&text[start..at]);
            start = at + c.len_utf8();
        }
        at += c.len_utf8();
    }
    pieces.push(&text[start..]);
    pieces.retain(|piece| !trim(piece).is_empty());
    pieces
}

fn key_and_value(piece: &str) -> Option<(&str, &str)> {
    let (key, value) = piece.split_once(['=', '＝', ':', '：'])?;
    Some((trim(key), trim(value)))
}

/// Each name with its first value: `a = 1, b = 2`, or `a, initializer=1`.
fn declarations(text: &str) -> Option<Vec<(&str, &str)>> {
    let pieces = pieces(text);
    let named = |piece| match key_and_value(piece) {
        Some((key, name)) => Word(NAME).is(key).then_some(name),
        None => Some(piece),
    };
    if let [first, second] = pieces[..] {
        for (name, other) in [(first, second), (second, first)] {
            if let Some((_, value)) = key_and_value(other).filter(|(key, _)| INITIALIZER.is(key)) {
                return Some(vec![(named(name)?, value)]);
            }
        }
    }
    // A space parts parameters as a comma does.
    let without_parameter = |(key, value)| match str::rsplit_once(key, is_space) {
        Some((name, last)) if INITIALIZER.is(last) => (name, value),
        _ => (key, value),
    };
    pieces.into_iter().map(|piece| key_and_value(piece).map(without_parameter)).collect()
}

impl Parser<'_> {
    /// `command` is how the writer spelled it.
    pub(super) fn declare_variables(&mut self, command: &str, text: &str) -> Result<(), Mistake> {
        let is_whole = |all: &Vec<(&str, &str)>| {
            !all.is_empty() && all.iter().all(|(name, value)| !trim(name).is_empty() && !value.is_empty())
        };
        let all = declarations(text).filter(is_whole).ok_or_else(|| self.mistake(&NEEDS_FIRST_VALUE, &[&command]))?;
        let block = self.file.declarations.block(&self.out);
        for (name, value) in all {
            let inside = quoted(trim(name)).filter(|(inside, rest)| rest.is_empty() && !trim(inside).is_empty());
            DeclareVariable::build(
                &mut self.out.inside(block),
                clean_name(inside.map_or(name, |(inside, _)| inside)),
                value,
            );
        }
        Ok(())
    }
}
