//! Finding pictures and sounds, and telling them by their content.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::{ImageDecoder, ImageFormat, ImageReader};
use irloom::limits::FILE_SIZE;
use irloom::{Asset, AuditError, Context};

use super::attributes::{LONGEST_SIDE, Picture};
use super::messages::{AUDIO_MISSING, IMAGE_MISSING, MEDIA_TOO_LARGE, UNREADABLE_MEDIA};
use crate::story::common::language::Language;
use crate::story::common::language::Mistake;
use crate::story::common::paths::stem_and_extension;
use crate::story::input::messages::FILE_OUTSIDE;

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
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..] => &["wav"],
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
    folder: Option<PathBuf>,
    /// The names in each sub-folder, by stem.
    listings: HashMap<String, Vec<(String, String)>>,
    kinds: HashMap<Asset, Option<MediaKind>>,
    pictures: HashMap<(Asset, bool), Option<Picture>>,
}

impl Library {
    pub(super) fn new(context: &Context, language: Language, folder: Option<PathBuf>) -> Self {
        let (listings, kinds, pictures) = Default::default();
        Self { context: context.clone(), language, folder, listings, kinds, pictures }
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

    /// The file of this kind with this name, whose extension may be left out.
    pub(super) fn find(&mut self, named: &str, kind: MediaKind) -> Result<Asset, Mistake> {
        let named = named.replace('\\', "/");
        let (subfolder, stem) = named.split_at(named.rfind('/').map_or(0, |slash| slash + 1));
        let listing = self.listing(subfolder);
        let same_stem = listing[listing.partition_point(|file| file.0.as_str() < stem)..].iter();
        let same_stem = same_stem.take_while(|file| file.0 == stem).map(|file| format!("{subfolder}{}", file.1));
        let candidates: Vec<String> = std::iter::once(named.clone()).chain(same_stem).collect();

        let (roots, mut found, mut fault) = (self.context.auditor().folders(self.folder.as_deref()), Vec::new(), None);
        for candidate in candidates {
            match self.context.auditor().find(self.folder.as_deref(), &candidate) {
                Ok(file) => {
                    let rank = roots.iter().position(|root| root.join(&candidate).is_file());
                    let asset = Asset::file(&self.context, file);
                    match self.kind(asset) {
                        Some(own) if own == kind => found.push((rank, asset)),
                        None if could_be_media(&candidate) || candidate == named => {
                            fault = Some(self.unreadable(asset))
                        }
                        _ => {}
                    }
                }
                Err(AuditError::Outside(_)) => fault = Some(FILE_OUTSIDE.with(self.language, &[&named])),
                Err(_) => {}
            }
        }
        if let Some(&(_, asset)) = found.iter().min_by_key(|(rank, _)| *rank) {
            return Ok(asset);
        }
        let language = self.language;
        Err(fault.unwrap_or_else(|| {
            let near = language.suggestion(stem, self.listing(subfolder).iter().map(|file| file.0.as_str()));
            (if kind == MediaKind::Picture { IMAGE_MISSING } else { AUDIO_MISSING }).with(language, &[&named, &near])
        }))
    }

    fn listing(&mut self, subfolder: &str) -> &[(String, String)] {
        self.listings.entry(subfolder.to_owned()).or_insert_with(|| {
            let roots = self.context.auditor().folders(self.folder.as_deref());
            let folders = roots.iter().filter_map(|root| root.join(subfolder).canonicalize().ok());
            let permitted = folders.filter(|folder| roots.iter().any(|root| folder.starts_with(root)));
            let entries = permitted.filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
            let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
            let mut listing: Vec<_> = names.map(|name| (stem_and_extension(&name).0.to_owned(), name)).collect();
            listing.sort_unstable();
            listing.dedup();
            listing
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
    let pixels = image::load_from_memory(bytes).ok()?.into_rgba8();
    let mut found = Picture { left: width, top: height, right: 0, bottom: 0, ..whole.clone() };
    for (y, row) in (0..).zip(pixels.as_raw().chunks_exact(width as usize * 4)) {
        let is_opaque = |pixel: &[u8]| pixel[3] != 0;
        if let Some((first, last)) =
            row.chunks_exact(4).position(is_opaque).zip(row.chunks_exact(4).rposition(is_opaque))
        {
            (found.left, found.right) = (found.left.min(first as u32), found.right.max(last as u32 + 1));
            (found.top, found.bottom) = (found.top.min(y), y + 1);
        }
    }
    Some(if found.right == 0 { whole } else { found })
}
