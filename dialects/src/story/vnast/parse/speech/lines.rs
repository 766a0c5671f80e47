//! Turning whole lines into what each speaker says.

use irloom::limits::with_stack;
use irloom::prelude::*;

use super::cast::Cast;
use super::head::{self, Head, Known};
use super::quotes::{self, Stretch};
use crate::story::common::language::Language;
use crate::story::common::prose::{
    CLOSING_BRACKETS, CLOSING_PARENTHESES, OPENING_BRACKETS, OPENING_PARENTHESES, is_among, is_unspaced,
};
use crate::story::common::regions::members;
use crate::story::common::text::{Cutter, range_in, trim};
use crate::story::input::NoteKind;
use crate::story::vnast::attributes::SayMode;
use crate::story::vnast::messages::UNKNOWN_COMMAND;
use crate::story::vnast::ops::{Case, Choice, Conditional, Say, Statement};
use crate::story::vnast::parse::brackets::is_like_command;
use crate::story::vnast::parse::parser::{Findings, Setting};
use crate::story::vnast::vocabulary::{self, COMMANDS};

/// With a number after it, one of these labels a picture.
const FIGURE_WORDS: &str = "fig figure illustration image picture plate photo 图 圖 插图 插圖 图片 圖片";

pub(super) struct Lines<'a> {
    pub(super) cast: Cast,
    /// What each `HideImage` asks for, in lower case.
    pub(super) hidden: std::collections::BTreeSet<String>,
    pub(super) step: &'a StepContext<'a>,
    pub(super) language: Language,
    pub(super) findings: &'a mut Findings,
}

/// The next line, if nothing but comments stands before it.
fn next_line(ir: &Ir, say: Say) -> Option<Say> {
    std::iter::successors(say.next(ir), |op| op.next(ir)).find(|op| !op.has(ir, Trait::Metadata))?.cast(ir)
}

/// The line after this one, if it has an `If` at its end.
fn next_guarded_line(ir: &Ir, say: Say) -> Option<Say> {
    let conditional = say.next(ir)?.cast::<Conditional>(ir)?;
    conditional.walk_as::<Say>(ir).next().filter(|line| line.location(ir) == conditional.location(ir))
}

