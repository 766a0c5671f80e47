//! Matching a program's output against checks, by the rules of LLVM's FileCheck.

use std::fmt::Write;
use std::ops::Range;

use super::checks::{Check, Kind, Options};
use super::pattern::{Variables, one_space};

/// How many lines of the output a failure shows.
const SHOWN_LINES: usize = 16;

pub(super) fn run(checks: &[Check], options: &Options, output: &str) -> Result<(), String> {
    irloom::ensure!(options.allows_empty || !output.is_empty(), "there is no output to check");
    let text = one_space(&output.replace("\r\n", "\n"));
    let mut matcher = Matcher { output, text: &text, options, variables: Variables::new() };
    // Labels are found first. The checks between two of them see only the output between those.
    let mut start = 0;
    for section in checks.split_inclusive(|check| check.kind == Kind::Label) {
        let Some(label) = section.last().filter(|check| check.kind == Kind::Label) else {
            return matcher.section(section, start..text.len());
        };
        let end = matcher.expect(label, start..text.len())?.end;
        matcher.section(section, start..end)?;
        start = end;
    }
    matcher.section(&[], start..text.len())
}

struct Matcher<'a> {
    output: &'a str,
    /// The output with its spaces merged. All places are in this.
    text: &'a str,
    options: &'a Options,
    variables: Variables,
}

impl<'a> Matcher<'a> {
    fn section(&mut self, checks: &'a [Check], Range { mut start, end }: Range<usize>) -> Result<(), String> {
        if self.options.scopes_variables {
            self.variables.retain(|name, _| name.starts_with('$'));
        }
        let implicit = &self.options.forbidden;
        let mut forbidden = Vec::from_iter(implicit);
        for group in checks.chunk_by(|one, next| one.kind == Kind::Dag && next.kind == Kind::Dag) {
            let check = &group[0];
            let found = match check.kind {
                Kind::Not => {
                    forbidden.push(check);
                    continue;
                }
                Kind::Dag => self.in_any_order(group, start..end)?,
                _ => self.in_order(check, start..end)?,
            };
            self.forbid(&forbidden, start..found.start)?;
            forbidden = Vec::from_iter(implicit);
            start = found.end;
        }
        self.forbid(&forbidden, start..end)
    }

    fn in_order(&mut self, check: &Check, within: Range<usize>) -> Result<Range<usize>, String> {
        let mut found = self.expect(check, within.clone())?;
        let lines_between = self.text[within.start..found.start].matches('\n').count();
        let wrong_line = |wanted: &str| {
            let message = format!("this matches line {} of the output, but must {wanted}", self.line_of(found.start));
            Err(self.failure(check, &message, within.start..found.end))
        };
        match check.kind {
            Kind::Next | Kind::Empty if lines_between != 1 => return wrong_line("match the line after the last match"),
            Kind::Same if lines_between != 0 => return wrong_line("match the line of the last match"),
            Kind::Count(count) => {
                for done in 1..count {
                    let Some(next) = self.find(check, found.end..within.end)? else {
                        return Err(self.failure(check, &format!("this matches only {done} of {count} times"), within));
                    };
                    found.end = next.end;
                }
            }
            _ => {}
        }
        Ok(found)
    }

    /// The span of all the matches, no two of which overlap.
    fn in_any_order(&mut self, checks: &[Check], within: Range<usize>) -> Result<Range<usize>, String> {
        let mut taken = Vec::<Range<usize>>::new();
        for check in checks {
            let mut found = self.expect(check, within.clone())?;
            while let Some(other) = taken.iter().find(|other| other.start < found.end && found.start < other.end) {
                found = self.expect(check, other.end..within.end)?;
            }
            taken.push(found);
        }
        Ok(taken.into_iter().reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)).unwrap_or(within))
    }

    fn forbid(&mut self, checks: &[&Check], within: Range<usize>) -> Result<(), String> {
        for check in checks {
            if let Some(found) = self.find(check, within.clone())? {
                return Err(self.failure(check, "this must not match, but does", found));
            }
        }
        Ok(())
    }

    fn expect(&mut self, check: &Check, within: Range<usize>) -> Result<Range<usize>, String> {
        self.find(check, within.clone())?.ok_or_else(|| self.failure(check, "this does not match", within))
    }

    /// The first match, whose captures are kept.
    fn find(&mut self, check: &Check, within: Range<usize>) -> Result<Option<Range<usize>>, String> {
        let text = &self.text[within.clone()];
        if check.kind == Kind::Empty {
            let line_end = text.find("\n\n").or_else(|| text.strip_suffix('\n').map(str::len));
            return Ok(line_end.map(|at| within.start + at + 1..within.start + at + 1));
        }
        let found = check.pattern.find(text, &self.variables).map_err(|fault| format!("{fault}\n{}", check.title))?;
        let Some(found) = found else { return Ok(None) };
        self.variables.extend(found.captured);
        Ok(Some(within.start + found.range.start..within.start + found.range.end))
    }

    fn line_of(&self, place: usize) -> usize {
        self.text[..place].matches('\n').count() + 1
    }

    fn failure(&self, check: &Check, message: &str, place: Range<usize>) -> String {
        let mut report = format!("{message}\n{}\n", check.title);
        for (name, value) in check.pattern.uses().into_iter().filter_map(|name| self.variables.get_key_value(name)) {
            _ = writeln!(report, "with {name} = `{value}`");
        }
        let first = self.line_of(place.start);
        let last = first + self.text[place.clone()].trim_end_matches('\n').matches('\n').count();
        _ = write!(report, "in lines {first} to {last} of the output");
        let passed = self.text[..place.start].rsplit('\n').next().unwrap_or_default().trim();
        if !passed.is_empty() {
            _ = write!(report, ", after `{passed}`");
        }
        report.push(':');
        for (number, line) in (1..=last).zip(self.output.lines()).skip(first - 1).take(SHOWN_LINES) {
            _ = write!(report, "\n{number:>5} | {line}");
        }
        if last - first >= SHOWN_LINES {
            report += "\n      | ...";
        }
        report
    }
}
