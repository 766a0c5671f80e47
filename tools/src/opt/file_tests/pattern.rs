//! The pattern of one check: text, `{{regex}}`, `[[NAME:regex]]` and `[[NAME]]`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use irloom::ensure;
use regex_lite::{Regex, escape};

/// What each name has captured.
pub(super) type Variables = BTreeMap<String, String>;

/// The place and regular expression of a capture that its pattern uses again, and whose value is not assumed yet.
type OpenCapture<'a> = (usize, &'a str);

enum Piece {
    Text(String),
    Regex(String),
    Capture { name: String, regex: String },
    Use(String),
}

pub(super) struct Pattern(Vec<Piece>);

pub(super) struct Match {
    pub(super) range: Range<usize>,
    pub(super) captured: Variables,
}

/// `text` with one space for each run of spaces and tabs.
pub(super) fn one_space(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            ' ' | '\t' if plain.ends_with(' ') => {}
            '\t' => plain.push(' '),
            _ => plain.push(character),
        }
    }
    plain
}

fn compile(regex: &str) -> Result<Regex, String> {
    Regex::new(&format!("(?m){regex}")).map_err(|fault| format!("this is no regular expression: {fault}"))
}

/// A POSIX regular expression in the syntax of `regex-lite`.
fn from_posix(posix: &str) -> Result<String, String> {
    let (mut regex, mut rest) = (String::new(), posix);
    while let Some(character) = take_character(&mut rest) {
        match character {
            '\\' => {
                regex += &escape(&take_character(&mut rest).ok_or("a regular expression ends in `\\`")?.to_string())
            }
            '{' if !rest.starts_with(|next: char| next.is_ascii_digit()) => regex += r"\{",
            '[' => regex += &bracket_from_posix(&mut rest)?,
            _ => regex.push(character),
        }
    }
    compile(&regex).map(|_| regex)
}

fn take_character(text: &mut &str) -> Option<char> {
    let character = text.chars().next()?;
    *text = &text[character.len_utf8()..];
    Some(character)
}

/// What follows a `[`. In POSIX, `\` and `[` are plain there, and so is a `]` that comes first.
fn bracket_from_posix(rest: &mut &str) -> Result<String, String> {
    let is_negated = rest.starts_with('^');
    *rest = &rest[usize::from(is_negated)..];
    let mut members = String::new();
    loop {
        match take_character(rest).ok_or("a `[` in a regular expression is not closed")? {
            ']' if !members.is_empty() => break,
            '[' if rest.starts_with(':') && rest.contains(":]") => {
                let (class, after) = rest.split_once(":]").unwrap_or_default();
                members += &format!("[{class}:]");
                *rest = after;
            }
            '-' if !members.is_empty() && !rest.starts_with(']') => members.push('-'),
            member => members += &escape(&member.to_string()),
        }
    }
    Ok(if is_negated { format!(r"[^\n{members}]") } else { format!("[{members}]") })
}

