//! Steps that other programs provide: the executables in the folder that `IRLOOM_PLUGINS` names.

mod description;
mod process;
mod step;

use std::path::{Path, PathBuf};

use irloom::pipeline::{Step, StepOption};
use irloom::{Diagnostic, Location, Registry};

use self::description::{Description, StepDescription};
use crate::terminal::{reason, show_alone};

const VARIABLE: &str = "IRLOOM_PLUGINS";

/// The steps that plugins added to a registry.
#[derive(Default)]
pub(crate) struct Plugins {
    /// Each step's name, and its plugin's.
    steps: Vec<(String, String)>,
}

/// One executable.
#[derive(Clone)]
struct Plugin {
    path: PathBuf,
    name: String,
}

impl Plugins {
    /// Asks each plugin for its steps, and adds them. They may not take the flags that a program has of its own.
    pub(crate) fn load(mut registry: Registry) -> Result<(Registry, Plugins), Diagnostic> {
        let mut plugins = Plugins::default();
        let Some(folder) = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty()) else {
            return Ok((registry, plugins));
        };
        let reserved = crate::opt::reserved_flags();
        for plugin in executables(Path::new(&folder))? {
            let blame = |fault: String| {
                let advice =
                    format!("mend {}, or move it out of the folder that {VARIABLE} names", plugin.path.display());
                Diagnostic::from(format!("the plugin `{}` {fault}", plugin.name)).with_help(advice)
            };
            for step in plugin.describe().and_then(|reply| Description::parse(&reply)).map_err(blame)?.steps {
                plugins.check_flags(&registry, &reserved, &step).map_err(blame)?;
                plugins.steps.push((step.name.clone(), plugin.name.clone()));
                let step = step::new(&registry, plugin.clone(), step);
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

    /// Steps may share an option, if they agree on whether it has a value.
    fn check_flags(&self, registry: &Registry, reserved: &[String], new: &StepDescription) -> Result<(), String> {
        let options = new.options.iter().map(|option| (&option.name, Some(option.value.is_some())));
        for (name, has_value) in [(&new.name, None)].into_iter().chain(options) {
            let clashes =
                |option: &StepOption| option.name() == name && Some(option.value_name().is_some()) != has_value;
            let rival = registry.steps().iter().find(|step| step.name() == name || step.options().iter().any(clashes));
            if rival.is_some() || reserved.contains(name) {
                let owner = rival.and_then(|rival| self.plugin_of(rival));
                let owner = owner.map_or("irloom".to_owned(), |plugin| format!("the plugin `{plugin}`"));
                return Err(format!("declares `--{name}`, which {owner} has already"));
            }
        }
        Ok(())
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
