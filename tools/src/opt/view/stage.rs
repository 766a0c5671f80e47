//! The IR at one point of the pipeline, as the page's script wants it.

use std::collections::HashMap;

use irloom::syntax::outline::{LexemeKind, Outline};
use serde::Serialize;

use super::graphs::{self, Graph};
use super::media::Media;

/// Every distinct line of every stage. A line is its pieces joined by `\n`, each after the letter of its class.
/// A capital letter marks a link: a name whose definition is known.
#[derive(Default)]
pub(super) struct Lines {
    pub(super) texts: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Lines {
    fn intern(&mut self, line: &str) -> u32 {
        self.numbers.get(line).copied().unwrap_or_else(|| {
            self.numbers.insert(line.to_owned(), self.texts.len() as u32);
            self.texts.push(line.to_owned());
            self.texts.len() as u32 - 1
        })
    }
}

impl Serialize for Lines {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.texts.serialize(serializer)
    }
}

#[derive(Serialize)]
pub(super) struct Stage {
    name: String,
    ops: usize,
    /// Indices into [`Lines`].
    pub(super) lines: Vec<u32>,
    /// For each link, how many links back its definition is: 0 for a definition, negative if it comes later.
    pub(super) links: Vec<i32>,
    /// The lines on which each region opens and closes.
    folds: Vec<[usize; 2]>,
    graphs: Vec<Graph>,
    /// A line, and an asset that its op names.
    assets: Vec<[usize; 2]>,
    pub(super) changes: Changes,
}

impl Stage {
    pub(super) fn new(name: &str, outline: &Outline, lines: &mut Lines, media: &mut Media) -> Stage {
        let ops = outline.entries.iter().filter_map(|entry| Some((entry, entry.op?)));
        let assets = ops.clone().flat_map(|(entry, op)| {
            crate::common::assets::of_op(&outline.ir, op).into_iter().map(move |asset| (entry.lexemes.start, asset))
        });
        let line_of = |lexeme: usize| outline.line_of(outline.lexemes[lexeme].range.start);
        let folds = outline.scopes[1..].iter().map(|scope| [scope.range.start, scope.range.end]);
        Stage {
            name: name.to_owned(),
            ops: ops.count(),
            lines: split_lines(outline, lines),
            links: links(outline),
            folds: folds
                .map(|ends| ends.map(|end| outline.line_of(end)))
                .filter(|ends| ends[1] > ends[0] + 1)
                .collect(),
            graphs: graphs::of(outline),
            assets: assets.map(|(lexeme, asset)| [line_of(lexeme), media.add(&outline.ir, asset)]).collect(),
            changes: Changes::default(),
        }
    }
}

fn links(outline: &Outline) -> Vec<i32> {
    let linked: Vec<(usize, usize)> =
        outline.lexemes.iter().enumerate().filter_map(|(index, lexeme)| Some((index, lexeme.definition?))).collect();
    let position = |lexeme: usize| linked.partition_point(|link| link.0 < lexeme) as i32;
    (0..).zip(&linked).map(|(own, &(_, definition))| own - position(definition)).collect()
}

const PLAIN: char = 'p';

struct LineBuilder<'l> {
    lines: &'l mut Lines,
    finished: Vec<u32>,
    current: String,
    is_in_plain: bool,
}

impl LineBuilder<'_> {
    fn push(&mut self, class: char, text: &str) {
        for (position, part) in text.split('\n').enumerate() {
            if position > 0 {
                self.finished.push(self.lines.intern(&self.current));
                self.current.clear();
                self.is_in_plain = false;
            }
            if !part.is_empty() {
                if class != PLAIN || !self.is_in_plain {
                    if !self.current.is_empty() {
                        self.current.push('\n');
                    }
                    self.current.push(class);
                }
                self.current.push_str(part);
                self.is_in_plain = class == PLAIN;
            }
        }
    }
}

fn split_lines(outline: &Outline, lines: &mut Lines) -> Vec<u32> {
    let mut builder = LineBuilder { lines, finished: Vec::new(), current: String::new(), is_in_plain: false };
    let mut done = 0;
    for (index, lexeme) in outline.lexemes.iter().enumerate() {
        let class = match lexeme.kind {
            LexemeKind::Value => 'v',
            LexemeKind::Block => 'b',
            LexemeKind::Symbol => 's',
            LexemeKind::Named => 'y',
            LexemeKind::OpName => 'o',
            LexemeKind::Number => 'n',
            LexemeKind::String => 't',
            _ => continue,
        };
        builder.push(PLAIN, &outline.text[done..lexeme.range.start]);
        // The content in `asset<"name", "content">` is shown beside the line.
        match index >= 4 && lexeme.is_nested && outline.slice(index - 4) == "asset" && outline.slice(index - 1) == "," {
            true => builder.push(PLAIN, "…"),
            false if lexeme.definition.is_some() => builder.push(class.to_ascii_uppercase(), outline.slice(index)),
            false => builder.push(class, outline.slice(index)),
        }
        done = lexeme.range.end;
    }
    builder.push(PLAIN, &outline.text[done..]);
    builder.finished
}

/// How a stage differs from the one before.
#[derive(Default, Serialize)]
pub(super) struct Changes {
    pub(super) added: Vec<usize>,
    /// The line before which one went, and its index into [`Lines`].
    pub(super) removed: Vec<[usize; 2]>,
}
