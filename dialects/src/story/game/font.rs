//! Finding a font that can draw the script.

use std::path::Path;

use ab_glyph::{Font, FontRef};
use fontdb::{Database, FaceInfo, Source, Style, Weight};
use ttf_parser::name_id::{COPYRIGHT_NOTICE, LICENSE, LICENSE_URL};

use crate::story::common::language::Language;
use crate::story::common::text::is_space;

/// The starts of the names of families, in lower case, the best first.
const CHINESE_FAMILIES: [&str; 6] =
    ["noto sans cjk", "noto sans sc", "noto sans tc", "source han sans", "wenquanyi", "noto serif cjk"];
const LATIN_FAMILIES: [&str; 4] = ["dejavu sans", "noto sans", "liberation sans", "arial"];

/// What the name table of a font says if anyone may pass it on, in lower case. The MIT licence is not among these, as
/// fonts that are not free quote it for a part of themselves.
const OPEN_LICENCES: [&str; 11] = [
    "open font license",
    "openfontlicense.org",
    "sil.org/ofl",
    "apache license",
    "apache.org/licenses",
    "bitstream vera",
    "ubuntu font licence",
    "ipa font license",
    "arphic public license",
    "font embedding exception",
    "public domain",
];

/// The characters that a game shows.
pub(crate) struct Repertoire(Vec<char>);

impl Repertoire {
    pub(crate) fn of(texts: impl Iterator<Item = String>) -> Self {
        let mut is_seen = vec![false; char::MAX as usize + 1];
        let mut characters = vec!['A'];
        for text in texts {
            let new = text.chars().filter(|&c| !c.is_ascii() && !std::mem::replace(&mut is_seen[c as usize], true));
            characters.extend(new.filter(|&c| !is_space(c) && !c.is_control() && c != '\u{fe0f}'));
        }
        Self(characters)
    }

    /// Ren'Py's own font has the alphabets of Europe and the Middle East, and common symbols.
    pub(crate) fn needs_own_font(&self) -> bool {
        self.0.iter().any(|&c| is_beyond_default(c))
    }

    /// Hebrew, Arabic and their kin, which Ren'Py would draw backwards unless told.
    pub(crate) fn has_right_to_left(&self) -> bool {
        self.0.iter().any(|c| matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'))
    }
}

fn is_beyond_default(c: char) -> bool {
    !matches!(c, '\0'..='\u{6ff}' | '\u{1e00}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}')
}

pub(crate) struct Typeface {
    pub(crate) file_name: String,
    pub(crate) bytes: Vec<u8>,
    /// Which font of a collection.
    pub(crate) index: u32,
}

impl Typeface {
    /// The font in a file. Of a collection, this takes the one with the Han characters of the language.
    pub(crate) fn open(path: &Path, language: Language) -> Option<Self> {
        let mut fonts = Database::new();
        fonts.load_font_file(path).ok()?;
        Self::load(fonts.faces().min_by_key(|face| (!is_for(face, language), face.index))?)
    }

    fn load(face: &FaceInfo) -> Option<Self> {
        let Source::File(path) = &face.source else { return None };
        let file_name =
            path.file_name()?.to_string_lossy().replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_");
        let bytes = std::fs::read(path).ok()?;
        let index = face.index;
        FontRef::try_from_slice_and_index(&bytes, index).is_ok().then_some(Self { file_name, bytes, index })
    }

    /// Its copyright and licence, which open licences ask to have passed on with it.
    pub(crate) fn notice(&self) -> Option<String> {
        Some(names(&self.bytes, self.index, &[COPYRIGHT_NOTICE, LICENSE, LICENSE_URL])).filter(|text| !text.is_empty())
    }

    pub(crate) fn font(&self) -> FontRef<'_> {
        FontRef::try_from_slice_and_index(&self.bytes, self.index).expect("it was read when it was opened")
    }

    pub(crate) fn lacks(&self, repertoire: &Repertoire) -> Vec<char> {
        let font = self.font();
        repertoire.0.iter().copied().filter(|&c| font.glyph_id(c).0 == 0).collect()
    }

    pub(crate) fn has_chinese(&self) -> bool {
        self.lacks(&Repertoire("读讀档檔".chars().collect())).is_empty()
    }

    pub(crate) fn path(&self) -> String {
        format!("fonts/{}", self.file_name)
    }
}

/// These entries of a font's name table, a line each.
fn names(bytes: &[u8], index: u32, ids: &[u16]) -> String {
    let Ok(face) = ttf_parser::Face::parse(bytes, index) else { return String::new() };
    let entry =
        |&id: &u16| face.names().into_iter().filter(|name| name.name_id == id).find_map(|name| name.to_string());
    ids.iter().filter_map(entry).map(|text| text + "\n").collect()
}

fn is_open(bytes: &[u8], index: u32) -> bool {
    let terms = names(bytes, index, &[LICENSE, LICENSE_URL]).to_lowercase();
    OPEN_LICENCES.iter().any(|licence| terms.contains(licence))
}

fn family(face: &FaceInfo) -> String {
    face.families.first().map(|(name, _)| name.to_lowercase()).unwrap_or_default()
}

/// Whether it has the shapes of Han characters that the language's readers expect.
fn is_for(face: &FaceInfo, language: Language) -> bool {
    family(face).ends_with(language.pick([" sc", " sc", " tc"]))
}

/// The first installed font that lacks next to nothing, or else the one that lacks least. If it `is_shipped` with the
/// game, and not only drawn with, its licence must allow that.
pub(crate) fn find(repertoire: &Repertoire, language: Language, is_shipped: bool) -> Option<Typeface> {
    let favourites: &[&str] = if repertoire.needs_own_font() { &CHINESE_FAMILIES } else { &LATIN_FAMILIES };
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    let mut faces: Vec<&FaceInfo> = fonts.faces().collect();
    faces.sort_by_cached_key(|face| {
        let rank = favourites.iter().position(|start| family(face).starts_with(start)).unwrap_or(usize::MAX);
        let is_regular = face.weight == Weight::NORMAL && face.style == Style::Normal;
        (rank, !is_regular, !is_for(face, language), face.post_script_name.len(), face.post_script_name.clone())
    });
    let needed: Vec<char> = repertoire.0.iter().copied().filter(|&c| is_beyond_default(c)).collect();
    let lacking = |bytes: &[u8], index: u32| {
        let font = FontRef::try_from_slice_and_index(bytes, index).ok().filter(|font| font.glyph_id('A').0 != 0)?;
        (!is_shipped || is_open(bytes, index)).then(|| needed.iter().filter(|&&c| font.glyph_id(c).0 == 0).count())
    };
    let mut best: Option<(usize, &FaceInfo)> = None;
    for face in faces {
        match fonts.with_face_data(face.id, lacking).flatten() {
            Some(count) if count * 50 <= needed.len() => return Typeface::load(face),
            Some(count) if count < best.map_or(needed.len(), |(least, _)| least) => best = Some((count, face)),
            _ => {}
        }
    }
    Typeface::load(best?.1)
}
