//! The control flow of each region that has several blocks. The page's script lays it out.

use std::collections::HashMap;

use irloom::syntax::outline::{EntryKind, LexemeKind, Outline};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Graph {
    title: String,
    /// The lines on which the region opens and closes.
    lines: [usize; 2],
    blocks: Vec<Node>,
}

/// A block's first line, its label, its number of ops, and its successors.
#[derive(Serialize)]
struct Node(usize, String, usize, Vec<usize>);

pub(super) fn of(outline: &Outline) -> Vec<Graph> {
    let mut nodes: Vec<Vec<Node>> = outline.scopes.iter().map(|_| Vec::new()).collect();
    // The position in its region of the block that each label defines.
    let mut labels = HashMap::new();
    for entry in &outline.entries {
        let (blocks, first) = (&mut nodes[entry.scope], entry.lexemes.start);
        let line = || outline.line_of(outline.lexemes[first].range.start);
        if entry.kind == EntryKind::Label {
            labels.insert(first, blocks.len());
            blocks.push(Node(line(), outline.slice(first).to_owned(), 0, Vec::new()));
            continue;
        }
        if blocks.is_empty() {
            blocks.push(Node(line(), "entry".to_owned(), 0, Vec::new()));
        }
        let Some(Node(_, _, ops, successors)) = blocks.last_mut() else { continue };
        *ops += 1;
        if entry.op.is_some_and(|op| op.successors(&outline.ir).len() > 0) {
            let named = outline.lexemes[entry.lexemes.clone()].iter();
            let own = named.filter(|lexeme| lexeme.kind == LexemeKind::Block && lexeme.scope == entry.scope);
            successors.extend(own.filter_map(|lexeme| lexeme.definition));
        }
    }
    let graph = |(scope, mut blocks): (&irloom::syntax::outline::Scope, Vec<Node>)| {
        let owner = &outline.entries[scope.owner.filter(|_| blocks.len() > 1)?];
        for Node(.., successors) in &mut blocks {
            *successors = successors.iter().filter_map(|label| labels.get(label).copied()).collect();
        }
        let title = outline.slice(owner.symbol.or(owner.name)?).to_owned();
        Some(Graph { title, lines: [scope.range.start, scope.range.end].map(|end| outline.line_of(end)), blocks })
    };
    outline.scopes.iter().zip(nodes).filter_map(graph).collect()
}
