//! Errors and warnings, each with its place.

mod quotes;

use std::fmt;

use annotate_snippets::{Group, Level, Renderer};
use quotes::Quotes;

use crate::core::{Context, Location};

/// How grave a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The work cannot go on.
    Error,
    /// The work goes on, but may not be what was meant.
    Warning,
    /// For information.
    Note,
}

/// A message and its place. A string converts into an error whose place its receiver fills in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How grave it is.
    pub severity: Severity,
    /// What happened: lower case, without a full stop.
    pub message: String,
    /// Where.
    pub location: Location,
    /// Further places or advice.
    pub notes: Vec<Note>,
}

/// Advice that goes with a [`Diagnostic`], or another place that it concerns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// What it says.
    pub message: String,
    /// Where; unknown for advice.
    pub location: Location,
}

/// All the faults that one piece of work found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

/// Returns an error with a formatted message unless the condition holds.
///
/// ```
/// fn check(width: u32) -> Result<(), irloom::Diagnostic> {
///     irloom::ensure!(width <= 64, "{width} bits are too many");
///     Ok(())
/// }
/// assert_eq!(check(65).unwrap_err().message, "65 bits are too many");
/// ```
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if $condition {
        } else {
            return ::core::result::Result::Err(::std::format!($($message)+).into());
        }
    };
}

impl Diagnostic {
    /// A diagnostic without notes.
    pub fn new(severity: Severity, location: Location, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), location, notes: Vec::new() }
    }

    /// An error.
    pub fn error(location: Location, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, location, message)
    }

    /// A warning.
    pub fn warning(location: Location, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, location, message)
    }

    /// Adds a note that points at another place.
    #[must_use]
    pub fn with_note(mut self, location: Location, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), location });
        self
    }

    /// Adds advice that has no place.
    #[must_use]
    pub fn with_help(self, message: impl Into<String>) -> Self {
        self.with_note(Location::UNKNOWN, message)
    }

    /// Gives it this place, unless it has one.
    #[must_use]
    pub fn or_at(mut self, location: Location) -> Self {
        if self.location == Location::UNKNOWN {
            self.location = location;
        }
        self
    }

    /// The text for a person; see [`Diagnostics::render`].
    pub fn render(&self, context: &Context) -> String {
        Diagnostics::from(self.clone()).render(context)
    }
}

impl From<String> for Diagnostic {
    fn from(message: String) -> Self {
        Self::error(Location::UNKNOWN, message)
    }
}

impl From<&str> for Diagnostic {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl Diagnostics {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    /// `Ok` unless one of them is an error.
    pub fn into_result(self) -> Result<(), Diagnostics> {
        if self.iter().any(|diagnostic| diagnostic.severity == Severity::Error) { Err(self) } else { Ok(()) }
    }

    /// The text for a person: each message with its source line and a caret.
    pub fn render(&self, context: &Context) -> String {
        self.render_with(context, &Renderer::plain())
    }

    /// [`Diagnostics::render`], with a terminal's colours.
    pub fn render_colored(&self, context: &Context) -> String {
        self.render_with(context, &Renderer::styled())
    }

    fn render_with(&self, context: &Context, renderer: &Renderer) -> String {
        let mut quotes = Quotes::new(context);
        let mut out = String::new();
        for diagnostic in self.iter() {
            let level = match diagnostic.severity {
                Severity::Error => Level::ERROR,
                Severity::Warning => Level::WARNING,
                Severity::Note => Level::NOTE,
            };
            let title = Group::with_title(level.primary_title(&diagnostic.message));
            let mut groups = vec![quotes.place(title, diagnostic.location)];
            for Note { message: note, location } in &diagnostic.notes {
                if *location == Location::UNKNOWN {
                    groups[0] = groups[0].clone().element(Level::HELP.message(note));
                } else {
                    groups.push(quotes.place(Group::with_title(Level::NOTE.primary_title(note)), *location));
                }
            }
            out += &renderer.render(&groups);
            out.push('\n');
        }
        out
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl<T: Into<Diagnostic>> From<T> for Diagnostics {
    fn from(diagnostic: T) -> Self {
        Self(vec![diagnostic.into()])
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        Self(diagnostics.into_iter().collect())
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        self.0.extend(diagnostics);
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(|diagnostic| diagnostic.message.as_str()).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Diagnostics {}

/// The candidate that `word` is most likely a misspelling of, if any is near.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    irloom_format::nearest(word, candidates)
}

/// `1 operand`, `2 operands`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
