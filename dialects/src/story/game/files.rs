//! The names of a game's pictures and sounds, and their content.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Cursor;

use image::ImageFormat;
use irloom::prelude::*;

use super::messages::UNREADABLE;
use super::names::Names;
use crate::story::common::language::{Language, Mistake};
use crate::story::common::paths::stem_and_extension;
use crate::story::vnast::media::{MediaKind, sniff};
use crate::story::vnast::{Picture, wav};

pub(crate) const IMAGES: &str = "images";
pub(crate) const MUSIC: &str = "audio/bgm";
pub(crate) const SOUNDS: &str = "audio/se";
pub(crate) const VOICES: &str = "audio/voice";

pub(crate) enum Origin {
    Copy(Asset),
    Placeholder(Picture),
}

pub(crate) struct GameFile {
    pub(crate) path: String,
    pub(crate) origin: Origin,
    /// Where it is first needed.
    pub(crate) location: Location,
}

#[derive(Default)]
pub(crate) struct Files {
    pub(crate) all: Vec<GameFile>,
    stems: HashMap<&'static str, Names>,
    copies: HashMap<(&'static str, Asset), String>,
}

impl Files {
    fn claim(&mut self, folder: &'static str, stem: &str, extension: &str) -> String {
        let stem = stem[..stem.floor_char_boundary(200)].trim_matches(['.', ' ']).replace(is_awkward, "_");
        let stem = self.stems.entry(folder).or_insert_with(|| Names::files("")).claim(if stem.is_empty() {
            "_"
        } else {
            &stem
        });
        format!("{folder}/{stem}.{extension}")
    }

    /// The path of an asset's copy. It keeps its name, with an extension that tells its real format.
    pub(super) fn add_copy(&mut self, ir: &Ir, folder: &'static str, asset: Asset, location: Location) -> String {
        if let Some(known) = self.copies.get(&(folder, asset)) {
            return known.clone();
        }
        let (stem, own) = stem_and_extension(asset.name(ir));
        let extension = match asset.read(ir).ok().and_then(|bytes| sniff(&bytes)) {
            Some((MediaKind::Picture, [usual, ..])) if !["png", "jpg", "webp"].contains(usual) => "png",
            Some((_, known)) if known.iter().any(|known| *known != "jfif" && known.eq_ignore_ascii_case(own)) => own,
            Some((_, [usual, ..])) => usual,
            _ => "dat",
        };
        let path = self.claim(folder, stem, extension);
        self.all.push(GameFile { path: path.clone(), origin: Origin::Copy(asset), location });
        self.copies.insert((folder, asset), path.clone());
        path
    }

    pub(super) fn add_placeholder(&mut self, picture: Picture, location: Location) -> String {
        let path = self.claim(IMAGES, "anon", "png");
        self.all.push(GameFile { path: path.clone(), origin: Origin::Placeholder(picture), location });
        path
    }

    /// The path of an asset that the story uses in this way.
    pub(crate) fn path(&self, folder: &'static str, asset: Asset) -> &str {
        &self.copies[&(folder, asset)]
    }

    pub(crate) fn music(&self) -> Vec<String> {
        self.all.iter().filter(|file| file.path.starts_with(MUSIC)).map(|file| file.path.clone()).collect()
    }
}

/// An asset in the format that its path in the game asks for: PNG for `.png`, and 16 bits for `.wav`.
pub(crate) fn content<'a>(ir: &'a Ir, source: Asset, path: &str, language: Language) -> Result<Cow<'a, [u8]>, Mistake> {
    let unreadable = |reason: &dyn std::fmt::Display| UNREADABLE.with(language, &[&source.name(ir), reason]);
    let bytes = source.read(ir).map_err(|fault| unreadable(&fault))?;
    if path.to_ascii_lowercase().ends_with(".wav") {
        return Ok(wav::in_16_bits(&bytes).map_err(|fault| unreadable(&fault))?.map_or(bytes, Cow::Owned));
    }
    let wants_png = path.ends_with(".png");
    if !wants_png || image::guess_format(&bytes).is_ok_and(|format| format == ImageFormat::Png) {
        return Ok(bytes);
    }
    let mut converted = Cursor::new(Vec::new());
    let picture = image::load_from_memory(&bytes).map_err(|fault| unreadable(&fault))?;
    picture.into_rgba8().write_to(&mut converted, ImageFormat::Png).map_err(|fault| unreadable(&fault))?;
    Ok(converted.into_inner().into())
}

/// Characters that some file system refuses, or that Ren'Py would interpret in a path. After `@` it expects a picture's scale.
pub(crate) fn is_awkward(c: char) -> bool {
    c.is_control() || "[]{}<>%\"\\:*?|@".contains(c)
}
