//! What may be typed next. The word being typed is seldom a lexeme yet, so its start is found in the text.

use gen_lsp_types::{CompletionItem, CompletionItemKind as Kind, CompletionItemTextEdit, Documentation, TextEdit};
use irloom::definition::{FieldDef, ParamDef, ValueKind};
use irloom::syntax::outline::{LexemeKind, Outline};
use irloom::{Dialect, Registry};

use super::document::Cursor;
use super::hover::{dialect_at, markdown, op_name};
use super::rename::symbol_spelling;

const BUILTIN_TYPES: [&str; 10] = ["i1", "i8", "i16", "i32", "i64", "f32", "f64", "index", "decimal", "none"];

struct Proposal {
    label: String,
    kind: Kind,
    detail: Option<String>,
    doc: &'static str,
}

impl Proposal {
    fn new(label: impl Into<String>, kind: Kind) -> Self {
        Self { label: label.into(), kind, detail: None, doc: "" }
    }
}

pub(super) fn at(cursor: Cursor<'_>) -> Vec<CompletionItem> {
    let (outline, offset) = (cursor.piece.outline, cursor.offset);
    let line = &outline.text[outline.line_starts[outline.line_of(offset)]..offset];
    let before_name =
        line.trim_end_matches(|next: char| next.is_alphanumeric() || matches!(next, '_' | '.' | '$' | '-'));
    let sigil = before_name.chars().next_back().filter(|last| "%^@!#".contains(*last));
    let start = offset - (line.len() - before_name.len()) - usize::from(sigil.is_some());
    let previous =
        offset.checked_sub(1).and_then(|last| outline.lexeme_from(last)).map(|index| &outline.lexemes[index]);
    let is_in_prose = previous.is_some_and(|lexeme| match lexeme.kind {
        LexemeKind::Comment => offset <= lexeme.range.end,
        LexemeKind::String => offset < lexeme.range.end,
        _ => false,
    });
    let scope = outline.scopes.iter().rposition(|scope| scope.range.start <= offset && offset <= scope.range.end);
    let scopes: Vec<usize> = outline.scopes_around(scope.unwrap_or(0)).collect();
    let proposals = match sigil {
        _ if is_in_prose => Vec::new(),
        Some('%') => names(outline, &scopes, '%', start),
        Some('^') => names(outline, &scopes[..1], '^', start),
        Some('@') => symbols(outline, &scopes),
        Some(sigil) => {
            names(outline, &[0], sigil, start).into_iter().chain(members(outline.ir.registry(), sigil)).collect()
        }
        None if is_before_op_name(before_name) => ops(outline.ir.registry(), before_name.ends_with('"')),
        None => previous.and_then(|lexeme| lexeme.entry).map(|entry| words(outline, entry)).unwrap_or_default(),
    };
    let range = cursor.piece.range(start..offset);
    let item = |Proposal { label, kind, detail, doc }| CompletionItem {
        text_edit: Some(CompletionItemTextEdit::TextEdit(TextEdit { range, new_text: label.clone() })),
        documentation: (!doc.is_empty()).then(|| Documentation::MarkupContent(markdown(doc.to_owned()))),
        label,
        kind: Some(kind),
        detail,
        ..CompletionItem::default()
    };
    proposals.into_iter().map(item).collect()
}

/// Whether a line that begins so has an op's name next.
fn is_before_op_name(start: &str) -> bool {
    let start = start.strip_suffix('"').unwrap_or(start).trim();
    start.is_empty() || start.starts_with('%') && start.find('=') == Some(start.len() - 1)
}

