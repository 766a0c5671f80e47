//! `vn`: builds, checks and draws a story, for writers.

mod command_line;
mod language;
mod report;
mod stages;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use irloom::pipeline::{Pipeline, StepKind};
use irloom::{Context, Diagnostic, Diagnostics, Ir, Registry, Severity};
use irloom_dialects::input::Language;

use self::command_line::{Request, Task};
use crate::common::arguments::{is_same_file, refuse};
use crate::common::plugins::Plugins;
use crate::common::terminal::{FAULTY_COMMAND_LINE, FAULTY_INPUT, on_threads, say};
use crate::common::{interrupt, progress};

/// The whole of a `vn`. The registry must hold the story dialects. It handles the process's interrupts.
pub fn main(registry: Registry) -> ExitCode {
    run(registry, std::env::args_os())
}

/// [`main`] with these arguments, the first of which is the program's name.
pub fn run(registry: Registry, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let (registry, plugins) = match Plugins::load(registry) {
        Ok(loaded) => loaded,
        Err(fault) => return refuse(fault),
    };
    let request = match command_line::parse(&registry, &plugins, arguments.into_iter().map(Into::into).collect()) {
        Ok(request) => request,
        Err(status) => return status,
    };
    interrupt::guard_outputs();
    let context = Context::with_search_paths(registry, request.search_paths.iter().cloned());
    let given = request.options.get("language").and_then(|code| code.parse().ok());
    let mut session = Session { context, request, language: given.or_else(language::of_system).unwrap_or_default() };
    on_threads(1, || session.run())
}

struct Session {
    context: Context,
    request: Request,
    language: Language,
}

/// The frontend for a script. An old Word file goes to the one that can say what to do about it.
fn reader(script: &Path) -> Option<&'static str> {
    match script.extension()?.to_ascii_lowercase().to_str()? {
        "docx" | "docm" | "doc" | "wps" => Some("docx"),
        "odt" => Some("odf"),
        "md" | "markdown" => Some("md"),
        "txt" | "text" => Some("txt"),
        _ => None,
    }
}

/// What Word and LibreOffice keep beside an open document, which `*.docx` picks up too.
fn is_lock_file(script: &Path) -> bool {
    script
        .file_name()
        .map(|name| name.to_string_lossy())
        .is_some_and(|name| name.starts_with("~$") || name.starts_with(".~lock."))
}

impl Session {
    fn run(&mut self) -> u8 {
        // Any reader will do to say what the first stage is given.
        let check_stages = |own: &Self| stages::add(own.pipeline().add("txt")?, &own.request.task, &own.request.extras);
        if let Err(fault) = self.check_paths().and_then(|()| check_stages(self)) {
            report::show(&self.context, &fault.into(), self.language);
            return FAULTY_COMMAND_LINE;
        }
        let mut reported = Diagnostics::new();
        let result = self.read(&mut reported).and_then(|documents| self.finish(documents, &mut reported));
        let has_failed = result.map_err(|faults| reported.extend(faults)).is_err();
        report::show(&self.context, &reported, self.language);
        let count = |severity| reported.iter().filter(|report| report.severity == severity).count();
        let problems = count(Severity::Error) + count(Severity::Warning);
        let is_check = matches!(self.request.task, Task::Check);
        if !has_failed {
            say(&report::conclusion(&self.request.task, problems, self.language));
        }
        if has_failed || count(Severity::Error) > 0 || is_check && problems > 0 { FAULTY_INPUT } else { 0 }
    }

    fn check_paths(&mut self) -> Result<(), Diagnostic> {
        let (request, language) = (&mut self.request, self.language);
        if !request.scripts.iter().all(|script| is_lock_file(script)) {
            request.scripts.retain(|script| !is_lock_file(script));
        }
        let refuse =
            |path: &Path, advice: [&str; 3]| Err(format!("{}{}", path.display(), language.pick(advice)).into());
        if let Some(script) = request.scripts.iter().find(|script| reader(script).is_none()) {
            let advice = [
                " is no script; save it as .docx, .odt, .md or .txt",
                " 不是剧本；请另存为 .docx、.odt、.md 或 .txt",
                " 不是劇本；請另存為 .docx、.odt、.md 或 .txt",
            ];
            return refuse(script, advice);
        }
        if let Some(folder) = request.search_paths.iter().find(|folder| !folder.is_dir()) {
            return refuse(folder, [" is not a folder", " 不是文件夹", " 不是資料夾"]);
        }
        let files_of =
            |kind| request.extras.iter().filter(move |extra| extra.step.kind() == kind).map(|extra| &extra.argument);
        let is_script = |output: &&PathBuf| {
            request.scripts.iter().chain(files_of(StepKind::Frontend)).any(|script| is_same_file(script, output))
        };
        let own = if let Task::Build(output) | Task::Graph(output) = &request.task { Some(output) } else { None };
        own.into_iter().chain(files_of(StepKind::Backend)).find(is_script).map_or(Ok(()), |output| {
            let advice =
                [" is a script; name another output", " 是剧本；请指定别的输出文件", " 是劇本；請指定別的輸出檔案"];
            refuse(output, advice)
        })
    }

    fn pipeline(&self) -> Pipeline<'static> {
        let mut pipeline = Pipeline::new(&self.context);
        pipeline.on_start = progress::of_steps;
        pipeline.settings.options = self.request.options.clone();
        pipeline.settings.options.insert("language".to_owned(), self.language.to_string());
        pipeline
    }

    /// Reads the scripts. Unless a language was asked for, they decide that of the messages.
    fn read(&mut self, reported: &mut Diagnostics) -> Result<Ir, Diagnostics> {
        let mut pipeline = self.pipeline();
        for script in &self.request.scripts {
            if !script.is_file() {
                let advice = self.language.pick([": there is no such file", "：找不到这个文件", "：找不到這個檔案"]);
                return Err(format!("{}{advice}", script.display()).into());
            }
            pipeline.add_with_argument(reader(script).unwrap_or("txt"), script)?;
        }
        for reader in self.request.extras.iter().filter(|extra| extra.is_reader()) {
            pipeline.add_step(reader.step.clone(), &reader.argument)?;
        }
        let outcome = pipeline.run();
        let may_guess = self.language == Language::English && !self.request.options.contains_key("language");
        if let Some(own) = outcome.result.as_ref().ok().filter(|_| may_guess).and_then(language::of_scripts) {
            self.language = own;
            if !outcome.reported.is_empty() {
                return self.read(reported);
            }
        }
        reported.extend(outcome.reported);
        outcome.result
    }

    fn finish(&self, documents: Ir, reported: &mut Diagnostics) -> Result<(), Diagnostics> {
        let mut pipeline = self.pipeline();
        stages::add(&mut pipeline, &self.request.task, &self.request.extras)?;
        let outcome = pipeline.run_on(documents);
        reported.extend(outcome.reported);
        outcome.result.map(drop)
    }
}
