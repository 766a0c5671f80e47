//! The names of files, and the folders that a script may look in.

use std::path::{Path, PathBuf};

use irloom::Ir;

/// The file that marks a folder as an exported game.
pub(crate) const EXPORT_MANIFEST: &str = ".irloom-export";

/// Whether a path stays inside the folder that it is joined to, on any system.
pub(crate) fn stays_inside(path: &str) -> bool {
    let is_plain = |part: &str| !part.trim_matches(['.', ' ']).is_empty();
    path.split('/').all(is_plain) && !path.contains(|c: char| c.is_control() || c == '\\' || c == ':')
}

/// The name of an asset's file, without folders, split before the dot of its extension.
pub(crate) fn stem_and_extension(name: &str) -> (&str, &str) {
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
    file.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((file, ""))
}

/// The folders of the inputs, and the search paths.
pub(crate) fn all_folders(ir: &Ir) -> Vec<PathBuf> {
    [ir.auditor().input_folders(), ir.auditor().folders(None)].concat()
}

/// The folder that a document names, if the command line leads to it: IR text could name any. Otherwise that of the
/// first input.
pub(crate) fn permitted_folder(named: &str, ir: &Ir) -> Option<PathBuf> {
    let named = Path::new(".").join(named).canonicalize().ok();
    let allowed = named.filter(|folder| all_folders(ir).iter().any(|root| folder.starts_with(root)));
    allowed.or_else(|| ir.auditor().input_folders().into_iter().next())
}
