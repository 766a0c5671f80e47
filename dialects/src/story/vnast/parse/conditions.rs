//! `If`, `ElseIf`, `Else` and `EndIf`.

use irloom::prelude::*;

use super::parser::Parser;
use super::parts::{Part, Parts};
use crate::story::common::language::Mistake;
use crate::story::input::messages::TOO_DEEP;
use crate::story::vnast::messages::{AFTER_ELSE, STRAY_BRANCH, UNCLOSED_IF};
use crate::story::vnast::ops::{Case, Conditional};
use crate::story::vnast::vocabulary::Verb;

/// With the deepest lists, this stays within the nesting that the IR allows.
const DEEPEST: usize = 100;

struct OpenIf {
    /// Absent past the limit.
    op: Option<Conditional>,
    /// Where the story goes on after it.
    after: InsertPoint,
    location: Location,
    has_else: bool,
}

/// The `If`s around the part in hand.
#[derive(Default)]
pub(super) struct OpenIfs {
    all: Vec<OpenIf>,
    /// How many of them lie outside the option in hand, which cannot close those.
    outside: usize,
}

impl OpenIfs {
    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    fn innermost(&mut self) -> Option<&mut OpenIf> {
        self.all[self.outside..].last_mut()
    }
}

/// Whether it shapes the story, so that an `If` after it in the paragraph does not rule it.
fn is_structure(part: &Part) -> bool {
    matches!(part.verb(), Some(Verb::If | Verb::ElseIf | Verb::Else | Verb::EndIf | Verb::Function | Verb::Label))
}

/// Moves each `If` that ends a paragraph in front of what it rules, as a guard.
pub(super) fn with_guards(mut parts: Parts) -> Parts {
    if !parts.iter().any(|(_, part)| part.verb() == Some(Verb::If)) {
        return parts;
    }
    let mut all = Parts::with_capacity(parts.len());
    while let Some((location, first)) = parts.pop_front() {
        let mut paragraph = vec![first];
        let is_of_paragraph = |part: &Part| matches!(part, Part::Line(_) | Part::Command(_) | Part::Metadata(_));
        while is_of_paragraph(&paragraph[0])
            && let Some((_, part)) = parts.pop_front_if(|(own, part)| *own == location && is_of_paragraph(part))
        {
            paragraph.push(part);
        }
        guard(&mut paragraph);
        all.extend(paragraph.into_iter().map(|part| (location, part)));
    }
    all
}

fn guard(paragraph: &mut Vec<Part>) {
    let is_if = |part: &Part| part.verb() == Some(Verb::If);
    let line = paragraph.iter().rposition(|part| matches!(part, Part::Line(line) if !line.is_heading));
    // Among nothing but commands, one that has more after it opens a block.
    let Some(ruled) = line.or_else(|| paragraph.iter().rposition(|part| !is_if(part) && !part.is_aside())) else {
        return;
    };
    if is_structure(&paragraph[ruled]) {
        return;
    }
    let start = paragraph[..ruled].iter().rposition(is_structure).map_or(0, |structure| structure + 1);
    let own = paragraph[ruled..].iter().take_while(|part| is_if(part) || !is_structure(part)).count();
    let end = ruled + own;
    let mut guards = Vec::new();
    for part in paragraph.extract_if(ruled..end, |part| is_if(part)) {
        if let Part::Command(command) = part {
            guards.push(Part::Guard(command));
        }
    }
    let end = end - guards.len();
    paragraph.splice(end..end, guards.iter().map(|_| Part::EndOfGuard));
    paragraph.splice(start..start, guards);
}

/// Whether an `EndIf` is still to come for an `If` that is open before these parts.
fn has_spare_end(parts: &Parts) -> bool {
    let mut depth = 0_usize;
    for (_, part) in parts {
        match part.verb() {
            Some(Verb::If) => depth += 1,
            Some(Verb::EndIf) if depth == 0 => return true,
            Some(Verb::EndIf) => depth -= 1,
            _ => {}
        }
    }
    false
}

impl Parser<'_> {
    pub(super) fn open_if(&mut self, condition: &str) {
        let mut open = OpenIf { op: None, after: self.out.point(), location: self.out.location(), has_else: false };
        if self.open_ifs.all.len() < DEEPEST {
            let op = Conditional::build(&mut self.out);
            self.start_case(op, Some(condition));
            open.op = Some(op);
        } else {
            self.report(&self.mistake(&TOO_DEEP, &[&"If", &DEEPEST]));
        }
        self.open_ifs.all.push(open);
    }

    fn start_case(&mut self, op: Conditional, condition: Option<&str>) {
        let cases = op.cases.block(&self.out);
        let case = Case::builder(&mut self.out.inside(cases)).maybe_condition(condition).build();
        let body = case.body.block(&self.out);
        self.out.set_point(InsertPoint::End(body));
    }

    /// An `ElseIf`, or without a condition an `Else`. `name` is how the writer spelled it.
    pub(super) fn next_case(&mut self, name: &str, condition: Option<&str>) -> Result<(), Mistake> {
        let Some(open) = self.open_ifs.innermost() else { return Err(self.mistake(&STRAY_BRANCH, &[&name])) };
        if open.has_else {
            return Err(self.mistake(&AFTER_ELSE, &[&name]));
        }
        open.has_else = condition.is_none();
        if let Some(op) = open.op {
            self.start_case(op, condition);
        }
        Ok(())
    }

    pub(super) fn end_if(&mut self, name: &str) -> Result<(), Mistake> {
        if self.open_ifs.innermost().is_none() {
            return Err(self.mistake(&STRAY_BRANCH, &[&name]));
        }
        self.close_if();
        Ok(())
    }

    pub(super) fn close_if(&mut self) {
        if let Some(open) = self.open_ifs.all.pop() {
            self.out.set_point(open.after);
        }
    }

    /// Reports each `If` that the document or option in hand leaves open, in front of it.
    pub(super) fn close_unclosed_ifs(&mut self) {
        let here = self.out.location();
        while let Some(&mut OpenIf { op, location, after, .. }) = self.open_ifs.innermost() {
            self.out.set_point(op.map_or(after, |op| InsertPoint::Before(*op))).set_location(location);
            self.report(&self.mistake(&UNCLOSED_IF, &[]));
            self.close_if();
        }
        self.out.set_location(here);
    }

    /// A chapter may start inside an `If`, but not inside one that is never closed.
    pub(super) fn close_ifs_before_chapter(&mut self, rest: &Parts) {
        if self.menu_depth == 0 && !self.open_ifs.is_empty() && !has_spare_end(rest) {
            self.close_unclosed_ifs();
        }
    }

    /// Reads the body of an option, which must close its own `If`s and no others.
    pub(super) fn with_own_ifs(&mut self, read: impl FnOnce(&mut Self)) {
        let outside = std::mem::replace(&mut self.open_ifs.outside, self.open_ifs.all.len());
        read(self);
        self.close_unclosed_ifs();
        self.open_ifs.outside = outside;
    }
}
