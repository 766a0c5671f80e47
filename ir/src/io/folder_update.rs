//! Changing several files of a folder, all or none.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use super::naming::reason;
use super::scratch::{Scratch, lock, make_folders, remove_if_empty};

/// Changes to the files of a folder, for a backend that writes several. All of them happen, or none.
///
/// Nothing changes until [`FolderUpdate::commit`], so a full disk or an interrupt leaves the folder as it was.
/// Updates of one folder take turns, also between processes: the next starts once this one is committed or dropped.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let mut update = irloom::io::FolderUpdate::new(&folder)?;
/// update.write("src/main.c", b"int main() {}")?;
/// update.remove("src/old.c")?;
/// update.commit()?;
/// # assert!(folder.path().join("src/main.c").is_file());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "nothing changes until `commit`"]
pub struct FolderUpdate {
    root: PathBuf,
    scratch: Scratch,
    changes: Vec<Change>,
    _turn: Option<File>,
}

#[derive(Debug)]
struct Change {
    target: PathBuf,
    /// Where the new content waits, unless the file is to go.
    new: Option<PathBuf>,
    /// Where the earlier file is kept until every change has succeeded.
    old: PathBuf,
}

impl FolderUpdate {
    /// Starts on the folder `root`, which is made if it is missing.
    pub fn new(root: impl AsRef<Path>) -> io::Result<Self> {
        let root = Path::new(".").join(root);
        let scratch = Scratch::new(&root, true)?;
        Ok(Self { scratch, _turn: lock(&root), root, changes: Vec::new() })
    }

    /// Gives a file this content. The path is relative, and one with `..` is refused.
    pub fn write(&mut self, path: impl AsRef<Path>, content: &[u8]) -> io::Result<()> {
        let change = self.change(path.as_ref())?;
        let new = self.aside("new");
        let mut file = File::create(&new)?;
        file.write_all(content)?;
        // Some file systems tell of a full disk only now.
        if change.target.exists() {
            file.sync_data()?;
        }
        self.changes.push(Change { new: Some(new), ..change });
        Ok(())
    }

    /// Removes a file, if it is there. The path is as for [`FolderUpdate::write`].
    pub fn remove(&mut self, path: impl AsRef<Path>) -> io::Result<()> {
        self.changes.push(self.change(path.as_ref())?);
        Ok(())
    }

    /// Makes the changes, in the order given. If one fails, those before it are undone.
    pub fn commit(self) -> io::Result<()> {
        self.scratch.finish(|| {
            let mut made = Vec::new();
            for (position, change) in self.changes.iter().enumerate() {
                if let Err(fault) = change.make(&mut made) {
                    change.restore();
                    self.changes[..position].iter().rev().for_each(Change::undo);
                    remove_if_empty(&made);
                    let path = change.target.strip_prefix(&self.root).unwrap_or(&change.target);
                    return Err(io::Error::new(fault.kind(), format!("{}: {}", path.display(), reason(&fault))));
                }
            }
            Ok(())
        })
    }

    fn aside(&self, what: &str) -> PathBuf {
        self.scratch.path().join(format!("{}.{what}", self.changes.len()))
    }

    fn change(&self, path: &Path) -> io::Result<Change> {
        if !path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, format!("{} leaves the folder", path.display())));
        }
        Ok(Change { target: self.root.join(path), new: None, old: self.aside("old") })
    }
}

impl Change {
    fn make(&self, made: &mut Vec<PathBuf>) -> io::Result<()> {
        match fs::symlink_metadata(&self.target) {
            Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            // With a second link the file is never missing, even if the process is killed.
            Ok(_) if self.new.is_some() && fs::hard_link(&self.target, &self.old).is_ok() => {}
            Ok(_) => fs::rename(&self.target, &self.old)?,
            Err(_) => {}
        }
        let Some(new) = &self.new else { return Ok(()) };
        self.target.parent().map_or(Ok(()), |folder| make_folders(folder, made))?;
        fs::rename(new, &self.target)
    }

    /// Puts the earlier file back, and returns whether there was one.
    fn restore(&self) -> bool {
        fs::rename(&self.old, &self.target).is_ok()
    }

    fn undo(&self) {
        if !self.restore() && self.new.is_some() {
            let _ = fs::remove_file(&self.target);
        }
    }
}
