//! The pictures and sounds in the page.

use std::collections::HashMap;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use irloom::{Asset, Context};
use serde::Serialize;

/// In bytes. An asset past one of these is listed, but not shown.
const LARGEST: usize = 16 << 20;
const TOTAL: usize = 128 << 20;

#[derive(Default)]
pub(super) struct Media {
    listed: Vec<Listed>,
    positions: HashMap<Asset, usize>,
    total: usize,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    /// Its size, or why it is not shown.
    remark: String,
    url: Option<String>,
}

impl Serialize for Media {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.listed.serialize(serializer)
    }
}

/// By the content, since a name comes from input.
fn media_type(bytes: &[u8]) -> Option<&'static str> {
    let has = |offset: usize, magic: &[u8]| bytes.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    let signatures: [(usize, &[u8], &str); 12] = [
        (0, b"\x89PNG", "image/png"),
        (0, b"\xFF\xD8\xFF", "image/jpeg"),
        (0, b"GIF8", "image/gif"),
        (8, b"WEBP", "image/webp"),
        (4, b"ftypavif", "image/avif"),
        (0, b"BM", "image/bmp"),
        (0, b"OggS", "audio/ogg"),
        (8, b"WAVE", "audio/wav"),
        (0, b"fLaC", "audio/flac"),
        (0, b"ID3", "audio/mpeg"),
        (0, b"\xFF\xFB", "audio/mpeg"),
        (0, b"\xFF\xF3", "audio/mpeg"),
    ];
    let known = signatures.into_iter().find(|&(offset, magic, _)| has(offset, magic)).map(|(.., name)| name);
    // In an `img` element an SVG can neither run scripts nor load anything.
    known.or_else(|| (0..1000).any(|offset| has(offset, b"<svg")).then_some("image/svg+xml"))
}

impl Media {
    /// The asset's position in the list.
    pub(super) fn add(&mut self, context: &Context, asset: Asset) -> usize {
        *self.positions.entry(asset).or_insert_with(|| {
            let (remark, url) = match asset.read(context) {
                Err(fault) => (format!("cannot be read: {}", crate::common::terminal::reason(&fault)), None),
                Ok(bytes) => {
                    let size = format!("{} KiB", bytes.len().div_ceil(1024));
                    match media_type(&bytes) {
                        None => (format!("{size}, no picture or sound"), None),
                        _ if bytes.len() > LARGEST.min(TOTAL - self.total) => {
                            (format!("{size}, too large to show"), None)
                        }
                        Some(kind) => {
                            self.total += bytes.len();
                            (size, Some(format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes))))
                        }
                    }
                }
            };
            self.listed.push(Listed { name: asset.name(context).to_owned(), remark, url });
            self.listed.len() - 1
        })
    }
}
