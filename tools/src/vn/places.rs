//! Places in a script, as a writer finds them.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use irloom::pipeline::{Observer, StepContext};
use irloom::{Context, Diagnostics, Ir, Location, LocationKind};
use irloom_dialects::input::{Language, Note, NoteKind};
use irloom_dialects::vnast::Function;

/// A place in a script.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The file, as it was named.
    pub file: String,
    /// Of the line in a text file, or else of the paragraph; counted from 1.
    pub number: u32,
    /// The nearest heading or chapter above it.
    pub under: Option<String>,
    /// The first words of the line.
    pub opening: String,
}

impl Place {
    /// The file, the number and the heading.
    pub fn render(&self, language: Language) -> String {
        language.place(&self.file, self.number, self.under.as_deref())
    }
}

/// Watches for the notes, headings and chapters, which later stages leave behind.
#[derive(Default)]
pub(super) struct Landmarks {
    /// By file, and by the number of their paragraph.
    titles: HashMap<String, BTreeMap<u32, String>>,
    pub(super) notes: Vec<(Location, NoteKind, String)>,
}

impl Observer for Landmarks {
    fn observe(&mut self, pass: Option<&str>, ir: &Ir, _: &StepContext<'_>) -> Result<(), Diagnostics> {
        if pass != Some("vnparse") {
            return Ok(());
        }
        for op in ir.root().walk(ir) {
            let mut title = op.cast::<Function>(ir).map(|chapter| chapter.title.get(ir));
            if let Some(note) = op.cast::<Note>(ir) {
                self.notes.push((op.location(ir), note.mark.get(ir), note.text.get(ir)));
                title = (note.mark.get(ir) == NoteKind::Heading).then(|| note.text.get(ir));
            }
            if let (Some(title), LocationKind::Paragraph { source, number, .. }) = (title, op.location(ir).primary(ir))
                && Path::new(source.name(ir)).file_stem().is_none_or(|stem| *stem != *title)
            {
                self.titles.entry(source.name(ir).to_owned()).or_default().insert(number, title);
            }
        }
        Ok(())
    }
}

impl Landmarks {
    pub(super) fn place(&self, context: &Context, location: Location) -> Option<Place> {
        let (source, number, opening) = match location.primary(context) {
            LocationKind::Paragraph { source, number, excerpt, .. } => {
                (source, number, excerpt.text(context).into_owned())
            }
            LocationKind::Span { source, line, .. } => (source, line, String::new()),
            _ => return None,
        };
        let file = source.name(context).to_owned();
        let nearest = self.titles.get(&file).and_then(|titles| titles.range(..=number).next_back());
        let under = nearest.filter(|&(&own, _)| own != number).map(|(_, title)| title.clone());
        Some(Place { file, number, under, opening })
    }
}
