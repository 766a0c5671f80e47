//! Building the open project again whenever its files change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use irloom_dialects::input::Language;
use notify::event::{AccessKind, AccessMode};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::preview::{Preview, Problem};
use super::{Status, Studio};
use crate::vn::project::{Project, SETTINGS_FILE, is_temporary, resolved};
use crate::vn::request::{asset_kind_of, reader};

/// An editor saves in several steps, so a build waits for this long a lull, but not for ever.
const LULL: Duration = Duration::from_millis(50);
const LONGEST_DELAY: Duration = Duration::from_secs(2);
/// A network drive tells of no changes, and a file that was locked tells of none when it is free again.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// What is to be built.
struct Work {
    number: u64,
    folder: PathBuf,
    /// With only what the user has agreed to.
    project: Result<Project, String>,
    language: Language,
    status: Status,
    has_preview: bool,
}

/// The time and the length of each script, or what stands in the way of knowing them.
type Fingerprint = Result<Vec<(String, Option<(SystemTime, u64)>)>, String>;

impl Work {
    fn of(studio: &Studio) -> Option<Self> {
        let shared = studio.shared();
        let opened = shared.opened.as_ref()?;
        Some(Self {
            number: opened.number,
            folder: opened.folder.clone(),
            project: shared.granted_project().map(|(project, _)| project),
            language: shared.language(),
            status: opened.status,
            has_preview: opened.preview.is_some(),
        })
    }

    fn fingerprint(&self) -> Fingerprint {
        let of_script = |script: String| {
            let file = self.folder.join(&script).metadata().ok();
            (script, file.and_then(|file| Some((file.modified().ok()?, file.len()))))
        };
        Ok(self.project.as_ref()?.scripts().into_iter().chain([SETTINGS_FILE.to_owned()]).map(of_script).collect())
    }

    /// The folders that the story's files may lie in.
    fn roots(&self) -> BTreeSet<PathBuf> {
        let mut roots = BTreeSet::from([self.folder.clone()]);
        if let Ok(project) = &self.project {
            let scripts =
                project.scripts().into_iter().filter_map(|script| Some(self.folder.join(script).parent()?.to_owned()));
            let others =
                scripts.chain(project.settings.search_paths.iter().flatten().map(|path| self.folder.join(path)));
            roots.extend(others.map(|root| resolved(&root)).filter(|root| !root.starts_with(&self.folder)));
        }
        roots.retain(|root| root.is_dir());
        roots
    }

    fn build(&self, studio: &Studio) -> Result<Preview, (Status, Vec<Problem>)> {
        let waiting = |text: String| (Status::Waiting, vec![Problem::plain(text)]);
        if !self.folder.is_dir() {
            return Err((Status::Gone, Vec::new()));
        }
        let project = self.project.as_ref().map_err(|fault| waiting(fault.clone()))?;
        let scripts = project.scripts();
        if scripts.is_empty() {
            return Err((Status::Empty, Vec::new()));
        }
        // Many editors empty a file before they fill it.
        let is_empty = |script: &String| self.folder.join(script).metadata().is_ok_and(|file| file.len() == 0);
        if self.has_preview && scripts.iter().all(is_empty) {
            return Err(waiting(scripts.join(", ") + self.language.pick([" is empty", " 是空的", " 是空的"])));
        }
        Preview::build(studio.registry.clone(), project, self.language)
            .map_err(|obstacles| (Status::Waiting, obstacles))
    }
}

fn matters(event: &Event) -> bool {
    // A build reads the files itself.
    let only_reads = matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write));
    let is_of_story = |path: &Path| {
        path.extension().is_none()
            || path.ends_with(SETTINGS_FILE)
            || reader(path).is_some()
            || asset_kind_of(path).is_some()
    };
    let is_in_git = |path: &Path| path.iter().any(|part| part == ".git");
    !only_reads && event.paths.iter().any(|path| !is_temporary(path) && !is_in_git(path) && is_of_story(path))
}

/// Absent if the system has none to spare. Scripts are then still looked at now and again.
fn watcher(roots: &BTreeSet<PathBuf>, wake: Sender<()>) -> Option<RecommendedWatcher> {
    let on_event = move |event: notify::Result<Event>| {
        if event.is_ok_and(|event| event.need_rescan() || matters(&event)) {
            let _ = wake.send(());
        }
    };
    let mut watcher = notify::recommended_watcher(on_event).ok()?;
    for root in roots {
        // A home folder may have more folders below it than can be watched.
        let _ =
            watcher.watch(root, RecursiveMode::Recursive).or_else(|_| watcher.watch(root, RecursiveMode::NonRecursive));
    }
    Some(watcher)
}

pub(super) fn run(studio: &Studio, woken: &Receiver<()>) {
    let mut watched = BTreeSet::new();
    let mut _watcher = None;
    let mut built = None;
    let mut is_woken = true;
    loop {
        if let Some(work) = Work::of(studio) {
            let now = Some((work.number, work.fingerprint()));
            if is_woken || now != built || work.status == Status::Waiting {
                built = now;
                publish(studio, &work, work.build(studio), is_woken);
            }
            if work.roots() != watched {
                watched = work.roots();
                _watcher = watcher(&watched, studio.wake.clone());
            }
        }
        is_woken = woken.recv_timeout(LOOK_AGAIN).is_ok();
        let start = Instant::now();
        while is_woken && start.elapsed() < LONGEST_DELAY && woken.recv_timeout(LULL).is_ok() {}
    }
}

fn publish(studio: &Studio, work: &Work, result: Result<Preview, (Status, Vec<Problem>)>, is_woken: bool) {
    let is_old_news = matches!(&result, Err((status, _)) if *status == work.status && !is_woken);
    if is_old_news {
        return;
    }
    studio.change_project(work.number, |opened| match result {
        Ok(preview) => {
            opened.status = Status::Current;
            opened.obstacles.clear();
            opened.preview = Some(Arc::new(preview));
            opened.builds += 1;
        }
        Err((status, obstacles)) => {
            opened.status = status;
            opened.obstacles = obstacles;
        }
    });
}
