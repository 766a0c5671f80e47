//! Markdown, GitHub flavour, as writers type it. A line break ends a line of the story, unless it only wraps one.

mod events;
mod html;
mod prepare;
mod reader;
mod wrapping;

use self::reader::Reader;
use super::content::Content;
use super::encoding;
use super::reading::Reading;
use crate::story::common::language::Mistake;
use crate::story::input::ops::NoteKind;

pub(super) fn read(reading: &Reading<'_>) -> Result<Content, Mistake> {
    let text = encoding::decode(reading)?;
    let (front, body) = prepare::split_front_matter(&text);
    let mut reader = Reader::new(reading);
    reader.content.note(1, NoteKind::Title, front.trim_matches(['-', '\n']));
    reader.read(body, front.matches('\n').count() as u32, 0)?;
    Ok(reader.content)
}
