use irloom::prelude::*;

use super::attributes::{
    Anchor, ImageRole, Picture, SayMode, Side, Stance, Subject, Transition, check_colors, check_seconds,
};
use crate::story::common::paths::stays_inside;
use crate::story::common::regions::{holds_only, members};

/// All the scripts of a story.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.story", is(TopLevel), verify = |op, ir| holds_only::<File>(op.files, ir))]
#[syntax("$files")]
#[non_exhaustive]
pub struct Story {
    /// The scripts, in the order given.
    pub files: Sequence,
}

/// One script.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.file", inside(Story), verify = File::check)]
#[syntax("$output declares $declarations begins $prologue defines $functions")]
#[non_exhaustive]
pub struct File {
    /// The name of its output file, without an extension.
    pub output: Attr<String>,
    /// Its characters, scenes and images, wherever they stood.
    pub declarations: Sequence,
    /// What stands before its first function.
    pub prologue: Sequence,
    /// Its functions.
    pub functions: Sequence,
}

/// A passage that can be called or gone to.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.function", inside(File), verify = |op, ir| holds_only::<Statement>(op.body, ir))]
#[syntax("$title [$chapter] [$opening] $body")]
#[non_exhaustive]
pub struct Function {
    /// Its name.
    pub title: Attr<String>,
    /// It has a place in the order of the story: the chapter before it may run on into it, and it into the next.
    pub chapter: Flag,
    /// It is named after its script, as the text before any chapter that the script declares.
    pub opening: Flag,
    /// What happens in it.
    pub body: Sequence,
}

/// Declares a character.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.character", inside(File), verify = Character::check)]
#[syntax("$called [name_color $name_color] [text_color $text_color] [stance $stance] [anchor $anchor] $details")]
#[non_exhaustive]
pub struct Character {
    /// The name.
    pub called: Attr<String>,
    /// The colour of the name.
    pub name_color: Attr<Option<String>>,
    /// The colour of what is said.
    pub text_color: Attr<Option<String>>,
    /// Where the sprite stands, if not in the usual way.
    pub stance: Attr<Option<Stance>>,
    /// A fixed place, which wins over the stance.
    pub anchor: Attr<Option<Anchor>>,
    /// Its sprites, portraits and other names.
    pub details: Sequence,
}

/// Another name under which a character speaks.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.other_name", inside(Character), verify = OtherName::check)]
#[syntax("$called [name_color $name_color] [text_color $text_color]")]
#[non_exhaustive]
pub struct OtherName {
    /// The name.
    pub called: Attr<String>,
    /// The colour of the name.
    pub name_color: Attr<Option<String>>,
    /// The colour of what is said.
    pub text_color: Attr<Option<String>>,
}

/// Declares a scene.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.scene", inside(File), verify = |op, ir| holds_only::<Variant>(op.backgrounds, ir))]
#[syntax("$called [$cg] $backgrounds")]
#[non_exhaustive]
pub struct Scene {
    /// The name.
    pub called: Attr<String>,
    /// It belongs in the gallery.
    pub cg: Flag,
    /// Its images.
    pub backgrounds: Sequence,
}

/// One image of a character or scene. The first of each role is the default.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.variant", inside(Character, Scene), verify = Variant::check)]
#[syntax("$role [in $states] = $picture")]
#[non_exhaustive]
pub struct Variant {
    /// Sprite or portrait in a character, background in a scene.
    pub role: Attr<ImageRole>,
    /// The keys on the path to it.
    pub states: Attr<Vec<String>>,
    /// The image.
    pub picture: Attr<Picture>,
}

/// Declares an image for engine code to use.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.image", inside(File))]
#[syntax("$called = $picture")]
#[non_exhaustive]
pub struct DeclareImage {
    /// The name.
    pub called: Attr<String>,
    /// The image.
    pub picture: Attr<Picture>,
}

/// Declares a variable of the whole story.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.variable", inside(File))]
#[syntax("$called = $formula")]
#[non_exhaustive]
pub struct DeclareVariable {
    /// The name.
    pub called: Attr<String>,
    /// Its first value, as written.
    pub formula: Attr<String>,
}

