use std::collections::HashSet;

use irloom::prelude::*;

use crate::story::common::language::Language;
use crate::story::common::paths::stays_inside;
use crate::story::common::regions::holds_only;
use crate::story::game::names::is_identifier;
use crate::story::vnast::Picture;
use crate::story::vnast::attributes::{LONGEST_SIDE, check_colors};
use crate::story::vnmodel::Rectangle;

/// A game's `game/` folder.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.project", is(TopLevel), verify = Project::check)]
#[syntax("$title screen($width, $height) [author $author] [language $language] [cover $cover] $parts")]
#[non_exhaustive]
pub struct Project {
    /// The window's title.
    pub title: Attr<String>,
    /// The screen's width in pixels.
    pub width: Attr<u32>,
    /// The screen's height in pixels.
    pub height: Attr<u32>,
    /// Who wrote it.
    pub author: Attr<Option<String>>,
    /// The language of its menus, unless that is English.
    pub language: Attr<Option<String>>,
    /// The image behind the title.
    pub cover: Attr<Option<String>>,
    /// Its files.
    pub parts: Sequence,
}

/// An `.rpy` file.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.script", inside(Project), verify = |op, ir| holds_only::<Statement>(op.body, ir))]
#[syntax("$path $body")]
#[non_exhaustive]
pub struct Script {
    /// Where it goes.
    pub path: Attr<String>,
    /// Its statements.
    pub body: Sequence,
}

/// A picture or sound to copy. A picture is converted if its path ends in `.png` and it is none, and a WAV file to 16 bits.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.copy", inside(Project))]
#[syntax("$path = $source")]
#[non_exhaustive]
pub struct CopiedFile {
    /// Where it goes.
    pub path: Attr<String>,
    /// Its content.
    pub source: Operand<Asset>,
}

/// A PNG file to draw.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.placeholder", inside(Project))]
#[syntax("$path = $picture")]
#[non_exhaustive]
pub struct Placeholder {
    /// Where it goes.
    pub path: Attr<String>,
    /// Its text and measurements.
    pub picture: Attr<Picture>,
}

/// The lists for gallery screens.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.gallery", inside(Project))]
#[syntax("[images $images] [music $music]")]
#[non_exhaustive]
pub struct Gallery {
    /// The image names of each CG.
    pub images: Attr<Vec<Vec<String>>>,
    /// The path of each piece of music.
    pub music: Attr<Vec<String>>,
}

/// `define variable = Character(…)`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.character", inside(Script), verify = Character::check)]
#[syntax("$variable [= $display] [what_color $what_color] [who_color $who_color] [fills $fills]")]
#[non_exhaustive]
pub struct Character {
    /// The variable.
    pub variable: Attr<String>,
    /// The name that the player reads.
    pub display: Attr<Option<String>>,
    /// The colour of what is said.
    pub what_color: Attr<Option<String>>,
    /// The colour of the name.
    pub who_color: Attr<Option<String>>,
    /// The variables that the name shows.
    pub fills: Attr<Vec<Fill>>,
}

/// `image name = "source"`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.image", inside(Script), verify = |op, ir| check_image(Some(op.image.get(ir)), None))]
#[syntax("$image = $source")]
#[non_exhaustive]
pub struct Image {
    /// The words of its name.
    pub image: Attr<String>,
    /// A path, a colour or another image's name.
    pub source: Attr<String>,
}

/// `label name:`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.label", inside(Script), verify = Label::check)]
#[syntax("$label $body")]
#[non_exhaustive]
pub struct Label {
    /// Its name. One that starts with a dot belongs to the last label that does not.
    pub label: Attr<String>,
    /// Its statements.
    pub body: Sequence,
}

/// A line of dialogue. The export escapes it and writes its text tags.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.say", inside(Label), verify = |op, ir| check_words(op.speaker.get(ir)))]
#[syntax("$text [by $speaker] [fills $fills]")]
#[non_exhaustive]
pub struct Say {
    /// What is said.
    pub text: Operand<Text>,
    /// The character's variable.
    pub speaker: Attr<Option<String>>,
    /// The variables that it shows.
    pub fills: Attr<Vec<Fill>>,
}

/// `scene`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.scene", inside(Label), verify = |op, ir| check_image(op.image.get(ir), op.transition.get(ir)))]
#[syntax("[to $image] [with $transition] [$cropped]")]
#[non_exhaustive]
pub struct Scene {
    /// The background, which is stretched to fill the screen.
    pub image: Attr<Option<String>>,
    /// The expression after `with`.
    pub transition: Attr<Option<String>>,
    /// The background keeps its proportions, and what lies outside the screen is cut off.
    pub cropped: Flag,
}

