//! `--vnparse`: gives commands their meaning, splits say lines and groups functions.

mod arguments;
mod commands;
mod declarations;
mod images;
mod say_line;
mod settings;

use std::fmt::Display;

use irloom::prelude::*;

use super::media::{Library, MediaKind};
use super::ops::{File, Function, Say, ShowPicture, Sound, Statement, Story};
use crate::story::common::language::{Message, Mistake, reporting};
use crate::story::common::paths::{permitted_folder, stays_inside};
use crate::story::common::regions::copy;
use crate::story::common::text::{Cutter, MEDIA_MARK, SharedText, clean_name, trim};
use crate::story::input::ops::Content;
use crate::story::input::{Document, Documents, Language, Paragraph, SpecialBlock};

#[cfg(feature = "vnmodel")]
pub(crate) use arguments::parse_size;

pub(super) fn step() -> Step {
    let step = Step::pass("vnparse", "Read documents and their commands as a story", run);
    reporting(step).takes::<Documents>().gives::<Story>()
}

/// Turns one document into one file.
struct Parser<'a> {
    source: &'a Ir,
    out: Builder<'a>,
    step: &'a StepContext<'a>,
    language: Language,
    library: Library,
    file: File,
    declared: std::collections::HashSet<(&'static str, String)>,
    /// Whether a function has been started outside any menu.
    has_functions: bool,
    menu_depth: usize,
}

fn run(ir: &mut Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let mut new = Ir::new(ir);
    let story = Story::build(&mut Builder::detached(&mut new));
    new.set_root(*story);
    let files = story.files.block(&new);
    for op in ir.root().region(ir, 0).ops(ir) {
        let mut out = Builder::at_end(&mut new, files);
        let Some(document) = op.cast::<Document>(ir) else {
            copy(ir, op, &mut out);
            continue;
        };
        let title = document.title.get(ir).replace(|c: char| c.is_control() || "/\\:".contains(c), "_");
        let title = if stays_inside(&title) { title } else { "story".to_owned() };
        let file = File::build(out.set_location(document.location(ir)), title.as_str());
        out.set_point(InsertPoint::End(file.prologue.block(&out)));
        let language = Language::of(step);
        let library =
            Library::new(ir, language, document.folder.get(ir).and_then(|named| permitted_folder(&named, ir)));
        let declared = Default::default();
        let mut parser =
            Parser { source: ir, out, step, language, library, file, declared, has_functions: false, menu_depth: 0 };
        document.body.ops(ir).for_each(|op| parser.content(op));
        parser.wrap_in_function(&title);
    }
    *ir = new;
    Ok(())
}

impl Parser<'_> {
    fn mistake(&self, message: &Message, arguments: &[&dyn Display]) -> Mistake {
        message.with(self.language, arguments)
    }

    fn report(&mut self, mistake: &Mistake) {
        mistake.record(&mut self.out, self.step);
    }

    /// The value, or else nothing and a report.
    fn checked<T>(&mut self, result: Result<T, Mistake>) -> Option<T> {
        result.map_err(|mistake| self.report(&mistake)).ok()
    }

    fn content(&mut self, op: Op) {
        self.out.set_location(op.location(self.source));
        match op.cast::<Content>(self.source) {
            Some(Content::Paragraph(paragraph)) => self.paragraph(paragraph),
            Some(Content::Command(command)) => self.command(command),
            // What belongs to no command is how writers keep titles and notes.
            Some(_) => {}
            None => copy(self.source, op, &mut self.out),
        }
    }

    /// A document with a story but no function is one function.
    fn wrap_in_function(&mut self, title: &str) {
        let (out, prologue) = (&mut self.out, self.file.prologue);
        let has_story = prologue.ops(out).any(|op| op.cast::<Statement>(out).is_some_and(Statement::is_story));
        if has_story && !self.has_functions {
            let (start, location) =
                (InsertPoint::start_of(out, self.file.functions.block(out)), self.file.location(out));
            let body = Function::build(out.set_point(start).set_location(location), title).body.block(out);
            prologue.block(out).move_ops_to(out, InsertPoint::End(body));
        }
    }

    fn paragraph(&mut self, paragraph: Paragraph) {
        let whole = SharedText::of(paragraph.text, self.source);
        if paragraph.media.count(self.source) == 0 {
            return self.say(&whole, None);
        }
        let plain = whole.plain();
        let (mut text, mut start, mut whole) = (Text::new(), 0, Cutter::new(&whole));
        let (mut before, mut voice, mut after) = (Vec::new(), None, Vec::new());
        for ((mark, _), asset) in plain.match_indices(MEDIA_MARK).zip(paragraph.media.iter(self.source)) {
            let follows_text = !trim(&plain[start..mark]).is_empty();
            text.append(&whole.cut(start..mark));
            start = mark + MEDIA_MARK.len_utf8();
            if follows_text && voice.is_none() && self.library.kind(asset) == Some(MediaKind::Sound) {
                voice = Some(asset);
            } else if follows_text || voice.is_some() || !after.is_empty() {
                after.push(asset);
            } else {
                before.push(asset);
            }
        }
        text.append(&whole.cut(start..plain.len()));
        let mut last_picture = None;
        for asset in before {
            last_picture = self.media(asset).or(last_picture);
        }
        self.say(&text, voice);
        for asset in after {
            last_picture = self.media(asset).or(last_picture);
        }
        let block = paragraph.next(self.source).and_then(|next| next.cast::<SpecialBlock>(self.source));
        if let Some((picture, caption)) = last_picture.zip(block.and_then(|block| block.lines.iter(self.source).next()))
        {
            let names = caption.splitn(2, [':', '：']).map(clean_name).filter(|name| !name.is_empty());
            picture.caption.set(&mut self.out, names.collect::<Vec<_>>());
        }
    }

    fn media(&mut self, asset: Asset) -> Option<ShowPicture> {
        if self.library.kind(asset) == Some(MediaKind::Sound) {
            Sound::build(&mut self.out, asset);
            return None;
        }
        let picture = self.library.picture(asset, true);
        self.checked(picture).map(|picture| ShowPicture::build(&mut self.out, picture))
    }

    fn say(&mut self, line: &Text, voice: Option<Asset>) {
        let Some(parts) = say_line::split(line) else { return };
        Say::builder(&mut self.out, parts.text)
            .maybe_speaker(parts.speaker)
            .states(parts.states)
            .quoted(parts.is_quoted)
            .tentative(parts.is_tentative)
            .maybe_raw(parts.raw)
            .maybe_voice(voice)
            .build();
    }
}
