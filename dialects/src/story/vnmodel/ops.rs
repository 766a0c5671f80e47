use irloom::prelude::*;

use super::attributes::Rectangle;
use super::variable_ops::*;
use crate::story::common::language::Language;
use crate::story::common::paths::stays_inside;
use crate::story::common::regions::{all_are, holds_only, members};
use crate::story::vnast::attributes::{LONGEST_SIDE, check_colors, check_seconds};
use crate::story::vnast::{ImageRole, Picture, Transition};

/// A whole performance. Characters, images and functions each have names of their own.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.story", is(TopLevel), verify = Story::check)]
#[syntax(
    "screen($width, $height) [entry $entry] [title $title] [author $author] [language $language] files $files characters $characters images $images functions $functions"
)]
#[non_exhaustive]
pub struct Story {
    /// The screen's width in pixels.
    pub width: Attr<u32>,
    /// The screen's height in pixels.
    pub height: Attr<u32>,
    /// Where the game starts.
    pub entry: Attr<Option<SymbolRef<Function>>>,
    /// The game's title, unless that is the name of its first script.
    pub title: Attr<Option<String>>,
    /// Who wrote it.
    pub author: Attr<Option<String>>,
    /// The language of the game's own menus, unless the story's text is to decide.
    pub language: Attr<Option<String>>,
    /// The output files.
    pub files: Sequence,
    /// Who speaks.
    pub characters: SymbolTable,
    /// What can be shown.
    pub images: SymbolTable,
    /// What happens, and the variables.
    pub functions: SymbolTable,
}

/// An output file, with what stands in it outside any function.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.file", inside(Story), verify = File::check)]
#[syntax("$output $body")]
#[non_exhaustive]
pub struct File {
    /// Its name, without an extension.
    pub output: Attr<String>,
    /// Engine code, comments and errors.
    pub body: Sequence,
}

/// A name under which lines are said.
#[derive(Operation, Clone, Copy, Debug, PartialEq)]
#[op(name = "vnmodel.character", inside(Story), verify = Character::check)]
#[syntax(
    "$sym_name in $output [$narrator] [$implicit] [same_as $same_as] [name_color $name_color] [text_color $text_color] [fills $fills]"
)]
#[non_exhaustive]
pub struct Character {
    /// The name that the player reads.
    pub sym_name: SymbolName,
    /// The output file that it belongs in.
    pub output: Attr<String>,
    /// It gives narration its colour, and shows no name.
    pub narrator: Flag,
    /// No script declares it.
    pub implicit: Flag,
    /// The character whose other name this is.
    pub same_as: Attr<Option<SymbolRef<Character>>>,
    /// The colour of the name.
    pub name_color: Attr<Option<String>>,
    /// The colour of what is said.
    pub text_color: Attr<Option<String>>,
    /// The variables that its name shows.
    pub fills: Attr<Vec<SymbolRef<Variable>>>,
}

/// An image that can be shown.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.image", inside(Story), verify = Image::check)]
#[syntax("$sym_name in $output: $role $title [of $owner] [states $states] [$gallery] = $picture")]
#[non_exhaustive]
pub struct Image {
    /// Its name in the IR.
    pub sym_name: SymbolName,
    /// The output file that it belongs in.
    pub output: Attr<String>,
    /// What it is for.
    pub role: Attr<ImageRole>,
    /// The name of its character or scene, its own name, or its caption.
    pub title: Attr<String>,
    /// The character of a sprite or portrait.
    pub owner: Attr<Option<SymbolRef<Character>>>,
    /// The states that it shows.
    pub states: Attr<Vec<String>>,
    /// It is a CG.
    pub gallery: Flag,
    /// Its source and measurements.
    pub picture: Attr<Picture>,
}

/// A passage that can be called or gone to.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.function", is(Isolated), inside(Story), verify = Function::check)]
#[syntax("$sym_name in $output $body")]
#[non_exhaustive]
pub struct Function {
    /// Its name.
    pub sym_name: SymbolName,
    /// The output file that it belongs in.
    pub output: Attr<String>,
    /// What happens in it.
    pub body: Body,
}

/// Gives its block the name that the writer gave it, or one made of its menu's.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.label", inside(Function))]
#[syntax("$label")]
#[non_exhaustive]
pub struct Label {
    /// The name.
    pub label: Attr<String>,
}

