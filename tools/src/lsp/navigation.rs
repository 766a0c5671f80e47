//! From a name to its definition and its uses.

use serde_json::{Value, json};

use super::document::Cursor;

/// The lexemes that name what the cursor's does, its definition among them.
pub(super) fn occurrences(cursor: Cursor<'_>) -> impl Iterator<Item = usize> {
    let (definition, lexemes) = (cursor.definition(), &cursor.piece.outline.lexemes);
    (0..lexemes.len()).filter(move |&index| definition.is_some() && lexemes[index].definition == definition)
}

fn location(cursor: Cursor<'_>, lexeme: usize) -> Value {
    cursor.piece.location(cursor.piece.lexemes[lexeme].range.clone())
}

pub(super) fn definition(cursor: Cursor<'_>) -> Value {
    cursor.definition().map(|definition| location(cursor, definition)).into()
}

pub(super) fn references(cursor: Cursor<'_>, with_definition: bool) -> Value {
    let wanted = occurrences(cursor).filter(|&lexeme| with_definition || Some(lexeme) != cursor.definition());
    wanted.map(|lexeme| location(cursor, lexeme)).collect()
}

pub(super) fn highlights(cursor: Cursor<'_>) -> Value {
    const READ: u8 = 2;
    const WRITE: u8 = 3;
    let highlight = |lexeme: usize| {
        let kind = if Some(lexeme) == cursor.definition() { WRITE } else { READ };
        json!({"range": cursor.piece.range(cursor.piece.lexemes[lexeme].range.clone()), "kind": kind})
    };
    occurrences(cursor).map(highlight).collect()
}
