//! Functions as labels.

use std::collections::HashMap;

use irloom::prelude::*;

use super::code::{first_action, reindented, with_straight_quotes};
use super::generator::Generator;
use super::python;
use crate::story::common::language::Language;
use crate::story::common::regions::copy;
use crate::story::game::files::{MUSIC, SOUNDS, VOICES};
use crate::story::game::messages::{CODE_NEVER_RUNS, OTHER_BACKEND};
use crate::story::game::names::{Names, identifier};
use crate::story::game::spoken_text;
use crate::story::renpy::export::script::python_text;
use crate::story::renpy::ops::*;
use crate::story::vnast::Transition;
use crate::story::vnmodel::ops::Instruction;
use crate::story::vnmodel::{self, Rectangle, Story};

fn is_ours(backend: &str) -> bool {
    backend.eq_ignore_ascii_case("renpy")
}

fn leave_out(out: &mut Builder<'_>, step: &StepContext<'_>, backend: &str, text: &str) {
    OTHER_BACKEND.with(Language::of(step), &[&backend, &text]).record(out, step);
}

/// The expression after `with`.
fn effect(out: &mut Builder<'_>, step: &StepContext<'_>, transition: Option<Transition>) -> Option<String> {
    let transition = transition?;
    match &transition.backend {
        None => python::transition(&transition),
        Some(backend) if is_ours(backend) => with_straight_quotes(&[transition.effect]).pop(),
        Some(other) => {
            leave_out(out, step, other, &transition.effect);
            None
        }
    }
}

/// Whether stretching a background over the screen would distort it by more than a pixel.
fn needs_cropping(scene: vnmodel::Scene, ir: &Ir) -> bool {
    let Some(image) = scene.background.get(ir).and_then(|image| image.resolve(ir, *scene)) else { return false };
    let picture = image.picture.get(ir);
    let [width, height] = [Story::of(ir).width, Story::of(ir).height].map(|side| side.get(ir));
    picture.external.is_some()
        || picture.fill.is_none() && (picture.width * height).abs_diff(picture.height * width) > picture.height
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
            None => self.catalogue.functions[&function.sym_name.get(ir)].clone(),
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
                if let Some(count) = self.rounds.get(&op) {
                    self.python(format!("irloom.go_round({count}, {})", self.place(op)));
                }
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
        let catalogue = self.catalogue;
        let image = |symbol: SymbolRef<vnmodel::Image>| catalogue.images[&symbol.name()].as_str();
        match instruction {
            // The op that uses a formula writes it, and a menu its conditions.
            Instruction::Constant(_) | Instruction::Load(_) | Instruction::Binary(_) | Instruction::Not(_) => {}
            Instruction::Label(_) | Instruction::Offer(_) => {}
            Instruction::Say(say) => self.say(say),
            Instruction::Scene(scene) => {
                places.clear();
                let effect = effect(out, self.step, scene.transition.get(ir));
                Scene::builder(out)
                    .maybe_image(scene.background.get(ir).map(image))
                    .maybe_transition(effect)
                    .cropped(needs_cropping(scene, ir))
                    .build();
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
                let path = catalogue.files.path(MUSIC, music.audio.get(ir));
                Play::builder(out, "music", path).fade(music.fade.get(ir)).build();
            }
            Instruction::Sound(sound) => {
                let path = catalogue.files.path(SOUNDS, sound.audio.get(ir));
                Play::build(out, "sound", path);
            }
            Instruction::Code(code) => self.code(code),
            Instruction::Call(call) => {
                places.clear();
                Call::build(out, self.catalogue.functions[&call.callee.get(ir).name()].as_str());
            }
            Instruction::TailCall(call) => {
                _ = Jump::build(out, self.catalogue.functions[&call.callee.get(ir).name()].as_str())
            }
            Instruction::Return(_) => _ = Return::build(out),
            Instruction::Jump(jump) => _ = Jump::build(out, labels[&jump.target.get(ir)].as_str()),
            Instruction::Menu(menu) => self.menu(menu, labels),
            Instruction::StopMusic(stop) => self.python(format!("renpy.music.stop(fadeout={})", stop.fade.get(ir))),
            Instruction::Pause(pause) => self.python(format!("renpy.pause({})", pause.seconds.get(ir))),
            Instruction::End(_) => self.python("renpy.full_restart()".to_owned()),
            Instruction::Store(store) => self.python(format!(
                "{} = {}",
                self.variable(store.variable),
                self.expression(store.value.raw(ir), *store)
            )),
            Instruction::Ask(ask) => {
                let variable = self.variable(ask.variable);
                let prompt = python_text(&ask.prompt.get(ir), &self.fills(ask.fills));
                self.python(format!("{variable} = irloom.ask({prompt}, {variable})"));
            }
            Instruction::Branch(branch) => {
                let condition = self.expression(branch.condition.raw(ir), *branch);
                Jump::builder(&mut self.out, labels[&branch.then.get(ir)].as_str()).condition(condition).build();
                Jump::build(&mut self.out, labels[&branch.otherwise.get(ir)].as_str());
            }
        }
    }

    fn python(&mut self, statement: String) {
        Python::build(&mut self.out, statement);
    }

    fn menu(&mut self, menu: vnmodel::Menu, labels: &HashMap<Block, String>) {
        let ir = self.source;
        let offers = menu.offers(ir);
        // Ren'Py would put the question before it knows whether any option is left, or a condition fails.
        if offers.iter().any(Option::is_some) {
            let condition = |offer: &Option<vnmodel::Offer>| {
                offer.map_or("True".to_owned(), |offer| self.expression(offer.condition.raw(ir), *offer))
            };
            self.python(format!("irloom_offered = [{}]", offers.iter().map(condition).collect::<Vec<_>>().join(", ")));
        }
        if let Some(fallback) = menu.fallback(ir) {
            Jump::builder(&mut self.out, labels[&fallback].as_str()).condition("not any(irloom_offered)").build();
        }
        let fills = self.fills(menu.fills);
        let out = &mut self.out;
        let choices = Menu::builder(out).maybe_question(menu.question.get(ir)).fills(fills).build().choices.block(out);
        for (position, (text, target)) in menu.options.iter(ir).zip(menu.targets.iter(ir)).enumerate() {
            let condition = offers[position].map(|_| format!("irloom_offered[{position}]"));
            Choice::builder(&mut out.inside(choices), text, labels[&target].as_str())
                .maybe_condition(condition)
                .build();
        }
    }

    fn say(&mut self, say: vnmodel::Say) {
        let ir = self.source;
        let fills = self.fills(say.fills);
        let catalogue = self.catalogue;
        let out = &mut self.out;
        let speaker = say.speaker.get(ir).map(|speaker| catalogue.characters[&speaker.name()].as_str());
        let speaker = speaker.or(say.closing.get(ir).then_some("irloom_closing"));
        let portrait = say.portrait.get(ir).map(|portrait| catalogue.images[&portrait.name()].as_str());
        if let Some(portrait) = portrait {
            Portrait::build(out, portrait);
        }
        if let Some(voice) = say.voice.get(ir) {
            Voice::build(out, catalogue.files.path(VOICES, voice));
        }
        Say::builder(out, spoken_text(say, ir)).maybe_speaker(speaker).fills(fills).build();
        if let Some(portrait) = portrait {
            Portrait::builder(out, portrait).hidden(true).build();
        }
    }
}
