//! Finding a font that can draw the script.

use std::path::{Path, PathBuf};

use ab_glyph::{Font, FontRef};

use crate::story::common::language::Language;
use crate::story::common::paths::stem_and_extension;

/// The starts of file names, in lower case, the best first. Open fonts lead, since a game ships its font.
const CHINESE_FONTS: &str = "notosanscjk-regular notosanscjksc-regular notosanssc sourcehansans notosanscjk wqy- notoserifcjk \
                             pingfang hiragino msyh msjh simhei stheiti simsun";
const LATIN_FONTS: &str = "dejavusans. notosans-regular liberationsans-regular arial. helvetica";

/// The characters that a game shows.
pub(super) struct Repertoire(Vec<char>);

impl Repertoire {
    pub(super) fn of(texts: impl Iterator<Item = String>) -> Self {
        let mut is_seen = vec![false; char::MAX as usize + 1];
        let mut characters = vec!['A'];
        for text in texts {
            let new = text.chars().filter(|&c| !c.is_ascii() && !std::mem::replace(&mut is_seen[c as usize], true));
            characters.extend(
                new.filter(|&c| !crate::story::common::text::is_space(c) && !c.is_control() && c != '\u{fe0f}'),
            );
        }
        Self(characters)
    }

    /// Ren'Py's own font has the alphabets of Europe and the Middle East, and common symbols.
    pub(super) fn needs_own_font(&self) -> bool {
        self.0.iter().any(|&c| is_beyond_default(c))
    }
}

fn is_beyond_default(c: char) -> bool {
    !matches!(c, '\0'..='\u{6ff}' | '\u{1e00}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}')
}

pub(super) struct Typeface {
    pub(super) file_name: String,
    pub(super) bytes: Vec<u8>,
    /// Which font of a collection.
    pub(super) index: u32,
}

impl Typeface {
    pub(super) fn open(path: &Path, language: Language) -> Option<Self> {
        let file_name =
            path.file_name()?.to_string_lossy().replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_");
        let bytes = std::fs::read(path).ok()?;
        // These collections start with the Japanese and Korean shapes of Han characters.
        let is_regional = file_name.starts_with("Noto") && file_name.contains("CJK") && bytes.starts_with(b"ttcf");
        let index = if is_regional { language.pick([2, 2, 3]) } else { 0 };
        FontRef::try_from_slice_and_index(&bytes, index).is_ok().then_some(Self { file_name, bytes, index })
    }

    pub(super) fn font(&self) -> FontRef<'_> {
        FontRef::try_from_slice_and_index(&self.bytes, self.index).expect("it was read when it was opened")
    }

    pub(super) fn lacks(&self, repertoire: &Repertoire) -> Vec<char> {
        let font = self.font();
        repertoire.0.iter().copied().filter(|&c| font.glyph_id(c).0 == 0).collect()
    }

    pub(super) fn has_chinese(&self) -> bool {
        self.lacks(&Repertoire("读讀档檔".chars().collect())).is_empty()
    }

    pub(super) fn path(&self) -> String {
        format!("fonts/{}", self.file_name)
    }
}

fn installed() -> Vec<PathBuf> {
    let under = |variable: &str, rest: &str| std::env::var_os(variable).map(|base| Path::new(&base).join(rest));
    let own = [
        under("HOME", ".fonts"),
        under("HOME", ".local/share/fonts"),
        under("HOME", "Library/Fonts"),
        under("WINDIR", "Fonts"),
        under("LOCALAPPDATA", "Microsoft/Windows/Fonts"),
    ];
    let system = ["/usr/share/fonts", "/usr/local/share/fonts", "/Library/Fonts", "/System/Library/Fonts"];
    let (mut folders, mut files): (Vec<_>, _) =
        (system.map(PathBuf::from).into_iter().chain(own.into_iter().flatten()).collect(), Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            } else if ["ttf", "otf", "ttc", "otc"].contains(&stem_and_extension(&name).1) {
                files.push(entry.path());
            }
        }
    }
    files
}

/// The first installed font that lacks next to nothing, or else the one that lacks least.
pub(super) fn find(repertoire: &Repertoire, language: Language) -> Option<Typeface> {
    let favourites = if repertoire.needs_own_font() { CHINESE_FONTS } else { LATIN_FONTS };
    let mut files = installed();
    files.sort_by_cached_key(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let rank = favourites.split_whitespace().position(|start| name.starts_with(start));
        (rank.unwrap_or(usize::MAX), !name.contains("regular"), path.clone())
    });
    let needed = Repertoire(repertoire.0.iter().copied().filter(|&c| c == 'A' || is_beyond_default(c)).collect());
    let mut best: Option<(usize, Typeface)> = None;
    for typeface in files.iter().filter_map(|path| Typeface::open(path, language)) {
        let lacking = typeface.lacks(&needed);
        if lacking.len() * 50 <= needed.0.len() && !lacking.contains(&'A') {
            return Some(typeface);
        }
        if !lacking.contains(&'A') && lacking.len() < best.as_ref().map_or(needed.0.len() - 1, |best| best.0) {
            best = Some((lacking.len(), typeface));
        }
    }
    best.map(|(_, typeface)| typeface)
}
