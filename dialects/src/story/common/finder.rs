//! Finding the file that a script names: beside it, on a search path, or in a folder below those.

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use irloom::{Asset, AuditError, Context};

use super::paths::{EXPORT_MANIFEST, stem_and_extension};

/// A script may lie in a home folder. Deeper files than these can still be named with their folders.
const MOST_ENTRIES: usize = 100_000;

/// The files that a name could mean.
#[derive(Default)]
pub(crate) struct Matches {
    /// Each group is as good a match as can be had before the next one is tried.
    pub(crate) groups: Vec<Vec<Asset>>,
    /// The name leads out of the permitted folders.
    pub(crate) leaves: bool,
}

struct Listed {
    /// The position of its folder among the permitted ones.
    root: usize,
    /// From that folder, with slashes.
    path: String,
}

pub(crate) struct Finder {
    context: Context,
    folder: Option<PathBuf>,
    roots: Vec<PathBuf>,
    /// By stem, in lower case.
    listing: OnceCell<BTreeMap<String, Vec<Listed>>>,
}

/// The path without the extension of its file.
fn without_extension(path: &str) -> &str {
    let extension = stem_and_extension(path).1;
    if extension.is_empty() { path } else { &path[..path.len() - extension.len() - 1] }
}

impl Finder {
    pub(crate) fn new(context: &Context, folder: Option<&Path>) -> Self {
        let roots = context.auditor().folders(folder);
        Self { context: context.clone(), folder: folder.map(Path::to_owned), roots, listing: OnceCell::new() }
    }

    /// The file at exactly this path.
    pub(crate) fn at(&self, path: &str) -> Result<Asset, AuditError> {
        let find = |path: &str| self.context.auditor().find(self.folder.as_deref(), path);
        let file = find(path)?;
        // A search path may lie below the script's folder. The file is one asset, under its shortest name.
        let names = self.roots.iter().filter_map(|root| file.path().strip_prefix(root).ok()?.to_str());
        let shortest = names.min_by_key(|name| name.len()).and_then(|name| find(name).ok());
        Ok(Asset::file(&self.context, shortest.filter(|same| same.path() == file.path()).unwrap_or(file)))
    }

    /// The files with this name, whose extension and upper folders may be left out. The best come first: those that
    /// need no further folder, by the order of the folders, and those in the same letter case.
    pub(crate) fn matches(&self, named: &str) -> Matches {
        let named = named.replace('\\', "/");
        let mut matches = Matches::default();
        match self.at(&named) {
            Ok(asset) => matches.groups.push(vec![asset]),
            Err(refusal) => matches.leaves = matches!(refusal, AuditError::Outside(_)),
        }
        let wanted = self.below_a_root(&named);
        let lower = wanted.to_lowercase();
        let mut ranked = BTreeMap::<_, Vec<Asset>>::new();
        let stems = [lower.rsplit('/').next().unwrap_or_default(), stem_and_extension(&lower).0];
        for file in stems.into_iter().filter_map(|stem| self.listing().get(stem)).flatten() {
            let ends_in = |path: &str, end: &str| {
                let upper = [path, without_extension(path)].into_iter().find_map(|form| form.strip_suffix(end))?;
                (upper.is_empty() || upper.ends_with('/')).then_some(upper.is_empty())
            };
            let Some(is_direct) = ends_in(&file.path.to_lowercase(), &lower) else { continue };
            let rank = (if is_direct { file.root } else { usize::MAX }, ends_in(&file.path, &wanted).is_none());
            match self.at(&self.roots[file.root].join(&file.path).to_string_lossy()) {
                Ok(asset) => ranked.entry(rank).or_default().push(asset),
                Err(refusal) => matches.leaves |= matches!(refusal, AuditError::Outside(_)),
            }
        }
        for mut group in ranked.into_values() {
            group.sort_by_key(|asset| asset.path(&self.context));
            group.dedup_by_key(|asset| asset.path(&self.context));
            matches.groups.push(group);
        }
        matches
    }

    /// The stems of the files that pass the test, to suggest one.
    pub(crate) fn stems(&self, is_wanted: fn(&str) -> bool) -> impl Iterator<Item = &str> {
        let paths = self.listing().values().flatten().filter(move |file| is_wanted(&file.path));
        paths.map(|file| stem_and_extension(&file.path).0)
    }

    /// The name from the permitted folder that holds it, if it starts with dots or from the root.
    fn below_a_root(&self, named: &str) -> String {
        let (folder, file) = named.split_at(named.rfind('/').map_or(0, |slash| slash + 1));
        if !folder.contains("./") && !Path::new(folder).is_absolute() {
            return named.to_owned();
        }
        let mut resolved = self.roots.iter().filter_map(|root| root.join(folder).canonicalize().ok());
        let below = resolved
            .find_map(|folder| self.roots.iter().find_map(|root| Some(folder.strip_prefix(root).ok()?.join(file))));
        below.map_or_else(|| named.to_owned(), |path| path.to_string_lossy().replace('\\', "/"))
    }

    fn listing(&self) -> &BTreeMap<String, Vec<Listed>> {
        self.listing.get_or_init(|| {
            let mut listing = BTreeMap::<_, Vec<_>>::new();
            for (root, folder) in self.roots.iter().enumerate() {
                for path in files_below(folder) {
                    listing.entry(stem_and_extension(&path).0.to_lowercase()).or_default().push(Listed { root, path });
                }
            }
            listing
        })
    }
}

/// The paths of the files below a folder, the nearest first. Hidden folders and exported games are passed over.
pub(crate) fn files_below(root: &Path) -> Vec<String> {
    let mut files = Vec::new();
    let mut pending = VecDeque::from([String::new()]);
    let mut seen = 0;
    while let Some(folder) = pending.pop_front() {
        let mut entries: Vec<_> = root.join(&folder).read_dir().into_iter().flatten().flatten().collect();
        entries.sort_by_cached_key(std::fs::DirEntry::file_name);
        seen += entries.len();
        for entry in entries {
            let Ok(name) = entry.file_name().into_string() else { continue };
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.push(format!("{folder}{name}"));
            } else if !name.starts_with('.') && !entry.path().join(EXPORT_MANIFEST).exists() {
                pending.push_back(format!("{folder}{name}/"));
            }
        }
        if seen > MOST_ENTRIES {
            break;
        }
    }
    files
}
