//! What each command becomes.

use irloom::builtin::Comment;
use irloom::limits::with_stack;
use irloom::prelude::*;

use super::Parser;
use super::arguments::{Bound, Positional, bind};
use super::settings::without_quotes;
use crate::story::common::language::Mistake;
use crate::story::common::paths::stays_inside;
use crate::story::common::text::{MEDIA_MARK, clean_name, trim};
use crate::story::input::command_syntax::{parse_arguments, split_command};
use crate::story::input::ops::{Attachment, Content};
use crate::story::input::{Argument, Command, List, ListItem, Paragraph, Row, Table};
use crate::story::vnast::attributes::SayMode;
use crate::story::vnast::media::MediaKind;
use crate::story::vnast::messages::*;
use crate::story::vnast::ops::*;
use crate::story::vnast::vocabulary::{self, Arity, COMMANDS, FINISH_ACTIONS, Follows, Signature, Verb};

impl Parser<'_> {
    pub(super) fn command(&mut self, command: Command) {
        let Err(mut mistake) = self.try_command(command) else { return };
        // What belongs to a skipped command is skipped with it, so the report keeps its text.
        let ir = self.source;
        let lines = command.walk(ir).skip(1).filter_map(|op| match op.cast(ir)? {
            Content::Paragraph(paragraph) => Some(paragraph.text.get(ir).plain().replace(MEDIA_MARK, "")),
            Content::Command(inner) => Some(inner.source.get(ir)),
            Content::SpecialBlock(block) => Some(block.lines.iter(ir).collect::<Vec<_>>().join(" / ")),
            _ => None,
        });
        let skipped = lines.collect::<Vec<_>>().join(" / ");
        if !skipped.is_empty() {
            mistake.text += &self.language.format([" — left out: {0}", "——已略去：{0}", "——已略去：{0}"], &[&skipped]);
        }
        self.report(&mistake);
    }

    fn signature(&self, name: &str) -> Result<&'static Signature<Verb>, Mistake> {
        let signature = vocabulary::find(COMMANDS, name).ok_or_else(|| {
            self.mistake(&UNKNOWN_COMMAND, &[&name, &self.language.suggestion(name, vocabulary::names(COMMANDS))])
        })?;
        match signature.kind {
            Verb::DeclVariable | Verb::Switch | Verb::SpecialEffect | Verb::TemporarySay => {
                Err(self.mistake(&UNSUPPORTED, &[&name]))
            }
            _ => Ok(signature),
        }
    }

    fn try_command(&mut self, command: Command) -> Result<(), Mistake> {
        let ir = self.source;
        let (name, source) = (command.command.get(ir), command.source.get(ir));
        let signature = self.signature(if name.is_empty() { &source } else { &name })?;
        if signature.kind == Verb::Comment {
            Comment::build(&mut self.out, split_command(&source).1.replace(MEDIA_MARK, ""));
            return Ok(());
        }
        if command.malformed.get(ir) {
            return Err(self.mistake(&MALFORMED, &[&source]));
        }
        let attachment = command.attachment.ops(ir).find_map(|op| op.cast::<Attachment>(ir));
        let wanted = attachment.filter(|attachment| match attachment {
            Attachment::List(_) => signature.follows == Follows::List,
            Attachment::Table(_) => signature.follows == Follows::Table,
            Attachment::SpecialBlock(_) => signature.follows == Follows::Block,
        });
        if attachment.is_some() && wanted.is_none() && !command.apart.get(ir) {
            return Err(self.mistake(&UNWANTED_ATTACHMENT, &[&name]));
        }
        self.perform(signature, &name, &command.arguments.get(ir), wanted.map(|attachment| *attachment))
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
            Verb::Music => self.music(&given)?,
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
            Verb::Comment | Verb::DeclVariable | Verb::Switch | Verb::SpecialEffect | Verb::TemporarySay => {}
        }
        Ok(())
    }

    fn music(&mut self, given: &Bound<'_>) -> Result<(), Mistake> {
        let audio = match given.get(0).and_then(|argument| argument.media) {
            Some(asset) if self.library.kind(asset) == Some(MediaKind::Sound) => asset,
            Some(asset) => return Err(self.library.unreadable(asset)),
            None => self.library.find(&given.required(0)?, MediaKind::Sound)?,
        };
        Music::build(&mut self.out, audio);
        Ok(())
    }

    fn function(&mut self, title: &str) {
        if self.menu_depth > 0 {
            Call::build(&mut self.out, title);
        } else {
            self.has_functions = true;
        }
        let functions = self.file.functions.block(&self.out);
        let body = Function::build(&mut self.out.inside(functions), title).body.block(&self.out);
        self.out.set_point(InsertPoint::End(body));
    }

    fn code(&mut self, given: &Bound<'_>, block: Option<Op>) -> Result<(), Mistake> {
        let block = block.and_then(|op| op.cast::<crate::story::input::SpecialBlock>(self.source));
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

    pub(super) fn items(&self, list: Option<List>) -> Vec<ListItem> {
        list.into_iter().flat_map(|list| list.items.ops(self.source)).filter_map(|op| op.cast(self.source)).collect()
    }

    fn menu(&mut self, given: &Bound<'_>, list: Option<List>) -> Result<(), Mistake> {
        let (title, loops) = (given.text(0)?.map(clean_name), given.is_second(1, FINISH_ACTIONS)?);
        let items = self.items(list);
        if items.is_empty() {
            return Err(self.mistake(&NEEDS_LIST, &[&given.name]));
        }
        let menu = Menu::builder(&mut self.out).maybe_title(title).loops(loops).build();
        let (choices, after) = (menu.choices.block(&self.out), self.out.point());
        self.menu_depth += 1;
        for item in items {
            let (text, _, rest) = self.head(item);
            self.out.set_point(InsertPoint::End(choices)).set_location(item.location(self.source));
            let body = Choice::build(&mut self.out, trim(&text.replace(MEDIA_MARK, ""))).body.block(&self.out);
            self.out.set_point(InsertPoint::End(body));
            with_stack(|| rest.into_iter().for_each(|op| self.option_content(op)));
        }
        self.menu_depth -= 1;
        self.out.set_point(after);
        Ok(())
    }

    /// In an option, the items of a list are paragraphs, however deep a writer has indented them.
    fn option_content(&mut self, op: Op) {
        let Some(list) = op.cast::<List>(self.source) else { return self.content(op) };
        for item in self.items(Some(list)) {
            item.body.ops(self.source).for_each(|op| self.option_content(op));
        }
    }

    fn expand(&mut self, name: &str, table: Table) -> Result<(), Mistake> {
        let (ir, signature) = (self.source, self.signature(name)?);
        let cells = |row: Row| row.cells.ops(ir).filter_map(|op| op.cast::<Paragraph>(ir));
        let mut rows = table.rows.ops(ir).filter_map(|op| op.cast::<Row>(ir));
        let keys: Vec<String> =
            rows.next().into_iter().flat_map(cells).map(|cell| clean_name(&cell.text.get(ir).plain())).collect();
        for row in rows {
            let mut arguments = Vec::new();
            for (column, cell) in cells(row).enumerate() {
                let key = keys.get(column).filter(|key| !key.is_empty());
                let parameter = signature.parameters.iter().find(|(word, _)| key.is_none_or(|key| word.is(key)));
                let values = cell_values(ir, cell, parameter.is_some_and(|&(_, arity)| arity == Arity::Many));
                arguments.extend(values.into_iter().map(|value| Argument { key: key.cloned(), ..value }));
            }
            if signature.kind == Verb::Comment {
                arguments.into_iter().for_each(|argument| _ = Comment::build(&mut self.out, argument.text));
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
    let (text, media) = (cell.text.get(ir).plain(), cell.media.iter(ir).collect::<Vec<_>>());
    let is_meant = |values: &Vec<Argument>| match values.as_slice() {
        _ if values.iter().any(|value| value.key.is_some()) => false,
        [] => true,
        [value] => takes_many || value.media.is_some() || !value.call.is_empty(),
        _ => takes_many,
    };
    let as_text = || vec![Argument { text: without_quotes(trim(&text)).to_owned(), ..Argument::default() }];
    parse_arguments(&text, &media).filter(is_meant).unwrap_or_else(as_text)
}