/// One line, which waits for the player.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.say", inside(Function), verify = |op, ir| has_role(op.portrait.get(ir), *op, ir, |role| role == ImageRole::Portrait))]
#[syntax("$text [by $speaker] [portrait $portrait] [voice $voice] [fills $fills] [$closing]")]
#[non_exhaustive]
pub struct Say {
    /// What is said.
    pub text: Operand<Text>,
    /// Absent for narration.
    pub speaker: Optional<SymbolRef<Character>>,
    /// Shown beside the line.
    pub portrait: Optional<SymbolRef<Image>>,
    /// A recording of it.
    pub voice: Optional<Asset>,
    /// The variables that it shows.
    pub fills: Attr<Vec<SymbolRef<Variable>>>,
    /// It stands alone on the screen, as the last words of a game do.
    pub closing: Flag,
}

/// Clears the stage.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.scene", inside(Function), verify = |op, ir| has_role(op.background.get(ir), *op, ir, |role| role == ImageRole::Background))]
#[syntax("[to $background] [with $transition]")]
#[non_exhaustive]
pub struct Scene {
    /// What is shown then.
    pub background: Optional<SymbolRef<Image>>,
    /// How the screen changes, unless it is at once.
    pub transition: Attr<Option<Transition>>,
}

/// Shows or moves an image. A sprite takes the place of its character's last one.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.show", inside(Function))]
#[syntax("$image at $place [with $transition]")]
#[non_exhaustive]
pub struct Show {
    /// The image.
    pub image: Operand<SymbolRef<Image>>,
    /// Where it is drawn.
    pub place: Attr<Rectangle>,
    /// How the screen changes, unless it is at once.
    pub transition: Attr<Option<Transition>>,
}

/// Takes an image off the stage.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.hide", inside(Function))]
#[syntax("$image [with $transition]")]
#[non_exhaustive]
pub struct Hide {
    /// The image.
    pub image: Operand<SymbolRef<Image>>,
    /// How the screen changes, unless it is at once.
    pub transition: Attr<Option<Transition>>,
}

/// Plays music, in place of any other.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.music", inside(Function))]
#[syntax("$audio fade $fade")]
#[non_exhaustive]
pub struct Music {
    /// The file.
    pub audio: Operand<Asset>,
    /// The seconds over which the old music goes and the new comes.
    pub fade: Attr<Decimal>,
}

/// Plays a sound effect.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.sound", inside(Function))]
#[syntax("$audio")]
#[non_exhaustive]
pub struct Sound {
    /// The file.
    pub audio: Operand<Asset>,
}

/// Stops the music.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.stop_music", inside(Function), verify = |op, ir| check_seconds(op.fade.get(ir)))]
#[syntax("fade $fade")]
#[non_exhaustive]
pub struct StopMusic {
    /// The seconds over which it goes.
    pub fade: Attr<Decimal>,
}

/// Waits for a time, or until the player goes on.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.pause", inside(Function), verify = |op, ir| check_seconds(op.seconds.get(ir)))]
#[syntax("$seconds")]
#[non_exhaustive]
pub struct Pause {
    /// How long.
    pub seconds: Attr<Decimal>,
}

/// Lines in an engine's own language. Other engines pass over them.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.code", inside(File, Function))]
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
#[op(name = "vnmodel.call", inside(Function))]
#[syntax("$callee")]
#[non_exhaustive]
pub struct Call {
    /// The function.
    pub callee: Operand<SymbolRef<Function>>,
}

/// Goes to a function for good.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.tail_call", is(Terminator), inside(Function))]
#[syntax("$callee")]
#[non_exhaustive]
pub struct TailCall {
    /// The function.
    pub callee: Operand<SymbolRef<Function>>,
}

/// Leaves the function. Leaving the entry ends the game.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.return", is(Terminator, Return), inside(Function))]
#[non_exhaustive]
pub struct Return {
    /// The op itself.
    pub op: Op,
}

/// Ends the game, however many calls are under way.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.end", is(Terminator), inside(Function))]
#[non_exhaustive]
pub struct End {
    /// The op itself.
    pub op: Op,
}

/// Goes to a block.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.jump", is(Terminator), inside(Function))]
#[syntax("$target")]
#[non_exhaustive]
pub struct Jump {
    /// The block.
    pub target: Successor,
}

/// Goes to the block that the player picks.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "vnmodel.menu", is(Terminator), inside(Function), verify = Menu::check)]
#[syntax("[asking $question] [fills $fills] ($options) -> $targets")]
#[non_exhaustive]
pub struct Menu {
    /// What the narrator asks while the options are shown.
    pub question: Attr<Option<String>>,
    /// The variables that the question and the options show.
    pub fills: Attr<Vec<SymbolRef<Variable>>>,
    /// What the player reads.
    pub options: OneOrMore<String>,
    /// The block of each option. If every option has a `vnmodel.offer`, one more is for when none is offered.
    pub targets: Successors,
}

