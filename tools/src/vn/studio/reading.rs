//! How a script was read: its paragraphs, each with what became of it.

use std::collections::{BTreeMap, HashMap};

use irloom::pipeline::{Observer, StepContext};
use irloom::{Diagnostics, Ir, Location, LocationKind, Op, Trait};
use irloom_dialects::input::{self, Heading, Language, NoteKind, Paragraph, SpecialBlock};
use irloom_dialects::vnmodel::Review;
use irloom_dialects::{vnast, vnmodel};
use serde::Serialize;

#[derive(Clone, PartialEq, Serialize)]
#[serde(tag = "is", rename_all = "snake_case")]
enum Mark {
    Speech {
        name: String,
    },
    Narration,
    Option,
    Command,
    Heading,
    /// With its words, unless the paragraph shows them.
    Note {
        text: Option<String>,
    },
    /// A name that stands above its line.
    Name,
    /// No play comes here.
    LeftOut,
}

#[derive(Default, Serialize)]
pub(super) struct Row {
    /// The position of its script.
    script: usize,
    number: u32,
    /// How many lists it stands in.
    depth: usize,
    pub(super) text: String,
    marks: Vec<Mark>,
    /// The step of the game to play it from.
    pub(super) step: Option<usize>,
    #[serde(skip)]
    is_line: bool,
    #[serde(skip)]
    is_in_table: bool,
}

impl Row {
    fn mark(&mut self, mark: Mark) {
        if !self.marks.contains(&mark) {
            self.marks.push(mark);
        }
    }
}

/// The position of a script, and the number of a paragraph in it.
pub(super) type Key = (usize, u32);

/// Watches a build.
pub(super) struct Reading {
    /// The position of each script, by its name in locations.
    scripts: HashMap<String, usize>,
    language: Language,
    rows: BTreeMap<Key, Row>,
    /// With the picture of the branches, as `vn check` and `vn graph` give them.
    pub(super) review: Option<(Review, String)>,
}

irloom::op_set! {
    enum Worded { Paragraph, Heading, SpecialBlock }
}

impl Reading {
    pub(super) fn new(scripts: HashMap<String, usize>, language: Language) -> Self {
        Self { scripts, language, rows: BTreeMap::new(), review: None }
    }

    pub(super) fn key(&self, file: &str, number: u32) -> Option<Key> {
        Some((*self.scripts.get(file)?, number))
    }

    fn key_of(&self, location: Location, ir: &Ir) -> Option<Key> {
        let LocationKind::Paragraph { source, number, .. } = location.primary(ir) else { return None };
        self.key(source.name(ir), number)
    }

    fn row(&mut self, op: Op, ir: &Ir) -> Option<&mut Row> {
        let (script, number) = self.key_of(op.location(ir), ir)?;
        Some(self.rows.entry((script, number)).or_insert_with(|| Row { script, number, ..Row::default() }))
    }

    fn documents(&mut self, ir: &Ir) {
        for worded in ir.root().walk_as::<Worded>(ir) {
            let text = match worded {
                Worded::Paragraph(paragraph) => paragraph.text.get(ir).plain().replace('\u{fffc}', "▣"),
                Worded::Heading(heading) => heading.text.get(ir).plain(),
                Worded::SpecialBlock(block) => block.lines.iter(ir).collect::<Vec<_>>().join("\n"),
            };
            if text.is_empty() {
                continue;
            }
            let Some(row) = self.row(*worded, ir) else { continue };
            row.depth = worded.ancestors(ir).filter(|op| op.is::<input::List>(ir)).count();
            row.is_in_table = worded.parent(ir).is_some_and(|parent| parent.is::<input::Row>(ir));
            if !row.text.is_empty() {
                row.text += if row.is_in_table && worded.previous(ir).is_some() { " | " } else { "\n" };
            }
            row.text += &text;
        }
    }

    fn statements(&mut self, ir: &Ir) {
        for op in ir.root().walk(ir) {
            let is_opening = op.cast::<vnast::Function>(ir).is_some_and(|function| function.opening.get(ir));
            let note = op.cast::<input::Note>(ir);
            if is_opening || op.is::<vnast::File>(ir) || op.has(ir, Trait::Metadata) && note.is_none() {
                continue;
            }
            let Some(row) = self.row(op, ir) else { continue };
            if let Some(note) = note {
                let text = Some(note.text.get(ir)).filter(|text| !text.split(' ').all(|word| row.text.contains(word)));
                row.mark(if note.mark.get(ir) == NoteKind::Heading { Mark::Heading } else { Mark::Note { text } });
            } else if op.is::<vnast::Say>(ir) {
                row.is_line = true;
            } else {
                row.mark(if op.is::<vnast::Choice>(ir) { Mark::Option } else { Mark::Command });
            }
        }
    }

    fn speakers(&mut self, ir: &Ir) {
        for say in ir.root().walk_as::<vnmodel::Say>(ir) {
            let mark = say
                .speaker
                .get(ir)
                .map_or(Mark::Narration, |speaker| Mark::Speech { name: speaker.name().text(ir).into_owned() });
            if let Some(row) = self.row(*say, ir) {
                row.is_line = false;
                row.mark(mark);
            }
        }
    }

    /// Gives each paragraph its first step that waits for the player, or else its first.
    pub(super) fn add_steps(&mut self, steps: impl Iterator<Item = (Location, bool)>, ir: &Ir) {
        let mut steps: Vec<_> = steps.enumerate().collect();
        steps.sort_by_key(|&(_, (_, waits))| !waits);
        for (step, (location, _)) in steps {
            if let Some(row) = self.key_of(location, ir).and_then(|key| self.rows.get_mut(&key)) {
                row.step.get_or_insert(step);
            }
        }
    }

    /// The paragraphs, in the order of their keys.
    pub(super) fn finish(&mut self) -> (Vec<Key>, Vec<Row>) {
        for row in self.rows.values_mut() {
            if row.is_line {
                row.mark(Mark::LeftOut);
            } else if row.marks.is_empty() {
                let is_command = row.depth > 0 || row.is_in_table || row.text.contains(['[', '【']);
                row.mark(if is_command { Mark::Command } else { Mark::Name });
            }
            // What the player reads comes first.
            row.marks.sort_by_key(|mark| matches!(mark, Mark::Command | Mark::Note { .. }));
        }
        std::mem::take(&mut self.rows).into_iter().unzip()
    }
}

impl Observer for Reading {
    fn observe(&mut self, pass: Option<&str>, ir: &Ir, _: &StepContext<'_>) -> Result<(), Diagnostics> {
        match pass {
            None => self.documents(ir),
            Some("vnparse") => self.statements(ir),
            // Long lines are still whole here.
            Some("vn-entryinference") => {
                let language = self.language;
                self.review = Some(rayon::join(|| vnmodel::review_and_graph(ir, language), || self.speakers(ir)).0);
            }
            _ => {}
        }
        Ok(())
    }
}