/// The names with this sigil that the scopes define, but for the one that is being typed at `typed`.
fn names(outline: &Outline, scopes: &[usize], sigil: char, typed: usize) -> Vec<Proposal> {
    let is_wanted =
        |&lexeme: &usize| outline.slice(lexeme).starts_with(sigil) && outline.lexemes[lexeme].range.start != typed;
    let mut lexemes: Vec<usize> = outline.definitions_in(scopes).filter(is_wanted).collect();
    lexemes.sort_unstable();
    let propose = |lexeme| Proposal {
        detail: outline.value(lexeme).map(|value| value.ty(&outline.ir).display(&outline.ir)),
        ..Proposal::new(outline.slice(lexeme), if sigil == '%' { Kind::Variable } else { Kind::Reference })
    };
    lexemes.into_iter().map(propose).collect()
}

fn symbols(outline: &Outline, scopes: &[usize]) -> Vec<Proposal> {
    let owners: Vec<Option<usize>> = scopes.iter().map(|&scope| outline.scopes[scope].owner).collect();
    let visible =
        outline.entries.iter().enumerate().filter(|(_, entry)| owners.contains(&outline.scopes[entry.scope].owner));
    let propose = |(index, entry): (usize, &irloom::syntax::outline::Entry)| {
        let name = symbol_spelling(&String::from_utf8_lossy(&outline.name(entry.symbol?)));
        Some(Proposal { detail: op_name(outline, index), ..Proposal::new(format!("@{name}"), Kind::Reference) })
    };
    visible.filter_map(propose).collect()
}

/// The types for `!`, and the attributes for `#`.
fn members(registry: &Registry, sigil: char) -> impl Iterator<Item = Proposal> {
    // Those of `builtin` are written as plain words.
    let prefixed = registry.dialects().iter().filter(|dialect| dialect.name() != "builtin");
    let all = prefixed.flat_map(if sigil == '!' { Dialect::types } else { Dialect::attributes });
    all.map(move |member| Proposal {
        doc: member.doc(),
        ..Proposal::new(format!("{sigil}{}", member.name()), Kind::Class)
    })
}

fn ops(registry: &Registry, is_quoted: bool) -> Vec<Proposal> {
    let propose = |op: &&irloom::definition::OpDef| {
        let name = op.name().strip_prefix("builtin.").filter(|_| !is_quoted).unwrap_or(op.name());
        Proposal { detail: op.syntax().map(str::to_owned), doc: op.doc(), ..Proposal::new(name, Kind::Function) }
    };
    registry.dialects().iter().flat_map(Dialect::ops).map(propose).collect()
}

/// The keywords of an entry's op, the cases of its enums, and types.
fn words(outline: &Outline, entry: usize) -> Vec<Proposal> {
    let op = op_name(outline, entry).and_then(|name| outline.ir.registry().op(&name));
    let syntax = op.and_then(|op| op.syntax()).unwrap_or_default();
    let parts = syntax.split(|next: char| !next.is_alphanumeric() && !matches!(next, '_' | '$'));
    let keywords = parts.filter(|part| part.starts_with(char::is_alphabetic) && *part != "type");
    let fields = op.into_iter().flat_map(|op| op.all_fields());
    let keywords = keywords.chain(fields.flat_map(|(.., field)| keywords_of(field)));
    let mut proposals: Vec<Proposal> = Vec::new();
    for keyword in keywords {
        if proposals.iter().all(|known| known.label != keyword) {
            proposals.push(Proposal::new(keyword, Kind::Keyword));
        }
    }
    let short =
        |ty: &&ParamDef| Some(Proposal { doc: ty.doc(), ..Proposal::new(ty.name().split_once('.')?.1, Kind::Class) });
    proposals.extend(dialect_at(outline, entry).into_iter().flat_map(Dialect::types).filter_map(short));
    proposals.extend(BUILTIN_TYPES.map(|name| Proposal::new(name, Kind::Class)));
    proposals
}

fn keywords_of(field: &'static FieldDef) -> Vec<&'static str> {
    let kind = field.value_kind().map(|kind| if let ValueKind::Optional(inner) = kind { inner } else { kind });
    match kind {
        Some(ValueKind::Dialect(definition)) => definition.get().cases().to_vec(),
        Some(ValueKind::Flag) => vec![field.name()],
        _ => Vec::new(),
    }
}
