//! What each command becomes.

use irloom::builtin::Comment;
use irloom::prelude::*;

use super::arguments::{Bound, Positional, bind, with_whole_first_value};
use super::brackets::{Group, head};
use super::parser::Parser;
use super::parts::{Part, Parts, Written, words_in};
use super::settings::{could_be_settings, without_quotes};
use crate::story::common::language::Mistake;
use crate::story::common::paths::stays_inside;
use crate::story::common::text::{MEDIA_MARK, clean_name, excerpt, trim};
use crate::story::input::command_syntax::{parse_arguments, without_ends};
use crate::story::input::{Argument, List, NoteKind, Paragraph, Row, SpecialBlock, Table};
use crate::story::vnast::attributes::{MUSIC_FADE, SayMode};
use crate::story::vnast::media::MediaKind;
use crate::story::vnast::messages::*;
use crate::story::vnast::ops::*;
use crate::story::vnast::vocabulary::{self, Arity, COMMANDS, Follows, Signature, Verb};

impl Parser<'_> {
    /// Carries out a command, which takes what belongs to it from the front of `rest`.
    pub(super) fn command(&mut self, command: &Written, rest: &mut Parts) {
        if !command.is_closed {
            let start = if command.group.is_comment() {
                format!("[{}", command.name)
            } else {
                excerpt(command.source.trim_end_matches(']').chars())
            };
            self.report(&self.mistake(&UNCLOSED, &[&start]));
        }
        if command.group.is_comment() {
            return self.comment(command, rest);
        }
        let meant = match command.group {
            Group::Command(signature) => Some(signature),
            Group::Misspelt(meant) => vocabulary::find(COMMANDS, meant),
            _ => None,
        };
        if command.group.verb() == Some(Verb::Function) {
            self.close_ifs_before_chapter(rest);
        }
        let attachment = meant.and_then(|signature| self.take_attachment(signature, rest));
        let Err(mut mistake) = self.try_command(command, attachment) else { return };
        // What belongs to a skipped command is skipped with it, so the report keeps its text.
        let mut skipped = Vec::from_iter(matches!(command.group, Group::Unknown).then(|| command.source.clone()));
        skipped.extend(attachment.into_iter().flat_map(|op| words_in(self.source, op)).map(|(_, words)| words));
        if !skipped.is_empty() {
            let templates = [" — left out: {0}", "——已略去：{0}", "——已略去：{0}"];
            mistake.text += &self.language.format(templates, &[&skipped.join(" / ").replace(MEDIA_MARK, "")]);
        }
        self.report(&mistake);
    }

    fn take_attachment(&self, signature: &Signature<Verb>, rest: &mut Parts) -> Option<Op> {
        if signature.follows == Follows::Nothing {
            return None;
        }
        let stands_between = |part: &Part| match part {
            Part::Gap | Part::Metadata(_) | Part::EndOfGuard => true,
            Part::Command(command) => command.group.is_comment(),
            Part::Block(_) => signature.follows != Follows::Block,
            _ => false,
        };
        let position = rest.iter().position(|(_, part)| !stands_between(part))?;
        let attachment = match (&rest[position].1, signature.follows) {
            (&Part::List(list), Follows::List)
                if signature.kind == Verb::Select || could_be_settings(self.source, list) =>
            {
                *list
            }
            (&Part::Table(table), Follows::Table) => *table,
            (&Part::Block(block), Follows::Block) => *block,
            _ => return None,
        };
        rest.remove(position);
        Some(attachment)
    }

    fn comment(&mut self, command: &Written, rest: &mut Parts) {
        let text = match command.group {
            Group::Note => trim(without_ends(&command.source)).trim_start_matches(['#', '＃']),
            _ => command.text(),
        };
        self.note(NoteKind::Comment, text);
        if !trim(text).is_empty() {
            if let Group::Command(_) = command.group {
                Comment::build(&mut self.out, text.replace(MEDIA_MARK, ""));
            }
            return;
        }
        let Some(start) = rest.iter().position(|(_, part)| !matches!(part, Part::Gap | Part::Metadata(_))) else {
            return;
        };
        let attachment = match rest[start].1 {
            Part::List(list) => Some(*list),
            Part::Table(table) => Some(*table),
            _ => None,
        };
        let mut taken = Vec::new();
        if let Some(attachment) = attachment {
            rest.remove(start);
            taken = words_in(self.source, attachment);
        }
        while let Some((location, Part::Line(line))) = rest.get(start).filter(|_| attachment.is_none())
            && (line.is_centred || line.is_quoted)
        {
            taken.push((*location, line.text.plain()));
            rest.remove(start);
        }
        for (location, words) in taken {
            self.out.set_location(location);
            self.note(NoteKind::Comment, &words);
        }
    }

    fn signature(&self, name: &str) -> Result<&'static Signature<Verb>, Mistake> {
        let signature = vocabulary::find(COMMANDS, name).ok_or_else(|| {
            self.mistake(&UNKNOWN_COMMAND, &[&name, &self.language.suggestion(name, vocabulary::names(COMMANDS))])
        })?;
        if signature.kind.is_supported() { Ok(signature) } else { Err(self.mistake(&UNSUPPORTED, &[&name])) }
    }

    fn try_command(&mut self, command: &Written, attachment: Option<Op>) -> Result<(), Mistake> {
        let Written { name, source, .. } = command;
        if let Group::Misspelt(meant) = command.group {
            return Err(
                self.mistake(&UNKNOWN_COMMAND, &[&head(source).unwrap_or(name), &self.language.did_you_mean(meant)])
            );
        }
        let signature = self.signature(if name.is_empty() { source } else { name })?;
        if signature.kind.takes_formula() {
            return self.perform_formula(signature.kind, name, command.text());
        }
        let whole = with_whole_first_value(signature, command.text(), command.arguments.as_deref());
        let arguments = whole.as_deref().or(command.arguments.as_deref());
        self.perform(signature, name, arguments.ok_or_else(|| self.mistake(&MALFORMED, &[source]))?, attachment)
    }

    fn perform_formula(&mut self, verb: Verb, name: &str, formula: &str) -> Result<(), Mistake> {
        match verb {
            Verb::DeclVariable => self.declare_variables(name, formula)?,
            Verb::If => self.open_if(formula),
            Verb::ElseIf => self.next_case(name, Some(formula))?,
            _ => _ = Assign::build(&mut self.out, formula),
        }
        Ok(())
    }

    fn perform(
        &mut self,
        signature: &Signature<Verb>,
        name: &str,
        arguments: &[Argument],
        attachment: Option<Op>,
    ) -> Result<(), Mistake> {
        let given = bind(signature, name, arguments, Positional::First, self.language)?;
        let list = attachment.and_then(|op| op.cast::<List>(self.source));
        let out = &mut self.out;
        match signature.kind {
            Verb::DeclCharacter => self.declare_character(&given, list)?,
            Verb::DeclScene => self.declare_scene(&given, list)?,
            Verb::DeclImage => self.declare_image(&given)?,
            Verb::Enter => {
                _ = Enter::builder(out)
                    .characters(given.subjects(0)?)
                    .maybe_transition(given.transition(1, "dissolve")?)
                    .maybe_side(given.side(2)?)
                    .build();
            }
            Verb::Move => {
                _ = Move::builder(out, given.side(2)?.ok_or_else(|| given.missing(2))?)
                    .characters(given.subjects(0)?)
                    .maybe_transition(given.transition(1, "move")?)
                    .build();
            }
            Verb::Exit => {
                _ = Exit::builder(out)
                    .characters(given.subjects(0)?)
                    .maybe_transition(given.transition(1, "dissolve")?)
                    .build();
            }
            Verb::SetState => _ = SetState::builder(out).requests(given.subjects(0)?).build(),
            Verb::SwitchScene => {
                let scene = given.subjects(0)?.remove(0);
                SwitchScene::builder(out, scene).maybe_transition(given.transition(1, "fade")?).build();
            }
            Verb::HideImage => {
                _ = HidePicture::builder(out, given.required(0)?)
                    .maybe_transition(given.transition(1, "dissolve")?)
                    .build();
            }
            Verb::Music => {
                let audio = self.audio(&given)?;
                Music::build(&mut self.out, audio);
            }
            Verb::Sound => {
                let audio = self.audio(&given)?;
                Sound::build(&mut self.out, audio);
            }
            Verb::StopMusic => _ = StopMusic::build(out, given.seconds(0)?.unwrap_or(MUSIC_FADE)),
            Verb::Pause => _ = Pause::build(out, given.seconds(0)?.ok_or_else(|| given.missing(0))?),
            Verb::End => _ = End::builder(out).maybe_closing(given.text(0)?).build(),
            Verb::Title | Verb::Author => {
                let text = given.required(0)?;
                let declarations = self.file.declarations.block(out);
                let credit = Credit::build(&mut out.inside(declarations));
                (if signature.kind == Verb::Title { credit.title } else { credit.author }).set(out, Some(text));
            }
            Verb::Ask => _ = Ask::builder(out, given.required(0)?).maybe_prompt(given.text(1)?).build(),
            Verb::Else => self.next_case(name, None)?,
            Verb::EndIf => self.end_if(name)?,
            Verb::Alias => _ = Alias::build(out, given.required(0)?, given.required(1)?),
            Verb::LongSpeech => _ = SetMode::builder(out, SayMode::LongSpeech).speakers(given.subjects(0)?).build(),
            Verb::Interleave => _ = SetMode::builder(out, SayMode::Interleave).speakers(given.subjects(0)?).build(),
            Verb::DefaultMode => _ = SetMode::build(out, SayMode::Default),
            Verb::Function => self.function(&given.required(0)?),
            Verb::Call => _ = Call::build(out, given.required(0)?),
            Verb::TailCall => _ = TailCall::build(out, given.required(0)?),
            Verb::Return => _ = Return::build(out),
            Verb::Label => _ = Label::build(out, given.required(0)?),
            Verb::Jump => _ = Jump::build(out, given.required(0)?),
            Verb::Select => self.menu(&given, list)?,
            Verb::ExitLoop => _ = ExitLoop::build(out),
            Verb::Code => self.code(&given, attachment)?,
            Verb::ExportTo => self.export_to(&given.required(0)?)?,
            Verb::ExpandTable => {
                let table = attachment.and_then(|op| op.cast(self.source));
                self.expand(&given.required(0)?, table.ok_or_else(|| self.mistake(&NEEDS_TABLE, &[&name]))?)?;
            }
            // These are dealt with before their arguments are read.
            Verb::Comment | Verb::DeclVariable | Verb::Set | Verb::If | Verb::ElseIf => {}
            Verb::Switch | Verb::SpecialEffect | Verb::TemporarySay => {}
        }
        Ok(())
    }

    fn audio(&mut self, given: &Bound<'_>) -> Result<Asset, Mistake> {
        match given.get(0).and_then(|argument| argument.media) {
            Some(asset) if self.library.kind(asset) == Some(MediaKind::Sound) => Ok(asset),
            Some(asset) => Err(self.library.unreadable(asset)),
            None => self.library.find(&given.required(0)?, MediaKind::Sound),
        }
    }

    fn function(&mut self, title: &str) {
        let is_chapter = self.menu_depth == 0 && self.open_ifs.is_empty();
        if !is_chapter {
            Call::build(&mut self.out, title);
        }
        self.has_chapters |= is_chapter;
        let functions = self.file.functions.block(&self.out);
        let body =
            Function::builder(&mut self.out.inside(functions), title).chapter(is_chapter).build().body.block(&self.out);
        self.out.set_point(InsertPoint::End(body));
    }

    fn code(&mut self, given: &Bound<'_>, block: Option<Op>) -> Result<(), Mistake> {
        let block = block.and_then(|op| op.cast::<SpecialBlock>(self.source));
        let mut lines: Vec<String> = given.text(0)?.into_iter().flat_map(str::lines).map(str::to_owned).collect();
        lines.extend(block.into_iter().flat_map(|block| block.lines.iter(self.source)));
        if lines.is_empty() {
            return Err(given.missing(0));
        }
        Code::build(&mut self.out, given.required(1)?, lines);
        Ok(())
    }

    fn export_to(&mut self, path: &str) -> Result<(), Mistake> {
        let output = path.trim_start_matches("./").trim_end_matches(".rpy");
        if !stays_inside(output) {
            return Err(self.mistake(&OUTPUT_OUTSIDE, &[&path]));
        }
        self.file.output.set(&mut self.out, output);
        Ok(())
    }

    fn expand(&mut self, name: &str, table: Table) -> Result<(), Mistake> {
        let ir = self.source;
        let signature = self.signature(name)?;
        let cells = |row: Row| row.cells.ops(ir).filter_map(|op| op.cast::<Paragraph>(ir));
        let mut rows = table.rows.ops(ir).filter_map(|op| op.cast::<Row>(ir));
        let keys: Vec<String> =
            rows.next().into_iter().flat_map(cells).map(|cell| clean_name(&cell.text.get(ir).plain())).collect();
        for row in rows {
            if signature.kind.takes_formula() {
                let texts = cells(row).map(|cell| cell.text.get(ir).plain()).filter(|text| !trim(text).is_empty());
                let formula = texts.collect::<Vec<_>>().join(" = ");
                if !formula.is_empty() {
                    let result = self.perform_formula(signature.kind, name, &formula);
                    self.checked(result);
                }
                continue;
            }
            let mut arguments = Vec::new();
            for (column, cell) in cells(row).enumerate() {
                let key = keys.get(column).filter(|key| !key.is_empty());
                let parameter = signature.parameters.iter().find(|(word, _)| key.is_none_or(|key| word.is(key)));
                let values = cell_values(ir, cell, parameter.is_some_and(|&(_, arity)| arity == Arity::Many));
                arguments.extend(values.into_iter().map(|value| Argument { key: key.cloned(), ..value }));
            }
            if signature.kind == Verb::Comment {
                for argument in arguments {
                    self.note(NoteKind::Comment, &argument.text);
                    Comment::build(&mut self.out, argument.text);
                }
            } else if !arguments.is_empty() {
                let result = self.perform(signature, name, &arguments, None);
                self.checked(result);
            }
        }
        Ok(())
    }
}

/// A cell needs no quotes: it is one value, unless it is a call or its parameter takes several.
fn cell_values(ir: &Ir, cell: Paragraph, takes_many: bool) -> Vec<Argument> {
    let text = cell.text.get(ir).plain();
    let media = cell.media.iter(ir).collect::<Vec<_>>();
    let is_meant = |values: &Vec<Argument>| match values.as_slice() {
        _ if values.iter().any(|value| value.key.is_some()) => false,
        [] => true,
        [value] => takes_many || value.media.is_some() || !value.call.is_empty(),
        _ => takes_many,
    };
    let as_text = || vec![Argument { text: without_quotes(trim(&text)).to_owned(), ..Argument::default() }];
    parse_arguments(&text, &media).filter(is_meant).unwrap_or_else(as_text)
}
