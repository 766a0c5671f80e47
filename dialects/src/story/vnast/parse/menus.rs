//! Menus and their options.

use irloom::prelude::*;

use super::arguments::Bound;
use super::brackets::classify;
use super::parser::Parser;
use super::parts::{self, Line, Part, Parts};
use super::sequence::Within;
use crate::story::common::language::Mistake;
use crate::story::common::prose::{CLOSING_BRACKETS, OPENING_BRACKETS};
use crate::story::common::text::{MEDIA_MARK, clean_name, trim};
use crate::story::input::{List, ListItem};
use crate::story::vnast::messages::{CONDITION_AS_OPTION, NEEDS_LIST};
use crate::story::vnast::ops::{Choice, Menu};
use crate::story::vnast::vocabulary::{FINISH_ACTIONS, Verb};

/// An item of a list: the words of its first paragraph, and all the rest.
pub(super) struct Headed {
    /// Absent if it has only notes, or starts with a list.
    pub(super) head: Option<Line>,
    pub(super) rest: Parts,
}

/// If the first paragraph is nothing but brackets, those are its words, whatever they would mean elsewhere.
pub(super) fn headed(ir: &Ir, item: ListItem) -> Headed {
    let mut rest = parts::of(ir, item.body.ops(ir));
    let Some(first) = rest.iter().position(|(_, part)| !part.is_aside()) else { return Headed { head: None, rest } };
    let location = rest[first].0;
    let mut own = (first..rest.len()).take_while(|&index| rest[index].0 == location);
    let position = own.find(|&index| matches!(rest[index].1, Part::Line(_))).unwrap_or(first);
    let head = match rest.remove(position) {
        Some((_, Part::Line(line))) => Some(line),
        Some((_, Part::Command(command))) => Some(Line { text: command.source.as_str().into(), ..Line::default() }),
        other => {
            rest.insert(position, other.expect("the position was found"));
            None
        }
    };
    Headed { head, rest }
}

/// Takes the `If`s that stand with an option's words out of its body, and gives their conditions as one.
fn take_condition(rest: &mut Parts, words: Location) -> Option<String> {
    let mut conditions = Vec::new();
    rest.retain(|(location, part)| match part {
        Part::Command(command) if *location == words && part.verb() == Some(Verb::If) => {
            conditions.push(command.text().to_owned());
            false
        }
        _ => true,
    });
    conditions.into_iter().reduce(|first, second| format!("({first}) and ({second})"))
}

impl Parser<'_> {
    pub(super) fn menu(&mut self, given: &Bound<'_>, list: Option<List>) -> Result<(), Mistake> {
        let title = given.text(0)?.map(clean_name);
        let loops = given.is_second(1, FINISH_ACTIONS)?;
        let items = parts::items(self.source, list).into_iter().map(|item| (item, headed(self.source, item)));
        let is_option =
            |item: &Headed| item.head.is_some() || item.rest.iter().any(|(_, part)| matches!(part, Part::List(_)));
        let (options, notes): (Vec<_>, Vec<_>) = items.partition(|(_, item)| is_option(item));
        if options.is_empty() {
            return Err(self.mistake(&NEEDS_LIST, &[&given.name]));
        }
        let location = self.out.location();
        notes.into_iter().for_each(|(_, item)| self.sequence(item.rest, Within::Option));
        let menu = Menu::builder(self.out.set_location(location)).maybe_title(title).loops(loops).build();
        let choices = menu.choices.block(&self.out);
        let after = self.out.point();
        self.menu_depth += 1;
        for (item, Headed { head, mut rest }) in options {
            let words = head.as_ref().and(item.body.ops(self.source).find(|op| !op.has(self.source, Trait::Metadata)));
            let condition = words.and_then(|words| take_condition(&mut rest, words.location(self.source)));
            let head = head.unwrap_or_default();
            let text = head.text.plain().replace(MEDIA_MARK, "");
            self.out.set_point(InsertPoint::End(choices)).set_location(item.location(self.source));
            let is_condition = |verb| matches!(verb, Verb::If | Verb::ElseIf | Verb::Else | Verb::EndIf);
            if text.starts_with(OPENING_BRACKETS)
                && text.ends_with(CLOSING_BRACKETS)
                && classify(&text).verb().is_some_and(is_condition)
            {
                self.report(&self.mistake(&CONDITION_AS_OPTION, &[&text]));
            }
            let choice = Choice::builder(&mut self.out, trim(&text)).maybe_condition(condition).build();
            let body = choice.body.block(&self.out);
            self.out.set_point(InsertPoint::End(body));
            self.show_all(&head.media);
            irloom::limits::with_stack(|| self.with_own_ifs(|parser| parser.sequence(rest, Within::Option)));
        }
        self.menu_depth -= 1;
        self.out.set_point(after);
        Ok(())
    }
}
