//! From a function's statements to its blocks. What depends on the stage is left as cues.

use std::collections::{HashMap, HashSet};

use irloom::prelude::*;

use super::generator::Generator;
use super::speakers::{Request, Scope};
use crate::story::common::names::{NameTable, numbered};
use crate::story::common::prose::CLOSERS;
use crate::story::common::regions::{copy, members};
use crate::story::common::text::{SharedText, excerpt};
use crate::story::vnast::attributes::MUSIC_FADE;
use crate::story::vnast::ops::Statement;
use crate::story::vnast::{self, Side, Transition};
use crate::story::vnmodel::messages::*;
use crate::story::vnmodel::ops::*;
use crate::story::vnmodel::variable_ops::{Branch, Offer};

pub(super) enum Cue {
    Enter(Vec<Request>, Option<Side>, Option<Transition>),
    Move(Vec<Request>, Side, Option<Transition>),
    Exit(Vec<Request>, Option<Transition>),
    State(Request),
    Portrait(usize, Say),
    Scene(Option<Image>, Option<Transition>),
    ShowFigure(usize),
    HideFigures(String, Option<Transition>),
    /// With the index of the function.
    Call(usize),
    TailCall(usize),
}

pub(super) struct PlacedCue {
    pub(super) cue: Cue,
    pub(super) location: Location,
    /// The op that it comes after, unless it starts its block.
    pub(super) after: Option<Op>,
}

/// A function's blocks, with what is still to be staged in them.
pub(super) struct Script {
    pub(super) source: vnast::Function,
    /// The return after its last line, if some path comes there.
    pub(super) open_end: Option<Return>,
    pub(super) function: Function,
    pub(super) cues: HashMap<Block, Vec<PlacedCue>>,
    /// For the block after each menu, the block that ends in that menu.
    pub(super) menus: HashMap<Block, Block>,
    /// The block after each `If`.
    pub(super) ends_of_ifs: HashSet<Block>,
}

struct Flow<'g, 'a> {
    generator: &'g mut Generator<'a>,
    script: Script,
    block: Block,
    labels: NameTable<Block>,
    block_names: HashSet<String>,
    /// How often each generated name has been wanted.
    repeats: HashMap<String, usize>,
    /// The block after each menu around the statement in hand, and whether that menu loops.
    open_menus: Vec<(Block, bool)>,
    anonymous_menus: usize,
}

pub(super) fn build(
    generator: &mut Generator<'_>,
    source: vnast::Function,
    function: Function,
    entry: Block,
    scope: Scope,
) -> Script {
    let ir = generator.source;
    let mut labels = NameTable::default();
    for name in source.walk_as::<vnast::Label>(ir).map(|label| label.label.get(ir)) {
        if !labels.has_exactly(&name) {
            labels.insert(&name, generator.out.detached_block());
        }
    }
    let mut flow = Flow {
        block_names: labels.names().map(str::to_owned).collect(),
        labels,
        script: Script {
            source,
            open_end: None,
            function,
            cues: HashMap::new(),
            menus: HashMap::new(),
            ends_of_ifs: HashSet::new(),
        },
        repeats: HashMap::new(),
        block: entry,
        open_menus: Vec::new(),
        anonymous_menus: 0,
        generator,
    };
    flow.statements(source.body, scope);
    if !flow.is_ended() {
        let end = Return::build(&mut flow.generator.out);
        let mut reached = HashSet::new();
        cover(&flow.generator.out, entry, &mut reached);
        flow.script.open_end = reached.contains(&flow.block).then_some(end);
    }
    flow.report_dangling(entry);
    flow.script
}

impl Flow<'_, '_> {
    fn is_ended(&self) -> bool {
        self.block.terminator(&self.generator.out).is_some()
    }

    fn jump(&mut self, target: Block) {
        if !self.is_ended() {
            Jump::build(&mut self.generator.out, target);
        }
    }

    fn start(&mut self, block: Block, name: &str) {
        let out = &mut self.generator.out;
        let body = self.script.function.body.region(out);
        block.move_to_end(out, body);
        block.set_name(out, name);
        Label::build(out.set_point(InsertPoint::End(block)), name);
        self.block = block;
    }

    fn start_generated(&mut self, block: Block, wanted: &str) {
        let repeats = self.repeats.entry(wanted.to_owned()).or_insert(0);
        let name = numbered(wanted, repeats.saturating_sub(1), |name| self.block_names.contains(name));
        *repeats += 1;
        self.start(block, &name);
        self.block_names.insert(name);
    }

