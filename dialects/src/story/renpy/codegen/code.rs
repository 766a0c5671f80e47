//! A writer's Ren'Py code, freed of what a word processor did to it.

use crate::story::common::prose::is_among;
use crate::story::common::text::is_space;

/// The lines without the first one's indent, and with four spaces for each deeper level.
pub(super) fn reindented(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut levels: Vec<usize> = Vec::new();
    let reindent = |line: String| {
        let code = line.trim_start_matches(is_space);
        if code.is_empty() {
            return String::new();
        }
        let indent = line[..line.len() - code.len()].chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
        while levels.len() > 1 && levels.last().is_some_and(|&level| level > indent) {
            levels.pop();
        }
        if levels.last().is_none_or(|&level| level < indent) {
            levels.push(indent);
        }
        "    ".repeat(levels.len() - 1) + &code.replace(['\u{a0}', '\t'], " ")
    };
    lines.map(reindent).collect()
}

/// The first line that does something only when play comes to it, if no label stands before it.
pub(super) fn first_action(lines: &[String]) -> Option<&str> {
    const ACTIONS: &str = "$ scene show hide with pause play queue stop voice jump call menu if while window";
    let before_label = lines.iter().map(String::as_str).take_while(|line| !line.starts_with("label "));
    before_label.into_iter().find(|line| is_among(line.split([' ', ':']).next().unwrap_or_default(), ACTIONS))
}

/// A string that is open.
#[derive(Clone, Copy)]
struct Open {
    /// The straight quote that it needs.
    quote: char,
    /// How many curly quotes are open, if one started it.
    curly: usize,
}

/// The lines with straight quotes around their strings. Those inside a string or a comment stay as they are.
pub(super) fn with_straight_quotes(lines: &[String]) -> Vec<String> {
    let mut open: Option<Open> = None;
    let mut straightened = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        let mut out = String::new();
        let mut characters = line.char_indices();
        while let Some((at, c)) = characters.next() {
            let rest = &line[at + c.len_utf8()..];
            let straight = match c {
                '"' | '“' | '”' => Some('"'),
                '\'' | '‘' | '’' => Some('\''),
                _ => None,
            };
            match (open, straight) {
                (None, None) if c == '#' => {
                    out.push_str(&line[at..]);
                    break;
                }
                (None, Some(quote)) => {
                    open = Some(Open { quote, curly: usize::from(c != quote) });
                    out.push(quote);
                }
                (Some(_), None) if c == '\\' => {
                    out.extend([c].into_iter().chain(characters.next().map(|(_, next)| next)))
                }
                (Some(string), Some(quote)) if quote == string.quote => {
                    let is_closed_later =
                        || rest.contains(quote) || lines[number + 1..].iter().any(|later| later.contains(quote));
                    open = after_quote(string, c, rest, is_closed_later);
                    out.push(if open.is_none() { quote } else { c });
                }
                _ => out.push(c),
            }
        }
        straightened.push(out);
    }
    straightened
}

/// The string after a quote of its own kind, unless that ends it.
fn after_quote(string: Open, c: char, rest: &str, is_closed_later: impl Fn() -> bool) -> Option<Open> {
    let is_apostrophe = c == '’' && rest.starts_with(char::is_alphanumeric);
    let is_last = !rest.contains(if string.quote == '"' { ['“', '”'] } else { ['‘', '’'] });
    match string.curly {
        _ if c == string.quote => None,
        _ if is_apostrophe => Some(string),
        0 => (!is_last || is_closed_later()).then_some(string),
        _ if is_last => None,
        curly if matches!(c, '“' | '‘') => Some(Open { curly: curly + 1, ..string }),
        1 => None,
        curly => Some(Open { curly: curly - 1, ..string }),
    }
}
