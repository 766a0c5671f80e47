//! `--renpy-export`: a project folder that starts as it is.

mod folder;
mod font;
mod placeholder;
mod script;

use std::borrow::Cow;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::ImageFormat;
use irloom::Severity;
use irloom::builtin::Error;
use irloom::prelude::*;

use self::folder::Output;
use self::font::Typeface;
use super::messages::*;
use super::ops::{Character, Choice, CopiedFile, Gallery, Menu, Part, Placeholder, Project, Say};
use crate::story::common::language::{Language, Mistake, is_strict, reporting};
use crate::story::common::text::SharedText;
use crate::story::vnast::wav;

/// The runtime, the gallery lists and the interface.
pub(super) const SUPPORT_SCRIPTS: [&str; 3] = ["preppipert.rpy", "01_ui_helper.rpy", "irloom_ui.rpy"];

#[derive(StepOptions)]
struct Options {
    /// The game's font [default: one on this system that covers the script and may be given away]
    #[option(value = "FILE")]
    font: Option<PathBuf>,
    /// Replace files that an export did not write, or that were edited since
    overwrite: bool,
}

pub(super) fn step() -> Step {
    reporting(Step::backend("renpy-export", "Write a Ren'Py project's game folder", run))
        .with_argument("DIR")
        .with_options::<Options>()
        .takes::<Project>()
}

fn run(ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    export(ir, step).map_err(|fault| fault.diagnostic(Severity::Error, Location::UNKNOWN))?;
    let mistakes = ir.root().walk_as::<Error>(ir).count();
    if mistakes > 0 {
        let is_strict = is_strict(step);
        let severity = if is_strict { Severity::Error } else { Severity::Warning };
        step.report(Diagnostic::new(
            severity,
            Location::UNKNOWN,
            MISTAKE_COUNT.with(Language::of(step), &[&mistakes]).text,
        ));
        if is_strict {
            step.set_exit_code(1);
        }
    }
    Ok(())
}

fn text(path: &str, content: String) -> Output<'static> {
    (path.to_owned(), Cow::Owned(content.into_bytes()))
}

fn export(ir: &Ir, step: &StepContext<'_>) -> Result<(), Mistake> {
    let project: Project = ir.root().cast(ir).expect("the pipeline checks the kind of the root");
    let language = Language::of(step);
    let root = step.argument();
    let warn = |mistake: Mistake| step.report(mistake.diagnostic(Severity::Warning, Location::UNKNOWN));
    let has_own_interface = ["gui.rpy", "options.rpy"].iter().any(|name| root.join(name).exists());
    let Options { font: given, overwrite } = step.options();
    let has_placeholders = project.parts.ops(ir).any(|op| op.is::<Placeholder>(ir));
    let shown = font::Repertoire::of(shown_texts(ir));
    let needs_font = !has_own_interface && (given.is_some() || shown.needs_own_font());
    let typeface = match &given {
        Some(path) => Some(Typeface::open(path, language).ok_or_else(|| BAD_FONT.with(language, &[&path.display()]))?),
        None if needs_font || has_placeholders => font::find(&shown, language, needs_font),
        None => None,
    };
    match typeface.as_ref().map(|typeface| (typeface, typeface.lacks(&shown))) {
        _ if has_own_interface && given.is_some() => warn(FONT_UNUSED.with(language, &[])),
        Some((typeface, lacking)) if needs_font && !lacking.is_empty() => {
            warn(FONT_LACKS.with(language, &[&typeface.file_name, &lacking.iter().take(20).collect::<String>()]));
        }
        None if needs_font => warn(NO_FONT.with(language, &[])),
        _ => {}
    }

    let mut outputs: Vec<Output<'_>> = Vec::new();
    for part in project.parts.ops(ir).filter_map(|op| op.cast(ir)) {
        outputs.push(match part {
            Part::Script(source) => text(&source.path.get(ir), script::write(ir, source, language)),
            Part::CopiedFile(file) => (file.path.get(ir), content(ir, file, language)?),
            Part::Placeholder(file) => {
                (file.path.get(ir), placeholder::draw(&file.picture.get(ir), typeface.as_ref()).into())
            }
            Part::Gallery(_) => continue,
        });
    }
    let [runtime, gallery, interface] = SUPPORT_SCRIPTS;
    let direction = if shown.has_right_to_left() { "\ndefine config.rtl = True\n" } else { "" };
    outputs.push(text(runtime, format!("{}{direction}", include_str!("runtime.rpy"))));
    outputs.push(text(gallery, script::gallery(ir, project.walk_as::<Gallery>(ir))));
    if !has_own_interface {
        let typeface = typeface.as_ref().filter(|_| needs_font);
        outputs.push(text(interface, interface_script(ir, project, typeface, language)));
        if let Some(typeface) = typeface {
            outputs.push((typeface.path(), typeface.bytes.as_slice().into()));
            outputs.extend(typeface.notice().map(|notice| text(&format!("{}.txt", typeface.path()), notice)));
        }
    }
    folder::write(root, &outputs, overwrite, language).map(|left| left.into_iter().for_each(warn))
}

