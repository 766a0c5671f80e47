//! Which folders a document may look for files in.

use std::path::{Path, PathBuf};

use irloom::Ir;

use super::Document;

/// The folders of the inputs, and the search paths.
pub(crate) fn all(ir: &Ir) -> Vec<PathBuf> {
    [ir.auditor().input_folders(), ir.auditor().folders(None)].concat()
}

/// The document's folder, if the command line leads to it: IR text could name any. Otherwise that of the first input.
pub(crate) fn permitted(document: Document, ir: &Ir) -> Option<PathBuf> {
    let named = Path::new(".").join(document.folder.get(ir)?).canonicalize().ok();
    let allowed = named.filter(|folder| all(ir).iter().any(|root| folder.starts_with(root)));
    allowed.or_else(|| ir.auditor().input_folders().into_iter().next())
}
