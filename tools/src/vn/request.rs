//! What a writer asks of `vn`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use irloom::Registry;
use irloom::pipeline::{Step, StepKind};

/// The stage of reading the scripts. The other stages are passes.
pub(super) const READ: &str = "read";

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