/// Names the game, or who wrote it.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.credit", inside(File))]
#[syntax("[title $title] [author $author]")]
#[non_exhaustive]
pub struct Credit {
    /// The game's title.
    pub title: Attr<Option<String>>,
    /// Its author.
    pub author: Attr<Option<String>>,
}

/// A line of speech or narration.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.say", inside(File, Function, Choice, Case))]
#[syntax("$text [by $speaker] [in $states] [$quoted] [$tentative] [written $raw] [voice $voice]")]
#[non_exhaustive]
pub struct Say {
    /// What is said.
    pub text: Operand<Text>,
    /// The name in front of it.
    pub speaker: Attr<Option<String>>,
    /// The states in front of it.
    pub states: Attr<Vec<String>>,
    /// The text stood in quotes.
    pub quoted: Flag,
    /// The name stood in quotation marks, so it counts only if it is known.
    pub tentative: Flag,
    /// The whole line, if it has a name or states.
    pub raw: Optional<Text>,
    /// A recording of it.
    pub voice: Optional<Asset>,
}

/// Changes who says the lines that follow.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.mode", inside(File, Function, Choice, Case), verify = SetMode::check)]
#[syntax("$mode [of $speakers]")]
#[non_exhaustive]
pub struct SetMode {
    /// The mode.
    pub mode: Attr<SayMode>,
    /// Who takes part.
    pub speakers: Attr<Vec<Subject>>,
}

/// Gives a character or scene another name, from here on.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.alias", inside(File, Function, Choice, Case))]
#[syntax("$alias = $target")]
#[non_exhaustive]
pub struct Alias {
    /// The new name.
    pub alias: Attr<String>,
    /// The name that it stands for.
    pub target: Attr<String>,
}

/// Characters come on stage.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.enter", inside(File, Function, Choice, Case))]
#[syntax("characters $characters [with $transition] [at $side]")]
#[non_exhaustive]
pub struct Enter {
    /// Who enters.
    pub characters: Attr<Vec<Subject>>,
    /// How the screen changes, unless it is at once.
    pub transition: Attr<Option<Transition>>,
    /// Where they stand, unless they are spread out with the others.
    pub side: Attr<Option<Side>>,
}

/// Characters on stage go to another place.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.move", inside(File, Function, Choice, Case))]
#[syntax("characters $characters to $side [with $transition]")]
#[non_exhaustive]
pub struct Move {
    /// Who moves.
    pub characters: Attr<Vec<Subject>>,
    /// Where they go.
    pub side: Attr<Side>,
    /// How the screen changes, unless it is at once.
    pub transition: Attr<Option<Transition>>,
}

/// Characters leave the stage.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.exit", inside(File, Function, Choice, Case))]
#[syntax("characters $characters [with $transition]")]
#[non_exhaustive]
pub struct Exit {
    /// Who leaves.
    pub characters: Attr<Vec<Subject>>,
    /// How the screen changes, unless it is at once.
    pub transition: Attr<Option<Transition>>,
}

/// Changes the states of characters.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.state", inside(File, Function, Choice, Case))]
#[syntax("of $requests")]
#[non_exhaustive]
pub struct SetState {
    /// A bare name that is no character's is a state of the last speaker.
    pub requests: Attr<Vec<Subject>>,
}

/// Clears the stage and shows a scene.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.switch_scene", inside(File, Function, Choice, Case))]
#[syntax("$scene [with $transition]")]
#[non_exhaustive]
pub struct SwitchScene {
    /// The scene.
    pub scene: Attr<Subject>,
    /// How the screen changes, unless it is at once.
    pub transition: Attr<Option<Transition>>,
}

/// Shows a picture that stands in the text.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.show_picture", inside(File, Function, Choice, Case))]
#[syntax("$picture [caption $caption]")]
#[non_exhaustive]
pub struct ShowPicture {
    /// The image.
    pub picture: Attr<Picture>,
    /// The names that its caption gives it.
    pub caption: Attr<Vec<String>>,
}

