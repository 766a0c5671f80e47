//! Renaming a value, block, symbol or alias. The result is read before it is offered, so no rename changes the meaning.

use std::ops::Range;

use gen_lsp_types::{PrepareRenamePlaceholder, TextEdit};
use irloom::syntax::outline::{LexemeKind, Outline};

use super::document::{Cursor, Setup, faults};
use super::navigation::occurrences;

/// The bytes of a lexeme after its sigil and before its result number.
fn name_range(outline: &Outline, lexeme: usize) -> Range<usize> {
    let range = &outline.lexemes[lexeme].range;
    let text = outline.slice(lexeme);
    let number = text.find('#').filter(|_| outline.lexemes[lexeme].kind == LexemeKind::Value);
    range.start + usize::from(!text.starts_with('"'))..number.map_or(range.end, |at| range.start + at)
}

pub(super) fn prepare(cursor: Cursor<'_>) -> Option<PrepareRenamePlaceholder> {
    let offer = |lexeme| {
        let name = String::from_utf8_lossy(&cursor.piece.outline.name(lexeme)).into_owned();
        PrepareRenamePlaceholder {
            range: cursor.piece.range(name_range(cursor.piece.outline, lexeme)),
            placeholder: name,
        }
    };
    cursor.word().filter(|_| cursor.definition().is_some()).map(offer)
}

/// A symbol's name as it is written after `@`.
pub(super) fn symbol_spelling(name: &str) -> String {
    let is_word = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|next| next.is_alphanumeric() || matches!(next, '_' | '.' | '$'));
    if is_word { name.to_owned() } else { Outline::quoted(name) }
}

pub(super) fn rename(cursor: Cursor<'_>, name: &str, setup: &Setup<'_>) -> Result<Vec<TextEdit>, String> {
    let piece = cursor.piece;
    let definition = cursor.definition().ok_or("there is nothing to rename here".to_owned())?;
    let is_symbol = piece.outline.lexemes[definition].kind == LexemeKind::Symbol;
    // An op that cannot be read may be a symbol too.
    irloom::ensure!(!is_symbol || piece.outline.errors.is_empty(), "mend the syntax errors first");
    let sigil = if is_symbol { "@" } else { &piece.outline.slice(definition)[..1] };
    let name = name.strip_prefix(sigil).unwrap_or(name);
    irloom::ensure!(!name.is_empty(), "a name cannot be empty");
    let change = |lexeme| {
        let spelling = match piece.outline.slice(lexeme).starts_with('"') {
            true => Outline::quoted(name),
            false if is_symbol => symbol_spelling(name),
            false => name.to_owned(),
        };
        (name_range(piece.outline, lexeme), spelling)
    };
    let changes: Vec<(Range<usize>, String)> = occurrences(cursor).map(change).collect();
    let mut text = String::new();
    let mut done = 0;
    for (range, spelling) in &changes {
        text.extend([&piece.outline.text[done..range.start], spelling]);
        done = range.end;
    }
    let renamed = piece.document.outline(setup, text + &piece.outline.text[done..]);
    let is_one_name =
        renamed.lexemes.len() == piece.outline.lexemes.len() && *renamed.name(definition) == *name.as_bytes();
    irloom::ensure!(is_one_name, "`{sigil}{name}` is no legal name");
    let (before, after) = (faults(piece.outline), faults(&renamed));
    let is_worse = after.len() > before.len() || renamed.errors.len() > piece.outline.errors.len();
    if let Some(fault) = after.iter().find(|fault| is_worse && before.iter().all(|old| old.message != fault.message)) {
        return Err(format!("with that name, {}", fault.message));
    }
    let links_agree =
        renamed.lexemes.iter().zip(&piece.outline.lexemes).all(|(new, old)| new.definition == old.definition);
    irloom::ensure!(links_agree && !is_worse, "`{sigil}{name}` already means something else here");
    Ok(changes.into_iter().map(|(range, spelling)| piece.edit(range, &spelling)).collect())
}
