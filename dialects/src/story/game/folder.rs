//! Writing into a folder that also holds the writer's own files.
//!
//! A manifest lists the checksum of each file that an export wrote. Only a file that still has it is ours to replace
//! or remove.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::{fs, io};

use irloom::io::FolderUpdate;

use crate::story::common::finder::files_below;
use crate::story::common::language::{Language, Mistake};
use crate::story::common::names::numbered;
use crate::story::common::paths::{EXPORT_MANIFEST, stays_inside, stem_and_extension};
use crate::story::common::prose::is_among;
use crate::story::game::messages::{EDITED_LEFTOVER, EDITED_SCRIPT, FOREIGN_FILES, LABEL_CLASH, UNWRITABLE};

/// A path inside the export folder, and the content.
pub(crate) type Output<'a> = (String, Cow<'a, [u8]>);

/// A path has two checksums while an export is under way.
type Manifest = BTreeMap<String, BTreeSet<String>>;

fn is_script(path: &str) -> bool {
    path.ends_with(".rpy")
}

/// An editor or a version control system may change the line ends of a text file, which is no edit.
fn checksum(path: &str, bytes: &[u8]) -> String {
    let text = str::from_utf8(bytes)
        .ok()
        .filter(|_| is_script(path) || is_among(stem_and_extension(path).1, "txt html css js"));
    let text = text.map(|text| text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    let bytes = text.as_ref().map_or(bytes, String::as_bytes);
    format!("{:08x}-{}", crc32fast::hash(bytes), bytes.len())
}

/// The checksum of what is there, if anything is. A link or a folder has one that nothing matches.
fn present(root: &Path, path: &str) -> Option<String> {
    let bytes =
        if fs::symlink_metadata(root.join(path)).ok()?.is_file() { fs::read(root.join(path)).ok() } else { None };
    Some(bytes.map_or("other".to_owned(), |bytes| checksum(path, &bytes)))
}

fn read_manifest(root: &Path) -> Manifest {
    let mut manifest = Manifest::new();
    for (sum, path) in fs::read_to_string(root.join(EXPORT_MANIFEST))
        .unwrap_or_default()
        .lines()
        .filter_map(|line| line.split_once(' '))
    {
        if stays_inside(path) && sum.contains('-') {
            manifest.entry(path.to_owned()).or_default().insert(sum.to_owned());
        }
    }
    manifest
}

fn write_manifest(update: &mut FolderUpdate, manifest: &Manifest) -> io::Result<()> {
    let lines = manifest.iter().flat_map(|(path, sums)| sums.iter().map(move |sum| format!("{sum} {path}\n")));
    update.write(EXPORT_MANIFEST, lines.collect::<String>().as_bytes())
}

/// What an export will do to the folder.
#[derive(Default)]
struct Plan<'o> {
    manifest: Manifest,
    changed: Vec<(&'o str, &'o [u8])>,
    /// Ours, and no longer wanted.
    stale: Vec<&'o str>,
    /// Edited scripts that are no longer wanted.
    set_aside: Vec<&'o str>,
}

/// Writes the outputs, and removes ours that are no longer wanted. Gives remarks on those that had to stay.
pub(crate) fn write(
    root: &Path,
    outputs: &[Output<'_>],
    overwrites: bool,
    language: Language,
) -> Result<Vec<Mistake>, Mistake> {
    let unwritable = |fault: io::Error| UNWRITABLE.with(language, &[&root.display(), &fault]);
    // From here on, another export into this folder waits.
    let update = FolderUpdate::new(root).map_err(unwritable)?;
    let old = read_manifest(root);
    let is_ours = |path: &str, sum: &str| old.get(path).is_some_and(|sums| sums.contains(sum));
    let mut plan = Plan::default();
    let mut foreign = Vec::new();
    let mut remarks = Vec::new();
    for (path, bytes) in outputs {
        let sum = checksum(path, bytes);
        match present(root, path) {
            // The writer's own copy of the same bytes stays theirs.
            Some(found) if found == sum && !old.contains_key(path) => continue,
            Some(found) if found == sum => {}
            Some(found) if !overwrites && !is_ours(path, &found) => foreign.push(path.as_str()),
            _ => plan.changed.push((path, bytes)),
        }
        plan.manifest.insert(path.clone(), BTreeSet::from([sum]));
    }
    if !foreign.is_empty() {
        return Err(FOREIGN_FILES.with(language, &[&root.display(), &foreign.join(", ")]));
    }
    for path in old.keys().filter(|path| !plan.manifest.contains_key(*path)) {
        match present(root, path) {
            Some(found) if is_ours(path, &found) => plan.stale.push(path),
            Some(_) if is_script(path) && overwrites => plan.set_aside.push(path),
            Some(_) if is_script(path) => return Err(EDITED_SCRIPT.with(language, &[&root.join(path).display()])),
            Some(_) => remarks.push(EDITED_LEFTOVER.with(language, &[&root.join(path).display()])),
            // Its compiled copy may still be there.
            None => plan.stale.push(path),
        }
    }
    if let Some((script, label)) = label_clash(root, outputs, &old) {
        return Err(LABEL_CLASH.with(language, &[&root.join(script).display(), &label]));
    }
    plan.carry_out(update, root, &old).map_err(unwritable)?;
    Ok(remarks)
}

/// The labels that a script defines for the whole game.
fn labels(script: &str) -> impl Iterator<Item = &str> {
    let names = script.lines().filter_map(|line| line.strip_prefix("label ")?.split([':', '(']).next());
    names.map(str::trim).filter(|name| !name.starts_with('.'))
}

/// A script of the writer's, and a label that both it and the story define.
fn label_clash(root: &Path, outputs: &[Output<'_>], old: &Manifest) -> Option<(String, String)> {
    let scripts = || outputs.iter().filter(|(path, _)| is_script(path));
    let defined: HashSet<&str> =
        scripts().filter_map(|(_, bytes)| str::from_utf8(bytes).ok()).flat_map(labels).collect();
    let is_theirs = |path: &String| is_script(path) && !old.contains_key(path) && scripts().all(|(own, _)| own != path);
    files_below(root).into_iter().filter(is_theirs).find_map(|path| {
        let label =
            labels(&fs::read_to_string(root.join(&path)).ok()?).find(|label| defined.contains(label))?.to_owned();
        Some((path, label))
    })
}

impl Plan<'_> {
    fn carry_out(&self, mut update: FolderUpdate, root: &Path, old: &Manifest) -> io::Result<()> {
        // Should the process be killed half-way, the next export knows both versions as ours.
        let mut both = old.clone();
        self.manifest
            .iter()
            .for_each(|(path, sums)| both.entry(path.clone()).or_default().extend(sums.iter().cloned()));
        write_manifest(&mut update, &both)?;
        for path in &self.set_aside {
            let name = numbered(&format!("{path}.old"), 1, |name| root.join(name).exists());
            update.write(name, &fs::read(root.join(path))?)?;
        }
        // First, since on some systems a new name may differ from a stale one only by case.
        for path in self.stale.iter().chain(&self.set_aside) {
            update.remove(path)?;
            // Ren'Py would go on running the compiled copy of a script.
            if is_script(path) {
                update.remove(format!("{path}c"))?;
            }
        }
        self.changed.iter().try_for_each(|(path, bytes)| update.write(path, bytes))?;
        write_manifest(&mut update, &self.manifest)?;
        update.commit()
    }
}