/// `show`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.show", inside(Label), verify = |op, ir| check_image(Some(op.image.get(ir)), op.transition.get(ir)))]
#[syntax("$image [at $place] [with $transition]")]
#[non_exhaustive]
pub struct Show {
    /// The words of its name.
    pub image: Attr<String>,
    /// Where it is drawn, unless it stays where it is.
    pub place: Attr<Option<Rectangle>>,
    /// The expression after `with`.
    pub transition: Attr<Option<String>>,
}

/// `hide`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.hide", inside(Label), verify = |op, ir| check_image(Some(op.image.get(ir)), op.transition.get(ir)))]
#[syntax("$image [with $transition]")]
#[non_exhaustive]
pub struct Hide {
    /// The words of its name.
    pub image: Attr<String>,
    /// The expression after `with`.
    pub transition: Attr<Option<String>>,
}

/// Shows or hides an image in front of the dialogue box.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.portrait", inside(Label), verify = |op, ir| check_words(Some(op.image.get(ir))))]
#[syntax("$image [$hidden]")]
#[non_exhaustive]
pub struct Portrait {
    /// The words of its name.
    pub image: Attr<String>,
    /// It is taken away.
    pub hidden: Flag,
}

/// `play`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.play", inside(Label), verify = |op, ir| check_words(Some(op.channel.get(ir))))]
#[syntax("$channel, $path [fade $fade]")]
#[non_exhaustive]
pub struct Play {
    /// `music` or `sound`.
    pub channel: Attr<String>,
    /// The file.
    pub path: Attr<String>,
    /// The seconds to fade in and out.
    pub fade: Attr<Option<Decimal>>,
}

/// `voice`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.voice", inside(Label))]
#[syntax("$path")]
#[non_exhaustive]
pub struct Voice {
    /// The recording of the next line.
    pub path: Attr<String>,
}

/// Lines that are copied to the output.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.code", inside(Script, Label))]
#[syntax("$lines")]
#[non_exhaustive]
pub struct Code {
    /// The lines, indented from the first.
    pub lines: OneOrMore<String>,
}

/// `default variable = value`, which is saved with the game.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.variable", inside(Script), verify = Variable::check)]
#[syntax("$variable = $value")]
#[non_exhaustive]
pub struct Variable {
    /// Its name.
    pub variable: Attr<String>,
    /// A Python expression for its first value.
    pub value: Attr<String>,
}

/// `$ statement`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.python", inside(Label), verify = |op, ir| check_python(Some(op.statement.get(ir))))]
#[syntax("$statement")]
#[non_exhaustive]
pub struct Python {
    /// One line of Python.
    pub statement: Attr<String>,
}

/// `call`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.call", inside(Label))]
#[syntax("$label")]
#[non_exhaustive]
pub struct Call {
    /// The label.
    pub label: Attr<String>,
}

/// `jump`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.jump", inside(Label), verify = |op, ir| check_python(op.condition.get(ir)))]
#[syntax("$label [if $condition]")]
#[non_exhaustive]
pub struct Jump {
    /// The label.
    pub label: Attr<String>,
    /// It jumps only if this Python expression is true.
    pub condition: Attr<Option<String>>,
}

/// `return`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.return", inside(Label))]
#[non_exhaustive]
pub struct Return {
    /// The op itself.
    pub op: Op,
}

/// `menu:`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.menu", inside(Label), verify = Menu::check)]
#[syntax("[asking $question] [fills $fills] $choices")]
#[non_exhaustive]
pub struct Menu {
    /// What the narrator says while the options are shown.
    pub question: Attr<Option<String>>,
    /// The variables that the question and the options show.
    pub fills: Attr<Vec<Fill>>,
    /// Its options.
    pub choices: Sequence,
}

/// An option that jumps.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "renpy.choice", inside(Menu), verify = |op, ir| check_python(op.condition.get(ir)))]
#[syntax("$text [if $condition] -> $label")]
#[non_exhaustive]
pub struct Choice {
    /// What the player reads.
    pub text: Attr<String>,
    /// It is offered only if this Python expression is true.
    pub condition: Attr<Option<String>>,
    /// Where it leads.
    pub label: Attr<String>,
}

/// A stretch of a text in whose place the value of a variable is shown.
#[derive(Attribute, Clone, Debug, PartialEq, Eq)]
#[attribute(name = "renpy.fill", verify = Fill::check)]
#[syntax("$mark = $field")]
#[non_exhaustive]
pub struct Fill {
    /// The stretch, which starts with a brace.
    pub mark: String,
    /// The variable, or a path of attributes with dots between them.
    pub field: String,
}

