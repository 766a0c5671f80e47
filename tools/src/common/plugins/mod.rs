//! Steps that other programs provide: the executables in the folder that `IRLOOM_PLUGINS` names.

mod description;
mod process;
mod step;

use std::path::Path;

use irloom::pipeline::{Step, StepOption};
use irloom::{Diagnostic, Location, Registry};

use self::description::Description;
use self::process::{Plugin, VARIABLE};
use super::flags::{Clash, first_clash};
use crate::common::terminal::{reason, show_alone};

/// The flags that only one of the programs has, besides the fixed ones.
const RESERVED: [&str; 2] = ["view", "after"];

/// The steps that plugins added to a registry.
#[derive(Default)]
pub(crate) struct Plugins {
    /// Each step's name, and its plugin's.
    steps: Vec<(String, String)>,
}

impl Plugins {
    /// Asks each plugin for its steps, and adds them. They may not take the flags that a program has of its own.
    pub(crate) fn load(mut registry: Registry) -> Result<(Registry, Plugins), Diagnostic> {
        let mut plugins = Plugins::default();
        let Some(folder) = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty()) else {
            return Ok((registry, plugins));
        };

        for plugin in executables(Path::new(&folder))? {
            let blame = |fault: String| {
                let advice =
                    format!("mend {}, or move it out of the folder that {VARIABLE} names", plugin.path.display());
                Diagnostic::from(format!("the plugin `{}` {fault}", plugin.name)).with_help(advice)
            };
            for step in plugin.describe().and_then(|reply| Description::parse(&reply)).map_err(blame)?.steps {
                let step = step::new(&registry, plugin.clone(), step);
                plugins.check_flags(&registry, &step).map_err(blame)?;
                plugins.steps.push((step.name().to_owned(), plugin.name.clone()));
                registry = registry.with_step(step);
            }
        }
        Ok((registry, plugins))
    }

    /// The heading in `--help` of a plugin's step.
    pub(crate) fn heading(&self, step: &Step) -> Option<String> {
        self.plugin_of(step).map(|plugin| format!("Steps of the plugin {plugin}"))
    }

    fn plugin_of(&self, step: &Step) -> Option<&str> {
        self.steps.iter().find(|(name, _)| name == step.name()).map(|(_, plugin)| plugin.as_str())
    }

    fn check_flags(&self, registry: &Registry, new: &Step) -> Result<(), String> {
        let mut own = new.options().iter().map(StepOption::name).chain([new.name()]);
        let reserved = own.find(|flag| RESERVED.contains(flag)).map(|flag| Clash { flag, owner: None });
        let Some(Clash { flag, owner }) = first_clash(new, registry.steps()).or(reserved) else { return Ok(()) };
        let owner = owner
            .and_then(|owner| self.plugin_of(owner))
            .map_or("irloom".to_owned(), |plugin| format!("the plugin `{plugin}`"));
        Err(format!("declares `--{flag}`, which {owner} has already"))
    }
}

/// In the order of their names. Hidden files and editors' backups are passed over.
fn executables(folder: &Path) -> Result<Vec<Plugin>, Diagnostic> {
    let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries
        .map_err(|fault| format!("cannot list `{}`, which {VARIABLE} names: {}", folder.display(), reason(&fault)))?;
    let plugin =
        |entry: std::fs::DirEntry| Plugin { path: entry.path(), name: entry.file_name().display().to_string() };
    let mut plugins: Vec<Plugin> = entries.into_iter().map(plugin).collect();
    plugins.sort_by(|first, second| first.path.cmp(&second.path));
    plugins.retain(|Plugin { path, name }| {
        if name.starts_with('.') || name.ends_with('~') || !path.is_file() {
            return false;
        }
        let is_executable = is_executable(path);
        if !is_executable && is_script(path) {
            show_alone(Diagnostic::warning(Location::UNKNOWN, format!("the plugin `{name}` is not executable")));
        }
        is_executable
    });
    Ok(plugins)
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    std::fs::File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start)).is_ok()
        && start == *b"#!"
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| std::os::unix::fs::MetadataExt::mode(&found) & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(path: &Path) -> bool {
    path.extension().is_some_and(|found| ["exe", "bat", "cmd"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}
