//! Splitting text into lexemes.

use std::ops::Range;

use super::super::lex::{Kind, Scanner, group_end};
use super::{Lexeme, LexemeKind};

/// After this many `<` without a partner no more are looked for, since each search may read to the end.
const MOST_OPEN_ANGLES: usize = 200;

pub(super) fn split(text: &str) -> Vec<Lexeme> {
    let mut lexemes = Vec::new();
    split_part(text, 0..text.len(), false, &mut lexemes);
    lexemes
}

/// [`group_end`] bounds the nesting of angles, and so this recursion.
fn split_part(text: &str, range: Range<usize>, is_nested: bool, lexemes: &mut Vec<Lexeme>) {
    let text = &text[..range.end];
    let (mut scanner, mut open_angles) = (Scanner::at(text, range.start), 0);
    loop {
        let token = scanner.next();
        let mut range = token.range();
        let kind = match token.kind {
            Kind::EndOfFile | Kind::EndOfStatement => return,
            Kind::Comment => {
                range.end = range.start + text[range.clone()].trim_end().len();
                LexemeKind::Comment
            }
            Kind::Open if &text[range.clone()] == "<" && open_angles < MOST_OPEN_ANGLES => {
                if let Ok(end) = group_end(text.as_bytes(), range.start) {
                    range.end = end;
                    LexemeKind::Angle
                } else {
                    open_angles += 1;
                    LexemeKind::Stray
                }
            }
            Kind::Value => LexemeKind::Value,
            Kind::Block => LexemeKind::Block,
            Kind::Symbol => LexemeKind::Symbol,
            Kind::Hash | Kind::Bang => LexemeKind::Named,
            Kind::Word => LexemeKind::Word,
            Kind::Number => LexemeKind::Number,
            Kind::String => LexemeKind::String,
            Kind::Resources => LexemeKind::Resources,
            Kind::Stray => LexemeKind::Stray,
            Kind::Open | Kind::Close | Kind::Punctuation => LexemeKind::Punctuation,
        };
        lexemes.push(Lexeme { kind, range: range.clone(), is_nested, entry: None, scope: 0, definition: None });
        if kind == LexemeKind::Angle {
            split_part(text, range.start + 1..range.end - 1, true, lexemes);
            scanner.move_to(range.end);
        }
    }
}
