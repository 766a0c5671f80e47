//! LibreOffice documents. Tracked changes are read as accepted.

mod blocks;
mod inline;
mod reader;
mod styles;

use self::reader::Reader;
use self::styles::Styles;
use super::archive::Archive;
use super::content::Content;
use super::reading::Reading;
use super::xml::Forest;
use crate::story::common::language::Mistake;
use crate::story::input::messages::ENCRYPTED;
use crate::story::input::ops::NoteKind;

pub(super) fn read(reading: &Reading<'_>) -> Result<Content, Mistake> {
    let forest = Forest::default();
    let mut archive = Archive::open(reading, &forest, ".odt")?;
    if archive.xml("META-INF/manifest.xml")?.and_then(|manifest| manifest.find("encryption-data")).is_some() {
        return Err(reading.fault(&ENCRYPTED, &[]));
    }
    let content = archive.required_xml("content.xml")?;
    let common = archive.xml("styles.xml")?.unwrap_or_default();
    let body = content.child("body").and_then(|body| body.child("text"));
    let body = body.ok_or_else(|| archive.damaged(&"it has no text body"))?;
    let mut reader = Reader::new(reading, archive, Styles::new(common, content), body);
    for margin in common.child("master-styles").unwrap_or_default().children().flat_map(|page| page.children()) {
        reader.note(NoteKind::Header, &margin.text());
    }
    reader.blocks(body, None)?;
    Ok(reader.content)
}
