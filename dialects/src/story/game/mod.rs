//! What every kind of game needs: names and paths, the words of its menus, a font, a guard against silent loops, and
//! an export folder that is shared with the writer.

pub(super) mod catalogue;
pub(super) mod files;
pub(super) mod folder;
pub(super) mod font;
pub(super) mod messages;
pub(super) mod names;
pub(super) mod rounds;
pub(super) mod words;

use std::path::PathBuf;

use irloom::builtin::Error;
use irloom::prelude::*;
use irloom::{LocationKind, Style};

use self::messages::MISTAKE_COUNT;
use crate::story::common::language::{Language, is_strict};
use crate::story::common::text::SharedText;
use crate::story::vnmodel::ops::Instruction;
use crate::story::vnmodel::{Function, Image, Say, Story};

/// The options of each export.
#[derive(StepOptions)]
pub(super) struct ExportOptions {
    /// The game's font [default: for Ren'Py, one on this system that covers the script and may be given away]
    #[option(value = "FILE")]
    pub(super) font: Option<PathBuf>,
    /// Replace files that an export did not write, or that were edited since
    pub(super) overwrite: bool,
}

/// The title that the writer gave, or else the name of the script in which the game starts.
pub(super) fn title(ir: &Ir) -> String {
    let story = Story::of(ir);
    story.title.get(ir).or_else(|| Some(story.start(ir)?.output.get(ir))).unwrap_or_else(|| "story".to_owned())
}

/// The language of the game's menus: the one asked for, or else that of its first lines.
pub(super) fn language(ir: &Ir) -> Language {
    const SAMPLED_LINES: usize = 500;
    let story = Story::of(ir);
    story.language.get(ir).and_then(|code| code.parse().ok()).unwrap_or_else(|| {
        let lines = story.walk_as::<Say>(ir).take(SAMPLED_LINES).map(|say| say.text.get(ir).plain());
        Language::of_text(&lines.collect::<String>())
    })
}

/// The picture behind the title: the first background that is shown and is no CG, which would give that away.
pub(super) fn cover(ir: &Ir) -> Option<Image> {
    let story = Story::of(ir);
    let instructions = story.start(ir).into_iter().flat_map(|start| start.walk_as(ir)).chain(story.walk_as(ir));
    let mut backgrounds = instructions.filter_map(|instruction| match instruction {
        Instruction::Scene(scene) => scene.background.get(ir)?.resolve(ir, *scene),
        _ => None,
    });
    backgrounds.find(|image| !image.gallery.get(ir) && image.picture.get(ir).file.is_some())
}

/// Where an op of a function stands, as a game tells it. It names no folder and quotes nothing, since players see it.
pub(super) fn place(op: Op, ir: &Ir, language: Language) -> String {
    let chapter = op.enclosing::<Function>(ir).map(|function| function.sym_name.get(ir).text(ir)).unwrap_or_default();
    match op.location(ir).primary(ir) {
        LocationKind::Paragraph { source, number, .. } | LocationKind::Span { source, line: number, .. } => {
            let file = source.name(ir).rsplit(['/', '\\']).next().unwrap_or_default();
            language.place(file, number, Some(&chapter))
        }
        _ => chapter.into_owned(),
    }
}

/// What a line says, without the colour that its speaker has anyway.
pub(super) fn spoken_text(say: Say, ir: &Ir) -> SharedText<'_> {
    let text = SharedText::of(say.text, ir);
    if text.spans().iter().all(|span| span.style.color.is_none()) {
        return text;
    }
    let usual = say.speaker.get(ir).and_then(|speaker| speaker.resolve(ir, *say)?.text_color.get(ir)?.parse().ok());
    let without_usual = |style: Style| style.with_color(style.color.filter(|&color| Some(color) != usual));
    let mut recolored = Text::new();
    text.spans().iter().for_each(|span| recolored.push(&span.text, without_usual(span.style)));
    SharedText::new(&recolored, ir)
}

/// An option without text would leave the player nothing to click.
pub(super) fn option_text(text: String) -> String {
    if text.is_empty() { "…".to_owned() } else { text }
}

/// After an export, says how many mistakes the game shows.
pub(super) fn count_mistakes(ir: &Ir, step: &StepContext<'_>) {
    let mistakes = ir.root().walk_as::<Error>(ir).count();
    if mistakes > 0 {
        let is_strict = is_strict(step);
        let severity = if is_strict { irloom::Severity::Error } else { irloom::Severity::Warning };
        step.report(Diagnostic::new(
            severity,
            Location::UNKNOWN,
            MISTAKE_COUNT.with(Language::of(step), &[&mistakes]).text,
        ));
        if is_strict {
            step.set_exit_code(1);
        }
    }
}
