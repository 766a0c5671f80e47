//! A performance as a row of steps. `web/page/story.d.ts` describes its JSON.

use std::collections::{BTreeMap, HashMap};

use irloom::Style;
use irloom::builtin::Error;
use irloom::prelude::*;
use serde::Serialize;

use crate::story::common::language::{Language, Mistake};
use crate::story::common::regions::members;
use crate::story::game::catalogue::{Catalogue, Definition};
use crate::story::game::files::{MUSIC, SOUNDS, VOICES};
use crate::story::game::messages::LEFT_OUT;
use crate::story::game::{self, rounds};
use crate::story::vnast::{Picture, Transition};
use crate::story::vnmodel::formula::{Datum, Formula, LONGEST_NUMBER, LONGEST_TEXT, Piece, Variables};
use crate::story::vnmodel::map::{Passage, StoryMap};
use crate::story::vnmodel::ops::Instruction;
use crate::story::vnmodel::{self, Rectangle, Story, Variable};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Words {
    Text(String),
    /// The value of the variable at this position.
    Variable(usize),
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Run {
    Plain(Words),
    Styled { words: Words, bold: bool, italic: bool, color: Option<String>, highlight: Option<String> },
}

#[derive(Debug, Serialize)]
pub(crate) struct Effect {
    name: String,
    seconds: f64,
}

/// A formula, with its place if it can fail.
#[derive(Debug, Serialize)]
pub(crate) struct Sum {
    pub(crate) formula: Formula,
    pub(crate) place: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Choice {
    pub(crate) text: Vec<Run>,
    pub(crate) condition: Option<Sum>,
    pub(crate) to: usize,
}

/// Images, speakers and variables go by their positions, and so do the steps that others lead to.
#[derive(Debug, Serialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(crate) enum Step {
    Chapter {
        name: String,
    },
    Say {
        text: Vec<Run>,
        #[serde(skip_serializing_if = "is_default")]
        speaker: Option<usize>,
        #[serde(skip_serializing_if = "is_default")]
        portrait: Option<usize>,
        #[serde(skip_serializing_if = "is_default")]
        voice: Option<String>,
        #[serde(skip_serializing_if = "is_default")]
        closing: bool,
    },
    /// A mistake in the script.
    Report {
        text: String,
    },
    Scene {
        image: Option<usize>,
        effect: Option<Effect>,
    },
    Show {
        image: usize,
        place: [i64; 4],
        effect: Option<Effect>,
    },
    Hide {
        image: usize,
        effect: Option<Effect>,
    },
    /// Without a file, the music stops.
    Music {
        file: Option<String>,
        fade: f64,
    },
    Sound {
        file: String,
    },
    Pause {
        seconds: f64,
    },
    Set {
        variable: usize,
        value: Sum,
    },
    Ask {
        variable: usize,
        prompt: Vec<Run>,
    },
    Menu {
        question: Option<Vec<Run>>,
        choices: Vec<Choice>,
        fallback: Option<usize>,
    },
    Branch {
        condition: Sum,
        to: usize,
        otherwise: usize,
    },
    Jump {
        to: usize,
    },
    Call {
        to: usize,
    },
    Return,
    End,
    /// One round of a loop that may show nothing.
    Round {
        count: u32,
        place: String,
    },
}

#[derive(Debug, Serialize)]
pub(crate) struct Speaker {
    pub(crate) name: Vec<Run>,
    name_color: Option<String>,
    text_color: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Image {
    /// Its symbol, which outlives most edits.
    id: String,
    /// What a transcript calls it. An image takes the place of another whose name starts with the same word, and so a
    /// sprite that of its character's last one.
    pub(crate) name: String,
    pub(crate) title: String,
    file: Option<String>,
    fill: Option<String>,
    /// The text of a stand-in, and the shares of its width and height that are empty on the left, top, right and bottom.
    placeholder: Option<(String, [f64; 4])>,
}

#[derive(Debug, Serialize)]
struct Limits {
    rounds: u32,
    number: usize,
    text: usize,
}

#[derive(Debug, Serialize)]
pub(crate) struct Program {
    pub(crate) title: String,
    author: Option<String>,
    pub(crate) words: BTreeMap<&'static str, &'static str>,
    limits: Limits,
    width: u32,
    height: u32,
    cover: Option<usize>,
    names: Vec<String>,
    pub(crate) initial: Vec<Datum>,
    pub(crate) speakers: Vec<Speaker>,
    narrator_color: Option<String>,
    pub(crate) images: Vec<Image>,
    gallery: Vec<Vec<usize>>,
    music: Vec<String>,
    pub(crate) start: usize,
    pub(crate) steps: Vec<Step>,
    /// Of each step.
    #[serde(skip)]
    pub(crate) locations: Vec<Location>,
    /// The first step of each block.
    #[serde(skip)]
    pub(crate) passages: Vec<usize>,
    /// What is written for an engine, and so is no step.
    #[serde(skip)]
    pub(crate) left_out: Vec<(Mistake, Location)>,
}

struct Compiler<'a> {
    ir: &'a Ir,
    catalogue: &'a Catalogue,
    variables: Variables,
    /// Those of the game and of the messages.
    languages: (Language, Language),
    speakers: HashMap<Name, usize>,
    images: HashMap<Name, usize>,
    left_out: Vec<(Mistake, Location)>,
}

fn seconds(time: Decimal) -> f64 {
    f64::try_from(time).unwrap_or_default()
}

impl Program {
    /// `language` is that of the messages to the writer.
    pub(crate) fn of(ir: &Ir, language: Language) -> (Self, Catalogue) {
        let story = Story::of(ir);
        let catalogue = Catalogue::of(ir);
        let own_language = game::language(ir);
        let mut compiler = Compiler {
            ir,
            catalogue: &catalogue,
            variables: Variables::of(ir),
            languages: (own_language, language),
            speakers: HashMap::new(),
            images: HashMap::new(),
            left_out: Vec::new(),
        };
        let (speakers, images) = compiler.definitions();
        let position = |image: &vnmodel::Image| compiler.images[&image.sym_name.get(ir)];
        let mut characters = members::<vnmodel::Character>(story.characters.region(ir), ir);
        let mut program = Self {
            title: game::title(ir),
            author: story.author.get(ir),
            words: game::words::words(own_language),
            limits: Limits { rounds: rounds::MOST_ROUNDS, number: LONGEST_NUMBER, text: LONGEST_TEXT },
            width: story.width.get(ir),
            height: story.height.get(ir),
            cover: game::cover(ir).as_ref().map(position),
            names: compiler.variables.names.clone(),
            initial: compiler.variables.initial.clone(),
            speakers,
            narrator_color: characters.find(|own| own.narrator.get(ir)).and_then(|own| own.text_color.get(ir)),
            images,
            gallery: catalogue.gallery.iter().map(|variants| variants.iter().map(position).collect()).collect(),
            music: catalogue.files.music(),
            start: 0,
            steps: Vec::new(),
            locations: Vec::new(),
            passages: Vec::new(),
            left_out: Vec::new(),
        };
        for code in members::<vnmodel::File>(story.files.region(ir), ir).flat_map(|file| file.walk_as(ir)) {
            compiler.leave_out_code(code);
        }
        program.add_steps(&mut compiler);
        program.left_out = compiler.left_out;
        (program, catalogue)
    }

    fn push(&mut self, step: Step, location: Location) {
        self.steps.push(step);
        self.locations.push(location);
    }

    fn add_steps(&mut self, compiler: &mut Compiler<'_>) {
        let ir = compiler.ir;
        let map = StoryMap::new(ir);
        let counted = rounds::counted(ir);
        for passage in &map.passages {
            self.passages.push(self.steps.len());
            if passage.is_entry {
                let name = passage.function.sym_name.get(ir).text(ir).into_owned();
                self.push(Step::Chapter { name }, passage.function.location(ir));
            }
            let mut calls = passage.calls.iter().copied();
            for op in passage.block.ops(ir) {
                if let Some(&count) = counted.get(&op) {
                    self.push(Step::Round { count, place: game::place(op, ir, compiler.languages.0) }, op.location(ir));
                }
                if let Some(step) = compiler.step(op, passage, &mut calls) {
                    self.push(step, op.location(ir));
                }
            }
        }
        self.start = map.start.map_or(self.steps.len(), |start| self.passages[start]);
        self.push(Step::End, Location::UNKNOWN);

        // So far each step leads to a passage, since the later ones had no steps yet.
        let resolve = |target: &mut usize| *target = self.passages[*target];
        for step in &mut self.steps {
            match step {
                Step::Menu { choices, fallback, .. } => {
                    choices.iter_mut().map(|choice| &mut choice.to).chain(fallback).for_each(resolve)
                }
                Step::Branch { to, otherwise, .. } => [to, otherwise].into_iter().for_each(resolve),
                Step::Jump { to } | Step::Call { to } => resolve(to),
                _ => {}
            }
        }
    }

    /// The first step and the name of each.
    pub(crate) fn chapters(&self) -> impl Iterator<Item = (usize, &str)> {
        let steps = self.steps.iter().enumerate();
        steps.filter_map(
            |(index, step)| if let Step::Chapter { name } = step { Some((index, name.as_str())) } else { None },
        )
    }
}

impl Compiler<'_> {
    fn definitions(&mut self) -> (Vec<Speaker>, Vec<Image>) {
        let ir = self.ir;
        let mut speakers = Vec::new();
        let mut images = Vec::new();
        for definition in &self.catalogue.definitions {
            match definition {
                Definition::Character(character) => {
                    let symbol = character.sym_name.get(ir);
                    let name = if character.narrator.get(ir) { "".into() } else { symbol.text(ir) };
                    let name = self.plain_runs(&name, &character.fills.get(ir));
                    self.speakers.insert(symbol, speakers.len());
                    speakers.push(Speaker {
                        name,
                        name_color: character.name_color.get(ir),
                        text_color: character.text_color.get(ir),
                    });
                }
                Definition::Image(image, source) => {
                    let symbol = image.sym_name.get(ir);
                    let Picture { file, placeholder, fill, external, width, height, left, top, right, bottom } =
                        image.picture.get(ir);
                    if let Some(external) = &external {
                        self.leave_out("renpy", external, image.location(ir));
                    }
                    let margins = [(left, width), (top, height), (width - right, width), (height - bottom, height)];
                    let margins = margins.map(|(margin, side)| f64::from(margin) / f64::from(side));
                    self.images.insert(symbol, images.len());
                    images.push(Image {
                        id: symbol.text(ir).into_owned(),
                        name: self.catalogue.images[&symbol].clone(),
                        title: image.title.get(ir),
                        file: file.map(|_| source.clone()),
                        fill,
                        placeholder: placeholder.or(external).map(|text| (text, margins)),
                    });
                }
            }
        }
        (speakers, images)
    }

    fn leave_out(&mut self, backend: &str, text: &str, location: Location) {
        self.left_out.push((LEFT_OUT.with(self.languages.1, &[&backend, &text]), location));
    }

    fn leave_out_code(&mut self, code: vnmodel::Code) {
        let lines: Vec<String> = code.lines.iter(self.ir).collect();
        self.leave_out(&code.backend.get(self.ir), &lines.join(" / "), code.location(self.ir));
    }

    fn add_runs(&self, runs: &mut Vec<Run>, text: &str, style: Style, fills: &[SymbolRef<Variable>]) {
        for piece in self.variables.pieces(text, fills) {
            let words = match piece {
                Piece::Words(words) if words.contains(char::is_control) => {
                    Words::Text(words.replace(|c: char| c.is_control() && c != '\n', " "))
                }
                Piece::Words(words) => Words::Text(words.to_owned()),
                Piece::Variable(position) => Words::Variable(position),
            };
            let [color, highlight] = [style.color, style.highlight].map(|color| color.map(|color| color.to_string()));
            runs.push(if style == Style::PLAIN {
                Run::Plain(words)
            } else {
                Run::Styled { words, bold: style.bold, italic: style.italic, color, highlight }
            });
        }
    }

    fn plain_runs(&self, text: &str, fills: &[SymbolRef<Variable>]) -> Vec<Run> {
        let mut runs = Vec::new();
        self.add_runs(&mut runs, text, Style::PLAIN, fills);
        runs
    }

    /// An engine's own transition becomes a dissolve.
    fn effect(&mut self, transition: Option<Transition>, op: Op) -> Option<Effect> {
        let mut transition = transition?;
        if let Some(backend) = &transition.backend {
            self.leave_out(backend, &transition.effect, op.location(self.ir));
            transition = Transition::new("dissolve");
        }
        Some(Effect { seconds: seconds(transition.duration()?), name: transition.name().to_owned() })
    }

    fn sum(&self, operand: Item, user: Op) -> Sum {
        let formula = self.variables.formula(operand, self.ir);
        let place = if formula.can_fail() { game::place(user, self.ir, self.languages.0) } else { String::new() };
        Sum { formula, place }
    }

    fn say(&self, say: vnmodel::Say) -> Step {
        let ir = self.ir;
        let fills = say.fills.get(ir);
        let mut text = Vec::new();
        game::spoken_text(say, ir)
            .spans()
            .iter()
            .for_each(|span| self.add_runs(&mut text, &span.text, span.style, &fills));
        Step::Say {
            text,
            speaker: say.speaker.get(ir).map(|speaker| self.speakers[&speaker.name()]),
            portrait: say.portrait.get(ir).map(|portrait| self.images[&portrait.name()]),
            voice: say.voice.get(ir).map(|voice| self.catalogue.files.path(VOICES, voice).to_owned()),
            closing: say.closing.get(ir),
        }
    }

    fn menu(&self, menu: vnmodel::Menu, targets: &[usize]) -> Step {
        let ir = self.ir;
        let fills = menu.fills.get(ir);
        let choices = menu.options.iter(ir).zip(menu.offers(ir)).zip(targets).map(|((text, offer), &to)| Choice {
            text: self.plain_runs(&game::option_text(text), &fills),
            condition: offer.map(|offer| self.sum(offer.condition.raw(ir), *offer)),
            to,
        });
        Step::Menu {
            question: menu.question.get(ir).map(|question| self.plain_runs(&question, &fills)),
            choices: choices.collect(),
            fallback: targets.get(menu.options.count(ir)).copied(),
        }
    }

    /// Its targets are passages. `calls` gives those of the calls that are still to come.
    fn step(&mut self, op: Op, passage: &Passage, calls: &mut impl Iterator<Item = usize>) -> Option<Step> {
        let ir = self.ir;
        let Some(instruction) = op.cast(ir) else {
            let error = op.cast::<Error>(ir)?;
            return Some(Step::Report {
                text: format!("{} ({})", error.message.get(ir), error.code.get(ir)).replace(char::is_control, " "),
            });
        };
        let files = &self.catalogue.files;
        Some(match instruction {
            Instruction::Say(say) => self.say(say),
            Instruction::Scene(scene) => Step::Scene {
                image: scene.background.get(ir).map(|image| self.images[&image.name()]),
                effect: self.effect(scene.transition.get(ir), op),
            },
            Instruction::Show(show) => {
                let Rectangle { x, y, width, height } = show.place.get(ir);
                let image = self.images[&show.image.get(ir).name()];
                Step::Show { image, place: [x, y, width, height], effect: self.effect(show.transition.get(ir), op) }
            }
            Instruction::Hide(hide) => Step::Hide {
                image: self.images[&hide.image.get(ir).name()],
                effect: self.effect(hide.transition.get(ir), op),
            },
            Instruction::Music(music) => Step::Music {
                file: Some(files.path(MUSIC, music.audio.get(ir)).to_owned()),
                fade: seconds(music.fade.get(ir)),
            },
            Instruction::StopMusic(stop) => Step::Music { file: None, fade: seconds(stop.fade.get(ir)) },
            Instruction::Sound(sound) => Step::Sound { file: files.path(SOUNDS, sound.audio.get(ir)).to_owned() },
            Instruction::Pause(pause) => Step::Pause { seconds: seconds(pause.seconds.get(ir)) },
            Instruction::Store(store) => Step::Set {
                variable: self.variables.position(store.variable.get(ir)),
                value: self.sum(store.value.raw(ir), op),
            },
            Instruction::Ask(ask) => Step::Ask {
                variable: self.variables.position(ask.variable.get(ir)),
                prompt: self.plain_runs(&ask.prompt.get(ir), &ask.fills.get(ir)),
            },
            Instruction::Menu(menu) => self.menu(menu, &passage.next),
            Instruction::Branch(branch) => Step::Branch {
                condition: self.sum(branch.condition.raw(ir), op),
                to: passage.next[0],
                otherwise: passage.next[1],
            },
            Instruction::Jump(_) | Instruction::TailCall(_) => Step::Jump { to: passage.next[0] },
            Instruction::Call(_) => Step::Call { to: calls.next()? },
            Instruction::Return(_) => Step::Return,
            Instruction::End(_) => Step::End,
            Instruction::Code(code) => {
                self.leave_out_code(code);
                return None;
            }
            Instruction::Label(_) | Instruction::Offer(_) => return None,
            Instruction::Constant(_) | Instruction::Load(_) | Instruction::Binary(_) | Instruction::Not(_) => {
                return None;
            }
        })
    }
}