    fn cue(&mut self, cue: Cue) {
        let out = &self.generator.out;
        let cue = PlacedCue { cue, location: out.location(), after: self.block.last_op(out) };
        self.script.cues.entry(self.block).or_default().push(cue);
    }

    fn cue_states(&mut self, request: Request) {
        if !request.states.is_empty() && !self.is_ended() {
            self.cue(Cue::State(request));
        }
    }

    /// Gives the scope at their end.
    fn statements(&mut self, body: Sequence, mut scope: Scope) -> Scope {
        let ir = self.generator.source;
        for op in body.ops(ir) {
            // Comments and reports after a jump move in front of it.
            let end = self.block.terminator(&self.generator.out);
            let out = &mut self.generator.out;
            out.set_point(end.map_or(InsertPoint::End(self.block), InsertPoint::Before)).set_location(op.location(ir));
            match op.cast(ir) {
                None => copy(ir, op, out),
                Some(Statement::Return(_)) if end.is_some() => {}
                Some(statement) if end.is_some() && !acts_after_jump(statement, ir) => {
                    self.generator.report_dropped(&AFTER_JUMP, statement);
                }
                Some(statement) => self.statement(statement, &mut scope),
            }
        }
        scope
    }

    fn statement(&mut self, statement: Statement, scope: &mut Scope) {
        let ir = self.generator.source;
        let generator = &mut *self.generator;
        match statement {
            Statement::Say(say) => self.say(say, scope),
            Statement::Alias(alias) => generator.add_alias(alias, scope),
            Statement::SetMode(mode) => {
                let request = generator.set_mode(mode, scope);
                self.cue_states(request);
            }
            Statement::Enter(enter) => {
                let requests = generator.requests(enter.characters.get(ir), scope);
                self.cue(Cue::Enter(requests, enter.side.get(ir), enter.transition.get(ir)));
            }
            Statement::Move(send) => {
                let requests = generator.requests(send.characters.get(ir), scope);
                self.cue(Cue::Move(requests, send.side.get(ir), send.transition.get(ir)));
            }
            Statement::Exit(exit) => {
                let requests = generator.requests(exit.characters.get(ir), scope);
                self.cue(Cue::Exit(requests, exit.transition.get(ir)));
            }
            Statement::SetState(set) => {
                generator
                    .state_requests(set.requests.get(ir), scope)
                    .into_iter()
                    .for_each(|request| self.cue_states(request));
            }
            Statement::SwitchScene(switch) => {
                let background = generator.background(switch.scene.get(ir), scope);
                self.cue(Cue::Scene(background, switch.transition.get(ir)));
            }
            Statement::ShowPicture(show) => {
                let figure = generator.figure(show);
                self.cue(Cue::ShowFigure(figure));
            }
            Statement::HidePicture(hide) => self.cue(Cue::HideFigures(hide.part.get(ir), hide.transition.get(ir))),
            Statement::Music(music) => _ = Music::build(&mut generator.out, music.audio.get(ir), MUSIC_FADE),
            Statement::Sound(sound) => _ = Sound::build(&mut generator.out, sound.audio.get(ir)),
            Statement::StopMusic(stop) => _ = StopMusic::build(&mut generator.out, stop.fade.get(ir)),
            Statement::Pause(pause) => _ = Pause::build(&mut generator.out, pause.seconds.get(ir)),
            Statement::End(end) => {
                if let Some(closing) = end.closing.get(ir) {
                    let mut fills = Vec::new();
                    let text = generator.marked_plain(&closing, &mut fills);
                    Say::builder(&mut generator.out, text.as_str()).fills(fills).closing(true).build();
                }
                End::build(&mut generator.out);
            }
            Statement::Assign(assign) => generator.assign(&assign.formula.get(ir)),
            Statement::Ask(ask) => generator.ask(ask),
            Statement::Conditional(conditional) => self.conditional(conditional, scope),
            Statement::Code(code) => generator.code(code),
            Statement::Call(call) => self.call(&call.callee.get(ir), false),
            Statement::TailCall(call) => self.call(&call.callee.get(ir), true),
            Statement::Return(_) => _ = Return::build(&mut generator.out),
            Statement::Label(label) => self.label(&label.label.get(ir)),
            Statement::Jump(jump) => {
                let name = jump.label.get(ir);
                match self.labels.get(&name) {
                    Some(&target) => self.jump(target),
                    None => {
                        let near = generator.language.suggestion(&name, self.labels.names_near(&name));
                        generator.report(&UNKNOWN_LABEL, &[&name, &near]);
                    }
                }
            }
            Statement::Menu(menu) => self.menu(menu, scope),
            Statement::ExitLoop(_) => {
                match self.open_menus.iter().rfind(|(_, loops)| *loops).or(self.open_menus.last()) {
                    Some(&(exit, _)) => self.jump(exit),
                    None => generator.report(&NO_LOOP, &[]),
                }
            }
        }
    }

