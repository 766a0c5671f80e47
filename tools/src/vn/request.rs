//! What a writer asks of `vn`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use irloom::pipeline::{Step, StepKind};
use irloom::{Diagnostic, Diagnostics, Location, Registry};
use irloom_dialects::input::Language;

use super::preferences::Preferences;
use super::project::{Project, Wish, resolved};

/// The stage of reading the scripts. The other stages are passes.
pub(super) const READ: &str = "read";

/// What follows the name of a file that no reader takes.
pub(super) const NO_SCRIPT: [&str; 3] = [
    " is no script; save it as .docx, .odt, .md or .txt",
    " 不是剧本；请另存为 .docx、.odt、.md 或 .txt",
    " 不是劇本；請另存為 .docx、.odt、.md 或 .txt",
];

/// What to make of the scripts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Task {
    /// A Ren'Py game, in this `game` folder.
    Build(PathBuf),
    /// A game for the browser, in this folder or `.zip` file.
    BuildWeb(PathBuf),
    /// The story as [`Report::story`](super::Report::story), ready to be played.
    Play,
    /// Only the report, with more findings and a count of each character's words.
    Check,
    /// A picture of the branches, in this `.svg` or `.html` file.
    Graph(PathBuf),
}

impl Task {
    pub(super) fn output(&self) -> Option<&Path> {
        match self {
            Self::Build(path) | Self::BuildWeb(path) | Self::Graph(path) => Some(path),
            Self::Play | Self::Check => None,
        }
    }
}

/// The input of [`build`](crate::vn::build).
#[derive(Debug)]
pub struct Request {
    pub(super) registry: Registry,
    pub(super) task: Task,
    pub(super) scripts: Vec<PathBuf>,
    pub(super) search_paths: Vec<PathBuf>,
    pub(super) options: BTreeMap<String, String>,
    pub(super) extras: Vec<Extra>,
    /// It is told of each step that starts.
    pub(super) on_start: fn(&[&Step], &Path),
}

impl Request {
    /// A task for these documents, in the order of the story. The registry must hold the story dialects.
    pub fn new(registry: Registry, task: Task, scripts: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        // The web game is a step and no dialect, so a registry that was made of dialects lacks it.
        let has_web = registry.step("web-export").is_some();
        Self {
            registry: if has_web { registry } else { registry.with_step(irloom_dialects::web::step()) },
            task,
            scripts: scripts.into_iter().map(Into::into).collect(),
            search_paths: Vec::new(),
            options: BTreeMap::new(),
            extras: Vec::new(),
            on_start: |_, _| {},
        }
    }

    /// Adds a folder with pictures and sounds.
    #[must_use]
    pub fn with_search_path(mut self, folder: impl Into<PathBuf>) -> Self {
        self.search_paths.push(folder.into());
        self
    }