irloom::op_set! {
    /// What a function holds.
    pub(crate) enum Instruction {
        Label, Say, Scene, Show, Hide, Music, StopMusic, Sound, Pause, Code, Call, TailCall, Return, End, Jump, Menu,
        Constant, Load, Binary, Not, Store, Ask, Branch, Offer,
    }
}

irloom::op_set! {
    /// What a story's last region holds.
    enum Global { Function, Variable }
}

impl Story {
    /// The root of an IR that a step of this dialect was given.
    pub(crate) fn of(ir: &Ir) -> Self {
        ir.root().cast(ir).expect("the pipeline checks the kind of the root")
    }

    /// The entry, or else the first function that nothing calls, or else the first.
    pub(crate) fn start(self, ir: &Ir) -> Option<Function> {
        self.entry.get(ir).and_then(|entry| entry.resolve(ir, *self)).or_else(|| {
            let called: std::collections::HashSet<Name> = self.walk(ir).filter_map(|op| callee(op, ir)).collect();
            let functions = || members::<Function>(self.functions.region(ir), ir);
            functions().find(|function| !called.contains(&function.sym_name.get(ir))).or_else(|| functions().next())
        })
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let fits = [self.width, self.height].map(|side| (1..=LONGEST_SIDE).contains(&side.get(ir)));
        ensure!(fits == [true; 2], "the screen has 1 to {LONGEST_SIDE} pixels on a side");
        holds_only::<File>(self.files, ir)?;
        all_are::<Character>(self.characters.region(ir), ir)?;
        all_are::<Image>(self.images.region(ir), ir)?;
        self.language.get(ir).map(|code| code.parse::<Language>()).transpose()?;
        all_are::<Global>(self.functions.region(ir), ir)
    }
}

/// The function that an op calls or goes to.
pub(crate) fn callee(op: Op, ir: &Ir) -> Option<Name> {
    match op.cast(ir)? {
        Instruction::Call(Call { callee }) | Instruction::TailCall(TailCall { callee }) => Some(callee.get(ir).name()),
        _ => None,
    }
}

fn check_output(output: Attr<String>, ir: &Ir) -> Result<(), Diagnostic> {
    ensure!(stays_inside(&output.get(ir)), "its output must lie inside the export folder");
    Ok(())
}

fn has_role(image: Option<SymbolRef<Image>>, user: Op, ir: &Ir, fits: fn(ImageRole) -> bool) -> Result<(), Diagnostic> {
    let role = image.and_then(|image| image.resolve(ir, user)).map(|image| image.role.get(ir));
    ensure!(role.is_none_or(fits), "its image has another role");
    Ok(())
}

impl File {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        check_output(self.output, ir)?;
        holds_only::<Code>(self.body, ir)
    }
}

impl Character {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        check_colors([self.name_color.get(ir), self.text_color.get(ir)])?;
        check_output(self.output, ir)
    }
}

impl Image {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let is_of_character = matches!(self.role.get(ir), ImageRole::Sprite | ImageRole::Portrait);
        ensure!(
            is_of_character == self.owner.get(ir).is_some(),
            "sprites and portraits have an owner, and others none"
        );
        check_output(self.output, ir)
    }
}

impl Function {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        ensure!(self.body.entry(ir).is_some(), "it needs a block");
        all_are::<Instruction>(self.body.region(ir), ir)?;
        self.body.region(ir).blocks(ir).try_for_each(|block| check_formulas(block, ir))?;
        check_output(self.output, ir)
    }
}

impl Menu {
    /// The `offer` of each option, where it has one.
    pub(crate) fn offers(self, ir: &Ir) -> Vec<Option<Offer>> {
        let mut offers = vec![None; self.options.count(ir)];
        for offer in self.block(ir).into_iter().flat_map(|block| block.ops(ir)).filter_map(|op| op.cast::<Offer>(ir)) {
            if let Some(place) = offers.get_mut(offer.option.get(ir) as usize) {
                *place = Some(offer);
            }
        }
        offers
    }

    /// Where the story goes when no option is offered, if that can happen.
    pub(crate) fn fallback(self, ir: &Ir) -> Option<Block> {
        self.targets.iter(ir).nth(self.options.count(ir))
    }

    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let options = self.options.count(ir);
        let targets = self.targets.iter(ir).len();
        if self.offers(ir).iter().all(Option::is_some) {
            ensure!(options + 1 == targets, "it needs a block for each option, and one for when none is offered");
        } else {
            ensure!(options == targets, "it has {options} options for {targets} blocks");
        }
        Ok(())
    }
}
