//! What a word means: the reference's entry for an op, type or attribute, and the definition of a name.

use gen_lsp_types::{Contents, Hover, MarkupContent, MarkupKind};
use irloom::syntax::outline::{LexemeKind, Outline};
use irloom::{Dialect, Registry};

use super::document::Cursor;

/// In bytes. A longer definition is cut.
const QUOTED: usize = 400;

pub(super) fn at(cursor: Cursor<'_>) -> Option<Hover> {
    let describe = |lexeme: usize| {
        let text = definition(cursor.piece.outline, lexeme).or_else(|| documentation(cursor.piece.outline, lexeme))?;
        let range = cursor.piece.range(cursor.piece.outline.lexemes[lexeme].range.clone());
        Some(Hover { contents: Contents::MarkupContent(markdown(text)), range: Some(range) })
    };
    cursor.word().and_then(describe)
}

pub(super) fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn definition(outline: &Outline, lexeme: usize) -> Option<String> {
    let start = outline.lexemes[outline.lexemes[lexeme].definition?].range.start;
    let line = outline.text[outline.line_starts[outline.line_of(start)]..].lines().next()?.trim();
    let cut = &line[..line.floor_char_boundary(QUOTED)];
    let typed = outline.value(lexeme).map(|value| value.ty(&outline.ir).display(&outline.ir));
    let typed = typed.map(|ty| format!("{} : {ty}\n", outline.slice(lexeme))).unwrap_or_default();
    let code = format!("{typed}{cut}{}", if cut.len() < line.len() { "…" } else { "" });
    // No text in the code can end a fence that is longer than its own backticks.
    let fence = "`".repeat(code.matches('`').count().max(2) + 1);
    Some(format!("{fence}irloom\n{code}\n{fence}"))
}

/// The full name of the op that an entry is, also if it could not be read.
pub(super) fn op_name(outline: &Outline, entry: usize) -> Option<String> {
    let name = outline.entries[entry].name.filter(|&name| outline.lexemes[name].kind == LexemeKind::OpName)?;
    let name = String::from_utf8_lossy(&outline.name(name)).into_owned();
    Some(if name.contains('.') { name } else { format!("builtin.{name}") })
}

/// The dialect whose types and attributes go without their prefix in an entry.
pub(super) fn dialect_at(outline: &Outline, entry: usize) -> Option<&Dialect> {
    let owners = outline.scopes_around(outline.entries[entry].scope).filter_map(|scope| outline.scopes[scope].owner);
    [entry].into_iter().chain(owners).find_map(|entry| {
        let dialect = outline.ir.registry().op(&op_name(outline, entry)?)?.dialect();
        outline.ir.registry().dialect(dialect).filter(|_| dialect != "builtin")
    })
}

fn documentation(outline: &Outline, lexeme: usize) -> Option<String> {
    let registry = outline.ir.registry();
    let text = outline.slice(lexeme);
    let entry = outline.lexemes[lexeme].entry?;
    match outline.lexemes[lexeme].kind {
        LexemeKind::OpName => reference_entry(registry, &op_name(outline, entry)?),
        LexemeKind::Named => reference_entry(registry, text),
        LexemeKind::Word => {
            let dialect = dialect_at(outline, entry)?.name();
            ['!', '#'].into_iter().find_map(|sigil| reference_entry(registry, &format!("{sigil}{dialect}.{text}")))
        }
        _ => None,
    }
}

/// The part of its dialect's reference page that is about `name`, which has its sigil.
fn reference_entry(registry: &Registry, name: &str) -> Option<String> {
    let page = registry.dialect(name.trim_start_matches(['!', '#']).split('.').next()?)?.reference();
    let rest = &page[page.find(&format!("### `{name}`\n"))?..];
    let end = ["\n### `", "\n## "].into_iter().filter_map(|heading| rest.find(heading)).min();
    Some(rest[..end.unwrap_or(rest.len())].trim_end().to_owned())
}
