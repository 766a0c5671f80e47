//! One build of a project, with all that the page shows of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use irloom::{Ir, Location, Registry, Severity};
use irloom_dialects::input::Language;
use irloom_dialects::vnmodel::{Image, Music, Part, Say, Sound};
use irloom_dialects::web::{Game, Waypoint};
use serde::Serialize;
use serde_json::json;
use walkdir::WalkDir;

use super::reading::{Key, Reading, Row};
use crate::vn::project::{Project, is_temporary, resolved};
use crate::vn::report::{Message, Outcome};
use crate::vn::request::{AssetKind, Request, Task, asset_kind_of};
use crate::vn::session::Session;

/// A script in the wrong encoding, say, could have one for each line.
const MOST_PROBLEMS: usize = 300;
/// A script may lie in a home folder.
const MOST_ENTRIES: usize = 20_000;

#[derive(Default, Serialize)]
pub(super) struct Problem {
    /// It needs no mending.
    is_remark: bool,
    text: String,
    /// Its kind, by which the page picks its advice.
    code: String,
    place: Option<String>,
    script: Option<usize>,
    /// The position of its paragraph among the rows.
    row: Option<usize>,
    step: Option<usize>,
    /// The paragraph before it, its own, and the one after.
    around: [String; 3],
}

impl Problem {
    pub(super) fn plain(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Use {
    Placeholder,
    Unused,
    Used,
}

#[derive(Serialize)]
struct Asset {
    name: String,
    kind: AssetKind,
    #[serde(rename = "use")]
    usage: Use,
    has_file: bool,
    /// It lies in the project or on a search path, and has no links in it.
    #[serde(skip)]
    file: Option<PathBuf>,
}

/// What the page always shows.
#[derive(Serialize)]
pub(super) struct Summary {
    title: String,
    /// The scripts that rows and problems number.
    scripts: Vec<String>,
    outline: Vec<Waypoint>,
    problems: Vec<Problem>,
}

pub(super) struct Preview {
    pub(super) game: Game,
    pub(super) summary: Summary,
    rows: Vec<Row>,
    map: String,
    cast: Vec<Part>,
    assets: Vec<Asset>,
}

/// Turns messages into problems.
struct Placer<'a> {
    project: &'a Project,
    language: Language,
    reading: &'a Reading,
    keys: &'a [Key],
    rows: &'a [Row],
}

impl Placer<'_> {
    fn problem(&self, message: &Message) -> Problem {
        let coded = message.text.strip_suffix(')').and_then(|text| text.rsplit_once(" ("));
        let (text, code) =
            coded.filter(|(_, code)| code.contains('-') && !code.contains(' ')).unwrap_or((&message.text, ""));
        let folder = format!("{}{}", self.project.folder.display(), std::path::MAIN_SEPARATOR);
        let key = message.place.as_ref().and_then(|place| self.reading.key(&place.file, place.number));
        let row = key.and_then(|key| self.keys.binary_search(&key).ok());
        let text_of = |row: Option<usize>| {
            let row = row.filter(|&row| self.keys.get(row).map(|own| own.0) == key.map(|key| key.0));
            row.and_then(|row| self.rows.get(row)).map(|row| row.text.chars().take(400).collect()).unwrap_or_default()
        };
        Problem {
            is_remark: !matches!(message.severity, Severity::Error | Severity::Warning),
            text: [&[text.to_owned()], &message.details[..]].concat().join("\n").replace(&folder, ""),
            code: code.to_owned(),
            place: message.place.as_ref().map(|place| place.render(self.language).replace(&folder, "")),
            script: key.map(|key| key.0),
            row,
            step: row.and_then(|row| self.rows[row].step),
            around: [row.and_then(|row| row.checked_sub(1)), row, row.map(|row| row + 1)].map(text_of),
        }
    }
}