    fn say(&mut self, say: vnast::Say, scope: &mut Scope) {
        let (speaker, request, text) = self.generator.attribute(say, scope);
        self.cue_states(request);
        let voice = say.voice.get(self.generator.source);
        let mut fills = Vec::new();
        let marked = self.generator.marked(&text, &mut fills);
        let text = marked.map_or(text, |marked| SharedText::new(&marked, self.generator.source));
        let line = Say::builder(&mut self.generator.out, text)
            .maybe_speaker(speaker.symbol)
            .maybe_voice(voice)
            .fills(fills)
            .build();
        if !self.generator.cast.members[speaker.member].portraits.0.is_empty() {
            self.cue(Cue::Portrait(speaker.member, line));
        }
    }

    fn call(&mut self, name: &str, is_for_good: bool) {
        let generator = &mut *self.generator;
        let Some(&index) = generator.functions.get(name) else {
            let near = generator.language.suggestion(name, generator.functions.names_near(name));
            return generator.report(&UNKNOWN_FUNCTION, &[&name, &near]);
        };
        let symbol = generator.function_symbols[index].clone();
        if is_for_good {
            self.cue(Cue::TailCall(index));
            TailCall::build(&mut self.generator.out, symbol.as_str());
        } else {
            self.cue(Cue::Call(index));
            Call::build(&mut self.generator.out, symbol.as_str());
        }
    }

    fn label(&mut self, name: &str) {
        let block = *self.labels.get(name).expect("every label was listed");
        if block.parent_region(&self.generator.out).is_some() {
            return self.generator.report(&LABEL_CLASH, &[&name]);
        }
        self.jump(block);
        self.start(block, name);
    }

    fn menu(&mut self, menu: vnast::Menu, scope: &Scope) {
        let ir = self.generator.source;
        let title = menu.title.get(ir).unwrap_or_else(|| {
            self.anonymous_menus += 1;
            format!("anon_menu_{}", self.anonymous_menus - 1)
        });
        let loops = menu.loops.get(ir);
        if loops || self.is_ended() {
            let header = self.generator.out.detached_block();
            self.jump(header);
            self.start_generated(header, &format!("{title}_header"));
        }
        let out = &mut self.generator.out;
        menu.choices.ops(ir).filter(|op| op.has(ir, Trait::Metadata)).for_each(|op| copy(ir, op, out));
        let choices: Vec<(vnast::Choice, Block)> =
            members(menu.choices.region(ir), ir).map(|choice| (choice, out.detached_block())).collect();
        let header = self.block;
        let exit = out.detached_block();
        let question = menu.title.get(ir).filter(|title| title.trim_end_matches(CLOSERS).ends_with(['?', '？']));
        let fallback = self.menu_op(question, &choices);
        self.script.menus.insert(exit, header);
        self.open_menus.push((exit, loops));
        for (index, (choice, block)) in choices.into_iter().enumerate() {
            self.generator.out.set_location(choice.location(ir));
            self.start_generated(block, &format!("{title}_b{index}"));
            irloom::limits::with_stack(|| self.statements(choice.body, scope.clone()));
            self.jump(if loops { header } else { exit });
        }
        self.open_menus.pop();
        if let Some(fallback) = fallback {
            self.generator.out.set_location(menu.location(ir));
            self.start_generated(fallback, &format!("{title}_none"));
            self.jump(exit);
        }
        self.generator.out.set_location(menu.next(ir).unwrap_or(*menu).location(ir));
        self.start_generated(exit, &format!("{title}_exit"));
    }

