//! The shape of a document: its outline, and the stretches that fold.

use gen_lsp_types::{DocumentSymbol, FoldingRange, SymbolKind};
use irloom::syntax::outline::EntryKind;

use super::document::Piece;
use super::hover::op_name;

/// Deeper symbols are listed beside their parents, since some editors refuse deep JSON.
const DEEPEST: usize = 32;

/// An item of the outline whose children are still being listed.
struct Open {
    item: DocumentSymbol,
    children: Vec<DocumentSymbol>,
    /// The first lexeme after it.
    end: usize,
    is_symbol: bool,
}

/// Closes the items that end before `lexeme`.
fn close(open: &mut Vec<Open>, outermost: &mut Vec<DocumentSymbol>, lexeme: usize) {
    while let Some(Open { mut item, children, .. }) = open.pop_if(|last| last.end <= lexeme) {
        item.children = Some(children);
        open.last_mut().map_or(&mut *outermost, |parent| &mut parent.children).push(item);
    }
}

/// Symbols, labels and aliases; and outside any symbol, the ops that have regions.
pub(super) fn outline(piece: Piece<'_>) -> Vec<DocumentSymbol> {
    let mut open = Vec::new();
    let mut outermost = Vec::new();
    for (index, entry) in piece.outline.entries.iter().enumerate() {
        close(&mut open, &mut outermost, entry.lexemes.start);
        let holds_more =
            piece.outline.entries.get(index + 1).is_some_and(|next| next.lexemes.start < entry.lexemes.end);
        let kind = match (entry.kind, entry.symbol) {
            (EntryKind::Op, Some(_)) if holds_more => SymbolKind::Function,
            (EntryKind::Op, Some(_)) => SymbolKind::Variable,
            (EntryKind::Op, None) if holds_more && !open.iter().any(|item| item.is_symbol) => SymbolKind::Module,
            (EntryKind::Label, _) => SymbolKind::Key,
            (EntryKind::Alias, _) => SymbolKind::Constant,
            _ => continue,
        };
        let Some(name) = entry.symbol.or(entry.name) else { continue };
        let detail = entry.symbol.and_then(|_| op_name(piece.outline, index)).unwrap_or_default();
        let whole = piece.range(piece.outline.range_of(entry));
        let selection = piece.range(piece.outline.lexemes[name].range.clone());
        let item = DocumentSymbol::new(
            piece.outline.slice(name).to_owned(),
            Some(detail),
            kind,
            None,
            None,
            whole,
            selection,
            None,
        );
        let end = if open.len() < DEEPEST { entry.lexemes.end } else { 0 };
        open.push(Open { item, children: Vec::new(), end, is_symbol: entry.symbol.is_some() });
    }
    close(&mut open, &mut outermost, usize::MAX);
    outermost
}

pub(super) fn folds(piece: Piece<'_>) -> Vec<FoldingRange> {
    let fold = |scope: &irloom::syntax::outline::Scope| {
        let range = piece.range(scope.range.clone());
        let start_line = range.start.line;
        let end_line = range.end.line.checked_sub(1)?;
        (start_line < end_line).then(|| FoldingRange { start_line, end_line, ..FoldingRange::default() })
    };
    piece.outline.scopes[1..].iter().filter_map(fold).collect()
}