/// All that the player may read.
fn shown_texts(ir: &Ir) -> impl Iterator<Item = String> + '_ {
    irloom::op_set!(
        enum Shown {
            Say,
            Choice,
            Menu,
            Character,
            Error,
            Placeholder,
        }
    );
    ir.root().walk_as(ir).filter_map(|op| match op {
        Shown::Say(say) => Some(SharedText::of(say.text, ir).plain()),
        Shown::Choice(choice) => Some(choice.text.get(ir)),
        Shown::Menu(menu) => menu.question.get(ir),
        Shown::Character(character) => character.display.get(ir),
        Shown::Error(error) => Some(error.message.get(ir)),
        Shown::Placeholder(file) => file.picture.get(ir).placeholder,
    })
}

fn content(ir: &Ir, file: CopiedFile, language: Language) -> Result<Cow<'_, [u8]>, Mistake> {
    let source = file.source.get(ir);
    let unreadable = |reason: &dyn std::fmt::Display| UNREADABLE.with(language, &[&source.name(ir), reason]);
    let bytes = source.read(ir).map_err(|fault| unreadable(&fault))?;
    if file.path.get(ir).to_ascii_lowercase().ends_with(".wav") {
        return Ok(wav::in_16_bits(&bytes).map_err(|fault| unreadable(&fault))?.map_or(bytes, Cow::Owned));
    }
    let wants_png = Path::new(&file.path.get(ir)).extension().is_some_and(|extension| extension == "png");
    if !wants_png || image::guess_format(&bytes).is_ok_and(|format| format == ImageFormat::Png) {
        return Ok(bytes);
    }
    let mut converted = Cursor::new(Vec::new());
    let picture = image::load_from_memory(&bytes).map_err(|fault| unreadable(&fault))?;
    picture.into_rgba8().write_to(&mut converted, ImageFormat::Png).map_err(|fault| unreadable(&fault))?;
    Ok(converted.into_inner().into())
}

fn interface_script(ir: &Ir, project: Project, typeface: Option<&Typeface>, language: Language) -> String {
    // Without a font of the game's own, Chinese words could not be drawn.
    let language = if typeface.is_some_and(Typeface::has_chinese) { language } else { Language::English };
    let words = language.pick([
        "Start,Load,Save,Quit,Back,Yes,No,Are you sure?,Empty",
        "开始,读档,存档,退出,返回,是,否,确定吗？,空",
        "開始,讀檔,存檔,退出,返回,是,否,確定嗎？,空",
    ]);
    let keys = ["start", "load", "save", "quit", "back", "yes", "no", "sure", "empty"];
    let words: Vec<String> =
        keys.into_iter().zip(words.split(',')).map(|(key, word)| format!("{key}=\"{word}\"")).collect();
    let font = typeface.map_or("DejaVuSans.ttf".to_owned(), Typeface::path);
    let portraits = project.walk_as::<super::ops::Portrait>(ir).next().is_some();
    format!(
        "# Written by irloom, and left out once this folder has a gui.rpy or options.rpy of your own.\n\n\
         init -20 python:\n    config.screen_width = {}\n    config.screen_height = {}\n    config.window_title = {}\n    \
         irloom_font = {}\n    irloom_font_index = {}\n    irloom_has_portraits = {}\n    irloom_words = dict({})\n\n{}",
        project.width.get(ir),
        project.height.get(ir),
        script::python_string(&project.title.get(ir)),
        script::python_string(&font),
        typeface.map_or(0, |typeface| typeface.index),
        if portraits { "True" } else { "False" },
        words.join(", "),
        include_str!("interface.rpy")
    )
}
