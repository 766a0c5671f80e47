//! Exporting. It runs `vn build` as the page shows it, so that a plugin's words reach the log and its crash ends nothing else.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use irloom_dialects::input::Language;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::Studio;
use crate::common::terminal::reason;
use crate::vn::command_line::STEP_MARK;
use crate::vn::project::{Project, is_script, resolved};
use crate::vn::request::Task;
use crate::vn::stages;

const PLUGINS_VARIABLE: &str = "IRLOOM_PLUGINS";
const LONGEST_LOG: usize = 200_000;

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Target {
    Web,
    Renpy,
}

#[derive(Serialize)]
pub(super) struct Export {
    target: Target,
    output: String,
    steps_done: usize,
    steps: usize,
    log: String,
    /// Absent while it runs.
    has_succeeded: Option<bool>,
}

/// A path that no program takes for a flag.
fn as_argument(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.to_owned() }
}

fn output(project: &Project, target: Target, language: Language) -> Result<String, String> {
    let advice = [
        "The export folder lies outside the project. Agree to it first, or choose another.",
        "导出文件夹在工程之外。请先同意使用它，或另选一个。",
        "導出資料夾在工程之外。請先同意使用它，或另選一個。",
    ];
    let folder = project.settings.export_folder.as_deref().ok_or(language.pick(advice))?;
    Ok(as_argument(&match target {
        Target::Web => format!("{folder}/game.zip"),
        Target::Renpy => format!("{folder}/renpy/game"),
    }))
}

/// For a `vn` that runs in the project's folder.
fn arguments(project: &Project, target: Target, language: Language) -> Result<Vec<String>, String> {
    let settings = &project.settings;
    let mut arguments = vec!["build".to_owned()];
    arguments.extend(project.scripts().iter().map(|script| as_argument(script)));
    if let Target::Web = target {
        arguments.extend(["--target", "web"].map(str::to_owned));
    }
    arguments.extend(["-o".to_owned(), output(project, target, language)?]);
    let is_in_subfolder = project.scripts().iter().any(|script| Path::new(script).parent() != Some(Path::new("")));
    let folders =
        is_in_subfolder.then_some(".").into_iter().chain(settings.search_paths.iter().flatten().map(String::as_str));
    let options = folders
        .map(|folder| ("searchpath", folder))
        .chain(settings.options())
        .chain(settings.font.as_deref().map(|font| ("font", font)));
    for (option, value) in options {
        if value.starts_with('-') {
            arguments.push(format!("--{option}={value}"));
        } else {
            arguments.extend([format!("--{option}"), value.to_owned()]);
        }
    }
    if language != Language::English {
        arguments.extend(["--language".to_owned(), language.to_string()]);
    }

    let unpaired = [
        "The extra flags have a quote without its partner.",
        "附加参数里有不成对的引号。",
        "附加參數裡有不成對的引號。",
    ];
    let flags = shlex::split(settings.flags.as_deref().unwrap_or_default()).ok_or(language.pick(unpaired))?;
    let steers_output =
        |flag: &&String| ["-o", "--output", "--overwrite", "--target"].iter().any(|start| flag.starts_with(start));
    if let Some(flag) = flags.iter().find(steers_output) {
        let advice = [
            " is not for the studio, which chooses the output itself and never overwrites your files.",
            " 不能在工作室里使用：输出位置由工作室决定，它也从不覆盖您的文件。",
            " 不能在工作室裡使用：輸出位置由工作室決定，它也從不覆蓋您的檔案。",
        ];
        return Err(format!("{flag}{}", language.pick(advice)));
    }
    Ok([arguments, flags].concat())
}

/// What does the same in a shell.
pub(super) fn command_line(project: &Project, target: Target, language: Language) -> Result<String, String> {
    let quoted = |word: &str| shlex::try_quote(word).map(String::from).map_err(|fault| fault.to_string());
    let mut line = format!("cd {} && ", quoted(&project.folder.to_string_lossy())?);
    if let Some(plugins) = &project.settings.plugins {
        line += &format!("{PLUGINS_VARIABLE}={} ", quoted(plugins)?);
    }
    let words: Result<Vec<String>, String> =
        arguments(project, target, language)?.iter().map(|word| quoted(word)).collect();
    Ok(format!("{line}vn {}", words?.join(" ")))
}

/// A project may have come with links where the export goes, or with a list that calls a script the export's own.
fn check_output(project: &Project, output: &Path, language: Language) -> Result<(), String> {
    let folder = resolved(&project.folder.join(project.export_folder()));
    let real = resolved(output);
    let holds_links = WalkDir::new(&real).into_iter().flatten().any(|entry| entry.path_is_symlink());
    let holds_script = project
        .scripts()
        .iter()
        .map(|script| resolved(&project.folder.join(script)))
        .any(|script| script.starts_with(&real) && is_script(&script));
    if real.starts_with(folder) && !holds_links && !holds_script {
        return Ok(());
    }
    let advice = [
        " holds a link or a script, so nothing is exported there. Choose another folder.",
        " 里有链接或剧本，因此不能导出到那里。请另选一个文件夹。",
        " 裡有連結或劇本，因此不能導出到那裡。請另選一個資料夾。",
    ];
    Err(format!("{}{}", output.display(), language.pick(advice)))
}

/// `project` has only what the user has agreed to.
pub(super) fn start(studio: &Arc<Studio>, project: &Project, target: Target, language: Language) -> Result<(), String> {
    let output = project.folder.join(output(project, target, language)?);
    check_output(project, &output, language)?;
    let unstarted = |fault: std::io::Error| format!("vn: {}", reason(&fault));
    let mut command = Command::new(std::env::current_exe().map_err(unstarted)?);
    command.args(arguments(project, target, language)?).arg("--progress").current_dir(&project.folder);
    command.envs(project.settings.plugins.iter().map(|folder| (PLUGINS_VARIABLE, folder)));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let task = if let Target::Web = target { Task::BuildWeb(output.clone()) } else { Task::Build(output.clone()) };
    let export = Export {
        target,
        output: output.to_string_lossy().into_owned(),
        steps_done: 0,
        steps: stages::of_task(&task).len() + 1,
        log: String::new(),
        has_succeeded: None,
    };
    let started = studio.change(|shared| {
        let opened = shared
            .opened
            .as_mut()
            .filter(|opened| opened.export.as_ref().is_none_or(|last| last.has_succeeded.is_some()));
        let Some(opened) = opened else { return Ok(None) };
        let child = command.spawn().map_err(unstarted)?;
        opened.export = Some(export);
        Ok::<_, String>(Some((opened.number, child)))
    })?;
    // Another export is still under way.
    let Some((number, mut child)) = started else { return Ok(()) };

    let studio = studio.clone();
    std::thread::spawn(move || {
        let update = |edit: &dyn Fn(&mut Export)| {
            studio.change_project(number, |opened| opened.export.iter_mut().for_each(edit))
        };
        for line in BufReader::new(child.stderr.take().expect("it is piped")).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            update(&|export| {
                export.steps_done += usize::from(line.starts_with(STEP_MARK));
                if export.log.len() < LONGEST_LOG {
                    export.log += &format!("{line}\n");
                }
            });
        }
        let has_succeeded = child.wait().is_ok_and(|status| status.success());
        update(&|export| export.has_succeeded = Some(has_succeeded));
    });
    Ok(())
}
