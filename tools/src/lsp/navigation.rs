//! From a name to its definition and its uses.

use gen_lsp_types::{DocumentHighlight, DocumentHighlightKind, Location};

use super::document::Cursor;

/// The lexemes that name what the cursor's does, its definition among them.
pub(super) fn occurrences(cursor: Cursor<'_>) -> impl Iterator<Item = usize> {
    let definition = cursor.definition();
    let lexemes = &cursor.piece.outline.lexemes;
    (0..lexemes.len()).filter(move |&index| definition.is_some() && lexemes[index].definition == definition)
}

fn location(cursor: Cursor<'_>, lexeme: usize) -> Location {
    cursor.piece.location(cursor.piece.outline.lexemes[lexeme].range.clone())
}

pub(super) fn definition(cursor: Cursor<'_>) -> Option<Location> {
    cursor.definition().map(|definition| location(cursor, definition))
}

pub(super) fn references(cursor: Cursor<'_>, with_definition: bool) -> Vec<Location> {
    let wanted = occurrences(cursor).filter(|&lexeme| with_definition || Some(lexeme) != cursor.definition());
    wanted.map(|lexeme| location(cursor, lexeme)).collect()
}

pub(super) fn highlights(cursor: Cursor<'_>) -> Vec<DocumentHighlight> {
    let highlight = |lexeme: usize| {
        let kind = if Some(lexeme) == cursor.definition() {
            DocumentHighlightKind::Write
        } else {
            DocumentHighlightKind::Read
        };
        DocumentHighlight { range: location(cursor, lexeme).range, kind: Some(kind) }
    };
    occurrences(cursor).map(highlight).collect()
}
