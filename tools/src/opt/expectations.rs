//! `--verify-diagnostics`: comments such as `// expected-error @+1 {{part of the message}}`.
//!
//! The kinds are `error`, `warning` and `note`. The place is the comment's own line, or `@+N`, `@-N`,
//! `@above` or `@below`. Every error and warning must be expected; a note may be.

use irloom::{Context, Diagnostic, Diagnostics, Location, LocationKind, Severity, Source};

struct Expectation<'t> {
    severity: Severity,
    line: u32,
    text: &'t str,
    place: Location,
}

/// `None` if the comment is not well formed.
fn parse<'t>(lines: &[&str], index: usize, comment: &'t str) -> Option<(Severity, usize, &'t str)> {
    let (head, rest) = comment.split_once("{{")?;
    let (kind, target) = head.split_once('@').map_or((head, "+0"), |(kind, target)| (kind, target.trim()));
    let severity = match kind.trim() {
        "error" => Severity::Error,
        "warning" => Severity::Warning,
        "note" => Severity::Note,
        _ => return None,
    };
    let is_code = |&index: &usize| !lines[index].trim_start().starts_with("//");
    let index = match target {
        "below" => (index + 1..lines.len()).find(is_code)?,
        "above" => (0..index).rfind(is_code)?,
        offset => index.checked_add_signed(offset.parse().ok()?)?,
    };
    Some((severity, index, rest.rsplit_once("}}")?.0))
}

/// The messages that were not expected, and an error for each expected one that did not come.
pub(super) fn mismatches(
    context: &Context,
    source: Source,
    text: &str,
    lines_before: u32,
    messages: Diagnostics,
) -> Diagnostics {
    let lines = Vec::from_iter(text.lines());
    let mut expected = Vec::new();
    let mut mismatches = Diagnostics::new();
    for (index, line) in lines.iter().enumerate() {
        let Some((before, comment)) = line.split_once("// expected-") else { continue };
        let number = |index: usize| (index as u32).saturating_add(lines_before + 1);
        let place =
            Location::span(context, source, number(index), before.len() as u32 + 1, (line.len() - before.len()) as u32);
        match parse(&lines, index, comment) {
            Some((severity, target, text)) => {
                expected.push(Expectation { severity, line: number(target), text, place })
            }
            None => mismatches
                .push(Diagnostic::error(place, "write this as `// expected-error @+1 {{part of the message}}`")),
        }
    }
    let mut take = |severity: Severity, location: Location, message: &str| {
        let LocationKind::Span { line, .. } = location.primary(context) else { return false };
        let found = expected.iter().position(|expected| {
            (expected.severity, expected.line) == (severity, line) && message.contains(expected.text)
        });
        found.map(|position| expected.remove(position)).is_some()
    };
    for mut message in messages {
        for note in &message.notes {
            take(Severity::Note, note.location, &note.message);
        }
        if !take(message.severity, message.location, &message.message) && message.severity != Severity::Note {
            message.message.insert_str(0, "not expected: ");
            mismatches.push(message);
        }
    }
    mismatches.extend(expected.iter().map(|missing| {
        Diagnostic::error(missing.place, format!("this was expected on line {}, but did not come", missing.line))
    }));
    mismatches
}
