//! The state of turning one document into one file.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use irloom::prelude::*;

use super::conditions::OpenIfs;
use crate::story::common::language::{Language, Message, Mistake};
use crate::story::common::paths::{permitted_folder, stays_inside};
use crate::story::common::regions::copy;
use crate::story::common::text::{MEDIA_MARK, clean_name};
use crate::story::input::{Document, Note, NoteKind};
use crate::story::vnast::media::Library;
use crate::story::vnast::ops::{File, Function, SetMode, Statement};

/// How a line stands on the page, unless it is an ordinary paragraph.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    /// In a list, a table or a quotation. It is narration unless a known speaker stands before its words.
    Apart,
    /// The same, but a name alone may also speak the next line, as in a screenplay.
    Centred,
    /// Centred under a picture.
    Caption,
}

/// What all the documents leave for later.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) notes: Vec<(Location, NoteKind, String)>,
    /// By the line's op.
    pub(super) settings: HashMap<Op, Setting>,
}

pub(super) struct Parser<'a> {
    pub(super) source: &'a Ir,
    pub(super) out: Builder<'a>,
    step: &'a StepContext<'a>,
    pub(super) findings: &'a mut Findings,
    pub(super) language: Language,
    pub(super) library: Library,
    pub(super) file: File,
    /// The document's name, made fit for a file.
    title: String,
    /// By the code of the report of a clash, and by name.
    pub(super) declared: HashSet<(&'static str, String)>,
    /// Whether a function has been started outside any menu.
    pub(super) has_chapters: bool,
    pub(super) menu_depth: usize,
    pub(super) open_ifs: OpenIfs,
}

impl<'a> Parser<'a> {
    pub(super) fn new(
        source: &'a Ir,
        document: Document,
        mut out: Builder<'a>,
        step: &'a StepContext<'a>,
        findings: &'a mut Findings,
    ) -> Self {
        let title = document.title.get(source).replace(|c: char| c.is_control() || "/\\:".contains(c), "_");
        let title = if stays_inside(&title) { title } else { "story".to_owned() };
        let file = File::build(out.set_location(document.location(source)), title.as_str());
        out.set_point(InsertPoint::End(file.prologue.block(&out)));
        let language = Language::of(step);
        let folder = document.folder.get(source).and_then(|named| permitted_folder(&named, source));
        let library = Library::new(source, language, folder.as_deref());
        Self {
            source,
            out,
            step,
            findings,
            language,
            library,
            file,
            title,
            declared: HashSet::new(),
            has_chapters: false,
            menu_depth: 0,
            open_ifs: OpenIfs::default(),
        }
    }

    pub(super) fn mistake(&self, message: &Message, arguments: &[&dyn Display]) -> Mistake {
        message.with(self.language, arguments)
    }

    pub(super) fn report(&mut self, mistake: &Mistake) {
        mistake.record(&mut self.out, self.step);
    }

    /// The value, or else nothing and a report.
    pub(super) fn checked<T>(&mut self, result: Result<T, Mistake>) -> Option<T> {
        result.map_err(|mistake| self.report(&mistake)).ok()
    }

    pub(super) fn note(&mut self, kind: NoteKind, text: &str) {
        let text = clean_name(&text.replace(MEDIA_MARK, ""));
        if !text.is_empty() {
            self.findings.notes.push((self.out.location(), kind, text));
        }
    }

    /// Carries over a note, a comment or an error.
    pub(super) fn metadata(&mut self, op: Op) {
        match op.cast::<Note>(self.source) {
            Some(note) => self.findings.notes.push((
                op.location(self.source),
                note.mark.get(self.source),
                note.text.get(self.source),
            )),
            None => copy(self.source, op, &mut self.out),
        }
    }

    /// Makes a chapter, named after the document, of the story that stands before any other.
    pub(super) fn gather_opening(&mut self) {
        let out = &mut self.out;
        let ops: Vec<Op> = self.file.prologue.ops(out).collect();
        let is_story = |op: &Op| op.cast::<Statement>(out).is_some_and(Statement::is_story);
        let Some(first) = ops.iter().position(is_story) else { return };
        // What stands before the story holds for all the chapters of the document, and so does its last mode.
        let moved = &ops[if self.has_chapters { first } else { 0 }..];
        let last_mode = moved.iter().rev().find_map(|op| op.cast::<SetMode>(out));
        if let Some(mode) = last_mode.filter(|_| self.has_chapters) {
            let chapters: Vec<Function> = self.file.functions.ops(out).filter_map(|op| op.cast(out)).collect();
            let kind = mode.mode.get(out);
            let speakers = mode.speakers.get(out);
            for chapter in chapters {
                let start = InsertPoint::start_of(out, chapter.body.block(out));
                let location = mode.location(out);
                SetMode::builder(out.set_point(start).set_location(location), kind).speakers(speakers.clone()).build();
            }
        }
        let start = InsertPoint::start_of(out, self.file.functions.block(out));
        let location = self.file.location(out);
        out.set_point(start).set_location(location);
        let opening = Function::builder(out, self.title.as_str()).chapter(true).opening(true).build();
        let body = opening.body.block(out);
        moved.iter().for_each(|op| op.move_to(out, InsertPoint::End(body)));
    }
}
