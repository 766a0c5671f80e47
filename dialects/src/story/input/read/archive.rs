//! The zip file around a .docx or .odt document.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{Cursor, Read};

use irloom::Asset;
use percent_encoding::percent_decode_str;
use zip::ZipArchive;
use zip::result::ZipError;

use super::content::Content;
use super::reading::Reading;
use super::xml::{Element, Fault, Forest};
use crate::story::common::language::Mistake;
use crate::story::input::messages::{DAMAGED, ENCRYPTED, OLD_WORD_FILE};

/// How a binary .doc starts, and also a .docx with a password.
pub(super) const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
const DOCUMENT_LIMIT: (u64, &str) = (1 << 30, "1 GiB");
const XML_LIMIT: (u64, &str) = (256 << 20, "256 MiB of XML");
const REPEAT_LIMIT: (u64, &str) = (16 << 20, "16 MiB of repeated cells, rows and spaces");
const PARAGRAPH_LIMIT: (usize, &str) = (1_000_000, "1,000,000 paragraphs");

pub(super) struct Archive<'a, 'x> {
    forest: &'x Forest<'x>,
    reading: &'a Reading<'a>,
    zip: ZipArchive<Cursor<&'a [u8]>>,
    extension: &'static str,
    /// The position of each part, by its [`key`].
    parts: HashMap<String, usize>,
    /// How much text the document has asked to have repeated.
    repeated: u64,
    /// The size of the XML that has been read. A part counts each time that it is used.
    xml_size: u64,
    assets: HashMap<String, Asset>,
}

/// A part's name as it is compared. Programs differ in case, slashes and escapes.
fn key(name: &str) -> String {
    percent_decode_str(name).decode_utf8_lossy().replace('\\', "/").trim_start_matches('/').to_ascii_lowercase()
}

impl<'a, 'x> Archive<'a, 'x> {
    pub(super) fn open(
        reading: &'a Reading<'a>,
        forest: &'x Forest<'x>,
        extension: &'static str,
    ) -> Result<Self, Mistake> {
        let bytes = reading.input.bytes();
        if bytes.starts_with(COMPOUND_FILE) {
            let stream: Vec<u8> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
            let is_encrypted = bytes.windows(stream.len()).any(|window| window == stream);
            return Err(reading.fault(if is_encrypted { &ENCRYPTED } else { &OLD_WORD_FILE }, &[]));
        }
        let damaged = |fault: ZipError| reading.fault(&DAMAGED, &[&extension, &fault]);
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        // No part is unpacked past its stated size, so their sum bounds the whole.
        let mut parts = HashMap::new();
        let mut unpacked = 0_u64;
        for index in 0..zip.len() {
            let file = zip.by_index_raw(index).map_err(damaged)?;
            unpacked = unpacked.saturating_add(file.size());
            parts.entry(key(&String::from_utf8_lossy(file.name_raw()))).or_insert(index);
        }
        if unpacked > DOCUMENT_LIMIT.0 {
            return Err(reading.too_large(DOCUMENT_LIMIT.1));
        }
        Ok(Self { forest, reading, zip, extension, parts, repeated: 0, xml_size: 0, assets: HashMap::new() })
    }

    /// Accounts for `count` copies of so many bytes. Repeats inside repeats multiply, as XML entities do.
    pub(super) fn allow_repeats(&mut self, count: usize, size: usize) -> Result<(), Mistake> {
        self.repeated = self.repeated.saturating_add((count as u64).saturating_mul(size as u64));
        if self.repeated > REPEAT_LIMIT.0 { Err(self.reading.too_large(REPEAT_LIMIT.1)) } else { Ok(()) }
    }

    /// Refuses a document that has come to too many paragraphs, or to too many lines in them.
    pub(super) fn allow_paragraphs(&self, number: u32, content: &Content) -> Result<(), Mistake> {
        let count = content.pieces.len().max(number as usize);
        if count > PARAGRAPH_LIMIT.0 { Err(self.reading.too_large(PARAGRAPH_LIMIT.1)) } else { Ok(()) }
    }

    pub(super) fn damaged(&self, detail: &dyn Display) -> Mistake {
        self.reading.fault(&DAMAGED, &[&self.extension, detail])
    }

    fn part(&mut self, name: &str, (room, limit): (u64, &str)) -> Result<Option<Vec<u8>>, Mistake> {
        let reading = self.reading;
        let extension = self.extension;
        let damaged = |detail: &dyn Display| reading.fault(&DAMAGED, &[&extension, &format!("{name}: {detail}")]);
        let Some(&index) = self.parts.get(&key(name)) else { return Ok(None) };
        let file = match self.zip.by_index(index) {
            Ok(file) => file,
            Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) | ZipError::InvalidPassword) => {
                return Err(reading.fault(&ENCRYPTED, &[]));
            }
            Err(fault) => return Err(damaged(&fault)),
        };
        let stated = file.size();
        let mut bytes = Vec::new();
        if stated > room {
            return Err(reading.too_large(limit));
        }
        file.take(stated + 1).read_to_end(&mut bytes).map_err(|fault| damaged(&fault))?;
        if bytes.len() as u64 != stated {
            return Err(damaged(&"its size is not the stated one"));
        }
        Ok(Some(bytes))
    }

    /// The root element of a part, if the part exists.
    pub(super) fn xml(&mut self, name: &str) -> Result<Option<Element<'x>>, Mistake> {
        let Some(bytes) = self.part(name, (XML_LIMIT.0 - self.xml_size, XML_LIMIT.1))? else { return Ok(None) };
        self.xml_size += bytes.len() as u64;
        self.forest.parse(&bytes).map(Some).map_err(|fault| match fault {
            Fault::TooDeep => self.reading.too_deep(),
            Fault::TooLarge(limit) => self.reading.too_large(limit),
            Fault::Malformed(detail) => self.damaged(&format!("{name}: {detail}")),
        })
    }

    pub(super) fn required_xml(&mut self, name: &str) -> Result<Element<'x>, Mistake> {
        self.xml(name)?.ok_or_else(|| self.damaged(&format!("{name} is missing")))
    }

    /// An embedded picture or sound, if the part exists.
    pub(super) fn asset(&mut self, name: &str) -> Result<Option<Asset>, Mistake> {
        if let Some(&known) = self.assets.get(&key(name)) {
            return Ok(Some(known));
        }
        let Some(bytes) = self.part(name, DOCUMENT_LIMIT)? else { return Ok(None) };
        let asset = Asset::embedded(self.reading.step, name.rsplit('/').next().unwrap_or(name), bytes);
        self.assets.insert(key(name), asset);
        Ok(Some(asset))
    }
}
