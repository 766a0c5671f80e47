//! A folder with a story in it, and its settings.

use std::fs;
use std::path::{Component, Path, PathBuf};

use irloom::io::FolderUpdate;
use irloom_dialects::input::Language;
use serde::{Deserialize, Serialize};

use super::request::reader;
use crate::common::terminal::reason;

pub(super) const SETTINGS_FILE: &str = "vn.toml";
const FORMAT: u32 = 1;

/// What [`SETTINGS_FILE`] holds. Paths start from the project's folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    format: u32,
    pub(super) title: Option<String>,
    pub(super) language: Option<String>,
    pub(super) resolution: Option<String>,
    pub(super) font: Option<String>,
    /// In the order of the story. Without a list, all those in the folder, by name.
    pub(super) scripts: Option<Vec<String>>,
    pub(super) search_paths: Option<Vec<String>>,
    /// The rest is only for an export from the studio.
    pub(super) export_folder: Option<String>,
    pub(super) plugins: Option<String>,
    pub(super) flags: Option<String>,
}

/// Something that settings ask for which reaches past their folder, and so needs the user to agree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Wish {
    pub(super) project: PathBuf,
    /// The key of the setting.
    pub(super) key: String,
    /// Where a path really leads, or the flags.
    pub(super) value: String,
}

#[derive(Clone, Debug)]
pub(super) struct Project {
    /// With no links in it.
    pub(super) folder: PathBuf,
    pub(super) settings: Settings,
}

/// What an editor keeps beside an open document, or writes on its way to saving one.
pub(super) fn is_temporary(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(['~', '.', '#'])
}

/// Where a path leads once links are followed, though its last parts need not exist.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = real.canonicalize().unwrap_or(real);
        }
    }
    real
}

/// The names of a folder's entries that pass the test, with `chapter 2` before `chapter 10`.
pub(super) fn names_in(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<String> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let wanted = paths.filter(|path| !is_temporary(path) && is_wanted(path));
    let mut names: Vec<String> = wanted.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
    names.sort_by_cached_key(|name| {
        let lower = name.to_lowercase();
        let runs = lower.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let padded = |run: &[u8]| {
            [&vec![b'0'; if run[0].is_ascii_digit() { 12_usize.saturating_sub(run.len()) } else { 0 }], run].concat()
        };
        (runs.flat_map(padded).collect::<Vec<u8>>(), name.clone())
    });
    names
}

pub(super) fn is_script(path: &Path) -> bool {
    reader(path).is_some() && path.is_file()
}

impl Settings {
    /// The options of the story's steps that these stand for.
    pub(super) fn options(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let all = [("vn-title", &self.title), ("vn-language", &self.language), ("vn-resolution", &self.resolution)];
        all.into_iter().filter_map(|(option, value)| Some((option, value.as_deref()?)))
    }
}

impl Project {
    /// A folder without a settings file is a project too.
    pub(super) fn open(folder: &Path, language: Language) -> Result<Self, String> {
        let folder = resolved(folder);
        let file = folder.join(SETTINGS_FILE);
        let blame = |fault: &str| {
            format!("{}{}{fault}", file.display(), language.pick([" cannot be read: ", " 无法读取：", " 無法讀取："]))
        };
        if !file.is_file() {
            return Ok(Self { folder, settings: Settings { format: FORMAT, ..Settings::default() } });
        }
        let text = fs::read_to_string(&file).map_err(|fault| blame(&reason(&fault)))?;
        let table: toml::Table = text.parse().map_err(|fault: toml::de::Error| blame(&fault.to_string()))?;
        if table.get("format").and_then(toml::Value::as_integer).is_some_and(|format| format > FORMAT.into()) {
            return Err(blame(language.pick([
                "it is from a newer version of vn",
                "它来自更新版本的 vn",
                "它來自更新版本的 vn",
            ])));
        }
        let settings = table.try_into().map_err(|fault: toml::de::Error| blame(fault.message()))?;
        Ok(Self { folder, settings })
    }

    pub(super) fn save(&self) -> Result<(), String> {
        let text = toml::to_string_pretty(&Settings { format: FORMAT, ..self.settings.clone() })
            .map_err(|fault| fault.to_string())?;
        let write = || {
            let mut update = FolderUpdate::new(&self.folder)?;
            update.write(
                SETTINGS_FILE,
                format!("# This story's settings, for vn studio, vn build and vn check.\n{text}").as_bytes(),
            )?;
            update.commit()
        };
        write().map_err(|fault| format!("{}: {}", self.folder.join(SETTINGS_FILE).display(), reason(&fault)))
    }

    /// A path as settings keep it: from the folder, if it lies there.
    pub(super) fn relative(&self, path: &Path) -> String {
        let path = resolved(&self.folder.join(path));
        match path.strip_prefix(&self.folder) {
            Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
            Ok(inside) => inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            Err(_) => path.to_string_lossy().into_owned(),
        }
    }

    /// The scripts that are listed, or else those in the folder. A README is no part of a story.
    pub(super) fn scripts(&self) -> Vec<String> {
        let is_story =
            |path: &Path| is_script(path) && !path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"));
        self.settings.scripts.clone().unwrap_or_else(|| names_in(&self.folder, is_story))
    }

    pub(super) fn export_folder(&self) -> &str {
        self.settings.export_folder.as_deref().unwrap_or("export")
    }

    /// The project without each wish that `is_granted` refuses, and those wishes.
    pub(super) fn granted(&self, is_granted: impl Fn(&Wish) -> bool) -> (Self, Vec<Wish>) {
        let mut refused = Vec::new();
        let mut allows = |key: &str, given: &str| {
            let real = resolved(&self.folder.join(given));
            let runs_code = key == "plugins" || key == "flags";
            let value = if key == "flags" { given.to_owned() } else { real.to_string_lossy().into_owned() };
            let wish = Wish { project: self.folder.clone(), key: key.to_owned(), value };
            let is_allowed = !runs_code && real.starts_with(&self.folder) || is_granted(&wish);
            if !is_allowed {
                refused.push(wish);
            }
            is_allowed
        };
        let own = self.settings.clone();
        let settings = Settings {
            scripts: Some(self.scripts().into_iter().filter(|script| allows("scripts", script)).collect()),
            search_paths: own
                .search_paths
                .map(|paths| paths.into_iter().filter(|path| allows("search_paths", path)).collect()),
            font: own.font.filter(|font| allows("font", font)),
            // Without one, nothing may be exported.
            export_folder: Some(self.export_folder().to_owned()).filter(|folder| allows("export_folder", folder)),
            plugins: own.plugins.filter(|folder| allows("plugins", folder)),
            flags: own.flags.filter(|flags| allows("flags", flags)),
            ..own
        };
        (Self { folder: self.folder.clone(), settings }, refused)
    }

    pub(super) fn wishes(&self) -> Vec<Wish> {
        self.granted(|_| false).1
    }
}