    /// Ends the block with a menu. Gives the block for when no option is offered, if that can happen.
    fn menu_op(&mut self, question: Option<String>, choices: &[(vnast::Choice, Block)]) -> Option<Block> {
        let generator = &mut *self.generator;
        let ir = generator.source;
        let location = generator.out.location();
        let mut fills = Vec::new();
        let question = question.map(|question| generator.marked_plain(&question, &mut fills));
        let mut options = Vec::new();
        for (position, (choice, _)) in (0_u32..).zip(choices) {
            generator.out.set_location(choice.location(ir));
            options.push(generator.marked_plain(&choice.text.get(ir), &mut fills));
            if let Some(condition) = choice.condition.get(ir) {
                let condition = generator.condition(&condition);
                let condition = generator.emit(&condition);
                Offer::build(&mut generator.out, position, condition);
            }
        }
        let out = generator.out.set_location(location);
        let may_be_empty = choices.iter().all(|(choice, _)| choice.condition.get(ir).is_some());
        let fallback = may_be_empty.then(|| out.detached_block());
        let targets = choices.iter().map(|&(_, block)| block).chain(fallback);
        Menu::builder(out, options, targets).maybe_question(question).fills(fills).build();
        fallback
    }

    /// Each way out of a branch has a block of its own, in which the stage can change for that way alone.
    fn conditional(&mut self, conditional: vnast::Conditional, scope: &mut Scope) {
        let ir = self.generator.source;
        if self.is_ended() {
            let header = self.generator.out.detached_block();
            self.start_generated(header, "if_header");
        }
        let exit = self.generator.out.detached_block();
        let before = scope.clone();
        let out = &mut self.generator.out;
        conditional.cases.ops(ir).filter(|op| op.has(ir, Trait::Metadata)).for_each(|op| copy(ir, op, out));
        let mut cases = members::<vnast::Case>(conditional.cases.region(ir), ir).peekable();
        while let Some(case) = cases.next() {
            self.generator.out.set_location(case.location(ir));
            let mut otherwise = None;
            if let Some(condition) = case.condition.get(ir) {
                let condition = self.generator.condition(&condition);
                let condition = self.generator.emit(&condition);
                let out = &mut self.generator.out;
                let [then, other] = [out.detached_block(), out.detached_block()];
                Branch::build(out, condition, then, other);
                self.start_generated(then, "if_then");
                otherwise = Some(other);
            }
            *scope = irloom::limits::with_stack(|| self.statements(case.body, before.clone()));
            self.jump(exit);
            if let Some(otherwise) = otherwise {
                self.generator.out.set_location(cases.peek().unwrap_or(&case).location(ir));
                self.start_generated(otherwise, "if_else");
            }
        }
        self.jump(exit);
        self.script.ends_of_ifs.insert(exit);
        self.generator.out.set_location(conditional.next(ir).unwrap_or(*conditional).location(ir));
        self.start_generated(exit, "if_exit");
    }

    /// Reports, at the top of the function, where each stretch that nothing reaches begins.
    fn report_dangling(&mut self, entry: Block) {
        let out = &self.generator.out;
        let mut covered = HashSet::new();
        let mut dangling = Vec::new();
        for block in self.script.function.body.region(out).blocks(out) {
            if covered.contains(&block) {
                continue;
            }
            let label = block.first_op(out).and_then(|op| op.cast::<Label>(out)).filter(|_| block != entry);
            let first_line = block.ops(out).find_map(|op| op.cast::<Say>(out));
            match label.map(|label| (label.label.get(out), label.location(out))) {
                Some((name, location)) if self.labels.has_exactly(&name) => dangling.push((name, location)),
                Some((name, location)) if first_line.is_some() || block.successors(out).count() > 1 => {
                    let words = |say: Say| excerpt(say.text.get(out).plain().chars());
                    dangling.push((first_line.map_or(name, words), location));
                }
                // The end of a menu that every option jumps away from is no passage if it says nothing.
                Some(_) => continue,
                None => {}
            }
            cover(out, block, &mut covered);
        }
        let top = InsertPoint::start_of(out, entry);
        for (name, location) in dangling {
            self.generator.out.set_point(top).set_location(location);
            self.generator.report(&DANGLING, &[&name]);
        }
    }
}

/// Adds the blocks that this one leads to, and itself.
fn cover(ir: &Ir, block: Block, covered: &mut HashSet<Block>) {
    let mut pending = vec![block];
    while let Some(next) = pending.pop() {
        if covered.insert(next) {
            pending.extend(next.successors(ir));
        }
    }
}

/// Whether a statement has a use where nothing flows into it.
fn acts_after_jump(statement: Statement, ir: &Ir) -> bool {
    matches!(statement, Statement::Alias(_) | Statement::SetMode(_))
        || statement.walk_as::<vnast::Label>(ir).next().is_some()
}
