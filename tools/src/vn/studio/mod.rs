//! `vn studio`: a page on this computer that shows a story as its writer saves it.
//!
//! [`server`] answers the page, and [`api`] does what it asks. One thread, in [`watch`], builds the open project whenever
//! its files change. The page learns of every change by a request that waits for the next [`Shared::version`].

mod api;
mod export;
mod preview;
mod reading;
mod sample;
mod server;
mod watch;

use std::io::IsTerminal;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use irloom::Registry;
use irloom_dialects::input::Language;
use serde::Serialize;

use self::export::Export;
use self::preview::{Preview, Problem};
use super::language;
use super::preferences::Preferences;
use super::project::{Project, Wish, is_script, is_temporary, resolved};
use super::request::NO_SCRIPT;
use crate::common::terminal::{FAULTY_COMMAND_LINE, FAULTY_INPUT, reason, show_alone};

const MOST_RECENT: usize = 12;

/// What the command line asks of the studio.
pub(super) struct Start {
    /// A folder, scripts, or nothing.
    pub(super) paths: Vec<PathBuf>,
    /// 0 for any that is free.
    pub(super) port: u16,
    pub(super) opens_browser: bool,
}

/// How the last build of a project went.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    #[default]
    Starting,
    Current,
    /// It has no script.
    Empty,
    /// A file cannot be read just now. The last good game stays.
    Waiting,
    /// Its folder is no longer there.
    Gone,
}

/// The project on the page.
#[derive(Default)]
struct Opened {
    /// It differs each time that a project is opened.
    number: u64,
    folder: PathBuf,
    /// The scripts that the user named, which count until the settings are next saved.
    named_scripts: Option<Vec<String>>,
    status: Status,
    /// Why it waits.
    obstacles: Vec<Problem>,
    preview: Option<Arc<Preview>>,
    /// How many previews it has had.
    builds: u64,
    export: Option<Export>,
}

#[derive(Default)]
struct Shared {
    /// It grows with every change.
    version: u64,
    preferences: Preferences,
    opened: Option<Opened>,
    is_ending: bool,
}

struct Studio {
    registry: Registry,
    shared: Mutex<Shared>,
    changed: Condvar,
    /// Asks for a build.
    wake: Sender<()>,
}

impl Shared {
    fn language(&self) -> Language {
        self.preferences
            .language
            .as_ref()
            .and_then(|code| code.parse().ok())
            .or_else(language::of_system)
            .unwrap_or_default()
    }

    /// The open project, as its settings file has it now.
    fn project(&self) -> Result<Project, String> {
        let language = self.language();
        let opened =
            self.opened.as_ref().ok_or(language.pick(["No story is open.", "没有打开的故事。", "沒有開啟的故事。"]))?;
        if !opened.folder.is_dir() {
            return Err(missing(&opened.folder, language));
        }
        let mut project = Project::open(&opened.folder, language)?;
        project.settings.scripts = opened.named_scripts.clone().or(project.settings.scripts);
        Ok(project)
    }

    /// The same with only what the user has agreed to, and the rest of its wishes.
    fn granted_project(&self) -> Result<(Project, Vec<Wish>), String> {
        Ok(self.project()?.granted(|wish| self.preferences.agreed.contains(wish)))
    }

    fn agree(&mut self, wishes: impl IntoIterator<Item = Wish>) {
        for wish in wishes {
            if !self.preferences.agreed.contains(&wish) {
                self.preferences.agreed.push(wish);
            }
        }
        self.preferences.save();
    }

