//! Laying text out as the printer does. Only white space changes, so comments, names and forms stay as they are.

use gen_lsp_types::TextEdit;
use irloom::syntax::outline::{EntryKind, LexemeKind, Outline};

use super::document::Piece;

const INDENT: &str = "  ";

pub(super) fn edits(piece: Piece<'_>) -> Result<Vec<TextEdit>, String> {
    let (outline, content) = (piece.outline, &piece.document.text.content);
    let outer: Vec<usize> = (0..outline.lexemes.len()).filter(|&index| !outline.lexemes[index].is_nested).collect();
    let end = outer.last().map_or(0, |&last| outline.lexemes[last].range.end);
    // After a quote without its partner, the spaces of a string would be taken for layout.
    let is_whole = outer.iter().all(|&index| outline.lexemes[index].kind != LexemeKind::Stray);
    irloom::ensure!(is_whole && outline.text[end..].trim().is_empty(), "mend the syntax errors first");
    let newline = if content.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" };
    let breaks = |gap: &str| newline.repeat(gap.matches('\n').count().clamp(1, 2));
    let mut edits = Vec::new();
    let mut previous = None::<usize>;
    let mut set = |gap: std::ops::Range<usize>, text: &str| {
        if content[piece.start + gap.start..piece.start + gap.end] != *text {
            edits.push(piece.edit(gap, text));
        }
    };
    for index in outer {
        let range =
            previous.map_or(0, |previous| outline.lexemes[previous].range.end)..outline.lexemes[index].range.start;
        let gap = &outline.text[range.clone()];
        match previous.replace(index) {
            None => set(range, ""),
            Some(_) if gap.contains('\n') => set(range, &(breaks(gap) + &INDENT.repeat(depth(outline, index)))),
            Some(previous) => set(range, spacing(outline, previous, index, gap)),
        }
    }
    let is_last_piece = piece.start + outline.text.len() == content.len();
    let ending = if is_last_piece { newline.to_owned() } else { breaks(&outline.text[end..]) };
    set(end..outline.text.len(), if end == 0 { "" } else { &ending });
    Ok(edits)
}

/// How far a line that starts with this lexeme is indented.
fn depth(outline: &Outline, index: usize) -> usize {
    let lexeme = &outline.lexemes[index];
    let depth = outline.scopes[lexeme.scope].depth;
    match lexeme.entry.map(|entry| &outline.entries[entry]) {
        Some(entry) if entry.lexemes.start == index && entry.kind == EntryKind::Label => depth.saturating_sub(1),
        // A statement that goes on.
        Some(entry) if entry.lexemes.start != index && !matches!(outline.slice(index), "}" | ")" | "]") => depth + 1,
        _ => depth,
    }
}

/// What stands between two lexemes of a line. Where one space and none are both usual, the author's choice holds.
fn spacing<'g>(outline: &Outline, previous: usize, next: usize, gap: &'g str) -> &'g str {
    match (outline.slice(previous), outline.slice(next), outline.lexemes[next].kind) {
        (_, _, LexemeKind::Comment) if !gap.is_empty() => gap,
        (_, _, LexemeKind::Comment) => " ",
        ("(" | "[", _, _) | (_, "," | ")" | "]", _) => "",
        ("," | "=" | "->", _, _) | (_, "=" | "->", _) => " ",
        // But not in `%a:2`, or in a location's `:3:4`.
        (":", _, kind) if kind != LexemeKind::Number => " ",
        _ if gap.is_empty() => "",
        _ => " ",
    }
}
