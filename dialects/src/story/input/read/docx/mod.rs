//! Word documents. Tracked changes are read as accepted.

mod blocks;
mod numbering;
mod reader;
mod runs;
mod styles;

use self::reader::Reader;
use super::archive::Archive;
use super::content::Content;
use super::reading::Reading;
use super::xml::Forest;
use crate::story::common::language::Mistake;

pub(super) fn read(reading: &Reading<'_>) -> Result<Content, Mistake> {
    let forest = Forest::default();
    let (mut reader, body) = Reader::open(reading, Archive::open(reading, &forest, ".docx")?)?;
    reader.blocks(body)?;
    reader.end_carried();
    Ok(reader.content)
}
