//! Functions as labels.

use std::collections::HashMap;

use irloom::Color;
use irloom::prelude::*;

use super::code::{first_action, reindented, with_straight_quotes};
use super::files::MUSIC;
use super::generator::Generator;
use crate::story::common::language::Language;
use crate::story::common::regions::copy;
use crate::story::common::text::SharedText;
use crate::story::renpy::messages::{CODE_NEVER_RUNS, OTHER_BACKEND};
use crate::story::renpy::names::{Names, identifier};
use crate::story::renpy::ops::*;
use crate::story::vnast::Transition;
use crate::story::vnmodel::ops::Instruction;
use crate::story::vnmodel::{self, Rectangle};

fn is_ours(backend: &str) -> bool {
    backend.eq_ignore_ascii_case("renpy")
}

fn leave_out(out: &mut Builder<'_>, step: &StepContext<'_>, backend: &str, text: &str) {
    OTHER_BACKEND.with(Language::of(step), &[&backend, &text]).record(out, step);
}

/// The expression after `with`.
fn effect(out: &mut Builder<'_>, step: &StepContext<'_>, transition: Option<Transition>) -> Option<String> {
    let Transition { effect, backend } = transition?;
    if let Some(other) = backend.filter(|backend| !is_ours(backend)) {
        leave_out(out, step, &other, &effect);
        return None;
    }
    with_straight_quotes(&[effect]).pop()
}

fn tag(image: &str) -> &str {
    image.split(' ').next().unwrap_or(image)
}

impl Generator<'_> {
    pub(super) fn outside_function(&mut self, op: Op) {
        let Some(code) = op.cast::<vnmodel::Code>(self.source) else { return copy(self.source, op, &mut self.out) };
        self.code(code);
        let lines = reindented(code.lines.iter(self.source));
        if let Some(action) = first_action(&lines).filter(|_| is_ours(&code.backend.get(self.source))) {
            CODE_NEVER_RUNS.with(Language::of(self.step), &[&action]).record(&mut self.out, self.step);
        }
    }

    fn code(&mut self, code: vnmodel::Code) {
        let backend = code.backend.get(self.source);
        let lines = code.lines.iter(self.source).collect::<Vec<_>>();
        self.out.set_location(code.location(self.source));
        if is_ours(&backend) {
            Code::build(&mut self.out, reindented(with_straight_quotes(&lines).into_iter()));
        } else {
            leave_out(&mut self.out, self.step, &backend, &lines.join(" / "));
        }
    }

    pub(super) fn function(&mut self, function: vnmodel::Function) {
        let ir = self.source;
        let mut names = Names::local();
        let blocks = function.body.region(ir).blocks(ir);
        let label_of = |block: Block| match block.previous(ir) {
            None => self.functions[&function.sym_name.get(ir)].clone(),
            Some(_) => {
                let given = block.ops(ir).find_map(|op| op.cast::<vnmodel::Label>(ir)).map(|label| label.label.get(ir));
                format!(".{}", names.claim(&identifier(given.as_deref().unwrap_or("block"))))
            }
        };
        let labels: HashMap<Block, String> = blocks.clone().zip(blocks.clone().map(label_of)).collect();
        for block in blocks {
            self.open(&function.output.get(ir), *function);
            let body = Label::build(&mut self.out, labels[&block].as_str()).body.block(&self.out);
            let mut places = HashMap::new();
            for op in block.ops(ir) {
                self.out.set_point(InsertPoint::End(body)).set_location(op.location(ir));
                match op.cast(ir) {
                    Some(instruction) => self.instruction(instruction, &labels, &mut places),
                    None => copy(ir, op, &mut self.out),
                }
            }
        }
    }

    /// `places` has the last `at` of each tag that Ren'Py is sure to remember.
    fn instruction(
        &mut self,
        instruction: Instruction,
        labels: &HashMap<Block, String>,
        places: &mut HashMap<String, Rectangle>,
    ) {
        let ir = self.source;
        let out = &mut self.out;
        let image = |symbol: SymbolRef<vnmodel::Image>| self.images[&symbol.name()].as_str();
        match instruction {
            Instruction::Label(_) => {}
            Instruction::Say(say) => self.say(say),
            Instruction::Scene(scene) => {
                places.clear();
                let effect = effect(out, self.step, scene.transition.get(ir));
                Scene::builder(out).maybe_image(scene.background.get(ir).map(image)).maybe_transition(effect).build();
            }
            Instruction::Show(show) => {
                let name = image(show.image.get(ir));
                let place = show.place.get(ir);
                let has_moved = places.insert(tag(name).to_owned(), place) != Some(place);
                let effect = effect(out, self.step, show.transition.get(ir));
                Show::builder(out, name).maybe_place(has_moved.then_some(place)).maybe_transition(effect).build();
            }
            Instruction::Hide(hide) => {
                let name = image(hide.image.get(ir));
                places.remove(tag(name));
                let effect = effect(out, self.step, hide.transition.get(ir));
                Hide::builder(out, name).maybe_transition(effect).build();
            }
            Instruction::Music(music) => {
                let path = self.files.copy(out, MUSIC, music.audio.get(ir));
                Play::builder(out, "music", path).fade(music.fade.get(ir)).build();
            }
            Instruction::Sound(sound) => {
                let path = self.files.copy(out, "audio/se", sound.audio.get(ir));
                Play::build(out, "sound", path);
            }
            Instruction::Code(code) => self.code(code),
            Instruction::Call(call) => {
                places.clear();
                Call::build(out, self.functions[&call.callee.get(ir).name()].as_str());
            }
            Instruction::TailCall(call) => _ = Jump::build(out, self.functions[&call.callee.get(ir).name()].as_str()),
            Instruction::Return(_) => _ = Return::build(out),
            Instruction::Jump(jump) => _ = Jump::build(out, labels[&jump.target.get(ir)].as_str()),
            Instruction::Menu(menu) => {
                let choices = Menu::builder(out).maybe_question(menu.question.get(ir)).build().choices.block(out);
                for (text, target) in menu.options.iter(ir).zip(menu.targets.iter(ir)) {
                    Choice::build(&mut out.inside(choices), text, labels[&target].as_str());
                }
            }
        }
    }

    fn say(&mut self, say: vnmodel::Say) {
        let ir = self.source;
        let out = &mut self.out;
        let speaker = say.speaker.get(ir);
        let mut text = SharedText::of(say.text, ir);
        if text.spans().iter().any(|span| span.style.color.is_some()) {
            let usual =
                speaker.and_then(|speaker| speaker.resolve(ir, *say)?.text_color.get(ir)?.parse::<Color>().ok());
            let mut recolored = Text::new();
            for span in text.spans() {
                recolored
                    .push(&span.text, span.style.with_color(span.style.color.filter(|&color| Some(color) != usual)));
            }
            text = SharedText::new(&recolored, ir);
        }
        let portrait = say.portrait.get(ir).map(|portrait| self.images[&portrait.name()].as_str());
        if let Some(portrait) = portrait {
            Portrait::build(out, portrait);
        }
        if let Some(voice) = say.voice.get(ir) {
            let path = self.files.copy(out, "audio/voice", voice);
            Voice::build(out, path);
        }
        Say::builder(out, text).maybe_speaker(speaker.map(|speaker| self.characters[&speaker.name()].as_str())).build();
        if let Some(portrait) = portrait {
            Portrait::builder(out, portrait).hidden(true).build();
        }
    }
}
