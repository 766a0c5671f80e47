//! The parts of a Word document, and the state of its reading.

use std::collections::HashMap;

use super::numbering::Numbering;
use super::styles::{Styles, by_attribute};
use crate::story::common::language::Mistake;
use crate::story::input::ops::NoteKind;
use crate::story::input::read::archive::Archive;
use crate::story::input::read::content::{Content, Lines};
use crate::story::input::read::reading::Reading;
use crate::story::input::read::xml::Element;

/// A field that has begun and not yet ended.
#[derive(Default)]
pub(super) struct Field {
    pub(super) instruction: String,
    /// Its instruction is complete, and what comes now is its result.
    pub(super) has_result: bool,
    /// It is a table of contents or an index, or lies in one.
    pub(super) is_contents: bool,
    /// It lies in the instruction of another, so its result is not shown.
    pub(super) is_operand: bool,
}

pub(super) struct Reader<'a, 'x> {
    pub(super) reading: &'a Reading<'a>,
    pub(super) archive: Archive<'a, 'x>,
    /// The folder of the main part, with its slash.
    base: String,
    pub(super) relationships: HashMap<&'x str, Element<'x>>,
    pub(super) styles: Styles<'x>,
    pub(super) numbering: Numbering<'x>,
    /// The footnotes, endnotes and comments not yet met, by the name of the element that refers to one, and by id.
    pub(super) remarks: HashMap<(&'x str, &'x str), Element<'x>>,
    pub(super) content: Content,
    /// Of the last paragraph that has ended.
    pub(super) number: u32,
    /// The text of paragraphs that run on into the next: a drop cap, or one whose end was deleted.
    pub(super) carried: Lines,
    /// The text boxes that are anchored in the paragraph in hand.
    pub(super) boxes: Vec<Element<'x>>,
    /// How many `hyperlink` elements are open.
    pub(super) open_links: usize,
    pub(super) fields: Vec<Field>,
}

/// Where the relationships of this kind lead.
fn targets<'x>(relationships: Element<'x>, kind: &str) -> impl Iterator<Item = &'x str> {
    let is_wanted =
        move |link: &Element<'_>| link.attribute("Type").is_some_and(|ty| ty.rsplit('/').next() == Some(kind));
    relationships.children().filter(is_wanted).filter_map(|link| link.attribute("Target"))
}

/// The name of the part that a part in the folder `base` calls `target`.
fn resolve(base: &str, target: &str) -> String {
    let from_root = target.strip_prefix('/').or(target.strip_prefix("../"));
    from_root.map_or_else(|| format!("{base}{}", target.trim_start_matches("./")), str::to_owned)
}

impl<'a, 'x> Reader<'a, 'x> {
    /// The reader, and the document's body.
    pub(super) fn open(reading: &'a Reading<'a>, mut archive: Archive<'a, 'x>) -> Result<(Self, Element<'x>), Mistake> {
        let package = archive.xml("_rels/.rels")?.unwrap_or_default();
        let main = resolve("", targets(package, "officeDocument").next().unwrap_or("word/document.xml"));
        let (base, file) = main.split_at(main.rfind('/').map_or(0, |slash| slash + 1));
        let body = archive.required_xml(&main)?.child("body").ok_or_else(|| archive.damaged(&"it has no text body"))?;
        let links = archive.xml(&format!("{base}_rels/{file}.rels"))?.unwrap_or_default();

        let mut content = Content::default();
        for part in targets(links, "header").chain(targets(links, "footer")) {
            content.note(1, NoteKind::Header, &archive.xml(&resolve(base, part))?.unwrap_or_default().text());
        }
        let mut related = |kind: &str| {
            let part = targets(links, kind).next().map_or_else(|| format!("{kind}.xml"), str::to_owned);
            archive.xml(&resolve(base, &part)).map(Option::unwrap_or_default)
        };
        let styles = Styles::new(related("styles")?);
        let numbering = Numbering::new(related("numbering")?);
        let mut remarks = HashMap::new();
        for (part, reference) in
            [("footnotes", "footnoteReference"), ("endnotes", "endnoteReference"), ("comments", "commentReference")]
        {
            remarks
                .extend(related(part)?.children().filter_map(|note| Some(((reference, note.attribute("id")?), note))));
        }
        let reader = Self {
            reading,
            archive,
            base: base.to_owned(),
            relationships: by_attribute(links, "Relationship", "Id"),
            styles,
            numbering,
            remarks,
            content,
            number: 0,
            carried: Lines::default(),
            boxes: Vec::new(),
            open_links: 0,
            fields: Vec::new(),
        };
        Ok((reader, body))
    }

    /// The name of the part that a relationship leads to.
    pub(super) fn part(&self, link: Element<'_>) -> String {
        resolve(&self.base, link.attribute("Target").unwrap_or_default())
    }

    /// A note in the paragraph in hand.
    pub(super) fn note(&mut self, kind: NoteKind, text: &str) {
        self.content.note(self.number + 1, kind, text);
    }

    /// Makes a note of an element that is no part of the story, and says whether it is one.
    pub(super) fn passes_over(&mut self, element: Element<'_>) -> bool {
        let control = element.child("sdtPr").filter(|_| element.name == "sdt").unwrap_or_default();
        let gallery = control.find("docPartGallery").and_then(|gallery| gallery.attribute("val"));
        let kind = match element.name {
            "del" | "moveFrom" => NoteKind::Deleted,
            "tr" if element.child("trPr").is_some_and(|row| row.child("del").is_some()) => NoteKind::Deleted,
            _ if control.child("showingPlcHdr").is_some() => NoteKind::Placeholder,
            _ if gallery == Some("Table of Contents") => NoteKind::Contents,
            _ => return false,
        };
        self.note(kind, &element.text());
        true
    }
}
