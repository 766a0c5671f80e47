//! The `// CHECK:` lines of a file, and which of them a `FileCheck` command asks for.

use std::collections::HashSet;
use std::sync::LazyLock;

use irloom::ensure;
use regex_lite::Regex;

use super::pattern::{Pattern, one_space};

/// A word before a colon, which may name a check.
static HEAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([\w-]+)(\{LITERAL\})?:").expect("it is a regular expression"));

/// The flags of one `FileCheck` command.
#[derive(Default)]
pub(super) struct Options {
    pub(super) check_file: Option<String>,
    pub(super) input_file: Option<String>,
    prefixes: Vec<String>,
    allows_unused_prefixes: bool,
    pub(super) allows_empty: bool,
    pub(super) scopes_variables: bool,
    pub(super) forbidden: Vec<Check>,
}

impl Options {
    pub(super) fn parse(words: &[String]) -> Result<Self, String> {
        let (mut options, mut words) = (Self::default(), words.iter().map(String::as_str));
        while let Some(word) = words.next() {
            let flag = word.trim_start_matches('-');
            let (name, given) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let mut value = || given.or_else(|| words.next()).ok_or_else(|| format!("`{word}` needs a value"));
            let is_on = !matches!(given, Some("false" | "0"));
            match name {
                _ if flag == word => options.check_file = Some(word.to_owned()),
                "check-prefix" | "check-prefixes" => options.prefixes.extend(value()?.split(',').map(str::to_owned)),
                "input-file" => options.input_file = Some(value()?.to_owned()),
                "implicit-check-not" => {
                    let text = value()?;
                    let (pattern, title) = (Pattern::parse(text, 0)?, format!("--implicit-check-not={text}"));
                    options.forbidden.push(Check { kind: Kind::Not, pattern, title });
                }
                "allow-unused-prefixes" => options.allows_unused_prefixes = is_on,
                "allow-empty" => options.allows_empty = is_on,
                "enable-var-scope" => options.scopes_variables = is_on,
                // These only shape the report of a failure.
                "dump-input" | "dump-input-context" | "dump-input-filter" => _ = value()?,
                "v" | "vv" => {}
                _ => return Err(format!("this `FileCheck` has no `{word}`")),
            }
        }
        if options.prefixes.is_empty() {
            options.prefixes.push("CHECK".to_owned());
        }
        Ok(options)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// So many matches, one after another. A plain check wants one.
    Count(usize),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

impl Kind {
    fn of_suffix(suffix: &str) -> Option<Self> {
        Some(match suffix {
            "" => Self::Count(1),
            "-NEXT" => Self::Next,
            "-SAME" => Self::Same,
            "-EMPTY" => Self::Empty,
            "-NOT" => Self::Not,
            "-DAG" => Self::Dag,
            "-LABEL" => Self::Label,
            _ => Self::Count(suffix.strip_prefix("-COUNT-")?.parse().ok().filter(|&count| count > 0)?),
        })
    }
}

pub(super) struct Check {
    pub(super) kind: Kind,
    pub(super) pattern: Pattern,
    /// Its line's number and text, for messages.
    pub(super) title: String,
}

/// A test file, which remembers the lines that have been run as checks.
pub(super) struct CheckFile<'a> {
    source: &'a str,
    run_lines: HashSet<usize>,
    prefixes: Vec<String>,
}

/// The words before colons in a line, up to one that makes the rest a command or a remark.
fn heads(line: &str) -> impl Iterator<Item = regex_lite::Captures<'_>> {
    HEAD.captures_iter(line).take_while(|head| !matches!(&head[1], "RUN" | "COM"))
}

impl<'a> CheckFile<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { source, run_lines: HashSet::new(), prefixes: vec!["CHECK".to_owned()] }
    }

    pub(super) fn has_run(&self) -> bool {
        !self.run_lines.is_empty()
    }

    /// The checks that have one of the command's prefixes.
    pub(super) fn select(&mut self, options: &Options) -> Result<Vec<Check>, String> {
        let (mut checks, mut unused) = (Vec::<Check>::new(), options.prefixes.clone());
        for (number, line) in (1..).zip(self.source.lines()) {
            let found = heads(line).find_map(|head| {
                let kind_for = |prefix: &String| Kind::of_suffix(head[1].strip_prefix(prefix.as_str())?);
                let (prefix, kind) = options.prefixes.iter().find_map(|prefix| Some((prefix, kind_for(prefix)?)))?;
                Some((prefix, kind, head.get(2).is_some(), line[head.get(0)?.end()..].trim()))
            });
            let Some((prefix, kind, is_literal, text)) = found else { continue };
            let title = format!("line {number}: {}", line.trim());
            let pattern =
                if is_literal { Ok(Pattern::literal(&one_space(text))) } else { Pattern::parse(text, number) };
            let pattern = pattern.map_err(|fault| format!("{fault}\n{title}"))?;
            ensure!(kind == Kind::Empty || !text.is_empty(), "this check has no pattern\n{title}");
            ensure!(kind != Kind::Empty || text.is_empty(), "a check for an empty line takes no pattern\n{title}");
            ensure!(kind != Kind::Label || !pattern.has_variables(), "a label cannot have variables\n{title}");
            let follows_a_match = || checks.iter().any(|check| !matches!(check.kind, Kind::Not | Kind::Dag));
            ensure!(
                !matches!(kind, Kind::Next | Kind::Same | Kind::Empty) || follows_a_match(),
                "this needs a plain check or a label before it\n{title}"
            );
            checks.push(Check { kind, pattern, title });
            unused.retain(|other| other != prefix);
            self.run_lines.insert(number);
        }
        self.prefixes.extend(options.prefixes.iter().cloned());
        if let Some(prefix) = unused.first().filter(|_| checks.is_empty() || !options.allows_unused_prefixes) {
            return Err(format!("there is no `// {prefix}:` line"));
        }
        Ok(checks)
    }

    /// Refuses a comment that looks like a check, but that no command has run.
    pub(super) fn all_were_run(&self) -> Result<(), String> {
        let has_prefix = |word: &str| {
            let mut suffixes = self.prefixes.iter().filter_map(|prefix| word.strip_prefix(prefix.as_str()));
            suffixes.any(|suffix| !suffix.starts_with(|next: char| next.is_ascii_alphabetic()))
        };
        let has_suffix = |word: &str| word.match_indices('-').any(|(at, _)| Kind::of_suffix(&word[at..]).is_some());
        for (number, line) in (1..).zip(self.source.lines()).filter(|(number, _)| !self.run_lines.contains(number)) {
            let Some((_, comment)) = line.split_once("//") else { continue };
            let first_word = comment.trim_start_matches(['/', ' ', '\t']).split([' ', '\t', ':']).next();
            let is_check = |word: &str| word.starts_with("CHECK") || has_prefix(word) || has_suffix(word);
            ensure!(
                !first_word.is_some_and(has_prefix) && !heads(comment).any(|head| is_check(&head[1])),
                "nothing runs this check\nline {number}: {}\n\
                 A check is a prefix that a `| FileCheck %s` asks for; then nothing, -NEXT, -SAME, -EMPTY, -NOT, -DAG, \
                 -LABEL or -COUNT-n; then a colon. `COM:` before it turns it off.",
                line.trim()
            );
        }
        Ok(())
    }
}