irloom::op_set! {
    /// What a project holds.
    pub(crate) enum Part { Script, CopiedFile, Placeholder, Gallery }
}

irloom::op_set! {
    /// What a script holds.
    pub(crate) enum Statement {
        Character, Image, Label, Say, Scene, Show, Hide, Portrait, Play, Voice, Code, Call, Jump, Return, Menu,
        Variable, Python,
    }
}

fn check_words(words: Option<String>) -> Result<(), Diagnostic> {
    match words.iter().flat_map(|words| words.split(' ')).find(|word| !is_identifier(word)) {
        Some(word) => Err(format!("`{word}` is no name in Ren'Py").into()),
        None => Ok(()),
    }
}

fn check_image(image: Option<String>, transition: Option<String>) -> Result<(), Diagnostic> {
    ensure!(transition.is_none_or(|effect| !effect.contains(char::is_control)), "a transition is one line");
    check_words(image)
}

fn check_python(line: Option<String>) -> Result<(), Diagnostic> {
    ensure!(
        line.is_none_or(|line| !line.trim().is_empty() && !line.contains(char::is_control)),
        "its Python is one line"
    );
    Ok(())
}

impl Fill {
    fn check(&self, _: &Context) -> Result<(), Diagnostic> {
        ensure!(self.mark.starts_with('{'), "a mark starts with a brace");
        ensure!(self.field.split('.').all(is_identifier), "`{}` is no name in Ren'Py", self.field);
        Ok(())
    }
}

impl Variable {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let variable = self.variable.get(ir);
        ensure!(is_identifier(&variable), "`{variable}` is no name in Ren'Py");
        check_python(Some(self.value.get(ir)))
    }
}

impl Project {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let fits = [self.width, self.height].map(|side| (1..=LONGEST_SIDE).contains(&side.get(ir)));
        ensure!(fits == [true; 2], "the screen has 1 to {LONGEST_SIDE} pixels on a side");
        self.language.get(ir).map(|code| code.parse::<Language>()).transpose()?;
        holds_only::<Part>(self.parts, ir)?;
        let mut paths = HashSet::new();
        for part in self.parts.ops(ir).filter_map(|op| op.cast(ir)) {
            let (Part::Script(Script { path, .. })
            | Part::CopiedFile(CopiedFile { path, .. })
            | Part::Placeholder(Placeholder { path, .. })) = part
            else {
                continue;
            };
            let path = path.get(ir);
            ensure!(stays_inside(&path) && !path.starts_with('.'), "`{path}` does not lie inside the export folder");
            ensure!(paths.insert(path.to_lowercase()), "`{path}` is written twice");
        }
        self.check_labels(ir)
    }

    /// No label is defined twice, and every one that is gone to is defined.
    fn check_labels(self, ir: &Ir) -> Result<(), Diagnostic> {
        let mut defined = HashSet::new();
        let mut used = Vec::new();
        let mut function = String::new();
        for op in self.walk(ir) {
            let label = match op.cast(ir) {
                Some(
                    Statement::Label(Label { label, .. })
                    | Statement::Call(Call { label })
                    | Statement::Jump(Jump { label, .. }),
                ) => Some(label),
                _ => op.cast::<Choice>(ir).map(|choice| choice.label),
            };
            let Some(label) = label.map(|label| label.get(ir)) else { continue };
            let full = if label.starts_with('.') { format!("{function}{label}") } else { label.clone() };
            if !op.is::<Label>(ir) {
                used.push(full);
                continue;
            }
            ensure!(defined.insert(full.clone()), "the label `{full}` is defined twice");
            if full == label {
                function = label;
            }
        }
        match used.iter().find(|label| !defined.contains(*label)) {
            Some(label) => Err(format!("there is no label `{label}`").into()),
            None => Ok(()),
        }
    }
}

impl Character {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let variable = self.variable.get(ir);
        ensure!(is_identifier(&variable), "`{variable}` is no name in Ren'Py");
        check_colors([self.what_color.get(ir), self.who_color.get(ir)])
    }
}

impl Label {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let label = self.label.get(ir);
        ensure!(is_identifier(label.strip_prefix('.').unwrap_or(&label)), "`{label}` is no label in Ren'Py");
        holds_only::<Statement>(self.body, ir)
    }
}

impl Menu {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(self.choices.ops(ir).any(|op| op.is::<Choice>(ir)), "a menu needs an option");
        holds_only::<Choice>(self.choices, ir)
    }
}
