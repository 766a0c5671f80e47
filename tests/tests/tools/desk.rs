//! A scratch folder in which shell commands find the programs under their real names.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

pub(crate) const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89\
\0\0\0\rIDATx\x9cc\xf8\xcf\xc0\xf0\x1f\0\x05\0\x01\xff\x89\x99=\x1d\0\0\0\0IEND\xaeB`\x82";

pub(crate) struct Desk {
    folder: tempfile::TempDir,
    /// A `PATH` that begins with the programs.
    search_path: std::ffi::OsString,
}

pub(crate) struct Run {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

impl Desk {
    /// `$BOOK` is the book's folder. `TMPDIR` is inside the desk, so that what is left there shows.
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let bin = folder.path().join("bin");
        fs::create_dir_all(&bin).unwrap();
        let desk = Self { search_path: irloom_tests::path_with_programs!(bin), folder };
        fs::create_dir_all(desk.path("tmp")).unwrap();
        desk
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("work").join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub(crate) fn script(&self, name: &str, lines: &str) -> &Self {
        self.write(name, format!("#!/bin/sh\n{lines}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|fault| panic!("{name}: {fault}"))
    }

    /// Every file with its content, and every folder.
    pub(crate) fn snapshot(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let (mut pending, mut found) = (vec![self.path("")], BTreeMap::new());
        while let Some(path) = pending.pop() {
            pending.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
            found.insert(path.clone(), fs::read(path).ok());
        }
        found
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command
            .args(["-c", line])
            .current_dir(self.path(""))
            .env("PATH", &self.search_path)
            .env("TMPDIR", self.path("tmp"));
        command.env("BOOK", repository("book")).env("LC_ALL", "C").env_remove("IRLOOM_PLUGINS").env_remove("NO_COLOR");
        command
    }

    pub(crate) fn sh(&self, line: &str) -> Run {
        let done = irloom_tests::programs::run(&mut self.command(line), b"");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { status: done.status.code(), stdout: text(&done.stdout), stderr: text(&done.stderr) }
    }
}

impl Run {
    /// Its standard output, if it succeeded.
    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert!(self.status == Some(0) && !self.stderr.contains("panicked"), "{:?}\n{}", self.status, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub(crate) fn fails(&self, status: i32, message: &str) {
        let is_as_meant = self.status == Some(status) && self.stderr.contains(message);
        assert!(is_as_meant, "wanted {status} and `{message}`, got {:?}\n{}", self.status, self.stderr);
    }
}

/// Sends `SIGTERM` once `is_ready`. A shell may have had `SIGINT` ignored, and the programs respect that.
#[track_caller]
pub(crate) fn interrupt(child: &mut Child, is_ready: impl Fn() -> bool) -> ExitStatus {
    let start = Instant::now();
    while !is_ready() {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it could be interrupted");
        assert!(start.elapsed() < Duration::from_secs(120), "it never got ready");
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap().success());
    child.wait().unwrap()
}