    /// Gives an option of the command line, such as `language` or `font`. The value of a flag is empty.
    #[must_use]
    pub fn with_option(mut self, name: &str, value: &str) -> Self {
        self.options.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Takes the scripts and the settings of a project, whose folder the user calls `folder`. Given options win.
    pub(super) fn take_project(&mut self, project: &Project, folder: &Path) {
        let settings = &project.settings;
        self.scripts = project.scripts().iter().map(|script| folder.join(script)).collect();
        self.search_paths.push(folder.to_owned());
        self.search_paths.extend(settings.search_paths.iter().flatten().map(|path| folder.join(path)));
        let font = settings.font.as_ref().map(|font| folder.join(font).to_string_lossy().into_owned());
        for (option, value) in settings.options().chain(font.as_deref().map(|font| ("font", font))) {
            self.options.entry(option.to_owned()).or_insert_with(|| value.to_owned());
        }
    }

    /// Puts a folder's project in the place of that folder. Gives what stands in the way.
    pub(super) fn open_project(&mut self, language: Language) -> Diagnostics {
        let [folder] = &self.scripts.clone()[..] else { return Diagnostics::new() };
        let project = match folder.is_dir().then(|| Project::open(folder, language)) {
            None => return Diagnostics::new(),
            Some(Err(fault)) => return fault.into(),
            Some(Ok(project)) => project,
        };
        let agreed = Preferences::load().agreed;
        let is_named =
            |wish: &Wish| self.search_paths.iter().any(|path| Path::new(&wish.value).starts_with(resolved(path)));
        // Only the studio exports by the other settings.
        let is_idle = |wish: &Wish| !["scripts", "search_paths", "font"].contains(&wish.key.as_str());
        let (project, refused) = project.granted(|wish| agreed.contains(wish) || is_named(wish) || is_idle(wish));
        self.take_project(&project, folder);
        let outside = [
            " lies outside the project, and is left out; agree to it in vn studio, or name its folder with --searchpath",
            " 在工程文件夹之外，已略去；请在 vn studio 中同意使用它，或用 --searchpath 指定它的文件夹",
            " 在工程資料夾之外，已略去；請在 vn studio 中同意使用它，或用 --searchpath 指定它的資料夾",
        ];
        let warning = |wish: Wish| Diagnostic::warning(Location::UNKNOWN, wish.value + language.pick(outside));
        let mut reported: Diagnostics = refused.into_iter().map(warning).collect();
        if self.scripts.is_empty() {
            let advice = language.pick([" holds no script", " 里没有剧本", " 裡沒有劇本"]);
            reported.extend([Diagnostic::from(format!("{}{advice}", folder.display()))]);
        }
        reported
    }
}

/// A plugin's step.
#[derive(Debug)]
pub(super) struct Extra {
    pub(super) step: Step,
    pub(super) argument: PathBuf,
    pub(super) after: String,
}

impl Extra {
    /// Unless told where, it runs as soon as the IR is of the kind that it takes.
    pub(super) fn new(step: Step, argument: PathBuf, after: Option<String>) -> Self {
        let [takes, gives] = step.roots();
        let is_frontend = step.kind() == StepKind::Frontend;
        let natural = match if is_frontend { gives } else { takes }.map(|root| root.dialect()) {
            Some("input") => READ,
            Some("vnast") => "vnparse",
            Some("renpy") => "renpy-codegen",
            None if is_frontend => READ,
            _ => "vncodegen",
        };
        Self { after: after.unwrap_or_else(|| natural.to_owned()), step, argument }
    }

    /// Whether it gives documents, as the scripts' readers do.
    pub(super) fn is_reader(&self) -> bool {
        self.step.kind() == StepKind::Frontend && self.after == READ
    }
}

/// The frontend for a file with this extension. An old Word file goes to the one that can say what to do about it.
pub(super) fn reader_for(extension: &str) -> Option<&'static str> {
    match extension.to_ascii_lowercase().as_str() {
        "docx" | "docm" | "doc" | "wps" => Some("docx"),
        "odt" => Some("odf"),
        "md" | "markdown" => Some("md"),
        "txt" | "text" => Some("txt"),
        _ => None,
    }
}

pub(super) fn reader(script: &Path) -> Option<&'static str> {
    reader_for(script.extension()?.to_str()?)
}

/// Besides scripts, what a story is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum AssetKind {
    Picture,
    Sound,
    Font,
}

pub(super) fn asset_kind(extension: &str) -> Option<AssetKind> {
    match extension.to_ascii_lowercase().as_str() {
        "png" | "jpg" | "jpeg" | "webp" | "gif" | "bmp" | "tif" | "tiff" => Some(AssetKind::Picture),
        "ogg" | "oga" | "opus" | "mp3" | "mp2" | "wav" | "flac" => Some(AssetKind::Sound),
        "ttf" | "otf" | "ttc" | "otc" => Some(AssetKind::Font),
        _ => None,
    }
}

pub(super) fn asset_kind_of(file: &Path) -> Option<AssetKind> {
    asset_kind(file.extension()?.to_str()?)
}