/// Where the `]]` is that ends a variable, past the brackets of its regular expression.
fn end_of_variable(text: &str) -> Option<usize> {
    let (mut depth, mut characters) = (0_usize, text.char_indices());
    while let Some((at, character)) = characters.next() {
        match character {
            ']' if depth == 0 && text[at..].starts_with("]]") => return Some(at),
            '\\' => _ = characters.next(),
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

fn variable(text: &str, line: usize) -> Result<Piece, String> {
    if let Some(offset) = text.trim_start_matches('#').strip_prefix("@LINE") {
        let offset = if offset.is_empty() { Some(0) } else { offset.replace(' ', "").parse().ok() };
        let line = offset.and_then(|offset| line.checked_add_signed(offset)).ok_or("write this as `[[@LINE+1]]`")?;
        return Ok(Piece::Text(line.to_string()));
    }
    ensure!(!text.starts_with('#'), "there are no numeric variables here; write `[[NAME:[0-9]+]]`");
    let (name, regex) = text.split_once(':').map_or((text, None), |(name, regex)| (name, Some(regex)));
    let letters = name.strip_prefix('$').unwrap_or(name);
    ensure!(
        letters.starts_with(|first: char| !first.is_ascii_digit())
            && letters.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'),
        "`{name}` is no name for a variable; a plain `[[` is written `{{{{\\[\\[}}}}`"
    );
    Ok(match regex {
        Some(regex) => Piece::Capture { name: name.to_owned(), regex: from_posix(regex)? },
        None => Piece::Use(name.to_owned()),
    })
}

impl Pattern {
    pub(super) fn literal(text: &str) -> Self {
        Self(vec![Piece::Text(text.to_owned())])
    }

    pub(super) fn parse(text: &str, line: usize) -> Result<Self, String> {
        let text = one_space(text);
        let (mut pieces, mut rest) = (Vec::new(), text.as_str());
        while !rest.is_empty() {
            if let Some(inside) = rest.strip_prefix("{{") {
                let (regex, after) = inside.split_once("}}").ok_or("a `{{` is not closed")?;
                pieces.push(Piece::Regex(from_posix(regex)?));
                rest = after;
            } else if let Some(inside) = rest.strip_prefix("[[").filter(|inside| !inside.starts_with('[')) {
                let end = end_of_variable(inside).ok_or("a `[[` is not closed")?;
                pieces.push(variable(&inside[..end], line)?);
                rest = &inside[end + 2..];
            } else if let Some(Piece::Text(text)) = pieces.last_mut() {
                text.extend(take_character(&mut rest));
            } else {
                pieces.push(Piece::Text(String::new()));
            }
        }
        Ok(Self(pieces))
    }

    pub(super) fn has_variables(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Capture { .. } | Piece::Use(_)))
    }

    /// The names that it uses.
    pub(super) fn uses(&self) -> BTreeSet<&str> {
        self.0
            .iter()
            .filter_map(|piece| if let Piece::Use(name) = piece { Some(name.as_str()) } else { None })
            .collect()
    }

    /// The first match in `text`.
    pub(super) fn find(&self, text: &str, known: &Variables) -> Result<Option<Match>, String> {
        if let [Piece::Text(wanted)] = &self.0[..] {
            return Ok(text.find(wanted).map(|at| Match { range: at..at + wanted.len(), captured: Variables::new() }));
        }
        self.find_assuming(text, known, &BTreeMap::new())
    }

    /// The regular expressions have no back-references. So where a name is captured and used in one pattern, each line
    /// that could match is tried with each value that the name could have. `assumed` has those, by the capture's place.
    fn find_assuming(
        &self,
        text: &str,
        known: &Variables,
        assumed: &BTreeMap<usize, &str>,
    ) -> Result<Option<Match>, String> {
        let (regex, open) = self.regex(known, assumed)?;
        let Some((place, shape)) = open else { return Ok(regex.captures(text).map(|groups| self.matched(&groups))) };
        let (shape, mut from) = (compile(&format!(r"\A(?:{shape})\z"))?, 0);
        while let Some(loose) = regex.find_at(text, from) {
            let start = text[..loose.start()].rfind('\n').map_or(0, |at| at + 1);
            let end = text[loose.end()..].find('\n').map_or(text.len(), |at| loose.end() + at);
            let (line, mut matches) = (&text[start..end], Vec::new());
            for value in repeated_parts(line).into_iter().filter(|value| shape.is_match(value)) {
                let mut assumed = assumed.clone();
                assumed.insert(place, value);
                matches.extend(self.find_assuming(line, known, &assumed)?);
            }
            let best = matches.into_iter().min_by_key(|found| (found.range.start, std::cmp::Reverse(found.range.end)));
            if let Some(Match { range, captured }) = best {
                return Ok(Some(Match { range: start + range.start..start + range.end, captured }));
            }
            if end == text.len() {
                break;
            }
            from = end + 1;
        }
        Ok(None)
    }

    /// The whole pattern, and the first capture that is open.
    fn regex(
        &self,
        known: &Variables,
        assumed: &BTreeMap<usize, &str>,
    ) -> Result<(Regex, Option<OpenCapture<'_>>), String> {
        let (mut whole, mut own, mut open) = (String::new(), BTreeMap::new(), None);
        for (place, piece) in self.0.iter().enumerate() {
            whole += &match piece {
                Piece::Text(text) => escape(text),
                Piece::Regex(regex) => format!("(?:{regex})"),
                Piece::Capture { name, regex } => {
                    own.insert(name, (place, regex.as_str()));
                    format!(
                        "(?<at{place}>{})",
                        assumed.get(&place).map_or_else(|| regex.clone(), |value| escape(value))
                    )
                }
                Piece::Use(name) => match own.get(name) {
                    Some((capture, _)) if assumed.contains_key(capture) => escape(assumed[capture]),
                    Some(&(capture, regex)) => {
                        open.get_or_insert((capture, regex));
                        format!("(?:{regex})")
                    }
                    None => escape(known.get(name).ok_or_else(|| format!("`{name}` has captured nothing yet"))?),
                },
            };
        }
        Ok((compile(&whole)?, open))
    }

    fn matched(&self, groups: &regex_lite::Captures<'_>) -> Match {
        let mut captured = Variables::new();
        for (place, piece) in self.0.iter().enumerate() {
            if let Piece::Capture { name, .. } = piece {
                captured.insert(name.clone(), groups[format!("at{place}").as_str()].to_owned());
            }
        }
        Match { range: groups.get(0).map_or(0..0, |whole| whole.range()), captured }
    }
}

/// Each part of `line` that comes again later in it.
fn repeated_parts(line: &str) -> BTreeSet<&str> {
    let mut parts = BTreeSet::from([""]);
    for (start, _) in line.char_indices() {
        let ends = line[start..].char_indices().map(|(at, last)| start + at + last.len_utf8());
        parts.extend(ends.take_while(|&end| line[end..].contains(&line[start..end])).map(|end| &line[start..end]));
    }
    parts
}
