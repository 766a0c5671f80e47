//! `--cmdsyntax`: paragraphs that are nothing but `[…]` groups become commands.

use irloom::Style;
use irloom::limits::NESTING;
use irloom::prelude::*;
use pest::Parser;
use pest::iterators::{Pair, Pairs};

use super::messages::TOO_DEEP;
use super::ops::{Argument, Attachment, Command, Documents, Paragraph, Row};
use crate::story::common::language::{Language, reporting};
use crate::story::common::prose::COLONS;
use crate::story::common::text::{MEDIA_MARK, SharedText, is_space};

mod grammar {
    #![allow(unreachable_pub)]

    #[derive(pest_derive::Parser)]
    #[grammar = "story/input/command.pest"]
    pub(super) struct Grammar;
}
use grammar::{Grammar, Rule};

/// The command's own brackets are the first level.
const CALL_NESTING: usize = NESTING - 1;

pub(super) fn step() -> Step {
    reporting(Step::pass("cmdsyntax", "Turn paragraphs of [...] groups into commands", run)).takes::<Documents>()
}

fn run(ir: &mut Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let is_cell = |paragraph: &Paragraph| paragraph.parent(ir).is_some_and(|parent| parent.is::<Row>(ir));
    let paragraphs: Vec<Paragraph> = ir.root().walk_as(ir).filter(|paragraph| !is_cell(paragraph)).collect();
    for paragraph in paragraphs {
        let text = SharedText::of(paragraph.text, ir);
        if !matches!(text.characters().find(|&c| !is_space(c)), Some('[' | '【')) {
            continue;
        }
        let is_styled = text.spans().iter().any(|span| span.style != Style::PLAIN);
        let text = text.plain();
        // This may be a remark in brackets, and a command would not keep its look.
        if (is_styled || paragraph.centred.get(ir) || paragraph.quoted.get(ir)) && !text.contains(COLONS) {
            continue;
        }
        let Ok(groups) = Grammar::parse(Rule::paragraph, &text) else { continue };
        let media: Vec<Asset> = paragraph.media.iter(ir).collect();
        let mut media = media.as_slice();
        let mut last = None;
        for source in groups.filter(|group| group.as_rule() == Rule::group).map(|group| group.as_str()) {
            let own;
            (own, media) = media.split_at(source.matches(MEDIA_MARK).count());
            let mut builder = Builder::before(ir, *paragraph);
            let (name, rest) = split_command(source);
            if nests_too_deep(rest) {
                TOO_DEEP.with(Language::of(step), &[&name, &NESTING]).record(&mut builder, step);
            } else if !name.is_empty() || !rest.is_empty() {
                let arguments = parse_arguments(rest, own);
                let command = Command::builder(&mut builder, name, source).malformed(arguments.is_none());
                last = Some(command.arguments(arguments.unwrap_or_default()).build());
            }
        }
        if let Some(command) = last {
            attach(ir, command, paragraph);
        }
        paragraph.erase(ir);
    }
    Ok(())
}

/// Gives the command the list, table or block after its paragraph.
fn attach(ir: &mut Ir, command: Command, paragraph: Paragraph) {
    let is_empty = |op: &Op| op.cast::<Paragraph>(ir).is_some_and(|paragraph| paragraph.text.get(ir).is_empty());
    let gap = paragraph.next(ir).filter(is_empty);
    if let Some(attachment) = gap.unwrap_or(*paragraph).next(ir).filter(|next| next.is::<Attachment>(ir)) {
        command.apart.set(ir, gap.is_some());
        attachment.move_to(ir, InsertPoint::End(command.attachment.block(ir)));
    }
}

/// The group in brackets that the text starts with, if its quotes pair up.
#[cfg(feature = "vnast")]
pub(crate) fn first_group(text: &str) -> Option<&str> {
    Some(Grammar::parse(Rule::first_group, text).ok()?.next()?.as_str())
}

pub(crate) fn without_ends(text: &str) -> &str {
    let mut characters = text.chars();
    characters.next();
    characters.next_back();
    characters.as_str()
}

/// The name of a command in brackets, and the raw text after the name and its colon.
pub(crate) fn split_command(source: &str) -> (&str, &str) {
    let inside = without_ends(source);
    let head = Grammar::parse(Rule::head, inside).ok().and_then(|mut pairs| pairs.next());
    let end = head.as_ref().map_or(0, |head| head.as_span().end());
    let name = head.and_then(|head| head.into_inner().next()).map_or("", |name| text_of(&name));
    (name, inside[end..].trim_matches(is_space))
}

/// Whether the recursive part of the grammar would go too deep.
fn nests_too_deep(text: &str) -> bool {
    let mut depth = 0_usize;
    text.matches(['(', '（']).nth(CALL_NESTING).is_some()
        && Grammar::parse(Rule::parentheses, text).into_iter().flatten().any(|token| {
            match token.as_rule() {
                Rule::deeper => depth += 1,
                Rule::shallower => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth > CALL_NESTING
        })
}

/// Reads a list of arguments. `media` are the pictures and sounds that are marked in the text.
pub(crate) fn parse_arguments(text: &str, media: &[Asset]) -> Option<Vec<Argument>> {
    if nests_too_deep(text) {
        return None;
    }
    let pairs = Grammar::parse(Rule::argument_list, text).ok()?;
    let places: Vec<usize> = text.match_indices(MEDIA_MARK).map(|(place, _)| place).collect();
    Some(arguments(pairs, &|place| media.get(places.binary_search(&place).ok()?).copied()))
}

fn arguments(pairs: Pairs<'_, Rule>, media_at: &dyn Fn(usize) -> Option<Asset>) -> Vec<Argument> {
    let argument = |pair: Pair<'_, Rule>| {
        let mut argument = Argument::default();
        for part in pair.into_inner() {
            match part.as_rule() {
                Rule::key => argument.key = part.into_inner().next().map(|name| text_of(&name).to_owned()),
                Rule::media => argument.media = media_at(part.as_span().start()),
                Rule::call => argument.call = arguments(part.into_inner(), media_at),
                _ => text_of(&part).clone_into(&mut argument.text),
            }
        }
        argument
    };
    pairs.filter(|pair| pair.as_rule() == Rule::argument).map(argument).collect()
}

fn text_of<'t>(name: &Pair<'t, Rule>) -> &'t str {
    if name.as_rule() == Rule::quoted { without_ends(name.as_str()) } else { name.as_str() }
}
