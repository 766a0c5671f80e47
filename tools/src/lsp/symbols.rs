//! The shape of a document: its outline, and the stretches that fold.

use irloom::syntax::outline::EntryKind;
use serde_json::{Value, json};

use super::document::Piece;
use super::hover::op_name;

// The protocol's numbers.
const MODULE: u8 = 2;
const FUNCTION: u8 = 12;
const VARIABLE: u8 = 13;
const CONSTANT: u8 = 14;
const KEY: u8 = 20;

/// Deeper symbols are listed beside their parents, since some editors refuse deep JSON.
const DEEPEST: usize = 32;

/// An item of the outline whose children are still being listed.
struct Open {
    item: Value,
    children: Vec<Value>,
    /// The first lexeme after it.
    end: usize,
    is_symbol: bool,
}

/// Closes the items that end before `lexeme`.
fn close(open: &mut Vec<Open>, outermost: &mut Vec<Value>, lexeme: usize) {
    while let Some(Open { mut item, children, .. }) = open.pop_if(|last| last.end <= lexeme) {
        item["children"] = children.into();
        open.last_mut().map_or(&mut *outermost, |parent| &mut parent.children).push(item);
    }
}

/// Symbols, labels and aliases; and outside any symbol, the ops that have regions.
pub(super) fn outline(piece: Piece<'_>) -> Vec<Value> {
    let (mut open, mut outermost) = (Vec::new(), Vec::new());
    for (index, entry) in piece.entries.iter().enumerate() {
        close(&mut open, &mut outermost, entry.lexemes.start);
        let holds_more = piece.entries.get(index + 1).is_some_and(|next| next.lexemes.start < entry.lexemes.end);
        let kind = match (entry.kind, entry.symbol) {
            (EntryKind::Op, Some(_)) if holds_more => FUNCTION,
            (EntryKind::Op, Some(_)) => VARIABLE,
            (EntryKind::Op, None) if holds_more && !open.iter().any(|item| item.is_symbol) => MODULE,
            (EntryKind::Label, _) => KEY,
            (EntryKind::Alias, _) => CONSTANT,
            _ => continue,
        };
        let Some(name) = entry.symbol.or(entry.name) else { continue };
        let item = json!({
            "name": piece.slice(name),
            "detail": entry.symbol.and_then(|_| op_name(&piece, index)).unwrap_or_default(),
            "kind": kind,
            "range": piece.range(piece.range_of(entry)),
            "selectionRange": piece.range(piece.lexemes[name].range.clone()),
        });
        let end = if open.len() < DEEPEST { entry.lexemes.end } else { 0 };
        open.push(Open { item, children: Vec::new(), end, is_symbol: entry.symbol.is_some() });
    }
    close(&mut open, &mut outermost, usize::MAX);
    outermost
}

pub(super) fn folds(piece: Piece<'_>) -> Vec<Value> {
    let fold = |scope: &irloom::syntax::outline::Scope| {
        let range = piece.range(scope.range.clone());
        let (first, last) = (range["start"]["line"].as_u64()?, range["end"]["line"].as_u64()?.checked_sub(1)?);
        (first < last).then(|| json!({"startLine": first, "endLine": last}))
    };
    piece.scopes[1..].iter().filter_map(fold).collect()
}
