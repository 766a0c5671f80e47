//! What the page is told, and what it may ask for. `page/studio.d.ts` describes both.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use irloom::Context;
use irloom::pipeline::Pipeline;
use irloom_dialects::input::Language;
use serde::Deserialize;
use serde_json::{Value, json};

use super::export::{self, Target};
use super::preview::Preview;
use super::{Shared, Studio, missing, sample};
use crate::common::terminal::reason;
use crate::vn::project::{Project, Settings, Wish, is_script, names_in, resolved};
use crate::vn::request::{AssetKind, asset_kind_of};

/// How long a request waits for a change.
const LONGEST_WAIT: Duration = Duration::from_secs(25);

#[derive(Deserialize)]
#[serde(tag = "order", rename_all = "snake_case")]
pub(super) enum Order {
    /// Lists a folder for the user to choose from.
    Browse {
        folder: PathBuf,
    },
    Open {
        paths: Vec<PathBuf>,
    },
    Close,
    Sample {
        folder: PathBuf,
        is_word: bool,
    },
    Settings {
        settings: Settings,
    },
    Agree {
        wish: Wish,
    },
    Language {
        language: String,
    },
    /// Opens a script in its own program.
    Edit {
        script: String,
    },
    /// Opens the project's folder, or that of its exports, in the file manager.
    Reveal {
        is_export: bool,
    },
    Export {
        target: Target,
    },
    Quit,
}

impl Studio {
    pub(super) fn preview(&self) -> Option<Arc<Preview>> {
        self.shared().opened.as_ref()?.preview.clone()
    }
}

/// All that the page always shows. Given a version, this first waits a while for a later one.
pub(super) fn state(studio: &Studio, after: Option<u64>) -> Value {
    let waited =
        studio.changed.wait_timeout_while(studio.shared(), LONGEST_WAIT, |shared| Some(shared.version) == after);
    let shared = waited.unwrap_or_else(PoisonError::into_inner).0;
    let recent = shared
        .preferences
        .recent
        .iter()
        .map(|folder| json!({"folder": folder.to_string_lossy(), "exists": folder.is_dir()}));
    let documents = dirs::document_dir().or_else(dirs::home_dir).unwrap_or_else(|| resolved(Path::new(".")));
    let new_folder = (1..)
        .map(|number| documents.join(if number == 1 { "my-story".to_owned() } else { format!("my-story-{number}") }))
        .find(|folder| !folder.exists());
    json!({
        "version": shared.version,
        "language": shared.language().to_string(),
        "is_ending": shared.is_ending,
        "recent": Vec::from_iter(recent),
        "documents": documents.to_string_lossy(),
        "new_folder": new_folder.unwrap_or_default().to_string_lossy(),
        "project": project_state(&shared),
    })
}

fn project_state(shared: &Shared) -> Option<Value> {
    let opened = shared.opened.as_ref()?;
    let details = shared.project().ok().map(|project| {
        let (granted, wishes) = project.granted(|wish| shared.preferences.agreed.contains(wish));
        let scripts = project.scripts();
        let others = names_in(&project.folder, is_script).into_iter().filter(|name| !scripts.contains(name));
        let commands = [Target::Web, Target::Renpy].map(|target| export::command_line(&granted, target, shared.language()).unwrap_or_else(|fault| fault));
        json!({"settings": project.settings, "other_scripts": Vec::from_iter(others), "scripts": scripts, "wishes": wishes, "commands": commands})
    });
    Some(json!({
        "number": opened.number,
        "folder": opened.folder.to_string_lossy(),
        "status": opened.status,
        "obstacles": opened.obstacles,
        "builds": opened.builds,
        "story": opened.preview.as_ref().map(|preview| &preview.summary),
        "export": opened.export,
        "details": details,
    }))
}

/// A path as a person types it.
fn typed(path: &Path) -> PathBuf {
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    resolved(&in_home.unwrap_or_else(|| path.to_owned()))
}