    /// Opens a folder, or scripts as a project in the folder of the first.
    fn open(&mut self, paths: &[PathBuf]) -> Result<(), String> {
        let language = self.language();
        let paths: Vec<PathBuf> =
            paths.iter().filter(|path| path.is_dir() || !is_temporary(path)).map(|path| resolved(path)).collect();
        let mut opened = Opened { number: self.version + 1, ..Opened::default() };
        match &paths[..] {
            [] => return Ok(()),
            [folder] if folder.is_dir() => opened.folder = folder.clone(),
            [first, ..] => {
                if let Some(other) = paths.iter().find(|path| !is_script(path)) {
                    return Err(if other.exists() {
                        format!("{}{}", other.display(), language.pick(NO_SCRIPT))
                    } else {
                        missing(other, language)
                    });
                }
                let mut project = Project::open(first.parent().unwrap_or(first), language)?;
                project.settings.scripts = Some(paths.iter().map(|path| project.relative(path)).collect());
                self.agree(project.wishes().into_iter().filter(|wish| wish.key == "scripts"));
                opened.folder = project.folder;
                opened.named_scripts = project.settings.scripts;
            }
        }
        let recent = &mut self.preferences.recent;
        recent.retain(|folder| *folder != opened.folder);
        recent.insert(0, opened.folder.clone());
        recent.truncate(MOST_RECENT);
        self.preferences.save();
        self.opened = Some(opened);
        Ok(())
    }
}

fn missing(path: &Path, language: Language) -> String {
    format!(
        "{}{}",
        path.display(),
        language.pick([": there is no such file or folder", "：找不到这个文件或文件夹", "：找不到這個檔案或資料夾"])
    )
}

impl Studio {
    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a change, and tells the page.
    fn change<T>(&self, edit: impl FnOnce(&mut Shared) -> T) -> T {
        let mut shared = self.shared();
        let result = edit(&mut shared);
        shared.version += 1;
        self.changed.notify_all();
        result
    }

    /// The same for the project with this number, unless another has been opened since.
    fn change_project(&self, number: u64, edit: impl FnOnce(&mut Opened)) {
        self.change(|shared| shared.opened.as_mut().filter(|opened| opened.number == number).map(edit));
    }
}

/// Whether the program was started by a double click, as far as that can be told. Windows and macOS open a terminal
/// for it, so there any start without arguments counts.
pub(super) fn has_no_terminal() -> bool {
    let has_terminal =
        std::io::stdin().is_terminal() || std::io::stdout().is_terminal() || std::io::stderr().is_terminal();
    cfg!(any(windows, target_os = "macos")) || !has_terminal
}

fn listen(port: u16, language: Language) -> Result<TcpListener, String> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|fault| match fault.kind() {
        std::io::ErrorKind::AddrInUse => language.pick([
            format!("port {port} is in use, perhaps by another studio; name another with --port, or leave that out"),
            format!("端口 {port} 已被占用，也许是另一个工作室在用；请用 --port 指定别的端口，或者不写 --port"),
            format!("連接埠 {port} 已被佔用，也許是另一個工作室在用；請用 --port 指定別的連接埠，或者不寫 --port"),
        ]),
        _ => format!("cannot listen on port {port}: {}", reason(&fault)),
    })
}

/// Serves until the user quits, and gives the exit status. If `ends_when_left`, as nobody could press Ctrl-C, it also
/// ends some time after its last page has been closed.
pub(super) fn serve(registry: Registry, start: Start, ends_when_left: bool) -> u8 {
    let mut shared = Shared { preferences: Preferences::load(), ..Shared::default() };
    if let Err(fault) = shared.open(&start.paths) {
        show_alone(fault.into());
        return FAULTY_COMMAND_LINE;
    }
    let language = shared.language();
    let (wake, woken) = channel();
    let studio = Arc::new(Studio { registry, shared: Mutex::new(shared), changed: Condvar::new(), wake });
    let served = listen(start.port, language).and_then(|listener| {
        let server = server::Server::new(listener, studio.clone())?;
        std::thread::spawn(move || watch::run(&studio, &woken));
        server.announce(start.opens_browser, language);
        server.run(ends_when_left);
        Ok(())
    });
    if let Err(fault) = served {
        show_alone(fault.into());
        return FAULTY_INPUT;
    }
    0
}
