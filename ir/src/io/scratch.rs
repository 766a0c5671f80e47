//! The temporary folders in which outputs are prepared. They are listed, so that an interrupt can remove them,
//! and locked, so that a later run can tell those that a killed one left.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

const PREFIX: &str = ".irloom-scratch-";

/// Each scratch folder, with the folders that were made to hold it.
type Listed = Vec<(PathBuf, Vec<PathBuf>)>;

static LISTED: Mutex<Listed> = Mutex::new(Vec::new());

fn listed() -> MutexGuard<'static, Listed> {
    LISTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A folder beside an output, and so on its file system, that is removed when this is dropped.
#[derive(Debug)]
pub(super) struct Scratch {
    path: PathBuf,
    _lock: Option<File>,
}

impl Scratch {
    /// `makes_parent` has `parent` made if it is missing, and removed again if it stays empty.
    pub(super) fn new(parent: &Path, makes_parent: bool) -> io::Result<Scratch> {
        let mut listed = listed();
        let mut made = Vec::new();
        let parent_made = if makes_parent { make_folders(parent, &mut made) } else { Ok(()) };
        match parent_made.and_then(|()| Self::make_in(parent)) {
            Ok((path, lock)) => {
                listed.push((path.clone(), made));
                Ok(Scratch { path, _lock: lock })
            }
            Err(fault) => {
                remove_if_empty(&made);
                Err(fault)
            }
        }
    }

    fn make_in(parent: &Path) -> io::Result<(PathBuf, Option<File>)> {
        remove_abandoned(parent);
        loop {
            // This builder's own errors would name the temporary path, which would only confuse.
            let mut builder = tempfile::Builder::new();
            let made = builder.prefix(PREFIX).disable_cleanup(true).make_in(parent, |path| fs::create_dir(path))?;
            let lock = lock(made.path());
            // Before it was locked, another run may have taken it for abandoned.
            if made.path().exists() {
                return Ok((made.path().to_owned(), lock));
            }
        }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Runs `work`, which moves the outputs into place. An interrupt waits for its end.
    pub(super) fn finish<T>(&self, work: impl FnOnce() -> T) -> T {
        let _listed = listed();
        work()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        listed().extract_if(.., |(path, _)| *path == self.path).for_each(|(path, made)| remove(&path, &made));
    }
}

/// Waits for the lock on a folder, and holds it until the file is closed. Some systems have no such locks.
pub(super) fn lock(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|file| file.lock().is_ok())
}

/// Removes the scratch folders whose processes are gone.
fn remove_abandoned(parent: &Path) {
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && let Ok(folder) = File::open(entry.path())
            && folder.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Makes `folder` and those above it, and adds the new ones to `made`.
pub(super) fn make_folders(folder: &Path, made: &mut Vec<PathBuf>) -> io::Result<()> {
    let missing: Vec<_> =
        folder.ancestors().take_while(|path| !path.as_os_str().is_empty() && !path.exists()).collect();
    made.extend(missing.into_iter().rev().map(Path::to_owned));
    fs::create_dir_all(folder)
}

pub(super) fn remove_if_empty(made: &[PathBuf]) {
    made.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
}

fn remove(scratch: &Path, made: &[PathBuf]) {
    // After an interrupt another thread may still be adding files, until the folder is gone.
    (0..100).find(|_| fs::remove_dir_all(scratch).is_ok() || !scratch.exists());
    remove_if_empty(made);
}

/// Removes every output that is not yet in place. The process must end next: writing an output now blocks for ever.
pub fn abandon_outputs() {
    let listed = listed();
    listed.iter().for_each(|(path, made)| remove(path, made));
    std::mem::forget(listed);
}
