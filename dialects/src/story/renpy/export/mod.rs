//! `--renpy-export`: a project folder that starts as it is.

mod placeholder;
pub(super) mod script;

use std::borrow::Cow;

use irloom::Severity;
use irloom::builtin::Error;
use irloom::prelude::*;

use self::script::python_string;
use super::ops::{Character, Choice, Gallery, Menu, Part, Placeholder, Portrait, Project, Python, Say, Variable};
use crate::story::common::language::{Language, Mistake, reporting};
use crate::story::common::text::SharedText;
use crate::story::game::folder::{self, Output};
use crate::story::game::font::{self, Typeface};
use crate::story::game::messages::*;
use crate::story::game::rounds::MOST_ROUNDS;
use crate::story::game::words::words;
use crate::story::game::{ExportOptions, count_mistakes, files};
use crate::story::vnmodel::formula::{LONGEST_NUMBER, LONGEST_TEXT};

/// The runtime, the gallery lists and the interface.
pub(super) const SUPPORT_SCRIPTS: [&str; 3] = ["preppipert.rpy", "01_ui_helper.rpy", "irloom_ui.rpy"];

pub(super) fn step() -> Step {
    reporting(Step::backend("renpy-export", "Write a Ren'Py project's game folder", run))
        .with_argument("DIR")
        .with_options::<ExportOptions>()
        .takes::<Project>()
}

fn run(ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    export(ir, step).map_err(|fault| fault.diagnostic(Severity::Error, Location::UNKNOWN))?;
    count_mistakes(ir, step);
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
    let ExportOptions { font: given, overwrite } = step.options();
    let has_placeholders = project.parts.ops(ir).any(|op| op.is::<Placeholder>(ir));
    let own_language = project.language.get(ir).and_then(|code| code.parse().ok()).unwrap_or_default();
    let own_words = words(own_language).into_values().filter(|_| own_language != Language::English).map(str::to_owned);
    let shown = font::Repertoire::of(shown_texts(ir).chain(own_words));
    // Han characters take the shapes that the story's readers expect, or else those that the writer does.
    let shapes = if own_language == Language::English { language } else { own_language };
    let needs_font = !has_own_interface && (given.is_some() || shown.needs_own_font());
    let typeface = match &given {
        Some(path) => Some(Typeface::open(path, shapes).ok_or_else(|| BAD_FONT.with(language, &[&path.display()]))?),
        None if needs_font || has_placeholders => font::find(&shown, shapes, needs_font),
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
            Part::CopiedFile(file) => {
                (file.path.get(ir), files::content(ir, file.source.get(ir), &file.path.get(ir), language)?)
            }
            Part::Placeholder(file) => {
                (file.path.get(ir), placeholder::draw(&file.picture.get(ir), typeface.as_ref()).into())
            }
            Part::Gallery(_) => continue,
        });
    }
    let [runtime, gallery, interface] = SUPPORT_SCRIPTS;
    // Without a font that has them, Chinese words could not be drawn.
    let can_draw = has_own_interface || typeface.as_ref().is_some_and(Typeface::has_chinese);
    let own_language = if can_draw { own_language } else { Language::English };
    outputs.push(text(runtime, runtime_script(own_language, shown.has_right_to_left())));
    outputs.push(text(gallery, script::gallery(ir, project.walk_as::<Gallery>(ir))));
    if !has_own_interface {
        let typeface = typeface.as_ref().filter(|_| needs_font);
        outputs.push(text(interface, interface_script(ir, project, typeface)));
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
            Project,
            Python,
            Variable,
        }
    );
    ir.root().walk_as(ir).filter_map(|op| match op {
        Shown::Say(say) => Some(SharedText::of(say.text, ir).plain()),
        Shown::Choice(choice) => Some(choice.text.get(ir)),
        Shown::Menu(menu) => menu.question.get(ir),
        Shown::Character(character) => character.display.get(ir),
        Shown::Error(error) => Some(error.message.get(ir)),
        Shown::Placeholder(file) => file.picture.get(ir).placeholder,
        Shown::Project(project) => Some(project.title.get(ir) + &project.author.get(ir).unwrap_or_default()),
        // These hold the prompts and the texts of variables.
        Shown::Python(python) => Some(python.statement.get(ir)),
        Shown::Variable(variable) => Some(variable.value.get(ir)),
    })
}

fn runtime_script(language: Language, has_right_to_left: bool) -> String {
    let entry = |(key, word)| format!("        \"{key}\": {},\n", python_string(word));
    format!(
        "{}\ninit python in irloom:\n    MOST_ROUNDS = {MOST_ROUNDS}\n    LONGEST_NUMBER = {LONGEST_NUMBER}\n    \
         LONGEST_TEXT = {LONGEST_TEXT}\n    words = {{\n{}    }}\n{}",
        include_str!("runtime.rpy"),
        words(language).into_iter().map(entry).collect::<String>(),
        if has_right_to_left { "\ndefine config.rtl = True\n" } else { "" },
    )
}

fn interface_script(ir: &Ir, project: Project, typeface: Option<&Typeface>) -> String {
    let optional = |text: Option<String>| text.map_or("None".to_owned(), |text| python_string(&text));
    let has_portraits = project.walk_as::<Portrait>(ir).next().is_some();
    let settings = [
        ("config.screen_width", project.width.get(ir).to_string()),
        ("config.screen_height", project.height.get(ir).to_string()),
        ("title", python_string(&project.title.get(ir))),
        ("author", optional(project.author.get(ir))),
        ("cover", optional(project.cover.get(ir))),
        ("font", python_string(&typeface.map_or("DejaVuSans.ttf".to_owned(), Typeface::path))),
        ("font_index", typeface.map_or(0, |typeface| typeface.index).to_string()),
        ("has_portraits", if has_portraits { "True" } else { "False" }.to_owned()),
    ];
    format!(
        "# Written by irloom, and left out once this folder has a gui.rpy or options.rpy of your own.\n\
         # A screen in a screens.rpy of yours takes the place of the one with its name here.\n\n\
         init -20 python in irloom_ui:\n    from store import config\n\n{}\n{}",
        settings.map(|(name, value)| format!("    {name} = {value}\n")).concat(),
        include_str!("interface.rpy")
    )
}