impl Lines<'_> {
    /// Gives the mode at its end.
    pub(super) fn body(&mut self, ir: &mut Ir, body: Sequence, mut mode: SayMode) -> SayMode {
        let mut next = body.block(ir).first_op(ir);
        while let Some(op) = next {
            next = op.next(ir);
            match op.cast(ir) {
                Some(Statement::SetMode(set)) => mode = set.mode.get(ir),
                Some(Statement::Menu(menu)) => {
                    for choice in members::<Choice>(menu.choices.region(ir), ir).collect::<Vec<_>>() {
                        with_stack(|| self.body(ir, choice.body, mode));
                    }
                }
                Some(Statement::Conditional(conditional)) => {
                    let before = mode;
                    for case in members::<Case>(conditional.cases.region(ir), ir).collect::<Vec<_>>() {
                        mode = with_stack(|| self.body(ir, case.body, before));
                    }
                }
                Some(Statement::Say(say)) => next = self.line(ir, say, mode),
                _ => {}
            }
        }
        mode
    }

    /// Gives the first op that is still to be read.
    fn line(&mut self, ir: &mut Ir, say: Say, mode: SayMode) -> Option<Op> {
        let whole = say.text.get(ir);
        let next = say.next(ir);
        let plain = whole.plain();
        let setting = self.findings.settings.remove(&say);
        if setting == Some(Setting::Caption) && self.is_name_of_picture(&plain) {
            self.findings.notes.push((say.location(ir), NoteKind::Caption, plain));
            say.erase(ir);
            return next;
        }
        let head = head::read(&plain, &self.cast);
        match head.filter(|_| mode != SayMode::LongSpeech) {
            Some(head) if head.content.is_empty() && setting == Some(Setting::Apart) => {}
            Some(head) if head.content.is_empty() => match next_guarded_line(ir, say) {
                // The name is read again there, in front of its line.
                Some(line) => say.move_to(ir, InsertPoint::Before(*line)),
                None => return self.cue(ir, say, head).unwrap_or(next),
            },
            Some(head) => speak(ir, say, &whole, &plain, head),
            None if setting.is_some() => {}
            None => self.nameless(ir, say, &whole, &plain, mode),
        }
        next
    }

    /// Whether a caption is a label, or what a command calls the picture by. Any other is text for the player too.
    fn is_name_of_picture(&self, caption: &str) -> bool {
        let number = caption.find(|c: char| c.is_numeric() || "一二三四五六七八九十".contains(c));
        let lower = caption.to_lowercase();
        number.is_some_and(|at| is_among(caption[..at].trim_end_matches(['.', ' ', '\u{a0}']), FIGURE_WORDS))
            || self.hidden.iter().any(|part| lower.contains(part))
    }

    fn nameless(&mut self, ir: &mut Ir, say: Say, whole: &Text, plain: &str, mode: SayMode) {
        let word = plain.strip_prefix(OPENING_BRACKETS).and_then(|rest| rest.strip_suffix(CLOSING_BRACKETS));
        if let Some(word) = word.filter(|word| is_like_command(word) && !self.cast.is_speaker(word)) {
            let near = self.language.suggestion(word, vocabulary::names(COMMANDS));
            UNKNOWN_COMMAND.with(self.language, &[&word, &near]).record(&mut Builder::before(ir, *say), self.step);
            return say.erase(ir);
        }
        let mut states = Vec::new();
        let content = if mode == SayMode::LongSpeech {
            plain
        } else {
            trim(head::take_directions(plain, &mut states, &self.cast))
        };
        // Novels set the words of all speakers so, and only the order of turns tells whose they are.
        let is_cornered = content.starts_with(['「', '『']) && mode != SayMode::Interleave;
        if let Some(inside) = quotes::whole(content).filter(|_| !is_cornered) {
            say.text.set(ir, whole.slice(range_in(plain, inside)));
            say.quoted.set(ir, true);
            if !states.is_empty() {
                say.states.set(ir, states);
                say.raw.set(ir, whole.clone());
            }
        }
    }

    /// A name alone on its line speaks the next one. If it does, this gives the first op after that.
    fn cue(&mut self, ir: &mut Ir, cue: Say, mut head: Head<'_>) -> Option<Option<Op>> {
        let is_nameless = |say: &Say| head::read(&say.text.get(ir).plain(), &self.cast).is_none();
        let mut lines = vec![next_line(ir, cue).filter(is_nameless).filter(|_| cue.voice.get(ir).is_none())?];
        // A screenplay gives direction a line of its own.
        let is_parenthetical = |say: Say| {
            let plain = say.text.get(ir).plain();
            plain.starts_with(OPENING_PARENTHESES) && plain.ends_with(CLOSING_PARENTHESES)
        };
        if is_parenthetical(lines[0]) {
            lines.extend(next_line(ir, lines[0]).filter(is_nameless));
        }
        let last = lines[lines.len() - 1];
        let after = last.next(ir);
        for say in lines {
            let whole = say.text.get(ir);
            let plain = whole.plain();
            let mut states = Vec::new();
            self.findings.settings.remove(&say);
            let mut content = trim(head::take_directions(&plain, &mut states, &self.cast));
            if content.is_empty() && (*say == *last || say.voice.get(ir).is_some()) {
                content = &plain;
            } else {
                head.states.extend(states);
            }
            if content.is_empty() {
                say.erase(ir);
                continue;
            }
            let own =
                Head { speaker: head.speaker.clone(), states: std::mem::take(&mut head.states), aside: None, content };
            speak(ir, say, &whole, &plain, own);
        }
        cue.erase(ir);
        Some(after)
    }
}

/// Puts the speaker's lines, and the narration between them, in the place of the whole line.
fn speak(ir: &mut Ir, say: Say, whole: &Text, plain: &str, head: Head<'_>) {
    let stretches = quotes::stretches(head.content, &head.speaker);
    let is_quoted = stretches.is_some();
    let stretches = stretches.unwrap_or_else(|| vec![Stretch::Said(vec![head.content])]);
    let mut raw = Some(whole.clone()).filter(|_| stretches.len() == 1);
    let mut states = head.states;
    let mut voice = say.voice.get(ir);
    let mut cutter = Cutter::new(whole);
    let mut text = Text::new();
    if let Some(aside) = head.aside {
        text = cutter.cut(range_in(plain, aside));
        text.push(if aside.ends_with(is_unspaced) { "" } else { " " }, irloom::Style::PLAIN);
    }
    let mut out = Builder::before(ir, *say);
    for stretch in stretches {
        match stretch {
            Stretch::Said(pieces) => {
                pieces.into_iter().for_each(|piece| text.append(&cutter.cut(range_in(plain, piece))));
                Say::builder(&mut out, std::mem::take(&mut text))
                    .speaker(head.speaker.as_str())
                    .states(std::mem::take(&mut states))
                    .quoted(is_quoted)
                    .maybe_raw(raw.take())
                    .maybe_voice(voice.take())
                    .build();
            }
            Stretch::Narrated(words) => _ = Say::build(&mut out, cutter.cut(range_in(plain, words))),
        }
    }
    say.erase(ir);
}
