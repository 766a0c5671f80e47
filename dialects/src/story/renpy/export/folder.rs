//! Writing into a folder that also holds the writer's own files.
//!
//! A manifest lists the checksum of each file that an export wrote. Only a file that still has it is ours to replace
//! or remove.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, io};

use irloom::io::FolderUpdate;

use super::Output;
use super::messages::{EDITED_LEFTOVER, FOREIGN_FILES, UNWRITABLE};
use crate::story::common::language::Language;
use crate::story::common::language::Mistake;
use crate::story::common::paths::stays_inside;

const MANIFEST: &str = ".irloom-export";

/// A path has two checksums while an export is under way.
type Manifest = BTreeMap<String, BTreeSet<String>>;

fn checksum(bytes: &[u8]) -> String {
    format!("{:08x}-{}", crc32fast::hash(bytes), bytes.len())
}

/// The checksum of what is there, if anything is. A link or a folder has one that nothing matches.
fn present(path: &Path) -> Option<String> {
    let is_file = fs::symlink_metadata(path).ok()?.is_file();
    Some(is_file.then(|| fs::read(path).ok()).flatten().map_or("other".to_owned(), |bytes| checksum(&bytes)))
}

fn read_manifest(root: &Path) -> Manifest {
    let mut manifest = Manifest::new();
    for (sum, path) in
        fs::read_to_string(root.join(MANIFEST)).unwrap_or_default().lines().filter_map(|line| line.split_once(' '))
    {
        if stays_inside(path) && sum.contains('-') {
            manifest.entry(path.to_owned()).or_default().insert(sum.to_owned());
        }
    }
    manifest
}

fn write_manifest(update: &mut FolderUpdate, manifest: &Manifest) -> io::Result<()> {
    let lines = manifest.iter().flat_map(|(path, sums)| sums.iter().map(move |sum| format!("{sum} {path}\n")));
    update.write(MANIFEST, lines.collect::<String>().as_bytes())
}

/// Writes the outputs, and removes ours that are no longer wanted. Gives remarks on those that had to stay.
pub(super) fn write(
    root: &Path,
    outputs: &[Output<'_>],
    overwrites: bool,
    language: Language,
) -> Result<Vec<Mistake>, Mistake> {
    let old = read_manifest(root);
    let is_ours = |path: &str, sum: &str| old.get(path).is_some_and(|sums| sums.contains(sum));
    let (mut new, mut changed, mut foreign) = (Manifest::new(), Vec::new(), Vec::new());
    for (path, bytes) in outputs {
        let (sum, found) = (checksum(bytes), present(&root.join(path)));
        match found {
            // The writer's own copy of the same bytes stays theirs.
            Some(found) if found == sum && !old.contains_key(path) => continue,
            Some(found) if found == sum => {}
            Some(found) if !overwrites && !is_ours(path, &found) => foreign.push(path.as_str()),
            _ => changed.push((path.as_str(), &**bytes)),
        }
        new.insert(path.clone(), BTreeSet::from([sum]));
    }
    if !foreign.is_empty() {
        return Err(FOREIGN_FILES.with(language, &[&root.display(), &foreign.join(", ")]));
    }
    let (mut stale, mut remarks) = (Vec::new(), Vec::new());
    for path in old.keys().filter(|path| !new.contains_key(*path)) {
        match present(&root.join(path)) {
            Some(found) if is_ours(path, &found) => stale.push(path.as_str()),
            Some(_) => remarks.push(EDITED_LEFTOVER.with(language, &[&root.join(path).display()])),
            None => {}
        }
    }
    commit(root, &old, &new, &changed, &stale)
        .map_err(|fault| UNWRITABLE.with(language, &[&root.display(), &fault]))?;
    Ok(remarks)
}

fn commit(root: &Path, old: &Manifest, new: &Manifest, changed: &[(&str, &[u8])], stale: &[&str]) -> io::Result<()> {
    let mut update = FolderUpdate::new(root)?;
    // Should the process be killed half-way, the next export knows both versions as ours.
    let mut both = old.clone();
    new.iter().for_each(|(path, sums)| both.entry(path.clone()).or_default().extend(sums.iter().cloned()));
    write_manifest(&mut update, &both)?;
    // First, since on some systems a new name may differ from a stale one only by case.
    for path in stale {
        update.remove(path)?;
        // Ren'Py would go on running the compiled copy of a script.
        if path.ends_with(".rpy") {
            update.remove(format!("{path}c"))?;
        }
    }
    changed.iter().try_for_each(|(path, bytes)| update.write(path, bytes))?;
    write_manifest(&mut update, new)?;
    update.commit()
}