/// Hides pictures by name.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.hide_picture", inside(File, Function, Choice, Case))]
#[syntax("$part [with $transition]")]
#[non_exhaustive]
pub struct HidePicture {
    /// Any part of a name.
    pub part: Attr<String>,
    /// How the screen changes, unless it is at once.
    pub transition: Attr<Option<Transition>>,
}

/// Plays music.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.music", inside(File, Function, Choice, Case))]
#[syntax("$audio")]
#[non_exhaustive]
pub struct Music {
    /// The file.
    pub audio: Operand<Asset>,
}

/// Plays a sound effect.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.sound", inside(File, Function, Choice, Case))]
#[syntax("$audio")]
#[non_exhaustive]
pub struct Sound {
    /// The file.
    pub audio: Operand<Asset>,
}

/// Stops the music.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.stop_music", inside(File, Function, Choice, Case), verify = |op, ir| check_seconds(op.fade.get(ir)))]
#[syntax("fade $fade")]
#[non_exhaustive]
pub struct StopMusic {
    /// The seconds over which it goes.
    pub fade: Attr<Decimal>,
}

/// Waits for a time.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.pause", inside(File, Function, Choice, Case), verify = |op, ir| check_seconds(op.seconds.get(ir)))]
#[syntax("$seconds")]
#[non_exhaustive]
pub struct Pause {
    /// How long.
    pub seconds: Attr<Decimal>,
}

/// Ends the game, also from a function that was called.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.end", inside(File, Function, Choice, Case))]
#[syntax("[saying $closing]")]
#[non_exhaustive]
pub struct End {
    /// The last words, which stand alone on the screen.
    pub closing: Attr<Option<String>>,
}

/// Gives a variable a new value.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.assign", inside(File, Function, Choice, Case))]
#[syntax("$formula")]
#[non_exhaustive]
pub struct Assign {
    /// As written, such as `trust += 2`. It can be read only once all the variables' names are known.
    pub formula: Attr<String>,
}

/// Lets the player type a variable's value.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.ask", inside(File, Function, Choice, Case))]
#[syntax("$variable [asking $prompt]")]
#[non_exhaustive]
pub struct Ask {
    /// The variable's name.
    pub variable: Attr<String>,
    /// The question.
    pub prompt: Attr<Option<String>>,
}

/// Plays the first case whose condition holds.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.if", inside(File, Function, Choice, Case), verify = Conditional::check)]
#[syntax("$cases")]
#[non_exhaustive]
pub struct Conditional {
    /// The cases.
    pub cases: Sequence,
}

/// What follows an `If`, an `ElseIf` or an `Else`.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.case", inside(Conditional), verify = |op, ir| holds_only::<Statement>(op.body, ir))]
#[syntax("[when $condition] $body")]
#[non_exhaustive]
pub struct Case {
    /// As written. Only the last case may have none.
    pub condition: Attr<Option<String>>,
    /// What happens then.
    pub body: Sequence,
}

/// Lines in an engine's own language.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.code", inside(File, Function, Choice, Case))]
#[syntax("for $backend: $lines")]
#[non_exhaustive]
pub struct Code {
    /// The engine.
    pub backend: Attr<String>,
    /// The lines, as written.
    pub lines: OneOrMore<String>,
}

/// Runs a function and comes back.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.call", inside(File, Function, Choice, Case))]
#[syntax("$callee")]
#[non_exhaustive]
pub struct Call {
    /// The function's name.
    pub callee: Attr<String>,
}

/// Goes to a function for good.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.tail_call", inside(File, Function, Choice, Case))]
#[syntax("$callee")]
#[non_exhaustive]
pub struct TailCall {
    /// The function's name.
    pub callee: Attr<String>,
}

/// Leaves the function.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.return", inside(File, Function, Choice, Case))]
#[non_exhaustive]
pub struct Return {
    /// The op itself.
    pub op: Op,
}

/// A place in a function.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.label", inside(File, Function, Choice, Case))]
#[syntax("$label")]
#[non_exhaustive]
pub struct Label {
    /// Its name.
    pub label: Attr<String>,
}

