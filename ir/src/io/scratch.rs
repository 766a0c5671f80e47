//! The temporary folders in which outputs are prepared. They are listed, so that an interrupt can remove them.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

/// Each scratch folder, with the folders that were made to hold it.
type Listed = Vec<(PathBuf, Vec<PathBuf>)>;

static LISTED: Mutex<Listed> = Mutex::new(Vec::new());

fn listed() -> MutexGuard<'static, Listed> {
    LISTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A folder beside an output, and so on its file system, that is removed when this is dropped.
#[derive(Debug)]
pub(super) struct Scratch(PathBuf);

impl Scratch {
    /// `makes_parent` has `parent` made if it is missing, and removed again if it stays empty.
    pub(super) fn new(parent: &Path, makes_parent: bool) -> io::Result<Scratch> {
        let (mut listed, mut made) = (listed(), Vec::new());
        let parent_made = if makes_parent { make_folders(parent, &mut made) } else { Ok(()) };
        // This builder's errors name the temporary path, which would only confuse.
        let path = parent_made.and_then(|()| {
            let mut builder = tempfile::Builder::new();
            let made = builder.prefix(".irloom-").disable_cleanup(true).make_in(parent, |path| fs::create_dir(path))?;
            Ok(made.path().to_owned())
        });
        let path = path.inspect_err(|_| remove_if_empty(&made))?;
        listed.push((path.clone(), made));
        Ok(Scratch(path))
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    /// Runs `work`, which moves the outputs into place. An interrupt waits for its end.
    pub(super) fn finish<T>(&self, work: impl FnOnce() -> T) -> T {
        let _listed = listed();
        work()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        listed().extract_if(.., |(path, _)| *path == self.0).for_each(|(path, made)| remove(&path, &made));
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