fn browse(folder: &Path, language: Language) -> Result<Value, String> {
    folder.read_dir().map_err(|fault| {
        if folder.exists() { format!("{}: {}", folder.display(), reason(&fault)) } else { missing(folder, language) }
    })?;
    Ok(json!({
        "folder": folder.to_string_lossy(),
        "parent": folder.parent().map(Path::to_string_lossy),
        "folders": names_in(folder, Path::is_dir),
        "scripts": names_in(folder, is_script),
        "fonts": names_in(folder, |file| asset_kind_of(file) == Some(AssetKind::Font)),
    }))
}

fn save_settings(studio: &Studio, shared: &mut Shared, mut settings: Settings) -> Result<(), String> {
    let old = shared.project()?;
    let mut pipeline = Pipeline::new(&Context::new(studio.registry.clone()));
    for (option, value) in settings.options() {
        pipeline.set_option(option, value).map_err(|fault| fault.message)?;
    }
    let Settings { scripts, search_paths, font, export_folder, plugins, .. } = &mut settings;
    let lists = [scripts, search_paths].into_iter().flatten().flatten();
    for path in lists.chain([font, export_folder, plugins].into_iter().flatten()) {
        // One that the user has not touched stays as it is written.
        if Path::new(path).is_absolute() || path.starts_with('~') {
            *path = old.relative(&typed(Path::new(path)));
        }
    }
    let new = Project { settings, folder: old.folder.clone() };
    new.save()?;
    // What the user has just put in, they agree to. What was in the file before still has to be asked.
    let known = old.wishes();
    shared.agree(new.wishes().into_iter().filter(|wish| !known.contains(wish)));
    shared.opened.iter_mut().for_each(|opened| opened.named_scripts = None);
    Ok(())
}

/// Opens a file or folder in the program that the system has for it.
fn launch(path: &Path, language: Language) -> Result<(), String> {
    let advice = [
        "No program could be started for it. Please open it yourself: ",
        "无法启动相应的程序，请自行打开：",
        "無法啟動相應的程式，請自行開啟：",
    ];
    open::that_detached(path).map_err(|_| format!("{}{}", language.pick(advice), path.display()))
}

/// Gives an answer, or what went wrong.
pub(super) fn obey(studio: &Arc<Studio>, order: Order) -> Result<Value, String> {
    let language = studio.shared().language();
    let granted = || studio.shared().granted_project().map(|(project, _)| project);
    match order {
        Order::Browse { folder } => return browse(&typed(&folder), language),
        Order::Edit { script } => {
            let project = granted()?;
            let file = project.folder.join(&script);
            let is_own = project.scripts().contains(&script) && is_script(&resolved(&file));
            return if is_own { launch(&file, language).map(|()| json!({})) } else { Err(missing(&file, language)) };
        }
        Order::Reveal { is_export } => {
            let project = granted()?;
            let exports = project.settings.export_folder.as_ref().map(|folder| project.folder.join(folder));
            // A file in its place might be a program, and some systems start a folder with an extension as one.
            let folder = exports
                .map(|folder| resolved(&folder))
                .filter(|folder| is_export && folder.is_dir() && folder.extension().is_none());
            return launch(&folder.unwrap_or(project.folder), language).map(|()| json!({}));
        }
        Order::Export { target } => return export::start(studio, &granted()?, target, language).map(|()| json!({})),
        Order::Open { paths } => {
            studio.change(|shared| shared.open(&Vec::from_iter(paths.iter().map(|path| typed(path)))))?
        }
        Order::Close => studio.change(|shared| shared.opened = None),
        Order::Sample { folder, is_word } => {
            let folder = typed(&folder);
            sample::write(&folder, is_word, language)?;
            studio.change(|shared| shared.open(&[folder]))?;
        }
        Order::Settings { settings } => studio.change(|shared| save_settings(studio, shared, settings))?,
        Order::Agree { wish } => studio.change(|shared| shared.agree([wish])),
        Order::Language { language } => studio.change(|shared| {
            shared.preferences.language = Some(language);
            shared.preferences.save();
        }),
        Order::Quit => studio.change(|shared| shared.is_ending = true),
    }
    let _ = studio.wake.send(());
    Ok(json!({}))
}
