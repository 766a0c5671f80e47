//! The state of the reading of a LibreOffice document.

use std::collections::HashMap;

use super::styles::Styles;
use crate::story::input::ops::NoteKind;
use crate::story::input::read::archive::Archive;
use crate::story::input::read::content::Content;
use crate::story::input::read::reading::Reading;
use crate::story::input::read::xml::Element;

pub(super) struct Reader<'a, 'x> {
    pub(super) reading: &'a Reading<'a>,
    pub(super) archive: Archive<'a, 'x>,
    pub(super) styles: Styles<'x>,
    pub(super) content: Content,
    /// Of the paragraph in hand.
    pub(super) number: u32,
    /// Inside a tracked deletion that was left in the text.
    pub(super) is_deleting: bool,
    /// The tracked deletions by id, each with its text until that has been noted.
    pub(super) deletions: HashMap<&'x str, Element<'x>>,
    /// The text boxes and shapes that are anchored in the paragraph in hand.
    pub(super) boxes: Vec<Element<'x>>,
    /// The last number of a list, by its style and depth.
    pub(super) counts: HashMap<(Option<&'x str>, usize), u32>,
}

impl<'a, 'x> Reader<'a, 'x> {
    pub(super) fn new(
        reading: &'a Reading<'a>,
        archive: Archive<'a, 'x>,
        styles: Styles<'x>,
        body: Element<'x>,
    ) -> Self {
        let changes = body.child("tracked-changes").unwrap_or_default().children();
        Self {
            reading,
            archive,
            styles,
            content: Content::default(),
            number: 0,
            is_deleting: false,
            deletions: changes
                .filter_map(|change| Some((change.attribute("id")?, change.child("deletion")?)))
                .collect(),
            boxes: Vec::new(),
            counts: HashMap::new(),
        }
    }

    pub(super) fn note(&mut self, kind: NoteKind, text: &str) {
        self.content.note(self.number.max(1), kind, text);
    }

    /// Follows the mark of a tracked change.
    pub(super) fn change(&mut self, mark: Element<'x>) {
        if let Some(deletion) = mark.attribute("change-id").and_then(|id| self.deletions.get_mut(id)) {
            let text = std::mem::take(deletion).text();
            self.is_deleting = mark.name == "change-start";
            self.note(NoteKind::Deleted, &text);
        }
    }
}

/// How often an element stands for itself.
pub(super) fn repeats(element: Element<'_>, attribute: &str) -> usize {
    element.attribute(attribute).and_then(|count| count.parse().ok()).unwrap_or(1).max(1)
}

/// Whether a condition or a setting keeps a section or a field from being shown.
pub(super) fn is_hidden(element: Element<'_>) -> bool {
    element.attribute("display") == Some("none") || element.attribute("is-hidden") == Some("true")
}