/// Goes to a label of this function.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.jump", inside(File, Function, Choice, Case))]
#[syntax("$label")]
#[non_exhaustive]
pub struct Jump {
    /// The label's name.
    pub label: Attr<String>,
}

/// Lets the player choose.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.menu", inside(File, Function, Choice, Case), verify = Menu::check)]
#[syntax("[named $title] [$loops] $choices")]
#[non_exhaustive]
pub struct Menu {
    /// The menu's name. One that ends in a question mark is shown.
    pub title: Attr<Option<String>>,
    /// An option ends by coming back to the menu.
    pub loops: Flag,
    /// The options.
    pub choices: Sequence,
}

/// One option of a menu.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.choice", inside(Menu), verify = |op, ir| holds_only::<Statement>(op.body, ir))]
#[syntax("$text [when $condition] $body")]
#[non_exhaustive]
pub struct Choice {
    /// What the player reads.
    pub text: Attr<String>,
    /// It is offered only while this holds.
    pub condition: Attr<Option<String>>,
    /// What happens then.
    pub body: Sequence,
}

/// Goes past the end of the nearest looping menu, or else of the nearest menu.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnast.exit_loop", inside(File, Function, Choice, Case))]
#[non_exhaustive]
pub struct ExitLoop {
    /// The op itself.
    pub op: Op,
}

irloom::op_set! {
    /// What holds for the whole story.
    pub(crate) enum Declaration { Character, Scene, DeclareImage, DeclareVariable, Credit }
}

irloom::op_set! {
    /// What a character's declaration holds.
    enum Detail { Variant, OtherName }
}

irloom::op_set! {
    /// What happens in a function.
    pub(crate) enum Statement {
        Say, SetMode, Alias, Enter, Exit, SetState, SwitchScene, ShowPicture, HidePicture, Music, Sound, Code,
        Call, TailCall, Return, Label, Jump, Menu, ExitLoop, Move, StopMusic, Pause, End, Assign, Ask, Conditional,
    }
}

impl Statement {
    /// Whether it means something only inside a function.
    pub(crate) fn is_story(self) -> bool {
        !matches!(self, Self::SetMode(_) | Self::Alias(_) | Self::Code(_))
    }
}

impl File {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(stays_inside(&self.output.get(ir)), "its output must lie inside the export folder");
        holds_only::<Declaration>(self.declarations, ir)?;
        holds_only::<Statement>(self.prologue, ir)?;
        holds_only::<Function>(self.functions, ir)
    }
}

impl Character {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        check_colors([self.name_color.get(ir), self.text_color.get(ir)])?;
        holds_only::<Detail>(self.details, ir)
    }
}

impl OtherName {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        check_colors([self.name_color.get(ir), self.text_color.get(ir)])
    }
}

impl Variant {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let fits = match self.enclosing::<Scene>(ir) {
            Some(_) => self.role.get(ir) == ImageRole::Background,
            None => matches!(self.role.get(ir), ImageRole::Sprite | ImageRole::Portrait),
        };
        ensure!(fits, "a character has sprites and portraits, and a scene has backgrounds");
        Ok(())
    }
}

impl SetMode {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let count = self.speakers.get(ir).len();
        match self.mode.get(ir) {
            SayMode::Default => ensure!(count == 0, "the default mode has no speakers"),
            SayMode::LongSpeech => ensure!(count <= 1, "a long speech has one speaker"),
            SayMode::Interleave => ensure!(count > 0, "speakers must be listed to take turns"),
        }
        Ok(())
    }
}

impl Menu {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(self.choices.ops(ir).any(|op| op.is::<Choice>(ir)), "a menu needs an option");
        holds_only::<Choice>(self.choices, ir)
    }
}

impl Conditional {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let cases: Vec<Case> = members(self.cases.region(ir), ir).collect();
        let guarded = cases.iter().take_while(|case| case.condition.get(ir).is_some()).count();
        ensure!(
            guarded > 0 && cases.len() - guarded <= 1,
            "its first case needs a condition, and so do all but its last"
        );
        holds_only::<Case>(self.cases, ir)
    }
}