impl Preview {
    /// Or what keeps the project from being built.
    pub(super) fn build(registry: Registry, project: &Project, language: Language) -> Result<Self, Vec<Problem>> {
        let mut request = Request::new(registry, Task::Play, [""; 0]).with_option("language", &language.to_string());
        request.take_project(project, &project.folder);
        let names = request.scripts.iter().map(|script| script.display().to_string());
        let mut reading = Reading::new(names.zip(0..).collect(), language);
        let mut session = Session::new(request);
        session.run(Some(&mut reading));

        let mut built = None;
        if let Some((story, (review, map))) = session.story.take().zip(reading.review.take()) {
            let font = project.settings.font.as_ref().map(|font| project.folder.join(font));
            let mut game = Game::preview(&story, language, font.as_deref());
            // A font that cannot be read is one more problem, and no reason to show nothing.
            if let Err(fault) = game {
                session.reported.extend([fault]);
                game = Game::preview(&story, language, None);
            }
            if let Ok(game) = game {
                reading.add_steps(game.steps(), &story);
                // The page has a list of its own for the unused files.
                session
                    .reported
                    .extend(review.findings.into_iter().filter(|finding| finding.location != Location::UNKNOWN));
                session.reported.extend(game.left_out());
                built = Some((game, map, review.cast, assets(&story, project)));
            }
            // The writer need not wait for this.
            rayon::spawn(move || drop(story));
        }
        let (keys, rows) = reading.finish();
        let placer = Placer { project, language, reading: &reading, keys: &keys, rows: &rows };
        let mut messages = session.report(Outcome::Done).messages;
        messages.sort_by_key(|message| !matches!(message.severity, Severity::Error | Severity::Warning));
        let problems = messages.iter().take(MOST_PROBLEMS).map(|message| placer.problem(message)).collect();
        let Some((game, map, cast, assets)) = built else { return Err(problems) };
        let summary =
            Summary { title: game.title().to_owned(), scripts: project.scripts(), outline: game.outline(), problems };
        Ok(Self { game, summary, rows, map, cast, assets })
    }

    /// What one of the page's tabs shows, as JSON.
    pub(super) fn view(&self, name: &str) -> Option<Vec<u8>> {
        let view = match name {
            "script" => serde_json::to_vec(&self.rows),
            "map" => serde_json::to_vec(&json!({"picture": self.map, "steps": self.game.passages()})),
            "cast" => serde_json::to_vec(&self.cast),
            "files" => serde_json::to_vec(&self.assets),
            _ => return None,
        };
        view.ok()
    }

    pub(super) fn asset_file(&self, name: &str) -> Option<PathBuf> {
        self.assets.iter().find(|asset| asset.name == name)?.file.clone()
    }
}

irloom::op_set! {
    enum User { Image, Music, Sound, Say }
}

/// The pictures and sounds below a folder. Links are not followed, and exported games are passed over.
fn files_below(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_own = |entry: &walkdir::DirEntry| {
        let is_export = entry.file_type().is_dir() && entry.path().join(".irloom-export").exists();
        entry.depth() == 0 || !is_temporary(entry.path()) && !is_export
    };
    let entries = WalkDir::new(resolved(root)).into_iter().filter_entry(is_own).flatten().take(MOST_ENTRIES);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

fn assets(story: &Ir, project: &Project) -> Vec<Asset> {
    let mut named = BTreeMap::new();
    let mut used = BTreeSet::new();
    for user in story.root().walk_as::<User>(story) {
        let (asset, kind) = match user {
            User::Image(image) => {
                let picture = image.picture.get(story);
                named.extend(picture.placeholder.map(|text| (text, (AssetKind::Picture, Use::Placeholder))));
                (picture.file, AssetKind::Picture)
            }
            User::Music(music) => (Some(music.audio.get(story)), AssetKind::Sound),
            User::Sound(sound) => (Some(sound.audio.get(story)), AssetKind::Sound),
            User::Say(say) => (say.voice.get(story), AssetKind::Sound),
        };
        let Some(asset) = asset else { continue };
        match asset.path(story) {
            Some(file) => _ = used.insert(file.to_owned()),
            None => _ = named.insert(asset.name(story).to_owned(), (kind, Use::Used)),
        }
    }
    let mut assets: Vec<Asset> = named
        .into_iter()
        .map(|(name, (kind, usage))| Asset { name, kind, usage, has_file: false, file: None })
        .collect();
    let roots = project
        .settings
        .search_paths
        .iter()
        .flatten()
        .map(|path| project.folder.join(path))
        .chain([project.folder.clone()]);
    let files: BTreeSet<PathBuf> = roots.flat_map(|root| files_below(&root)).chain(used.iter().cloned()).collect();
    for file in files {
        let Some(kind) = asset_kind_of(&file).filter(|&kind| kind != AssetKind::Font) else { continue };
        let usage = if used.contains(&file) { Use::Used } else { Use::Unused };
        let name = file.strip_prefix(&project.folder).unwrap_or(&file).to_string_lossy().into_owned();
        assets.push(Asset { name, kind, usage, has_file: true, file: Some(file) });
    }
    assets.sort_by_key(|asset| asset.usage);
    assets
}
