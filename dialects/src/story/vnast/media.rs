//! Finding pictures and sounds, and telling them by their content.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Cursor;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use image::{ImageDecoder, ImageFormat, ImageReader};
use irloom::limits::FILE_SIZE;
use irloom::{Asset, Context};

use super::attributes::{LONGEST_SIDE, Picture};
use super::messages::{AUDIO_MISSING, IMAGE_MISSING, MEDIA_TOO_LARGE, UNREADABLE_MEDIA};
use super::wav;
use crate::story::common::finder::Finder;
use crate::story::common::language::{Language, Mistake};
use crate::story::input::messages::{FILE_OUTSIDE, ambiguity};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MediaKind {
    Picture,
    Sound,
}

/// What a file holds, and the extensions that go with its format, the usual one first.
pub(crate) fn sniff(bytes: &[u8]) -> Option<(MediaKind, &'static [&'static str])> {
    let sound: &[&str] = match bytes {
        [b'O', b'g', b'g', b'S', ..] => &["ogg", "opus", "oga"],
        [b'f', b'L', b'a', b'C', ..] => &["flac"],
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..] if wav::is_usable(bytes) => &["wav"],
        [b'I', b'D', b'3', ..] | [0xff, 0xe2 | 0xe3 | 0xf2..=0xf5 | 0xfa..=0xfd, ..] => &["mp3", "mp2"],
        _ => {
            let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled)?;
            return Some((MediaKind::Picture, format.extensions_str()));
        }
    };
    Some((MediaKind::Sound, sound))
}

/// The files that one script may use. Each is read once.
pub(super) struct Library {
    context: Context,
    language: Language,
    finder: Finder,
    kinds: HashMap<Asset, Option<MediaKind>>,
    pictures: HashMap<(Asset, bool), Option<Picture>>,
}

impl Library {
    pub(super) fn new(context: &Context, language: Language, folder: Option<&Path>) -> Self {
        let finder = Finder::new(context, folder);
        Self { context: context.clone(), language, finder, kinds: HashMap::new(), pictures: HashMap::new() }
    }

    pub(super) fn kind(&mut self, asset: Asset) -> Option<MediaKind> {
        *self.kinds.entry(asset).or_insert_with(|| Some(sniff(&asset.read(&self.context).ok()?)?.0))
    }

    pub(super) fn unreadable(&self, asset: Asset) -> Mistake {
        let name = asset.name(&self.context);
        match asset.path(&self.context).and_then(|path| path.metadata().ok()) {
            Some(file) if file.len() > FILE_SIZE => MEDIA_TOO_LARGE.with(self.language, &[&name, &(FILE_SIZE >> 30)]),
            _ => UNREADABLE_MEDIA.with(self.language, &[&name]),
        }
    }

    /// The file of this kind with this name, whose extension and folders may be left out.
    pub(super) fn find(&mut self, named: &str, kind: MediaKind) -> Result<Asset, Mistake> {
        let matches = self.finder.matches(named);
        let mut unusable = None;
        for mut group in matches.groups {
            let is_meant =
                |asset: &Asset| could_be_media(asset.name(&self.context)) || asset.name(&self.context) == named;
            let meant: Vec<Asset> = group.iter().copied().filter(is_meant).collect();
            unusable = unusable.or_else(|| meant.into_iter().find(|&asset| self.kind(asset).is_none()));
            group.retain(|&asset| self.kind(asset) == Some(kind));
            match group[..] {
                [] => {}
                [asset] => return Ok(asset),
                _ => return Err(ambiguity(named, &group, &self.context, self.language)),
            }
        }
        Err(match unusable {
            Some(asset) => self.unreadable(asset),
            None if matches.leaves => FILE_OUTSIDE.with(self.language, &[&named]),
            None => {
                let near = self.language.suggestion(named, self.finder.stems(|path| could_be_media(path)));
                let message = if kind == MediaKind::Picture { IMAGE_MISSING } else { AUDIO_MISSING };
                message.with(self.language, &[&named, &near])
            }
        })
    }

    /// Measures a picture. Without `finds_box` it is taken to be opaque, which saves decoding it.
    pub(super) fn picture(&mut self, asset: Asset, finds_box: bool) -> Result<Picture, Mistake> {
        let measured = self.pictures.entry((asset, finds_box)).or_insert_with(|| {
            let picture = Picture { file: Some(asset), ..measure(&asset.read(&self.context).ok()?, finds_box)? };
            picture.check(&self.context).is_ok().then_some(picture)
        });
        measured.clone().ok_or_else(|| self.unreadable(asset))
    }
}

/// Whether the name is that of a picture or sound, in a format that we can use or not.
pub(crate) fn could_be_media(name: impl AsRef<Path>) -> bool {
    const EXTENSIONS: &str =
        "png jpg jpeg webp gif bmp tif tiff avif heic ogg oga opus mp3 wav flac m4a aac wma aif aiff";
    name.as_ref().extension().is_some_and(|own| EXTENSIONS.split(' ').any(|known| own.eq_ignore_ascii_case(known)))
}

fn measure(bytes: &[u8], finds_box: bool) -> Option<Picture> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?;
    // The export converts other formats, and a file that cannot be converted must not get that far.
    let is_copied = matches!(reader.format()?, ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP);
    let decoder = reader.into_decoder().ok()?;
    let (width, height) = Some(decoder.dimensions()).filter(|&(width, height)| width.max(height) <= LONGEST_SIDE)?;
    let whole = Picture::opaque(width, height);
    if is_copied && !(finds_box && decoder.color_type().has_alpha()) || width == 0 {
        return Some(whole);
    }
    // Decoding is slow, and a program that builds at every save meets the same pictures each time.
    const MOST_REMEMBERED: usize = 10_000;
    static KNOWN: Mutex<BTreeMap<u64, Picture>> = Mutex::new(BTreeMap::new());
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let key = BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes);
    if let Some(picture) = known().get(&key) {
        return Some(picture.clone());
    }
    let picture = with_opaque_box(bytes, whole)?;
    if known().len() >= MOST_REMEMBERED {
        known().clear();
    }
    known().insert(key, picture.clone());
    Some(picture)
}

fn with_opaque_box(bytes: &[u8], whole: Picture) -> Option<Picture> {
    let Picture { width, height, .. } = whole;
    let pixels = image::load_from_memory(bytes).ok()?.into_rgba8();
    let mut found = Picture { left: width, top: height, right: 0, bottom: 0, ..whole.clone() };
    for (y, row) in (0..).zip(pixels.as_raw().chunks_exact(width as usize * 4)) {
        let is_opaque = |pixel: &[u8]| pixel[3] != 0;
        if let Some((first, last)) =
            row.chunks_exact(4).position(is_opaque).zip(row.chunks_exact(4).rposition(is_opaque))
        {
            found.left = found.left.min(first as u32);
            found.right = found.right.max(last as u32 + 1);
            found.top = found.top.min(y);
            found.bottom = y + 1;
        }
    }
    Some(if found.right == 0 { whole } else { found })
}
