//! The flags that say how `.ir` text is read, and which dialects are loaded for it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgMatches};
use irloom::io::Input;
use irloom::syntax::ParseOptions;
use irloom::{Context, Diagnostics, Ir, Registry};

use crate::common::arguments::{flag, paths, paths_given, refuse};
use crate::common::terminal::{FAULTY_INPUT, show};

/// The line between the pieces of `--split-input-file`.
pub(crate) const SPLIT_MARKER: &str = "// -----";

pub(crate) struct Reading {
    pub(crate) options: ParseOptions,
    search_paths: Vec<PathBuf>,
    dialect_files: Vec<PathBuf>,
}

impl Reading {
    pub(crate) fn flags() -> [Arg; 3] {
        [
            flag("allow-unregistered-dialect", "Keep ops, types and attributes of unknown dialects as they are"),
            paths("load-dialect", "FILE", "Add the dialects that this .ir file defines; may be repeated"),
            paths("searchpath", "DIR", "A folder in which the input may name files, besides its own"),
        ]
    }

    pub(crate) fn new(matches: &ArgMatches) -> Result<Self, ExitCode> {
        let search_paths = paths_given(matches, "searchpath");
        if let Some(folder) = search_paths.iter().find(|folder| !folder.is_dir()) {
            return Err(refuse(format!("the search path `{}` is not a folder", folder.display())));
        }
        let options = ParseOptions::new().with_allow_unregistered(matches.get_flag("allow-unregistered-dialect"));
        Ok(Self { options, search_paths, dialect_files: paths_given(matches, "load-dialect") })
    }

    /// The files that these flags read.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.dialect_files.iter().map(PathBuf::as_path)
    }

    /// `registry` with the dialects to be loaded; or the exit status, once their faults have been shown.
    pub(crate) fn extend(&self, registry: Registry) -> Result<Registry, u8> {
        self.files().try_fold(registry, |registry, file| {
            let context = self.context(registry.clone());
            let load = || -> Result<Registry, Diagnostics> {
                let text = Input::read(file)?.into_text(&context)?;
                registry.with_definitions(&Ir::parse_unverified(&context, &text, &ParseOptions::new())?)
            };
            load().map_err(|faults| show(&context, &faults)).or(Err(FAULTY_INPUT))
        })
    }

    pub(crate) fn context(&self, registry: Registry) -> Context {
        Context::with_search_paths(registry, self.search_paths.iter().cloned())
    }
}
