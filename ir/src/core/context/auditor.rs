use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// Decides which files may be read when *input* names them.
///
/// Paths on the command line are trusted and do not come here. A path inside a script, `.ir` or JSON
/// file is looked up in that file's folder and then in each search path. It is granted only if it lies
/// under one of those folders once links and `..` are resolved.
#[derive(Debug)]
pub struct FileAuditor {
    search_paths: Vec<PathBuf>,
    input_folders: Mutex<Vec<PathBuf>>,
}

/// A file that the [`FileAuditor`] has granted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FoundFile {
    path: PathBuf,
    relative: String,
}

/// Why the [`FileAuditor`] did not grant a path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AuditError {
    /// No permitted folder has such a file.
    NotFound(String),
    /// The path leads out of the permitted folders.
    Outside(String),
}

impl FileAuditor {
    pub(super) fn new(search_paths: Vec<PathBuf>) -> Self {
        Self { search_paths, input_folders: Mutex::default() }
    }

    /// The resolved folders of the files that pipelines in this context have read, in that order.
    ///
    /// They came from the command line, so a later pass may look for the input's files in them.
    pub fn input_folders(&self) -> Vec<PathBuf> {
        self.input_folders.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn note_input_folder(&self, folder: &Path) {
        let mut known = self.input_folders.lock().unwrap_or_else(PoisonError::into_inner);
        let new = Path::new(".").join(folder).canonicalize().ok().filter(|folder| !known.contains(folder));
        known.extend(new);
    }

    /// The permitted folders for input that lies in `input_folder`, resolved, in the order of look-up.
    pub fn folders(&self, input_folder: Option<&Path>) -> Vec<PathBuf> {
        let folders = input_folder.into_iter().chain(self.search_paths.iter().map(PathBuf::as_path));
        folders.filter_map(|folder| Path::new(".").join(folder).canonicalize().ok()).collect()
    }

    /// Looks up `named`, which input in `input_folder` names.
    pub fn find(&self, input_folder: Option<&Path>, named: &str) -> Result<FoundFile, AuditError> {
        let folders = self.folders(input_folder);
        let mut leaves = false;
        for folder in &folders {
            let joined = folder.join(named);
            let resolved = joined.canonicalize();
            // A missing file is judged by its spelling, so the answer reveals nothing about the outside.
            let path = resolved.as_ref().map_or_else(|_| without_dots(&joined), PathBuf::clone);
            match std::iter::once(folder).chain(&folders).find_map(|root| path.strip_prefix(root).ok()) {
                Some(relative) if resolved.is_ok() && path.is_file() => {
                    let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
                    return Ok(FoundFile { relative: parts.join("/"), path });
                }
                Some(_) => {}
                None => leaves = true,
            }
        }
        Err(if leaves { AuditError::Outside(named.to_owned()) } else { AuditError::NotFound(named.to_owned()) })
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            other => plain.push(other),
        }
    }
    plain
}

impl FoundFile {
    /// Where the file is, with links resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path below the permitted folder that holds it, with `/` between its parts.
    pub fn relative(&self) -> &str {
        &self.relative
    }
}

impl fmt::Display for AuditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound(named) => write!(f, "`{named}` is not in the input's folder or on a --searchpath"),
            Self::Outside(named) => {
                write!(
                    f,
                    "`{named}` lies outside the input's folder and the search paths; name its folder with --searchpath to allow it"
                )
            }
        }
    }
}

impl std::error::Error for AuditError {}
