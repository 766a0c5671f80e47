//! Carrying out a request.

use std::path::{Path, PathBuf};

use irloom::pipeline::{Observer, Pipeline, StepKind};
use irloom::{Context, Diagnostic, Diagnostics, Ir, Severity};
use irloom_dialects::input::Language;
use irloom_dialects::player::Player;
use irloom_dialects::vnmodel::{self, Review, review};

use super::places::{Landmarks, Place};
use super::report::{Message, Note, Outcome, Report};
use super::request::{NO_SCRIPT, Request, Task, asset_kind, reader, reader_for};
use super::{language, stages};
use crate::common::arguments::{is_same_file, replaced_extension};

/// Builds, checks or draws a story. It writes the task's output and prints nothing; all else is in the report.
///
/// A folder in place of the scripts stands for the project in it, with the settings of its `vn.toml`.
pub fn build(request: Request) -> Report {
    let mut session = Session::new(request);
    let outcome = session.run(None);
    if let Some(story) = &session.story {
        session.reported.extend(Player::new(story, session.language).left_out());
    }
    session.report(outcome)
}

pub(super) struct Session {
    context: Context,
    request: Request,
    language: Language,
    pub(super) reported: Diagnostics,
    landmarks: Landmarks,
    parts: Option<String>,
    pub(super) story: Option<Ir>,
}

/// What Word and LibreOffice keep beside an open document, which `*.docx` picks up too.
fn is_lock_file(script: &Path) -> bool {
    let name = script.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("~$") || name.starts_with(".~lock.")
}

impl Session {
    pub(super) fn new(mut request: Request) -> Self {
        if !request.scripts.iter().all(|script| is_lock_file(script)) {
            request.scripts.retain(|script| !is_lock_file(script));
        }
        let given = request.options.get("language").and_then(|code| code.parse().ok());
        let language = given.or_else(language::of_system).unwrap_or_default();
        let reported = request.open_project(language);
        Self {
            context: Context::with_search_paths(request.registry.clone(), request.search_paths.iter().cloned()),
            language,
            request,
            reported,
            landmarks: Landmarks::default(),
            parts: None,
            story: None,
        }
    }

    /// `observer` sees the documents, and the IR after each pass.
    pub(super) fn run(&mut self, observer: Option<&mut dyn Observer>) -> Outcome {
        if self.reported.iter().any(|report| report.severity == Severity::Error) {
            return Outcome::Failed;
        }
        if let Err(fault) = self.check() {
            self.reported.extend([fault]);
            return Outcome::Refused;
        }
        match self.read().and_then(|documents| self.finish(documents, observer)) {
            Ok(()) => Outcome::Done,
            Err(faults) => {
                self.reported.extend(faults);
                Outcome::Failed
            }
        }
    }

    fn check(&self) -> Result<(), Diagnostic> {
        let request = &self.request;
        let refuse =
            |path: &Path, advice: [&str; 3]| Err(format!("{}{}", path.display(), self.language.pick(advice)).into());
        if let Some(script) = request.scripts.iter().find(|script| reader(script).is_none()) {
            return refuse(script, NO_SCRIPT);
        }
        if let Some(folder) = request.search_paths.iter().find(|folder| !folder.is_dir()) {
            return refuse(folder, [" is not a folder", " 不是文件夹", " 不是資料夾"]);
        }
        let files_of =
            |kind| request.extras.iter().filter(move |extra| extra.step.kind() == kind).map(|extra| &extra.argument);
        for output in request.task.output().into_iter().chain(files_of(StepKind::Backend).map(PathBuf::as_path)) {
            let replaced = replaced_extension(output).unwrap_or_default();
            let is_input = |input: &PathBuf| is_same_file(input, output);
            if reader_for(&replaced).is_some()
                || request.scripts.iter().chain(files_of(StepKind::Frontend)).any(is_input)
            {
                return refuse(
                    output,
                    [" is a script; name another output", " 是剧本；请指定别的输出文件", " 是劇本；請指定別的輸出檔案"],
                );
            }
            if asset_kind(&replaced).is_some() {
                let advice = [
                    " is a picture, a sound or a font; name another output",
                    " 是素材；请指定别的输出文件",
                    " 是素材；請指定別的輸出檔案",
                ];
                return refuse(output, advice);
            }
        }
        // Any reader will do to say what the first stage is given.
        stages::add(self.pipeline()?.add("txt")?, &request.task, &request.extras)
    }

    fn pipeline<'o>(&self) -> Result<Pipeline<'o>, Diagnostic> {
        let mut pipeline = Pipeline::new(&self.context);
        pipeline.on_start = self.request.on_start;
        for (name, value) in &self.request.options {
            pipeline.set_option(name, value)?;
        }
        pipeline.set_option("language", &self.language.to_string())?;
        Ok(pipeline)
    }

    /// Reads the scripts. Unless a language was asked for, they decide that of the messages.
    fn read(&mut self) -> Result<Ir, Diagnostics> {
        let mut pipeline = self.pipeline()?;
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
                return self.read();
            }
        }
        self.reported.extend(outcome.reported);
        outcome.result
    }

    fn finish(&mut self, documents: Ir, observer: Option<&mut dyn Observer>) -> Result<(), Diagnostics> {
        let mut pipeline = self.pipeline()?;
        stages::add(&mut pipeline, &self.request.task, &self.request.extras)?;
        if let Some(observer) = observer {
            pipeline.observe(observer);
        }
        let outcome = pipeline.observe(&mut self.landmarks).run_on(documents);
        self.reported.extend(outcome.reported);
        let story = outcome.result?;
        match self.request.task {
            _ if !story.root().is::<vnmodel::Story>(&story) => {}
            Task::Check => self.review(story)?,
            Task::Play => self.story = Some(story),
            _ => {}
        }
        Ok(())
    }

    fn review(&mut self, story: Ir) -> Result<(), Diagnostics> {
        let Review { mut findings, parts, .. } = review(&story, self.language);
        if self.request.options.contains_key("strict") {
            findings.iter_mut().for_each(|finding| finding.severity = Severity::Error);
        }
        self.reported.extend(findings);
        self.parts = Some(parts);
        // This tells what the engine cannot take.
        let outcome = self.pipeline()?.add("renpy-codegen")?.run_on(story);
        self.reported.extend(outcome.reported);
        outcome.result.map(drop)
    }

    pub(super) fn report(self, outcome: Outcome) -> Report {
        let place = |location| self.landmarks.place(&self.context, location);
        let files: Vec<String> = self.request.scripts.iter().map(|script| script.display().to_string()).collect();
        let order = |place: &Option<Place>| match place {
            Some(place) => (files.iter().position(|file| *file == place.file).unwrap_or(files.len()), place.number),
            None => (usize::MAX, 0),
        };
        let message = |report: &Diagnostic| Message {
            severity: report.severity,
            text: report.message.clone(),
            details: report.notes.iter().map(|note| note.message.clone()).collect(),
            place: place(report.location),
        };
        let mut messages: Vec<Message> = self.reported.iter().map(message).collect();
        messages.sort_by_cached_key(|message| order(&message.place));
        let notes = self.landmarks.notes.iter().map(|(location, kind, text)| Note {
            kind: *kind,
            text: text.clone(),
            place: place(*location),
        });
        let mut notes: Vec<Note> = notes.collect();
        notes.sort_by_cached_key(|note| order(&note.place));
        Report { outcome, language: self.language, messages, notes, parts: self.parts, story: self.story }
    }
}
